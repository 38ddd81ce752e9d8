// A plugin that was built for a released ABI must work with every later host.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "host/engine/bands/banded_simulation.hpp"
#include "host/runs/handover.hpp"
#include "host/worker/scenery.hpp"
#include "tests/support/model_run.hpp"

using NotePlace = void (*)(void* context, const char* name, uint64_t value, uint64_t bytes);
using ListPlaces = void(NotePlace note, void* context);
extern "C" ListPlaces frozen_layout_1_0, current_layout_1_0, frozen_layout_1_1, current_layout_1_1;

namespace tessera::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Layout = std::map<std::string, std::pair<uint64_t, uint64_t>>;

Layout layout_from(ListPlaces* list) {
  Layout layout;
  list(
      [](void* context, const char* name, uint64_t value, uint64_t bytes) {
        (*static_cast<Layout*>(context))[name] = {value, bytes};
      },
      &layout);
  return layout;
}

struct Abi {
  std::string release;
  ListPlaces* frozen;
  ListPlaces* current;
};

class FrozenAbi : public testing::TestWithParam<Abi> {};
INSTANTIATE_TEST_SUITE_P(Of, FrozenAbi,
                         testing::Values(Abi{"1_0", frozen_layout_1_0, current_layout_1_0},
                                         Abi{"1_1", frozen_layout_1_1, current_layout_1_1}),
                         [](const auto& abi) { return abi.param.release; });

TEST_P(FrozenAbi, NoMemberHasMovedAndNoConstantChanged) {
  const Layout frozen = layout_from(GetParam().frozen);
  EXPECT_GT(frozen.size(), 200U);
  EXPECT_THAT(layout_from(GetParam().current), testing::ContainerEq(frozen));
}

TEST_P(FrozenAbi, ItsPluginPassesTheCheck) {
  const host::ProcessResult result =
      run_tessera({"check", test_plugin_file("frozen_" + GetParam().release)});
  EXPECT_EQ(result.exit_status, 0) << result.output;
  EXPECT_THAT(result.output, HasSubstr("ok    state"));
}

TEST(PluginOf10, RunsFromTheCommandLine) {
  const TempFolder folder;
  copy_file(test_plugin_file("frozen_1_0"), folder / "carousel.so");
  const host::ProcessResult result =
      run_tessera({"run", "carousel", "--plugins", ".", "--preset", "quick", "--seed", "2",
                   "--replica", "3", "--every", "1", "--out", "out"},
                  folder.path());
  ASSERT_EQ(result.exit_status, 0) << result.errors;
  EXPECT_THAT(result.errors, HasSubstr("the ring is ready"));
  EXPECT_THAT(file_contents(folder / "out/series.csv"),
              HasSubstr("step,front\n0,230\n1,233\n2,236\n3,232\n4,235\n"));
}

TEST(PluginOf10, ItsExtensionsWork) {
  const ModelRun run(load_test_model(test_plugin_file("frozen_1_0")), {});
  run.write("cell", {1, 2, 3, 4, 5, 6, 7});
  const std::string saved = run.save();
  run.set_live({{"turn", "2"}});
  EXPECT_THAT(run.record(2).at("front"), ElementsAre(3, 5));
  run.load(saved, 0);
  EXPECT_THAT(run.field("cell"), ElementsAre(1, 2, 3, 4, 5, 6, 7));
}

class PluginOf11 : public testing::Test {
 protected:
  PluginOf11() { copy_file(file_, folder_ / "stack.so"); }

  /// All that it prints.
  std::string tessera(std::vector<std::string> arguments, int status = 0) {
    arguments.insert(arguments.end(), {"--plugins", "."});
    const host::ProcessResult result = run_tessera(arguments, folder_.path());
    EXPECT_EQ(result.exit_status, status) << result.errors;
    return result.output + result.errors;
  }

  [[nodiscard]] host::LoadedModel model_of(const std::string& kind) const {
    return host::load_unprobed(file_, {.model = kind, .source = {.text = text_of(kind)}});
  }

  static std::string text_of(const std::string& kind) { return "[model]\n# " + kind + "\n"; }

  /// The plugin's rule, written plainly.
  static std::vector<double> stepped(std::vector<double> cells, size_t row, int gain, int steps) {
    for (int step = 0; step < steps; ++step) {
      const std::vector<double> before = cells;
      const size_t count = cells.size();
      for (size_t i = 0; i < count; ++i) {
        const double mixed = before[(i + count - row) % count] + 2 * before[(i + row) % count];
        cells[i] = std::fmod(mixed + gain + step, 100);
      }
    }
    return cells;
  }

  const std::filesystem::path file_ = test_plugin_file("frozen_1_1");
  const TempFolder folder_;
};

