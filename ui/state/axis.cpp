#include "ui/state/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/formats/pictures/scale.hpp"
#include "ui/state/numbers.hpp"

namespace tessera::ui {
namespace {

// `size` chooses the style, so that the labels of one axis are alike.
std::string tick_label(double value, double size) {
  if (size >= 1e4 && size < 1e15 && rounded_to_digits(value, 3) == value) return abbreviated(value);
  if (size < 1e-3 && value != 0) {
    const int exponent = static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-9));
    return fmt::format("{:.8g}e{}", value / std::pow(10.0, exponent), exponent);
  }
  return fmt::format("{:.10g}", value);
}

}  // namespace

bool Axis::can_show(double value) const {
  return std::abs(value) < 1e300 && (!logarithmic_ || value > 0);
}

void Axis::include(double value) {
  if (!can_show(value)) return;
  low_ = std::min(low_, value);
  high_ = std::max(high_, value);
}

void Axis::overlook_rounding(double term_size) {
  const double least =
      1e-4 * std::max({logarithmic_ ? 0 : term_size, std::abs(low_), std::abs(high_)});
  if (!(low_ < high_) || high_ - low_ >= least) return;
  const double middle = (low_ + high_) / 2;
  low_ = middle - least / 2;
  high_ = middle + least / 2;
}

void Axis::finish(double margin) {
  if (low_ > high_) {
    low_ = logarithmic_ ? 1 : 0;
    high_ = logarithmic_ ? 10 : 1;
  }
  if (high_ - low_ <= 1e-9 * std::abs(high_) + 1e-300) {
    const double half = high_ == 0 ? 1 : std::abs(high_) / 2;
    low_ -= high_ == 0 ? 0 : half;
    high_ += half;
  }
  const double low = value_at(-margin);
  high_ = value_at(1 + margin);
  low_ = low;
}

double Axis::fraction(double value) const {
  return logarithmic_ ? std::log(value / low_) / std::log(high_ / low_)
                      : (value - low_) / (high_ - low_);
}

double Axis::value_at(double fraction) const {
  return logarithmic_ ? low_ * std::pow(high_ / low_, fraction) : std::lerp(low_, high_, fraction);
}

std::vector<Tick> Axis::ticks(int most) const {
  const bool in_decades = logarithmic_ && high_ >= 20 * low_;
  const double low = in_decades ? std::log10(low_) : low_;
  const double high = in_decades ? std::log10(high_) : high_;
  const double least = (high - low) / (std::max(2, most) - 0.01);
  const double spacing = in_decades ? std::ceil(least) : host::round_spacing(least);
  std::vector<Tick> ticks;
  for (const double place : host::tick_places(low, high, spacing)) {
    const double value = rounded_to_digits(in_decades ? std::pow(10.0, place) : place, 13);
    ticks.push_back({value, tick_label(value, in_decades ? value : std::max(-low_, high_))});
  }
  return ticks;
}

}  // namespace tessera::ui
