#pragma once

#include <optional>

#include "host/catalog/model/descriptors.hpp"

namespace tessera::ui {

/// How a number parameter lies along a slider.
struct SliderScale {
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  bool starts_at_zero = false;  ///< the left end of a logarithmic scale stands for 0
  bool whole = false;

  /// From 0 to 1.
  [[nodiscard]] double position(double value) const;
  /// Rounded to the digits that a hand can choose.
  [[nodiscard]] double value_at(double position) const;
};

/// The parameter's range or, where that is open, a stretch around its default. None where typing
/// is the only sensible way, as for a grid's width.
[[nodiscard]] std::optional<SliderScale> slider_scale(const host::Parameter& parameter);

[[nodiscard]] double number_in(const host::Parameter& parameter, const host::Value& value);

}  // namespace tessera::ui
