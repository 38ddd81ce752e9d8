// Spinodal decomposition, after Cahn and Hilliard, J. Chem. Phys. 28, 258 (1958).
#include <tessera/stencil.hpp>

struct CahnHilliard {
  struct Cell {
    float c;
  };
  static constexpr int radius = 2;

  float kappa = 1;
  float dt = 0.01F;
  float mixture = 0;

  // dc/dt = lap(mu), with mu = c^3 - c - kappa lap(c)
  TESSERA_RULE Cell rate(auto cells) const {
    return {cells.laplacian([&](auto near) {
      const float c = near.centre().c;
      return c * c * c - c - kappa * near.laplacian(&Cell::c);
    })};
  }

  TESSERA_RULE Cell start(tessera::Site site) const {
    return {mixture + site.random().uniform(-0.1F, 0.1F)};
  }

  // f = (c^2 - 1)^2 / 4 + kappa |grad c|^2 / 2
  TESSERA_RULE void measure(Cell cell, auto cells, auto& totals) const {
    const float well = cell.c * cell.c - 1;
    const float across = cells.east().c - cell.c;
    const float down = cells.south().c - cell.c;
    totals.mean("mass", cell.c);
    totals.mean("free_energy", well * well / 4 + kappa * (across * across + down * down) / 2);
    totals.histogram("phases", cell.c, -1.2, 1.2, 24);
  }

  void configure(const tessera::Host& /*host*/) const {
    const float limit = 1 / (32 * kappa + 8);
    if (dt > limit) throw tessera::invalid("dt = ", dt, " is unstable: it must be at most ", limit);
  }

  static void describe(tessera::Describe<CahnHilliard>& model) {
    model.name("cahn-hilliard", "A mixture that separates into two phases, whose domains grow");
    model.default_steps(20000);
    model.boundaries({tessera::Boundary::periodic, tessera::Boundary::no_flux});
    model.parameter(&CahnHilliard::kappa, "kappa", "The cost of a gradient").range(0.25, 2).live();
    model.parameter(&CahnHilliard::dt, "dt", "Time step").range(1e-4, 0.05).live();
    model.parameter(&CahnHilliard::mixture, "mixture", "The mean of c").range(-0.9, 0.9);
    model.field(&Cell::c, "c", "Concentration").palette("coolwarm").range(-1, 1);
    model.observable("mass", "The mean of c, which is conserved");
    model.observable("free_energy", "For each cell; it can only fall");
    model.observable("phases", "Cells by their concentration");
    model.preset("droplets", "The rarer phase gathers in drops", {{"mixture", "-0.4"}});
    model.benchmark({"8192", TESSERA_BACKEND_CUDA, {{"size", "8192"}}, 48, 192, 2 * sizeof(Cell)});
    model.benchmark({"512", TESSERA_BACKEND_CPU, {{"size", "512"}}, 48, 960});
  }
};

TESSERA_LATTICE_MODEL(tessera::Euler<CahnHilliard>)
