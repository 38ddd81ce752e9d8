// Lenia, the continuous Game of Life of Chan, Complex Systems 28, 251 (2019).
#include <tessera/stencil.hpp>

struct Lenia {
  struct Cell {
    float a;
  };
  static constexpr tessera::Features features{};
  static constexpr int radius = 13;

  float mu = 0.15F;
  float sigma = 0.017F;
  float dt = 0.1F;
  tessera::Weights<float> ring;

  // A' = clip(A + dt G(K * A)), with G(u) = 2 exp(-(u - mu)^2 / (2 sigma^2)) - 1
  TESSERA_RULE Cell update(auto cells) const {
    const float z = (cells.convolve(&Cell::a, ring) - mu) / sigma;
    const float growth = 2 * tessera::single::exp(-z * z / 2) - 1;
    return {tessera::clamp(cells.centre().a + dt * growth, 0.0F, 1.0F)};
  }

  // K(r) = exp(4 - 1 / (r (1 - r)))
  static double shell(const Lenia& /*lenia*/, int dx, int dy) {
    const double r = tessera::sqrt(static_cast<double>(dx * dx + dy * dy)) / radius;
    return r > 0 && r < 1 ? tessera::exp(4 - 1 / (r * (1 - r))) : 0;
  }

  TESSERA_RULE Cell start(tessera::Site site) const {
    const bool in_patch = site.random_at(site.x / 20, site.y / 20, 1).chance(0.3);
    return {in_patch ? site.random().uniform() : 0};
  }

  static void describe(tessera::Describe<Lenia>& model) {
    model.name("lenia", "Smooth creatures that grow where their surroundings are just full enough");
    model.default_size(256, 256);
    model.parameter(&Lenia::mu, "mu", "The best density around a cell").range(0.05, 0.5).live();
    model.parameter(&Lenia::sigma, "sigma", "Its tolerance").range(0.001, 0.1).live();
    model.parameter(&Lenia::dt, "dt", "Time step").range(0.01, 1).live();
    model.time_step(&Lenia::dt);
    model.weights(&Lenia::ring, shell);
    model.field(&Cell::a, "a", "How alive a cell is").palette("inferno").range(0, 1).observe_mean();
    model.benchmark({"2048", TESSERA_BACKEND_CUDA, {{"size", "2048"}}, 4, 48});
    model.benchmark({"512", TESSERA_BACKEND_CPU, {{"size", "512"}}, 2, 12});
  }
};

TESSERA_LATTICE_MODEL(Lenia)
