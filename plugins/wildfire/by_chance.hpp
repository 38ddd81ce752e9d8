// The probabilistic wildfire automaton of Alexandridis, Vakalis, Siettos and Bafas (2008).
#pragma once

#include "common.hpp"

namespace wildfire {

struct ByChance : Common {
  struct Cell {
    State state = kEmpty;
    std::int32_t burned_at = kNever;
  };

  struct Ground {
    float fuel;       ///< (1 + vegetation) (1 + density); 0 where nothing can burn
    float elevation;  ///< metres; NaN where the map has no data
  };

  /// The way from a neighbour to the cell.
  struct Way {
    int dx = 0;  ///< where the neighbour lies
    int dy = 0;
    double metres = 0;
    double wind = 0;  ///< exp(V (c1 + c2 (cos(theta) - 1)))
  };

  Way ways[8];

  // Each copy of the rule in a GPU kernel holds an exp, an atan and a generator.
  static constexpr int steps_per_pass = 4;
  static constexpr int columns_per_lane = 1;

  [[nodiscard]] bool fits() const { return spread == Spread::chance; }

  /// p = min(1, p0 (1 + vegetation) (1 + density) wind exp(a slope)), with the slope in degrees.
  [[nodiscard]] TESSERA_RULE tessera::Chance p_burn(Ground from, Ground to, const Way& way) const {
    const double rise = static_cast<double>(to.elevation) - from.elevation;
    const double p = p0 * to.fuel * way.wind;
    if (!(tessera::abs(rise) > 0)) return p;  // level, or lit by hand where there is no data
    const double slope = tessera::atan(rise / way.metres) * (180 / tessera::kPi);
    return p * tessera::exp(a * slope);
  }

  /// A cell burns for one step. Each burning neighbour has its own try at a cell with fuel.
  TESSERA_RULE Cell update(auto cells) const {
    const Cell here = cells.centre();
    if (here.state == kFire) return {kAsh, here.burned_at};
    if (here.state != kTree) return here;
    for (std::uint32_t fires = neighbours_in(kFire, cells); fires != 0; fires &= fires - 1) {
      const Way& way = ways[lowest_bit(fires)];
      if (cells.random().chance(p_burn(cells.ground(way.dx, way.dy), cells.ground(), way))) {
        return {kFire, static_cast<std::int32_t>(cells.step + 1)};
      }
    }
    return here;
  }

  [[nodiscard]] TESSERA_RULE Cell start(tessera::Site /*site*/) const { return {kTree, kNever}; }

  TESSERA_RULE void measure(Cell cell, auto& totals) const { count(cell, totals); }

  /// Works out the ways.
  void configure(const tessera::Host& host);
  void prepare(tessera::Prepare& grid);
  static void describe(tessera::Describe<ByChance>& model);
};

}  // namespace wildfire
