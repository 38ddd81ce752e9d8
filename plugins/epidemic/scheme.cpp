#include "scheme.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace epidemic {
namespace {

using tessera::invalid;

struct BuiltIn {
  const char* name;
  const char* transitions;
};

constexpr std::array<BuiltIn, 4> kBuiltIn{
    {{"sir", "S -> I by I p_infect; I -> R p_recover"},
     {"sis", "S -> I by I p_infect; I -> S p_recover"},
     {"sirs", "S -> I by I p_infect; I -> R p_recover; R -> S p_wane"},
     {"seir", "S -> E by I p_infect; E -> I p_onset; I -> R p_recover"}}};

/// The compartment that `parameter` names, or else the one called `usual`, or else `otherwise`.
std::uint8_t choose_compartment(const Scheme& scheme, const tessera::Values& values,
                                const char* parameter, const char* usual, std::uint8_t otherwise) {
  const auto& names = scheme.compartments;
  const std::string& given = values.text(parameter);
  const auto found = std::find(names.begin(), names.end(), given.empty() ? usual : given);
  if (found != names.end()) return static_cast<std::uint8_t>(found - names.begin());
  if (given.empty()) return otherwise;
  throw invalid(parameter, ": there is no compartment '", given, "'; there are ", scheme.listed());
}

}  // namespace

bool Scheme::infectious(std::size_t compartment) const {
  return std::any_of(transitions.begin(), transitions.end(),
                     [&](const Transition& transition) { return transition.by == compartment; });
}

bool Scheme::infected(std::size_t compartment) const {
  const auto infects = [&](const Transition& transition) {
    return transition.by && transition.to == compartment;
  };
  return compartment != healthy && (compartment == seeded || infectious(compartment) ||
                                    std::any_of(transitions.begin(), transitions.end(), infects));
}

bool Scheme::has_cycle() const {
  // Without one, no path is as long as there are compartments.
  std::vector<std::size_t> longest(compartments.size());
  for (std::size_t round = 0; round < compartments.size(); ++round) {
    for (const Transition& t : transitions)
      longest[t.to] = std::max(longest[t.to], longest[t.from] + 1);
  }
  return *std::max_element(longest.begin(), longest.end()) >= compartments.size();
}

std::uint8_t Scheme::vaccinated() {
  const std::size_t index =
      std::find(compartments.begin(), compartments.end(), kVaccinated) - compartments.begin();
  if (index == kMostCompartments) throw invalid("there is no room for one more compartment, V");
  if (index == compartments.size()) compartments.emplace_back(kVaccinated);
  return static_cast<std::uint8_t>(index);
}

bool Scheme::same_shape(const Scheme& other) const {
  const auto alike = [](const Transition& a, const Transition& b) {
    return a.from == b.from && a.to == b.to && a.by == b.by;
  };
  return compartments == other.compartments && healthy == other.healthy && seeded == other.seeded &&
         std::equal(transitions.begin(), transitions.end(), other.transitions.begin(),
                    other.transitions.end(), alike);
}

std::string Scheme::listed() const {
  std::string joined;
  for (const std::string& name : compartments) joined += (joined.empty() ? "" : ", ") + name;
  return joined;
}

std::vector<std::string> scheme_names() {
  std::vector<std::string> names;
  names.reserve(kBuiltIn.size() + 1);
  for (const BuiltIn& scheme : kBuiltIn) names.emplace_back(scheme.name);
  names.emplace_back("custom");
  return names;
}

bool is_custom(const tessera::Values& values) {
  return values.text("scheme") == "custom" ||
         (!values.given("scheme") && !values.text("transitions").empty());
}

Scheme read_scheme(const tessera::Values& values) {
  const auto choice = static_cast<std::size_t>(values.integer("scheme"));
  const std::string_view source =
      is_custom(values) ? values.text("transitions").c_str() : kBuiltIn[choice].transitions;
  Scheme scheme = parse_transitions(source, values);

  std::vector<Transition>& all = scheme.transitions;
  const auto contact =
      std::find_if(all.begin(), all.end(), [](const Transition& t) { return t.by; });
  const Transition& first = contact != all.end() ? *contact : all[0];
  scheme.healthy = choose_compartment(scheme, values, "start_in", "S", first.from);
  scheme.seeded = choose_compartment(scheme, values, "seed_in", "I", first.by.value_or(first.to));

  const auto key = [&names = scheme.compartments](const Transition& t) {
    return std::tuple(t.from, names[t.to], t.by ? names[*t.by] : "", t.chance);
  };
  std::sort(all.begin(), all.end(),
            [&](const Transition& a, const Transition& b) { return key(a) < key(b); });
  return scheme;
}

Scheme default_scheme() { return {{"S", "I", "R"}, {}, 0, 1}; }

}  // namespace epidemic
