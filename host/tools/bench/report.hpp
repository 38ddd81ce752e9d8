#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/tools/bench/workloads.hpp"

namespace tessera::host {

struct BenchRow {
  std::string model;
  Workload workload;
  unsigned threads = 0;
  std::optional<Measurement> measurement;  ///< none if the row was skipped or failed
  std::optional<bool> equals_plain;        ///< none if that could not be told
  std::string remark;                      ///< why either is missing, or anything else to say
  bool failed = false;
  std::optional<double> share_of_baseline;

  [[nodiscard]] bool hash_differs() const { return equals_plain == false; }
};

/// Prints each row as it comes: on standard output, or with `json` on standard error, in which case
/// finish() prints the one JSON object.
class BenchReport {
 public:
  BenchReport(bool json, uint32_t device) : json_(json), device_(device) {}

  /// Measured, and printed, when first asked for.
  double bandwidth(Backend backend);
  void add(BenchRow row);
  /// Throws if a row failed, or if its hash differs from the plain path's.
  void finish();

 private:
  void print(const std::string& line) const;
  [[nodiscard]] std::optional<double> one_pass_limit(const BenchRow& row);
  [[nodiscard]] std::string figures(const BenchRow& row);
  void print_json();

  bool json_;
  uint32_t device_;
  std::map<Backend, double> bandwidths_;
  std::vector<BenchRow> rows_;
};

}  // namespace tessera::host
