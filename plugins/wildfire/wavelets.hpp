// When a fire that spreads on ellipses reaches a cell, by Huygens' principle.
//
// Paths along the eight neighbours alone would make a polygon, whose head is several times too slow
// in a strong wind between the grid's directions. So each cell at the front keeps the wavelet that
// reaches it first: a point that the fire has passed, from which it comes in a straight line. A
// cell tries the origins of its neighbours' wavelets, and the burning neighbours themselves.
#pragma once

#include "common.hpp"

namespace wildfire {

/// Times are in minutes.
struct FrontCell {
  State state = kEmpty;
  std::int32_t burned_at = kNever;
  float arrival = kNever;
  float from_x = 0;  ///< the wavelet's origin, in cells from this one
  float from_y = 0;
  float start = 0;            ///< when the fire was there
  float due = 0;              ///< when it will be here
  std::uint32_t weather = 0;  ///< Weather::mark, of the weather under which that holds
  float wind_x = 0;           ///< of that weather
  float wind_y = 0;
  std::uint32_t stamp = 0;  ///< stamp_of the last step at the front, plus 1 if it had news then
};

TESSERA_RULE std::uint32_t stamp_of(std::uint64_t step) {
  return static_cast<std::uint32_t>(2 * step + 2);
}

struct Patch {
  float pace;    ///< 1 over the fuel's factor; 0 where nothing can burn
  float rise_x;  ///< the ground's gradient
  float rise_y;
};

/// The patches around a cell. Lanes in a kernel's halo may ask for any, so places are clamped.
struct Terrain {
  const Patch* centre;
  int x, y, width, height;

  [[nodiscard]] TESSERA_RULE Patch at(float dx, float dy) const {
    const auto nearest = [](float cells) { return static_cast<int>(cells + 1024.5F) - 1024; };
    const std::ptrdiff_t down = tessera::clamp(nearest(dy), -y, height - 1 - y);
    return centre[down * width + tessera::clamp(nearest(dx), -x, width - 1 - x)];
  }
};

struct Weather {
  float rate = 1;    ///< metres a minute, in a calm
  float wind_x = 0;  ///< the wind's part of the drift
  float wind_y = 0;
  float slope_gain = 0;
  float cell_width = 1;
  float cell_height = 1;
  std::uint32_t mark = 0;  ///< a hash of these
};

/// One step of one cell that has fuel and a burning neighbour.
struct Approach {
  /// A line of more cells than this is halved, which bounds the work.
  static constexpr float kLongest = 48;
  static constexpr float kUnreachable = 1e30F;

  struct Wavelet {
    float x = 0;
    float y = 0;
    float start = kUnreachable;
    float due = kUnreachable;
  };

  Weather weather;
  Terrain terrain;
  std::uint64_t step;
  float now;
  float next;  ///< the end of the step

  [[nodiscard]] TESSERA_SELDOM FrontCell advance(FrontCell here, const FrontCell (&near)[8]) const {
    const bool knows_all = has_wavelet(here) && here.weather == weather.mark;
    Wavelet best = has_wavelet(here) ? wavelet_of(here, {}) : Wavelet{};
    bool news = !knows_all;
    // Older origins come first and win ties, since they give the truer direction.
    TESSERA_NO_UNROLL
    for (int turn = 0; turn < 16; ++turn) {
      const FrontCell& other = near[turn % 8];
      if (knows_all ? other.stamp != stamp_of(step) + 1 : !has_wavelet(other)) continue;
      if (turn >= 8 && other.state != kFire) continue;
      const tessera::Point place = neighbour(turn % 8);
      const float since = other.weather == weather.mark ? other.due : now;
      news |=
          try_offer(turn < 8 ? wavelet_of(other, place) : Wavelet{0, 0, since, since}, place, best);
    }
    if (tessera::max(tessera::abs(best.x), tessera::abs(best.y)) > kLongest) halve(best);

    here = {kTree,      kNever,   kNever,       best.x,         best.y,
            best.start, best.due, weather.mark, weather.wind_x, weather.wind_y};
    if (best.due <= next) {
      here.state = kFire;
      here.burned_at = static_cast<std::int32_t>(step + 1);
      here.arrival = best.due;
      news = true;
    }
    here.stamp = stamp_of(step + 1) + (news ? 1 : 0);
    return here;
  }

  [[nodiscard]] TESSERA_RULE bool has_wavelet(const FrontCell& cell) const {
    return cell.state == kFire || (cell.state == kTree && (cell.stamp & ~1U) == stamp_of(step));
  }

