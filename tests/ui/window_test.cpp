#include <gmock/gmock.h>

#include "host/formats/pictures/picture.hpp"
#include "host/formats/rasters/image.hpp"
#include "tests/host/worker/headless.hpp"
#include "tests/ui/window_driver.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

constexpr uint32_t no_ink = 0x000000;
constexpr uint32_t full_ink = 0xffffff;
constexpr uint32_t open_ground = 0x203040;
constexpr uint32_t brick = 0xff2000;

std::string saved_runs_hash(WindowDriver& window, const TempFolder& folder) {
  window.key("ctrl+s");
  window.answer_dialog("session");
  window.await_text("notice", "session.toml");
  return headless_hash({folder / "session.toml"});
}

TEST(Window, ASessionOfSlidingPaintingAndRewindingReplaysHeadless) {
  const TempFolder folder;
  WindowDriver window(folder, {"ink", "--steps", "30", "--speed", "unlimited"});
  window.await("step", "30");
  const std::string untouched = window.await("hash");

  window.drag(window.spot("parameter.fade.slider", 0.05),
              window.spot("parameter.fade.slider", 0.5));
  window.await_that("the new fade",
                    [&] { return std::abs(window.number("parameter.fade") - 0.5) < 0.01; });
  window.enter("timeline.step", "40");
  window.await("step", "40");

  window.click("field.wall");
  window.click("brush");
  const Spot on_wall = window.spot("grid", 0.5, 0.5);
  window.await_color(on_wall, open_ground);
  window.drag(window.spot("grid", 0.5, 0.2), window.spot("grid", 0.5, 0.8));
  window.await_color(on_wall, brick);
  window.enter("timeline.step", "60");
  window.await("step", "60");
  const std::string first_way = window.await("hash");

  window.drag(window.spot("timeline", 0.99), window.spot("timeline", 0.5));
  window.await("step", "30");
  window.await("hash", untouched);
  window.await_color(on_wall, open_ground);

  const Spot elsewhere = window.spot("grid", 0.2, 0.7);
  window.click(elsewhere);
  window.await("last step", "30");
  window.enter("timeline.step", "60");
  window.await("step", "60");
  window.await_color(elsewhere, brick);
  EXPECT_EQ(window.screen().color_at(on_wall), open_ground);

  const std::string second_way = window.await("hash");
  EXPECT_NE(second_way, first_way);
  EXPECT_EQ(saved_runs_hash(window, folder), second_way);
  EXPECT_EQ(window.quit().exit_status, 0);
}

TEST(Window, ARateOfTheUsersOwnHasASlider) {
  const TempFolder folder;
  WindowDriver window(folder, {"epidemic", "--paused", "--set", "nodes=100", "--set",
                               "transitions=S -> I by I beta", "--set", "beta=0.01"});
  window.await("parameter.beta", "0.01");
  window.await("step", "0");
  window.click(window.spot("parameter.beta.slider", 0.7));
  window.await_text("parameter.transitions", "S -> I by I beta; beta = 0.7");
  window.await("changes", "1");
}

TEST(Window, ARealModelIsChosenFromTheListAndItsSessionReplays) {
  const TempFolder folder;
  WindowDriver window(folder, {"ink", "--paused"});
  window.click("models");
  window.click("model.epidemic");
  window.await("model", "epidemic");
  window.await_that("some steps", [&] { return window.number("step") > 0; });
  window.key("Home");
  window.await("step", "0");
  window.key("Right");
  window.click(window.spot("parameter.p_infect.slider", 0.7));
  window.click("network.Squares");
  window.key("b");
  window.drag(window.spot("grid", 0.3, 0.3), window.spot("grid", 0.6, 0.6));
  window.key("Right");
  window.await("step", "2");
  window.await_text("reading", "node ");
  const std::string hash = window.await("hash");
  EXPECT_GE(window.number("changes"), 2);
  EXPECT_EQ(saved_runs_hash(window, folder), hash);
}

TEST(Window, HoveringAndPaintingHitTheHexagonUnderThePointer) {
  const TempFolder folder;
  WindowDriver window(folder,
                      {"shapes", "--paused", "--set", "size=4", "--set", "lattice=hexagonal"});
  window.key("b");
  window.await("box.brush.field");
  // The plane is 4.5 wide and 3.75 high. On a square grid this spot would be in column 1 of row 0.
  const Spot in_odd_row = window.spot("grid", 1.1 / 4.5, 0.99 / 3.75);
  window.point(in_odd_row);
  window.await_text("reading", "x 0  y 1");
  window.await_color(window.spot("grid", 2.5 / 4.5, 2.3 / 3.75), 0xff8000);
  window.click(in_odd_row);
  window.await_text("reading", "on lit");
  window.await_color(window.spot("grid", 0.6 / 4.5, 1.44 / 3.75), 0xff8000);
  window.await("observable.lit", "2");
}

