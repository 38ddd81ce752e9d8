// A result folder never loses or mixes anything.

#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <set>

#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/file_hash.hpp"
#include "host/results/checkpoint/checkpoint.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

class Folder : public ScaleTest {
 protected:
  using Hashes = std::map<std::string, std::string>;

  Json succeed(const std::string& line) const { return json_of(words_of(line)); }

  /// What a command says that must end with this status.
  std::string errors_of(const std::string& line, int status = 2) const {
    const ProcessResult result = tessera(words_of(line));
    EXPECT_EQ(result.exit_status, status) << line << "\n" << result.errors;
    return result.errors;
  }

  [[nodiscard]] Hashes files_in(const std::string& name, bool with_hidden = true) const {
    Hashes files;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / name)) {
      const std::string file = entry.path().filename();
      if (entry.is_regular_file() && (with_hidden || file[0] != '.'))
        files[file] = file_sha256(entry.path());
    }
    return files;
  }

  [[nodiscard]] RunRecord record_in(const std::string& name) const {
    return read_run_file(folder_ / name / "run.toml").record;
  }

  [[nodiscard]] std::string text_of(const std::string& name) const {
    return file_contents(folder_ / name);
  }

  void stop_once_there_is(const std::string& file, const std::string& line, int signal,
                          uint64_t bytes = 1) const {
    ChildProcess child(command(words_of(line)));
    wait_for_file(file, bytes);
    child.send_signal(signal);
    child.finish(Seconds(60));
  }

  [[nodiscard]] uint64_t checkpointed_step() const {
    if (!exists(folder_ / "out/checkpoint.h5")) return 0;
    return hdf5::File::open(folder_ / "out/checkpoint.h5").integer_attribute("step").value_or(0);
  }

  static void wait_until(const std::function<bool()>& holds) {
    for (const Stopwatch watch; !holds(); std::this_thread::sleep_for(Seconds(0.002)))
      ASSERT_LT(watch.seconds(), 120);
  }

  /// The hash changes, and the results only if `plugin` is another one.
  void rebuild_counter_as(const std::string& plugin) const {
    folder_.write("mine/counter.so", file_contents(test::test_plugin_file(plugin)) + "rebuilt");
  }

  void write_map_in_feet(const std::string& stem) const {
    folder_.write(stem + ".asc",
                  "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 100\n1 2 3\n4 5 6\n");
    folder_.write(stem + ".prj", R"(LOCAL_CS["unknown",UNIT["foot",0.3048]])");
  }
};

TEST_F(Folder, AfterAnyForcedRunsItHoldsTheLastOnesFilesAndTheUsers) {
  write_map_in_feet("map");
  const Words kinds{"run counter --average-from 1",
                    "run ring",
                    "run bare --input count=map.asc",
                    "run stir --frames 3 --checkpoint-every 4",
                    "sweep stir --replicas 2 --every 5 --mean-field cell",
                    "sweep counter --vary rate=1,2 --input count=map.asc --mean-field count"};
  for (size_t kind = 0; kind < kinds.size(); ++kind) {
    succeed(fmt::format("{} --out fresh{}", kinds[kind], kind));
  }
  folder_.write("out/notes.csv", "mine");
  std::mt19937 random(2);
  for (int turn = 0; turn < 14; ++turn) {
    const size_t kind = random() % kinds.size();
    succeed(kinds[kind] + " --threads 1 --force --out out");
    Hashes files = files_in("out");
    Hashes fresh = files_in(fmt::format("fresh{}", kind));
    ASSERT_EQ(files.erase("notes.csv"), 1);
    Words names;
    for (const auto& file : files) names.push_back(file.first);
    ASSERT_EQ(record_in("out").files, names);
    ASSERT_EQ(files.erase("sweep.journal"),
              fresh.erase("sweep.journal"));  // in the order of running
    ASSERT_EQ(files, fresh) << kinds[kind];
  }
}

TEST_F(Folder, NeitherResumeNorSweepTakesOverTheOthersResults) {
  succeed("sweep stir --replicas 2 --out out");
  succeed("run stir --force --out out");
  EXPECT_THAT(errors_of("sweep stir --replicas 2 --out out"), HasSubstr("add --force"));
  succeed("sweep stir --replicas 2 --force --out out");
  EXPECT_THAT(errors_of("resume out"), HasSubstr("holds a sweep"));
}

TEST_F(Folder, AForcedSweepWhoseRunsAreRefusedLeavesTheEarlierOne) {
  const std::string sweep = "sweep fire --set size=16 --replicas 2 --out out";
  succeed(sweep);
  const Hashes before = files_in("out");
  EXPECT_THAT(errors_of(sweep + " --set ignite=99,99 --force"),
              HasSubstr("the earlier results are kept"));
  EXPECT_EQ(files_in("out"), before);
}

