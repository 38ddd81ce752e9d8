#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/model_run.hpp"

namespace tessera::test {
namespace {

constexpr double speed = 0.1;

class Flow : public OnTarget {
 protected:
  [[nodiscard]] ModelRun flow(const Settings& settings) const {
    return {load_test_model(plugin_file("flow")), settings, options()};
  }
};

// The walls lie halfway between the outermost rows and the next.
TEST_P(Flow, InAChannelBecomesPoiseuillesParabola) {
  const ModelRun run =
      flow({{"scene", "channel"}, {"reynolds", "20"}, {"width", "4"}, {"height", "32"}});
  run->step(8000);
  const std::vector<double> ux = run.field("ux");
  const std::vector<double> vorticity = run.field("vorticity");
  double worst = 0;
  for (size_t y = 1; y <= 30; ++y) {
    const double across = (static_cast<double>(y) - 0.5) / 30;
    worst = std::max(worst, std::abs(ux[4 * y] / speed - 4 * across * (1 - across)));
    if (y == 1 || y == 30) continue;
    EXPECT_NEAR(vorticity[4 * y], -4 * speed * (1 - 2 * across) / 30, 2e-5) << y;
  }
  RecordProperty("worst", std::to_string(worst));
  EXPECT_LT(worst, 0.002);
}

TEST_P(Flow, TaylorGreenVorticesDecayAtTheViscousRate) {
  for (const int height : {64, 48}) {
    const ModelRun run = flow({{"scene", "vortices"},
                               {"speed", "0.02"},
                               {"reynolds", "25"},
                               {"width", "64"},
                               {"height", std::to_string(height)}});
    const double viscosity = 0.02 * 64 / 25;
    const double k_squared =
        std::pow(2 * std::numbers::pi, 2) * (1.0 / 64 / 64 + 1.0 / height / height);
    const std::vector<double> energy = run.record(600).at("energy");
    const double share = std::log(energy[99] / energy[599]) / 500 / (2 * viscosity * k_squared);
    RecordProperty("share_" + std::to_string(height), std::to_string(share));
    EXPECT_NEAR(share, 1, 0.005) << height;
  }
}

TEST_P(Flow, APaintedWallStopsTheStreamBehindIt) {
  const ModelRun run =
      flow({{"width", "96"}, {"height", "64"}, {"diameter", "8"}, {"reynolds", "10"}});
  run.write("wall", std::vector<double>(size_t{96} * 64));
  run->step(1500);
  const size_t behind = 32 * 96 + 52;
  EXPECT_NEAR(run.field("ux")[behind], speed, 0.02 * speed);
  run->write({run.field_index("wall"), 48, 24, 2, 16, std::vector<double>(32, 1)});
  run->step(1500);
  EXPECT_LT(run.field("ux")[behind], 0);
}

using SlowFlow = Flow;

// The known value is for an open stream, so the cylinder blocks only 4% of this one.
TEST_P(SlowFlow, ACylinderShedsVorticesAtTheKnownStrouhalNumber) {
  const ModelRun run = flow({{"width", "560"}, {"height", "400"}, {"diameter", "16"}});
  run->step(6000);
  constexpr int gap = 20;
  std::vector<double> swing;
  for (; swing.size() < 250; run->step(gap)) swing.push_back(run.observe("wake_uy"));
  std::vector<double> rises;
  for (size_t look = 1; look < swing.size(); ++look) {
    if (swing[look - 1] >= 0 || swing[look] < 0) continue;
    rises.push_back(gap *
                    (static_cast<double>(look) - swing[look] / (swing[look] - swing[look - 1])));
  }
  ASSERT_GE(rises.size(), 4);
  const double period = (rises.back() - rises.front()) / static_cast<double>(rises.size() - 1);
  RecordProperty("strouhal", std::to_string(16 / speed / period));
  EXPECT_NEAR(16 / speed / period, 0.165, 0.005);
  EXPECT_GT(std::ranges::max(swing), 0.3 * speed);
}

TESSERA_ON_BOTH_BACKENDS(Flow);
TESSERA_ON_BOTH_BACKENDS(SlowFlow);

}  // namespace
}  // namespace tessera::test
