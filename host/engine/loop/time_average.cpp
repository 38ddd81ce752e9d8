#include "host/engine/loop/time_average.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::host {

void Moments::add(double value) {
  const double deviation = value - running_mean;
  running_mean += deviation / static_cast<double>(++count);
  squared_deviations += deviation * (value - running_mean);
}

double Moments::mean() const { return count > 0 ? running_mean : std::nan(""); }

double Moments::variance() const {
  return count > 0 ? squared_deviations / static_cast<double>(count) : std::nan("");
}

double Moments::standard_error() const {
  return count > 1 ? std::sqrt(variance() / static_cast<double>(count - 1)) : std::nan("");
}

uint64_t TimeAverage::next_row(uint64_t step) const { return std::max(step, first_step_); }

void TimeAverage::take_row(uint64_t /*step*/, std::span<const double> scalars) {
  for (size_t index = 0; index < scalars.size(); ++index) {
    if (!std::isnan(scalars[index])) moments_.at(index).add(scalars[index]);
  }
}

}  // namespace tessera::host