TEST_F(Folder, AForcedSweepThatIsStoppedLeavesTheEarlierOneAndGoesOn) {
  succeed("sweep stir --replicas 2 --out out");
  const Hashes before = files_in("out");
  const std::string sweep = "sweep stir --replicas 1500 --threads 1 --out out";
  stop_once_there_is("out/.tessera-new-sweep.journal", sweep + " --force", SIGKILL, 2000);
  EXPECT_EQ(files_in("out", false), before);
  EXPECT_THAT(errors_of("sweep stir --replicas 3 --out out"), HasSubstr("different sweep"));
  EXPECT_GT(succeed(sweep)["done_before"], 0);
  EXPECT_THAT(column_of(read_table(folder_ / "out/summary.csv"), "replicas"), ElementsAre(1500));
  EXPECT_EQ(files_in("out"), files_in("out", false));
}

TEST_F(Folder, ADivergedRunKeepsItsSeriesAndFramesMarkedAsFailed) {
  EXPECT_THAT(
      errors_of("run counter --set size=1 --set gain=1 --set fault=turns-nan --set fault_step=3 "
                "--frames 2 --checkpoint-every 1 --out out",
                1),
      HasSubstr("NaN at step 3"));
  EXPECT_EQ(text_of("out/series.csv"), "step,total,first\n0,0,0\n1,1,1\n2,2,2\n3,3,nan\n");
  EXPECT_THAT(record_in("out").failure, HasSubstr("first became NaN at step 3"));
  EXPECT_EQ(record_in("out").steps_done, 3);
  const hdf5::File fields = hdf5::File::open(folder_ / "out/fields.h5");
  EXPECT_THAT(fields.dataset("count").shape(), ElementsAre(2, 1, 1));
  EXPECT_EQ(fields.text_attribute("failure"), record_in("out").failure);
  EXPECT_EQ(Checkpoint(folder_ / "out/checkpoint.h5").header().step, 2);
}

TEST_F(Folder, ARunThatItsModelStopsKeepsEveryRowBeforeThatStep) {
  const std::string run =
      "run gray-scott --preset labyrinth --set size=64 --set dt=1.19 --backend cpu --out ";
  environment_.clear();
  const std::string errors = errors_of(run + "out --video a.mkv --frames 200", 1);
  EXPECT_GT(file_size(folder_ / "a.mkv"), 0);
  const uint64_t step = std::stoull(errors.substr(errors.rfind("at step ") + 8));
  EXPECT_THAT(record_in("out").failure, HasSubstr("diverg"));
  EXPECT_EQ(record_in("out").steps_done, step - 1);
  succeed(fmt::format("{}short --steps {}", run, step - 1));
  expect_same_files("out", "short", {"series.csv"});
}

TEST_F(Folder, AForcedRunThatDivergesIsSetAsideAndTheEarlierOneResumes) {
  succeed("run counter --frames 4 --out out");
  const Hashes before = files_in("out");
  errors_of("run counter --set fault=turns-nan --frames 1 --checkpoint-every 2 --force --out out",
            1);
  EXPECT_EQ(files_in("out"), before);
  EXPECT_EQ(record_in("out/failed").steps_done, 5);
  EXPECT_EQ(succeed("resume out --steps 12")["observables"]["total"], 12 * 24);
}

TEST_F(Folder, AForcedRunThatIsKilledLeavesTheEarlierResultsAndCanBeResumed) {
  succeed("run counter --out out");
  const Hashes before = files_in("out");
  stop_once_there_is("out/.tessera-new-checkpoint.h5",
                     "run stir --steps 1e7 --checkpoint-every 1e6 --force --out out", SIGKILL);
  EXPECT_EQ(files_in("out", false), before);
  succeed("resume out --steps 9");
  succeed("run stir --steps 9 --out unbroken");
  expect_same_files("out", "unbroken", run_results + Words{"run.toml"});
}

TEST_F(Folder, AForcedRunThatFillsTheDiskLeavesTheEarlierCheckpoint) {
  succeed("run counter --out out");
  const Hashes before = files_in("out");
  // The checkpoint fits into 400 KiB, and fields.h5 does not.
  Command limited = command(words_of(
      "run counter --set size=280 --set noisy=true --steps 1000 --every 1000 --force --out out"));
  limited.arguments =
      Words{"/bin/sh", "-c", "ulimit -f 800; exec \"$@\"", "sh"} + limited.arguments;
  EXPECT_THAT(run_process(limited, Seconds(120)).errors, HasSubstr("cannot write out/fields.h5"));
  EXPECT_EQ(files_in("out", false), before);
}

