// Maps, fuel tables, `ignite`, generated terrain and the backdrop.
#include <set>

#include "fixture.hpp"
#include "host/formats/pictures/picture.hpp"

namespace tessera::test::wildfire {
namespace {

void expect_words(const std::string& message, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    EXPECT_NE(message.find(word), std::string::npos) << "'" << word << "' is not in: " << message;
  }
}

Land strip_of(const std::vector<double>& codes) {
  Land land{static_cast<int>(codes.size()), 1};
  land.fuel = codes;
  return land;
}

ModelRun run_with_table(const Land& land, const std::string& table, const Settings& settings = {}) {
  const Maps maps(land);
  return maps.run(with(settings, {{"fuel_table", maps.folder.write("mine.csv", table).string()}}));
}

TEST(WildfireMaps, NoDataInEitherMapDoesNotBurnEvenIfPainted) {
  Land land = strip_of({31, no_data, 31, 31, 31, 31, 31});
  land.elevation[5] = no_data;
  const ModelRun run = Maps(land).run({{"p0", "1"}});
  EXPECT_EQ(run.field("state"), (std::vector<double>{tree, empty, tree, fire, tree, empty, tree}));
  EXPECT_EQ(run.field("fuel"), land.fuel);
  EXPECT_EQ(run.field("elevation"), land.elevation);
  run.write("state", {tree, tree, tree, fire, tree, tree, tree});
  run->step(10);
  EXPECT_EQ(run.field("burned_at"), (std::vector<double>{-1, -1, 1, 0, 1, -1, -1}));
}

TEST(WildfireMaps, EitherMapServesAlone) {
  const Maps maps(strip_of({31, 31, 101}));
  EXPECT_EQ(ModelRun(model(), {}, {.inputs = {maps.inputs[0]}}).field("state"),
            (std::vector<double>{tree, fire, empty}));
  EXPECT_EQ(ModelRun(model(), {}, {.inputs = {maps.inputs[1]}}).field("state"),
            (std::vector<double>{tree, fire, tree}));
}

TEST(WildfireMaps, CellSizeComesFromTheParameterTheMapsOrTheDefault) {
  const Maps maps(Land{3, 3, 100, 50});
  EXPECT_DOUBLE_EQ(maps.run({}).observe("burned_hectares"), 0.5);
  EXPECT_DOUBLE_EQ(maps.run({{"cell_size", "200"}}).observe("burned_hectares"), 4);
  EXPECT_DOUBLE_EQ(ModelRun(model(), {{"size", "3"}}).observe("burned_hectares"), 0.09);
}

TEST(WildfireMaps, UnknownCodesAreListedWithTheKnownOnes) {
  expect_words(refusal([] {
                 (void)Maps(strip_of({1, 91, 0, no_data, 2.5, 91, 399})).run({});
               }),
               {"0, 2.5, 91, 399 (the first is at 1,0)",
                "1-7, 11-13, 21-23, 31-32, 40-90, 100-105, 400+", "fuel_table"});
}

TEST(WildfireMaps, ElevationsGivenAsFuelGetAWarning) {
  EXPECT_EQ(Maps(strip_of({2, 995})).run({}).log(), "");
  expect_words(Maps(strip_of({1250, 2298})).run({}).log(), {"2298, too large for an FBP code"});
}

TEST(WildfireMaps, AGreyPictureGivesCodesAndMetresAsTheyAre) {
  const TempFolder folder;
  host::write_png(folder / "grey.png", {2, 1, {2, 2, 2, 31, 31, 31}});
  const ModelRun run(
      model(), {}, {.inputs = {{"fuel", folder / "grey.png"}, {"elevation", folder / "grey.png"}}});
  EXPECT_EQ(run.field("fuel"), (std::vector<double>{2, 31}));
  EXPECT_EQ(run.field("elevation"), (std::vector<double>{2, 31}));
  expect_words(run.log(), {"taking 30 m"});
}

TEST(WildfireMaps, AnUndeclaredNoDataValueIsRefused) {
  for (const double value : {-32768.0, -3.4e38}) {
    Land land{2, 2};
    land.elevation[3] = value;
    expect_words(refusal([&] { (void)Maps(land).run({}); }), {"elevation at 1,1", "NODATA"});
  }
}

TEST(WildfireTable, GivesTheSameRunAsTheDefaultWhenItSaysTheSame) {
  const Land land = rough_land(40, 30, 9);
  const Settings settings = {{"ignite", "left-edge"}};
  const ModelRun expected = Maps(land).run(settings);
  expected->step(30);
  for (const char* const table :
       {"code,vegetation,density\n1-7,0.4,0\n11-13,-0.3,-0.4\n21-23,0.4,0\n31,0,0\n32,0,0\n"
        "40-90,0,-0.4\n100-105,none,\n400+,0,-0.4\n",
        "\xEF\xBB\xBFName;Density;Vegetation;Code\r\nmixed;-0,4;0;400+\r\nconifer;0;0,4;1 - 7\r\n"
        "aspen;-0,4;-0,3;11-13\r\nslash;0;0,4;21-23\r\ngrass;0;0;31-32\r\nmixed;-0,4;0;40-90\r\n"
        "rock;;;100\r\nwater;;No fuel;102\r\nurban;0;-1;105\r\n"}) {
    const ModelRun run = run_with_table(land, table, settings);
    run->step(30);
    EXPECT_EQ(run->hash(), expected->hash()) << table;
  }
}

TEST(WildfireTable, ReplacesTheDefault) {
  const std::string table = "code,vegetation,density\n102,0.4,0.3\n2,none,none\n";
  const ModelRun run = run_with_table(strip_of({102, 102, 102, 2}), table, {{"ignite", "0,0"}});
  run->step(9);
  EXPECT_EQ(run.field("burned_at"), (std::vector<double>{0, 1, 2, -1}));
  expect_words(refusal([&] {
                 run_with_table(strip_of({2, 31}), table);
               }),
               {"codes: 31", "mine.csv knows 2, 102"});
}

TEST(WildfireTable, MistakesNameTheLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"two,0,0", "line 3: code is 'two'"},
      {"2.5,0,0", "line 3: code is '2.5'"},
      {"7-2,0,0", "line 3: code is '7-2'"},
      {",0,0", "line 3: code is ''"},
      {"2,high,0", "line 3: vegetation is 'high'"},
      {"2,0,-1.5", "line 3: density is '-1.5'; it must be a number from -1"},
      {"2,0.4,", "line 3: density is ''"},
      {"0-5,0,0", "line 3: code 1 is on line 2 too"}};
  for (const auto& mistake : cases) {
    const std::string table = "code,vegetation,density\n1,0,0\n" + mistake.first + "\n";
    expect_words(refusal([&] { run_with_table(strip_of({1}), table); }),
                 {"mine.csv", mistake.second});
  }
  expect_words(refusal([] { run_with_table(strip_of({1}), "code,veg,density\n1,0,0\n"); }),
               {"mine.csv", "no column 'vegetation'", "code, veg, density"});
}

