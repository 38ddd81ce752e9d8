#include "host/formats/graphs/column_names.hpp"

#include <algorithm>

#include "host/formats/text/unicode.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::string_view source_names =
    " source src from fromnode fromnodeid fromid sourceid sourcenode startnode origin sender ego ";
constexpr std::string_view target_names =
    " target tgt dst dest to tonode tonodeid toid targetid targetnode endnode destination receiver "
    "recipient alter ";
// What people call the two columns when neither is a source or a target.
constexpr std::string_view end_names =
    " node vertex id name person people user userid member individual friend contact partner "
    "neighbor neighbour peer follower followee followed following caller callee parent child head "
    "tail start end first second left right infector infectee case index indexcase patient citing "
    "cited author coauthor actor student teacher employee manager buyer seller donor predator prey "
    "host regulator who whom personid friendid contactid nodeid other ";
constexpr std::string_view weight_names =
    " weight weights edgeweight wt w value count strength contacts ";
constexpr std::string_view time_names =
    " t ts time timestamp unixtime epoch date datetime day year step timestep contacttime ";

std::string squeezed(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
  return letters;
}

bool is_among(std::string_view name, std::string_view names) {
  return names.find(" " + squeezed(name) + " ") != std::string_view::npos;
}

std::optional<std::size_t> column_among(const ColumnNames& header, std::string_view names) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (is_among(header[column], names)) return column;
  }
  return std::nullopt;
}

// What two names such as gene1 and gene2, or i and j, have in common.
std::optional<std::string> stem_of_pair(std::string_view first_name, std::string_view second_name) {
  std::string stem = squeezed(first_name);
  if (stem.empty()) return std::nullopt;
  const char last = stem.back();
  stem.pop_back();
  const std::string_view starts = stem.empty() ? "iu" : "1aiu";
  if (starts.find(last) == std::string_view::npos ||
      squeezed(second_name) != stem + static_cast<char>(last + 1)) {
    return std::nullopt;
  }
  return stem;
}

}  // namespace

std::optional<std::size_t> column_called(const ColumnNames& header, std::string_view name) {
  auto found = std::ranges::find(header, name);
  if (found == header.end()) found = std::ranges::find(header, case_folded(name), case_folded);
  return found == header.end() ? std::nullopt : std::optional<std::size_t>(found - header.begin());
}

bool names_a_node(std::string_view name) {
  return is_among(name, end_names) || is_among(name, source_names) || is_among(name, target_names);
}

bool names_a_time(std::string_view name) { return is_among(name, time_names); }

std::optional<std::size_t> weight_column(const ColumnNames& header) {
  const auto plain = column_among(header, " weight ");
  return plain ? plain : column_among(header, weight_names);
}

std::optional<ColumnPair> source_and_target(const ColumnNames& header) {
  const auto source = column_among(header, source_names);
  const auto target = column_among(header, target_names);
  return source && target ? std::optional(ColumnPair(*source, *target)) : std::nullopt;
}

std::optional<ColumnPair> named_ends(const ColumnNames& header, std::size_t first) {
  if (const auto ends = source_and_target(header)) return ends;
  // Pairs such as age1, age2 describe the ends, so any stem will do only beside a time.
  const bool starts_with_time = header.size() > first && names_a_time(header[first]);
  for (std::size_t column = first; column + 1 < header.size(); ++column) {
    const auto stem = stem_of_pair(header[column], header[column + 1]);
    if (stem && (stem->empty() || names_a_node(*stem) || starts_with_time))
      return ColumnPair(column, column + 1);
    if (column == first &&
        (stem || (names_a_node(header[first]) && names_a_node(header[first + 1]))))
      break;
  }
  return std::nullopt;
}

}  // namespace tessera::host
