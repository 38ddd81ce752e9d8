// All that an instance does besides stepping: views, writes, state, batches and refusals.
#include <gmock/gmock.h>

#include <random>

#include "tests/sdk/lattice/rules.hpp"

namespace tessera::test {
namespace {

class LatticeInstance : public OnTarget {};

/// The cells under one pixel, the top left one first.
std::vector<double> cells_under(const std::vector<double>& cells, uint64_t width,
                                const host::View& view, uint64_t pixel) {
  const auto span = [](uint64_t origin, uint64_t size, uint64_t pixels, uint64_t index) {
    const uint64_t first = origin + index * size / pixels;
    return std::pair{first, std::max(first + 1, origin + (index + 1) * size / pixels)};
  };
  const auto [left, right] = span(view.x, view.width, view.pixels_x, pixel % view.pixels_x);
  const auto [top, bottom] = span(view.y, view.height, view.pixels_y, pixel / view.pixels_x);
  std::vector<double> under;
  for (uint64_t y = top; y < bottom; ++y) {
    for (uint64_t x = left; x < right; ++x) under.push_back(cells[y * width + x]);
  }
  return under;
}

TEST_P(LatticeInstance, ViewsSampleOrPoolAsTheFieldAsks) {
  const Settings size = {{"width", "301"}, {"height", "97"}};
  const ModelRun cells(rule("scramble"), size, options());
  const ModelRun bits(rule("bit-scramble"), with(size, {{"flip", "0.01"}}), options());
  cells->step(2);
  std::mt19937 random(5);
  for (int trial = 0; trial < 45; ++trial) {
    const ModelRun& run = trial % 3 == 2 ? bits : cells;
    const std::string name = std::array{"bits", "level", "state"}[trial % 3];
    host::View view{run.field_index(name), random() % 200, random() % 60};
    view.width = 1 + random() % (301 - view.x);
    view.height = 1 + random() % (97 - view.y);
    view.pixels_x = 1 + random() % 40;
    view.pixels_y = 1 + random() % 40;
    const std::vector<double> field = run.field(name);
    std::vector<double> expected;
    for (uint64_t pixel = 0; pixel < view.pixels_x * view.pixels_y; ++pixel) {
      const std::vector<double> under = cells_under(field, 301, view, pixel);
      const double largest = *std::max_element(under.begin(), under.end());
      expected.push_back(name == "level" || (name == "state" && largest == 3) ? largest : under[0]);
    }
    ASSERT_TRUE(same_cells(run.render(view), expected)) << name << ", trial " << trial;
  }
}

TEST_P(LatticeInstance, APatchChangesOnlyItsCellsAndTheTotals) {
  const ModelRun run(rule("bit-scramble"), {{"width", "70"}, {"height", "9"}, {"flip", "0"}},
                     options());
  std::vector<double> expected = run.field("state");
  run->write({0, 31, 4, 2, 2, {3, std::nan(""), 1, 1}});
  expected[4 * 70 + 31] = 3;
  expected[5 * 70 + 31] = expected[5 * 70 + 32] = 1;
  EXPECT_TRUE(same_cells(run.field("state"), expected));
  EXPECT_EQ(run.observe("low"), 3);

  const uint64_t hash = run->hash();
  EXPECT_THAT(refusal([&] {
                run->write({0, 0, 0, 2, 1, {1, 4}});
              }),
              testing::HasSubstr("cannot hold 4 (at 1,0); it takes whole numbers from 0 to 3"));
  EXPECT_EQ(run->hash(), hash);
}

TEST_P(LatticeInstance, TheHashIsTheSumOfItsTerms) {
  const ModelRun run(rule("scramble"), {{"width", "13"}, {"height", "6"}}, options());
  run->step(4);
  uint64_t sum = 0;
  for (const uint64_t plane : {0, 1}) {
    const std::vector<double> values = run.field(plane == 0 ? "bits" : "level");
    for (uint64_t cell = 0; cell < values.size(); ++cell) {
      sum +=
          tessera_hash_term(plane, cell, static_cast<uint32_t>(static_cast<int64_t>(values[cell])));
    }
  }
  EXPECT_EQ(run->hash(), sum);
}

TEST_P(LatticeInstance, AStateGoesOnElsewhereAsIfUnbroken) {
  const Settings size = {{"width", "77"}, {"height", "50"}};
  const ModelRun first(rule("bit-scramble"), size, options());
  const ModelRun second(rule("bit-scramble"), size);
  first->step(11);
  second.load(first.save(), 11);
  EXPECT_EQ(first.record(9), second.record(9));
  second->step(5);
  first.load(second.save(), 25);
  EXPECT_EQ(first->hash(), second->hash());

  const ModelRun other(rule("bit-scramble"), with(size, {{"height", "51"}}), options());
  const uint64_t hash = other->hash();
  EXPECT_THAT(refusal([&] { other.load(first.save(), 25); }),
              testing::HasSubstr("height is 50, not 51"));
  EXPECT_EQ(other->hash(), hash);
}

TEST_P(LatticeInstance, ABatchEqualsItsRunsAlone) {
  for (const char* name : {"scramble", "bit-scramble"}) {
    std::vector<ModelRun> together;
    std::vector<ModelRun> alone;
    for (uint64_t index = 0; index < 9; ++index) {
      const GridCase size{int(1 + 47 * index), int(90 - 11 * index), all_boundaries()[index % 4]};
      together.emplace_back(rule(name), size.settings(), options({.seed = index}));
      alone.emplace_back(rule(name), size.settings(), RunOptions{.seed = index});
      together.back()->step(index);
      alone.back()->step(index);
    }
    const auto results = step_batch(together, 1001);
    for (size_t index = 0; index < alone.size(); ++index) {
      std::vector<double> series;
      alone[index]->step(1001, &series);
      EXPECT_TRUE(same_cells(results[index].first, series)) << name << index;
      EXPECT_EQ(together[index]->hash(), alone[index]->hash()) << name << index;
    }
  }
}

TEST_P(LatticeInstance, AFailureInABatchSpoilsNoOtherRun) {
  std::vector<ModelRun> runs;
  for (const char* length : {"50", "5", "60"}) {
    runs.emplace_back(rule("fuse"), Settings{{"size", "80"}, {"length", length}}, options());
  }
  const auto results = step_batch(runs, 30);
  EXPECT_EQ(results[0].second + results[2].second, "");
  EXPECT_THAT(results[1].second, testing::HasSubstr("NaN at step 6"));
  EXPECT_EQ(runs[2].field("left")[70 * 80 + 5], 30);
}

TEST_P(LatticeInstance, AGridTooLargeIsRefusedWithItsSize) {
  EXPECT_THAT(refusal([&] {
                ModelRun(rule("scramble"), {{"size", "1048576"}}, options());
              }),
              testing::HasSubstr("needs 16 TiB"));
}

TEST_P(LatticeInstance, ReadingBeyondTheRadiusIsRefusedWithTheCure) {
  EXPECT_THAT(refusal([&] { ModelRun(rule("too-far"), {}, options()); }),
              testing::HasSubstr("static constexpr int radius = 2"));
}

TEST_P(LatticeInstance, AnyCellThatReadsBeyondTheRadiusStopsTheRunAtThatStep) {
  for (const bool plain : {false, true}) {
    const ModelRun run(rule("too-far"),
                       {{"size", "90"}, {"when", "6"}, {"where", "41"}, {"radius", "3"}},
                       options({.plain = plain}));
    EXPECT_THAT(refusal([&] { run->step(30); }),
                testing::HasSubstr("at step 7 the rule reads a cell 3 away"));
  }
  const ModelRun within(rule("too-far"), {{"size", "90"}, {"radius", "1"}}, options());
  EXPECT_EQ(refusal([&] { within->step(30); }), "");
}

TESSERA_ON_BOTH_BACKENDS(LatticeInstance);

}  // namespace
}  // namespace tessera::test
