#pragma once

#include <string>
#include <vector>

#include "host/runs/sweep/field_sample.hpp"

namespace tessera::host {

/// Fills the span with the bytes from an offset on, or throws.
using BytesAt = std::function<void(uint64_t offset, std::span<std::byte>)>;

/// Doubles that stay where they are stored, since a run may have any number of them.
struct StoredSeries {
  uint64_t size = 0;
  BytesAt bytes;
};

struct ArrayResult {
  std::string name;
  std::vector<double> bin_edges;
  std::vector<double> values;
};

/// What a sweep keeps of one run. Packed, it is a record of the journal, whose format only grows:
/// the members in order, little-endian, with a 64-bit count before each string and list.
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
  StoredSeries series;  ///< a row for each multiple of --every
  std::vector<FieldSample> fields;
  // A record of 1.0 ends here.
  uint8_t finished = 0;
  std::vector<double> firings;  ///< for each trigger: its first step or NaN, and their number
  std::vector<ArrayResult> arrays;

  bool is_from_1_0 = false;  ///< not stored

  [[nodiscard]] bool failed() const { return exit_status != 0; }
  void pack(const ByteSink& sink) const;
  /// The series goes on reading from `source`.
  [[nodiscard]] static RunResult unpack(uint64_t size, const BytesAt& source);
  [[nodiscard]] Bytes packed() const;
  [[nodiscard]] static RunResult unpacked(Bytes bytes);
};

}  // namespace tessera::host
