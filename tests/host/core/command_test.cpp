#include "host/formats/pictures/picture.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

using CommandLine = CommandTest;

TEST_F(CommandLine, RunPrintsOneObjectAndWritesNothing) {
  uint64_t hash = 0;
  for (uint64_t cell = 0; cell < 24; ++cell) hash += tessera_hash_term(0, cell, 10);
  Json run = json_of({"run", "counter"});
  EXPECT_TRUE(run["seconds"].is_number());
  EXPECT_EQ(run["state_hash"], format_hash(hash));
  EXPECT_EQ(run["observables"].dump(), R"({"total":240,"parity":[24.0,0.0],"first":1.0})");
  for (const auto& [key, value] : std::map<std::string, Json>{
           {"model", "counter"}, {"backend", "cpu"}, {"steps", 10}, {"slices", 1}, {"ranks", 1}}) {
    EXPECT_EQ(run[key], value) << key;
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 1);
}

TEST_F(CommandLine, FlagsBeatTheFileWhichBeatsThePreset) {
  folder_.write("a.toml",
                "model = 'counter'\npreset = 'fast'\nsteps = 2\n[parameters]\nwidth = 2\n");
  EXPECT_EQ(json_of({"run", "a.toml"})["observables"]["total"], 2 * 3 * 5 * 2);
  EXPECT_EQ(json_of({"run", "--set", "width=7", "a.toml", "--steps=1"})["observables"]["total"],
            7 * 3 * 5);
}

TEST_F(CommandLine, OnlyTheSeedAndTheReplicaChangeTheBits) {
  const auto hash = [&](const std::string& flag, const std::string& value) {
    return json_of({"run", "counter", "--set", "noisy=true", flag, value})["state_hash"];
  };
  const Json usual = hash("--seed", "1");
  EXPECT_EQ(hash("--threads", "3"), usual);
  EXPECT_EQ(hash("--average-from", "2"), usual);
  EXPECT_NE(hash("--seed", "2"), usual);
  EXPECT_NE(hash("--replica", "1"), usual);
}

TEST_F(CommandLine, DescribeShowsWhatTheModelTakesAndGives) {
  EXPECT_THAT(tessera({"describe", "counter"}).output,
              AllOf(HasSubstr("Added at each step [0 to 9; live]"), HasSubstr("rate=5 size=3"),
                    HasSubstr("odd_at"), HasSubstr("parity")));
  EXPECT_EQ(json_of({"describe", "counter"}).get<ModelDescriptor>(), test_model().descriptor());
}

TEST_F(CommandLine, WrongInputGetsAClearMessageAndStatusTwo) {
  write_png(folder_ / "a.png", {2, 2, std::vector<uint8_t>(12)});
  write_png(folder_ / "b.png", {1, 2, std::vector<uint8_t>(6)});
  folder_.write("cut.png", file_contents(folder_ / "a.png").substr(0, 45));
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--set", "rtae=1"}, "did you mean 'rate'?"},
      {{"--set", "rate=99"}, "it must be 0 to 9"},
      {{"--set", "size=1e9", "--out", "new/deep"}, "more memory"},
      {{"--set", "map=cut.png"}, "cut.png"},
      {{"--set", "map=absent.png"}, "absent.png"},
      {{"--input", "count"}, "--input takes FIELD=FILE"},
      {{"--input", "cuont=a.png"}, "no input field 'cuont'; did you mean 'count'?"},
      {{"--input", "odd_at=a.png"}, "no input field 'odd_at'; choose from count, level"},
      {{"--input", "map=a.png"}, "use --set map=FILE"},
      {{"--input", "level=a.png", "--set", "noisy=on"}, "does not read the input 'level'"},
      {{"--input", "level=a.png", "--input", "count=b.png"}, "b.png"},
      {{"--out", "a.png/results"}, "cannot write results to a.png/results"},
      {{"--out", "/proc/self"}, "/proc/self"},
      {{"--steps", "-3"}, "--steps must be at least 0"},
      {{"--every", "0"}, "--every must be at least 1"},
      {{"--threads", "many"}, "--threads must be a whole number"},
      {{"--average-from", "11"}, "beyond the run's 10 steps"},
      {{"--backend", "gpu"}, "choose from auto, cpu, cuda"},
      {{"--video", "a.xyz"}, "a.xyz"},
      {{"--plugins", "absent"}, "'absent' is not a folder"},
      {{"--stpes", "3"}, "unknown option '--stpes'; did you mean '--steps'?"},
      {{"--set", "rate=1", "gain=2"}, "put --set before each KEY=VALUE"}};
  for (auto [words, message] : cases) {
    words.insert(words.begin(), {"run", "counter"});
    EXPECT_THAT(complaint(words), HasSubstr(message));
  }
  EXPECT_FALSE(exists(folder_ / "new"));
  EXPECT_THAT(complaint({"run", "countr"}), HasSubstr("did you mean 'counter'?"));
  EXPECT_THAT(complaint({"run", "absent.toml"}), HasSubstr("absent.toml"));
  EXPECT_THAT(complaint({"run"}), HasSubstr("MODEL is required"));
  EXPECT_THAT(complaint({"rnu", "counter"}), HasSubstr("did you mean 'run'?"));
}

