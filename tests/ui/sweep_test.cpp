#include <cmath>

#include "tests/ui/bench.hpp"

namespace tessera::ui {
namespace {

using Sweeping = Bench;

TEST_F(Sweeping, AFolderOfTheCommandLineOpensWithItsCurvesAndItsRuns) {
  const std::string file = folder_.write(
      "walk.toml",
      "[model]\nsize = 4\nequations = 'next(u) = u + a * b + normal()'\nstart = 'u = 0'\n"
      "[parameters]\na = 1\nb = 1\n");
  const std::string out = folder_ / "swept";
  const host::ProcessResult result =
      test::run_tessera({"sweep", file, "--vary", "a=1,2,4", "--vary", "b=10,-10", "--replicas",
                         "2", "--steps", "5", "--backend", "cpu", "--out", out});
  ASSERT_TRUE(result.succeeded()) << result.errors;
  install_equations();
  launch({.model = "ink"});
  workbench_->open(out);
  until([&] { return workbench_->sweep() && workbench_->sweep()->is_complete(); });

  const std::vector<SweepCurve> curves = workbench_->sweep()->curves(0, 0);
  ASSERT_EQ(curves.size(), 2);
  EXPECT_EQ(curves[1].label, "b = -10");
  ASSERT_EQ(curves[1].points.size(), 3);
  const SweepPoint& point = curves[1].points[2];
  EXPECT_EQ(point.x, 4);
  EXPECT_NEAR(point.mean, 5 * 4 * -10, 2);
  ASSERT_EQ(point.runs.size(), 2);
  EXPECT_NEAR(point.error, std::abs(point.runs[0].second - point.runs[1].second) / 2, 1e-9);

  workbench_->open_swept_run(point.runs[1].first);
  until([&] { return !workbench_->chores().is_busy(); });
  EXPECT_EQ(rest(), test::headless_hash({file, "--set", "a=4", "--set", "b=-10", "--replica", "1",
                                         "--steps", "5"}));
  EXPECT_NEAR(session().status().scalars.at(0), point.runs[1].second, 1e-4);
}

TEST(SweptRun, ReadsItsInputsAsItsScenarioSays) {
  host::RunSpec spec{.inputs = {{.field = "u", .file = "/a.tif", .threshold = "1", .band = "2"}}};
  spec.sweep.scenarios = {
      {.name = "option", .inputs = {{.field = "u", .threshold = "5"}}},
      {.name = "both", .inputs = {{.field = "u", .file = "/b.tif", .band = "3"}}}};
  const SweepBoard board(spec, "swept");
  EXPECT_THAT(board.spec_of(0).inputs,
              testing::ElementsAre(
                  host::InputFile{.field = "u", .file = "/a.tif", .threshold = "5", .band = "2"}));
  EXPECT_THAT(board.spec_of(1).inputs,
              testing::ElementsAre(
                  host::InputFile{.field = "u", .file = "/b.tif", .threshold = "1", .band = "3"}));
}

TEST_F(Sweeping, WhatWasAskedForLastStaysOpenHoweverLongTheEarlierTakes) {
  const std::string file = folder_.write("count.toml", "[model]\nequations = 'next(u) = u + 1'\n");
  const std::string out = folder_ / "swept";
  const host::ProcessResult result = test::run_tessera(
      {"sweep", file, "--replicas", "2", "--steps", "1", "--backend", "cpu", "--out", out});
  ASSERT_TRUE(result.succeeded()) << result.errors;
  install_equations();
  launch({.model = "ink"});
  const auto settled_model = [&] {
    until([&] { return !workbench_->chores().is_busy(); });
    return session().model().name;
  };
  for (const std::string& slow : {file, out}) {
    workbench_->open(slow);
    workbench_->choose("ink");
    EXPECT_EQ(settled_model(), "ink") << slow;
    workbench_->open(slow);
    EXPECT_EQ(settled_model(), "count") << slow;
  }
}

TEST_F(Sweeping, CudaGivesTheTableOfTheCpu) {
  TESSERA_NEEDS_GPU();
  copy_file(test::plugin_file("gray-scott"), folder_ / "plugins/gray-scott.so");
  std::vector<std::string> tables;
  for (const char* name : {"cpu", "cuda"}) {
    backend_ = name;
    launch({.model = "gray-scott", .parameters = {{"size", "48"}}});
    ASSERT_TRUE(
        workbench_->start_sweep({.parameter = session().model().parameters[parameter("feed")],
                                 .from = 0.02,
                                 .to = 0.06,
                                 .points = 3,
                                 .replicas = 2,
                                 .steps = 50,
                                 .folder = folder_ / name}));
    until([&] { return !workbench_->sweep()->is_running(); });
    ASSERT_EQ(workbench_->sweep()->ended(), 6);
    EXPECT_EQ(host::to_string(session().status().backend), backend_);
    tables.push_back(test::file_contents(folder_ / name / "runs.csv"));
  }
  EXPECT_EQ(tables[0], tables[1]);
}

TEST_F(Sweeping, AStoppedSweepGoesOnAndAnotherOneNeverTakesItsFolder) {
  launch({.model = "ink"});
  SweepWish wish{.parameter = session().model().parameters[parameter("fade")],
                 .from = 0.1,
                 .to = 0.5,
                 .points = 3,
                 .replicas = 2,
                 .steps = 10,
                 .folder = folder_ / "fades"};
  EXPECT_THAT(wish.values(), testing::ElementsAre("0.1", "0.3", "0.5"));
  ASSERT_TRUE(workbench_->start_sweep(wish));
  workbench_->stop_sweep();
  workbench_->go_on_sweeping();
  until([&] { return !workbench_->sweep()->is_running(); });
  EXPECT_EQ(workbench_->sweep()->trouble(), "");
  EXPECT_EQ(workbench_->sweep()->ended(), 6);
  const std::string runs = test::file_contents(wish.folder / "runs.csv");

  wish.to = 0.7;
  if (workbench_->start_sweep(wish)) {
    until([&] { return !workbench_->sweep()->is_running(); });
    EXPECT_NE(workbench_->sweep()->trouble(), "");
  }
  EXPECT_EQ(test::file_contents(wish.folder / "runs.csv"), runs);
}

}  // namespace
}  // namespace tessera::ui
