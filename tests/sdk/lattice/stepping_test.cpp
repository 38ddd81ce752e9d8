// The engine's kernels against plain loops.
#include <numeric>
#include <random>

#include "tessera/lattice/rule/site.hpp"
#include "tests/sdk/lattice/rules.hpp"

namespace tessera::test {
namespace {

using Series = std::map<std::string, std::vector<double>>;

struct ScrambleCell {
  uint32_t bits = 0;
  int level = -7;
};

struct Expected {
  std::map<std::string, std::vector<double>> fields;
  Series series;
};

double total(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Expected plain_scramble(const GridCase& size, int reach) {
  PlainGrid<ScrambleCell> grid{size.width, size.height, size.boundary};
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const RandomSource<uint32_t> source{random_key(1, 0), uint32_t(x), uint32_t(y), kStartStep,
                                          0};
      grid(x, y) = {source.block(0).word[0], x - y};
    }
  }
  Expected expected;
  for (uint32_t step = 0; step < kComparedSteps; ++step) {
    grid.step([&](const auto& old, int x, int y) {
      uint32_t bits = x + 977U * y + 31U * step;
      for (int dy = -reach; dy <= reach; ++dy) {
        for (int dx = -reach; dx <= reach; ++dx) bits = bits * 5 + old.at(x + dx, y + dy).bits;
      }
      const int slope = old.at(x - 1, y).level - old.at(x, y + 1).level;
      return ScrambleCell{bits, slope / 2 + static_cast<int>(bits >> 24) - 99};
    });
    const std::vector<double>& levels = expected.fields["level"] =
        grid.field([](ScrambleCell cell) { return cell.level; });
    expected.series["odd"].push_back(
        total(grid.field([](ScrambleCell cell) { return cell.bits % 2; })));
    expected.series["level"].push_back(total(levels));
    expected.series["lowest"].push_back(*std::min_element(levels.begin(), levels.end()));
    expected.series["highest"].push_back(*std::max_element(levels.begin(), levels.end()));
  }
  expected.fields["bits"] = grid.field([](ScrambleCell cell) { return cell.bits; });
  return expected;
}

Expected plain_bit_scramble(const GridCase& size, double flip) {
  PlainGrid<int> grid{size.width, size.height, size.boundary};
  CellDraws start(flip, 0);
  CellDraws flips(flip, 3);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      grid(x, y) = int(start.hit(kStartStep, x, y)) + 2 * int((x + y + kStartStep) % 2 == 0);
    }
  }
  Expected expected;
  for (int step = 0; step < kComparedSteps; ++step) {
    grid.step([&](const auto& old, int x, int y) {
      const auto clear = [&](int dx, int dy) { return 1 - old.at(x + dx, y + dy) % 2; };
      const auto high = [&](int dx, int dy) { return old.at(x + dx, y + dy) / 2; };
      int clear_around = -clear(0, 0);
      for (int place = 0; place < 9; ++place) clear_around += clear(place % 3 - 1, place / 3 - 1);
      const int low = clear_around / 2 + high(1, -1) + int(flips.hit(step, x, y));
      const int top = clear(-1, 0) + high(0, 1) * int((x + y + step) % 2 == 0) + high(0, -1) +
                      high(0, 1) + high(-1, 0) + high(1, 0);
      return low % 2 + 2 * (top % 2);
    });
    expected.fields["state"] = grid.field([](int cell) { return cell; });
    expected.series["low"].push_back(total(grid.field([](int cell) { return cell % 2; })));
    expected.series["state"].push_back(total(expected.fields["state"]));
  }
  return expected;
}

class Stepping : public OnTarget {
 protected:
  void compare(const std::string& name, const Settings& settings, const Expected& expected) const {
    const ModelRun recorded(rule(name), settings, options());
    ASSERT_EQ(recorded.record(kComparedSteps), expected.series);
    for (const Schedule& schedule : schedules()) {
      const ModelRun run(rule(name), settings, schedule.applied_to(options()));
      schedule.run(run);
      for (const auto& [field, values] : expected.fields)
        ASSERT_TRUE(same_cells(run.field(field), values));
      for (const auto& [total, values] : expected.series)
        ASSERT_EQ(run.observe(total), values.back());
      // The bytes include each tally summed over all steps, so they check the fast kernel's counts.
      ASSERT_TRUE(run.save() == recorded.save());
      ASSERT_EQ(run->hash(), recorded->hash());
    }
  }

