#pragma once

#include <string>
#include <vector>

#include "host/formats/text/csv_writer.hpp"
#include "host/results/output_folder.hpp"
#include "host/runs/sweep/estimate.hpp"
#include "host/runs/sweep/sweep.hpp"

namespace tessera::host {

/// A CSV file whose rows begin with the keys of a sweep's point.
class SweepTable : public CsvWriter {
 public:
  /// The header is the keys, the `before` columns, the `results` and the `after` columns. No two
  /// share a name: a key gives way as NAME_value, and a result as NAME_final.
  SweepTable(const Sweep& sweep, const OutputFolder& folder, const std::string& name,
             const std::vector<std::string>& before, const std::vector<std::string>& results,
             const std::vector<std::string>& after = {});

  SweepTable& keys(uint64_t point);
  /// Fills the estimate_columns of one name.
  SweepTable& estimate(const Estimate& estimate);

 private:
  const Sweep& sweep_;
};

/// NAME_mean, NAME_stderr, and NAME_q5 and so on, for each.
[[nodiscard]] std::vector<std::string> estimate_columns(const Sweep& sweep,
                                                        const std::vector<std::string>& names);

}  // namespace tessera::host
