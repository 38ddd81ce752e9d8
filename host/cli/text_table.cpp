#include "host/cli/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::host {

void print_section(const std::string& heading, const TextRows& rows) {
  // A cell longer than this pushes its own row along, not the whole column.
  constexpr size_t widest_column = 28;
  if (rows.empty()) return;
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      if (row[column].size() > widest_column) continue;
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  fmt::print("\n{}\n", heading);
  for (const auto& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0 && row[column].empty()) continue;
      line += fmt::format("  {:<{}}", row[column], widths[column]);
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace tessera::host
