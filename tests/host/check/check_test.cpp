#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/support.hpp"

namespace tessera::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> checks_marked(const std::string& mark, const host::ProcessResult& result) {
  std::vector<std::string> names;
  std::istringstream words(result.output);
  for (std::string word; words >> word;) {
    if (word == mark && words >> word) names.push_back(word);
  }
  return names;
}

host::ProcessResult check_faulty(const std::string& fault, std::vector<std::string> options = {},
                                 bool mock_gpu = false) {
  const TempFolder driver;
  options.insert(options.begin(), {"check", test_plugin_file("faulty")});
  host::Command command = tessera_command(options);
  command.environment.push_back("FAULT=" + fault);
  if (mock_gpu) {
    copy_file(test_plugin_file("mock_driver"), driver / "libcuda.so.1");
    command.environment.push_back("LD_LIBRARY_PATH=" + library_path_from(driver.path()));
    command.environment.emplace_back("MOCK_GPUS=1");
  }
  return run_process(command, host::Seconds(300));
}

struct Fault {
  std::string name;
  std::string check;
  std::string words;
};

class FaultyPlugin : public testing::TestWithParam<Fault> {};

TEST_P(FaultyPlugin, FailsThatCheckAlone) {
  const Fault& fault = GetParam();
  const host::ProcessResult result = check_faulty(fault.name, {}, fault.check == "gpu");
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(checks_marked("FAIL", result), ElementsAre(fault.check)) << result.output;
  EXPECT_THAT(result.output, HasSubstr(fault.words));
  EXPECT_THAT(result.output, HasSubstr("To fix: "));
}

INSTANTIATE_TEST_SUITE_P(
    With, FaultyPlugin,
    testing::Values(Fault{"palette", "descriptors", "did you mean 'inferno'"},
                    Fault{"falsely_live", "descriptors", "lacks the extension tessera.live"},
                    Fault{"default_out_of_range", "descriptors", "rate = 0.5 is out of range"},
                    Fault{"crashes_at_zero", "ranges", "--set rate=0: it "},
                    Fault{"exits_at_zero", "ranges", "--set rate=0: it exited with status 0"},
                    Fault{"nan_at_one", "ranges", "--set rate=1: faulty: rate became NaN"},
                    Fault{"mute_refusal", "ranges", "with no message"},
                    Fault{"unrepeatable", "seeds", "in a second run"},
                    Fault{"ignores_seed", "seeds", "no other seed"},
                    Fault{"ignores_replica", "seeds", "no other replica"},
                    Fault{"adds_replica", "seeds", "do not add them"},
                    Fault{"single_steps", "steps", "in steps of 1, the fields differ at step 45"},
                    Fault{"render_draws", "looking", "when it is watched"},
                    Fault{"reduce_draws", "looking", "when it is watched"},
                    Fault{"render_overruns", "looking", "past the last pixel of 'count'"},
                    Fault{"render_leaves_gaps", "looking", "leave pixels out"},
                    Fault{"forgets_step", "state", "going on from a loaded state"},
                    Fault{"threads", "threads", "on 2 threads"},
                    Fault{"plain", "paths", "on the plain path"},
                    Fault{"instruction_set", "paths", "TESSERA_CPU_ISA=baseline"},
                    Fault{"gpu", "gpu", "on the GPU"}, Fault{"draws_by_band", "bands", "in slices"},
                    Fault{"shares", "instances", "another instance"}),
    [](const auto& fault) { return fault.param.name; });

TEST(Check, ASoundPluginPassesAllThatCanRun) {
  const host::ProcessResult result = check_faulty("");
  EXPECT_EQ(result.exit_status, 0) << result.output;
  EXPECT_THAT(checks_marked("skip", result), ElementsAre("gpu", "volume"));
  EXPECT_THAT(result.output, HasSubstr("10 passed, 2 skipped, 0 failed"));
  EXPECT_THAT(checks_marked("ok", check_faulty("", {"--only", "gpu"}, true)), ElementsAre("gpu"));
}

