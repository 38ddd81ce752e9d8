#include <numeric>
#include <set>

#include "host/formats/hdf5/hdf5.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

using testing::Each;

class SweepCommand : public ScaleTest {
 protected:
  void sweep(const std::string& line) const { (void)json_of(words_of("sweep --out out " + line)); }
  [[nodiscard]] Table table(const std::string& name) const {
    return read_table(folder_ / "out" / name);
  }

  [[nodiscard]] std::vector<double> dataset(const std::string& file,
                                            const std::string& name) const {
    const hdf5::File opened = hdf5::File::open(folder_ / file);
    const hdf5::Dataset data = opened.dataset(name);
    const hdf5::Shape shape = data.shape();
    std::vector<double> values(
        std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies()));
    data.read(hdf5::Shape(shape.size()), shape, TESSERA_ELEMENT_F64, values.data());
    return values;
  }
};

// By the textbook's two passes.
std::pair<double, double> mean_and_error(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1) / count)};
}

TEST_F(SweepCommand, EachRowIsASingleRunAndTheSummaryIsTheirMean) {
  sweep("stir --vary gain=5,2 --vary size=4:6:2 --replicas 3 --replica 10 --average-from 8");
  const Table runs = table("runs.csv");
  ASSERT_THAT(runs.columns,
              ElementsAre("gain", "size", "replica", "sum", "sum_average", "sum_variance", "steps",
                          "state_hash", "error", "finished"));
  EXPECT_THAT(column_of(runs, "gain"), ElementsAre(5, 5, 5, 5, 5, 5, 2, 2, 2, 2, 2, 2));
  EXPECT_THAT(column_of(runs, "size"), ElementsAre(4, 4, 4, 6, 6, 6, 4, 4, 4, 6, 6, 6));
  for (const size_t row : {0, 4, 11}) {
    const std::string* cells = &runs.cells[row * runs.columns.size()];
    const Json alone = json_of({"run", "out/run.toml", "--set", "gain=" + cells[0], "--set",
                                "size=" + cells[1], "--replica", cells[2]});
    EXPECT_EQ(cells[2], std::to_string(10 + row % 3));
    EXPECT_EQ(alone["observables"]["sum"], column_of(runs, "sum")[row]);
    EXPECT_EQ(alone["averages"]["sum"]["mean"], column_of(runs, "sum_average")[row]);
    EXPECT_EQ(alone["averages"]["sum"]["variance"], column_of(runs, "sum_variance")[row]);
    EXPECT_EQ(alone["state_hash"], cells[7]);
  }
  const Table summary = table("summary.csv");
  for (const std::string name : {"sum", "sum_average"}) {
    const std::vector<double> values = column_of(runs, name);
    for (size_t point = 0; point < 4; ++point) {
      const auto [mean, error] = mean_and_error(std::span(values).subspan(3 * point, 3));
      EXPECT_NEAR(column_of(summary, name + "_mean")[point], mean, 1e-9);
      EXPECT_NEAR(column_of(summary, name + "_stderr")[point], error, 1e-9);
    }
  }
}

TEST_F(SweepCommand, TheMeanSeriesHoldsAFinishedRunAtItsFinalValues) {
  sweep("stir --set lasts=5 --replicas 3 --every 2");  // they end at steps 5, 8 and 11
  std::vector<std::vector<double>> singles;
  for (const char* replica : {"0", "1", "2"}) {
    (void)json_of(words_of("run stir --set lasts=5 --force --out one --replica") + Words{replica});
    singles.push_back(column_of(read_table(folder_ / "one/series.csv"), "sum"));
  }
  const Table series = table("series.csv");
  const std::vector<double> steps = column_of(series, "step");
  ASSERT_THAT(steps, ElementsAre(0, 2, 4, 6, 8, 10, 11));
  for (size_t row = 0; row < steps.size(); ++row) {
    std::vector<double> values;
    values.reserve(singles.size());
    for (const auto& single : singles) {
      values.push_back(single[std::min(static_cast<size_t>(steps[row]), single.size() - 1)]);
    }
    EXPECT_NEAR(column_of(series, "sum_mean")[row], mean_and_error(values).first, 1e-9);
    EXPECT_NEAR(column_of(series, "sum_stderr")[row], mean_and_error(values).second, 1e-9);
  }
}

