#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "host/engine/loop/time_average.hpp"

namespace tessera::host {

/// What some replicas say of one number.
struct Estimate {
  double mean = NAN;
  double error = NAN;  ///< the standard error of the mean
  std::vector<double> quantiles;

  /// For figures: the outermost of several quantiles, or else one standard error to each side.
  [[nodiscard]] std::pair<double, double> band() const;
};

/// Keeps the plain sum too, so that the mean of counts is exact.
class ReplicaSample {
 public:
  /// The quantiles are in per cent, and outlive it. Only for them does it keep each value.
  explicit ReplicaSample(const std::vector<double>& quantiles) : quantiles_(&quantiles) {}

  /// NaN is left out.
  void add(double value);
  [[nodiscard]] uint64_t count() const { return moments_.count; }
  [[nodiscard]] Estimate estimate();

 private:
  const std::vector<double>* quantiles_;
  Moments moments_;
  long double sum_ = 0;
  std::vector<double> values_;
};

/// Refuses what are no distinct percentages.
void check_quantiles(const std::vector<double>& quantiles);

}  // namespace tessera::host
