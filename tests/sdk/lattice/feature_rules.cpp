// Rules that have `features`, each with as many as can share one.
#include "tests/sdk/lattice/any_sides.hpp"

namespace {

/// Two stages of different radii, a padded cell with a double, and every kind of measurement.
struct Relay : AnySides {
  struct Cell {
    unsigned bits = 11;
    double level;
  };
  struct Baton {
    double level;
    unsigned bits;
  };
  struct Derived {
    int place;
    double slope;
  };
  static constexpr tessera::Features features{.stages = {1, 2}};
  static constexpr int columns_per_lane = 2;

  double dt = 0.25;
  int entries = 5000;
  tessera::Table<unsigned> squares;

  static void describe(tessera::Describe<Relay>& model) {
    model.name("relay", "Mixes neighbours in two stages");
    describe_sides(model);
    model.parameter(&Relay::dt, "dt").range(0, 1).live();
    model.parameter(&Relay::entries, "entries").range(1, 100000).live();
    model.time_step(&Relay::dt);
    model.table(&Relay::squares, [](const Relay& relay) {
      std::vector<unsigned> all(relay.entries);
      for (unsigned index = 0; index < all.size(); ++index) all[index] = index * index;
      return all;
    });
    model.field(&Cell::bits, "bits");
    model.field(&Cell::level, "level");
    model.field(&Derived::slope, "slope").show_peaks();
    model.field(&Derived::place, "place");
  }

  TESSERA_RULE Cell start(tessera::Site site) const {
    return {site.x * 7U + site.y * 1009U, site.x % 5 - 0.1 * (site.y % 3)};
  }

  TESSERA_RULE Baton update(auto cells, tessera::Stage<0> /*stage*/) const {
    unsigned bits = cells.x + 977U * cells.y + cells.random_of(1, -1, 3).bits();
    for (int near = 0; near < 9; ++near)
      bits = bits * 5 + cells.at(near % 3 - 1, near / 3 - 1).bits;
    return {0.5 * cells.west().level - 0.25 * cells.south().level + cells.time() / 64,
            bits + squares[static_cast<int>(bits % 8192)]};
  }

  TESSERA_RULE Cell update(auto cells, tessera::Stage<1> /*stage*/) const {
    const unsigned bits = cells.at(-2, 0).bits + 3 * cells.at(2, 1).bits +
                          5 * cells.at(0, -2).bits + 7 * cells.at(-2, 2).bits +
                          9 * cells.centre().bits;
    return {bits, 0.7 * cells.at(1, -1).level + (bits >> 24) / 256.0};
  }

  TESSERA_RULE Cell beyond(tessera::Wall wall, Cell inside) const {
    return {inside.bits * 3 + static_cast<unsigned>(wall.side) + wall.x + 5 * wall.y,
            wall.value(inside.level, wall.time())};
  }
  TESSERA_RULE Baton beyond(tessera::Wall wall, Baton inside) const {
    return {wall.gradient(inside.level, 0.125), inside.bits + wall.distance + wall.x};
  }

  TESSERA_RULE Derived derive(auto cells) const {
    return {cells.x + 100 * cells.y, cells.d_dy(&Cell::level)};
  }

  TESSERA_RULE void measure(Cell cell, auto cells, auto& totals) const {
    totals.tally("odd", (cell.bits ^ cells.north().bits) % 2 == 1);
    totals.histogram("levels", cell.level, 0, 2, 8);
    totals.sum("rise", cells.at(1, 1).level - cell.level);
    totals.minimum("lowest", cell.level);
    totals.probe("middle", cells.x == cells.width / 2 && cells.y == cells.height / 3, cell.level);
  }
};

/// Every cell follows totals that see neighbours.
struct Herd : AnySides {
  struct Cell {
    float mood;
  };
  static constexpr tessera::Features features{.reads_totals = true};
  static constexpr int columns_per_lane = 1;
  bool misspelt = false;

  static void describe(tessera::Describe<Herd>& model) {
    model.name("herd", "Reads its own totals");
    describe_sides(model);
    model.parameter(&Herd::misspelt, "misspelt");
    model.field(&Cell::mood, "mood");
  }

  TESSERA_RULE Cell start(tessera::Site site) const { return {site.random().uniform()}; }

  TESSERA_RULE Cell update(auto cells) const {
    const double pull =
        cells.total("mean") - cells.total("steepest") / 8 + cells.total("glad") / 1e6;
    const double stray = misspelt ? cells.total("average") : 0;
    return {cells.west().mood * 0.9F + static_cast<float>(pull / 16 + stray)};
  }

  TESSERA_RULE void measure(Cell cell, auto cells, auto& totals) const {
    totals.mean("mean", cell.mood);
    totals.maximum("steepest", cells.south().mood - cell.mood);
    totals.sum("glad", cell.mood > 0.4F);
  }
};

struct Honeycomb : AnySides {
  struct Cell {
    float u;
  };
  static constexpr tessera::Features features{.hexagonal = true};
  static constexpr int columns_per_lane = 1;
  static constexpr int steps_per_pass = 2;
  float drift = 0;

  static void describe(tessera::Describe<Honeycomb>& model) {
    model.name("honeycomb", "Diffusion on hexagons");
    describe_sides(model);
    model.parameter(&Honeycomb::drift, "drift").range(0, 0.1);
    model.field(&Cell::u, "u");
  }

  TESSERA_RULE Cell start(tessera::Site site) const { return {site.random().uniform()}; }

  TESSERA_RULE Cell update(auto cells) const {
    const float u = cells.centre().u;
    return {u + 0.15F * cells.laplacian(&Cell::u) + drift * (cells.neighbour(1).u - u)};
  }

  TESSERA_RULE void measure(Cell cell, auto& totals) const { totals.sum("mass", cell.u); }
};

/// du/dt = lap(u) + drive cos(t) u, between a wall at 1 + drive t and a given gradient.
template <int kOrder>
struct Rod : AnySides {
  struct Cell {
    double u;
  };
  static constexpr tessera::Features features{.dimensions = 1};
  double dt = 0.1;
  double drive = 0;
  double gradient = 0;

  static void describe(tessera::Describe<Rod>& model) {
    model.name(tessera::text("rod-", kOrder), "Heat along a line");
    describe_sides(model);
    model.parameter(&Rod::dt, "dt").range(0, 0.5).live();
    model.parameter(&Rod::drive, "drive").range(0, 1);
    model.parameter(&Rod::gradient, "gradient").range(-1, 1);
    model.field(&Cell::u, "u").observe_total();
  }

  TESSERA_RULE Cell start(tessera::Site site) const { return {site.random().uniform()}; }

  TESSERA_RULE Cell rate(auto cells) const {
    return {cells.laplacian(&Cell::u) + drive * tessera::cos(cells.time()) * cells.centre().u};
  }

  TESSERA_RULE Cell beyond(tessera::Wall at, Cell inside) const {
    if (at.side == tessera::Side::right) return {at.gradient(inside.u, gradient)};
    return {at.value(inside.u, 1 + drive * at.time())};
  }
};

}  // namespace

TESSERA_LATTICE_MODEL(Relay)
TESSERA_LATTICE_MODEL(Herd)
TESSERA_LATTICE_MODEL(Honeycomb)
TESSERA_LATTICE_MODEL(tessera::Euler<Rod<1>>)
TESSERA_LATTICE_MODEL(tessera::Heun<Rod<2>>)
TESSERA_LATTICE_MODEL(tessera::RungeKutta4<Rod<4>>)
