// Batches, series, state, live parameters, views, inputs and limits.
#include <gmock/gmock.h>

#include <chrono>
#include <thread>

#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "trial.hpp"

namespace percolation::test {
namespace {

using tessera::test::refusal;
using testing::AllOf;
using testing::HasSubstr;

using PercolationRuns = OnBackend;
TESSERA_ON_BOTH_BACKENDS(PercolationRuns);

TEST_P(PercolationRuns, DoNotDependOnBatchesOrThreads) {
  constexpr int kTotal = 600;
  Trial reference("cpu", {.width = 150, .height = 70, .samples = kTotal});
  reference->step(1);
  for (const int samples : {1, 3, 40, kTotal}) {
    for (const unsigned threads : {1U, 3U}) {
      Trial trial = start({.width = 150, .height = 70, .samples = samples, .threads = threads});
      const int steps = kTotal / samples;
      trial->step(steps / 3);
      EXPECT_EQ(trial.hash_after(steps - steps / 3), reference->hash());
      EXPECT_EQ(trial.save(), reference.save());
      EXPECT_EQ(trial->reduce(false).scalars, reference->reduce(false).scalars);
      EXPECT_TRUE(trial.field("clusters") == reference.field("clusters"));
    }
  }
}

TEST_P(PercolationRuns, TakeAStepOfSeveralBatchesInBoundedMemory) {
  Trial one_step = start({.width = 2, .samples = 2400000, .threads = 2});
  Trial many_steps = start({.width = 2, .samples = 1000, .threads = 2});
  std::vector<double> series;
  one_step->step(1, &series);
  EXPECT_EQ(one_step->hash(), many_steps.hash_after(2400));
  EXPECT_EQ(series, many_steps->reduce(false).scalars);
  EXPECT_LT(one_step->instance().refresh_info().memory_bytes, 64U << 20);
}

TEST_P(PercolationRuns, DifferBySeedAndReplica) {
  const std::uint64_t first = start({.width = 50}).hash_after(1);
  EXPECT_NE(start({.width = 50, .seed = 2}).hash_after(1), first);
  EXPECT_NE(start({.width = 50, .replica = 1}).hash_after(1), first);
}

TEST_P(PercolationRuns, GiveTheSeriesThatSingleStepsGive) {
  for (const int samples : {1, 7, 300}) {
    const Options options{.width = 40, .samples = samples, .threads = 2};
    std::vector<double> series;
    start(options)->step(50, &series);
    std::vector<double> expected;
    Trial singly = start(options);
    for (int step = 0; step < 50; ++step) {
      singly->step(1);
      for (const double value : singly->reduce(false).scalars) expected.push_back(value);
    }
    EXPECT_EQ(series, expected);
  }
}

TEST_P(PercolationRuns, ShowTheFirstSampleAtStepZero) {
  Trial trial = start({.width = 50});
  EXPECT_THAT(trial->reduce(false).scalars, testing::Each(0));
  EXPECT_EQ(trial->info().fields[trial->info().shown_field()].name, "spanning");
  const std::vector<double> before = trial.field("clusters");
  trial->step(1);
  EXPECT_EQ(trial.field("clusters"), before);
  trial->step(1);
  EXPECT_NE(trial.field("clusters"), before);
}

TEST_P(PercolationRuns, RenderAnyViewport) {
  Trial trial = start({.width = 100, .height = 80});
  const std::vector<double> labels = trial.field("clusters");
  for (const std::uint64_t pixels : {7, 60, 130}) {
    const std::vector<double> shown = trial.render({1, 35, 20, 60, 45, pixels, 9});
    for (std::uint64_t pixel = 0; pixel < shown.size(); ++pixel) {
      const std::uint64_t y = 20 + pixel / pixels * 5;
      EXPECT_EQ(shown[pixel], labels[y * 100 + 35 + pixel % pixels * 60 / pixels]);
    }
  }
}

TEST_P(PercolationRuns, RenderSlicesAndReducedVolumes) {
  Trial trial = start({40, 30, 20, kCubicKinds[1]});
  EXPECT_THAT(trial->info().shape, testing::ElementsAre(20, 30, 40));
  for (const char* name : {"clusters", "bonds"}) {
    const std::vector<double> cells = trial.field(name);
    const std::size_t field = trial.field_index(name);
    const auto picture = TESSERA_VIEW_PICTURE;
    for (const host::View& view : {host::View{field, 0, 0, 40, 30, 40, 30, picture, 19, 1, 1},
                                   host::View{field, 0, 7, 40, 1, 40, 1, picture, 0, 20, 20},
                                   host::View{field, 33, 0, 1, 30, 1, 30, picture, 0, 20, 20},
                                   host::View{field, 3, 2, 35, 27, 8, 50, picture, 4, 15, 6}}) {
      std::vector<double> expected;
      for (std::uint64_t pixel = 0; pixel < view.pixel_count(); ++pixel) {
        const std::uint64_t row = pixel / view.pixels_x;
        const std::uint64_t x = view.x + pixel % view.pixels_x * view.width / view.pixels_x;
        const std::uint64_t y = view.y + row % view.pixels_y * view.height / view.pixels_y;
        const std::uint64_t z = view.z + row / view.pixels_y * view.depth / view.pixels_z;
        expected.push_back(cells[(z * 30 + y) * 40 + x]);
      }
      EXPECT_EQ(trial.render(view), expected);
    }
  }
}

TEST_P(PercolationRuns, OfVolumesResumeAndGiveASeries) {
  const Options options{.width = 12, .kind = kCubicKinds[0], .samples = 50};
  Trial saved("cpu", options);
  saved->step(3);
  Trial resumed = start(options);
  resumed.load(saved.save(), 3);
  EXPECT_GT(resumed["r_and"], 0);
  EXPECT_EQ(resumed.record(4), saved.record(4));
  EXPECT_EQ(resumed->hash(), saved->hash());
  EXPECT_EQ(resumed.record(2)["r_back"].back(), saved.record(2)["r_back"].back());
  EXPECT_EQ(resumed.record(2)["samples_done"], (std::vector<double>{500, 550}));

  Trial deeper = start({12, 12, 13, kCubicKinds[0]});
  EXPECT_THAT(refusal([&] { deeper.load(saved.save(), 3); }), HasSubstr("depth"));
  Trial flat = start({.width = 12});
  EXPECT_THAT(refusal([&] { flat.load(saved.save(), 3); }), HasSubstr("lattice"));
}

TEST_P(PercolationRuns, SizeAVolumeFromWhatIsGiven) {
  using tessera::test::ModelRun;
  const auto run = [this](const tessera::test::Settings& settings) {
    return ModelRun(model(), settings, options());
  };
  EXPECT_THAT(run({{"lattice", "cubic"}})->info().shape, testing::ElementsAre(64, 64, 64));
  EXPECT_THAT(run({{"lattice", "cubic"}, {"size", "9"}})->info().shape,
              testing::ElementsAre(9, 9, 9));
  EXPECT_THAT(run({{"lattice", "cubic"}, {"height", "9"}})->info().shape,
              testing::ElementsAre(64, 9, 64));
  EXPECT_THAT(run({{"size", "9"}})->info().shape, testing::ElementsAre(9, 9));
}

TEST_P(PercolationRuns, TakeAScannedVolumeAsCubic) {
  Options scan = analysing({kCubicKinds[0], 2, 1, {255, 0, 255, 0, 255, 255}, "pore", 3});
  const tessera::test::ModelRun run(model(), {}, options({.inputs = scan.inputs}));
  EXPECT_THAT(run->info().shape, testing::ElementsAre(3, 1, 2));
  EXPECT_EQ(run.observe("r_back"), 1);
  EXPECT_THAT(run.field("bonds"), testing::ElementsAre(0, 0, 4, 0, 4, 1));
  scan.kind = {};
  EXPECT_THAT(refusal([&] { start(scan); }), HasSubstr("needs lattice=cubic"));
}

TEST_P(PercolationRuns, ResumeFromAStateOfTheCpu) {
  const Options options{.width = 70, .samples = 5};
  Trial saved("cpu", options);
  saved->step(3);
  Trial resumed = start(options);
  EXPECT_NE(resumed.field("clusters"), saved.field("clusters"));
  resumed.load(saved.save(), 3);
  EXPECT_EQ(resumed.field("clusters"), saved.field("clusters"));
  EXPECT_EQ(resumed.hash_after(2), saved.hash_after(2));

  Trial other = start({.width = 71, .height = 70});
  const std::uint64_t hash = other.hash_after(1);
  EXPECT_THAT(refusal([&] { other.load(saved.save(), 3); }), HasSubstr("width"));
  EXPECT_EQ(other->hash(), hash);
  Trial torus = start({.width = 70, .kind = Kind{}.wrapping()});
  EXPECT_THAT(refusal([&] { torus.load(saved.save(), 3); }), HasSubstr("lattice"));
}

TEST_P(PercolationRuns, StartTheirMeansAfreshAtANewChance) {
  Trial trial = start({.p = 0.25, .samples = 10});
  trial->step(2);
  trial.set_live({{"p", "0.25"}});
  trial.set_live({{"samples", "4"}});
  trial->step(1);
  EXPECT_EQ(trial["samples_done"], 24);
  trial.set_live({{"p", "1"}});
  trial->step(2);
  EXPECT_EQ(trial["samples_done"], 8);
  EXPECT_EQ(trial["largest"], 16 * 16);
  EXPECT_EQ(trial["largest_stderr"], 0);
}

TEST_P(PercolationRuns, OnlyGainSitesAsTheChanceRises) {
  const Picture fewer = start({.width = 90, .p = 0.3}).latest_sample();
  const Picture more = start({.width = 90, .p = 0.31}).latest_sample();
  EXPECT_NE(fewer.cells, more.cells);
  EXPECT_THAT(fewer.cells, testing::Pointwise(testing::Le(), more.cells));
}

TEST_P(PercolationRuns, StopAtAWholeStepWhenCancelled) {
  std::atomic<bool> cancel = false;
  Trial trial = start({.width = 512, .samples = 2, .threads = 2, .cancel = &cancel});
  const std::uint64_t hash = trial.hash_after(1);
  trial.set_live({{"samples", "100000000"}});
  std::thread canceller([&cancel] {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    cancel = true;
  });
  const host::StepOutcome outcome = trial->step(1);
  canceller.join();
  EXPECT_TRUE(outcome.cancelled);
  EXPECT_EQ(outcome.steps, 0U);
  EXPECT_EQ(trial->hash(), hash);

  cancel = false;
  trial.set_live({{"samples", "2"}});
  EXPECT_EQ(trial.hash_after(1), start({.width = 512, .samples = 4}).hash_after(1));
}

TEST_P(PercolationRuns, AnalyseAPictureOnce) {
  Trial trial = start(analysing({{}, 3, 2, {5, 9, 1, 2, 0, 1}}));  // 9 is "no data"
  EXPECT_TRUE(trial->step(10).finished);
  EXPECT_EQ(trial["samples_done"], 1);
  EXPECT_THAT(trial->info().shape, testing::ElementsAre(2, 3));
  EXPECT_THAT(trial.field("clusters"), testing::ElementsAre(1, 0, 3, 1, 0, 3));
  EXPECT_THAT(trial.field("bonds"), testing::ElementsAre(0, 0, 0, 2, 0, 2));
}

TEST_P(PercolationRuns, RefuseInputsThatDoNotFit) {
  Options sites = analysing({{}, 2, 1, {1, 0}});
  sites.kind.bonds = true;
  EXPECT_THAT(refusal([&] { start(sites); }), HasSubstr("kind=site"));
  Options bonds = analysing({{false, true}, 2, 1, {0, 8}});
  EXPECT_THAT(refusal([&] { start(bonds); }), AllOf(HasSubstr("1,0"), HasSubstr("0 to 7")));
  bonds.kind.bonds = false;
  EXPECT_THAT(refusal([&] { start(bonds); }), HasSubstr("kind=bond"));
}

TEST_P(PercolationRuns, RefuseValuesWithTheirRange) {
  const auto refused = [](const Options& options) { return refusal([&] { start(options); }); };
  EXPECT_THAT(refused({.p = 1.5}), HasSubstr("0 to 1"));
  EXPECT_THAT(refused({.width = 0, .height = 4, .depth = 4}),
              AllOf(HasSubstr("width"), HasSubstr("1 to 16777216")));
  EXPECT_THAT(refused({.width = 6, .height = 5, .kind = kHoneycombKinds[0].wrapping()}),
              HasSubstr("even width and height"));
  EXPECT_THAT(
      refused(
          {.width = 32, .height = 1 << 16, .depth = 1 << 15, .kind = kCubicKinds[0].wrapping()}),
      HasSubstr("on its sides"));
  EXPECT_THAT(refused({.samples = 0}), AllOf(HasSubstr("samples"), HasSubstr("1 to ")));
  EXPECT_THAT(refused({.width = 300000}), HasSubstr("1 to 68719476736"));
  for (const int side : {4097, 1 << 24}) {
    EXPECT_THAT(refused({.width = side, .kind = kCubicKinds[0]}), HasSubstr("4096 x 4096 x 4096"));
  }
}

TEST_P(PercolationRuns, RefuseAVolumeWithTheMemoryThatItNeeds) {
  if (host::free_memory() > 512ULL << 30) GTEST_SKIP() << "the largest volume may fit here";
  // The CPU's fast path would need only a few layers.
  const Options largest{.width = 4096, .kind = kCubicKinds[1], .plain = GetParam() == "cpu"};
  EXPECT_THAT(refusal([&] { start(largest); }), AllOf(HasSubstr(" GiB"), HasSubstr("memory")));
}

TEST(PercolationPresets, SitAtTheirThresholds) {
  const host::ModelDescriptor& described = model().descriptor();
  for (const Kind kind : all_kinds()) {
    const host::Values values =
        host::resolve_values(described, kind.lattice() + "-" + kind.name(), {});
    const auto text = [&](const char* name) {
      const std::size_t index = host::index_of(described.parameters, name).value();
      return host::format_value(described.parameters[index], values[index]);
    };
    EXPECT_EQ(text("lattice"), kind.lattice());
    EXPECT_EQ(text("kind"), kind.name());
    EXPECT_EQ(text("p"), host::format_number(kind.threshold()));
  }
}

}  // namespace
}  // namespace percolation::test
