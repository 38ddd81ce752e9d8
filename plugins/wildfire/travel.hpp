// How long a fire that spreads on ellipses takes along a straight line.
//
// Wind and slope add up to a drift w. From a point, the fire then fills an ellipse that has the
// point at its rear focus, and half axes of 1 and sqrt(1 + w^2) times the radius of a fire in a
// calm.
#pragma once

#include <cstddef>

#include "common.hpp"

namespace wildfire {

inline constexpr float kUnreachable = 1e30F;

/// To the east and to the south.
struct Vector {
  float x = 0;
  float y = 0;

  TESSERA_RULE Vector operator+(Vector other) const { return {x + other.x, y + other.y}; }
  TESSERA_RULE Vector operator-(Vector other) const { return {x - other.x, y - other.y}; }
  TESSERA_RULE Vector operator*(float factor) const { return {x * factor, y * factor}; }
  [[nodiscard]] TESSERA_RULE float dot(Vector other) const { return x * other.x + y * other.y; }
  [[nodiscard]] TESSERA_RULE float length() const { return tessera::sqrt(dot(*this)); }
  /// In moves to any of the eight neighbours.
  [[nodiscard]] TESSERA_RULE float moves() const {
    return tessera::max(tessera::abs(x), tessera::abs(y));
  }
};

/// The radius that a fire in a calm reaches while one with this drift goes this way.
TESSERA_RULE float calm_radius(Vector drift, Vector way) {
  return tessera::sqrt((1 + drift.dot(drift)) * way.dot(way)) - drift.dot(way);
}

/// The point of an ellipse of radius 1 that faces as the end of `way` does under the drift `old`.
TESSERA_RULE Vector facing_alike(Vector drift, Vector old, Vector way) {
  const Vector normal = way * (tessera::sqrt(1 + old.dot(old)) / way.length()) - old;
  const float ahead = drift.dot(normal);
  return drift + (normal + drift * ahead) * (1 / tessera::sqrt(normal.dot(normal) + ahead * ahead));
}

/// The largest radius at which an ellipse can roll inside that of `old` and radius 1: the least
/// ratio of their radii of curvature, each (1 + w^2) / (1 + (w . n)^2)^(3/2) at the normal n.
TESSERA_RULE float rolling_radius(Vector drift, Vector old) {
  const float stretch = 1 + drift.dot(drift);
  const float old_stretch = 1 + old.dot(old);
  const float across = old.x * drift.y - old.y * drift.x;
  const float mean = (stretch + old_stretch + across * across) / 2;
  const float spread = tessera::sqrt(tessera::max(mean * mean - stretch * old_stretch, 0.0F));
  const float least = stretch / (mean + spread);
  return tessera::min(old_stretch / stretch * least * tessera::sqrt(least), 1.0F);
}

struct Patch {
  float pace;   ///< 1 over the fuel's factor; 0 where nothing can burn
  Vector rise;  ///< the ground's gradient
};

struct Weather {
  float rate = 1;  ///< metres a minute, in a calm
  Vector wind;     ///< its part of the drift
  float slope_gain = 0;
  std::uint32_t mark = 0;  ///< a hash of these
};

/// The land around one cell, from which places are counted in cells.
struct Terrain {
  /// No line is longer, in moves.
  static constexpr float kLongestLine = 96;

  const Patch* centre;
  int x, y, width, height;
  Vector cell_metres;

  /// Places are clamped to the grid, since lanes in a kernel's halo may ask for any.
  [[nodiscard]] TESSERA_RULE Patch at(Vector place) const {
    const auto nearest = [](float cells) { return static_cast<int>(cells + 1024.5F) - 1024; };
    const std::ptrdiff_t down = tessera::clamp(nearest(place.y), -y, height - 1 - y);
    return centre[down * width + tessera::clamp(nearest(place.x), -x, width - 1 - x)];
  }

  /// In metres, from a place to the cell from which it is counted.
  [[nodiscard]] TESSERA_RULE Vector way_from(Vector origin) const {
    return {-origin.x * cell_metres.x, -origin.y * cell_metres.y};
  }

  /// To the cell `end`, from which `origin` is counted.
  [[nodiscard]] TESSERA_SELDOM float minutes(const Weather& weather, Vector origin,
                                             Vector end = {}) const {
    if (!(tessera::abs(origin.x) < kLongestLine && tessera::abs(origin.y) < kLongestLine))
      return kUnreachable;
    const float moves = origin.moves();
    if (moves < 1e-6F) return 0;
    const Vector move{origin.x / moves, origin.y / moves};
    const Vector way = way_from(move);
    float sum = 0;
    float crossing = 0;
    for (int index = 0; static_cast<float>(index) - 0.5F < moves; ++index) {
      const auto middle = static_cast<float>(index);
      const Patch patch = at(end + move * tessera::min(middle, moves));
      if (patch.pace > 0) {
        crossing = patch.pace * calm_radius(weather.wind + patch.rise * weather.slope_gain, way);
      } else if (middle + 0.5F < moves) {  // the origin itself may be a bare cell that was lit
        return kUnreachable;
      }
      sum += crossing * (tessera::min(middle + 0.5F, moves) - tessera::max(middle - 0.5F, 0.0F));
    }
    return sum / weather.rate;
  }
};

}  // namespace wildfire
