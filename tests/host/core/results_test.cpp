#include <csignal>

#include "host/base/names.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/hdf5/hdf5.hpp"
#include "host/formats/text/file_hash.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

constexpr std::string_view small_map =
    "ncols 3\nnrows 2\nxllcorner 500\nyllcorner 7000\ncellsize 30\n0 1 2\n3 4 5\n";

class Results : public CommandTest {
 protected:
  [[nodiscard]] std::pair<hdf5::Shape, std::vector<double>> stored(const std::string& name) const {
    const hdf5::File file = hdf5::File::open(folder_ / "out/fields.h5");
    const hdf5::Dataset dataset = file.dataset(name);
    const hdf5::Shape shape = dataset.shape();
    std::vector<double> values(InstanceInfo{shape}.cell_count());
    dataset.read(hdf5::Shape(shape.size()), shape, TESSERA_ELEMENT_F64, values.data());
    return {shape, values};
  }

  // Each file's hash by its name.
  [[nodiscard]] std::map<std::string, std::string> written() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / "out")) {
      files[entry.path().filename()] = file_sha256(entry.path());
    }
    return files;
  }

  [[nodiscard]] std::string written_names() const {
    Words names;
    for (const auto& file : written()) names.push_back(file.first);
    return join(names, " ");
  }
};

TEST_F(Results, TheFolderHasItsLayout) {
  json_of({"run",      "counter", "--set",    "width=2", "--set",
           "height=1", "--set",   "gain=0.5", "--steps", "5",
           "--every",  "2",       "--frames", "3",       "--average-from",
           "4",        "--out",   "out",      "--video", "out/a.mp4"});
  EXPECT_EQ(written_names(),
            "a.mp4 averages.csv checkpoint.h5 fields.h5 fields.xdmf final.png run.toml series.csv "
            "series.png");
  EXPECT_EQ(file_contents(folder_ / "out/series.csv"),
            "step,total,first\n0,0,0\n2,4,1\n4,8,2\n5,10,2.5\n");
  EXPECT_EQ(file_contents(folder_ / "out/averages.csv"),
            "observable,mean,variance,samples\ntotal,9,1,2\nfirst,2.25,0.0625,2\n");
  using testing::Pair;
  EXPECT_THAT(stored("step").second, ElementsAre(0, 3, 5));
  EXPECT_THAT(stored("count"), Pair(ElementsAre(3, 1, 2), ElementsAre(0, 0, 3, 3, 5, 5)));
  EXPECT_THAT(stored("observables/parity"), Pair(ElementsAre(3, 2), ElementsAre(2, 0, 0, 2, 0, 2)));
  const Image picture = read_image(folder_ / "out/final.png");
  EXPECT_EQ(std::pair(picture.width, picture.height), std::pair(2UL, 1UL));
  EXPECT_NEAR(picture.rgb[0], 128, 12) << "5 lies midway on a grey scale to 10";
}

TEST_F(Results, ALargeFieldIsStoredExactlyAndShownSmaller) {
  hide_programs();
  json_of({"run", "counter", "--set", "width=4097", "--set", "height=301", "--set", "noisy=true",
           "--steps", "2", "--out", "out"});
  WholeSimulation same = simulate({"width=4097", "height=301", "noisy=true"});
  same.step(2);
  std::vector<int32_t> cells(4097 * 301);
  same.render({0, 0, 0, 4097, 301}, cells.data());
  EXPECT_TRUE(stored("count").second == std::vector<double>(cells.begin(), cells.end()));
  const Image picture = read_image(folder_ / "out/final.png");
  EXPECT_EQ(std::pair(picture.width, picture.height), std::pair(2049UL, 151UL));
}

TEST_F(Results, RunTomlRepeatsTheRunFromAnyFolder) {
  hide_programs();
  folder_.write("my données/start.asc", small_map);
  folder_.write("my données/a.toml", R"(model = "counter"
      inputs.count = "start.asc"
      change = [{ step = 2, set = { rate = 4 } },
                { step = 10, paint = [{ field = "count", x = 1, y = 1, value = 0 }] }])");
  const Json first =
      json_of({"run", "my données/a.toml", "--set", "noisy=true", "--seed", "9", "--out", "out"});
  EXPECT_EQ(stored("count").second[4], 0);
  const RunRecord record = read_run_file(folder_ / "out/run.toml").record;
  EXPECT_EQ(record.plugin_version, "1.2");
  EXPECT_EQ(record.state_hash, first["state_hash"].get<std::string>());

  Command again = command({"run", folder_ / "out/run.toml", "--json"});
  again.folder = "/";
  const ProcessResult same = run_process(again, Seconds(120));
  EXPECT_EQ(Json::parse(same.output)["state_hash"], first["state_hash"]);
  EXPECT_THAT(same.errors, Not(HasSubstr("warning")));

  folder_.write("my données/start.asc", std::string(small_map) + "\n");
  EXPECT_THAT(run_process(again, Seconds(120)).errors, HasSubstr("start.asc has changed"));
}

