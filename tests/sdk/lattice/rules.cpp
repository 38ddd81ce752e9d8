// Rules in which every neighbour, coordinate and draw matters, so that no mistake can cancel out.
#include "tests/sdk/lattice/any_sides.hpp"

namespace {

template <int kReach>
struct Scramble : AnySides {
  static constexpr int radius = kReach;
  static constexpr int steps_per_pass = 3;
  static constexpr int columns_per_lane = 2;
  struct Cell {
    unsigned bits;
    int level = -7;
  };

  static void describe(tessera::Describe<Scramble>& model) {
    model.name(kReach == 1 ? "scramble" : tessera::text("scramble-", kReach),
               "Mixes all neighbours");
    describe_sides(model);
    model.field(&Cell::bits, "bits");
    model.field(&Cell::level, "level").show_peaks();
  }

  TESSERA_RULE Cell start(tessera::Site site) const {
    return {site.random().bits(), site.x - site.y};
  }

  TESSERA_RULE Cell update(auto cells) const {
    unsigned bits = cells.x + 977U * cells.y + 31U * static_cast<unsigned>(cells.step);
    for (int dy = -kReach; dy <= kReach; ++dy) {
      for (int dx = -kReach; dx <= kReach; ++dx) bits = bits * 5 + cells.at(dx, dy).bits;
    }
    return {bits,
            (cells.west().level - cells.south().level) / 2 + static_cast<int>(bits >> 24) - 99};
  }

  TESSERA_RULE void measure(Cell cell, auto& totals) const {
    totals.tally("odd", cell.bits % 2 == 1);
    totals.sum("level", cell.level);
    totals.minimum("lowest", cell.level);
    totals.maximum("highest", cell.level);
  }
};

struct BitScramble : AnySides {
  static constexpr int planes = 2;
  static constexpr int steps_per_pass = 6;
  static constexpr int columns_per_lane = 1;
  tessera::BitChance flip = 0.03;

  static void describe(tessera::Describe<BitScramble>& model) {
    model.name("bit-scramble", "Mixes all neighbours on bit planes");
    describe_sides(model);
    model.parameter(&BitScramble::flip, "flip").live();
    model.field(0, 2, "state").on_top(3);
  }

  TESSERA_RULE auto start(auto sites) const {
    return tessera::Planes{sites.chance(flip, 0), sites.my_turn()};
  }

  TESSERA_RULE auto update(auto cells) const {
    const auto clear = cells.neighbours([](const auto& cell) { return ~cell[0]; });
    const auto high = cells.neighbours([](const auto& cell) { return cell[1]; });
    return tessera::Planes{clear.count8()[1] ^ high.north_east ^ cells.chance(flip, 3),
                           clear.west ^ (high.south & cells.my_turn()) ^ high.count4()[0]};
  }

  TESSERA_RULE void measure(const auto& cell, auto& totals) const {
    totals.tally("low", cell[0]);
    totals.sum("state", tessera::planes_of<2>(cell, 0));
  }
};

/// Arithmetic on each cell alone, for comparing the back ends' floats.
struct Arithmetic {
  static constexpr int steps_per_pass = 1;
  static constexpr int columns_per_lane = 1;
  struct Cell {
    float a, b, product, fused, sum, quotient, functions, curved;
  };

  static void describe(tessera::Describe<Arithmetic>& model) {
    model.name("arithmetic", "Floats at their limits");
    model.field(&Cell::a, "a");
    model.field(&Cell::b, "b");
    model.field(&Cell::product, "product");
    model.field(&Cell::fused, "fused");
    model.field(&Cell::sum, "sum");
    model.field(&Cell::quotient, "quotient");
    model.field(&Cell::functions, "functions");
    model.field(&Cell::curved, "curved");
  }

  TESSERA_RULE Cell start(tessera::Site /*site*/) const { return {}; }

  TESSERA_RULE Cell update(auto cells) const {
    const float a = cells.centre().a;
    const float b = cells.centre().b;
    const float functions = tessera::exp(-b) + tessera::log(b) + tessera::sin(b) * tessera::cos(a) +
                            tessera::atan(a) + tessera::sqrt(b);
    return {a,
            b,
            a * b,
            tessera::fma(a, b, -0x1p-125F),
            a - 0x1p-125F,
            a / b,
            functions,
            cells.laplacian9(&Cell::curved)};
  }
};

/// Counts down, and is NaN from the step at which the count passes zero.
struct Fuse {
  static constexpr int columns_per_lane = 1;
  struct Cell {
    float left, root;
  };
  float length = 10;

  static void describe(tessera::Describe<Fuse>& model) {
    model.name("fuse", "Makes a NaN in one cell");
    model.parameter(&Fuse::length, "length");
    model.field(&Cell::left, "left").observe_mean().observe_total();
  }

  TESSERA_RULE Cell start(tessera::Site site) const {
    return {site.x == 5 && site.y == 70 ? length : 1000.0F, 0};
  }

  TESSERA_RULE Cell update(auto cells) const {
    return {cells.centre().left - 1, tessera::sqrt(cells.centre().left - 1)};
  }
};

/// One cell reads too far, at one step. Its `radius` is the model's own, and no stencil's.
struct TooFar : Fuse {
  int radius = 2;
  unsigned when = 0;
  int where = 0;
  static void describe(tessera::Describe<TooFar>& model) {
    model.name("too-far", "Reads beyond its radius");
    model.parameter(&TooFar::radius, "radius");
    model.parameter(&TooFar::when, "when");
    model.parameter(&TooFar::where, "where");
    model.field(&Cell::left, "left");
  }
  TESSERA_RULE Cell update(auto cells) const {
    return cells.at(0, cells.step == when && cells.x == where && cells.y == where ? -radius : 0);
  }
};

}  // namespace

TESSERA_LATTICE_MODEL(Scramble<1>)
TESSERA_LATTICE_MODEL(Scramble<2>)
TESSERA_LATTICE_MODEL(Scramble<5>)
TESSERA_LATTICE_MODEL(BitScramble)
TESSERA_LATTICE_MODEL(Arithmetic)
TESSERA_LATTICE_MODEL(Fuse)
TESSERA_LATTICE_MODEL(TooFar)
