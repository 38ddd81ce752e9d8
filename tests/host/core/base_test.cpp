#include <csignal>

#include <future>

#include "host/base/backlog.hpp"
#include "host/base/control_groups.hpp"
#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

constexpr Seconds ample_time(120);

TEST(Process, PassesMoreThanAPipeHoldsBothWays) {
  const std::string text(1 << 20, 'x');
  const ProcessResult result = run_process({{"cat"}}, ample_time, text);
  EXPECT_TRUE(result.succeeded());
  EXPECT_TRUE(result.output == text);
}

TEST(Process, KeepsArgumentsAsText) {
  EXPECT_EQ(run_process({{"printf", "%s", "$HOME; `x` *"}}, ample_time).output, "$HOME; `x` *");
}

TEST(Process, SetsTheFolderAndTheEnvironment) {
  const TempFolder folder;
  const ProcessResult result = run_process(
      {{"sh", "-c", "pwd; echo $A-$HOME >&2; exit 3"}, folder.path(), {"A=1", "HOME"}}, ample_time);
  EXPECT_EQ(result.output, folder.path().string() + "\n");
  EXPECT_EQ(result.errors, "1-\n");
  EXPECT_EQ(result.ending(), "exited with status 3");
}

TEST(Process, IsKilledAtItsTimeLimit) {
  const ProcessResult result = run_process({{"sleep", "1000"}}, Seconds(0.05));
  EXPECT_TRUE(result.timed_out);
  EXPECT_EQ(result.signal, SIGKILL);
}

TEST(Process, WritingToOneThatHasGoneFailsWithoutASignal) {
  ChildProcess child({{"true"}});
  EXPECT_FALSE(child.write(std::string(1 << 20, 'x')));
}

TEST(Process, AMissingProgramIsNamed) {
  EXPECT_FALSE(find_program("no-such-program"));
  EXPECT_THAT(refusal([] { run_process({{"no-such-program"}}, ample_time); }, Error::Kind::failure),
              HasSubstr("cannot start no-such-program"));
}

TEST(Names, SuggestsTheNearestOrListsAll) {
  const Words names{"density", "tree_color", "du", "dv"};
  EXPECT_EQ(suggest("densty", names), "did you mean 'density'?");
  EXPECT_EQ(suggest("DESNITY", names), "did you mean 'density'?");
  EXPECT_EQ(suggest("tree-colour", names), "did you mean 'tree_color'?");
  EXPECT_EQ(suggest("color", names), "did you mean 'tree_color'?");
  EXPECT_EQ(suggest("wind", names), "choose from density, tree_color, du, dv");
}

TEST(Memory, TheTightestControlGroupBinds) {
  const TempFolder root;
  root.write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 800 kB\n");
  EXPECT_EQ(free_memory(root.path()), 800 * 1024);

  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.current", "3000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 2300\ninactive_file 500\nactive_file 200\n");
  EXPECT_EQ(free_memory(root.path()), 2700);

  root.write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000\n");
  root.write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "400\n");
  EXPECT_EQ(free_memory(root.path()), 600);
}

TEST(Cores, AContainersQuotaBinds) {
  const TempFolder root;
  EXPECT_EQ(cores_within_quota(64, root.path()), 64);

  root.write("proc/self/cgroup", "0::/pod/box\n");
  root.write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  EXPECT_EQ(cores_within_quota(64, root.path()), 64);
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(cores_within_quota(64, root.path()), 3);
  EXPECT_EQ(cores_within_quota(2, root.path()), 2);

  // Docker mounts a container's own group at the top, though /proc names it in full.
  root.write("proc/self/cgroup", "6:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores_within_quota(64, root.path()), 64);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "20000\n");
  EXPECT_EQ(cores_within_quota(64, root.path()), 1);
}

TEST(Memory, ARefusalSaysHowMuchIsNeeded) {
  EXPECT_THAT(refusal([] { require_memory(uint64_t{3} << 49, "the grid"); }),
              HasSubstr("the grid needs 1.5 PiB"));
}

TEST(Backlog, KeepsTheOrderAndHoldsNoMoreThanItMay) {
  constexpr uint64_t job_bytes = 1 << 20;
  std::vector<int> done;
  std::atomic<int> count = 0;
  Backlog backlog(7 * job_bytes / 2);
  for (int job = 0; job < 200; ++job) {
    backlog.add(job == 100 ? 50 * job_bytes : job_bytes, [&, job] {
      done.push_back(job);
      ++count;
    });
    ASSERT_GE(count, job == 100 ? job : job - 2);
  }
  backlog.wait();
  EXPECT_EQ(done.size(), 200);
  EXPECT_TRUE(std::is_sorted(done.begin(), done.end()));
}

TEST(Backlog, AFailureDropsTheRestAndReachesTheCaller) {
  std::promise<void> all_added;
  bool went_on = false;
  Backlog backlog;
  backlog.add(0, [&] {
    all_added.get_future().wait();
    throw failure("the disk is full");
  });
  backlog.add(0, [&] { went_on = true; });
  all_added.set_value();
  EXPECT_THAT(refusal([&] { backlog.wait(); }, Error::Kind::failure), HasSubstr("full"));
  EXPECT_THAT(refusal([&] { backlog.add(0, [] {}); }, Error::Kind::failure), HasSubstr("full"));
  EXPECT_FALSE(went_on);
}

}  // namespace
}  // namespace tessera::host
