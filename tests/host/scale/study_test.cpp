// What turns a sweep into a study: scenarios, quantiles, pooling, and the warnings.
#include "host/catalog/spec/run_file.hpp"
#include "host/catalog/spec/setting_tables.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"
#include "host/runs/sweep/estimate.hpp"
#include "host/runs/sweep/scenarios.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

using testing::DoubleEq;
using testing::Each;
using testing::IsNan;

class Study : public ScaleTest {
 protected:
  /// Gives what a command that must succeed has to say.
  std::string said_by(const std::string& line) const {
    const ProcessResult result = tessera(words_of(line + " --backend cpu"));
    EXPECT_EQ(result.exit_status, 0) << result.errors;
    return result.errors;
  }
  [[nodiscard]] std::vector<double> column(const std::string& file, const std::string& name) const {
    return column_of(read_table(folder_ / file), name);
  }
  void write_map(const std::string& name, const std::string& cells) const {
    folder_.write(name, "ncols 4\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 30\n" + cells + "\n");
  }
};

TEST(Quantiles, AreThoseOfNumPy) {
  // numpy.percentile([15, 20, 35, 40, 50], [0, 5, 40, 50, 97.5, 100])
  const std::vector<double> per_cents{0, 5, 40, 50, 97.5, 100};
  ReplicaSample sample(per_cents);
  EXPECT_THAT(sample.estimate().quantiles, Each(IsNan()));
  sample.add(40);
  EXPECT_THAT(sample.estimate().quantiles, Each(40));
  for (const double value : {50.0, 15.0, std::nan(""), 35.0, 20.0}) sample.add(value);
  EXPECT_THAT(sample.estimate().quantiles, ElementsAre(15, 16, 29, 35, DoubleEq(49), 50));
  EXPECT_EQ(sample.estimate().band(), std::pair(15.0, 50.0));
}

TEST_F(Study, QuantilesAndEveryRunsSeriesCanBeAddedAfterTheRuns) {
  const std::string sweep = "sweep stir --set lasts=5 --replicas 3 --every 2 --out out";
  said_by(sweep);  // they end at steps 5, 8 and 11
  EXPECT_EQ(json_of(words_of(sweep + " --quantiles 0,25,100 --keep-series"))["done_now"], 0);
  EXPECT_THAT(column("out/run_series.csv", "step"),
              ElementsAre(0, 2, 4, 5, 0, 2, 4, 6, 8, 0, 2, 4, 6, 8, 10, 11));
  const std::vector<double> sums = column("out/run_series.csv", "sum");
  said_by("run out/run.toml --replica 2 --out one");
  EXPECT_EQ(column("one/series.csv", "sum"), std::vector(sums.begin() + 9, sums.end()));

  const auto expect_quantiles = [&](const std::string& file, size_t row,
                                    std::vector<double> three) {
    std::ranges::sort(three);
    EXPECT_EQ(column(file, "sum_q0").at(row), three[0]);
    EXPECT_EQ(column(file, "sum_q25").at(row), (three[0] + three[1]) / 2);
    EXPECT_EQ(column(file, "sum_q100").at(row), three[2]);
  };
  expect_quantiles("out/series.csv", 1, {sums[1], sums[5], sums[10]});
  expect_quantiles("out/series.csv", 3, {sums[3], sums[7], sums[12]});
  expect_quantiles("out/summary.csv", 0, column("out/runs.csv", "sum"));
}

