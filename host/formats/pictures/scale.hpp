#pragma once

#include <limits>
#include <string>
#include <vector>

namespace tessera::host {

/// The smallest interval that holds some values.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool whole_numbers = true;

  /// Ignores what is not finite.
  void include(double value);
};

struct Tick {
  double position;
  std::string label;  ///< in gnuplot's enhanced text if the scale is numeric
};

/// An axis of a figure.
struct Scale {
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;
  bool numeric = true;

  /// In characters.
  [[nodiscard]] std::size_t longest_label() const;
};

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
[[nodiscard]] double round_spacing(double least);
/// The multiples of `spacing` from `low` to `high`.
[[nodiscard]] std::vector<double> tick_places(double low, double high, double spacing);

/// Round ticks, about `tick_count` of them. `margin` is the share of the extent added at each end.
[[nodiscard]] Scale numeric_scale(Extent extent, int tick_count, double margin);

/// Name i at position i, leaving out names until the rest fit into `most_ticks`.
[[nodiscard]] Scale named_scale(const std::vector<std::string>& names, std::size_t most_ticks);

}  // namespace tessera::host