TEST(Window, ALineIsShownAgainstTimeAndCanBePaintedAndRewound) {
  const TempFolder folder;
  WindowDriver window(folder, {"shapes", "--steps", "7", "--set", "lattice=line"});
  const auto cell = [&](int x, int step) {
    return window.spot("grid", (x + 0.5) / 16, (step + 0.5) / 16);
  };
  window.await("step", "7");
  window.await_color(cell(3, 5), 0xff8000);
  window.point(cell(6, 2));
  window.await_text("reading", "x 6  step 2  ·  wall 0  ·  on lit");
  window.enter("timeline.step", "4");
  window.await_color(cell(3, 5), 0x111317);
  window.key("b");
  window.await("box.brush.field");
  window.click(cell(1, 9));
  window.await_color(cell(1, 4), 0xff8000);
  window.await("observable.lit", "3");
}

TEST(Window, AVolumeIsShownAndPaintedSliceBySlice) {
  const TempFolder folder;
  create_directories(folder / "plugins");
  copy_file(test_plugin_file("stir_volume"), folder / "plugins/stir_volume.so");
  WindowDriver window(folder, {"stir-volume", "--paused", "--set", "height=20", "--slice", "z=4"});
  window.point(window.spot("grid", 7.5 / 9, 2.5 / 20));
  window.await_text("reading", "x 7  y 2  z 4");
  window.click("slice.x");
  window.enter("slice.index", "6");
  window.key("b");
  window.enter("brush.value", "55");
  window.click(window.spot("grid", 15.5 / 20, 19.5 / 23));
  window.await_text("reading", "x 6  y 15  z 19  ·  cell 55");
  window.click("slice.y");
  window.enter("slice.index", "15");
  window.point(window.spot("grid", 5.5 / 9, 20.5 / 23));
  window.await_text("reading", "x 5  y 15  z 20  ·  cell 55");
}

TEST(Window, KeysRunTheModel) {
  const TempFolder folder;
  WindowDriver window(folder, {"ink", "--paused", "--speed", "10"});
  const std::string start = window.await("hash");
  window.key("Right");
  window.key("Right");
  window.key("Left");
  window.await("hash", headless_hash({"ink", "--steps", "1"}));
  window.key("Up");
  window.await("speed", "20");
  window.key("space");
  window.await_that("a rate", [&] { return window.number("rate") > 0; });
  window.key("space");
  window.await("running", "0");
  window.key("r");
  window.await("hash", start);
  window.key("n");
  window.key("Right");
  window.await("hash", headless_hash({"ink", "--steps", "1", "--seed", "2"}));
  window.key("2");
  window.await("field", "wall");
}

TEST(Window, RefusalsAreExplainedInPlaceAndRestartsApply) {
  const TempFolder folder;
  WindowDriver window(folder, {"ink", "--paused"});
  window.enter("parameter.fade", "0.95");
  window.await_text("parameter.fade.error", "nothing to see");
  window.await("parameter.fade", "0.05");
  window.enter("parameter.fade", "0.2");
  window.click("parameter.fade.reset");
  window.await("parameter.fade", "0.05");

  window.enter("parameter.width", "13");
  window.click("apply");
  window.await_text("parameter.width.error", "unlucky");
  window.enter("parameter.width", "10");
  window.click("apply");
  window.await("frame pixels", "480");

  window.click("preset");
  window.click("preset.storm");
  window.await("parameter.drops", "40");
  window.await("hash", headless_hash({"ink", "--steps", "0", "--set", "width=10"}));
}

TEST(Window, TheMapZoomsReadsAndTakesOtherColours) {
  const TempFolder folder;
  WindowDriver window(folder, {"ink", "--paused", "--set", "size=1200"});
  EXPECT_LT(window.number("frame pixels"), 600 * 600);
  const Spot spot = window.spot("grid", 0.25, 0.25);
  window.key("b");
  window.click(spot);
  window.await_color(spot, full_ink);
  window.wheel(spot, 18);
  window.await_that("single cells", [&] { return window.number("frame pixels") < 30 * 30; });
  window.await_text("reading", "ink 1");

  const Spot middle = window.spot("map");
  window.drag(window.spot("map", 0.95, 0.95), window.spot("map", 0.05, 0.05), 3);
  window.await_color(middle, no_ink);
  window.enter("range.high", "4");
  window.enter("range.low", "-4");
  window.await_that(
      "grey", [&] { return std::abs((window.screen().color_at(middle) & 255) - 128.0) < 16; });
  window.click("palette");
  window.click("palette.viridis");
  window.await_that("teal", [&] { return window.screen().color_at(middle) >> 16 < 0x30; });
  window.key("f");
  window.await_that("the whole grid", [&] { return window.number("zoom") < 1; });
}

TEST(Window, AFileIsBrowsedForAndAColourPickedFromIt) {
  const TempFolder folder;
  host::write_png(folder / "map.png", {2, 1, {0x11, 0x22, 0x33, 0xaa, 0xbb, 0xcc}});
  WindowDriver window(folder, {"ink", "--paused"});
  window.click("parameter.map");
  window.click("dialog.entry.map.png");
  window.click("dialog.accept");
  window.await_text("parameter.map", "map.png");
  window.click("apply");
  window.await("box.apply", "");
  window.await("hash");
  window.click("parameter.tint.pick");
  window.click(window.spot("grid", 0.8));
  window.await("parameter.tint", "#aabbcc");
}