TEST_F(Folder, APublicationThatWasCutShortIsCompleted) {
  succeed("run ring --out out");
  succeed("run counter --out new");
  const Hashes expected = files_in("new");
  for (const auto& [name, hash] : expected) {
    rename(folder_ / "new" / name,
           folder_ / "out" / (name == "fields.h5" ? name : ".tessera-new-" + name));
  }
  EXPECT_THAT(errors_of("run stir --out out"), HasSubstr("already holds results"));
  EXPECT_EQ(files_in("out"), expected);
}

TEST_F(Folder, TheUsersFilesAndTheInputsAreNeverTouched) {
  succeed("run counter --out run");
  for (const char* name : {"run/nodes.csv", "run/averages.csv", "sweep/mean_cell.h5"})
    folder_.write(name, "mine");
  succeed("resume run --steps 20");
  succeed("run stir --force --out run");
  EXPECT_THAT(errors_of("sweep stir --replicas 2 --mean-field cell --out sweep"),
              HasSubstr("mean_cell.h5, which Tessera did not write"));
  EXPECT_EQ(text_of("run/nodes.csv") + text_of("run/averages.csv") + text_of("sweep/mean_cell.h5"),
            "mineminemine");

  folder_.write("q/nodes.csv", "source,target\n1,2\n");
  EXPECT_THAT(errors_of("run ring --set graph=q/nodes.csv --out q --force"),
              HasSubstr("would replace the input"));
  EXPECT_EQ(text_of("q/nodes.csv"), "source,target\n1,2\n");

  succeed("run counter --out start");
  succeed("sweep counter --replicas 2 --input count=start/fields.h5 --force --out start");
  EXPECT_TRUE(exists(folder_ / "start/fields.h5"));
  EXPECT_FALSE(exists(folder_ / "start/final.png"));
}

TEST_F(Folder, APrjIsRecordedWithItsGrid) {
  write_map_in_feet("fuel");
  succeed("run wildfire --input fuel=fuel.asc --steps 1 --out out");
  const std::string sweep = "sweep wildfire --input fuel=fuel.asc --replicas 2 --out sweep";
  succeed(sweep);
  folder_.write("fuel.prj", R"(LOCAL_CS["unknown",UNIT["metre",1]])");
  EXPECT_THAT(errors_of("resume out"), HasSubstr("fuel.prj has changed"));
  remove(folder_ / "fuel.prj");
  EXPECT_THAT(errors_of("resume out"), HasSubstr("fuel.prj has gone"));
  EXPECT_THAT(errors_of(sweep), AllOf(HasSubstr("different sweep"), HasSubstr("fuel.prj")));

  succeed("run wildfire --input fuel=fuel.asc --steps 1 --out bare");
  write_map_in_feet("fuel");
  EXPECT_THAT(errors_of("resume bare"), HasSubstr("fuel.prj has appeared"));
  succeed("resume out");
}

TEST_F(Folder, ACheckpointThatRecordsNoPrjIsHeldToItsFields) {
  write_map_in_feet("map");
  succeed("run counter --input count=map.asc --steps 0 --out out");
  const std::filesystem::path file = folder_ / "out/checkpoint.h5";
  RunSpec spec = Checkpoint(file).spec();
  spec.record.plugin_sha256.clear();  // as 1.0 wrote it
  ASSERT_EQ(spec.record.sha256.erase(folder_ / "map.prj"), 1);
  WholeSimulation start(test_model(), make_setup(test_model().descriptor(), spec));
  write_checkpoint(file, CheckpointHeader(Checkpoint(file).header()), spec, start, {},
                   [](const ByteSink&) {});

  remove(folder_ / "map.prj");
  EXPECT_THAT(errors_of("resume out --steps 2"), HasSubstr("has a .prj file changed or gone?"));
  write_map_in_feet("map");
  EXPECT_EQ(succeed("resume out --steps 2")["observables"]["total"], 21 + 6 * 2);
}

