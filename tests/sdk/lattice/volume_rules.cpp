// Rules in three dimensions, one for each kind of kernel.
#include "tests/sdk/lattice/any_sides.hpp"

namespace {

/// Tells all 26 neighbours apart, and takes several steps a pass.
struct Churn : AnySides {
  struct Cell {
    unsigned bits = 7;
  };
  static constexpr tessera::Features features{.dimensions = 3};
  static constexpr int steps_per_pass = 3;

  int stray = 0;

  static void describe(tessera::Describe<Churn>& model) {
    model.name("churn", "Mixes the cubes around each");
    describe_sides(model);
    model.parameter(&Churn::stray, "stray", "The step at which it reads too far");
    model.text("marks", "", "Cells that start at 99");
    model.field(&Cell::bits, "bits").show_peaks();
  }

  void prepare(tessera::Prepare& grid) const {
    for (const tessera::Point cell : grid.points("marks")) grid.set("bits", cell, 99);
  }

  TESSERA_RULE Cell start(tessera::Site site) const { return {site.random().bits()}; }

  TESSERA_RULE Cell update(auto cells) const {
    unsigned bits = cells.x + 977U * cells.y + 31337U * cells.z + cells.my_turn();
    for (int near = 0; near < 27; ++near)
      bits = bits * 5 + cells.at(near % 3 - 1, near / 3 % 3 - 1, near / 9 - 1).bits;
    if (stray > 0 && cells.step + 1 == static_cast<unsigned>(stray) && cells.z == 3)
      bits += cells.at(0, 0, 2).bits;
    return {bits};
  }

  TESSERA_RULE Cell beyond(tessera::Wall wall, Cell inside) const {
    return {inside.bits * 3 + static_cast<unsigned>(wall.side) + wall.x + 5 * wall.y + 11 * wall.z +
            static_cast<unsigned>(wall.step)};
  }

  TESSERA_RULE void measure(Cell cell, auto& totals) const {
    totals.sum("odd", cell.bits % 2 == 1);
  }
};

/// Two stages of different radii, a double, and measurements that see neighbours.
struct Ferry : AnySides {
  struct Cell {
    double level;
  };
  struct Load {
    unsigned bits = 3;
  };
  struct Derived {
    double slope;
  };
  static constexpr tessera::Features features{.dimensions = 3, .stages = {1, 2}};

  static void describe(tessera::Describe<Ferry>& model) {
    model.name("ferry", "Carries values through two stages");
    describe_sides(model);
    model.field(&Cell::level, "level");
    model.field(&Derived::slope, "slope");
  }

  TESSERA_RULE Cell start(tessera::Site site) const { return {site.x + 0.5 * site.y + 7 * site.z}; }

  TESSERA_RULE Load update(auto cells, tessera::Stage<0> /*stage*/) const {
    return {static_cast<unsigned>(cells.sum6(&Cell::level) + cells.at(1, -1, 1).level) +
            cells.random_of(1, 0, -1, 3).bits()};
  }

  TESSERA_RULE Cell update(auto cells, tessera::Stage<1> /*stage*/) const {
    return {(cells.at(-2, 0, 2).bits + 3 * cells.at(2, 2, -2).bits + 5 * cells.at(0, -2, 1).bits +
             7 * cells.centre().bits) /
            4096.0};
  }

  TESSERA_RULE Cell beyond(tessera::Wall wall, Cell inside) const {
    return {inside.level / 2 + wall.z};
  }
  TESSERA_RULE Load beyond(tessera::Wall wall, Load inside) const {
    return {inside.bits * 3 + wall.distance + wall.x + 5 * wall.y + 11 * wall.z};
  }

  TESSERA_RULE Derived derive(auto cells) const { return {cells.d_dz(&Cell::level)}; }

  TESSERA_RULE void measure(Cell cell, auto cells, auto& totals) const {
    totals.maximum("steepest", cells.at(1, 1, -1).level - cell.level);
  }
};

/// A convolution too wide for registers, a ground, and a total that is read.
struct Haze : AnySides {
  struct Cell {
    float u;
  };
  using Ground = float;
  static constexpr tessera::Features features{.dimensions = 3, .reads_totals = true};
  static constexpr int radius = 3;

  int mirrors = 0;
  tessera::Weights<float> kernel;

  static void describe(tessera::Describe<Haze>& model) {
    model.name("haze", "Blurs, lopsidedly");
    model.parameter(&Haze::mirrors, "mirrors", "1 for the sides, 2 for the rows").range(0, 3);
    describe_sides(model);
    model.weights(
        &Haze::kernel,
        [](const Haze& rule, int dx, int dy, int dz) {
          const auto folded = [&](int bit, int n) {
            return (rule.mirrors & bit) != 0 ? std::abs(n) : n;
          };
          return (folded(1, dx) + folded(2, 2 * dy + 3 * dz) + 18) % 5 / 1024.0;
        },
        0);
    model.field(&Cell::u, "u");
  }

  void prepare(tessera::Prepare& grid) const {
    grid.ground([](int x, int y, int z) { return static_cast<float>(x + 2 * y + 4 * z) / 64; });
  }

  TESSERA_RULE Cell start(tessera::Site site) const { return {site.random().uniform()}; }

  TESSERA_RULE Cell update(auto cells) const {
    return {cells.convolve(&Cell::u, kernel) + cells.ground(0, 0, 1) -
            static_cast<float>(cells.total("highest")) / 8};
  }

  TESSERA_RULE void measure(Cell cell, auto& totals) const { totals.maximum("highest", cell.u); }
};

}  // namespace

TESSERA_LATTICE_MODEL(Churn)
TESSERA_LATTICE_MODEL(Ferry)
TESSERA_LATTICE_MODEL(Haze)