TEST(WildfireIgnition, ANamedCellIsLitWhateverItHolds) {
  Land land = strip_of({102, 31, 31});
  land.elevation[0] = no_data;
  const ModelRun run = Maps(land).run({{"ignite", "0,0"}, {"p0", "1"}});
  expect_words(run.log(), {"0,0 holds no fuel"});
  run->step(5);
  EXPECT_EQ(run.field("burned_at"), (std::vector<double>{0, 1, 2}));
}

TEST(WildfireIgnition, TheEdgeAndTheDefaultLightOnlyFuel) {
  Land land{5, 3};
  std::fill(land.fuel.begin(), land.fuel.end(), 102);
  expect_words(Maps(land).run({}).log(), {"no cell has fuel"});
  land.fuel[land.at(0, 2)] = land.fuel[land.at(3, 1)] = 2;
  for (const auto& [ignite, cell] : {std::pair{"left-edge", land.at(0, 2)}, {"", land.at(3, 1)}}) {
    const ModelRun run = Maps(land).run({{"ignite", ignite}});
    EXPECT_EQ(run.observe("burning"), 1);
    EXPECT_EQ(run.field("state")[cell], fire);
  }
  expect_words(refusal([&] { (void)Maps(land).run({{"ignite", "5,0"}}); }), {"outside the grid"});
}

TEST(WildfireIgnition, AnInputStateBringsItsOwnFires) {
  const Land land{5, 1};
  const Maps maps(land);
  const std::vector<double> state = {ash, fire, tree, tree, empty};
  const ModelRun run =
      maps.run({}, {.inputs = {{"state", maps.folder.write("s.asc", esri_ascii(land, state))}}});
  EXPECT_EQ(run.field("state"), state);
  EXPECT_EQ(run.field("burned_at"), (std::vector<double>{0, 0, -1, -1, -1}));
}

TEST(WildfireHills, DependOnTheirOwnSeedAlone) {
  const Settings hills = {{"terrain", "hills"}, {"size", "96"}, {"hill_size", "16"}};
  const ModelRun run(model(), hills);
  const ModelRun other(model(), hills, {.threads = 3, .seed = 2, .replica = 5});
  const std::vector<double> fuel = run.field("fuel");
  EXPECT_EQ(other.field("fuel"), fuel);
  EXPECT_EQ(other.field("elevation"), run.field("elevation"));
  EXPECT_NE(ModelRun(model(), with(hills, {{"terrain_seed", "2"}})).field("elevation"),
            run.field("elevation"));
  EXPECT_EQ(std::set(fuel.begin(), fuel.end()), (std::set<double>{2, 11, 31, 40, 101, 102}));
}

TEST(WildfireBackdrop, IsLitFromTheNorthWest) {
  Land land{5, 5};
  land.elevation[land.at(2, 2)] = 20;
  const ModelRun run = Maps(land).run({});
  ASSERT_TRUE(run->info().backdrop);
  const tessera_backdrop backdrop = run->info().backdrop->abi();
  const auto green = [&](int x, int y) { return backdrop.pixels[4 * land.at(x, y) + 1]; };
  EXPECT_GT(green(1, 2), green(0, 0));
  EXPECT_GT(green(2, 1), green(0, 0));
  EXPECT_LT(green(3, 2), green(0, 0));
  EXPECT_LT(green(2, 3), green(0, 0));
}

TEST(WildfirePresets, AreStillBurningAfterAHundredSteps) {
  ASSERT_FALSE(model().descriptor().presets.empty());
  for (const auto& preset : model().descriptor().presets) {
    const ModelRun run(model(), {}, {.preset = preset.name});
    run->step(100);
    EXPECT_GT(run.observe("burning"), 10) << preset.name;
  }
}

}  // namespace
}  // namespace tessera::test::wildfire