  /// That of the cell at `place`. After a change of weather it has the same share of its line still
  /// to go, and keeps as much of the rest as does not bulge far beyond the front in the new wind.
  [[nodiscard]] TESSERA_RULE Wavelet wavelet_of(const FrontCell& cell, tessera::Point place) const {
    if (cell.weather == weather.mark) return {cell.from_x, cell.from_y, cell.start, cell.due};
    const float cells = tessera::max(tessera::abs(cell.from_x), tessera::abs(cell.from_y));
    if (!(cells > 0 && cell.due > cell.start))
      return {0, 0, tessera::max(cell.due, now), tessera::max(cell.due, now)};
    const float left = tessera::min((cell.due - now) / (cell.due - cell.start), 1.0F);
    const float turn_x = weather.wind_x - cell.wind_x;
    const float turn_y = weather.wind_y - cell.wind_y;
    const float behind = 0.3F / tessera::sqrt(turn_x * turn_x + turn_y * turn_y + 1e-12F);
    const float kept = tessera::min(left + behind / cells, 1.0F);
    if (kept <= 0) return {0, 0, now, now};
    const float whole = minutes_from(cell.from_x, cell.from_y, place);
    const float part =
        kept < 1 ? minutes_from(kept * cell.from_x, kept * cell.from_y, place) : whole;
    if (!(whole < kUnreachable && part < kUnreachable)) return {};
    const float due = now + left * whole;
    return {kept * cell.from_x, kept * cell.from_y, due - part, due};
  }

  /// Takes the wavelet of the neighbour at `place` if it comes sooner.
  TESSERA_RULE bool try_offer(Wavelet offer, tessera::Point place, Wavelet& best) const {
    const auto place_x = static_cast<float>(place.x);
    const auto place_y = static_cast<float>(place.y);
    offer.x += place_x;
    offer.y += place_y;
    if (offer.x == best.x && offer.y == best.y && offer.start >= best.start) return false;
    // A line must come through the neighbour, within 45 degrees, since the terrain does not show
    // the firebreaks that were painted.
    const float along = offer.x * place_x + offer.y * place_y;
    const float squared = offer.x * offer.x + offer.y * offer.y;
    const float least = 0.499F * squared * (place_x * place_x + place_y * place_y);
    if (squared > 2 && (along < 0 || along * along < least)) return false;
    offer.due = offer.start + minutes_from(offer.x, offer.y, {});
    constexpr float kRounding = 4e-6F;
    if (!(offer.due < best.due - kRounding * best.due)) return false;
    best = offer;
    return true;
  }

  TESSERA_RULE void halve(Wavelet& wavelet) const {
    const float minutes = minutes_from(wavelet.x / 2, wavelet.y / 2, {});
    if (minutes < kUnreachable)
      wavelet = {wavelet.x / 2, wavelet.y / 2, wavelet.due - minutes, wavelet.due};
  }

  /// The time along a straight line to the cell at `end`. With the drift w, a way d takes
  /// (sqrt(1 + w^2) |d| - w . d) / rate, which is the ellipse seen from its rear focus.
  [[nodiscard]] TESSERA_SELDOM float minutes_from(float x, float y, tessera::Point end) const {
    const float cells = tessera::max(tessera::abs(x), tessera::abs(y));
    if (!(tessera::abs(x) < 2 * kLongest && tessera::abs(y) < 2 * kLongest)) return kUnreachable;
    if (cells < 1e-6F) return 0;
    const float unit_x = x / cells;
    const float unit_y = y / cells;
    const float way_x = -unit_x * weather.cell_width;
    const float way_y = -unit_y * weather.cell_height;
    const float metres = tessera::sqrt(way_x * way_x + way_y * way_y);
    float sum = 0;
    float crossing = 0;
    for (int index = 0; static_cast<float>(index) - 0.5F < cells; ++index) {
      const auto middle = static_cast<float>(index);
      const float reach = tessera::min(middle, cells);
      const Patch patch = terrain.at(static_cast<float>(end.x) + unit_x * reach,
                                     static_cast<float>(end.y) + unit_y * reach);
      if (patch.pace > 0) {
        const float drift_x = weather.wind_x + weather.slope_gain * patch.rise_x;
        const float drift_y = weather.wind_y + weather.slope_gain * patch.rise_y;
        const float stretch = tessera::sqrt(1 + drift_x * drift_x + drift_y * drift_y);
        crossing = patch.pace * (stretch * metres - (drift_x * way_x + drift_y * way_y));
      } else if (middle + 0.5F < cells) {  // the origin itself may be a bare cell that was lit
        return kUnreachable;
      }
      sum += crossing * (tessera::min(middle + 0.5F, cells) - tessera::max(middle - 0.5F, 0.0F));
    }
    return sum / weather.rate;
  }
};

}  // namespace wildfire