TEST_F(Study, EachScenarioIsCrossedWithTheVariedKeysAndRepeatsAlone) {
  folder_.write("cases.csv", "scenario,gain,label\nhigh,7,a\n,2,\nusual,,\n");
  said_by("sweep stir --set gain=4 --scenarios cases.csv --vary height=5,6 --out out");
  EXPECT_THAT(
      file_contents(folder_ / "out/runs.csv"),
      AllOf(testing::StartsWith("scenario,gain,label,height,replica,"),
            HasSubstr("\nhigh,7,a,6,0,"), HasSubstr("\n2,2,,5,0,"), HasSubstr("\nusual,4,,6,0,")));
  EXPECT_EQ(json_of(words_of("run stir --set gain=7 --set height=6"))["observables"]["sum"],
            column("out/runs.csv", "sum")[1]);

  folder_.write("cases.csv", "scenario,gain,label\nhigh,8,a\n,2,\nusual,,\n");
  EXPECT_THAT(complaint(words_of("sweep out/run.toml --scenarios cases.csv --out out")),
              HasSubstr("different sweep"));
  remove(folder_ / "cases.csv");
  EXPECT_EQ(json_of(words_of("sweep out/run.toml --out out"))["done_before"], 6);
}

ModelDescriptor model_of_rates() {
  const Value given{Origin::by_default};
  return {.name = "rates",
          .parameters = {{"D", ParameterType::real, "", "", "", given, 0, 10},
                         {"d", ParameterType::real, "", "", "", given, 0, 10},
                         {"wind_speed", ParameterType::real, "", "", "", given, 0, 10},
                         {"place", ParameterType::text, "", "", "", given}}};
}

std::string scenarios_in(const std::string& bytes) {
  const TempFolder folder;
  std::string text;
  const RunSpec spec{.sweep = {.scenario_file = folder.write("a.csv", bytes)}};
  for (const Scenario& scenario : resolved_scenarios(model_of_rates(), spec)) {
    text += fmt::format("[{} x{}", scenario.name, scenario.weight);
    for (const Setting& setting : scenario.set) text += " " + setting.name + "=" + setting.value;
    text += "]";
  }
  return text;
}

TEST(ScenarioTable, IsReadAsPeopleAndSpreadsheetsSaveIt) {
  for (const char* bytes :
       {"scenario,D,d,wind_speed,place,weight\ngale,1,0.5,2.5,\"3,4\",0.25\ncalm,,,,,1\n",
        "\xEF\xBB\xBFScenario;D;d;Wind Speed;PLACE;Weight\r\ngale;1;0,5;2,5;3,4;0,25\r\ncalm;;;;;1",
        "Our cases\n\nscenario\tD\td\twind_speed\tplace\tweight\tnotes\n"
        "gale\t1.0\t5e-1\t2.5\t3,4\t.25\tfrom the west\ncalm\t\t\t\t\t1\nSource: a survey\n",
        "\"\",\"scenario\",\"D\",\"d\",\"wind_speed\",\"place\",\"weight\"\n"
        "\"1\",\"gale\",1,0.5,2.5,\"3,4\",0.25\n\"2\",\"calm\",NA,NA,NA,\"\",1\n"}) {
    EXPECT_EQ(scenarios_in(bytes), "[gale x0.25 D=1 d=0.5 wind_speed=2.5 place=3,4][calm x1]");
  }
}

TEST(ScenarioTable, MistakesNameTheirPlace) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"wind_sped\n1\n", "did you mean 'wind_speed'"},
      {"wind_speed,Wind_Speed\n1,2\n", "two columns give wind_speed"},
      {"temperature,humidity\n1,2\n", "no column is a parameter"},
      {"scenario,d\n", "no rows"},
      {"d,,D\n1,2,3\n", "column 2 has values, but no name"},
      {"d,D\n1,2\n11,2\n", "line 3: d = 11 is out of range"},
      {"d,weight\n1,2\n1,\n", "line 3: weight must be a number"},
      {"d,weight\n1,-2\n", "line 2: weight must be at least 0"},
      {"d,weight\n1,0\n", "the weight 0"},
      {"scenario,d\na,1\na,2\n", "line 3: two scenarios are named 'a'"},
      {"d,input.u\n1,absent.npy\n", "no such file"}};
  for (const auto& mistake : mistakes)
    EXPECT_THAT(refusal([&] { scenarios_in(mistake.first); }), HasSubstr(mistake.second));
}