TEST_F(CommandLine, AFailedRunHasStatusOne) {
  EXPECT_THAT(complaint({"run", "counter", "--set", "fault=fails"}, 1),
              HasSubstr("counter: the kernel broke"));
  EXPECT_THAT(complaint({"run", "counter", "--set", "fault=turns-nan", "--out", "out"}, 1),
              HasSubstr("first became NaN at step 5"));
  EXPECT_THAT(complaint({"run", "counter", "--set", "fault=turns-nan", "--every", "1"}, 1),
              HasSubstr("first became NaN at step 5"));
  EXPECT_THAT(complaint({"run", "counter", "--set", "fault=turns-nan"}, 1),
              HasSubstr("first became NaN between steps 0 and 10"));
}

TEST_F(CommandLine, TheBackEndIsChosenWithAReason) {
  create_directories(folder_ / "driver");
  copy_file(test::test_plugin_file("mock_driver"), folder_ / "driver/libcuda.so.1");
  environment_ = {"LD_LIBRARY_PATH=" + test::library_path_from(folder_ / "driver")};
  const Words long_run{"run", "counter", "--steps", "1e9", "--set", "limit=9"};
  EXPECT_THAT(tessera(long_run).errors, HasSubstr("using cpu: the NVIDIA driver finds no GPU"));
  EXPECT_THAT(complaint({"run", "counter", "--backend", "cuda"}), HasSubstr("finds no GPU"));

  environment_.emplace_back("MOCK_GPUS=2");
  EXPECT_THAT(tessera({"run", "counter", "--backend", "cpu"}).errors,
              Not(HasSubstr("mock driver")));
  EXPECT_THAT(tessera({"run", "bare"}).errors, HasSubstr("using cpu: bare was built without CUDA"));
  EXPECT_THAT(tessera(long_run).errors,
              HasSubstr("using cpu: the GPU declined: counter: no kernel for this GPU"));
  EXPECT_THAT(complaint({"run", "counter", "--backend", "cuda"}),
              HasSubstr("no kernel for this GPU"));
  EXPECT_THAT(complaint({"run", "counter", "--device", "2"}), HasSubstr("--device must be 0 to 1"));

  const auto left_alone =
      AllOf(HasSubstr("using cpu: so little work"), Not(HasSubstr("mock driver")));
  EXPECT_THAT(tessera({"run", "counter", "--steps", "5"}).errors, left_alone);
  EXPECT_THAT(
      tessera({"sweep", "counter", "--steps", "5", "--replicas", "2", "--out", "few"}).errors,
      left_alone);
  const ProcessResult large = tessera({"sweep", "counter", "--steps", "1e7", "--set", "limit=9",
                                       "--vary", "width=2,900,3", "--out", "large", "--json"});
  EXPECT_THAT(large.errors, HasSubstr("using cpu: the GPU declined: counter: no kernel"));
  EXPECT_EQ(Json::parse(large.output)["backend"], "cpu");
}

}  // namespace
}  // namespace tessera::host
