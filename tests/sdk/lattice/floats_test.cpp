// Floats: denormals, NaNs, and sums.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "tests/sdk/lattice/rules.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

class Floats : public OnTarget {};

/// Rounds to 24 digits as if exponents had no limit, and then flushes what is too small.
double flushed(long double exact) {
  const double rounded = static_cast<float>(exact * 0x1p60L) * 0x1p-60;
  return std::abs(rounded) < 0x1p-126 ? 0 : rounded;
}

TEST_P(Floats, ResultsAtTheEdgeOfTheNormalRangeAreFlushedAlike) {
  constexpr int kCells = 1 << 15;
  std::mt19937 random(3);
  std::vector<double> a(kCells);
  std::vector<double> b(kCells);
  for (int cell = 0; cell < kCells; ++cell) {
    // In turn the product, the quotient and the fused sum lie within a unit or two of 2^-126.
    b[cell] = std::uniform_real_distribution<float>(0.5F, 1)(random) * (cell % 3 == 1 ? 4.0 : 1.0);
    const double near = cell % 3 == 1 ? b[cell] : (cell % 3 == 0 ? 1 : 3) / b[cell];
    a[cell] = static_cast<float>(near * 0x1p-126 * (1 + (int(random() % 3) - 1) * 0x1p-24));
    a[cell] = std::max(a[cell], 0x1p-126);
  }
  const Settings size = {{"width", std::to_string(kCells)}, {"height", "1"}};
  const ModelRun run(rule("arithmetic"), size, options());
  const ModelRun baseline(rule("arithmetic"), size, {.target = "baseline"});
  for (const ModelRun* each : {&run, &baseline}) {
    each->write("a", a);
    each->write("b", b);
    (*each)->step(1);
  }
  std::map<std::string, std::vector<double>> expected;
  for (int cell = 0; cell < kCells; ++cell) {
    const long double first = a[cell];
    expected["product"].push_back(flushed(first * b[cell]));
    expected["fused"].push_back(flushed(first * b[cell] - 0x1p-125L));
    expected["sum"].push_back(flushed(first - 0x1p-125L));
    expected["quotient"].push_back(flushed(first / b[cell]));
  }
  for (const auto& [name, values] : expected)
    EXPECT_TRUE(same_cells(run.field(name), values)) << name;
  EXPECT_TRUE(same_cells(run.field("functions"), baseline.field("functions")));
}

TEST_P(Floats, TheLaplacianOfNinePointsErrsAlikeInAllDirections) {
  const ModelRun run(rule("arithmetic"), {{"size", "9"}}, options());
  std::vector<double> curved;
  for (int y = 0; y < 9; ++y) {
    for (int x = 0; x < 9; ++x) curved.push_back(x * x * y * y + x * x * x * x);
  }
  run.write("b", std::vector<double>(curved.size(), 1));
  run.write("curved", curved);
  run->step(1);
  curved = run.field("curved");
  // On a quartic, it is lap + lap(lap) / 12.
  for (int y = 1; y < 8; ++y) {
    for (int x = 1; x < 8; ++x)
      EXPECT_NEAR(curved[9 * y + x], 14 * x * x + 2 * y * y + 32.0 / 12, 1e-4) << x << " " << y;
  }
}

TEST_P(Floats, TheCallersFloatModeIsRestored) {
  const ModelRun run(rule("fuse"), {{"size", "16"}}, options());
  run->step(3);
  const volatile float smallest = 0x1p-126F;
  EXPECT_GT(smallest / 4, 0);
}

TEST_P(Floats, ANanStopsTheRunAtItsOwnStepHoweverStepsAreGrouped) {
  for (const int length : {0, 2, 7, 8, 21}) {
    for (const uint64_t group : {1, 5, 100}) {
      const ModelRun run(rule("fuse"), {{"size", "90"}, {"length", std::to_string(length)}},
                         options());
      const std::string message = refusal([&] {
        while (run->steps_done() < 100) run->step(group);
      });
      EXPECT_THAT(message, HasSubstr("NaN at step " + std::to_string(length + 1) + ":"));
    }
  }
}

TEST_P(Floats, MeansAndTotalsAreExact) {
  const ModelRun run(rule("fuse"), {{"width", "2500"}, {"height", "80"}, {"length", "12.25"}},
                     options());
  const auto series = run.record(9);
  for (int step = 1; step <= 9; ++step) {
    const double total = 199999 * 1000.0 + 12.25 - 200000.0 * step;
    EXPECT_EQ(series.at("mean_left")[step - 1], total / 200000);
    EXPECT_DOUBLE_EQ(series.at("total_left")[step - 1], total);
  }
}

TEST_P(Floats, AValueTooLargeToAddUpIsReported) {
  const ModelRun run(rule("fuse"), {{"size", "90"}, {"length", "1e7"}}, options());
  EXPECT_THAT(refusal([&] { run->reduce(false); }), HasSubstr("too large to add up"));
}

TEST_P(Floats, EachTermIsRoundedToFixedPointWhateverItsSize) {
  std::mt19937 random(9);
  for (const float largest : {1.5F, 500.0F, 3e5F}) {
    const ModelRun run(rule("fuse"), {{"width", "700"}, {"height", "3"}}, options());
    std::vector<double> values;
    int64_t sum = 0;
    for (int cell = 0; cell < 2100; ++cell) {
      const float left = std::ldexp(std::uniform_real_distribution<float>(0, largest)(random),
                                    -int(random() % 24));
      values.push_back(left + 1);
      sum += std::llrint((static_cast<float>(values.back()) - 1) * 0x1p32);
    }
    run.write("left", values);
    EXPECT_EQ(run.record(1).at("mean_left")[0], static_cast<double>(sum) * 0x1p-32 / 2100);
  }
}

TEST_P(Floats, ATotalThatRoundingSpoilsIsWarnedOfOnce) {
  const ModelRun run(rule("fuse"), {{"size", "20"}}, options());
  for (const double value : {0.0, 0x1p-30, 1e-3}) {
    run.write("left", std::vector<double>(400, value));
    EXPECT_NEAR(run.observe("mean_left"), value, 0x1p-32);
  }
  EXPECT_EQ(run.log(), "");
  for (int time = 0; time < 2; ++time) {
    run.write("left", std::vector<double>(400, 1e-11));
    EXPECT_EQ(run.observe("mean_left"), 0);
  }
  EXPECT_THAT(run.log(), HasSubstr("_left' is off by more than 0.1%"));
  EXPECT_EQ(std::count(run.log().begin(), run.log().end(), '\n'), 1);
}

TESSERA_ON_EVERY_TARGET(Floats);

}  // namespace
}  // namespace tessera::test
