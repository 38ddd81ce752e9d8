#pragma once

#include <string>
#include <vector>

#include "host/engine/cluster/message.hpp"
#include "host/runs/sweep/field_sample.hpp"

namespace tessera::host {

/// What a sweep keeps of one run. Its packed form is part of the journal's format.
struct RunResult {
  uint64_t run = 0;
  int32_t exit_status = 0;  ///< as `tessera run` would have had
  std::string error;
  uint64_t steps = 0;
  uint64_t updates = 0;
  uint64_t hash = 0;
  std::vector<std::string> names;  ///< the scalar observables, which can depend on the parameters
  std::vector<double> finals;
  std::vector<double> time_means;  ///< both NaN without --average-from
  std::vector<double> time_variances;
  std::vector<double> series;  ///< a row for each multiple of --every
  std::vector<FieldSample> fields;

  [[nodiscard]] bool failed() const { return exit_status != 0; }
  [[nodiscard]] Bytes packed() const;
  [[nodiscard]] static RunResult unpacked(Bytes bytes);
};

}  // namespace tessera::host
