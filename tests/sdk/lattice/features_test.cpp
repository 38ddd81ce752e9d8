// Stages, doubles, walls, tables, measurements, totals that are read, and hexagons.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "tests/sdk/lattice/rules.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

class RuleFeatures : public OnTarget {};

struct RelayCell {
  uint32_t bits = 11;
  double level = 0;
};

struct PlainRelay {
  explicit PlainRelay(const GridCase& size) : grid{size.width, size.height, size.boundary} {
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) grid(x, y) = {x * 7U + y * 1009U, x % 5 - 0.1 * (y % 3)};
    }
    grid.beyond = [this](int side, int /*depth*/, RelayCell inside, int x, int y) {
      return RelayCell{inside.bits * 3 + side + x + 5 * y, 2 * time - inside.level};
    };
  }

  struct Baton {
    double level = 0;
    uint32_t bits = 0;
  };

  [[nodiscard]] Baton first_stage(int x, int y) const {
    const uint32_t column = grid.side(0) == "periodic" ? (x + 1) % grid.width : x + 1;
    const uint32_t row = grid.side(2) == "periodic" ? (y + grid.height - 1) % grid.height : y - 1;
    uint32_t bits =
        x + 977U * y +
        RandomSource<uint32_t>{random_key(1, 0), column, row, steps, 3}.block(0).word[0];
    for (int near = 0; near < 9; ++near)
      bits = bits * 5 + grid.at(x + near % 3 - 1, y + near / 3 - 1).bits;
    const uint32_t entry = bits % 8192;
    return {0.5 * grid.at(x - 1, y).level - 0.25 * grid.at(x, y + 1).level + time / 64,
            bits + (entry < entries ? entry * entry : 0)};
  }

  void step() {
    PlainGrid<Baton> batons{grid.width, grid.height, grid.boundary};
    batons.beyond = [](int /*side*/, int depth, Baton inside, int x, int /*y*/) {
      return Baton{inside.level + (2 * depth - 1) * 0.125, inside.bits + depth + x};
    };
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) batons(x, y) = first_stage(x, y);
    }
    grid.step([&](const auto& /*old*/, int x, int y) {
      const auto at = [&](int dx, int dy) { return batons.at(x + dx, y + dy); };
      const uint32_t bits = at(-2, 0).bits + 3 * at(2, 1).bits + 5 * at(0, -2).bits +
                            7 * at(-2, 2).bits + 9 * at(0, 0).bits;
      return RelayCell{bits, 0.7 * at(1, -1).level + (bits >> 24) / 256.0};
    });
    ++steps;
    time += dt;
  }

  template <class Value>
  [[nodiscard]] std::vector<double> each(const Value& value) const {
    std::vector<double> values;
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) values.push_back(value(x, y));
    }
    return values;
  }

  void expect_observables(const std::function<double(const char*)>& observed) const {
    const auto sum = [](const std::vector<double>& values) {
      return static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L));
    };
    const std::vector<double> levels = grid.field([](RelayCell cell) { return cell.level; });
    ASSERT_EQ(
        observed("odd"),
        sum(each([&](int x, int y) { return (grid.at(x, y).bits ^ grid.at(x, y - 1).bits) % 2; })));
    ASSERT_NEAR(
        observed("rise"),
        sum(each([&](int x, int y) { return grid.at(x + 1, y + 1).level - grid.at(x, y).level; })),
        1e-11);
    ASSERT_EQ(observed("lowest"), *std::min_element(levels.begin(), levels.end()));
    ASSERT_EQ(observed("middle"), grid.at(grid.width / 2, grid.height / 3).level);
    ASSERT_EQ(observed("time"), time);
  }

  void expect_state(const ModelRun& run) const {
    const std::vector<double> levels = grid.field([](RelayCell cell) { return cell.level; });
    ASSERT_TRUE(
        same_cells(run.field("bits"), grid.field([](RelayCell cell) { return cell.bits; })));
    ASSERT_TRUE(same_cells(run.field("level"), levels));
    ASSERT_TRUE(same_cells(run.field("place"), each([](int x, int y) { return x + 100 * y; })));
    ASSERT_TRUE(same_cells(run.field("slope"), each([&](int x, int y) {
                             return (grid.at(x, y + 1).level - grid.at(x, y - 1).level) / 2;
                           })));
    expect_observables([&](const char* name) { return run.observe(name); });
    std::vector<double> counts(8);
    for (const double level : levels) {
      if (level >= 0 && level <= 2) ++counts[std::min(int(level * 4), 7)];
    }
    ASSERT_EQ(run->reduce(true).arrays.at(0), counts);
  }

  PlainGrid<RelayCell> grid;
  uint64_t steps = 0;
  double time = 0;
  double dt = 0.25;
  uint32_t entries = 5000;
};

