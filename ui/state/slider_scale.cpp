#include "ui/state/slider_scale.hpp"

#include <algorithm>
#include <cmath>

#include "ui/state/numbers.hpp"

namespace tessera::ui {

double number_in(const host::Parameter& parameter, const host::Value& value) {
  return parameter.type == host::ParameterType::real ? value.real
                                                     : static_cast<double>(value.integer);
}

double SliderScale::position(double value) const {
  value = std::clamp(value, low, high);
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

double SliderScale::value_at(double position) const {
  if (position <= 0) return starts_at_zero ? 0 : low;
  if (position >= 1) return high;
  double value = 0;
  if (logarithmic) {
    value = rounded_to_digits(low * std::pow(high / low, position), 3);
  } else {
    const double grain = std::pow(10.0, std::floor(std::log10((high - low) / 200)));
    value = rounded_to_digits(std::round(std::lerp(low, high, position) / grain) * grain, 12);
  }
  return std::clamp(whole ? std::round(value) : value, low, high);
}

std::optional<SliderScale> slider_scale(const host::Parameter& parameter) {
  if (!parameter.is_number()) return std::nullopt;
  const double usual = number_in(parameter, parameter.default_value);
  SliderScale scale{.low = parameter.minimum,
                    .high = parameter.maximum,
                    .logarithmic = (parameter.flags & TESSERA_PARAMETER_LOGARITHMIC) != 0 &&
                                   parameter.minimum >= 0,
                    .whole = parameter.type == host::ParameterType::integer};
  const double widest = scale.logarithmic ? 1e12 : 1e4 * std::max(1.0, scale.whole ? 1 : usual);
  if (scale.high - scale.low > widest) {
    if (!parameter.is_live() && !scale.logarithmic) return std::nullopt;
    const double for_zero = scale.whole || scale.logarithmic ? 25 : 0.25;
    const double reach = (scale.logarithmic ? 100 : 4) * (usual != 0 ? std::abs(usual) : for_zero);
    scale.high = std::min(scale.high, std::max(scale.low, 0.0) + reach);
    scale.low = std::max(scale.low, usual > 0 ? 0 : -reach);
  }
  if (scale.logarithmic && scale.low == 0) {
    scale.starts_at_zero = true;
    scale.low = scale.whole ? 0.5 : usual > 0 ? usual / 1000 : scale.high * 1e-8;
  }
  return scale.low < scale.high ? std::optional(scale) : std::nullopt;
}

}  // namespace tessera::ui
