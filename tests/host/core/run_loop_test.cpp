#include <random>

#include "host/cli/progress.hpp"
#include "host/engine/loop/time_average.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

// The observable `total` by step, as given in rows and as found on visits.
struct Totals final : Observer {
  Totals(uint64_t rows_every, uint64_t visits_every)
      : row_gap(rows_every), visit_gap(visits_every) {}

  [[nodiscard]] uint64_t next_row(uint64_t step) const override {
    return next_multiple(step, row_gap);
  }
  [[nodiscard]] uint64_t next_visit(uint64_t step) const override {
    return next_multiple(step, visit_gap);
  }
  void take_row(uint64_t step, std::span<const double> scalars) override {
    rows.emplace_back(step, scalars[0]);
  }
  void visit(Simulation& simulation) override {
    visits.emplace_back(simulation.steps_done(), simulation.reduce(false).scalars[0]);
  }

  using Log = std::vector<std::pair<uint64_t, double>>;
  uint64_t row_gap;
  uint64_t visit_gap;
  Log rows;
  Log visits;
};

Change reset_cell(uint64_t step, double value) {
  return {.step = step, .paint = {{.field = "count", .value = value}}};
}

TEST(RunLoop, ObserversSeeTheirOwnStepsAfterThoseStepsChanges) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const uint64_t steps = random() % 200;
    const uint64_t changed_at = random() % (steps + 1);
    std::array observers{Totals(1 + random() % 12, 1 + random() % 50),
                         Totals(1 + random() % 40, 1 + random() % 300)};
    Change change = reset_cell(changed_at, 1000);
    change.set = settings_from({"rate=3"});
    const auto expected = [&](uint64_t gap) {
      Totals::Log log;
      for (uint64_t step = 0; step <= steps; step += gap) {
        log.emplace_back(step, step < changed_at ? step : 1000 + 3 * (step - changed_at));
      }
      return log;
    };
    WholeSimulation simulation = simulate({"size=1"});
    const RunOutcome outcome =
        RunLoop(simulation, {steps, {change}, {&observers[0], &observers[1]}}).finish();
    ASSERT_EQ(outcome.observation.scalars[0], 1000 + 3 * (steps - changed_at));
    for (const Totals& totals : observers) {
      ASSERT_EQ(totals.rows, expected(totals.row_gap)) << "trial " << trial;
      ASSERT_EQ(totals.visits, expected(totals.visit_gap)) << "trial " << trial;
    }
  }
}

TEST(RunLoop, AChangeAtTheFinishingStepRevivesTheRun) {
  WholeSimulation simulation = simulate({"size=1", "limit=4"});
  const RunOutcome outcome = RunLoop(simulation, {100, {reset_cell(4, 1)}}).finish();
  EXPECT_EQ(outcome.steps, 7);
  EXPECT_TRUE(outcome.finished);
}

TEST(RunLoop, AResumedRunRepeatsNoRowOrChange) {
  WholeSimulation simulation = simulate({"size=1"});
  simulation.step(4);
  Totals totals(2, 100);
  RunLoop(simulation, {6, {reset_cell(4, 50)}, {&totals}, nullptr, true}).finish();
  EXPECT_EQ(totals.rows, (Totals::Log{{6, 6}}));
}

TEST(RunLoop, AChangeThatCannotWorkIsRefusedBeforeAnyStep) {
  WholeSimulation simulation = simulate();
  const Change late{.step = 9, .paint = {{.field = "cuont"}}, .source = "a.toml, line 4"};
  EXPECT_THAT(refusal([&] {
                RunLoop(simulation, {10, {late}}).finish();
              }),
              AllOf(HasSubstr("a.toml, line 4"), HasSubstr("did you mean 'count'?")));
  EXPECT_EQ(simulation.steps_done(), 0);
}

TEST(RunLoop, AveragesCoverEveryStepFromTheFirstOn) {
  for (const char* name : {"counter", "bare"}) {
    WholeSimulation simulation = simulate({"size=1"}, name);
    TimeAverage average(101, std::vector<Moments>(2));
    RunLoop(simulation, {1000, {}, {&average}}).finish();
    const Moments& total = average.moments()[0];
    EXPECT_EQ(total.count, 900);
    EXPECT_DOUBLE_EQ(total.mean(), 550.5);
    EXPECT_NEAR(total.variance(), (900.0 * 900 - 1) / 12, 1e-6);
  }
}

TEST(Progress, FiguresAreShort) {
  EXPECT_EQ(format_bar(0.5), "[========        ]  50%");
  EXPECT_EQ(format_rate(1.254e10), "12.5 G");
  EXPECT_EQ(format_rate(999.9), "1 k");
  EXPECT_EQ(format_duration(200), "3 min 20 s");
  EXPECT_EQ(format_duration(7500), "2 h 5 min");
}

}  // namespace
}  // namespace tessera::host
