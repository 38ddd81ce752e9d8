#pragma once

#include <vector>

#include "host/engine/loop/run_loop.hpp"

namespace tessera::host {

/// Mean and variance by Welford's method, which stays exact when the mean dwarfs the spread.
struct Moments {
  uint64_t count = 0;
  double running_mean = 0;
  double squared_deviations = 0;

  void add(double value);
  /// Both are NaN with no values. The variance divides by the count.
  [[nodiscard]] double mean() const;
  [[nodiscard]] double variance() const;
  /// Of the mean, if the values are independent. NaN with fewer than two.
  [[nodiscard]] double standard_error() const;
};

/// Averages each scalar observable over every step from one on, that step included.
class TimeAverage final : public Observer {
 public:
  /// `moments` has one entry for each scalar observable: fresh ones, or those of a checkpoint.
  TimeAverage(uint64_t first_step, std::vector<Moments> moments)
      : first_step_(first_step), moments_(std::move(moments)) {}

  [[nodiscard]] uint64_t next_row(uint64_t step) const override;
  void take_row(uint64_t step, std::span<const double> scalars) override;

  [[nodiscard]] uint64_t first_step() const { return first_step_; }
  [[nodiscard]] const std::vector<Moments>& moments() const { return moments_; }

 private:
  uint64_t first_step_;
  std::vector<Moments> moments_;
};

}  // namespace tessera::host
