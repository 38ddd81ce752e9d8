// A model file in each command.
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

constexpr const char* kPond = R"toml([model]
size = [40, 61]
dt = 0.1
steps = 30
integrator = "heun"
equations = """
μ = rate * u * (1 - u)
du/dt = div((1 - rock) * grad(u)) + μ - mean(μ) + 0.01 * noise()
"""
start = "u = uniform(); rock = 0.5 * (x < 9)"
[model.boundary]
top = { u = "sin(t)" }
bottom = "no-flux"
[parameters]
rate = 0.5
[presets]
still = { rate = 0 }
)toml";

class ModelFile : public ScaleTest {
 protected:
  ModelFile() {
    environment_.emplace_back("TESSERA_KERNELS=interpreted");
    folder_.write("pond.toml", kPond);
  }

  [[nodiscard]] Json outcome(const std::string& line) const {
    return json_of(words_of(line + " --backend cpu"));
  }
  [[nodiscard]] std::string hash_of(const std::string& line) const {
    return outcome(line)["state_hash"];
  }
};

TEST_F(ModelFile, RepeatsAndResumesWithoutTheFile) {
  const Json whole = outcome("run pond.toml");
  EXPECT_EQ(whole["model"], "pond");
  EXPECT_EQ(whole["kernels"], "interpreted");
  const std::string half = hash_of("run pond.toml --steps 11 --out half");
  remove(folder_ / "pond.toml");
  EXPECT_EQ(hash_of("run half/run.toml"), half);
  expect_same_outcome(outcome("resume half --steps 30"), whole);
}

TEST_F(ModelFile, IsNamedByARunFileOrFoundInAPluginsFolder) {
  const std::string still = hash_of("run pond.toml --set rate=0");
  folder_.write("runs/calm.toml", "model = '../pond.toml'\npreset = 'still'\n");
  EXPECT_EQ(hash_of("run runs/calm.toml"), still);
  folder_.write("mine/pond.toml", kPond);
  folder_.write("mine/broken.toml", "[model]\nequations = 'du/dt = u v'\n");
  EXPECT_EQ(hash_of("run pond --preset still"), still);
  const ProcessResult list = tessera({"list"});
  EXPECT_THAT(list.output, AllOf(HasSubstr("pond"), HasSubstr("brusselator"),
                                 HasSubstr("broken.toml:2:24: an operator is missing")));
  folder_.write("mine/pond.toml", "[model]\nequations = 'next(edited) = 1'\n");
  EXPECT_EQ(json_of({"describe", "pond"})["fields"][0]["name"], "edited");
}

TEST_F(ModelFile, IsSweptAsItIsRun) {
  (void)outcome("sweep pond.toml --vary rate=0,0.25 --replicas 2 --out both");
  const double alone =
      outcome("run pond.toml --set rate=0.25 --replica 1")["observables"]["mean_u"];
  EXPECT_EQ(column_of(read_table(folder_ / "both/runs.csv"), "mean_u").at(3), alone);
  folder_.write("pond.toml", std::string(kPond) + "[observables]\nmean_u = 'max(u)'\n");
  EXPECT_THAT(complaint(words_of("sweep pond.toml --vary rate=0,0.25 --replicas 2 --out both")),
              HasSubstr("--force"));
}

TEST_F(ModelFile, HasTheSameBitsInSlicesAndOnRanks) {
  const Json whole = outcome("run pond.toml --set width=300");
  const Json sliced = outcome("run pond.toml --set width=300 --memory-limit 200K");
  EXPECT_GT(sliced["slices"], 1);
  expect_same_outcome(sliced, whole);
  if (!has_mpi()) GTEST_SKIP() << "built without MPI";
  expect_same_outcome(json_on_ranks(3, words_of("run pond.toml --set width=300 --backend cpu")),
                      whole);
}