TEST_F(Study, ATableOfChangesEqualsTheChangesWrittenOut) {
  folder_.write("data/record.csv", "Date;Step;Gain\n3 May;9;5\n2 May;4;2\n4 May;12;\n");
  folder_.write("data/table.toml", "model = 'stir'\n[[change]]\ntable = 'record.csv'\n");
  folder_.write(
      "plain.toml",
      "model = 'stir'\nchange = [{ step = 4, set.gain = 2 }, { step = 9, set.gain = 5 }]");
  const Json expected = json_of({"run", "plain.toml"});
  EXPECT_NE(json_of({"run", "stir"})["state_hash"], expected["state_hash"]);
  expect_same_outcome(json_of({"run", "data/table.toml"}), expected);
  EXPECT_THAT(said_by("run stir --changes data/record.csv --steps 6 --out out"),
              HasSubstr("the column 'Date' is no parameter of stir, and is left out"));
  said_by("sweep data/table.toml --replicas 1 --out swept");
  EXPECT_EQ(column("swept/runs.csv", "sum")[0], expected["observables"]["sum"]);
  folder_.write("data/record.csv", "step,gain\n2.5,1\n");
  expect_same_outcome(json_of(words_of("resume out --steps 20")), expected);
  EXPECT_THAT(complaint({"run", "data/table.toml"}), HasSubstr("line 2: step must be a whole"));
}

TEST_F(Study, MeanFieldsArePooledByWeight) {
  write_map("maps/left.asc", "2 1 0 1");
  write_map("maps/right.asc", "1 0 1 2");
  folder_.write("maps/cases.csv", "input.state,weight\nleft.asc,3\nright.asc,1\n");
  const std::string sweep =
      "sweep fire --set boundary=closed --set ash_stays=true --scenarios maps/cases.csv "
      "--replicas 2 --mean-field state=ash --out out";
  EXPECT_THAT(said_by(sweep), HasSubstr("weights count only in a --mean-field with --pool"));
  EXPECT_THAT(read_raster(folder_ / "out/mean_state_ash_1.asc").values, ElementsAre(0, 0, 1, 1));

  environment_.clear();
  folder_.write("maps/cases.csv", "input.state,weight\nleft.asc,1\nright.asc,3\n");
  EXPECT_EQ(json_of(words_of(sweep + " --pool --plot ash"))["done_now"], 0);
  EXPECT_THAT(read_raster(folder_ / "out/mean_state_ash.asc").values,
              ElementsAre(0.25, 0.25, 0.75, 0.75));
  EXPECT_FALSE(exists(folder_ / "out/mean_state_ash_1.asc"));

  // The bar below the map has the colour of a share of 0.75 three quarters along.
  const Image picture = read_image(folder_ / "out/mean_state_ash.png");
  ASSERT_EQ(picture.width, 512);
  const size_t on_bar = (128 + 22) * 512 + 40 + 432 * 3 / 4;
  const size_t on_map = 500;
  for (size_t channel = 0; channel < 3; ++channel)
    EXPECT_NEAR(picture.rgb.at(3 * on_bar + channel), picture.rgb[3 * on_map + channel], 6);
}

TEST_F(Study, GridsThatDifferAreNotPooled) {
  EXPECT_THAT(said_by("sweep stir --vary height=4,5 --mean-field cell --pool --out out"),
              HasSubstr("not pooled, since the grid of height=5 has another size"));
  EXPECT_TRUE(exists(folder_ / "out/mean_cell_1.h5"));
}

TEST_F(Study, ArrayObservablesAreAveraged) {
  const std::string model = "percolation --set size=12 --set samples=3 --steps 2";
  said_by("sweep " + model + " --replicas 2 --out out");
  const auto sizes = [&](const std::string& replica) {
    return json_of(
               words_of("run " + model + " --replica " + replica))["observables"]["size_histogram"]
        .get<std::vector<double>>();
  };
  const std::vector<double> first = sizes("0");
  const std::vector<double> second = sizes("1");
  const std::vector<double> means = column("out/array_size_histogram.csv", "size_histogram_mean");
  ASSERT_EQ(means.size(), first.size());
  ASSERT_NE(first, second);
  for (size_t bin = 0; bin < means.size(); ++bin)
    EXPECT_DOUBLE_EQ(means[bin], (first[bin] + second[bin]) / 2);
  EXPECT_EQ(column("out/array_size_histogram.csv", "bin_high")[1], 4);
}