std::vector<std::string> relay_boundaries() {
  std::vector<std::string> all = mixed_boundaries();
  all.insert(all.end(), {"given", "given,fixed,closed,given", "periodic,periodic,given,no-flux"});
  return all;
}

TEST_P(RuleFeatures, StagesAndMeasurementsEqualPlainLoops) {
  std::mt19937 random(21);
  const std::vector<std::string> boundaries = relay_boundaries();
  for (size_t trial = 0; trial < 4 * boundaries.size(); ++trial) {
    const int widths[] = {int(2 + random() % 6), int(2 + random() % 40), int(250 + random() % 100),
                          32};
    const GridCase size{widths[trial % 4], int(2 + random() % (trial % 4 == 2 ? 8 : 60)),
                        boundaries[trial / 4]};
    SCOPED_TRACE(size.name());
    PlainRelay expected(size);
    const ModelRun recorded(feature_rule("relay"), size.settings(), options());
    const auto series = recorded.record(kComparedSteps);
    for (int step = 0; step < kComparedSteps; ++step) {
      expected.step();
      ASSERT_NO_FATAL_FAILURE(
          expected.expect_observables([&](const char* name) { return series.at(name)[step]; }));
    }
    for (const Schedule& schedule : schedules()) {
      const ModelRun run(feature_rule("relay"), size.settings(), schedule.applied_to(options()));
      schedule.run(run);
      ASSERT_NO_FATAL_FAILURE(expected.expect_state(run));
      ASSERT_EQ(run.observe("rise"), series.at("rise").back());
      ASSERT_TRUE(run.save() == recorded.save());
    }
  }
}

TEST_P(RuleFeatures, FastAndPlainPathsAgreeOnLargeGrids) {
  int extra = 0;
  for (const char* boundary :
       {"periodic", "given,fixed,closed,given", "periodic,periodic,given,no-flux"}) {
    expect_plain_bits(feature_rule("relay"), large_grid(GetParam(), extra++, boundary).settings(),
                      options({.threads = 2}), 5);
  }
  expect_plain_bits(feature_rule("honeycomb"), large_grid(GetParam(), 1, "no-flux").settings(),
                    options(), 5);
  expect_plain_bits(feature_rule("herd"), large_grid(GetParam(), 1, "no-flux").settings(),
                    options(), 3);
}

TEST_P(RuleFeatures, TimeAndTablesFollowLiveChangesAndAResume) {
  const GridCase size{23, 17, "given"};
  const Settings changed = {{"dt", "0.5"}, {"entries", "7000"}};
  PlainRelay expected(size);
  const ModelRun first(feature_rule("relay"), size.settings(), options());
  first->step(3);
  first.set_live(changed);
  first->step(2);
  const ModelRun second(feature_rule("relay"), size.settings(changed), options());
  second.load(first.save(), 5);
  second->step(4);
  for (int step = 0; step < 9; ++step) {
    if (step == 3) std::tie(expected.dt, expected.entries) = std::pair(0.5, 7000);
    expected.step();
  }
  EXPECT_EQ(second.observe("time"), 3.75);
  expected.expect_state(second);
}

TEST_P(RuleFeatures, ABatchEqualsItsRunsAlone) {
  std::vector<ModelRun> together;
  std::vector<ModelRun> alone;
  for (const std::string& boundary : relay_boundaries()) {
    const GridCase size{int(20 + 7 * alone.size()), int(64 - 4 * alone.size()), boundary};
    together.emplace_back(feature_rule("relay"), size.settings(), options());
    alone.emplace_back(feature_rule("relay"), size.settings());
  }
  const auto results = step_batch(together, 37);
  for (size_t index = 0; index < alone.size(); ++index) {
    std::vector<double> series;
    alone[index]->step(37, &series);
    EXPECT_TRUE(same_cells(results[index].first, series)) << index;
    EXPECT_EQ(together[index]->hash(), alone[index]->hash()) << index;
  }
}

