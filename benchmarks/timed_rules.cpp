// Kinds of rule that no shipped model or example is, for `tessera bench`.
#include <tessera/stencil.hpp>

namespace {

tessera::Benchmark on_gpu(int side, std::uint64_t steps, double bytes_per_update) {
  const std::string size = std::to_string(side);
  return {size, TESSERA_BACKEND_CUDA, {{"size", size}}, steps / 4, steps, bytes_per_update};
}

struct StagedCahnHilliard {
  struct Cell {
    float c;
  };
  struct Potential {
    float c, mu;
  };
  static constexpr tessera::Features features{.stages = {1, 1}};
  float kappa = 1;
  float dt = 0.01F;

  TESSERA_RULE Potential update(auto cells, tessera::Stage<0> /*stage*/) const {
    const float c = cells.centre().c;
    return {c, c * c * c - c - kappa * cells.laplacian(&Cell::c)};
  }
  TESSERA_RULE Cell update(auto cells, tessera::Stage<1> /*stage*/) const {
    return {cells.centre().c + dt * cells.laplacian(&Potential::mu)};
  }
  TESSERA_RULE Cell start(tessera::Site site) const { return {site.random().uniform(-0.1F, 0.1F)}; }

  static void describe(tessera::Describe<StagedCahnHilliard>& model) {
    model.name("cahn-hilliard-staged", "Cahn-Hilliard in two stages");
    model.field(&Cell::c, "c").observe_mean();
    model.benchmark(on_gpu(8192, 192, 2 * sizeof(Cell)));
    model.benchmark({"512", TESSERA_BACKEND_CPU, {{"size", "512"}}, 48, 960});
  }
};

struct GinzburgLandau {
  struct Cell {
    float re, im;
  };
  float b = 0.5F;
  float c = -1.5F;
  float dt = 0.05F;

  // dA/dt = A + (1 + ib) lap(A) - (1 + ic) |A|^2 A
  TESSERA_RULE Cell rate(auto cells) const {
    const auto [re, im] = cells.centre();
    const float lap_re = cells.laplacian(&Cell::re);
    const float lap_im = cells.laplacian(&Cell::im);
    const float norm = re * re + im * im;
    return {re + lap_re - b * lap_im - norm * (re - c * im),
            im + lap_im + b * lap_re - norm * (im + c * re)};
  }
  TESSERA_RULE Cell start(tessera::Site site) const {
    return {site.random().uniform(-0.1F, 0.1F), site.random().uniform(-0.1F, 0.1F)};
  }

  static void describe(tessera::Describe<GinzburgLandau>& model) {
    model.name("ginzburg-landau-rk4", "The complex Ginzburg-Landau equation, by RK4");
    model.field(&Cell::re, "re").observe_mean();
    model.field(&Cell::im, "im");
    model.benchmark(on_gpu(8192, 96, 2 * sizeof(Cell)));
    model.benchmark({"512", TESSERA_BACKEND_CPU, {{"size", "512"}}, 48, 192});
  }
};

struct DoubleGrayScott {
  struct Cell {
    double u, v;
  };
  double du = 0.16;
  double dv = 0.08;
  double feed = 0.035;
  double kill = 0.06;

  TESSERA_RULE Cell update(auto cells) const {
    const auto [u, v] = cells.centre();
    const double reaction = u * v * v;
    return {u + du * cells.laplacian(&Cell::u) - reaction + feed * (1 - u),
            v + dv * cells.laplacian(&Cell::v) + reaction - (feed + kill) * v};
  }
  TESSERA_RULE Cell start(tessera::Site site) const {
    return {site.random().uniform(0.2F, 0.6F), site.random().uniform(0.1F, 0.4F)};
  }

  static void describe(tessera::Describe<DoubleGrayScott>& model) {
    model.name("gray-scott-double", "Gray-Scott in double precision, written as in the paper");
    model.field(&Cell::u, "u").observe_mean();
    model.field(&Cell::v, "v");
    model.benchmark(on_gpu(8192, 192, 2 * sizeof(Cell)));
    model.benchmark({"512", TESSERA_BACKEND_CPU, {{"size", "512"}}, 48, 480});
  }
};

/// Metropolis at the critical point. With x = exp(-4 / T), a spin that has no unlike neighbour
/// flips with chance x^2, one that has one with chance x, and any other always.
struct BitIsing {
  static constexpr int planes = 1;
  static constexpr int steps_per_pass = 2;
  tessera::BitChance half = 0.5;
  tessera::BitChance x = 0.171572875;

  TESSERA_RULE auto update(auto cells) const {
    using Bits = typename decltype(cells)::Bits;
    const Bits spin = cells.centre()[0];
    const auto near = cells.neighbours([](const auto& cell) { return cell[0]; });
    const Bits north = near.north ^ spin;
    const Bits south = near.south ^ spin;
    const Bits west = near.west ^ spin;
    const Bits east = near.east ^ spin;
    const Bits one = north | south | west | east;
    const Bits two = (north & south) | (west & east) | ((north | south) & (west | east));
    // Only one colour moves, so the other's draws serve as the second.
    const Bits drawn = cells.chance(x, 0);
    const Bits even(0x55555555U);
    const Bits beside = (drawn >> 1 & even) | (drawn & even) << 1;
    return tessera::Planes{spin ^ (cells.my_turn() & (two | (drawn & (one | beside))))};
  }
  TESSERA_RULE auto start(auto sites) const { return tessera::Planes{sites.chance(half, 0)}; }
  TESSERA_RULE void measure(const auto& cell, auto& totals) const { totals.mean("up", cell[0]); }

  static void describe(tessera::Describe<BitIsing>& model) {
    model.name("ising-bits", "The Ising model on bit planes; two steps make a sweep");
    model.boundaries({tessera::Boundary::periodic});
    model.field(0, 1, "up");
    model.benchmark(on_gpu(16384, 192, 0));
  }
};

}  // namespace

TESSERA_LATTICE_MODEL(StagedCahnHilliard)
TESSERA_LATTICE_MODEL(tessera::RungeKutta4<GinzburgLandau>)
TESSERA_LATTICE_MODEL(DoubleGrayScott)
TESSERA_LATTICE_MODEL(BitIsing)