TEST_F(Folder, ARebuiltPluginMustRepeatWhatIsStored) {
  const std::string sweep = "sweep counter --vary rate=1:9:9 --threads 1 --out sweep";
  succeed(sweep);
  resize_file(folder_ / "sweep/sweep.journal", file_size(folder_ / "sweep/sweep.journal") - 300);
  succeed("run counter --every 4 --out out");
  EXPECT_EQ(record_in("out").plugin_sha256, file_sha256(folder_ / "mine/counter.so"));

  rebuild_counter_as("counter_rebuilt");
  const Hashes before = files_in("out");
  EXPECT_THAT(errors_of(sweep), AllOf(HasSubstr("no longer repeats the run at rate=1"),
                                      HasSubstr("--allow-changed-plugin")));
  EXPECT_THAT(errors_of("resume out --steps 20"),
              HasSubstr("no longer repeats this run by step 8"));
  EXPECT_EQ(files_in("out"), before);
  EXPECT_THAT(errors_of("run out/run.toml", 0), HasSubstr("counter.so has changed"));

  rebuild_counter_as("counter");
  EXPECT_THAT(errors_of(sweep, 0), HasSubstr("has changed since this sweep began, but repeats"));
  EXPECT_THAT(errors_of("resume out --steps 20", 0), HasSubstr("but repeats"));

  rebuild_counter_as("counter_rebuilt");
  EXPECT_THAT(errors_of(sweep + " --allow-changed-plugin", 0), HasSubstr("may mix two models"));
  EXPECT_EQ(succeed("resume out --steps 21 --allow-changed-plugin")["observables"]["total"],
            22 * 24);
}

TEST_F(Folder, ARenamedProjectWithOddBytesInItsPathsGoesOn) {
  write_map_in_feet("caf\xe9/maps/start");
  const auto sweep = [](const std::string& project) {
    return fmt::format(
        "sweep counter --input count={0}/maps/start.asc --replicas 2 --out {0}/results/sweep",
        project);
  };
  succeed(sweep("caf\xe9"));
  succeed("run counter --input count=caf\xe9/maps/start.asc --out caf\xe9/results/run");
  succeed("resume caf\xe9/results/run --steps 11");

  rename(folder_ / "caf\xe9", folder_ / "renamed");
  EXPECT_EQ(
      succeed("sweep renamed/results/sweep/run.toml --out renamed/results/sweep")["done_before"],
      2);
  EXPECT_EQ(succeed(sweep("renamed"))["done_before"], 2);
  EXPECT_EQ(succeed("resume renamed/results/run --steps 12")["observables"]["total"], 21 + 6 * 12);
  std::ofstream(folder_ / "renamed/maps/start.asc", std::ios::app) << "\n";
  EXPECT_THAT(errors_of(sweep("renamed")),
              AllOf(HasSubstr("different sweep"), HasSubstr("start.asc")));
}

TEST_F(Folder, ItsLockIsOfTheKindThatNfsShares) {
  const auto running = start_long_run({"--out", "out"});
  const FileHandle file(open((folder_ / "out/.tessera-lock").c_str(), O_RDWR | O_CLOEXEC));
  struct flock whole {
    .l_type = F_WRLCK
  };
  ASSERT_EQ(fcntl(file.get(), F_GETLK, &whole), 0);
  EXPECT_EQ(whole.l_type, F_WRLCK);
}

TEST_F(Folder, AHangupLeavesACheckpoint) {
  const auto running = start_long_run({"--out", "out", "--json"});
  running->send_signal(SIGHUP);
  const ProcessResult result = running->finish(Seconds(60));
  ASSERT_EQ(result.exit_status, 1) << result.errors;
  EXPECT_EQ(Checkpoint(folder_ / "out/checkpoint.h5").header().step,
            Json::parse(result.output)["steps"]);
}

TEST_F(Folder, AVideoOutlastsTheSignalThatItsWholeJobGets) {
  // The script tells which process is this run's ffmpeg.
  const auto script =
      folder_.write("bin/ffmpeg", fmt::format("#!/bin/bash\necho $$ >ffmpeg.id\nexec {} \"$@\"\n",
                                              find_program("ffmpeg").value_or("ffmpeg").string()));
  permissions(script, std::filesystem::perms::owner_all);
  environment_ = {"PATH=" + (folder_ / "bin").string()};
  ChildProcess run(command(
      words_of("run stir --steps 1e9 --frames 50 --video a.mkv --out out --checkpoint-every 500")));
  wait_until([&] { return checkpointed_step() >= 500; });  // so ffmpeg has been taking frames
  kill(std::stoi(text_of("ffmpeg.id")), SIGTERM);
  wait_until([&, step = checkpointed_step()] { return checkpointed_step() >= step + 1000; });
  run.send_signal(SIGTERM);
  EXPECT_THAT(run.finish(Seconds(120)).errors,
              AllOf(HasSubstr("interrupted at step"), Not(HasSubstr("video"))));
  EXPECT_TRUE(exists(folder_ / "a.mkv"));
}

