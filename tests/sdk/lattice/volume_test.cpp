// Lattices in three dimensions, against plain loops.
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "tessera/lattice/engine/volume_cover.hpp"
#include "tests/sdk/lattice/rules.hpp"

namespace tessera::test {
namespace {

using Place = std::array<int, 3>;

const host::LoadedModel& volume_rule(const std::string& name) {
  return load_test_model(test_plugin_file("volume_rules"), name);
}

const host::LoadedModel& heat_template() {
  return load_test_model(build_folder() / "example-plugins/heat-3d.so");
}

struct VolumeCase {
  Place size;
  std::array<std::string, 6> sides;

  [[nodiscard]] std::string boundary() const {
    std::string all = sides[0];
    for (int side = 1; side < 6; ++side) all += "," + sides[side];
    return all;
  }
  [[nodiscard]] Settings settings(const Settings& more = {}) const {
    return with(with(GridCase{size[0], size[1], boundary()}.settings(),
                     {{"depth", std::to_string(size[2])}}),
                more);
  }
  [[nodiscard]] std::string name() const { return testing::PrintToString(size) + boundary(); }
};

VolumeCase with_sides(Place size, const std::string& all) {
  return {size, {all, all, all, all, all, all}};
}

/// Awkward sizes with each kind of wall, and then random ones that differ from side to side.
std::vector<VolumeCase> volume_cases(int random_ones, int radius) {
  std::vector<VolumeCase> cases;
  for (const Place size : {Place{1, 1, 1}, {1, 1, 37}, {8, 4, 2}}) {
    for (const std::string& boundary : all_boundaries())
      cases.push_back(with_sides(size, boundary));
  }
  std::mt19937 random(15);
  const std::string walls[] = {"closed", "no-flux", "fixed", "given"};
  for (int trial = 0; trial < random_ones; ++trial) {
    VolumeCase& added = cases.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const int most = axis == trial % 3 ? (axis == 0 ? 330 : 90) : 11;
      added.size[axis] = radius + static_cast<int>(random() % most);
      const bool wraps = random() % 3 == 0;
      for (const int side : {2 * axis, 2 * axis + 1})
        added.sides[side] = wraps ? "periodic" : walls[random() % 4];
    }
  }
  return cases;
}

template <class Cell>
struct PlainVolume : VolumeCase {
  std::vector<Cell> cells;
  std::function<Cell(int side, int distance, Cell inside, Place image)> beyond;

  template <class Of>
  [[nodiscard]] auto each(const Of& of) const {
    std::vector<decltype(of(0, 0, 0))> all;
    for (int index = 0; index < size[0] * size[1] * size[2]; ++index)
      all.push_back(of(index % size[0], index / size[0] % size[1], index / size[0] / size[1]));
    return all;
  }

  [[nodiscard]] int wrapped(int axis, int index) const {
    return sides[2 * axis][0] == 'p' ? (index % size[axis] + size[axis]) % size[axis] : index;
  }

  [[nodiscard]] Cell at(int x, int y, int z) const {
    const Place place = {wrapped(0, x), wrapped(1, y), wrapped(2, z)};
    Place image = place;
    for (int axis = 0; axis < 3; ++axis) {
      for (int& index = image[axis]; index < 0 || index >= size[axis];)
        index = index < 0 ? -1 - index : 2 * size[axis] - 1 - index;
    }
    Cell cell = cells[(image[2] * size[1] + image[1]) * size[0] + image[0]];
    for (int side = 0; side < 6 && image != place; ++side) {
      const int distance = side % 2 == 0 ? -place[side / 2] : place[side / 2] - size[side / 2] + 1;
      if (distance > 0 && sides[side] == "closed") cell = closed;
      if (distance > 0 && sides[side] == "given") cell = beyond(side, distance, cell, image);
    }
    return cell;
  }

  template <class Rule>
  void step(const Rule& rule) {
    cells = each([&](int x, int y, int z) -> Cell {
      for (int side = 0; side < 6; ++side) {
        if (Place{x, y, z}[side / 2] == side % 2 * (size[side / 2] - 1) && sides[side] == "fixed")
          return at(x, y, z);
      }
      return rule(x, y, z);
    });
  }

