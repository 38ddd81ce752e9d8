#include "host/tools/bench/at_scale.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

using Bench = CommandTest;

TEST_F(Bench, RowsAreConsistentAndWhatDoesNotFitIsSkipped) {
  const Json report = json_of({"bench", "counter"});
  const Json& rows = report["rows"];
  ASSERT_EQ(rows.size(), 4);
  const Json same_run = json_of({"run", "counter", "--set", "size=40", "--steps", "11"});
  for (const int index : {0, 1}) {
    const Json& row = rows[index];
    const double rate = row["giga_updates_per_second"];
    const double limit = report["copy_bandwidth"]["cpu"].get<double>() / 8 / 1e9;
    EXPECT_EQ(row["threads"], index + 1);
    EXPECT_DOUBLE_EQ(rate, 40 * 40 * 8 / row["seconds"].get<double>() / 1e9);
    EXPECT_DOUBLE_EQ(row["ratio_to_limit"].get<double>(), rate / limit);
    EXPECT_EQ(row["memory_bytes_per_update"], 4);
    EXPECT_EQ(row["state_hash"], same_run["state_hash"]);
    EXPECT_EQ(row["equals_plain"], true);
  }
  EXPECT_EQ(rows[2]["status"], "skipped");
  EXPECT_THAT(rows[2]["remark"].get<std::string>(), HasSubstr("more memory"));
}

TEST_F(Bench, AHashThatDiffersFromThePlainPathsFailsTheCommand) {
  const ProcessResult result =
      tessera({"bench", "counter", "--only", "small", "--threads", "1", "--set", "fault=cheats"});
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.output, AllOf(HasSubstr("DIFFERS"), Not(HasSubstr("vast"))));
}

TEST(PlainCheck, OfALongRunOnTheCpuTakesItsFirstSteps) {
  const Measurement long_run{.steps = 15'000, .updates_per_step = 100'000'000};
  EXPECT_EQ(part_to_check({.steps = 1'000'000}, long_run).value_or(Workload{}).steps, 101);
  EXPECT_FALSE(part_to_check({.backend = Backend::cuda, .steps = 1'000'000}, long_run));
  EXPECT_FALSE(part_to_check({.steps = 1'000'000}, {.steps = 90, .updates_per_step = 100'000'000}));
}

TEST_F(Bench, ModelsWithoutWorkloadsGetOne) {
  const Json rows = json_of({"bench", "bare", "--set", "size=8", "--threads", "1"})["rows"];
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["workload"], "default");
  EXPECT_EQ(rows[0]["equals_plain"], true);
}

TEST_F(Bench, AnUnknownWorkloadIsNamed) {
  EXPECT_THAT(complaint({"bench", "ring", "counter", "--only", "smal"}),
              HasSubstr("did you mean 'small'?"));
}

}  // namespace
}  // namespace tessera::host
