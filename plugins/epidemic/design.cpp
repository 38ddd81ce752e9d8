#include "design.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "tessera/ext/names.h"

namespace epidemic {
namespace {

/// Nodes at risk are blue, the infected warm, and the others grey, green or violet.
std::vector<tessera::Category> categories_of(const Scheme& scheme) {
  constexpr std::array<std::uint32_t, 4> kInfected{0xF5B942, 0xE879B9, 0xF28444, 0xFFF08A};
  constexpr std::array<std::uint32_t, 5> kOthers{0xB9C2C9, 0x3FA67E, 0x15151A, 0x8E72C7, 0x62C6E0};
  std::vector<tessera::Category> categories;
  std::size_t infected = 0;
  std::size_t others = 0;
  for (std::size_t index = 0; index < scheme.compartments.size(); ++index) {
    std::uint32_t color = index == scheme.healthy ? 0x27507D : 0xE5383B;
    if (index != scheme.healthy && index != scheme.seeded) {
      color = scheme.infected(index) ? kInfected[infected++ % kInfected.size()]
                                     : kOthers[others++ % kOthers.size()];
    }
    categories.push_back({scheme.compartments[index], color});
  }
  return categories;
}

std::vector<tessera::Category> categories_of(const std::vector<std::string>& groups) {
  constexpr std::array<std::uint32_t, 8> kColors{0x4C8FD1, 0xF2A03D, 0x4FB286, 0xD9566B,
                                                 0x9B7FD1, 0xE6D45A, 0x62C6E0, 0xB9C2C9};
  std::vector<tessera::Category> categories;
  for (std::string name : groups) {
    // What the host allows in no name.
    const auto barred = [](unsigned char c) { return c < ' ' || c == '/' || c == '='; };
    std::replace_if(name.begin(), name.end(), barred, '_');
    if (name.empty() || name[0] == '.' || name[0] == '-' || name[0] == ' ') name.insert(0, "_");
    categories.push_back({name, kColors[categories.size() % kColors.size()]});
  }
  return categories;
}

/// A group's name as the end of an observable's, which a trigger must be able to name.
std::string suffix_of(const std::string& group) {
  std::string suffix = "_";
  for (const char letter : group) {
    if (letter == '<' || letter == '>' || letter == '+') {
      suffix += letter == '+' ? "plus" : (letter == '<' ? "under" : "over");
    } else {
      suffix += is_name(std::string{'_', letter}) ? letter : '_';
    }
  }
  return suffix;
}

tessera::Field field_of(Column column, const Design& design) {
  using tessera::Field;
  switch (column) {
    case Column::state:
      return Field("state", TESSERA_ELEMENT_U8, "The node's compartment")
          .categories(categories_of(design.scheme))
          .flags(TESSERA_FIELD_INPUT | TESSERA_FIELD_WRITABLE);
    case Column::infected_at:
      return Field("infected_at", TESSERA_ELEMENT_I32,
                   "The step of its first infection; -1 if never")
          .unit("step")
          .palette("viridis")
          .missing(-1);
    case Column::group:
      return Field("group", TESSERA_ELEMENT_U8, "The node's group")
          .categories(categories_of(design.attributes.groups))
          .flags(TESSERA_FIELD_NAMES_CATEGORIES);
    case Column::susceptibility:
      return {"susceptibility", TESSERA_ELEMENT_F32, "The factor on the hazards that it meets"};
    case Column::infectiousness:
      return {"infectiousness", TESSERA_ELEMENT_F32, "The factor on the hazards that it causes"};
    case Column::degree:
      return Field("degree", TESSERA_ELEMENT_I64, "The nodes that it can infect").missing(-1);
    case Column::infected_by:
      return Field("infected_by", TESSERA_ELEMENT_I64,
                   "The node that caused its first infection; -1 if none did")
          .missing(-1)
          .flags(TESSERA_FIELD_NAMES_NODES);
    case Column::offspring:
      break;
  }
  return Field("offspring", TESSERA_ELEMENT_I64, "The infections that it has caused").missing(-1);
}

}  // namespace

std::vector<Column> columns_of(const Design& design) {
  std::vector<Column> columns{Column::state, Column::infected_at};
  if (!design.attributes.group.empty()) columns.push_back(Column::group);
  if (!design.attributes.susceptibility.empty()) columns.push_back(Column::susceptibility);
  if (!design.attributes.infectiousness.empty()) columns.push_back(Column::infectiousness);
  if (!design.trace) return columns;
  for (const Column column : {Column::degree, Column::infected_by, Column::offspring})
    columns.push_back(column);
  return columns;
}

std::vector<tessera::Field> fields_of(const Design& design) {
  std::vector<tessera::Field> fields;
  for (const Column column : columns_of(design)) fields.push_back(field_of(column, design));
  return fields;
}

std::vector<tessera::Observable> observables_of(const Design& design) {
  const Scheme& scheme = design.scheme;
  std::vector<tessera::Observable> observables;
  std::set<std::string> names;
  const auto count = [&](const std::string& name, const std::string& help) {
    if (!names.insert(name).second) {
      throw tessera::invalid("two observables would be called '", name,
                             "'; rename the compartment or the group");
    }
    observables.push_back({.name = name, .help = help, .integer = true});
  };
  for (const std::string& name : scheme.compartments) count(name, "Nodes in compartment " + name);
  for (const auto& size : tessera::network::size_observables()) observables.push_back(size);
  count("peak", "The most nodes in " + scheme.compartments[scheme.seeded] + " so far");
  count("peak_step", "The first step with that many");
  if (design.trace) {
    count("infectious", "Nodes in all infectious compartments together");
    count("peak_infectious", "The most of those so far");
    count("peak_infectious_step", "The first step with that many");
    count("incidence", "Infections in this step");
    count("infections", "Infections in all steps so far");
    count("reproduction", "Infections that an infected node would cause if things stayed as now");
    observables.back().integer = false;
  }
  for (const std::string& group : design.attributes.groups) {
    for (const std::string& name : scheme.compartments)
      count(name + suffix_of(group), tessera::text("Nodes of group ", group, " in ", name));
  }
  return observables;
}

void check_compartment(const Scheme& scheme, double value, const char* what, std::uint64_t node) {
  const std::size_t last = scheme.compartments.size() - 1;
  if (value >= 0 && value <= static_cast<double>(last) && value == std::floor(value)) return;
  throw tessera::invalid(what, " gives node number ", node, " the value ", value,
                         ", but compartments are whole numbers from 0 (", scheme.compartments[0],
                         ") to ", last, " (", scheme.compartments[last], ")");
}

}  // namespace epidemic
