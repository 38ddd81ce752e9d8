#pragma once

#include <string>
#include <vector>

#include "host/runs/sweep/journal.hpp"
#include "host/runs/sweep/sweep_table.hpp"

// Results are read back from the journal in grid order, so no file depends on the order of running.

namespace tessera::host {

/// A column of runs.csv that summary.csv averages over replicas.
struct Quantity {
  enum class Kind { final_value, time_mean, time_variance, firing };

  std::string name;
  std::string observable;
  Kind kind = Kind::final_value;
  size_t firing = 0;  ///< for that kind: which of RunResult::firings
  std::vector<Estimate> at_points;
};

struct Summary {
  std::vector<std::string> observables;  ///< of all points, in order of first appearance
  bool has_old_runs = false;             ///< see RunResult::is_from_1_0
  std::vector<Quantity> quantities;
  std::vector<uint64_t> unfinished;  ///< for each point: its good runs that ran out of steps
  uint64_t finished = 0;
  uint64_t failed = 0;
  uint64_t first_failed = 0;
};

/// Writes runs.csv and summary.csv.
Summary write_tables(const Sweep& sweep, const Journal& journal, const OutputFolder& folder);

/// array_NAME.csv for each array observable: its entries at the end, averaged over replicas.
void write_mean_arrays(const Sweep& sweep, const Journal& journal, const OutputFolder& folder);
[[nodiscard]] std::string array_file_name(const std::string& observable);

/// Each run of the point that did not fail, in order.
void for_each_good_run(const Sweep& sweep, const Journal& journal, uint64_t point,
                       const std::function<void(const RunResult&)>& take);

}  // namespace tessera::host