TEST_F(ModelFile, TakesInputsForFieldsAndFixedFields) {
  folder_.write("map.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 0\n0 0\n");
  const Json run = outcome("run pond.toml --steps 0 --input u=map.asc --input rock=map.asc");
  EXPECT_EQ(run["observables"]["mean_u"], 0.25);
  EXPECT_EQ(run["observables"]["mean_rock"], 0.25);
  folder_.write("near.toml", "[model]\nequations = 'du/dt = v'\nstart = 'u = x; v = lap(u)'\n");
  EXPECT_THAT(complaint(words_of("run near.toml --input u=map.asc")),
              HasSubstr("start looks at its neighbours"));
}

TEST_F(ModelFile, IsMadeFromATemplateAndChecked) {
  ASSERT_EQ(tessera(words_of("new mine/moss --template equations")).exit_status, 0);
  EXPECT_GT(outcome("run moss --set size=32")["observables"]["population"], 0.5);
  EXPECT_THAT(tessera(words_of("check mine/moss.toml --only descriptors --only ranges")).output,
              HasSubstr("2 passed"));
}

using SlowModelFile = ModelFile;

TEST_F(SlowModelFile, IsTimed) {
  const Json bench = outcome(
      "bench pond.toml --only interpreted* --set size=32 --set rate=0 --timings 1 --threads 1");
  EXPECT_EQ(bench.at("rows").at(0).at("equals_plain"), true);
}

TEST_F(ModelFile, SaysWhyARunFails) {
  folder_.write("hot.toml", "[model]\nsize = 8\nequations = 'du/dt = lap(u)'\nstart = 'u = x'\n");
  EXPECT_THAT(complaint({"run", "hot.toml"}, 1),
              AllOf(HasSubstr("needs dt <= 0.25"), HasSubstr("field 'u'"), HasSubstr("at step")));
  folder_.write("void.toml", "[model]\nequations = 'du/dt = 0'\nstart = 'u = log(x - 5)'\n");
  EXPECT_THAT(complaint({"run", "void.toml"}, 1), HasSubstr("'mean(u)' is infinite or NaN"));
}

TEST_F(ModelFile, IsReadAsWindowsSavesIt) {
  std::string saved = "\uFEFF";
  for (const char letter : std::string(kPond))
    saved += letter == '\n' ? "\r\n" : std::string{letter};
  folder_.write("Saved copy.TOML", saved);
  const std::string hash = hash_of("run pond.toml");
  EXPECT_EQ(json_of({"run", "Saved copy.TOML", "--out", "kept"})["state_hash"], hash);
  EXPECT_EQ(hash_of("run kept/run.toml"), hash);
}

TEST_F(ModelFile, QuotesBackslashesAndCodeStayText) {
  const std::string name = R"(a"b'''c\n`d`$(e), });int f(){)";
  const std::string prose = name + "\n*/\n#include <g>\r\n\"\"\"\t\\";
  folder_.write("odd.toml", fmt::format(R"([model]
name = {0}
about = {1}
size = 4
steps = 2
equations = "next(int) = class + this"
start = "this = 1"
[parameters]
class = {{ value = 1, help = {1}, unit = {1} }}
[presets]
{0} = {{ class = 2, help = {1} }}
[fields]
int = {{ help = {1}, unit = {1}, categories = ["a", "b", "c", {1}] }}
[observables]
{0} = {{ value = "max(int) # */", unit = {1} }}
)",
                                        Json(name).dump(), Json(prose).dump()));
  const Json described = json_of({"describe", "odd.toml"});
  EXPECT_EQ(described["name"], name);
  EXPECT_EQ(described["about"], prose);
  EXPECT_EQ(described["parameters"][0]["help"], prose);
  environment_ = {"TESSERA_KERNELS=interpreted"};  // with gnuplot
  const Json run = json_of({"run", "odd.toml", "--preset", name, "--out", "odd"});
  EXPECT_EQ(run["observables"][name], 3);
  EXPECT_EQ(read_table(folder_ / "odd/series.csv").columns.at(1), name);
  EXPECT_EQ(exists(folder_ / "odd/series.png"), find_program("gnuplot").has_value());
  EXPECT_EQ(hash_of("run odd/run.toml"), run["state_hash"].get<std::string>());
}

}  // namespace
}  // namespace tessera::host