TEST_F(Results, AnEarlierRunsLastFrameIsAnInput) {
  hide_programs();
  json_of({"run", "counter", "--set", "size=5", "--frames", "4", "--out", "out"});
  const Json later = json_of({"run", "counter", "--input", "count=out/fields.h5", "--steps", "1"});
  EXPECT_EQ(later["observables"]["total"], 25 * 11);

  folder_.write("cut.h5", file_contents(folder_ / "out/fields.h5").substr(0, 900));
  EXPECT_THAT(complaint({"run", "counter", "--input", "count=cut.h5"}),
              AllOf(HasSubstr("cut.h5: cannot be read as HDF5"), Not(HasSubstr("HDF5-DIAG"))));
}

TEST_F(Results, MapsKeepTheInputsGeoreference) {
  hide_programs();
  folder_.write("start.asc", small_map);
  json_of({"run", "bare", "--input", "count=start.asc", "--steps", "2", "--out", "out"});
  EXPECT_EQ(written_names(),
            "count.asc count.tif fields.h5 fields.xdmf final.png odd_at.asc odd_at.tif run.toml "
            "series.csv");
  EXPECT_THAT(file_contents(folder_ / "out/odd_at.asc"), HasSubstr("-9999 2 -9999"));
  for (const char* name : {"out/odd_at.tif", "out/odd_at.asc"}) {
    const Raster map = read_raster(folder_ / name);
    const Georeference place = map.georeference.value_or(Georeference{});
    EXPECT_EQ(std::tuple(place.left, place.top, place.cell_width), std::tuple(500, 7060, 30));
    EXPECT_TRUE(std::isnan(map.values[0]));
    EXPECT_EQ(map.values[1], 2);
  }
  EXPECT_THAT(
      complaint({"run", "counter", "--input", "count=out/count.asc", "--out", "out", "--force"}),
      HasSubstr("would replace the input"));
}

TEST_F(Results, NodesKeepTheirIdsAsText) {
  hide_programs();
  folder_.write("edges.csv", "source,target\n007,=A1\n007,bob\n");
  json_of({"run", "ring", "--set", "graph=edges.csv", "--out", "out"});
  const std::string nodes = file_contents(folder_ / "out/nodes.csv");
  EXPECT_THAT(nodes, AllOf(testing::StartsWith("id,degree\n"), HasSubstr("\n'007,2\n"),
                           HasSubstr("\n'=A1,1\n"), HasSubstr("\nbob,1\n")));
  EXPECT_THAT(stored("degree").first, ElementsAre(1, 3));
  EXPECT_FALSE(hdf5::File::open(folder_ / "out/fields.h5").has("scratch"));

  json_of({"run", "counter", "--out", "out", "--force"});
  EXPECT_FALSE(exists(folder_ / "out/nodes.csv"));
}

TEST_F(Results, AMissingGnuplotIsOnlyAWarning) {
  hide_programs();
  const ProcessResult run = tessera({"run", "bare", "--out", "out"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_THAT(run.errors, HasSubstr("warning: series.png was not drawn"));
  EXPECT_EQ(written_names(), "fields.h5 fields.xdmf final.png run.toml series.csv");
}

TEST_F(Results, EarlierOnesSurviveARefusalAFailureAFullDiskAndAKill) {
  hide_programs();
  json_of({"run", "counter", "--out", "out"});
  const auto before = written();
  const std::string names = written_names();
  EXPECT_THAT(complaint({"run", "counter", "--out", "out"}), HasSubstr("add --force"));
  complaint({"run", "counter", "--set", "fault=fails", "--out", "out", "--force"}, 1);
  EXPECT_EQ(written(), before);

  // 200 KiB holds the host's copy of the plugin, even a sanitized one, but not the fields.
  Command limited = command({"run", "bare", "--set", "size=300", "--out", "out", "--force"});
  limited.arguments.insert(limited.arguments.begin(),
                           {"/bin/sh", "-c", "ulimit -f 400; exec \"$@\"", "sh"});
  const ProcessResult full = run_process(limited, Seconds(120));
  EXPECT_EQ(full.exit_status, 1);
  EXPECT_THAT(full.errors, HasSubstr("cannot write out/fields.h5: File too large"));
  EXPECT_EQ(written(), before);

  auto running = start_long_run({"--out", "out", "--force"});
  EXPECT_THAT(complaint({"run", "counter", "--out", "out", "--force"}), HasSubstr("another run"));
  running.reset();
  EXPECT_THAT(written(), testing::IsSupersetOf(before));
  json_of({"run", "counter", "--out", "out", "--force"});
  EXPECT_EQ(written_names(), names) << "what the killed run left is cleared away";
}

TEST_F(Results, AnInterruptedRunKeepsWhatItHas) {
  hide_programs();
  for (const int signal : {SIGINT, SIGTERM}) {
    const auto running = start_long_run({"--out", "out", "--force", "--json"});
    running->send_signal(signal);
    const ProcessResult result = running->finish(Seconds(120));
    ASSERT_EQ(result.exit_status, 1) << result.errors;
    const uint64_t steps = Json::parse(result.output)["steps"];
    EXPECT_THAT(result.errors, HasSubstr("interrupted at step " + std::to_string(steps)));
    EXPECT_EQ(stored("count").second.back(), steps);
    EXPECT_EQ(read_run_file(folder_ / "out/run.toml").record.steps_done, steps);
  }
}

}  // namespace
}  // namespace tessera::host