TEST_F(Study, ARunThatADefaultCutsOffIsReported) {
  // The fire creeps along the row, one cell a step.
  const std::string fire =
      "fire --set width=1200 --set height=1 --set density=1 --set ignite=0,0 --set boundary=closed";
  EXPECT_THAT(said_by("run " + fire), HasSubstr("cut off by the default of 1000 steps"));
  EXPECT_EQ(said_by("run " + fire + " --steps 1000"), "");
  EXPECT_EQ(said_by("run " + fire + " --set growth=0.1"), "");
  const std::string sweep = "sweep " + fire + " --vary width=50,1200 --force --out out";
  EXPECT_THAT(said_by(sweep), HasSubstr("the default of 1000 steps cut off 1 of 2 runs"));
  EXPECT_THAT(file_contents(folder_ / "out/runs.csv"),
              AllOf(HasSubstr(",true\n1200,"), testing::EndsWith(",false\n")));
  EXPECT_THAT(said_by(sweep + " --steps until-finished"), Not(HasSubstr("cut off")));
  EXPECT_THAT(column("out/summary.csv", "finished"), Each(1));
  EXPECT_THAT(column("out/runs.csv", "burned_fraction"), Each(1));
  EXPECT_EQ(json_of(words_of("run out/run.toml --out one"))["finished"], true);

  EXPECT_THAT(said_by("sweep stir --set lasts=18 --replicas 2 --out unsaid"), HasSubstr("1 of 2"));
  EXPECT_THAT(complaint(words_of("run " + fire + " --set growth=0.1 --steps until-finished")),
              HasSubstr("never finishes"));
}

TEST_F(Study, AParameterWithoutEffectIsReportedOnce) {
  const std::string laser = "laser --set size=8 --steps 2 --set pulse_width=3";
  EXPECT_THAT(said_by("run " + laser + " --out one"),
              HasSubstr("pulse_width has no effect, because pulse_period is 0"));
  EXPECT_THAT(said_by("run one/run.toml"), Not(HasSubstr("no effect")));
  folder_.write("pulses.csv", "step,pulse_period\n1,5\n");
  EXPECT_EQ(said_by("run " + laser + " --changes pulses.csv"), "");
  EXPECT_THAT(said_by("sweep " + laser + " --vary pulse_period=0,5 --out some"),
              Not(HasSubstr("no effect")));
  EXPECT_THAT(said_by("sweep epidemic --set nodes=50 --vary p_rewire=0,1 --out none"),
              HasSubstr("p_rewire has no effect, because the network is not watts-strogatz"));
  EXPECT_EQ(said_by("run percolation --set size=4 --steps 1"), "");
  EXPECT_THAT(said_by("run percolation --set size=4 --set depth=9 --steps 1"),
              HasSubstr("depth has no effect"));
}

TEST_F(Study, RanksChangeNoResult) {
  if (!has_mpi()) GTEST_SKIP() << "no MPI";
  folder_.write("cases.csv", "gain,weight\n2,1\n3,2\n5,4\n");
  folder_.write("study.toml", R"(model = 'stir'
    change = [{ when = 'sum > 1650', delay = 2, repeat = true, set.gain = 9 }]
    [sweep]
    replicas = 4
    scenarios = 'cases.csv'
    quantiles = [10, 90]
    keep_series = true
    mean_field = 'cell'
    pool = true)");
  said_by("sweep study.toml --threads 1 --out plain");
  (void)json_on_ranks(2, words_of("sweep study.toml --out split"));
  expect_same_files("plain", "split",
                    {"runs.csv", "summary.csv", "series.csv", "run_series.csv", "mean_cell.h5"});
}

}  // namespace
}  // namespace tessera::host
