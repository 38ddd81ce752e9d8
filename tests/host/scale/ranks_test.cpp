#include <csignal>

#include "host/results/checkpoint/checkpoint.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class Ranks : public ScaleTest {
 protected:
  void SetUp() override {
    if (!has_mpi()) GTEST_SKIP() << "built without MPI";
  }

  /// The one error of a job that must end with this status.
  [[nodiscard]] std::string job_complaint(int ranks, const std::string& line, int status) const {
    const ProcessResult result = run_process(on_ranks(ranks, words_of(line)), Seconds(120));
    EXPECT_EQ(result.exit_status, status) << result.errors;
    EXPECT_EQ(occurrences(result.errors, "error: "), 1) << result.errors;
    return result.errors;
  }
};

using OnRanks = ModelCaseTest;

TEST_P(OnRanks, GivesTheSameResultsAsOneProcess) {
  if (!has_mpi()) GTEST_SKIP() << "built without MPI";
  const Words run =
      words_of("run model.toml --every 1 --frames 30 --average-from 10 --force --out");
  const Json whole = json_of(run + Words{"whole", "--backend", "cpu"});
  for (const int ranks : {1, 2, 3}) {
    const Json split =
        json_on_ranks(ranks, run + Words{"split"} + backend() + (ranks == 2 ? sliced() : Words{}));
    EXPECT_EQ(split["ranks"], ranks);
    expect_same_outcome(whole, split);
    expect_same_files("whole", "split", run_results);
  }
}

INSTANTIATE_TEST_SUITE_P(Models, OnRanks, testing::ValuesIn(model_cases(true)),
                         testing::PrintToStringParamName());

class FeaturesOnRanks : public Ranks, public testing::WithParamInterface<FeatureCase> {};

TEST_P(FeaturesOnRanks, GiveTheSameResultsAsOneProcessAcrossAResume) {
  const FeatureCase& rule = GetParam();
  if (rule.backend == Backend::cuda) TESSERA_NEEDS_GPU();
  copy_file(rule.plugin, folder_ / "mine" / rule.plugin.filename());
  std::mt19937_64 random(rule.ghost_rows);
  Words run{"run", rule.name, "--every", "1"};
  for (const std::string& setting : rule.draw_settings(random)) run = run + Words{"--set", setting};
  SCOPED_TRACE(testing::PrintToString(run));
  const Words backend{"--backend", to_string(rule.backend)};
  const Json whole = json_of(run + words_of("--steps 30 --backend cpu --out whole"));
  (void)json_on_ranks(3, run + backend + words_of("--steps 11 --out split"));
  (void)json_of(words_of("resume split --steps 17"));
  expect_same_outcome(json_on_ranks(3, words_of("resume split --steps 30") + backend), whole);
  expect_same_files("whole", "split", run_results);
}

INSTANTIATE_TEST_SUITE_P(Rules, FeaturesOnRanks, testing::ValuesIn(feature_cases()),
                         testing::PrintToStringParamName());

TEST_F(Ranks, ALineIsNotSplit) {
  add_plugin("feature_rules");
  EXPECT_THAT(job_complaint(2, "run rod-1", 2),
              HasSubstr("a grid of 1 row can be split over 1 rank at most, not 2"));
}

TEST_F(Ranks, BandsAsThinAsTheReachWorkAndThinnerOnesAreRefused) {
  for (const std::string wraps : {"wraps=true", "wraps=false"}) {
    const Words run = words_of("run stir --set height=7 --set " + wraps);
    expect_same_outcome(json_on_ranks(3, run), json_of(run));
  }
  EXPECT_THAT(job_complaint(3, "run stir --set height=5", 2), HasSubstr("2 ranks at most, not 3"));
}

TEST_F(Ranks, ACheckpointMovesBetweenRanksSlicesAndAWholeGrid) {
  const Words run = words_of("run stir --set size=700 --frames 2 --out");
  const Json unbroken = json_of(run + words_of("unbroken --steps 12"));
  (void)json_on_ranks(3, run + words_of("moved --steps 3 --memory-limit 400K"));
  (void)json_of(words_of("resume moved --steps 5"));
  (void)json_of(words_of("resume moved --steps 8 --memory-limit 300K"));
  expect_same_outcome(json_on_ranks(2, words_of("resume moved --steps 12")), unbroken);
  expect_same_files("unbroken", "moved", run_results);
}

TEST_F(Ranks, AFailingRankEndsTheJobWithItsMessage) {
  EXPECT_THAT(job_complaint(3, "run stir --set bad_row=60", 1),
              HasSubstr("error: rank 2: stir: this row is doomed"));
  EXPECT_THAT(job_complaint(2, "run stir --set bad_row=0", 1),
              HasSubstr("error: stir: this row is doomed"));
}

