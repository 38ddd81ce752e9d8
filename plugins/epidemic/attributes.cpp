#include "attributes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "tessera/network/node_table.hpp"

namespace epidemic {
namespace {

constexpr std::size_t kMostGroups = 200;
constexpr std::size_t kLongestGroup = 60;
constexpr double kLargestFactor = 1e6;
/// Products of factors and weights must stay clear of denormals.
constexpr double kSmallestFactor = 1e-20;

std::string in_capitals(std::string_view word) {
  std::string capitals(word);
  for (char& letter : capitals) {
    if (letter >= 'a' && letter <= 'z') letter += 'A' - 'a';
  }
  return capitals;
}

/// As spreadsheets, R and pandas write it.
bool means_no_value(std::string_view cell) {
  const std::string word = in_capitals(cell);
  return word.empty() || word == "NA" || word == "N/A" || word == "#N/A" || word == "NAN";
}

class AttributeTable {
 public:
  AttributeTable(const tessera_table& table, const std::string& file,
                 const tessera::network::Plan& plan)
      : table_(table), file_(file), nodes_(plan.nodes), taken_(table.column_count) {
    std::optional<std::uint64_t> ids =
        take({"id", "node", "node_id", "node id", "nodeid", "name", "label", "vertex"});
    if (!ids && *table.columns[0] == '\0') ids = take({""});  // the index of a data frame
    if (!ids) throw lacks("id");
    node_of_row_ = nodes_of_rows(plan, table, *ids, file);
  }

  std::vector<tessera::network::Dab> states(Scheme& scheme) {
    std::vector<tessera::network::Dab> dabs;
    const auto column = take({"state", "compartment"});
    for (std::uint64_t row = 0; column && row < table_.row_count; ++row) {
      if (const auto state = state_in(row, *column, scheme))
        dabs.push_back({node_of_row_[row], static_cast<double>(*state)});
    }
    return dabs;
  }

  /// Numbers in rising order, then words, so that the order of the rows changes nothing.
  void groups(Attributes& attributes) {
    const auto column = take({"group"});
    if (!column) return;
    using Key = std::pair<double, std::string_view>;
    const Key none{INFINITY, "none"};
    const auto key_in = [&](std::uint64_t row) {
      const double value = number(row, *column);
      const std::string_view name = cell(row, *column);
      if (name.size() > kLongestGroup) throw mistake(row, *column, "a name of at most 60 bytes");
      return name.empty() ? none : Key{std::isnan(value) ? INFINITY : value, name};
    };
    std::map<Key, std::uint8_t> numbers;
    if (table_.row_count < nodes_) numbers[none];
    for (std::uint64_t row = 0; row < table_.row_count; ++row) {
      numbers[key_in(row)];
      if (numbers.size() <= kMostGroups) continue;
      throw tessera::invalid(file_, ", line ", table_.lines[row], ": there can be at most ",
                             kMostGroups, " groups; to have the column ignored, rename it");
    }
    for (auto& [key, index] : numbers) {
      index = static_cast<std::uint8_t>(attributes.groups.size());
      attributes.groups.emplace_back(key.second);
    }
    attributes.group.assign(nodes_, numbers.contains(none) ? numbers.at(none) : 0);
    for (std::uint64_t row = 0; row < table_.row_count; ++row)
      attributes.group[node_of_row_[row]] = numbers.at(key_in(row));
  }

  std::vector<float> factors(std::initializer_list<std::string_view> names) {
    const auto column = take(names);
    if (!column) return {};
    std::vector<float> all(nodes_, 1);
    for (std::uint64_t row = 0; row < table_.row_count; ++row) {
      if (means_no_value(cell(row, *column))) continue;
      const double factor = number(row, *column);
      if (!(factor >= 0 && factor <= kLargestFactor))
        throw mistake(row, *column, "a number from 0 to 1000000, such as 0.5 for half");
      all[node_of_row_[row]] = factor < kSmallestFactor ? 0 : static_cast<float>(factor);
    }
    return all;
  }