  /// Without the largest, which the models' own tests cover, but with two tiles each way.
  static std::vector<GridCase> grids() {
    std::vector<GridCase> cases = awkward_grids(mixed_boundaries());
    for (GridCase& size : cases) {
      if (size.height == 260) size.height = 35;
      if (size.width == 8448) size = {130, 530, size.boundary};
    }
    std::erase_if(cases, [](const GridCase& size) {
      return size.width > 100 && size.boundary.find(',') != std::string::npos;
    });
    return cases;
  }
};

TEST_P(Stepping, CellsEqualPlainLoops) {
  for (const GridCase& size : grids()) {
    SCOPED_TRACE(size.name());
    compare("scramble", size.settings(), plain_scramble(size, 1));
  }
}

TEST_P(Stepping, AWiderRadiusEqualsPlainLoops) {
  for (const GridCase& size : grids()) {
    if (size.width > 100) continue;
    SCOPED_TRACE(size.name());
    compare("scramble-2", size.settings(), plain_scramble(size, 2));
    if (size.height < 50) compare("scramble-5", size.settings(), plain_scramble(size, 5));
  }
}

TEST_P(Stepping, BitPlanesEqualPlainLoops) {
  for (const GridCase& size : grids()) {
    SCOPED_TRACE(size.name());
    compare("bit-scramble", size.settings(), plain_bit_scramble(size, 0.03));
  }
}

TEST_P(Stepping, BitPlanesEqualPlainLoopsAtEveryWidthOfTheLastWord) {
  for (int width = 1; width <= 70; ++width) {
    const GridCase size{width, 5, all_boundaries()[width % 3 == 0 ? width / 3 % 4 : 0]};
    SCOPED_TRACE(size.name());
    compare("bit-scramble", size.settings({{"flip", "0.4"}}), plain_bit_scramble(size, 0.4));
  }
}

TEST_P(Stepping, FastAndPlainPathsAgreeOnRandomGrids) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 24; ++trial) {
    const bool bits = trial % 2 == 0;
    const GridCase size{int(1 + random() % (bits ? 40000 : 2500)), int(1 + random() % 150),
                        all_boundaries()[random() % 4]};
    const uint64_t steps = 1 + random() % 24;
    const host::LoadedModel& model = rule(bits ? "bit-scramble" : "scramble");
    const ModelRun fast(model, size.settings(), options({.threads = 3}));
    const ModelRun plain(model, size.settings(), {.plain = true});
    fast->step(steps);
    plain->step(steps);
    ASSERT_TRUE(fast.save() == plain.save()) << size.name() << ", " << steps << " steps";
  }
}

TEST_P(Stepping, FastAndPlainPathsAgreeOnLargeGrids) {
  int extra = 0;
  for (const std::string& boundary : mixed_boundaries()) {
    for (const std::string name : {"scramble", "scramble-2", "scramble-5", "bit-scramble"}) {
      const GridCase size = large_grid(GetParam(), extra, boundary, name[0] == 'b' ? 32 : 1);
      SCOPED_TRACE(name + ", " + size.name());
      expect_plain_bits(rule(name), size.settings(), options({.threads = 2}),
                        name == "scramble-5" ? 1 : 7);
    }
    extra = extra * 3 % 7 + 1;
  }
  const GridCase odd = large_grid(GetParam(), 1, "periodic");
  expect_plain_bits(rule("scramble"), odd.settings(), options(), 7);
  expect_plain_bits(rule("bit-scramble"), large_grid(GetParam(), 1, "periodic", 32).settings(),
                    options(), 7);
}

TEST_P(Stepping, ANarrowGridTakesNoMoreMemoryThanItsCells) {
  const Settings narrow = {{"width", "1"}, {"height", "100000"}};
  const ModelRun run(rule("scramble"), narrow, options());
  EXPECT_EQ(run->info().memory_bytes, 2 * 8 * 100000U);
  expect_plain_bits(rule("scramble"), narrow, options(), 17);
}

TESSERA_ON_EVERY_TARGET(Stepping);

}  // namespace
}  // namespace tessera::test
