#include <cstring>
#include <mutex>
#include <random>
#include <set>

#include "host/engine/simulation/changes.hpp"
#include "host/engine/simulation/gpu.hpp"
#include "host/formats/pictures/picture.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

TEST(Simulation, ASeriesIsTheSameWithAndWithoutTheExtension) {
  for (const char* name : {"counter", "bare"}) {
    WholeSimulation simulation = simulate({"gain=2", "limit=3"}, name);
    std::vector<double> series;
    const StepOutcome outcome = simulation.step(10, &series);
    EXPECT_THAT(series, ElementsAre(24, 2, 48, 4, 72, 6)) << name;
    EXPECT_TRUE(outcome.finished);
    EXPECT_EQ(simulation.steps_done(), 3);
  }
}

TEST(Simulation, ACoreOnlyModelGetsTheHashOfItsFields) {
  // Rows this long are rendered in pieces.
  constexpr uint64_t width = (1 << 20) + 3;
  WholeSimulation simulation = simulate({"height=2", "width=" + std::to_string(width)}, "bare");
  simulation.step(2);
  uint64_t expected = 0;
  for (uint64_t cell = 0; cell < 2 * width; ++cell) {
    expected += tessera_hash_term(0, cell, 2) + tessera_hash_term(1, cell, 0) +
                tessera_hash_term(2, cell, 0xffffffff);
  }
  EXPECT_EQ(simulation.hash(), expected);
}

TEST(Simulation, ASavedStateGoesOnAsTheOriginal) {
  WholeSimulation original = simulate({"noisy=true"});
  original.step(4);
  std::vector<std::byte> saved;
  original.save([&](auto bytes) { saved.insert(saved.end(), bytes.begin(), bytes.end()); });
  WholeSimulation copy = simulate({"noisy=true"});
  size_t position = 0;
  copy.load(
      [&](auto bytes) {
        std::memcpy(bytes.data(), &saved.at(position), bytes.size());
        position += bytes.size();
      },
      4);
  original.step(3);
  copy.step(3);
  EXPECT_EQ(copy.hash(), original.hash());
  EXPECT_EQ(copy.steps_done(), 7);
  EXPECT_EQ(
      refusal([&] { copy.save([](auto) { throw failure("disk full"); }); }, Error::Kind::failure),
      "disk full");
}

TEST(Simulation, WhatAModelCannotDoIsSaidPlainly) {
  WholeSimulation bare = simulate({}, "bare");
  EXPECT_THAT(refusal([&] { bare.save({}); }), HasSubstr("lacks the extension tessera.state"));
  EXPECT_THAT(refusal([&] { bare.render({0, 3, 0, 4, 1}, nullptr); }), HasSubstr("do not lie in"));
  EXPECT_THAT(refusal([] { simulate({"fault=stalls"}).step(9); }, Error::Kind::failure),
              HasSubstr("asked for 9 steps, and reports steps_done = 5"));
}

TEST(Simulation, ARefusedChangeLeavesTheValuesAlone) {
  WholeSimulation simulation = simulate();
  const auto change = [&](const std::string& text) {
    apply_change(simulation, {.set = settings_from({text})});
  };
  change("rate=2");
  EXPECT_THAT(refusal([&] { change("rate=7"); }), HasSubstr("unlucky"));
  EXPECT_THAT(refusal([&] { change("size=7"); }),
              HasSubstr("cannot change during a run; these can: rate"));
  EXPECT_EQ(simulation.info().values[2].integer, 2);
}

TEST(Simulation, PicturesGiveSharesToRealFieldsAndLevelsToIntegerOnes) {
  const TempFolder folder;
  write_png(folder / "grey.png", {2, 1, {51, 51, 51, 255, 255, 255}});
  RunSpec spec;
  spec.set_input("count", folder / "grey.png");
  spec.set_input("level", folder / "grey.png");
  const host::Setup setup = make_setup(test_model().descriptor(), spec);
  WholeSimulation simulation(test_model(), setup);
  EXPECT_THAT(values_of(simulation, 0), ElementsAre(51, 255));
  EXPECT_THAT(values_of(simulation, 1), ElementsAre(0.2F, 1));

  remove(folder / "grey.png");
  EXPECT_EQ(WholeSimulation(test_model(), setup).hash(), simulation.hash()) << "it is decoded once";
}

double distance_to(const Stroke& stroke, double x, double y) {
  const double dx = stroke.to_x - stroke.x;
  const double dy = stroke.to_y - stroke.y;
  const double length = std::max(dx * dx + dy * dy, 1e-9);
  const double share = std::clamp(((x - stroke.x) * dx + (y - stroke.y) * dy) / length, 0.0, 1.0);
  return std::hypot(x - stroke.x - share * dx, y - stroke.y - share * dy);
}

TEST(Strokes, PaintTheCellsWithinTheirRadius) {
  constexpr int width = 2100;
  constexpr int height = 9;
  std::mt19937 random(2);
  const auto around = [&](int size) { return static_cast<int64_t>(random() % (size + 20)) - 10; };
  for (int trial = 0; trial < 40; ++trial) {
    Stroke stroke{"count",
                  around(width),
                  around(height),
                  around(width),
                  around(height),
                  0.7071 + static_cast<double>(random() % 8),
                  3};
    if (trial % 2 == 0) std::tie(stroke.to_x, stroke.to_y) = std::pair(stroke.x, stroke.y);
    WholeSimulation simulation = simulate({"width=2100", "height=9"});
    apply_change(simulation, {.paint = {stroke}});
    const std::vector<double> cells = values_of(simulation);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        ASSERT_EQ(cells[y * width + x], distance_to(stroke, x, y) <= stroke.radius ? 3 : 0)
            << "trial " << trial << " at " << x << ", " << y;
      }
    }
  }
}

TEST(Strokes, RadiusZeroIsOneCellWide) {
  WholeSimulation simulation = simulate({"size=3"});
  apply_change(simulation,
               {.paint = {{"count", 0, 0, 2, 2, 0, 1}, {.field = "count", .x = 2, .value = 2}}});
  EXPECT_THAT(values_of(simulation), ElementsAre(1, 0, 2, 0, 1, 0, 0, 0, 1));
}

TEST(ThreadPool, NestedWorkStaysWithinItsThreads) {
  for (const unsigned threads : {1U, 3U}) {
    ThreadPool pool(threads);
    std::mutex mutex;
    unsigned busy = 0;
    unsigned most_busy = 0;
    std::set<uint64_t> done;
    pool.for_each(6, [&](uint64_t outer) {
      pool.for_each(10, [&](uint64_t inner) {
        std::unique_lock lock(mutex);
        most_busy = std::max(most_busy, ++busy);
        done.insert(outer * 10 + inner);
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        lock.lock();
        --busy;
      });
    });
    EXPECT_EQ(done.size(), 60);
    EXPECT_LE(most_busy, threads);
  }
}

TEST(CudaDriver, TellsOfTheDevice) {
  TESSERA_NEEDS_GPU();
  ASSERT_EQ(survey_gpus().why_none, "");
  EXPECT_NE(survey_gpus().names.at(0), "");
  EXPECT_GT(gpu_free_memory(0), 0);
  EXPECT_GT(gpu_copy_bandwidth(0), 0);
}

}  // namespace
}  // namespace tessera::host
