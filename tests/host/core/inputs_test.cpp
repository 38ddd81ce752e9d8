// Options for reading a file, from the flags to the record and back.

#include "host/formats/rasters/raster.hpp"
#include "host/formats/text/table.hpp"
#include "host/formats/text/words.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

class InputOptions : public CommandTest {
 protected:
  InputOptions() {
    hide_programs();
    folder_.write("contacts.dat", "20 1 2\n40 1 2\n60 2 3\n80 1 3\n100 3 4\n");
    folder_.write("scan.asc",
                  "ncols 5\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 2 3 1\n");
  }

  static Words on_cpu(std::string_view text) {
    Words words;
    while (!text.empty()) words.emplace_back(take_word(text));
    words.insert(words.end(), {"--backend", "cpu"});
    return words;
  }

  Json observed(std::string_view text) const { return json_of(on_cpu(text))["observables"]; }
  std::string said(std::string_view text) const { return tessera(on_cpu(text)).errors; }
  std::string contents(const char* name) const { return test::file_contents(folder_ / name); }
};

TEST_F(InputOptions, AreRecordedAndRepeated) {
  const std::string run = "run epidemic --set graph=contacts.dat --set infected=1 --steps 3";
  EXPECT_THAT(said(run), HasSubstr("--columns graph=2,3"));
  const Json first = json_of(
      on_cpu(run + " --columns graph=2,3 --repeats graph=sum --set weighted=true --out out"));
  EXPECT_EQ(first["observables"]["nodes"], 4);
  EXPECT_THAT(contents("out/run.toml"),
              HasSubstr(R"(graph = { columns = "2,3", repeats = "sum" })"));
  EXPECT_EQ(json_of(on_cpu("run out/"))["state_hash"], first["state_hash"]);
  EXPECT_EQ(observed("resume out --steps 4")["edges"], 4);
}

TEST_F(InputOptions, ThatCannotApplyAreRefused) {
  const auto refused = [&](const std::string& flags) {
    return complaint(on_cpu("run epidemic --set graph=contacts.dat " + flags));
  };
  EXPECT_THAT(refused("--band graph=2"), HasSubstr("'graph' takes format, columns"));
  EXPECT_THAT(refused("--columns grahp=2,3"), HasSubstr("reads no file called 'grahp'"));
  EXPECT_THAT(refused("--columns 2,3"), HasSubstr("--columns takes NAME=A,B"));
  EXPECT_THAT(refused("--label state=1"), HasSubstr("needs --input state=FILE"));
}

TEST_F(InputOptions, ScenariosAndTheirTableHaveTheirOwn) {
  folder_.write("cuts.csv", "scenario,threshold.sites,label.sites\n\xC0,2,\n\xC1,,\"1,3\"\n");
  json_of(
      on_cpu("sweep percolation --input sites=scan.asc --scenarios cuts.csv --encoding "
             "scenarios=cp1251 --out out"));
  const Table runs = read_table(folder_ / "out/runs.csv");
  const auto column = [&](const char* name) {
    const size_t index = std::ranges::find(runs.columns, name) - runs.columns.begin();
    return Words{runs.cells.at(index), runs.cells.at(index + runs.columns.size())};
  };
  EXPECT_THAT(column("scenario"), ElementsAre("А", "Б"));
  EXPECT_THAT(column("threshold.sites"), ElementsAre("2", ""));
  EXPECT_THAT(column("largest"), ElementsAre("3", "2"));
  EXPECT_EQ(json_of(on_cpu("sweep out/ --out out"))["done_now"], 0);
}

TEST_F(InputOptions, PercolationSaysWhatIsOccupied) {
  const std::string run = "run percolation --input sites=scan.asc";
  EXPECT_THAT(said(run),
              AllOf(HasSubstr("5 of 5 sites"), HasSubstr("every site is occupied; --threshold")));
  EXPECT_THAT(said(run + " --label sites=2"),
              AllOf(HasSubstr("the 2 cells whose value is 2"), HasSubstr("2 of 5 sites (40%)"),
                    Not(HasSubstr("warning"))));
  EXPECT_EQ(observed(run + " --threshold sites=2 --mask sites=black")["clusters"], 2);
  EXPECT_THAT(said(run + " --label sites=7"), HasSubstr("no value is 7; they run from 1 to 3"));
  EXPECT_THAT(complaint(on_cpu(run + " --label sites=1 --threshold sites=1")),
              HasSubstr("not both"));
}

