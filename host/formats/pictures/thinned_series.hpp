#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/formats/pictures/figure.hpp"

namespace tessera::host {

/// Collects a series of any length for a figure, in bounded memory. Of each stretch of points it
/// keeps the lowest and the highest, so that spikes survive; the first and last are kept too.
class ThinnedSeries {
 public:
  static constexpr std::size_t most_stretches = 2048;

  /// Points come in the order of x. Those that are not finite are left out.
  void add(double x, double y, double error = 0);

  [[nodiscard]] Curve curve(std::string label = {}) const;

 private:
  struct Point {
    std::uint64_t index;
    double x, y, error;
  };
  struct Stretch {
    Point lowest, highest;
    void include(const Point& point);
  };

  std::vector<Stretch> stretches_;
  Point first_{};
  Point last_{};
  std::uint64_t count_ = 0;
  std::uint64_t stretch_length_ = 1;
};

}  // namespace tessera::host
