#include "host/formats/pictures/thinned_series.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace tessera::host {

SeriesStore::SeriesStore(size_t columns, size_t capacity, size_t carried)
    : columns_(columns), watched_(columns - carried), capacity_(std::max(capacity, 32 * columns)) {}

void SeriesStore::add(uint64_t step, std::span<const double> row) {
  if (!steps_.empty() && step < steps_.back()) return;
  if (steps_.empty() || step > steps_.back()) steps_.push_back(step);
  values_.resize(steps_.size() * columns_);
  std::copy_n(row.begin(), columns_, values_.end() - columns_);
  if (steps_.size() >= capacity_) thin();
}

void SeriesStore::forget_after(uint64_t step) {
  steps_.resize(rows_until(step));
  values_.resize(steps_.size() * columns_);
}

size_t SeriesStore::rows_until(uint64_t step) const {
  return std::upper_bound(steps_.begin(), steps_.end(), step) - steps_.begin();
}

std::vector<size_t> SeriesStore::extreme_rows(size_t end, uint64_t stretch) const {
  std::vector<size_t> rows{0};
  for (size_t first = 0; first < end;) {
    const size_t after = std::min(end, rows_until(steps_[first] | (stretch - 1)));
    for (size_t column = 0; column < watched_; ++column) {
      size_t lowest = first;
      size_t highest = first;
      for (size_t row = first; row < after; ++row) {
        if (value(row, column) < value(lowest, column)) lowest = row;
        if (value(row, column) > value(highest, column)) highest = row;
      }
      rows.insert(rows.end(), {lowest, highest});
    }
    first = after;
  }
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

void SeriesStore::thin() {
  const size_t old_rows = size() / 2;
  const uint64_t most_stretches = capacity_ / 8 / std::max<size_t>(1, watched_) - 1;
  while ((steps_[old_rows] - steps_[0]) / stretch_ >= most_stretches) stretch_ *= 2;

  std::vector<size_t> kept = extreme_rows(old_rows, stretch_);
  for (size_t row = old_rows; row < size(); ++row) kept.push_back(row);
  for (size_t row = 0; row < kept.size(); ++row) {
    steps_[row] = steps_[kept[row]];
    for (size_t column = 0; column < columns_; ++column) {
      values_[row * columns_ + column] = value(kept[row], column);
    }
  }
  steps_.resize(kept.size());
  values_.resize(kept.size() * columns_);
}

void ThinnedSeries::add(double x, double y, std::pair<double, double> band) {
  if (!std::isfinite(x) || !std::isfinite(y)) return;
  if (!std::isfinite(band.first) || !std::isfinite(band.second)) band = {y, y};
  points_.add(count_++, std::array{y, x, band.first, band.second});
}

Curve ThinnedSeries::curve(std::string label) const {
  Curve curve{std::move(label)};
  if (count_ == 0) return curve;
  std::vector<size_t> rows =
      points_.extreme_rows(points_.size(), std::bit_ceil((count_ - 1) / most_stretches + 1));
  if (rows.back() != points_.size() - 1) rows.push_back(points_.size() - 1);
  for (const size_t row : rows) {
    curve.y.push_back(points_.value(row, 0));
    curve.x.push_back(points_.value(row, 1));
    curve.low.push_back(points_.value(row, 2));
    curve.high.push_back(points_.value(row, 3));
  }
  if (curve.low == curve.high) curve.low = curve.high = {};
  return curve;
}

}  // namespace tessera::host
