// A fire that spreads at a rate, on an ellipse that wind and slope draw out. It makes no draws.
#pragma once

#include "wavelets.hpp"

namespace wildfire {

struct ByEllipse : Common {
  using Cell = FrontCell;
  using Ground = Patch;

  Weather weather;
  Vector cell_metres;
  double fastest_fuel = 0;

  // The work is at the front, and would gain nothing from a deeper pass.
  static constexpr int steps_per_pass = 1;
  static constexpr int columns_per_lane = 1;

  [[nodiscard]] bool fits() const { return spread == Spread::ellipse; }

  [[nodiscard]] TESSERA_RULE float minutes_at(std::uint64_t step) const {
    return static_cast<float>(static_cast<double>(static_cast<std::int64_t>(step)) * step_minutes);
  }

  TESSERA_RULE Cell update(auto cells) const {
    const Cell here = cells.centre();
    if (here.state == kFire) return burn_on(cells);
    if (here.state != kTree || neighbours_in(kFire, cells) == 0 || cells.ground().pace == 0)
      return here;
    Cell near[8];
    TESSERA_UNROLL
    for (int number = 0; number < 8; ++number)
      near[number] = cells.at(neighbour(number).x, neighbour(number).y);
    const Terrain terrain{&cells.ground(), cells.x,      cells.y,
                          cells.width,     cells.height, cell_metres};
    const Approach approach{weather, terrain, cells.step, minutes_at(cells.step),
                            minutes_at(cells.step + 1)};
    return approach.advance(here, near);
  }

  /// A cell burns for as long as it has a neighbour to light.
  TESSERA_RULE Cell burn_on(const auto& cells) const {
    Cell here = cells.centre();
    for (std::uint32_t trees = neighbours_in(kTree, cells); trees != 0; trees &= trees - 1) {
      const tessera::Point place = neighbour(lowest_bit(trees));
      if (cells.ground(place.x, place.y).pace == 0) continue;
      const float now = minutes_at(cells.step);
      if (here.weather != weather.mark) here.hold({{}, now, now}, weather);
      return here;
    }
    return {kAsh, here.burned_at, here.arrival};
  }

  [[nodiscard]] TESSERA_RULE Cell start(tessera::Site /*site*/) const { return {kTree}; }

  TESSERA_RULE void measure(Cell cell, auto& totals) const { count(cell, totals); }

  /// Works out the weather.
  void configure(const tessera::Host& host);
  void prepare(tessera::Prepare& grid);
  static void describe(tessera::Describe<ByEllipse>& model);
};

}  // namespace wildfire