  [[nodiscard]] std::vector<double> values() const { return {cells.begin(), cells.end()}; }

  Cell closed{};
};

uint32_t first_draw(uint32_t x, uint32_t row, uint64_t step, uint32_t purpose) {
  return RandomSource<uint32_t>{random_key(1, 0), x, row, step, purpose}.block(0).word[0];
}

constexpr int kVolumeSteps = 7;

std::vector<Schedule> volume_schedules() { return {{{7}}, {{1, 2, 4}, 3}, {{7}, 2, true}}; }

class Volumes : public OnTarget {};

TEST_P(Volumes, AllNeighboursAndWallsEqualPlainLoops) {
  std::vector<VolumeCase> cases = volume_cases(18, 1);
  cases.push_back(with_sides({33, 17, 65}, "given"));
  for (const VolumeCase& size : cases) {
    SCOPED_TRACE(size.name());
    PlainVolume<uint32_t> expected{size};
    expected.closed = 7;
    uint32_t step = 0;
    expected.beyond = [&](int side, int /*distance*/, uint32_t inside, Place at) {
      return inside * 3 + side + at[0] + 5 * at[1] + 11 * at[2] + step;
    };
    expected.cells = expected.each([&](int x, int y, int z) {
      return first_draw(x, z * size.size[1] + y, (uint64_t{1} << 44) - 1, 0);
    });
    std::vector<double> odd;
    for (; step < kVolumeSteps; ++step) {
      expected.step([&](int x, int y, int z) {
        uint32_t bits = x + 977U * y + 31337U * z + (x + y + z + step + 1) % 2;
        for (int near = 0; near < 27; ++near)
          bits = bits * 5 + expected.at(x + near % 3 - 1, y + near / 3 % 3 - 1, z + near / 9 - 1);
        return bits;
      });
      odd.push_back(
          static_cast<double>(std::count_if(expected.cells.begin(), expected.cells.end(),
                                            [](uint32_t bits) { return bits % 2 == 1; })));
    }
    for (const Schedule& schedule : volume_schedules()) {
      const ModelRun run(volume_rule("churn"), size.settings(), schedule.applied_to(options()));
      schedule.run(run);
      ASSERT_TRUE(same_cells(run.field("bits"), expected.values())) << schedule.plain;
    }
    ASSERT_EQ(
        ModelRun(volume_rule("churn"), size.settings(), options()).record(kVolumeSteps).at("odd"),
        odd);
  }
}

TEST_P(Volumes, StagesDrawsAndMeasurementsEqualPlainLoops) {
  for (const VolumeCase& size : volume_cases(18, 2)) {
    SCOPED_TRACE(size.name());
    PlainVolume<double> levels{size};
    PlainVolume<uint32_t> loads{size};
    loads.closed = 3;
    levels.beyond = [](int /*side*/, int /*distance*/, double inside, Place at) {
      return inside / 2 + at[2];
    };
    loads.beyond = [](int /*side*/, int distance, uint32_t inside, Place at) {
      return inside * 3 + distance + at[0] + 5 * at[1] + 11 * at[2];
    };
    levels.cells = levels.each([](int x, int y, int z) { return x + 0.5 * y + 7 * z; });
    std::vector<double> steepest;
    for (int step = 0; step < kVolumeSteps; ++step) {
      loads.cells = levels.each([&](int x, int y, int z) {
        double sum = levels.at(x + 1, y - 1, z + 1);  // exact in any order
        for (const int by : {-1, 1})
          sum += levels.at(x + by, y, z) + levels.at(x, y + by, z) + levels.at(x, y, z + by);
        return static_cast<uint32_t>(sum) + first_draw(levels.wrapped(0, x + 1),
                                                       levels.wrapped(2, z - 1) * size.size[1] + y,
                                                       step, 3);
      });
      levels.step([&](int x, int y, int z) {
        return (loads.at(x - 2, y, z + 2) + 3 * loads.at(x + 2, y + 2, z - 2) +
                5 * loads.at(x, y - 2, z + 1) + 7 * loads.at(x, y, z)) /
               4096.0;
      });
      const auto rises = levels.each(
          [&](int x, int y, int z) { return levels.at(x + 1, y + 1, z - 1) - levels.at(x, y, z); });
      steepest.push_back(*std::max_element(rises.begin(), rises.end()));
    }
    for (const Schedule& schedule : volume_schedules()) {
      const ModelRun run(volume_rule("ferry"), size.settings(), schedule.applied_to(options()));
      ASSERT_EQ(run.record(kVolumeSteps).at("steepest"), steepest) << schedule.plain;
      ASSERT_TRUE(same_cells(run.field("level"), levels.values()));
      ASSERT_TRUE(same_cells(run.field("slope"), levels.each([&](int x, int y, int z) {
        return (levels.at(x, y, z + 1) - levels.at(x, y, z - 1)) / 2;
      })));
    }
  }
}

/// In the order that the manual gives.
float haze_around(int mirrors, const std::function<float(int, int, int)>& at) {
  const bool in_pairs = (mirrors & 2) != 0;
  const auto column = [&](int dx) {
    float sum = 0;
    for (int row = 0; row < (in_pairs ? 25 : 49); ++row) {
      const int dy = row % 7 - 3;
      const int dz = row / 7 - 3;
      const int across = (mirrors & 1) != 0 ? std::abs(dx) : dx;
      const int down = in_pairs ? std::abs(2 * dy + 3 * dz) : 2 * dy + 3 * dz;
      const float opposite = in_pairs && row != 24 ? at(dx, -dy, -dz) : 0;
      sum = std::fma(static_cast<float>((across + down + 18) % 5) / 1024, at(dx, dy, dz) + opposite,
                     sum);
    }
    return sum;
  };
  return (column(-3) + column(-2) + column(-1)) + (column(3) + column(2) + column(1)) + column(0);
}

TEST_P(Volumes, ConvolutionsGroundAndReadTotalsEqualPlainLoops) {
  for (const VolumeCase& size :
       {with_sides({2, 1, 3}, "no-flux"), with_sides({5, 35, 2}, "periodic"),
        VolumeCase{{9, 5, 8}, {"closed", "fixed", "no-flux", "closed", "closed", "no-flux"}}}) {
    SCOPED_TRACE(size.name());
    for (int variant = 0; variant < 8; ++variant) {
      const int mirrors = variant % 4;
      const ModelRun run(volume_rule("haze"), size.settings({{"mirrors", std::to_string(mirrors)}}),
                         options({.plain = variant >= 4}));
      const std::vector<double> start = run.field("u");
      PlainVolume<float> expected{size, {start.begin(), start.end()}};
      for (int step = 0; step < 2; ++step) {
        const float highest = *std::max_element(expected.cells.begin(), expected.cells.end());
        expected.step([&](int x, int y, int z) {
          const float sum = haze_around(
              mirrors, [&](int dx, int dy, int dz) { return expected.at(x + dx, y + dy, z + dz); });
          return sum + static_cast<float>(x + 2 * y + 4 * ((z + 1) % size.size[2])) / 64 -
                 highest / 8;
        });
      }
      run->step(2);
      ASSERT_TRUE(same_cells(run.field("u"), expected.values())) << variant;
    }
  }
}

TEST_P(Volumes, FastAndPlainPathsAgreeOnManyTiles) {
  const Place size = GetParam() == "cuda" ? Place{301, 203, 150} : Place{290, 69, 14};
  for (const char* boundary : {"periodic", "given"}) {
    for (const char* name : {"churn", "ferry"})
      expect_plain_bits(
          volume_rule(name),
          with_sides({size[0] + ((*name == 'c') == (*boundary == 'g') ? 1 : 0), size[1], size[2]},
                     boundary)
              .settings(),
          options({.threads = 2}), 4);
  }
}

TEST_P(Volumes, AreSlicedReducedPaintedAndResumed) {
  const VolumeCase size = with_sides({12, 7, 10}, "periodic");
  const ModelRun run(volume_rule("churn"), size.settings({{"marks", "3,4,5; 0,6,9"}}), options());
  const std::vector<double> start = run.field("bits");
  PlainVolume<double> expected{size, start};
  EXPECT_EQ(expected.at(3, 4, 5), 99);
  EXPECT_EQ(expected.at(0, 6, 9), 99);

  run->write({.x = 5,
              .y = 2,
              .width = 1,
              .height = 2,
              .values = {1, 2, std::nan(""), 4},
              .z = 6,
              .depth = 2});
  expected.cells[(6 * 7 + 2) * 12 + 5] = 1;
  expected.cells[(6 * 7 + 3) * 12 + 5] = 2;
  expected.cells[(7 * 7 + 3) * 12 + 5] = 4;
  ASSERT_TRUE(same_cells(run.field("bits"), expected.cells));

  const auto box = [](Place pixels) { return PlainVolume<double>{{pixels}}; };
  EXPECT_EQ(run.render({.x = 5, .width = 1, .height = 7, .depth = 10}),
            box({1, 7, 10}).each([&](int /*x*/, int y, int z) { return expected.at(5, y, z); }));
  EXPECT_EQ(
      run.render({.y = 3, .width = 12, .height = 1, .z = 2, .depth = 8}),
      box({12, 1, 8}).each([&](int x, int /*y*/, int z) { return expected.at(x, 3, z + 2); }));
  const auto peak = [&](int x, int y, int z) {
    const auto under = box({4, 3, 5}).each(
        [&](int i, int j, int k) { return expected.at(4 * x + i, 1 + 3 * y + j, 5 * z + k); });
    return *std::max_element(under.begin(), under.end());
  };
  EXPECT_EQ(run.render({.y = 1,
                        .width = 12,
                        .height = 6,
                        .pixels_x = 3,
                        .pixels_y = 2,
                        .depth = 10,
                        .pixels_z = 2}),
            box({3, 2, 2}).each(peak));

  run->step(2);
  const ModelRun resumed(volume_rule("churn"), size.settings());
  resumed.load(run.save(), 2);
  run->step(3);
  resumed->step(3);
  EXPECT_EQ(resumed->hash(), run->hash());
  const ModelRun deeper(volume_rule("churn"), with_sides({12, 7, 11}, "periodic").settings());
  EXPECT_THAT(refusal([&] { deeper.load(run.save(), 5); }),
              testing::HasSubstr("depth is 10, not 11"));
}

TEST_P(Volumes, RefuseWhatTheyCannotDo) {
  const auto message = [&](const Settings& settings) {
    return refusal([&] { ModelRun(volume_rule("churn"), settings, options())->step(9); });
  };
  const VolumeCase size = with_sides({9, 9, 9}, "periodic");
  EXPECT_THAT(message(size.settings({{"stray", "5"}})),
              testing::HasSubstr("at step 5 the rule reads a cell 2 away"));
  EXPECT_THAT(message(size.settings({{"marks", "1,2"}})), testing::HasSubstr("write x,y,z"));
  EXPECT_THAT(message(size.settings({{"marks", "1,2,9"}})), testing::HasSubstr("z is 0 to 8"));
  for (const int side : {20000, 100000})
    EXPECT_THAT(message(with_sides({side, side, side}, "periodic").settings()),
                testing::ContainsRegex("[0-9] [GTP]iB"));
}

TEST_P(Volumes, AModeOfHeatDecaysAtItsExactRate) {
  const VolumeCase size = with_sides({16, 12, 20}, "periodic");
  const ModelRun run(heat_template(), size.settings({{"boundary", "periodic"}}), options());
  const auto angle = [&](int axis) { return 2 * std::numbers::pi / size.size[axis]; };
  const auto mode = PlainVolume<double>{size}.each(
      [&](int x, int y, int z) { return std::sin(angle(0) * x + angle(1) * y + angle(2) * z); });
  run.write("temperature", mode);
  run->step(25);
  const double decay = std::pow(
      1 + 0.125 * (2 * (std::cos(angle(0)) + std::cos(angle(1)) + std::cos(angle(2))) - 6), 25);
  const std::vector<double> found = run.field("temperature");
  for (size_t cell = 0; cell < mode.size(); ++cell)
    ASSERT_NEAR(found[cell], decay * mode[cell], 2e-6);
}

// Only that cell overflows in the first step.
TEST_P(Volumes, AnOverflowInAnyCellStopsTheRunAtItsOwnStep) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 24; ++trial) {
    const VolumeCase size = with_sides({70 + trial % 2, 67, 9}, "periodic");
    const ModelRun run(heat_template(), size.settings({{"boundary", "periodic"}}), options());
    std::vector<double> cells = run.field("temperature");
    cells[random() % cells.size()] = 3e38;
    run.write("temperature", cells);
    EXPECT_THAT(refusal([&] { run->step(trial % 3 == 0 ? 8 : 1); }),
                testing::HasSubstr("infinite or NaN at step 1:"));
  }
}

