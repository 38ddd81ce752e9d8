#include "host/worker/protocol/history.hpp"

#include <gmock/gmock.h>

#include "host/engine/loop/chunk_sizer.hpp"
#include "host/worker/protocol/pacing.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;

template <typename Item>
std::vector<uint64_t> steps_of(const std::vector<Item>& items) {
  std::vector<uint64_t> steps;
  steps.reserve(items.size());
  for (const Item& item : items) steps.push_back(item.step);
  return steps;
}

TEST(History, AnEditDropsLaterEditsAndSnapshotsButNotTheFilesChanges) {
  History history({{.step = 50, .source = "run.toml, line 9"}}, 1000);
  history.record({10});
  history.keep({.step = 20, .changes = 1});
  history.record({30});
  history.keep({.step = 40, .changes = 2});
  history.record({20});
  EXPECT_THAT(steps_of(history.changes()), ElementsAre(10, 20, 50));
  EXPECT_THAT(steps_of(history.snapshots()), ElementsAre(20));

  history.forget_after(10);
  EXPECT_THAT(steps_of(history.changes()), ElementsAre(10));
  EXPECT_TRUE(history.snapshots().empty());
}

TEST(History, FallingBackDropsTheEditsThatTheSnapshotLacks) {
  History history({}, 1000);
  history.record({20});
  history.keep({.step = 20, .changes = 1});
  history.record({20});
  history.record({25});
  EXPECT_EQ(history.fall_back(30), 20);
  EXPECT_THAT(steps_of(history.changes()), ElementsAre(20));
}

TEST(History, SnapshotsStayWithinTheBudgetAndEvenlySpread) {
  History history({}, 1000);
  constexpr uint64_t last = 10'000;
  for (uint64_t step = 1; step <= last; ++step) {
    history.keep({.step = step, .bytes = 100});
    ASSERT_LE(history.snapshot_bytes(), 1000);
  }
  ASSERT_EQ(history.snapshots().size(), 10);
  uint64_t before = 0;
  for (const Snapshot& snapshot : history.snapshots()) {
    EXPECT_LE(snapshot.step - std::exchange(before, snapshot.step), 2 * last / 9);
  }
  EXPECT_EQ(before, last);
}

TEST(History, TheOriginOutlastsAllOthers) {
  History history({}, 1000);
  history.keep({.step = 3});
  history.keep({.step = 7, .is_origin = true});
  history.keep({.step = 7});
  for (uint64_t step = 8; step < 500; ++step) history.keep({.step = step});
  EXPECT_EQ(history.first_step(), 7);
  EXPECT_EQ(history.snapshots().size(), History::most_snapshots);
}

TEST(Pacing, TheMetronomeKeepsItsSpeed) {
  for (const double speed : {1.0, 30.0, 60.0, 5000.0}) {
    Metronome metronome;
    Instant time(Seconds(100));
    metronome.start(speed, time);
    double steps = 0;
    for (; time < Instant(Seconds(120)); time += Seconds(0.001)) {
      if (const uint64_t due = metronome.due(time)) {
        metronome.spend(due, time);
        steps += due;
      }
    }
    EXPECT_NEAR(steps, 20 * speed, 1 + speed / 30) << speed;
  }
}

TEST(Pacing, ALateRunDoesNotHurry) {
  Metronome metronome;
  metronome.start(100, Instant());
  EXPECT_LE(metronome.due(Instant(Seconds(60))), 26);
}

TEST(Pacing, ChunksFillAFrameInWholePasses) {
  const auto settled = [](double seconds_a_step) {
    ChunkSizer sizer(frame_time);
    for (int call = 0; call < 20; ++call) {
      sizer.record(sizer.steps(), Seconds(seconds_a_step * sizer.steps()));
    }
    return sizer.steps();
  };
  EXPECT_EQ(settled(1), 1);
  EXPECT_EQ(settled(0.005), 16);
  EXPECT_EQ(settled(0.0001), 160);
}

TEST(Pacing, AChoreKeepsToItsShare) {
  TimeShare share;
  Instant time;
  Seconds spent(0);
  while (time < Instant(Seconds(100))) {
    if (share.allows(time)) {
      share.spend(time, Seconds(0.004), 0.05, frame_time);
      spent += Seconds(0.004);
    }
    time += Seconds(0.001);
  }
  EXPECT_NEAR(spent.count(), 5, 0.1);
}

}  // namespace
}  // namespace tessera::host
