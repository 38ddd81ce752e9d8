#include "fuel_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>

#include "tessera/error.hpp"

namespace wildfire {
namespace {

constexpr double kNoLastCode = std::numeric_limits<double>::infinity();
constexpr double kLargestCode = 0x1p53;
constexpr Fuel kBareGround{0, 0xA8A49C};
constexpr Fuel kOpenWater{0, 0x5B8DB8};

Fuel fuel_of(double vegetation, double density) {
  const auto factor = static_cast<float>((1 + vegetation) * (1 + density));
  if (factor == 0) return kBareGround;
  if (factor < 0.5F) return {factor, 0x8FB072};
  if (factor < 0.9F) return {factor, 0x709E60};
  return {factor, factor < 1.2F ? 0xA3A868U : 0x538654U};
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::optional<double> whole_number(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  std::int64_t number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) return std::nullopt;
  return static_cast<double>(number);
}

/// A user's table, cell by cell.
class FuelRows {
 public:
  FuelRows(const tessera_table& table, const std::string& file)
      : table_(table),
        file_(file),
        code_(column({"code", "codes", "fuel_code", "grid_value", "value", "fuel"})),
        vegetation_(column({"vegetation"})),
        density_(column({"density"})) {}

  /// The first and the last.
  [[nodiscard]] std::pair<double, double> codes(std::uint64_t row) const {
    const std::string_view words = text(row, code_);
    const std::size_t dash = words.find('-', 1);
    std::optional<double> first = number(row, code_);
    std::optional<double> last = first;
    if (words.ends_with('+')) {
      first = whole_number(words.substr(0, words.size() - 1));
      last = kNoLastCode;
    } else if (std::isnan(*first) && dash != std::string_view::npos) {
      first = whole_number(words.substr(0, dash));
      last = whole_number(words.substr(dash + 1));
    }
    if (first && last && *first <= *last && *first == std::floor(*first) &&
        std::abs(*first) < kLargestCode && (*last < kLargestCode || *last == kNoLastCode)) {
      return {*first, *last};
    }
    throw mistake(row, code_, "a whole number, a rising range such as 1-7, or 400+");
  }

  [[nodiscard]] Fuel fuel(std::uint64_t row) const {
    const std::string word = lower_case(text(row, vegetation_));
    const bool blank = word.empty() && *text(row, density_) == '\0';
    if (blank || is_one_of(word, {"none", "no fuel", "non-fuel", "nonfuel"})) return kBareGround;
    const double vegetation = term(row, vegetation_, ", or none for no fuel");
    return fuel_of(vegetation, term(row, density_, ""));
  }

  [[nodiscard]] std::string name(std::uint64_t row) const {
    for (std::uint64_t at = 0; at < table_.column_count; ++at) {
      if (table_.columns[at] == std::string_view("name") && *text(row, at) != '\0')
        return text(row, at);
    }
    return tessera::text("fuel ", text(row, code_));
  }

 private:
  [[nodiscard]] std::uint64_t column(std::initializer_list<std::string_view> names) const {
    const char* const* const end = table_.columns + table_.column_count;
    for (const std::string_view name : names) {
      const char* const* const found = std::find(table_.columns, end, name);
      if (found != end) return found - table_.columns;
    }
    std::string present;
    for (const char* const* name = table_.columns; name != end; ++name) {
      present += tessera::text(name == table_.columns ? "" : ", ", *name);
    }
    throw tessera::invalid(file_, ": the header has no column '", *names.begin(),
                           "'; a fuel table needs code, vegetation and density, and this one has ",
                           present);
  }

  [[nodiscard]] const char* text(std::uint64_t row, std::uint64_t column) const {
    return table_.cells[row * table_.column_count + column];
  }

  [[nodiscard]] double number(std::uint64_t row, std::uint64_t column) const {
    return table_.numbers[row * table_.column_count + column];
  }

  [[nodiscard]] double term(std::uint64_t row, std::uint64_t column, const char* other) const {
    const double value = number(row, column);
    if (value >= -1 && value <= 10) return value;
    throw mistake(row, column, tessera::text("a number from -1 to 10", other));
  }

  [[nodiscard]] tessera::Error mistake(std::uint64_t row, std::uint64_t column,
                                       const std::string& wanted) const {
    return tessera::invalid(file_, ", line ", table_.lines[row], ": ", table_.columns[column],
                            " is '", std::string_view(text(row, column)).substr(0, 60),
                            "'; it must be ", wanted);
  }

  const tessera_table& table_;
  const std::string& file_;
  std::uint64_t code_;
  std::uint64_t vegetation_;
  std::uint64_t density_;
};

}  // namespace

FuelTable::FuelTable()
    : name_("the default fuel table"),
      entries_{{1, 7, fuel_of(0.4, 0), "conifer"},
               {11, 13, fuel_of(-0.3, -0.4), "aspen"},
               {21, 23, fuel_of(0.4, 0), "slash"},
               {31, 32, fuel_of(0, 0), "grass"},
               {40, 90, fuel_of(0, -0.4), "mixedwood"},
               {100, 101, kBareGround, "no fuel"},
               {kWater, kWater, kOpenWater, "water"},
               {103, 105, kBareGround, "no fuel"},
               {400, kNoLastCode, fuel_of(0, -0.4), "mixedwood"}} {}

FuelTable::FuelTable(const tessera_table& table, const std::string& file) : name_(file) {
  const FuelRows rows(table, file);
  if (table.row_count == 0) throw tessera::invalid(file, ": the table has a header, but no rows");
  for (std::uint64_t row = 0; row < table.row_count; ++row) {
    const auto [first, last] = rows.codes(row);
    entries_.push_back({first, last, rows.fuel(row), rows.name(row), table.lines[row]});
  }
  std::stable_sort(entries_.begin(), entries_.end(),
                   [](const Entry& a, const Entry& b) { return a.first < b.first; });
  const auto clash =
      std::adjacent_find(entries_.begin(), entries_.end(),
                         [](const Entry& a, const Entry& b) { return b.first <= a.last; });
  if (clash != entries_.end()) {
    throw tessera::invalid(file, ", line ", std::max(clash[0].line, clash[1].line), ": code ",
                           static_cast<std::int64_t>(clash[1].first), " is on line ",
                           std::min(clash[0].line, clash[1].line), " too");
  }
}

const FuelTable::Entry* FuelTable::find(double code) const {
  const auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                          [code](const Entry& each) { return each.last < code; });
  const bool found = entry != entries_.end() && code >= entry->first && code < kLargestCode &&
                     code == std::floor(code);
  return found ? &*entry : nullptr;
}

std::string FuelTable::known_codes() const {
  constexpr std::size_t kLongestList = 240;
  std::string list;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (!list.empty()) list += ", ";
    if (list.size() > kLongestList) return tessera::text(name_, " knows ", list, "and more");
    const double first = entry->first;
    while (entry + 1 != entries_.end() && entry[1].first == entry->last + 1) ++entry;
    list += tessera::text(static_cast<std::int64_t>(first));
    if (entry->last == kNoLastCode) {
      list += "+";
    } else if (entry->last > first) {
      list += tessera::text("-", static_cast<std::int64_t>(entry->last));
    }
  }
  return tessera::text(name_, " knows ", list);
}

}  // namespace wildfire