  /// A misspelled heading must not pass in silence.
  void tell_of_other_columns(const tessera::Host& host) {
    if (std::count(taken_.begin(), taken_.end(), true) == 1)
      throw lacks("state, group, susceptibility or infectiousness");
    for (const char* result : {"infected_at", "degree", "infected_by", "offspring", ""})
      take({result});
    std::string others;
    for (std::uint64_t column = 0; column < table_.column_count; ++column) {
      if (!taken_[column])
        others += tessera::text(others.empty() ? "" : ", ", table_.columns[column]);
    }
    if (others.empty()) return;
    host.note(tessera::text(file_, ": ignored the columns ", others,
                            "; attributes are state, group, susceptibility and infectiousness"));
  }

 private:
  /// The first of these that the table has.
  std::optional<std::uint64_t> take(std::initializer_list<std::string_view> names) {
    const char* const* const end = table_.columns + table_.column_count;
    for (const std::string_view name : names) {
      const char* const* const found = std::find(table_.columns, end, name);
      if (found == end) continue;
      taken_[found - table_.columns] = true;
      return found - table_.columns;
    }
    return std::nullopt;
  }

  std::optional<std::size_t> state_in(std::uint64_t row, std::uint64_t column,
                                      Scheme& scheme) const {
    const std::vector<std::string>& names = scheme.compartments;
    const std::string_view word = cell(row, column);
    if (const auto exact = std::find(names.begin(), names.end(), word); exact != names.end())
      return exact - names.begin();
    const double value = number(row, column);
    if (value >= 0 && value < static_cast<double>(names.size()) && value == std::floor(value))
      return static_cast<std::size_t>(value);
    const std::string capitals = in_capitals(word);
    const auto alike = [&](const std::string& name) { return in_capitals(name) == capitals; };
    if (std::count_if(names.begin(), names.end(), alike) == 1)
      return std::find_if(names.begin(), names.end(), alike) - names.begin();
    if (capitals == "V") return scheme.vaccinated();
    if (means_no_value(word)) return std::nullopt;
    std::string known;
    for (std::size_t index = 0; index < names.size(); ++index)
      known += tessera::text(names[index], " (", index, "), ");
    throw mistake(row, column,
                  tessera::text("a compartment: ", known, "or empty. V is for the vaccinated, and ",
                                "has a number once vaccinate is set, if only to 0"));
  }

  /// Without the apostrophe by which nodes.csv shields text from spreadsheets.
  [[nodiscard]] std::string_view cell(std::uint64_t row, std::uint64_t column) const {
    const char* const text = table_.cells[row * table_.column_count + column];
    return *text == '\'' ? text + 1 : text;
  }

  [[nodiscard]] double number(std::uint64_t row, std::uint64_t column) const {
    return table_.numbers[row * table_.column_count + column];
  }

  [[nodiscard]] tessera::Error mistake(std::uint64_t row, std::uint64_t column,
                                       const std::string& wanted) const {
    return tessera::invalid(file_, ", line ", table_.lines[row], ": ", table_.columns[column],
                            " is '", cell(row, column).substr(0, kLongestGroup), "'; it must be ",
                            wanted);
  }

  [[nodiscard]] tessera::Error lacks(const char* wanted) const {
    std::string present;
    for (std::uint64_t column = 0; column < table_.column_count; ++column)
      present += tessera::text(column == 0 ? "" : ", ", table_.columns[column]);
    return tessera::invalid(file_, ": the header has no column ", wanted, "; it has ", present);
  }

  const tessera_table& table_;
  const std::string& file_;
  std::uint32_t nodes_;
  std::vector<bool> taken_;
  std::vector<std::uint32_t> node_of_row_;
};

}  // namespace

Attributes read_attributes(const tessera::Setup& setup, const tessera::network::Plan& plan,
                           Scheme& scheme) {
  const tessera_table* const given = setup.host.table("attributes");
  if (given == nullptr) return {};
  setup.host.require_memory(13.0 * plan.nodes);
  AttributeTable table(*given, setup.values.text("attributes"), plan);
  Attributes attributes;
  attributes.states = table.states(scheme);
  table.groups(attributes);
  attributes.susceptibility = table.factors({"susceptibility"});
  attributes.infectiousness = table.factors({"infectiousness", "infectivity"});
  table.tell_of_other_columns(setup.host);
  return attributes;
}

}  // namespace epidemic
