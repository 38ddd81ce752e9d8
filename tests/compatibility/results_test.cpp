// What Tessera 1.0 wrote must open in every later version, and give the same bits.
#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace tessera::test {
namespace {

class FrozenFiles : public testing::Test {
 protected:
  FrozenFiles() { copy(frozen_, folder_.path(), std::filesystem::copy_options::recursive); }

  std::string succeed(const std::vector<std::string>& arguments) {
    const host::ProcessResult result = run_tessera(arguments, folder_.path());
    EXPECT_TRUE(result.succeeded()) << result.errors;
    EXPECT_THAT(result.errors, testing::Not(testing::HasSubstr("version")));
    return result.output;
  }

  [[nodiscard]] static std::string hash_in(const std::string& text) {
    const size_t key = text.find("state_hash");
    return text.substr(text.find_first_of("0123456789abcdef", text.find_first_of("=:", key)), 16);
  }

  [[nodiscard]] std::string frozen(const std::string& name) const {
    return file_contents(frozen_ / name);
  }
  [[nodiscard]] std::string written(const std::string& name) const {
    return file_contents(folder_ / name);
  }

  const std::filesystem::path frozen_ = build_folder() / "bin/results_1_0";
  const TempFolder folder_;
};

class FrozenRun : public FrozenFiles, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Of, FrozenRun,
                         testing::Values("epidemic", "fire", "gray-scott", "laser", "percolation",
                                         "wildfire"));

TEST_P(FrozenRun, ItsRecordRunsToTheSameBits) {
  const std::string& model = GetParam();
  EXPECT_EQ(hash_in(succeed({"run", model + "/run.toml", "--out", "again", "--json"})),
            hash_in(frozen(model + "/run.toml")));
  EXPECT_EQ(written("again/series.csv"), frozen(model + "/series.csv"));
}

TEST_P(FrozenRun, ItsCheckpointGoesOnAsAnUnbrokenRun) {
  const std::string& model = GetParam();
  const std::string unbroken =
      succeed({"run", model + "/run.toml", "--steps", "20", "--out", "unbroken", "--json"});
  EXPECT_NE(hash_in(unbroken), hash_in(frozen(model + "/run.toml")));
  EXPECT_EQ(hash_in(succeed({"resume", model, "--steps", "20", "--json"})), hash_in(unbroken));
  EXPECT_EQ(written(model + "/series.csv"), written("unbroken/series.csv"));
}

TEST_F(FrozenFiles, ANetworkGetsItsTableAndAPictureOfEachField) {
  succeed({"run", "epidemic/run.toml", "--out", "again"});
  EXPECT_EQ(written("again/nodes.csv"), frozen("epidemic/nodes.csv"));
  EXPECT_THAT(written("again/final_infected_at.png"), testing::StartsWith("\x89PNG"));
  EXPECT_NE(written("again/final_infected_at.png"), written("again/final.png"));
}

TEST_F(FrozenFiles, AFolderWithoutAManifestLosesItsOwnFilesAndNoOther) {
  for (const char* name : {"fire/nodes.csv", "sweep/mean_state.h5"}) folder_.write(name, "mine");
  succeed({"resume", "fire", "--steps", "20"});
  for (const char* place : {"epidemic", "sweep"})
    succeed({"run", "steered.toml", "--out", place, "--force"});
  for (const char* name : {"fire/nodes.csv", "sweep/mean_state.h5"})
    EXPECT_EQ(written(name), "mine");
  for (const char* name : {"epidemic/nodes.csv", "sweep/runs.csv", "sweep/sweep.journal"}) {
    EXPECT_FALSE(exists(folder_ / name)) << name;
  }
}

TEST_F(FrozenFiles, ARunFileMeansTheSame) {
  EXPECT_EQ(hash_in(succeed({"run", "steered.toml", "--out", "again", "--json"})),
            hash_in(frozen("fire/run.toml")));
  EXPECT_EQ(written("again/averages.csv"), frozen("fire/averages.csv"));
}

TEST_F(FrozenFiles, StoredFieldsServeAsInputs) {
  EXPECT_EQ(hash_in(succeed({"run", "gray-scott", "--input", "u=gray-scott/fields.h5", "--input",
                             "v=gray-scott/fields.h5", "--steps", "0", "--json"})),
            hash_in(frozen("gray-scott/run.toml")));
}

TEST_F(FrozenFiles, ASweepIsRebuiltFromItsJournal) {
  const std::vector<std::string> tables{"sweep/runs.csv", "sweep/summary.csv", "sweep/series.csv"};
  for (const std::string& table : tables) remove(folder_ / table);
  EXPECT_THAT(succeed({"sweep", "steered.toml", "--out", "sweep", "--json"}),
              testing::HasSubstr(R"("done_before":8,"done_now":0)"));
  for (const std::string& table : tables) EXPECT_EQ(written(table), frozen(table)) << table;
}

}  // namespace
}  // namespace tessera::test
