#include "host/worker/timeline.hpp"

#include <gtest/gtest.h>

#include <random>

#include "host/engine/loop/run_loop.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "tests/support/support.hpp"

namespace tessera::host {
namespace {

const LoadedModel& ink_model() {
  static const LoadedModel model = load_unprobed(test::test_plugin_file("ink")).front();
  return model;
}

LoadedModel ink_without_saving() {
  static tessera_model table = ink_model().abi();
  table.extension = [](const tessera_model*, const char* name, uint32_t revision) -> const void* {
    const tessera_model& whole = ink_model().abi();
    return std::string(name) == TESSERA_EXT_STATE ? nullptr
                                                  : whole.extension(&whole, name, revision);
  };
  table.init = [](const tessera_model*, const tessera_setup* setup, tessera_instance** instance,
                  tessera_error* error) {
    return ink_model().abi().init(&ink_model().abi(), setup, instance, error);
  };
  return LoadedModel(&table);
}

Setup small_sheet() {
  return make_setup(ink_model().descriptor(), {.parameters = {{"size", "12"}}});
}

uint64_t hash_of_plain_run(const std::vector<Change>& changes, uint64_t steps,
                           const std::vector<Trigger>& triggers = {}) {
  WholeSimulation simulation(ink_model(), small_sheet());
  RunPlan plan{.steps = steps, .changes = changes, .triggers = triggers};
  std::erase_if(plan.changes, [steps](const Change& change) { return change.step > steps; });
  return RunLoop(simulation, plan).finish().hash;
}

std::vector<Trigger> thermostat() {
  return {{"total > 6", 0, true, {.set = {{"fade", "0.6"}}}},
          {"total < 4", 3, true, {.set = {{"fade", "0"}, {"drops", "2"}}}},
          {"total > 2", 9, false, {.paint = {{"ink", 1, 1, 8, 8, 1, 1}}}}};
}

void go_to(Timeline& timeline, uint64_t step) {
  timeline.approach(step);
  while (timeline.step() < step && !timeline.finished()) timeline.advance(step - timeline.step());
}

void do_something(Timeline& timeline, std::mt19937& random) {
  const auto below = [&](uint64_t limit) { return static_cast<int64_t>(random() % limit); };
  switch (below(8)) {
    case 0:
      return go_to(timeline, below(timeline.step() + 20));
    case 1:
      return void(timeline.edit({.set = {{"fade", std::to_string(below(9) / 10.0)}}}));
    case 2:
      return void(timeline.edit({.set = {{"drops", std::to_string(below(3))}}}));
    case 3:
      return void(timeline.edit({.paint = {{below(2) != 0 ? "ink" : "wall", below(12), below(12),
                                            below(12), below(12), 1, 1.0 * below(2)}}}));
    case 4:
      return void(timeline.take_snapshot(UINT64_MAX));
    case 5:
      if (below(6) == 0) timeline.forget_future();
      return;
    default:
      return go_to(timeline, timeline.step() + below(15));
  }
}

TEST(Timeline, AnySessionEqualsAPlainRunOfItsChanges) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const Change scheduled{.step = 25, .set = {{"drops", "5"}}, .source = "a file"};
    const std::vector<Trigger> triggers = seed % 3 == 0 ? std::vector<Trigger>() : thermostat();
    Timeline timeline(seed % 4 == 3 ? ink_without_saving() : ink_model(), small_sheet(),
                      Backend::cpu, History({scheduled}, 3000), {}, triggers);
    size_t most_firings = 0;
    for (int move = 0; move < 150; ++move) {
      do_something(timeline, random);
      ASSERT_EQ(timeline.simulation().hash(),
                hash_of_plain_run(timeline.history().changes(), timeline.step(), triggers))
          << "seed " << seed << ", move " << move;
      ASSERT_LE(timeline.history().snapshot_bytes(), 3000);
      for (const auto& steps : timeline.loop().trigger_log().fired)
        most_firings = std::max(most_firings, steps.size());
    }
    EXPECT_EQ(most_firings > 1, !triggers.empty()) << "seed " << seed;
  }
}

TEST(Timeline, GoingBackRestoresTheLiveValuesOfThatStep) {
  Timeline timeline(ink_model(), small_sheet(), Backend::cpu, History({}, 1 << 20));
  go_to(timeline, 5);
  ASSERT_TRUE(timeline.take_snapshot(UINT64_MAX));
  go_to(timeline, 10);
  timeline.edit({.set = {{"fade", "0.5"}}});
  timeline.approach(7);
  EXPECT_EQ(timeline.step(), 5);
  EXPECT_EQ(timeline.simulation().info().values[0].real, 0.05);
  go_to(timeline, 10);
  EXPECT_EQ(timeline.simulation().info().values[0].real, 0.5);
}

TEST(Timeline, ARefusedEditAndAnOversizedSnapshotLeaveNoTrace) {
  Timeline timeline(ink_model(), small_sheet(), Backend::cpu, History({}, 1 << 20));
  EXPECT_THROW(timeline.edit({.set = {{"fade", "0.95"}}}), Error);
  EXPECT_FALSE(timeline.take_snapshot(100));
  go_to(timeline, 9);
  EXPECT_TRUE(timeline.history().changes().empty());
  EXPECT_EQ(timeline.simulation().hash(), hash_of_plain_run({}, 9));
}

}  // namespace
}  // namespace tessera::host