TEST(Window, PlotsShowValuesAndResultsAreSaved) {
  const TempFolder folder;
  WindowDriver window(
      folder, {"ink", "--steps", "20", "--every", "1", "--set", "fade=0", "--set", "drops=1"});
  window.await("step", "20");
  window.point(window.spot("series", 0.05));
  window.await("readout.step", "1");
  window.await("readout.total", "1");
  window.point(window.spot("array.shades", 0.1));
  window.await("readout.at", "0");

  window.click("save");
  window.click("save.series");
  window.answer_dialog("numbers");
  window.await_text("notice", "numbers.csv");
  EXPECT_THAT(file_contents(folder / "numbers.csv"),
              testing::StartsWith("step,total,walls\n0,0,0\n1,1,0\n"));

  folder.write("old.png", "precious");
  window.key("ctrl+p");
  window.answer_dialog("old.png");
  window.await_text("dialog.problem", "exists");
  EXPECT_EQ(file_contents(folder / "old.png"), "precious");
  window.click("dialog.accept");
  window.await_text("notice", "old.png");
  EXPECT_EQ(host::read_image(folder / "old.png").width, 1024);
}

TEST(Window, PluginsArriveByCopyOrByDropAndReloadWhenRebuilt) {
  const TempFolder folder;
  WindowDriver window(folder, {"ink", "--steps", "5"});
  window.await("step", "5");
  const std::string hash = window.await("hash");
  copy_file(test_plugin_file("ink_rebuilt"), folder / "plugins/ink.so",
            std::filesystem::copy_options::overwrite_existing);
  window.await("version", "2");
  window.await("hash", hash);

  folder.write("plugins/junk.so", "not a library");
  copy_file(test_plugin_file("counter"), folder / "plugins/counter.so");
  window.await_text("models", "counter");
  window.key("m");
  window.wheel(window.spot("model.counter"), -30);
  EXPECT_NE(window.await("unusable.junk.so"), "");
  window.key("Escape");

  window.screen().drop(test_plugin_file("sepia"));
  window.await("model", "sepia");
}

TEST(Window, SurvivesAPluginThatCrashesAndOneThatHangs) {
  const TempFolder folder;
  WindowDriver window(folder, {"ink", "--paused", "--set", "drops=0"}, {"TESSERA_HANG_SECONDS=3"});
  window.key("2");
  window.key("b");
  const Spot painted = window.spot("grid", 0.1, 0.1);
  window.click(painted);
  window.enter("parameter.drops", "3");
  window.key("Right");
  window.await("snapshots", "1");
  const std::string hash = window.await("hash");

  for (const std::string fault : {"crash", "hang"}) {
    window.wheel(window.spot("parameters", 0.1), -10);
    window.click("parameter.fault");
    window.click("parameter.fault." + fault);
    window.key("Right");
    window.await_text("trouble", fault == "crash" ? "crashed" : "does not answer");
    EXPECT_EQ(window.screen().color_at(painted), brick);
    window.key("z");
    EXPECT_GT(window.number("zoom"), 12);
    window.key("f");

    window.click("recover");
    window.await("hash", hash);
    window.await("parameter.fault", "none");
    window.await_color(painted, brick);
  }
  window.key("Right");
  window.await("step", "2");
}

TEST(Window, WithNoDisplayOrNoOpenGLItPointsToTesseraRun) {
  const VirtualScreen without_gl({"-extension", "GLX"});
  for (const std::string& display : {std::string("DISPLAY"), without_gl.variable()}) {
    host::Command command = tessera_command({"gui"});
    command.environment.insert(command.environment.end(), {display, "WAYLAND_DISPLAY"});
    const host::ProcessResult result = host::run_process(command, host::Seconds(120));
    EXPECT_EQ(result.exit_status, 1);
    EXPECT_THAT(result.errors, HasSubstr(display == "DISPLAY" ? "no display" : "no OpenGL"));
    EXPECT_THAT(result.errors, HasSubstr("tessera run"));
  }
}

TEST(Window, WrongArgumentsAreRefusedBeforeItOpens) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"gui", "epidemik"}, "did you mean 'epidemic'"},
      {{"gui", "epidemic", "--set", "p_infect=2"}, "0 to 1"},
      {{"gui", "--set", "size=3"}, "need a MODEL"},
      {{"gui", "--speed", "0"}, "--speed"},
      {{"gui", "--window", "1280"}, "WIDTHxHEIGHT"}};
  for (const auto& [arguments, message] : cases) {
    const host::ProcessResult result = run_tessera(arguments);
    EXPECT_EQ(result.exit_status, 2) << message;
    EXPECT_THAT(result.errors, HasSubstr(message));
  }
}

}  // namespace
}  // namespace tessera::test