TEST_F(SweepCommand, FailedRunsAreRecordedAndTriedAgain) {
  const Words line =
      words_of("sweep stir --vary gain=12,13 --replicas 3 --set bad_replica=1 --out out --json");
  const ProcessResult first = tessera(line);
  EXPECT_EQ(first.exit_status, 1);
  EXPECT_THAT(first.errors,
              AllOf(HasSubstr("4 of 6 runs failed"), HasSubstr("gain=12, replica 1")));
  EXPECT_THAT(file_contents(folder_ / "out/runs.csv"),
              AllOf(HasSubstr("12,1,nan,0,,stir: this replica is doomed"),
                    HasSubstr("13,2,nan,0,,stir: 13 is unlucky")));
  const std::vector<double> sums = column_of(table("runs.csv"), "sum");
  EXPECT_EQ(column_of(table("summary.csv"), "sum_mean")[0], (sums[0] + sums[2]) / 2);
  EXPECT_THAT(column_of(table("summary.csv"), "replicas"), ElementsAre(2, 0));
  const Json again = Json::parse(tessera(line).output);
  EXPECT_EQ(again["done_before"], 2);
  EXPECT_EQ(again["failed"], 4);
}

TEST_F(SweepCommand, ACrashCostsOnlyItsOwnRun) {
  const ProcessResult result = tessera(
      words_of("sweep stir --vary gain=1,666,2 --replicas 4 --threads 3 --force --out out"));
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.errors, HasSubstr("2 of 12 runs failed"));
  EXPECT_THAT(file_contents(folder_ / "out/runs.csv"),
              HasSubstr("666,3,nan,0,,stir crashed (Segmentation fault)"));
  EXPECT_THAT(column_of(table("summary.csv"), "replicas"), ElementsAre(4, 2, 4));
}

TEST_F(SweepCommand, AFolderBelongsToOneSweep) {
  EXPECT_EQ(tessera(words_of("sweep stir --replicas 2 --set gain=13 --out out")).exit_status, 2);
  sweep("stir --replicas 2");  // nothing had been gained, so nothing is lost
  const std::string runs = file_contents(folder_ / "out/runs.csv");
  EXPECT_EQ(json_of(words_of("sweep out/run.toml --threads 1 --plot sum --out out"))["done_now"],
            0);
  EXPECT_THAT(complaint(words_of("sweep stir --replicas 2 --seed 4 --out out")),
              HasSubstr("different sweep: it has `seed = 1` where this one has `seed = 4`"));
  EXPECT_THAT(complaint(words_of("run stir --out out")), HasSubstr("--force"));
  EXPECT_EQ(file_contents(folder_ / "out/runs.csv"), runs);
  sweep("stir --replicas 2 --seed 4 --force");
  EXPECT_NE(file_contents(folder_ / "out/runs.csv"), runs);
  (void)json_of(words_of("run stir --out single"));
  EXPECT_THAT(complaint(words_of("sweep stir --replicas 2 --out single")), HasSubstr("--force"));
}

TEST_F(SweepCommand, FlagsOverruleTheFileAndTextStaysText) {
  folder_.write("sweep.toml",
                "model = 'stir'\n[sweep]\nreplicas = 2\n"
                "vary = { label = ['=1+1', 'a,\"b\"'], gain = '1:3:3', width = [2, 3] }\n");
  sweep("sweep.toml --vary gain=7 --set width=5 --replicas 1");
  EXPECT_THAT(file_contents(folder_ / "out/runs.csv"),
              AllOf(testing::StartsWith("label,gain,replica,"), HasSubstr("\n'=1+1,7,0,"),
                    HasSubstr("\n\"a,\"\"b\"\"\",7,0,")));
}

TEST_F(SweepCommand, MistakesAreRefusedBeforeAnyRun) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"stir --out out", "nothing to sweep"},
      {"stir --replicas 2", "needs --out"},
      {"stir --replicas 0 --out out", "at least 1"},
      {"stir --replicas 1e12 --out out", "runs at most"},
      {"stir --vary gain --out out", "KEY=VALUE"},
      {"stir --vary gain=1,2000 --out out", "0 to 1000"},
      {"stir --replicas 2 --mean-field cel --out out", "did you mean 'cell'"},
      {"stir --replicas 2 --figure heatmap --out out", "two varied keys"},
      {"stir --replicas 2 --average-from 21 --out out", "beyond the last step"}};
  for (const auto& [line, cause] : mistakes) {
    EXPECT_THAT(complaint(words_of("sweep " + line)), HasSubstr(cause));
    EXPECT_FALSE(exists(folder_ / "out")) << line;
  }
}

TEST_F(SweepCommand, AnUnknownCategoryCostsNoSteps) {
  const ProcessResult result = tessera(words_of(
      "sweep epidemic --set scheme=sis --steps 1e12 --replicas 2 --mean-field state=R --out out"));
  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.errors, HasSubstr("state has no category 'R'"));
}

