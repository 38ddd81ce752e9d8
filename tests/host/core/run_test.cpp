#include "host/runs/run.hpp"

#include <malloc.h>

#include <cmath>
#include <csignal>
#include <future>

#include "host/results/checkpoint/checkpoint.hpp"
#include "host/results/output_folder.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

// Inside a test, `Run` is a member of testing::Test.
using HostRun = Run;

RunSpec noisy_counter(uint64_t seed) {
  return {.parameters = settings_from({"noisy=true", "size=40"}), .steps = 300, .seed = seed};
}

Machine on_the_cpu() { return {.backend = Backend::cpu}; }

TEST(Run, TellsHowFarItsLargeFilesHaveGot) {
  const test::TempFolder place;
  OutputFolder folder(place / "out", OutputFolder::Claim::empty);
  std::map<std::string, std::pair<uint64_t, uint64_t>> last;
  folder.watch_writing([&](std::string_view name, uint64_t bytes, uint64_t total) {
    last[std::string(name)] = {bytes, total};
  });
  HostRun run(test_model(), noisy_counter(1), on_the_cpu());
  run.record(folder);
  (void)run.finish();
  const uint64_t cell_bytes = sizeof(int32_t) * 40 * 40;
  EXPECT_GE(last["fields.h5"].first, cell_bytes);
  EXPECT_EQ(last["fields.h5"].first, last["fields.h5"].second);
  EXPECT_GT(last["checkpoint.h5"].first, cell_bytes);
}

TEST(Run, TwoGoSideBySideAsEachDoesAlone) {
  const auto alone = [](uint64_t seed) {
    return HostRun(test_model(), noisy_counter(seed), on_the_cpu()).finish().hash;
  };
  const std::array expected{alone(1), alone(2)};
  ASSERT_NE(expected[0], expected[1]);

  HostRun first(test_model(), noisy_counter(1), on_the_cpu());
  HostRun second(test_model(), noisy_counter(2), on_the_cpu());
  for (uint64_t steps = 0; steps < 15; ++steps) {
    first.advance(steps);
    second.advance(14 - steps);
  }
  auto other_thread = std::async(std::launch::async, [&] { return second.finish().hash; });
  EXPECT_EQ(first.finish().hash, expected[0]);
  EXPECT_EQ(other_thread.get(), expected[1]);
}

TEST(Run, TenThousandLeakNoMemoryDescriptorOrThread) {
  const auto make_and_destroy = [](int runs) {
    for (int made = 0; made < runs; ++made) {
      const LoadedModel model = load_unprobed(test::test_plugin_file("counter")).front();
      HostRun run(model, {.steps = 3, .average_from = 1}, on_the_cpu());
      ASSERT_EQ(run.finish().observation.scalars[0], 3 * 24);
    }
  };
  const auto count = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  make_and_destroy(200);
  const auto descriptors_before = count("/proc/self/fd");
  const auto threads_before = count("/proc/self/task");
  const size_t bytes_before = mallinfo2().uordblks;
  make_and_destroy(10'000);
  EXPECT_EQ(count("/proc/self/fd"), descriptors_before);
  EXPECT_LE(count("/proc/self/task"), threads_before + 2 * ThreadPool().size());
  EXPECT_LT(mallinfo2().uordblks, bytes_before + 10'000 * 16) << "the least block is 32 bytes";
}

TEST(Run, PrintsNothingAndLeavesSignalsAlone) {
  const TempFolder folder;
  testing::internal::CaptureStderr();
  testing::internal::CaptureStdout();
  HostRun run(test_model(), {.parameters = settings_from({"label=hello"})}, on_the_cpu());
  run.advance(3);
  run.save(folder / "saved");
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(std::signal(SIGTERM, SIG_DFL), SIG_DFL);
}

TEST(Run, IsReadWrittenChangedSavedAndRestored) {
  const TempFolder folder;
  HostRun run(test_model(), {.parameters = settings_from({"width=2", "height=1"})}, on_the_cpu());
  run.advance(4);
  run.write("count", {100, NAN});
  run.change({.set = settings_from({"rate=3"})});
  run.advance(2);
  EXPECT_THAT(run.read("count"), ElementsAre(106, 10));
  EXPECT_EQ(run.observe().scalars[0], 116);
  EXPECT_THAT(refusal([&] { (void)run.read("cuont"); }), HasSubstr("did you mean 'count'?"));
  run.save(folder / "saved");
  EXPECT_THAT(refusal([&] { run.save(folder / "saved"); }), HasSubstr("already holds results"));

  const Checkpoint checkpoint(folder / "saved/checkpoint.h5");
  HostRun again(test_model(), checkpoint.spec(), on_the_cpu());
  again.restore(checkpoint);
  again.advance(1);
  EXPECT_EQ(again.steps_done(), 7);
  EXPECT_THAT(again.read("count"), ElementsAre(109, 13));
}

}  // namespace

}  // namespace tessera::host