TESSERA_ON_EVERY_TARGET(Volumes);

class HugeVolumes : public OnTarget {};

TEST_P(HugeVolumes, PassTwoToThe32Cells) {
  const VolumeCase size = with_sides({1700, 1601, 1602}, "no-flux");
  uint64_t hashes[2] = {};
  for (const bool plain : {false, true}) {
    std::optional<ModelRun> run;
    const std::string refused = refusal([&] {
      run.emplace(heat_template(), size.settings({{"boundary", "no-flux"}}),
                  options({.plain = plain}));
    });
    if (!refused.empty()) GTEST_SKIP() << refused;
    const host::View corner{.x = 1698, .y = 1599, .width = 2, .height = 2, .z = 1600, .depth = 2};
    const std::vector<double> before = run->render(corner);
    (*run)->step(1);
    EXPECT_NEAR(run->render(corner)[7],
                before[7] + (before[6] + before[5] + before[3] - 3 * before[7]) / 8, 1e-6);
    (*run)->step(4);
    hashes[plain ? 1 : 0] = (*run)->hash();
  }
  EXPECT_EQ(hashes[0], hashes[1]);
}

TESSERA_INSTANTIATE_ON(HugeVolumes, "cuda");

TEST(VolumeCovers, OwnEachCellOnceAndKeepWallsBetweenThreads) {
  std::mt19937 random(16);
  int planned = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const auto pick = [&](int most) { return 1 + static_cast<int>(random() % most); };
    const lattice::VolumeKernel kernel{pick(2), 2 * pick(2), 8 * pick(2), pick(4),
                                       pick(2), 1,           1000};
    const Boundary boundary = trial % 2 == 0 ? Boundary::periodic : Boundary::no_flux;
    lattice::Pass pass{
        {pick(200), pick(200), 1, 1, lattice::Sides::all(boundary), pick(900), true}};
    pass.written = {0, pass.geometry.rows()};
    pass.steps = pick(6);
    pass.record = trial % 3 == 0;
    pass.format.words = 8;
    const lattice::VolumeCover cover = cover_volume(kernel, pass, 3500, pick(140));
    if (cover.steps == 0) continue;
    ++planned;
    ASSERT_LE(cover.steps, std::min({pass.steps, kernel.most_steps, 3}));
    if (pass.record) {
      ASSERT_LE(cover.steps, kernel.most_measured_steps);
      ASSERT_LE(cover.chunk_slices * kernel.columns * kernel.rows, lattice::kMostTermsAtOnce);
    }
    ASSERT_EQ(cover.chunk(cover.chunks - 1).end, pass.geometry.depth);
    for (const auto& [axis, grain, threads] :
         {std::tuple{cover.x, kernel.columns, 32}, {cover.y, kernel.rows, kernel.warps}}) {
      int next = 0;
      for (int tile = 0; tile < axis.tiles; ++tile) {
        const auto [origin, own] = axis.place(tile);
        const lattice::RowRange seen = own.widened(cover.steps * kernel.reach);
        ASSERT_EQ(std::exchange(next, own.end), own.first);
        ASSERT_TRUE(own.count() > 0 && seen.first >= origin &&
                    seen.end <= origin + threads * grain);
        if (boundary == Boundary::periodic) continue;
        ASSERT_TRUE(seen.first >= 0 || origin % grain == 0);
        ASSERT_TRUE(seen.end <= axis.size || (axis.size - origin) % grain == 0);
      }
      ASSERT_EQ(next, axis.size);
    }
  }
  EXPECT_GT(planned, 1900);
}

}  // namespace
}  // namespace tessera::test
