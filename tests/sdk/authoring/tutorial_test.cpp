// What docs/tutorial.md says of the model that its code builds.
#include "tests/support/model_run.hpp"

namespace tessera::test {
namespace {

class Tutorial : public OnTarget {
 protected:
  [[nodiscard]] ModelRun spirals(const Settings& settings) const {
    return {load_test_model(test_plugin_file("spirals")), with({{"size", "128"}}, settings),
            options()};
  }
};

TEST_P(Tutorial, TheSpiralKeepsTurning) {
  const ModelRun run = spirals({});
  run->step(4000);
  EXPECT_GT(run.observe("excited"), 0.05);
  EXPECT_LT(run.observe("excited"), 0.5);
}

TEST_P(Tutorial, AHighThresholdPutsItOut) {
  const ModelRun run = spirals({{"b", "0.2"}});
  run->step(4000);
  EXPECT_EQ(run.observe("excited"), 0);
}

TEST(TutorialModel, PassesTheCheck) {
  const host::ProcessResult result = run_tessera({"check", test_plugin_file("spirals")});
  EXPECT_EQ(result.exit_status, 0) << result.output;
}

/// An observable at the end of a run of the first model file on a page.
double observed_on(const std::string& page, const std::string& observable,
                   const std::string& setting) {
  const std::string prose = file_contents(std::filesystem::path(TESSERA_SOURCES) / page);
  const size_t first = prose.find("[model]\n");
  const TempFolder folder;
  host::Command run = tessera_command(
      {"run", folder.write("page.toml", prose.substr(first, prose.find("```", first) - first)),
       "--json", "--backend", "cpu", "--set", "size=96", "--set", setting});
  run.environment.emplace_back("TESSERA_KERNELS=interpreted");
  const host::ProcessResult result = run_process(run, host::Seconds(100));
  EXPECT_EQ(result.errors, "");
  const std::string key = '"' + observable + "\":";
  return std::stod(result.output.substr(result.output.find(key) + key.size()));
}

TEST(TutorialModel, TheModelFilesOfTheDocsDoWhatTheySay) {
  if (!std::filesystem::exists(TESSERA_SOURCES)) GTEST_SKIP() << "the sources are not here";
  EXPECT_GT(observed_on("docs/tutorial.md", "excited", "b=0.06"), 0.05);
  EXPECT_EQ(observed_on("docs/tutorial.md", "excited", "b=0.2"), 0);
  EXPECT_GT(observed_on("docs/equations.md", "contrast", "b=9"), 5);
  // Without spots, v would stay at b / a.
  EXPECT_LT(observed_on("README.md", "mean_v", "b=9"), 2.5);
}

TESSERA_ON_BOTH_BACKENDS(Tutorial);

}  // namespace
}  // namespace tessera::test
