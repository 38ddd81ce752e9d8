#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/formats/pictures/figure.hpp"

namespace tessera::host {

/// Rows of observables in bounded memory. The recent half is kept whole. Of older stretches only
/// those rows stay in which some observable is at its lowest or highest, so that spikes survive.
class SeriesStore {
 public:
  static constexpr size_t default_capacity = size_t{1} << 16;

  /// The last `carried` columns keep no row for themselves.
  explicit SeriesStore(size_t columns = 0, size_t capacity = default_capacity, size_t carried = 0);

  /// A row for the last step replaces it. Earlier steps are being replayed, and are known.
  void add(uint64_t step, std::span<const double> row);
  void forget_after(uint64_t step);

  [[nodiscard]] size_t size() const { return steps_.size(); }
  [[nodiscard]] size_t columns() const { return columns_; }
  [[nodiscard]] uint64_t step(size_t row) const { return steps_[row]; }
  [[nodiscard]] double value(size_t row, size_t column) const {
    return values_[row * columns_ + column];
  }
  /// How many rows lie at or before the step.
  [[nodiscard]] size_t rows_until(uint64_t step) const;
  [[nodiscard]] bool is_thinned() const { return stretch_ > 1; }
  /// Of the rows before `end`, the first, and the extreme ones of each `stretch` steps, a power
  /// of 2.
  [[nodiscard]] std::vector<size_t> extreme_rows(size_t end, uint64_t stretch) const;

 private:
  void thin();

  size_t columns_;
  size_t watched_;
  size_t capacity_;
  uint64_t stretch_ = 1;  ///< in steps
  std::vector<uint64_t> steps_;
  std::vector<double> values_;
};

/// Collects one curve of any length for a figure.
class ThinnedSeries {
 public:
  static constexpr size_t most_stretches = 2048;

  /// Points come in the order of x. Those that are not finite are left out.
  void add(double x, double y, std::pair<double, double> band = {NAN, NAN});

  [[nodiscard]] Curve curve(std::string label = {}) const;

 private:
  SeriesStore points_{4, 8 * most_stretches, 3};  ///< y, x and the band
  uint64_t count_ = 0;
};

}  // namespace tessera::host