TEST_F(Ranks, BadInputIsReportedOnce) {
  EXPECT_THAT(job_complaint(2, "run stir --set gain=13", 2), HasSubstr("unlucky"));
  EXPECT_THAT(job_complaint(2, "run epidemic", 2), HasSubstr("cannot be split over ranks"));
}

TEST_F(Ranks, ASweepIsSharedOutWithTheSameResults) {
  const Words sweep = words_of(
      "sweep stir --vary gain=1:6:6 --replicas 9 --set size=60 --set lasts=4 --every 2 "
      "--average-from 1 --mean-field cell --threads 1 --out");
  (void)json_of(sweep + Words{"alone"});
  const Json shared = json_on_ranks(3, sweep + Words{"shared"});
  EXPECT_EQ(shared["ranks"], 3);
  EXPECT_EQ(shared["done_now"], 54);
  expect_same_files("alone", "shared", {"runs.csv", "summary.csv", "series.csv", "mean_cell_5.h5"});
}

TEST_F(Ranks, BenchComparesThemWithOneProcess) {
  environment_ = words_of(
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1 "
      "OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader "
      "OMPI_MCA_oob_tcp_if_include=lo");
  const Json row =
      json_of(words_of("bench stir --threads 1 --timings 1 --only command-ranks"))["rows"][0];
  EXPECT_EQ(row["equals_plain"], true);
  EXPECT_THAT(row["remark"].get<std::string>(), HasSubstr("% of the rate of one process"));
}

TEST_F(Ranks, StoppingMpirunLeavesACheckpoint) {
  ChildProcess job(on_ranks(2, words_of("run stir --steps 1e9 --checkpoint-every 1e8 --out out")));
  wait_for_file("out/checkpoint.h5");
  job.send_signal(SIGTERM);
  EXPECT_FALSE(job.finish(Seconds(60)).timed_out);
  // On a busy machine, mpirun may kill the ranks before the other results are in place.
  const uint64_t stopped_at = Checkpoint(folder_ / "out/checkpoint.h5").header().step;
  EXPECT_GT(stopped_at, 0);
  const std::string steps = std::to_string(stopped_at + 5);
  expect_same_outcome(json_of({"resume", "out", "--steps", steps}),
                      json_of({"run", "stir", "--steps", steps}));
}

using Launcher = ScaleTest;

TEST_F(Launcher, APlainRunLoadsNoMpi) {
  environment_.emplace_back("LD_DEBUG=files");
  const ProcessResult result = tessera({"run", "stir"});
  EXPECT_THAT(result.errors, AllOf(HasSubstr("libstdc++"), Not(HasSubstr("libmpi"))));
}

TEST_F(Launcher, SrunWithoutMpiIsRefusedUnlessCopiesAreMeant) {
  environment_.emplace_back("SLURM_STEP_NUM_TASKS=4");
  EXPECT_THAT(complaint({"run", "stir"}), HasSubstr("--mpi=pmix"));
  environment_.emplace_back("TESSERA_MPI=0");
  EXPECT_EQ(json_of({"run", "stir"})["ranks"], 1);
}

TEST_F(Launcher, OnlyRunsAndSweepsJoinRanks) {
  environment_.emplace_back("SLURM_STEP_NUM_TASKS=4");
  for (const char* line : {"--version", "list", "describe stir", "run --help", "new run"})
    EXPECT_TRUE(tessera(words_of(line)).succeeded()) << line;
  for (const char* line : {"resume out", "--plugins mine sweep stir", "--plugins=mine run stir"})
    EXPECT_THAT(complaint(words_of(line)), HasSubstr("--mpi=pmix")) << line;
}

TEST_F(Launcher, AnInteractiveShellOfSlurmIsNoRank) {
  environment_ = {"SLURM_STEP_NUM_TASKS=4", "SLURM_PTY_PORT=4242"};
  // The outer shell stands for srun's task, which reads from a terminal or, if nested, a pipe.
  const auto typed = [&](const std::string& before, const std::string& after) {
    Command shell = command(words_of("run stir --json"));
    const std::string task = R"(bash -c 'SLURM_TASK_PID=$$ "$@"; exit' task "$@")";
    shell.arguments = Words{"bash", "-c", before + task + after, "srun"} + shell.arguments;
    return run_process(shell, Seconds(60));
  };
  for (const char* launcher : {"", "PMIX_RANK=0 ", "PMI_SIZE=4 "})
    EXPECT_EQ(Json::parse(typed(launcher, " </dev/null").output)["ranks"], 1) << launcher;
  EXPECT_THAT(typed("true | ", "").errors, HasSubstr("--mpi=pmix"));
}

}  // namespace
}  // namespace tessera::host