TEST_F(Folder, ResultsThatCannotFitAreRefusedBeforeAnyStep) {
  const std::string errors =
      errors_of("run gray-scott --set size=512 --steps 1e12 --frames 1 --out out", 1);
  EXPECT_THAT(errors, AllOf(HasSubstr("No space left"), HasSubstr("--frames")));
  EXPECT_FALSE(exists(folder_ / "out"));
}

TEST_F(Folder, FieldsThatTheMemoryCannotHoldAreRefusedBeforeAnyStep) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "sanitizers do not run under ulimit -v";
#endif
  // The samples' bits fit, and their labels do not.
  Command limited = command(
      words_of("run percolation --set size=20000 --steps 1e6 --backend cpu --threads 1 --out out"));
  limited.arguments =
      Words{"/bin/sh", "-c", "ulimit -v 1200000; exec \"$@\"", "sh"} + limited.arguments;
  const ProcessResult result = run_process(limited, Seconds(60));
  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("--out cannot store clusters"), HasSubstr("memory")));
}

TEST_F(Folder, ALongSeriesStaysOutOfTheCheckpointsOnTheWay) {
  const std::string run = "run counter --set size=1 --threads 1 --checkpoint-every 20000 --out ";
  {
    const ChildProcess killed(command(words_of(run + "out --steps 1e8")));
    wait_until([&] { return checkpointed_step() >= 40000; });
  }
  EXPECT_LT(file_size(folder_ / "out/checkpoint.h5"), 50'000) << "the rows take 960,000 bytes";
  for (const char* name : {"damaged", "alone"}) create_directory(folder_ / name);
  copy(folder_ / "out", folder_ / "damaged");
  copy(folder_ / "out/checkpoint.h5", folder_ / "alone");
  const CheckpointHeader header = Checkpoint(folder_ / "out/checkpoint.h5").header();
  const std::string steps = fmt::format(" --steps {}", header.step + 7);

  succeed("resume out" + steps);
  succeed(run + "unbroken" + steps);
  EXPECT_EQ(files_in("out"), files_in("unbroken"));
  std::fstream(folder_ / "damaged" / outside_series_name(header.run_id)).seekp(999).put('x');
  EXPECT_THAT(errors_of("resume damaged" + steps), HasSubstr("is damaged"));
  EXPECT_THAT(errors_of("resume alone" + steps, 0), HasSubstr("series.csv will lack"));
}

TEST_F(Folder, NoTwoColumnsShareAName) {
  (void)json_of(words_of("sweep epidemic --set nodes=50 --set scheme=custom --average-from 0 "
                         "--every 9 --steps 9 --replicas 2 --out out --set") +
                Words{"transitions=S -> I by I 0.5; I -> steps 0.1; I -> error 0.1; I -> S_average "
                      "0.1"});
  for (const char* name : {"out/runs.csv", "out/summary.csv", "out/series.csv"}) {
    const std::string text = text_of(name);
    const Words columns = split_list(text.substr(0, text.find('\n')));
    EXPECT_EQ(std::set(columns.begin(), columns.end()).size(), columns.size()) << name;
  }
  const Table runs = read_table(folder_ / "out/runs.csv");
  EXPECT_THAT(column_of(runs, "steps"), testing::Each(testing::Le(9)));
  EXPECT_THAT(runs.columns, testing::IsSupersetOf({"steps_final", "error_final"}));
}

TEST_F(Folder, ASweepsLongSeriesPassesThroughTheDisk) {
  succeed(
      "sweep counter --set size=1 --set gain=1 --vary rate=1,3 --replicas 2 --steps 70000 --every "
      "1 --out out");
  const Table series = read_table(folder_ / "out/series.csv");
  const std::vector<double> totals = column_of(series, "total_mean");
  ASSERT_EQ(totals.size(), 2 * 70001);
  for (size_t row = 0; row < totals.size(); ++row)
    ASSERT_EQ(totals[row], row % 70001 * (row < 70001 ? 1 : 3));
  EXPECT_EQ(files_in("out"), files_in("out", false));
}

using SlowFolder = Folder;

TEST_F(SlowFolder, ASweepsMemoryIsFlatInItsSteps) {
  const auto peak_kibibytes = [&](const std::string& steps) {
    succeed("sweep counter --set size=1 --replicas 2 --every 1 --force --out out --steps " + steps);
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
  };
  const long short_sweep = peak_kibibytes("1e5");
  EXPECT_LT(peak_kibibytes("3e6"), short_sweep + 8192) << "one run's series is 46 MiB";
}

}  // namespace

}  // namespace tessera::host
