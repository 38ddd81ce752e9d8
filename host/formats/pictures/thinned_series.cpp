#include "host/formats/pictures/thinned_series.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::host {

void ThinnedSeries::Stretch::include(const Point& point) {
  if (point.y < lowest.y) lowest = point;
  if (point.y >= highest.y) highest = point;
}

void ThinnedSeries::add(double x, double y, double error) {
  if (!std::isfinite(x) || !std::isfinite(y)) return;
  last_ = {count_, x, y, std::isfinite(error) ? std::abs(error) : 0};
  if (count_ == 0) first_ = last_;
  if (count_ == most_stretches * stretch_length_) {
    for (std::size_t i = 0; i < most_stretches / 2; ++i) {
      stretches_[i] = stretches_[2 * i];
      stretches_[i].include(stretches_[2 * i + 1].lowest);
      stretches_[i].include(stretches_[2 * i + 1].highest);
    }
    stretches_.resize(most_stretches / 2);
    stretch_length_ *= 2;
  }
  if (count_++ % stretch_length_ == 0) stretches_.push_back({last_, last_});
  stretches_.back().include(last_);
}

Curve ThinnedSeries::curve(std::string label) const {
  Curve curve{std::move(label), {}, {}, {}};
  if (count_ == 0) return curve;
  std::uint64_t next_index = 0;
  const auto append = [&](const Point& point) {
    if (point.index < next_index) return;
    next_index = point.index + 1;
    curve.x.push_back(point.x);
    curve.y.push_back(point.y);
    curve.error.push_back(point.error);
  };
  append(first_);
  for (const Stretch& stretch : stretches_) {
    const bool rising = stretch.lowest.index < stretch.highest.index;
    append(rising ? stretch.lowest : stretch.highest);
    append(rising ? stretch.highest : stretch.lowest);
  }
  append(last_);
  if (std::all_of(curve.error.begin(), curve.error.end(), [](double e) { return e == 0; })) {
    curve.error.clear();
  }
  return curve;
}

}  // namespace tessera::host
