// What both rules of spread have: the states, the parameters and the totals.
#pragma once

#include "tessera/lattice.hpp"

namespace wildfire {

enum State : std::int32_t { kEmpty, kTree, kFire, kAsh };
inline constexpr std::int32_t kNever = -1;

/// In the order of the parameter's choices.
enum class Spread : std::int32_t { chance, ellipse };

struct Common {
  Spread spread = Spread::chance;
  double wind_speed = 0;
  double wind_from = 270;

  double p0 = 0.58;
  double c1 = 0.045;
  double c2 = 0.131;
  double a = 0.078;

  double rate = 2;
  double step_minutes = 1;
  double wind_gain = 0.4;
  double slope_gain = 3;

  double cell_width = 1;
  double cell_height = 1;

  /// Away from the front nothing changes.
  TESSERA_RULE bool quiet(auto cells) const {
    const State state = cells.centre().state;
    const int fires = cells.sum8([](auto cell) { return cell.state == kFire ? 1 : 0; });
    return (state != kFire) & ((state != kTree) | (fires == 0));
  }

  TESSERA_RULE static void count(const auto& cell, auto& totals) {
    totals.tally("burning", cell.state == kFire);
    totals.sum("burned", cell.burned_at != kNever);
  }

  [[nodiscard]] bool finished(const tessera::Tally& totals) const { return totals["burning"] == 0; }
};

/// Neighbours are numbered from 0 to 7 in reading order.
TESSERA_RULE constexpr tessera::Point neighbour(int number) {
  const int place = number < 4 ? number : number + 1;
  return {place % 3 - 1, place / 3 - 1};
}

/// A bit for each neighbour in this state.
TESSERA_RULE std::uint32_t neighbours_in(State state, const auto& cells) {
  std::uint32_t found = 0;
  TESSERA_UNROLL
  for (int number = 0; number < 8; ++number) {
    const tessera::Point place = neighbour(number);
    found |= cells.at(place.x, place.y).state == state ? 1U << number : 0U;
  }
  return found;
}

TESSERA_RULE int lowest_bit(std::uint32_t bits) { return tessera::popcount(~bits & (bits - 1)); }

}  // namespace wildfire
