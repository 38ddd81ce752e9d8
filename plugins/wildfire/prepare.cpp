// What is worked out before the first step: the ground, the wind's factors and the first fires.
#include <bit>
#include <memory>

#include "by_chance.hpp"
#include "by_ellipse.hpp"
#include "ignitions.hpp"
#include "tessera/abi/hash.h"
#include "tessera/model/scene.hpp"

namespace wildfire {
namespace {

/// Where the wind blows to, with y pointing south as rows do.
std::pair<double, double> downwind(double wind_from) {
  const double bearing = wind_from * (tessera::kPi / 180);
  return {-tessera::sin(bearing), tessera::cos(bearing)};
}

std::shared_ptr<const Landscape> lay_out(Common& rule, tessera::Prepare& grid) {
  auto land = std::make_shared<const Landscape>(grid);
  rule.cell_width = land->cell_width;
  rule.cell_height = land->cell_height;
  grid.backdrop(shaded_terrain(*land));
  tessera::describe_scene([metres = land->cell_width](const tessera::Scene& scene) {
    const double speed = scene.setup().values.real("wind_speed");
    const auto [east, south] = downwind(scene.setup().values.real("wind_from"));
    scene.scale(metres, "m");
    scene.arrow("wind", speed * east, speed * south, "m/s");
  });
  if (!land->uniform()) {
    grid.fill("state", [land](int x, int y) -> double {
      return land->fuel(x, y).factor > 0 ? kTree : kEmpty;
    });
  }
  for (const tessera::Point cell : first_fires(grid, *land)) grid.set("state", cell, kFire);
  return land;
}

}  // namespace

void ByChance::configure(const tessera::Host& /*host*/) {
  const auto [wind_x, wind_y] = downwind(wind_from);
  for (int number = 0; number < 8; ++number) {
    const tessera::Point place = neighbour(number);
    const double spread_x = -place.x * cell_width;
    const double spread_y = -place.y * cell_height;
    const double metres = tessera::sqrt(spread_x * spread_x + spread_y * spread_y);
    const double cos_theta = (spread_x * wind_x + spread_y * wind_y) / metres;
    const double wind = tessera::exp(wind_speed * (c1 + c2 * (cos_theta - 1)));
    ways[number] = {place.x, place.y, metres, wind};
  }
}

void ByChance::prepare(tessera::Prepare& grid) {
  const auto land = lay_out(*this, grid);
  configure(grid.host());
  grid.ground([&](int x, int y) { return Ground{land->fuel(x, y).factor, land->elevation(x, y)}; });
}

void ByEllipse::configure(const tessera::Host& host) {
  const auto [wind_x, wind_y] = downwind(wind_from);
  const double drift = wind_gain * wind_speed;
  const auto single = [](double value) { return static_cast<float>(value) + 0.0F; };  // never -0
  cell_metres = {single(cell_width), single(cell_height)};
  weather = {single(rate), {single(drift * wind_x), single(drift * wind_y)}, single(slope_gain)};
  for (const float value : {weather.rate, weather.wind.x, weather.wind.y, weather.slope_gain}) {
    weather.mark = static_cast<std::uint32_t>(
        tessera_hash_term(0, weather.mark, std::bit_cast<std::uint32_t>(value)));
  }

  const double head = rate * fastest_fuel * (tessera::sqrt(1 + drift * drift) + drift);
  const double cell = std::min(cell_width, cell_height);
  if (head * step_minutes <= cell) return;
  host.warn(tessera::text(
      "the head can run at ", head, " m/min, but the fire moves at most a cell (", cell,
      " m) a step, and will lag: lower step_minutes to ", cell / head, " or less"));
}

void ByEllipse::prepare(tessera::Prepare& grid) {
  const auto land = lay_out(*this, grid);
  fastest_fuel = land->largest_factor();
  configure(grid.host());
  const tessera::Prepare::ValueAt state = grid.starting("state");
  const bool has_state = grid.input("state") != nullptr;
  grid.ground([&](int x, int y) {
    const float fuel = land->fuel(x, y).factor;
    const bool cleared =
        has_state && (state(x, y) == double{kEmpty} || state(x, y) == double{kAsh});
    const Gradient rise = land->gradient(x, y);
    const float steepness = tessera::sqrt(rise.east * rise.east + rise.south * rise.south);
    const float capped = std::max(steepness, 1.0F);  // a cliff counts as 45 degrees
    return Patch{fuel > 0 && !cleared ? 1 / fuel : 0, {rise.east / capped, rise.south / capped}};
  });
}

}  // namespace wildfire
