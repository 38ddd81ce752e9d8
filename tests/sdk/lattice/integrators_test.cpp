// Euler, Heun and RK4, on a line of doubles, against exact solutions.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/sdk/lattice/rules.hpp"

namespace tessera::test {
namespace {

class Integrators : public OnTarget {
 protected:
  [[nodiscard]] ModelRun rod(int order, const Settings& settings) const {
    return {feature_rule("rod-" + std::to_string(order)), with({{"width", "24"}}, settings),
            options()};
  }

  /// The state at time 2.
  [[nodiscard]] std::vector<double> solve(int order, int steps, const std::string& boundary,
                                          const std::vector<double>& start) const {
    const ModelRun run =
        rod(order,
            {{"dt", testing::PrintToString(2.0 / steps)}, {"drive", "1"}, {"boundary", boundary}});
    run.write("u", start);
    run->step(steps);
    EXPECT_EQ(run.observe("time"), 2);
    return run.field("u");
  }
};

constexpr double kWaveNumber = 2 * std::numbers::pi * 3 / 24;

std::vector<double> wave(double amplitude) {
  std::vector<double> values(24);
  for (int x = 0; x < 24; ++x) values[x] = amplitude * std::cos(kWaveNumber * x);
  return values;
}

double distance(const std::vector<double>& a, const std::vector<double>& b) {
  double furthest = 0;
  for (size_t x = 0; x < a.size(); ++x) furthest = std::max(furthest, std::abs(a[x] - b[x]));
  return furthest;
}

TEST_P(Integrators, AModeDecaysAtTheDiscreteRateWithAnErrorOfTheMethodsOrder) {
  const std::vector<double> exact =
      wave(std::exp(2 * (2 * std::cos(kWaveNumber) - 2) + std::sin(2.0)));
  for (const int order : {1, 2, 4}) {
    const double coarse = distance(solve(order, 64, "periodic", wave(1)), exact);
    const double fine = distance(solve(order, 128, "periodic", wave(1)), exact);
    EXPECT_NEAR(std::log2(coarse / fine), order, 0.1);
  }
}

TEST_P(Integrators, WallsThatMoveAndCellsThatAreHeldCostNoOrder) {
  for (const int order : {1, 2, 4}) {
    const auto state = [&](int steps) { return solve(order, steps, "given,fixed", wave(1)); };
    EXPECT_NEAR(std::log2(distance(state(32), state(64)) / distance(state(64), state(128))), order,
                0.2);
    EXPECT_EQ(state(32).back(), wave(1).back());
  }
}

TEST_P(Integrators, BetweenAValueAndAGradientTheProfileIsLinear) {
  const ModelRun run = rod(2, {{"boundary", "given"}, {"gradient", "-0.03125"}, {"dt", "0.4"}});
  run->step(20000);
  const std::vector<double> u = run.field("u");
  for (int x = 0; x < 24; ++x) EXPECT_NEAR(u[x], 1 - (x + 0.5) / 32, 1e-12);
}

TEST_P(Integrators, WallsWithoutFluxKeepTheTotal) {
  const ModelRun run = rod(4, {{"boundary", "no-flux"}, {"width", "5003"}});
  const double total = run.observe("total_u");
  EXPECT_THAT(run.record(50).at("total_u"), testing::Each(testing::DoubleNear(total, 1e-11)));
  EXPECT_EQ(run->info().lattice, host::Lattice::line);
  EXPECT_EQ(run.height(), 1);
}

TEST_P(Integrators, FastAndPlainPathsAgreeOnLinesOfAnyLength) {
  for (const char* boundary : {"periodic", "closed,no-flux", "fixed,given"}) {
    for (const char* width : {"1", "7", "64", "1001", "20011"}) {
      SCOPED_TRACE(std::string(boundary) + " " + width);
      expect_plain_bits(feature_rule("rod-4"),
                        {{"width", width}, {"boundary", boundary}, {"drive", "0.5"}},
                        options({.threads = 2}), 9);
    }
  }
}

TEST_P(Integrators, DenormalDoublesAreKeptOnEveryBackEnd) {
  const ModelRun run = rod(1, {{"dt", "0.25"}});
  std::vector<double> u(24);
  u[5] = 0x1p-1022;
  run.write("u", u);
  run->step(1);
  u[4] = u[6] = 0x1p-1024;
  u[5] = 0x1p-1023;
  EXPECT_EQ(run.field("u"), u);
}

TESSERA_ON_EVERY_TARGET(Integrators);

}  // namespace
}  // namespace tessera::test
