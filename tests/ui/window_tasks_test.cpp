// Writing, choosing, seeing and comparing, each with real keys and a real mouse.
#include <gmock/gmock.h>

#include "host/formats/pictures/picture.hpp"
#include "tests/host/worker/headless.hpp"
#include "tests/ui/window_driver.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

constexpr uint32_t black = 0x000000;
constexpr uint32_t white = 0xffffff;
constexpr uint32_t canvas = 0x111317;

// With the field u from black at 0 to white at 10.
std::string write_model(const TempFolder& folder, const std::string& size,
                        const std::string& equations, const std::string& more) {
  return folder.write("mine.toml", "[model]\nsize = " + size + "\nequations = '''\n" + equations +
                                       "\n'''\n" + more +
                                       "\n[fields.u]\npalette = 'gray'\nrange = [0, 10]\n");
}

bool is_blue(uint32_t color) { return (color & 255) > (color >> 16) + 40; }

void await_blue_near(WindowDriver& window, const std::string& widget, double x, double y) {
  window.await_that("blue in " + widget,
                    [&] { return window.shows_near(window.spot(widget, x, y), 9, is_blue); });
}

TEST(WindowTasks, EquationsAreEditedBesideTheirPictureAndTheRunReplays) {
  const TempFolder folder;
  const std::string file =
      write_model(folder, "16", "next(u) = u + (column < 8)", "start = 'u = 0'");
  WindowDriver window(folder, {file, "--steps", "10", "--speed", "unlimited"});
  window.await("step", "10");
  window.key("e");
  window.click("editor.line.4");
  window.await("typing", "1");
  window.key("End");
  window.type(" + k");
  window.await_text("editor.mistake", "Line 4: 'k'");
  window.await_that("an underline", [&] {
    return window.shows_near(window.spot("editor.mistake"), 1,
                             [](uint32_t color) { return color == 0xff8a80; });
  });
  window.enter("timeline.step", "12");
  window.await("observable.mean_u", "6");
  // Between the lines that part the cells.
  const Spot left = window.spot("grid", 4.5 / 16, 8.5 / 16);
  const Spot right = window.spot("grid", 12.5 / 16, 8.5 / 16);
  window.await_color(left, white);
  window.await_color(right, black);

  window.enter("editor.offer.value", "2");
  window.click("editor.offer");
  window.await("parameter.k", "2");
  window.await("box.parameter.k.slider");
  window.enter("timeline.step", "17");
  window.await("observable.mean_u", "18.5");
  window.await_color(right, white);
  EXPECT_EQ(window.value("editor.mistake"), "");

  const std::string hash = window.await("hash");
  window.click("save");
  window.click("save.run");
  window.answer_dialog("session");
  window.await_text("notice", "session.toml");
  EXPECT_EQ(headless_hash({folder / "session.toml"}), hash);

  window.await("editor.file", "mine.toml edited");
  window.key("ctrl+s");
  window.await_text("notice", "mine.toml");
  EXPECT_THAT(file_contents(file), testing::AllOf(HasSubstr("< 8) + k\n"), HasSubstr("k = 2")));
  window.click("editor.new");
  window.await("model", "untitled");
}

TEST(WindowTasks, TheGalleryIsSearchedAndItsModelsExplainedAndDuplicated) {
  const TempFolder folder;
  create_directories(folder / "plugins");
  host::write_png(folder / "plugins/ink.png", {1, 1, {0x12, 0xc4, 0x56}});
  WindowDriver window(folder, {"ink", "--paused"});
  window.key("m");
  window.await_color(window.spot("model.ink.picture"), 0x12c456);
  window.await("typing", "1");
  window.type("kermack");
  window.await("box.model.ink", "");
  window.click("model.epidemic");
  window.await("model", "epidemic");
  window.key("space");
  for (const std::string curve : {"S", "E", "I", "R"}) window.await("plotted." + curve, "1");
  window.await("parameter.p_infected.unused");
  window.key("i");
  window.await_text("info.source", "Kermack");
  window.await("info.rule");
  window.await("info.try");

  window.key("m");
  window.await("typing", "1");
  window.type("chaleur");
  window.await("box.model.ink", "");
  window.point(window.spot("model.heat"));
  window.click("model.heat.duplicate");
  window.await("model", "my-heat");
  window.key("space");
  window.click("editor.save as");
  window.answer_dialog("warmth");
  window.await("model", "warmth");
  EXPECT_THAT(file_contents(folder / "warmth.toml"), HasSubstr("du/dt = D * lap(u)"));
  window.click("tab.Info");
  window.await_text("info.rule", "du/dt = D * lap(u)");
}

