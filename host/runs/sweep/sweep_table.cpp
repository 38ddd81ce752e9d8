#include "host/runs/sweep/sweep_table.hpp"

#include <algorithm>
#include <set>

#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

// Each key column, with the axis whose place picks its value.
void for_each_key(const SweepGrid& grid, const std::function<void(const GridKey&, size_t)>& take) {
  for (size_t axis = 0; axis < grid.axes().size(); ++axis) {
    take(grid.axes()[axis], axis);
    if (axis > 0) continue;
    for (const GridKey& key : grid.scenario_keys()) take(key, axis);
  }
}

bool needs_utf8_mark(const SweepGrid& grid) {
  bool needed = false;
  for_each_key(grid, [&](const GridKey& key, size_t /*axis*/) {
    needed |= std::ranges::any_of(key.name + join(key.values),
                                  [](char letter) { return (letter & 0x80) != 0; });
  });
  return needed;
}

}  // namespace

SweepTable::SweepTable(const Sweep& sweep, const OutputFolder& folder, const std::string& name,
                       const std::vector<std::string>& before,
                       const std::vector<std::string>& results,
                       const std::vector<std::string>& after)
    : CsvWriter(folder.stage(name), needs_utf8_mark(sweep.grid())), sweep_(sweep) {
  std::set<std::string> taken(before.begin(), before.end());
  taken.insert(after.begin(), after.end());
  const auto write_distinct = [&](std::string column, const char* suffix) {
    while (!taken.insert(column).second) column += suffix;
    text(column);
  };
  for_each_key(sweep.grid(),
               [&](const GridKey& key, size_t /*axis*/) { write_distinct(key.name, "_value"); });
  for (const std::string& column : before) text(column);
  for (const std::string& column : results) write_distinct(column, "_final");
  for (const std::string& column : after) text(column);
  end_row();
}

SweepTable& SweepTable::keys(uint64_t point) {
  for_each_key(sweep_.grid(), [&](const GridKey& key, size_t axis) {
    const std::string& value = key.values[sweep_.grid().place(point, axis)];
    const bool plain = key.numeric || value == "true" || value == "false";
    plain ? verbatim(value) : text(value);
  });
  return *this;
}

SweepTable& SweepTable::estimate(const Estimate& estimate) {
  number(estimate.mean).number(estimate.error);
  for (size_t index = 0; index < sweep_.quantiles().size(); ++index)
    number(index < estimate.quantiles.size() ? estimate.quantiles[index] : NAN);
  return *this;
}

std::vector<std::string> estimate_columns(const Sweep& sweep,
                                          const std::vector<std::string>& names) {
  std::vector<std::string> columns;
  for (const std::string& name : names) {
    columns.insert(columns.end(), {name + "_mean", name + "_stderr"});
    for (const double per_cent : sweep.quantiles())
      columns.push_back(name + "_q" + format_number(per_cent));
  }
  return columns;
}

}  // namespace tessera::host
