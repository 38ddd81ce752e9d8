// SIGKILL and a full disk lose nothing that was saved.
#include <csignal>

#include "host/catalog/spec/run_file.hpp"
#include "host/results/checkpoint/checkpoint.hpp"
#include "host/runs/sweep/journal.hpp"
#include "host/runs/sweep/sweep.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

const Words sweep_results{"runs.csv", "summary.csv", "series.csv", "mean_cell_3.h5"};

class Disaster : public ScaleTest {
 protected:
  static Words long_run() {
    return words_of(
        "run stir --set size=80 --steps 400 --every 3 --frames 7 --average-from 50 "
        "--checkpoint-every 20 --out");
  }
  static Words long_sweep() {
    return words_of(
        "sweep stir --set size=80 --vary gain=1:4:4 --replicas 30 --every 3 --mean-field cell "
        "--out");
  }

  /// Kills the command at a random moment of its work, which begins when `first_file` appears.
  void kill_at_random(const Words& words, const std::string& first_file, double seconds) {
    ChildProcess child(command(words));
    wait_for_file(first_file);
    std::this_thread::sleep_for(Seconds(seconds * std::uniform_real_distribution()(random_)));
    child.send_signal(SIGKILL);
    child.finish(Seconds(60));
  }

  void expect_no_hidden_files() const {
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / "out")) {
      EXPECT_NE(entry.path().filename().string()[0], '.') << entry.path();
    }
  }

  // Each moment is one kill of the run and one of its resumption.
  void kill_runs(int moments) {
    const Stopwatch watch;
    const Json unbroken = json_of(long_run() + Words{"unbroken"});
    const double seconds = watch.seconds();
    for (int moment = 0; moment < moments; ++moment) {
      remove_all(folder_ / "out");
      kill_at_random(long_run() + Words{"out"}, "out/checkpoint.h5", seconds);
      const uint64_t saved = Checkpoint(folder_ / "out/checkpoint.h5").header().step;
      kill_at_random({"resume", "out"}, "out/checkpoint.h5", seconds / 2);
      EXPECT_GE(Checkpoint(folder_ / "out/checkpoint.h5").header().step, saved);
      expect_same_outcome(json_of({"resume", "out"}), unbroken);
      expect_same_files("unbroken", "out", run_results);
      expect_no_hidden_files();
    }
  }

  /// The runs in a copy of the journal, so that the original stays as the disaster left it.
  [[nodiscard]] uint64_t saved_runs() const {
    const Sweep sweep(stir_model(), read_run_file(folder_ / "unbroken/run.toml"));
    const auto copy = folder_.write("copy", file_contents(folder_ / "out" / Journal::file_name));
    return Journal(copy, sweep.identity(), sweep.runs(), false).done_count();
  }

  void expect_sweep_does_the_rest() const {
    const uint64_t saved = saved_runs();
    const Json rest = json_of(long_sweep() + Words{"out"});
    EXPECT_EQ(rest["done_before"], saved);
    EXPECT_EQ(rest["done_now"], 120 - saved);
    expect_same_files("unbroken", "out", sweep_results);
    expect_no_hidden_files();
  }

  void kill_sweeps(int moments) {
    const Stopwatch watch;
    (void)json_of(long_sweep() + Words{"unbroken"});
    const double seconds = watch.seconds();
    for (int moment = 0; moment < moments; ++moment) {
      remove_all(folder_ / "out");
      kill_at_random(long_sweep() + Words{"out"}, "out/sweep.journal", seconds);
      expect_sweep_does_the_rest();
    }
  }

  /// Runs the command with `out` on a disk of its own that is soon full. False if the system lets
  /// no such disk be made.
  bool run_on_small_disk(const Words& words, uint64_t kibibytes, ProcessResult& result) const {
    constexpr const char* script =
        "mv out saved && mkdir out && mount -t tmpfs -o size=$0k tmpfs out || exit 77;"
        "cp -a saved/. out && rm -r saved; \"$@\"; status=$?; cp -a out saved; exit $status";
    Command made = test::tessera_command(words + Words{"--plugins", "mine"}, folder_.path());
    made.arguments =
        Words{"unshare", "-Urm", "sh", "-c", script, std::to_string(kibibytes)} + made.arguments;
    if (!find_program("unshare")) return false;
    create_directory(folder_ / "out");
    result = run_process(made, Seconds(300));
    if (result.exit_status == 77 || !exists(folder_ / "saved")) return false;
    remove_all(folder_ / "out");
    rename(folder_ / "saved", folder_ / "out");
    return true;
  }

  static void expect_full_disk(const ProcessResult& result) {
    EXPECT_EQ(result.exit_status, 1) << result.errors;
    EXPECT_THAT(result.errors, AllOf(HasSubstr("cannot write"), HasSubstr("No space left")));
  }

  std::mt19937_64 random_{4};
};

using SlowDisaster = Disaster;

TEST_F(Disaster, KilledRunsResume) { kill_runs(2); }
TEST_F(Disaster, KilledSweepsDoOnlyWhatIsMissing) { kill_sweeps(2); }
TEST_F(SlowDisaster, KilledRunsResume) { kill_runs(50); }
TEST_F(SlowDisaster, KilledSweepsDoOnlyWhatIsMissing) { kill_sweeps(50); }

TEST_F(Disaster, AFullDiskLeavesARunsFilesAsTheyWere) {
  const Json unbroken = json_of(long_run() + Words{"unbroken"});
  (void)json_of(long_run() + words_of("out --steps 55"));
  copy(folder_ / "out", folder_ / "before");
  for (const uint64_t kibibytes : {200, 330, 480}) {
    ProcessResult result;
    if (!run_on_small_disk(words_of("resume out --steps 400"), kibibytes, result)) {
      GTEST_SKIP() << "cannot mount a small disk";
    }
    expect_full_disk(result);
    expect_same_files("before", "out", run_results);
    EXPECT_GE(Checkpoint(folder_ / "out/checkpoint.h5").header().step, 55);
  }
  expect_same_outcome(json_of(words_of("resume out --steps 400")), unbroken);
  expect_same_files("unbroken", "out", run_results);
}

TEST_F(Disaster, AFullDiskLeavesASweepsRunsSaved) {
  (void)json_of(long_sweep() + Words{"unbroken"});
  uint64_t saved = 0;
  for (const uint64_t kibibytes : {40, 150, 300}) {
    ProcessResult result;
    if (!run_on_small_disk(long_sweep() + Words{"out"}, kibibytes, result)) {
      GTEST_SKIP() << "cannot mount a small disk";
    }
    expect_full_disk(result);
    EXPECT_GT(saved_runs(), saved);
    saved = saved_runs();
  }
  expect_sweep_does_the_rest();
}

TEST_F(Disaster, AnInterruptedSweepSaysHowToGoOn) {
  const Words endless = words_of("sweep stir --replicas 1e6 --out out");
  ChildProcess child(command(endless));
  wait_for_file("out/sweep.journal", 5000);
  child.send_signal(SIGINT);
  const ProcessResult result = child.finish(Seconds(60));
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.errors, HasSubstr("the same command does the rest"));
  EXPECT_THAT(complaint({"resume", "out"}), HasSubstr("tessera sweep out/run.toml --out out"));
}

}  // namespace
}  // namespace tessera::host