TEST(WindowTasks, AVolumeTurnsUnderTheMouse) {
  const TempFolder folder;
  const std::string ball = "start = 'u = 10 * ((x - 19)^2 + (y - 12)^2 + (z - 12)^2 < 20)'";
  WindowDriver window(folder,
                      {write_model(folder, "[24, 24, 24]", "next(u) = u", ball), "--paused"});
  const Spot left = window.spot("volume", 0.38);
  const Spot right = window.spot("volume", 0.62);
  const auto await_ball_at = [&](Spot filled, Spot empty) {
    const auto is_clear = [](uint32_t color) { return color == canvas; };
    window.await_that("the ball on one side", [&] {
      return !window.shows_near(filled, 2, is_clear) && window.shows_near(empty, 2, is_clear);
    });
  };
  await_ball_at(right, left);
  const Spot grip = window.spot("volume", 0.05);
  window.drag(grip, {grip.x + 503, grip.y});
  await_ball_at(left, right);

  window.click("volume.Slices");
  window.await_color(window.spot("grid", 0.8), white);
  window.click("slice.x");
  window.await_color(window.spot("grid", 0.8), black);
}

TEST(WindowTasks, ALineHasAProfileAndItsPastHasPhysicalTime) {
  const TempFolder folder;
  const std::string file =
      write_model(folder, "[64]", "du/dt = 0", "dt = 1000\nstart = 'u = 10 * (column > 31)'");
  WindowDriver window(folder, {file, "--steps", "40", "--speed", "unlimited"});
  window.await("step", "40");
  window.await_text("axis.time", "30k");
  window.await_color(window.spot("grid", 0.75, 0.3), white);
  await_blue_near(window, "profile", 0.25, 0.93);
  await_blue_near(window, "profile", 0.75, 0.07);
  EXPECT_FALSE(window.shows_near(window.spot("profile", 0.25, 0.2), 9, is_blue));
}

TEST(WindowTasks, AFlowHasArrowsAProbeAndAProfileAlongALine) {
  const TempFolder folder;
  const std::string file =
      write_model(folder, "32", "next(u) = u + (row > 15) * column\nvx = row < 16\nvy = 0 * u",
                  "start = 'u = 0'");
  WindowDriver window(folder, {file, "--paused"});
  const auto has_marks = [&](double y) {
    return window.shows_near(window.spot("grid", 0.5, y), 20,
                             [](uint32_t color) { return (color & 255) > 100; });
  };
  window.await_that("arrows", [&] { return has_marks(0.25); });
  EXPECT_FALSE(has_marks(0.75));
  window.click("layers");
  window.click("layers.Arrows");
  window.await_that("no arrows", [&] { return !has_marks(0.25); });
  window.click("layers.Streamlines");
  window.key("Escape");
  window.await_that("streamlines", [&] { return has_marks(0.25); });

  window.click("probe");
  window.click(window.spot("grid", 7.5 / 32, 24.5 / 32));
  window.await_text("probe", "7, 24");
  window.enter("timeline.step", "3");
  window.await("shown step", "3");
  window.point(window.spot("probe.plot", 0.3));
  window.await_that("the probe's value", [&] { return !window.value("readout.u").empty(); });

  window.click("ruler");
  window.drag(window.spot("grid", 0.5 / 32, 0.8), window.spot("grid", 20.5 / 32, 0.8));
  window.point(window.spot("ruler.plot", 0.5));
  window.await("readout.u", "30");
}

TEST(WindowTasks, ANetworkShowsItsEdgesAndANodeItsNeighbours) {
  const TempFolder folder;
  folder.write("star.txt", "7 1\n7 2\n7 3\n7 4\n7 5\n7 6\n");
  WindowDriver window(folder,
                      {"epidemic", "--paused", "--set", "graph=star.txt", "--set", "infected=7"});
  window.await("hash");
  const Spot hub = window.spot("grid");
  window.await_that("an infected hub", [&] { return window.screen().color_at(hub) >> 16 > 200; });
  window.point(hub);
  window.await_text("reading", "node 7");
  window.await_text("reading", "degree 6: 1, 2, 3, 4, 5, 6");
}

