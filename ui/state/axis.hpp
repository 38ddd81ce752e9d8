#pragma once

#include <limits>
#include <string>
#include <vector>

namespace tessera::ui {

struct Tick {
  double value = 0;
  std::string label;
};

/// A plot's axis, which grows to hold the values that it is shown.
class Axis {
 public:
  explicit Axis(bool logarithmic = false) : logarithmic_(logarithmic) {}

  /// Finite, and positive on a logarithmic axis.
  [[nodiscard]] bool can_show(double value) const;
  void include(double value);
  /// Keeps a change that is no more than rounding from filling the axis. Numbers were added up in
  /// single precision from terms of this size.
  void overlook_rounding(double term_size);
  /// Gives an empty axis some length, and adds this share of it at each end. Call it once.
  void finish(double margin);

  /// 0 at the low end, 1 at the high end.
  [[nodiscard]] double fraction(double value) const;
  [[nodiscard]] double value_at(double fraction) const;
  /// At round values, and no more than `most`.
  [[nodiscard]] std::vector<Tick> ticks(int most) const;

 private:
  bool logarithmic_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

}  // namespace tessera::ui
