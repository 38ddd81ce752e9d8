// The Gray-Scott reaction in a volume, after Pearson, Science 261, 189 (1993).
#include <tessera/stencil.hpp>

struct GrayScott3d {
  static constexpr tessera::Features features{.dimensions = 3};
  struct Cell {
    float u, v;
  };

  float feed = 0.035F;
  float kill = 0.06F;
  float du = 0.1F;
  float dv = 0.05F;

  // u' = u + du lap(u) - u v^2 + feed (1 - u)
  // v' = v + dv lap(v) + u v^2 - (feed + kill) v
  // with the terms in the centre cell collected.
  TESSERA_RULE Cell update(auto cells) const {
    using tessera::fma;
    const auto [u, v] = cells.centre();
    return {fma(du, cells.sum6(&Cell::u), fma(u, fma(-v, v, 1 - 6 * du - feed), feed)),
            fma(dv, cells.sum6(&Cell::v), v * fma(u, v, 1 - 6 * dv - feed - kill))};
  }

  // Every second block of 32 cells a side has a seed of v in its middle.
  TESSERA_RULE Cell start(tessera::Site site) const {
    const auto in_seed = [](int index) { return index % 32 >= 10 && index % 32 < 22; };
    const bool seeded = in_seed(site.x) && in_seed(site.y) && in_seed(site.z) &&
                        (site.x / 32 + site.y / 32 + site.z / 32) % 2 == 0;
    if (!seeded) return {1, 0};
    return {site.random().uniform(0.4F, 0.6F), site.random().uniform(0.15F, 0.35F)};
  }

  static void describe(tessera::Describe<GrayScott3d>& model) {
    model.name("gray-scott-3d", "Two chemicals that grow sheets and tubes through a volume");
    model.default_steps(3000);
    model.default_size(96, 96, 96);
    model.boundaries({tessera::Boundary::periodic, tessera::Boundary::no_flux});
    model.parameter(&GrayScott3d::feed, "feed", "Rate at which u is fed").range(0, 0.1).live();
    model.parameter(&GrayScott3d::kill, "kill", "Further loss of v").range(0, 0.1).live();
    model.parameter(&GrayScott3d::du, "du", "Diffusivity of u").range(0, 0.14).live();
    model.parameter(&GrayScott3d::dv, "dv", "Diffusivity of v").range(0, 0.14).live();
    model.field(&Cell::u, "u", "The chemical that is fed").range(0, 1).observe_mean();
    model.field(&Cell::v, "v", "The chemical that feeds on it")
        .palette("inferno")
        .range(0, 0.5)
        .shown()
        .observe_mean();

    const tessera::Settings large = {{"size", "512"}};
    model.benchmark({"512", TESSERA_BACKEND_CUDA, large, 48, 192, 2 * sizeof(Cell)});
    model.benchmark({.name = "512-totals",
                     .backend = TESSERA_BACKEND_CUDA,
                     .settings = large,
                     .lead_steps = 48,
                     .steps = 192,
                     .every_step = true,
                     .baseline = "512"});
    model.benchmark({.name = "512-no-flux",
                     .backend = TESSERA_BACKEND_CUDA,
                     .settings = {{"size", "512"}, {"boundary", "no-flux"}},
                     .lead_steps = 48,
                     .steps = 192,
                     .baseline = "512"});
    model.benchmark({"256", TESSERA_BACKEND_CPU, {{"size", "256"}}, 8, 48});
  }
};

TESSERA_LATTICE_MODEL(GrayScott3d)