TEST_F(SweepCommand, ObservablesMayDifferBetweenPoints) {
  sweep("epidemic --vary scheme=sis,seir --vary nodes=500 --steps 5 --mean-field state=I");
  const Table runs = table("runs.csv");
  EXPECT_THAT(column_of(runs, "e"), ElementsAre(testing::IsNan(), testing::Ge(0)));
  EXPECT_THAT(column_of(runs, "nodes_final"), Each(500));
  const std::vector<double> infected = dataset("out/mean_state_I_1.h5", "state_I");
  EXPECT_EQ(std::accumulate(infected.begin(), infected.end(), 0.0), column_of(runs, "i")[1]);
}

TEST_F(SweepCommand, AMeanFieldIsTheMeanOfTheSingleRunsWhereTheyHaveAValue) {
  sweep("stir --replicas 3 --mean-field cell --mean-field cell=1,6");
  std::vector<std::vector<double>> singles;
  for (const char* replica : {"0", "1", "2"}) {
    (void)json_of(words_of("run stir --force --out one --replica") + Words{replica});
    singles.push_back(dataset("one/fields.h5", "cell"));
  }
  const std::vector<double> means = dataset("out/mean_cell.h5", "cell");
  const std::vector<double> shares = dataset("out/mean_cell_1_6.h5", "cell_1_6");
  ASSERT_EQ(means.size(), 9 * 61);
  for (size_t cell = 0; cell < means.size(); ++cell) {
    double sum = 0;
    double present = 0;  // 0 is the field's missing value
    double matching = 0;
    for (const auto& single : singles) {
      sum += single[cell];
      present += single[cell] != 0 ? 1 : 0;
      matching += single[cell] == 1 || single[cell] == 6 ? 1 : 0;
    }
    ASSERT_THAT(means[cell], testing::NanSensitiveDoubleEq(sum / present));
    ASSERT_EQ(shares[cell], matching / 3);
  }
  const Image picture = read_image(folder_ / "out/mean_cell.png");
  EXPECT_EQ(picture.width * 61, picture.height * 9);
  EXPECT_FALSE(exists(folder_ / "out/mean_cell.tif"));
}

TEST_F(SweepCommand, AMeanFieldKeepsTheInputsPlaceAndItsGaps) {
  folder_.write("forest.asc",
                "ncols 4\nnrows 2\nxllcorner 5000\nyllcorner 700\ncellsize 30\nNODATA_value -1\n"
                "2 1 0 1\n1 -1 0 1\n");
  sweep(
      "fire --input state=forest.asc --set boundary=closed --set ash_stays=true --replicas 2 "
      "--mean-field state=fire,ash");
  for (const char* name : {"out/mean_state_fire_ash.tif", "out/mean_state_fire_ash.asc"}) {
    const Raster map = read_raster(folder_ / name);
    EXPECT_THAT(map.values, ElementsAre(1, 1, 0, 0, 1, testing::IsNan(), 0, 0));
    EXPECT_EQ(map.georeference.value_or(Georeference{}).left, 5000);
    EXPECT_EQ(map.georeference.value_or(Georeference{}).top, 760);
  }
  EXPECT_THAT(file_contents(folder_ / "out/mean_state_fire_ash.asc"), HasSubstr("1 -9999 0 0"));
}

TEST_F(SweepCommand, DrawsCurvesOrAHeatmap) {
  environment_.clear();
  std::set<std::string> pictures;
  for (const char* shape :
       {"--replicas 2", "--vary wraps=true,false --vary gain=1:3:3",
        "--vary wraps=true,false --vary gain=1:3:3 --figure curves --every 5"}) {
    sweep(std::string("stir --force ") + shape);
    EXPECT_GT(read_image(folder_ / "out/summary.png").width, 500);
    EXPECT_TRUE(pictures.insert(file_contents(folder_ / "out/summary.png")).second);
  }
  EXPECT_GT(read_image(folder_ / "out/series.png").width, 500);
}

using SweptModel = ModelCaseTest;

// On the GPU, this takes the runs through batches.
TEST_P(SweptModel, GivesTheSameTablesAsOneCpuThread) {
  const Words sweep = words_of("sweep model.toml --every 5 --average-from 30 --replicas") +
                      Words{GetParam().backend == "cuda" ? "40" : "3", "--out"};
  (void)json_of(sweep + words_of("plain --backend cpu --threads 1"));
  (void)json_of(sweep + words_of("side_by_side --threads 4") + backend());
  expect_same_files("plain", "side_by_side", {"runs.csv", "summary.csv", "series.csv"});
}

INSTANTIATE_TEST_SUITE_P(Models, SweptModel, testing::ValuesIn(model_cases(false)),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tessera::host