TEST(WindowTasks, RunsArePinnedAndSweptAndAPointOpensItsRun) {
  const TempFolder folder;
  const std::string file = write_model(folder, "8", "next(u) = u + a + 0.1 * normal()",
                                       "start = 'u = 0'\n[parameters]\na = 1");
  const std::string point = "sweep.point.0.3";
  std::string mean_and_error;
  {
    WindowDriver window(folder, {file, "--steps", "10", "--every", "1"});
    window.await("step", "10");
    window.click("series.Pin");
    window.key("Home");
    window.await("step", "0");
    window.enter("parameter.a", "2");
    window.enter("timeline.step", "10");
    window.await("shown step", "10");
    window.await("pin.0", "a 1");
    await_blue_near(window, "series", 0.8, 0.23);
    await_blue_near(window, "series", 0.8, 0.59);
    EXPECT_FALSE(window.shows_near(window.spot("series", 0.8, 0.41), 5, is_blue));

    window.point(window.spot("parameter.a"));
    window.click("parameter.a.sweep");
    window.enter("sweep.from", "1");
    window.enter("sweep.to", "5");
    window.enter("sweep.points", "3");
    window.click("sweep.start");
    window.await("sweep", "12 of 12 runs, complete");
    mean_and_error = window.await(point);
    EXPECT_NEAR(std::stod(mean_and_error), 30, 0.1);
    EXPECT_GT(std::stod(mean_and_error.substr(mean_and_error.find(' '))), 0);
    await_blue_near(window, point, 0, 0);

    window.click(point);
    window.await("parameter.a", "3");
    window.await("shown step", "10");
    EXPECT_THAT(file_contents(folder / "mine-a/runs.csv"), HasSubstr(window.await("hash")));
  }
  WindowDriver window(folder, {"mine-a/"});
  window.await("sweep", "12 of 12 runs, complete");
  EXPECT_NEAR(window.number(point), std::stod(mean_and_error), 1e-5);
}

TEST(WindowTasks, APhotographShowsItsTreesWhileTheToleranceChanges) {
  const TempFolder folder;
  host::write_png(folder / "photo.png", {3, 1, {20, 100, 20, 20, 140, 20, 200, 180, 160}});
  WindowDriver window(folder, {"fire", "--paused", "--set", "map=photo.png", "--set", "fires=0",
                               "--set", "tree_color=#146414", "--set", "tolerance=5"});
  const std::string hash = window.await("hash");
  const auto color_of = [&](int pixel) {
    return window.screen().color_at(window.spot("grid", (pixel + 0.5) / 3));
  };
  window.enter("parameter.tolerance", "10");
  window.await_text("reading", "After a restart");
  window.await_that("one tree",
                    [&] { return color_of(0) >> 8 & 128 && !(color_of(1) >> 8 & 128); });
  window.enter("parameter.tolerance", "60");
  window.await_that("two trees",
                    [&] { return color_of(1) >> 8 & 128 && !(color_of(2) >> 8 & 128); });
  EXPECT_EQ(window.await("hash"), hash);
}

TEST(WindowTasks, ALandscapeHasNamesAWindAndAScale) {
  const TempFolder folder;
  WindowDriver window(folder, {"wildfire", "--paused", "--preset", "showcase", "--set", "size=64"});
  window.await_text("legend", "grass");
  window.await_text("scale", " m");
  window.enter("parameter.wind_from", "270");
  window.await_text("arrow.wind", "4.0 ");
  window.enter("parameter.wind_from", "0");
  window.await_text("arrow.wind", "0.0 4.0");
}

TEST(WindowTasks, TheCountsAreThoseOfThePictureWhileItRuns) {
  const TempFolder folder;
  const std::string file = write_model(folder, "8", "next(u) = u + 1", "start = 'u = 0'");
  WindowDriver window(folder, {file, "--speed", "1000"});
  double first = 0;
  window.await_that("many steps", [&] {
    const auto report = window.report();
    if (!report.contains("pictured step")) return false;
    const std::string& step = report.at("pictured step");
    EXPECT_EQ(report.at("observable.mean_u"), step);
    if (first == 0) first = std::stod(step);
    return std::stod(step) > first + 300;
  });
}

}  // namespace
}  // namespace tessera::test