TEST_P(RuleFeatures, UpdateReadsTheTotalsThatWereReportedAfterTheStepBefore) {
  for (const GridCase& size : {GridCase{45, 31, "no-flux"}, {3, 90, "periodic"}}) {
    const ModelRun single(feature_rule("herd"), size.settings(), options());
    PlainGrid<double> grid{size.width, size.height, size.boundary, single.field("mood")};
    for (int step = 0; step < kComparedSteps; ++step) {
      const double mean =
          std::accumulate(grid.cells.begin(), grid.cells.end(), 0.0) / double(grid.cells.size());
      ASSERT_NEAR(single.observe("mean"), mean, 1e-11);
      const double pull =
          single.observe("mean") - single.observe("steepest") / 8 + single.observe("glad") / 1e6;
      grid.step([&](const auto& old, int x, int y) {
        return float(old.at(x - 1, y)) * 0.9F + float(pull / 16);
      });
      single->step(1);
      ASSERT_TRUE(same_cells(single.field("mood"), grid.cells)) << step;
    }
    for (const Schedule& schedule : schedules()) {
      const ModelRun run(feature_rule("herd"), size.settings(), schedule.applied_to(options()));
      schedule.run(run);
      EXPECT_EQ(run->hash(), single->hash());
    }
    const ModelRun resumed(feature_rule("herd"), size.settings(), options());
    resumed.load(single.save(), kComparedSteps);
    EXPECT_EQ(resumed.record(4), single.record(4));
  }
}

TEST_P(RuleFeatures, HexagonsHaveTheNeighboursThatLieOneCellAway) {
  for (const GridCase& size :
       {GridCase{14, 12, "periodic"}, {9, 41, "no-flux"}, {37, 6, "closed"}}) {
    const ModelRun run(feature_rule("honeycomb"), size.settings({{"drift", "0.05"}}), options());
    EXPECT_EQ(run->info().lattice, host::Lattice::hexagonal);
    PlainGrid<double> grid{size.width, size.height, size.boundary, run.field("u")};
    for (int step = 0; step < 5; ++step) {
      grid.step([&](const auto& old, int x, int y) {
        double next = old.at(x, y);
        for (int near = 0; near < 9; ++near) {
          const int column = x + near % 3 - 1;
          const int row = y + near / 3 - 1;
          const double across = column - x + ((row & 1) - (y & 1)) / 2.0;
          const bool outside = column < 0 || column >= size.width || row < 0 || row >= size.height;
          if (std::abs(std::hypot(across, (row - y) * std::sqrt(0.75)) - 1) > 1e-9 ||
              (outside && size.boundary == "no-flux")) {
            continue;
          }
          next += (row > y && across > 0 ? 0.15 : 0.1) * (old.at(column, row) - old.at(x, y));
        }
        return next;
      });
    }
    run->step(5);
    EXPECT_THAT(run.field("u"), testing::Pointwise(testing::DoubleNear(1e-6), grid.cells));
  }
}

TEST_P(RuleFeatures, TotalsKeepTheirPrecisionAtAnyScaleAndInAnyOrder) {
  std::mt19937 random(23);
  for (const int scale : {-100, -60, -20, 0, 33, 110}) {
    std::vector<double> values(6000);
    long double exact = 0;
    for (double& value : values) {
      value = std::ldexp(std::uniform_real_distribution<float>(-0.2F, 1)(random),
                         scale - int(random() % 14));
      exact += value;
    }
    const auto mass = [&](int width, const RunOptions& where) {
      const ModelRun run(feature_rule("honeycomb"),
                         GridCase{width, 6000 / width, "no-flux"}.settings(), where);
      run.write("u", values);
      return std::pair{run.observe("mass"), run.record(3).at("mass")};
    };
    const auto [first, later] = mass(120, options({.threads = 3}));
    EXPECT_NEAR(first / static_cast<double>(exact), 1, 1e-10) << scale;
    EXPECT_NEAR(later.back() / first, 1, 1e-6) << scale;
    EXPECT_EQ(mass(120, {.plain = true}).second, later) << scale;
    std::shuffle(values.begin(), values.end(), random);
    EXPECT_EQ(mass(3000, options()).first, first) << scale;
  }
}

TEST_P(RuleFeatures, MistakesAreNamed) {
  const auto refusal_of = [&](const char* name, const Settings& settings) {
    return refusal([&] { ModelRun(feature_rule(name), settings, options())->step(1); });
  };
  EXPECT_THAT(refusal_of("herd", {{"misspelt", "true"}}),
              HasSubstr("a total that measure() does not take"));
  EXPECT_THAT(refusal_of("herd", {{"boundary", "given"}}), HasSubstr("Cell beyond("));
  EXPECT_THAT(refusal_of("herd", {{"boundary", "periodic,closed"}}),
              HasSubstr("not the opposite one"));
  EXPECT_THAT(refusal_of("honeycomb", {{"height", "7"}}), HasSubstr("only if it is even"));
  EXPECT_THAT(refusal_of("relay", {{"boundary", "given"}, {"width", "1"}}),
              HasSubstr("must be at least 2"));
}

TESSERA_ON_EVERY_TARGET(RuleFeatures);

}  // namespace
}  // namespace tessera::test