TEST(Check, AModelWithoutChancePassesWithARemark) {
  const host::ProcessResult result = check_faulty("no_chance", {"--only", "seeds"});
  EXPECT_EQ(result.exit_status, 0) << result.output;
  EXPECT_THAT(result.output, HasSubstr("the seed changes nothing"));
}

TEST(Check, AnEndlessStepPassesOnlyIfItCanBeCancelled) {
  EXPECT_EQ(check_faulty("slow", {"--only", "ranges"}).exit_status, 0);
  const host::ProcessResult deaf = check_faulty("deaf", {"--only", "ranges", "--time-limit", "3"});
  EXPECT_THAT(checks_marked("FAIL", deaf), ElementsAre("ranges"));
  EXPECT_THAT(deaf.output, HasSubstr("effort=1000000000: it was stopped after 3 s"));
}

TEST(Check, SettingsReachEveryTrial) {
  EXPECT_THAT(check_faulty("threads", {"--only", "threads", "--set", "rate=0.75"}).output,
              HasSubstr("with --backend cpu --set rate=0.75: on 2 threads"));
}

TEST(Check, APresetThatClashesWithTheUsersSettingsIsPassedOver) {
  const TempFolder folder;
  const std::string graph = "graph=" + folder.write("pair.txt", "7 8\n").string();
  const host::ProcessResult result =
      run_tessera({"check", plugin_file("epidemic"), "--only", "descriptors", "--set", graph});
  EXPECT_EQ(result.exit_status, 0) << result.output;
}

TEST(Check, NamesAReadBeyondTheRadius) {
  const host::ProcessResult result =
      run_tessera({"check", test_plugin_file("lattice_rules"), "--only", "descriptors"});
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.output,
              HasSubstr("the rule reads a cell 2 away; add `static constexpr int radius = 2;`"));
}

TEST(Check, BadArgumentsAreRefused) {
  EXPECT_EQ(run_tessera({"check", "missing.so"}).exit_status, 2);
  EXPECT_THAT(check_faulty("", {"--only", "seed"}).errors, HasSubstr("did you mean 'seeds'"));
  EXPECT_EQ(check_faulty("", {"--set", "rate=2"}).exit_status, 2);
  EXPECT_EQ(check_faulty("", {"--input", "count=missing.png"}).exit_status, 2);
  const TempFolder folder;
  const host::ProcessResult text = run_tessera({"check", folder.write("a.so", "words")});
  EXPECT_EQ(text.exit_status, 1);
  EXPECT_THAT(text.output, HasSubstr("not a shared library"));
}

// CMake lists them, so that no new plugin can be forgotten.
std::vector<std::filesystem::path> our_plugins() {
  std::vector<std::filesystem::path> files;
  for (const char* folder : {"plugins", "example-plugins"}) {
    std::istringstream names(std::string_view(folder) == "plugins" ? TESSERA_PLUGINS
                                                                   : TESSERA_EXAMPLES);
    for (std::string name; names >> name;)
      files.push_back(build_folder() / folder / (name + ".so"));
  }
  return files;
}

class OurPlugin : public testing::TestWithParam<std::filesystem::path> {};

TEST_P(OurPlugin, PassesEveryCheck) {
  const host::ProcessResult result = run_tessera({"check", GetParam(), "--time-limit", "400"});
  EXPECT_EQ(result.exit_status, 0) << result.output << result.errors;
  EXPECT_THAT(checks_marked("FAIL", result), IsEmpty());
}

TEST_P(OurPlugin, GivesTheSameBitsOnCuda) {
  TESSERA_NEEDS_GPU();
  const host::ProcessResult result = run_tessera({"check", GetParam(), "--only", "gpu"});
  if (GetParam().stem() == "grains") GTEST_SKIP() << "the template in C has no CUDA back end";
  EXPECT_THAT(checks_marked("ok", result), testing::Contains("gpu")) << result.output;
}

INSTANTIATE_TEST_SUITE_P(Each, OurPlugin, testing::ValuesIn(our_plugins()), [](const auto& file) {
  std::string name = file.param.stem();
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
});

}  // namespace
}  // namespace tessera::test