TEST_F(PluginOf11, ItsVolumeIsWrittenSteppedAndRead) {
  const ModelRun run(load_test_model(file_), {{"width", "4"}, {"depth", "5"}, {"gain", "0.5"}});
  EXPECT_THAT(run->info().shape, ElementsAre(5, 3, 4));
  std::vector<double> cells(60);
  std::iota(cells.begin(), cells.end(), 0);
  run->write({.width = 4, .height = 3, .values = cells, .depth = 5});
  EXPECT_THAT(run.record(3).at("age"), ElementsAre(0.5, 1, 1.5));
  EXPECT_EQ(run.field("cell"), stepped(cells, 12, 50, 3));
}

TEST_F(PluginOf11, ItsBandsGetTheirMarginAndShortTripsKeptOrSliced) {
  const host::LoadedModel& model = load_test_model(file_);
  const host::Setup setup = make_setup(model.descriptor(), {});
  const ModelRun whole(model, {});
  std::vector<double> expected;
  whole->step(7, &expected);
  for (const bool kept : {true, false}) {
    auto instance = make_banded_instance(model, setup, nullptr);
    host::BandOptions options{.lanes = 1};
    if (!kept) options.memory_limit = band_layout(*instance).row_bytes * 100;
    host::BandedSimulation banded(std::move(instance), setup, options);
    EXPECT_EQ(banded.is_resident(), kept);
    EXPECT_EQ(banded.slices() > 1, !kept);
    std::vector<double> series;
    banded.step(7, &series);
    EXPECT_EQ(series, expected);
    EXPECT_EQ(banded.hash(), whole->hash());
    EXPECT_EQ(hash_of_fields(banded), hash_of_fields(whole.simulation()));
  }
}

TEST_F(PluginOf11, WhatItSaysOfItselfIsShown) {
  EXPECT_THAT(tessera({"describe", "stack"}),
              testing::AllOf(HasSubstr("It stands for every plugin of its time."),
                             HasSubstr("y component of slope"), HasSubstr("overlay")));
  folder_.write("edges.csv", "a,b\n");
  EXPECT_THAT(tessera({"run", "stack", "--set", "graph=edges.csv", "--json"}),
              testing::AllOf(HasSubstr("because it has no nodes"),
                             HasSubstr(R"("kernels":"loops")"), HasSubstr(R"("time":2.5)")));
  EXPECT_THAT(tessera({"run", "stack", "--steps", "until-finished"}, 2), HasSubstr("never"));
  EXPECT_THAT(tessera({"bench", "stack", "--threads", "1"}), HasSubstr("without --out"));
}

TEST_F(PluginOf11, ItsLanguageMakesOtherLatticesAndNamesMistakes) {
  EXPECT_EQ(ModelRun(model_of("hexagons"), {})->info().lattice, host::Lattice::hexagonal);
  EXPECT_EQ(ModelRun(model_of("line"), {})->info().lattice, host::Lattice::line);
  folder_.write("odd.toml", text_of("spheres"));
  EXPECT_THAT(tessera({"run", "odd.toml"}, 2), HasSubstr("odd.toml:2:3: no such kind"));
}

TEST_F(PluginOf11, ItsNetworkGetsNamesInItsTable) {
  folder_.write("net.toml", text_of("network"));
  folder_.write("edges.csv", "source,target\nann,bob\nbob,cy\n");
  tessera({"run", "net.toml", "--set", "graph=edges.csv", "--steps", "0", "--out", "out"});
  EXPECT_EQ(file_contents(folder_ / "out/nodes.csv"),
            "id,cell,odd,rise,peer\nann,1,uneven,-7,bob\nbob,8,even,14,cy\ncy,15,uneven,-7,ann\n");
}

TEST_F(PluginOf11, ItLearnsWhereItsInputLies) {
  folder_.write("line.toml", text_of("line"));
  folder_.write("map.asc", "ncols 3\nnrows 1\nxllcorner 50\nyllcorner 70\ncellsize 10\n4 5 6\n");
  EXPECT_THAT(tessera({"run", "line.toml", "--input", "cell=map.asc"}),
              HasSubstr("it lies at 50, 80, in cells of 10 by 10"));
}

TEST_F(PluginOf11, ItTakesOverARunAtItsStepAndTime) {
  const ModelRun former(model_of("hexagons"), {}, {.seed = 5});
  const ModelRun next(model_of("hexagons"), {});
  former->step(3);
  hand_over(former.simulation(), next.simulation());
  EXPECT_EQ(next.record(2), former.record(2));
  EXPECT_EQ(next.field("cell"), former.field("cell"));
}

TEST_F(PluginOf11, ItsSceneReachesTheWindow) {
  const ModelRun run(model_of("network"), {});
  const auto scene = scene_of(run.simulation());
  EXPECT_EQ(scene.cell_width, 30);
  EXPECT_THAT(scene.arrows, ElementsAre(testing::FieldsAre("drift", 25, -1, "m/s")));
  EXPECT_THAT(scene.codes, ElementsAre(testing::FieldsAre("cell", 50, 99, "high", 0x123456)));
  EXPECT_THAT(network_of(run.simulation()).value().targets, ElementsAre(1, 2, 0));
}

}  // namespace
}  // namespace tessera::test
