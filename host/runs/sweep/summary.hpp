#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/engine/loop/time_average.hpp"
#include "host/formats/text/csv_writer.hpp"
#include "host/results/output_folder.hpp"
#include "host/runs/sweep/journal.hpp"
#include "host/runs/sweep/sweep.hpp"

// Results are read back from the journal in grid order, so no file depends on the order of running.

namespace tessera::host {

struct Estimate {
  double mean = NAN;
  double error = NAN;  ///< the standard error of the mean
};

/// Keeps the plain sum too, so that the mean of counts is exact.
class ReplicaMean {
 public:
  /// NaN is left out.
  void add(double value);
  [[nodiscard]] uint64_t count() const { return moments_.count; }
  [[nodiscard]] Estimate estimate() const;

 private:
  Moments moments_;
  long double sum_ = 0;
};

/// A column of runs.csv that summary.csv averages over replicas.
struct Quantity {
  enum class Kind { final_value, time_mean, time_variance };

  std::string name;
  std::string observable;
  Kind kind = Kind::final_value;
  std::vector<Estimate> at_points;
};

struct Summary {
  std::vector<std::string> observables;  ///< of all points, in order of first appearance
  std::vector<Quantity> quantities;
  uint64_t failed = 0;
  uint64_t first_failed = 0;
};

/// Writes runs.csv and summary.csv.
Summary write_tables(const Sweep& sweep, const Journal& journal, const OutputFolder& folder);

/// Each run of the point that did not fail, in order.
void for_each_good_run(const Sweep& sweep, const Journal& journal, uint64_t point,
                       const std::function<void(const RunResult&)>& take);

/// Writes a header of the keys, the `before` columns, the `results` and the `after` columns. No two
/// share a name: a key gives way as NAME_value, and a result as NAME_final.
void write_header(CsvWriter& table, const SweepGrid& grid, const std::vector<std::string>& before,
                  const std::vector<std::string>& results, const std::vector<std::string>& after);
/// NAME_mean and NAME_stderr for each.
[[nodiscard]] std::vector<std::string> mean_columns(const std::vector<std::string>& names);
/// The first cells of a row.
void write_keys(CsvWriter& table, const SweepGrid& grid, uint64_t point);
/// Whether any key or value is not ASCII.
[[nodiscard]] bool needs_utf8_mark(const SweepGrid& grid);

}  // namespace tessera::host
