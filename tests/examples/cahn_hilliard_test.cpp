#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "tests/examples/example.hpp"

namespace tessera::test {
namespace {

class CahnHilliardExample : public OnTarget {
 protected:
  [[nodiscard]] ModelRun mixture(const Settings& settings) const {
    return {example_model("cahn-hilliard"), settings, options()};
  }
};

TEST_P(CahnHilliardExample, KeepsItsMassWhileItsFreeEnergyFalls) {
  for (const char* boundary : {"periodic", "no-flux"}) {
    const ModelRun run =
        mixture({{"width", "50"}, {"height", "37"}, {"mixture", "-0.2"}, {"boundary", boundary}});
    const double mass = run.observe("mass");
    const double first_energy = run.observe("free_energy");
    double energy = first_energy;
    for (int look = 0; look < 100; ++look) {
      run->step(100);
      ASSERT_NEAR(run.observe("mass"), mass, 1e-5) << boundary;  // floats drop the smallest changes
      const double before = std::exchange(energy, run.observe("free_energy"));
      ASSERT_LT(energy, before) << boundary;
    }
    EXPECT_LT(energy, 0.7 * first_energy);
    EXPECT_NEAR(std::ranges::max(run.field("c")), 1, 0.15);
    EXPECT_NEAR(std::ranges::min(run.field("c")), -1, 0.15);
  }
}

TEST_P(CahnHilliardExample, AFaintWaveGrowsAtTheRateOfLinearTheory) {
  constexpr int width = 64;
  constexpr double faint = 1e-4;
  for (const int waves : {2, 7, 12}) {
    const ModelRun run = mixture({{"width", "64"}, {"height", "1"}, {"dt", "0.01"}});
    const double k = 2 * std::numbers::pi * waves / width;
    std::vector<double> wave(width);
    for (int x = 0; x < width; ++x) wave[x] = faint * std::cos(k * x);
    run.write("c", wave);
    run->step(500);
    const double k_squared = 2 - 2 * std::cos(k);  // as the grid's Laplacian has it
    const double growth = std::pow(1 + 0.01 * k_squared * (1 - k_squared), 500);
    EXPECT_NEAR(run.field("c")[0] / faint, growth, 1e-3 * growth) << waves;
  }
}

using SlowCahnHilliard = CahnHilliardExample;

// The free energy lies in the walls between domains, so it is inverse to their size.
TEST_P(SlowCahnHilliard, DomainsGrowAsTheCubeRootOfTime) {
  const ModelRun run = mixture({{"size", "256"}, {"dt", "0.02"}});
  run->step(20000);
  const double early = run.observe("free_energy");
  run->step(140000);
  const double exponent = std::log(early / run.observe("free_energy")) / std::log(8.0);
  RecordProperty("exponent", std::to_string(exponent));
  EXPECT_NEAR(exponent, 1.0 / 3, 0.04);
}

TESSERA_ON_BOTH_BACKENDS(CahnHilliardExample);
TESSERA_ON_BOTH_BACKENDS(SlowCahnHilliard);

}  // namespace
}  // namespace tessera::test