TEST_F(InputOptions, ANodeIsFoundByItsNameOrItsIdInEitherUnicodeForm) {
  folder_.write("g.graphml",
                "<graphml><key id='k' for='node' attr.name='name'/><graph><node id='n0'>"
                "<data key='k'>Zoe\u0308</data></node><node id='n1'><data "
                "key='k'>Ann</data></node></graph></graphml>");
  folder_.write("nodes.csv", "id,state\nZoe\u0308,I\n");
  const auto hash_with = [&](const std::string& setting) {
    return json_of(on_cpu("run epidemic --steps 0 --set graph=g.graphml --set p_infected=0 --set " +
                          setting))["state_hash"];
  };
  const Json by_id = hash_with("infected=n0");
  for (const char* setting : {"infected=Zo\u00EB", "infected=Zoe\u0308", "attributes=nodes.csv"})
    EXPECT_EQ(hash_with(setting), by_id) << setting;
  EXPECT_NE(hash_with("infected=Ann"), by_id);
}

TEST_F(InputOptions, FeetBecomeMetresAndTheFileThatSaysSoIsRecorded) {
  create_directory(folder_ / "a");
  write_geotiff(folder_ / "a/dem.tif", {2, 1, {1000, 32767}, Georeference{500, 500, 30, 30}});
  const auto say_unit = [&](const char* name, const std::string& unit) {
    folder_.write(name, "<PAMDataset><PAMRasterBand band='1'><UnitType>" + unit +
                            "</UnitType></PAMRasterBand></PAMDataset>");
  };
  const std::string run = "run wildfire --input elevation=a/dem.tif --set ignite=0,0 --steps 0";
  EXPECT_THAT(said(run), HasSubstr("--nodata elevation=32767"));
  say_unit("a/dem.tif.aux.xml", "feet");
  EXPECT_THAT(said(run + " --nodata elevation=32767 --out a/out"),
              HasSubstr("from 'feet' to metres"));
  std::filesystem::rename(folder_ / "a", folder_ / "b");
  EXPECT_THAT(said("resume b/out --steps 1"), Not(HasSubstr("error")));
  say_unit("b/dem.tif.aux.xml", "metre");
  EXPECT_THAT(said("resume b/out --steps 2"), HasSubstr("dem.tif.aux.xml has changed"));

  say_unit("b/dem.tif.aux.xml", "feet");
  const auto heights = InputCache().raster({"elevation", folder_ / "b/dem.tif"}, {}, {.unit = "m"});
  EXPECT_DOUBLE_EQ(heights->values[0], 304.8);
}

TEST_F(InputOptions, OnlyARunThatNeedsGdalLoadsIt) {
  create_directories(folder_ / "bare/bin");
  copy_file(test::tessera_program(), folder_ / "bare/bin/tessera");
  copy_file(test::plugin_file("wildfire"), folder_ / "mine/wildfire.so");
  const auto without_gdal = [&](const std::string& flags) {
    Command bare = command(on_cpu("run wildfire --set ignite=0,0 --steps 1 " + flags));
    bare.arguments.front() = folder_ / "bare/bin/tessera";
    return run_process(bare, Seconds(300));
  };
  const ProcessResult plain = without_gdal("--input fuel=scan.asc --out out");
  EXPECT_EQ(plain.exit_status, 0) << plain.errors;
  EXPECT_THAT(plain.errors, HasSubstr("no GeoTIFF is written"));
  EXPECT_TRUE(exists(folder_ / "out/state.asc"));
  write_geotiff(folder_ / "fuel.tif", {1, 1, {1}});
  EXPECT_THAT(without_gdal("--input fuel=fuel.tif").errors, HasSubstr("fuel.tif needs GDAL"));
}

}  // namespace
}  // namespace tessera::host
