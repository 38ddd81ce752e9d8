// When a fire that spreads on ellipses reaches a cell, by Huygens' principle.
//
// Paths along the eight neighbours alone would make a polygon, whose head is several times too slow
// in a strong wind between the grid's directions. So each cell at the front keeps the wavelet that
// reaches it first: a point that the fire has passed, from which it comes in a straight line. A
// cell tries the origins of its neighbours' wavelets, and the burning neighbours themselves.
#pragma once

#include "travel.hpp"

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

  struct Wavelet {
    Vector origin;
    float start = kUnreachable;
    float due = kUnreachable;
  };

  TESSERA_RULE void hold(const Wavelet& wavelet, const Weather& under) {
    from_x = wavelet.origin.x;
    from_y = wavelet.origin.y;
    start = wavelet.start;
    due = wavelet.due;
    weather = under.mark;
    wind_x = under.wind.x;
    wind_y = under.wind.y;
  }
};

TESSERA_RULE std::uint32_t stamp_of(std::uint64_t step) {
  return static_cast<std::uint32_t>(2 * step + 2);
}

/// One step of one cell that has fuel and a burning neighbour.
struct Approach {
  using Wavelet = FrontCell::Wavelet;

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
      if (knows_all ? !has_news(other) : !has_wavelet(other)) continue;
      if (turn >= 8 && other.state != kFire) continue;
      const tessera::Point offset = neighbour(turn % 8);
      const Vector place{static_cast<float>(offset.x), static_cast<float>(offset.y)};
      news |= try_offer(turn < 8 ? wavelet_of(other, place) : born_at(other), place, best);
    }
    if (best.origin.moves() > Terrain::kLongestLine / 2) halve(best);

    here.hold(best, weather);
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

  [[nodiscard]] TESSERA_RULE bool has_news(const FrontCell& cell) const {
    return cell.stamp == stamp_of(step) + 1;
  }

  /// From a burning cell itself. A new weather does not reach back beyond the last step.
  [[nodiscard]] TESSERA_RULE Wavelet born_at(const FrontCell& cell) const {
    const float since = cell.weather == weather.mark || has_news(cell) ? cell.due : now;
    return {{}, since, since};
  }

  /// That of the cell at `place`.
  [[nodiscard]] TESSERA_RULE Wavelet wavelet_of(const FrontCell& cell, Vector place) const {
    if (cell.weather == weather.mark) return {{cell.from_x, cell.from_y}, cell.start, cell.due};
    const bool under_way = (cell.state == kTree || has_news(cell)) && cell.due > cell.start;
    return under_way && terrain.at(place).pace > 0 ? in_new_weather(cell, place) : born_at(cell);
  }

  /// The wavelet becomes an ellipse of the new wind that touches it from within, where it has got
  /// to. A point there would do as well, but frequent changes would then make a polygon.
  [[nodiscard]] TESSERA_SELDOM Wavelet in_new_weather(const FrontCell& cell, Vector place) const {
    const Vector origin{cell.from_x, cell.from_y};
    const float whole = terrain.minutes(weather, origin, place);
    if (!(whole > 0 && whole < kUnreachable)) return {};
    const Patch patch = terrain.at(place);
    const Vector slope = patch.rise * weather.slope_gain;
    const Vector drift = weather.wind + slope;
    const Vector old = Vector{cell.wind_x, cell.wind_y} + slope;
    const Vector way = terrain.way_from(origin);
    const float pace = patch.pace / weather.rate;
    const float remaining = whole * (cell.due - now) / (cell.due - cell.start);
    const float left =
        tessera::clamp(remaining / (pace * calm_radius(drift, way)), -1 / origin.moves(), 1.0F);

    // It must lie on ground like this cell's, or else be smaller.
    const Vector facing = facing_alike(drift, old, way);
    const Vector back{-facing.x / terrain.cell_metres.x, -facing.y / terrain.cell_metres.y};
    float radius = (1 - left) * calm_radius(old, way) * rolling_radius(drift, old);
    TESSERA_NO_UNROLL
    for (int tries = 0; tries < 4; ++tries, radius /= 3) {
      const Vector focus = origin * left + back * radius;
      const float minutes = terrain.minutes(weather, focus, place);
      const float expected = pace * calm_radius(drift, terrain.way_from(focus));
      if (!(focus.dot(origin) > 0 && tessera::abs(minutes - expected) < 0.03F * expected)) continue;
      const float due = now + (expected - pace * radius);
      return {focus, due - minutes, due};
    }
    if (left <= 0) return {{}, cell.due, cell.due};
    const float minutes = terrain.minutes(weather, origin * left, place);
    if (!(minutes < kUnreachable)) return {origin, now + remaining - whole, now + remaining};
    return {origin * left, now + remaining - minutes, now + remaining};
  }

  /// Takes the wavelet of the neighbour at `place` if it comes sooner.
  TESSERA_RULE bool try_offer(Wavelet offer, Vector place, Wavelet& best) const {
    const Vector origin = offer.origin + place;
    if (origin.x == best.origin.x && origin.y == best.origin.y && offer.start >= best.start)
      return false;
    // A line must come through the neighbour, within 45 degrees, since the terrain does not show
    // the firebreaks that were painted.
    const float along = origin.dot(place);
    const float squared = origin.dot(origin);
    if (squared > 2 && (along < 0 || along * along < 0.499F * squared * place.dot(place)))
      return false;
    const float due = offer.start + terrain.minutes(weather, origin);
    constexpr float kRounding = 4e-6F;
    if (!(due < best.due - kRounding * best.due)) return false;
    best = {origin, offer.start, due};
    return true;
  }

  /// Moves the origin half way along its line, which bounds the work.
  TESSERA_RULE void halve(Wavelet& wavelet) const {
    const float minutes = terrain.minutes(weather, wavelet.origin * 0.5F);
    if (minutes < kUnreachable)
      wavelet = {wavelet.origin * 0.5F, wavelet.due - minutes, wavelet.due};
  }
};

}  // namespace wildfire
