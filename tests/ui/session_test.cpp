#include "host/catalog/spec/run_file.hpp"
#include "tests/ui/bench.hpp"

namespace tessera::ui {
namespace {

using testing::HasSubstr;

TEST_F(Bench, ASavedRunReplaysAfterGoingBackAndGoingOnDifferently) {
  launch({.model = "ink", .preset = "storm", .seed = 9});
  session().paint({"ink", 1, 1, 30, 20, 2, 0.5});
  session().seek(20);
  enter("fade", "0.2");
  session().seek(40);
  session().paint({"wall", 30, 0, 30, 47, 1, 0, "brick"});
  const std::string first_way = go_to(60);
  EXPECT_EQ(replayed_hash(), first_way);

  const std::string midway = go_to(30);
  EXPECT_EQ(replayed_hash(), midway);
  EXPECT_EQ(go_to(60), first_way);
  go_to(30);
  enter("drops", "1");
  EXPECT_NE(go_to(60), first_way);
  EXPECT_EQ(session().status().scalars[1], 0);
  EXPECT_EQ(session().series().size(), 61);
  EXPECT_EQ(replayed_hash(), rest());
}

TEST_F(Bench, StepsAddUpThoughTheWorkerHasNotAnswered) {
  launch({.model = "ink"});
  session().seek(20);
  session().single_step();
  for (int press = 0; press < 3; ++press) session().step_back();
  session().single_step();
  rest();
  EXPECT_EQ(session().status().step, 19);
}

TEST_F(Bench, GoingBackWorksWithoutRoomForSnapshots) {
  launch({.model = "ink"}, 100);
  const std::string early = go_to(10);
  go_to(50);
  EXPECT_EQ(go_to(10), early);
  EXPECT_EQ(session().history().snapshot_bytes(), 0);
}

TEST_F(Bench, SwitchingBackEndKeepsTheStateAndTheReplay) {
  create_symlink(test::test_plugin_file("mock_driver"), folder_ / "libcuda.so.1");
  const ScopedVariable driver("LD_LIBRARY_PATH", test::library_path_from(folder_.path()));
  const ScopedVariable gpus("MOCK_GPUS", "1");
  launch({.model = "ink"});
  session().seek(10);
  enter("fade", "0.3");
  const std::string before = go_to(15);
  session().switch_backend(host::Backend::cuda);
  EXPECT_EQ(rest(), before);
  EXPECT_EQ(session().status().backend, host::Backend::cuda);
  const std::string after = go_to(25);
  EXPECT_EQ(replayed_hash(), after);
  session().restart();
  rest();
  EXPECT_EQ(session().status().backend, host::Backend::cuda);
}

TEST_F(Bench, ARefusedRestartKeepsTheRun) {
  launch({.model = "ink"});
  const std::string before = go_to(12);
  enter("width", "13");
  session().restart();
  EXPECT_EQ(rest(), before);
  EXPECT_THAT(session().form().error(parameter("width")), HasSubstr("unlucky"));
  enter("width", "14");
  session().restart();
  rest();
  EXPECT_EQ(session().info()->picture_width, 14);
  EXPECT_EQ(session().last_step(), 0);
}

TEST_F(Bench, AModelThatCannotStartCanBeMended) {
  launch({.model = "ink", .parameters = {{"fade", "0.95"}}});
  EXPECT_FALSE(session().is_alive());
  EXPECT_THAT(session().form().error(parameter("fade")), HasSubstr("nothing to see"));
  enter("fade", "0.5");
  session().restart();
  EXPECT_EQ(go_to(5), test::headless_hash({"ink", "--steps", "5", "--set", "fade=0.5"}));
}

TEST_F(Bench, GoesOnFromASnapshotAfterACrashAFailureOrAHang) {
  launch({.model = "ink", .parameters = {{"fault_at", "30"}}});
  for (const std::string fault : {"crash", "fail", "hang"}) {
    go_to(20);
    enter("fault", fault);
    session().seek(40);
    if (fault == "hang") {
      until([this] { return session().silence(host::now()).count() > 0.5; });
    } else {
      until([this] { return !session().failure().empty(); });
      EXPECT_THAT(session().failure(),
                  HasSubstr(fault == "crash" ? "out of ink" : "the pen broke"));
    }
    const uint64_t step = session().recovery_step();
    session().recover();
    EXPECT_EQ(rest(), test::headless_hash({"ink", "--steps", std::to_string(step)}));
    // A snapshot from after the change keeps it.
    enter("fault", "none");
    EXPECT_GT(step, 0);
  }
}

TEST_F(Bench, ANaNPausesTheRunAndNamesTheStep) {
  launch({.model = "ink", .parameters = {{"fault", "nan"}, {"fault_at", "7"}}, .every = 1});
  session().set_pace({true, 0});
  rest();
  EXPECT_FALSE(session().pace().running);
  EXPECT_THAT(notice(), HasSubstr("total became NaN at step 7"));
}

TEST_F(Bench, ARebuiltPluginKeepsParametersAndStateWhileItsFieldsMatch) {
  launch({.model = "ink", .parameters = {{"width", "20"}, {"title", "first"}}});
  session().seek(10);
  enter("fade", "0.3");
  const std::string before = go_to(25);

  install("ink_rebuilt", "ink.so");
  until_notice("goes on from here");
  EXPECT_EQ(rest(), before);
  EXPECT_EQ(session().model().version, "2");
  EXPECT_EQ(shown("fade").real, 0.3);
  EXPECT_EQ(go_to(0), before);

  install("ink_refitted", "ink.so");
  until_notice("its fields have changed");
  rest();
  EXPECT_EQ(session().status().step, 0);
  EXPECT_EQ(session().info()->fields[0].name, "dye");
  EXPECT_EQ(shown("fade").real, 0.3);
  EXPECT_EQ(shown("width").integer, 20);
}

TEST_F(Bench, ABrokenRebuildIsExplainedAndTheRunGoesOn) {
  launch({.model = "ink"});
  folder_.write("plugins/ink.so", "not a library");
  until_notice("Cannot use ink.so");
  EXPECT_EQ(go_to(5), test::headless_hash({"ink", "--steps", "5"}));
}

TEST_F(Bench, ASavedModelFileReloadsAndAMistakeInItIsShownWhileTheRunGoesOn) {
  const ScopedVariable kernels("TESSERA_KERNELS", "interpreted");
  copy_file(test::plugin_file("equations"), folder_ / "plugins/equations.so");
  const auto save = [this](const std::string& equations, const std::string& more = "") {
    return folder_.write("count.toml", "[model]\nsize = 8\nequations = '" + equations +
                                           "'\n[parameters]\nby = 1\n" + more);
  };
  launch(host::read_run_file(save("next(n) = n + by")));
  enter("by", "2");
  go_to(5);

  save("next(n) = n + by by");
  until([this] { return workbench_->draft()->mistake.has_value(); });
  EXPECT_THAT(workbench_->draft()->mistake->message,
              HasSubstr("count.toml:3:31: an operator is missing"));
  go_to(6);

  save("next(n) = n + by * scale", "scale = 100");
  until_notice("goes on from here");
  rest();
  go_to(7);
  EXPECT_FALSE(workbench_->draft()->mistake);
  EXPECT_EQ(session().status().scalars.at(0), 6 * 2 + 200);

  // The slider was never moved, so it follows the file.
  save("next(n) = n + by * scale", "scale = 1000");
  until([this] { return shown("scale").real == 1000; });
  rest();
  go_to(8);
  EXPECT_EQ(session().status().scalars.at(0), 212 + 2000);
}

TEST_F(Bench, OpensARunFileWithItsChanges) {
  launch({.model = "ink"});
  workbench_->open(folder_.write("bad.toml", "model = \"ink\"\n[parameters]\nfaed = 0.1\n"));
  until_notice("did you mean 'fade'");

  const auto file = folder_.write(
      "good.toml", "model = \"ink\"\nsteps = 12\n[[change]]\nstep = 4\nset = { drops = 9 }\n");
  workbench_->open(file);
  until([this] { return session().last_step() == 12; });
  EXPECT_EQ(rest(), test::headless_hash({file}));
  EXPECT_EQ(shown("drops").integer, 9);
}

TEST_F(Bench, OpensAResultFolderAtItsEndWithOrWithoutItsCheckpoint) {
  const std::filesystem::path results = folder_ / "results";
  const std::string hash =
      test::headless_hash({"ink", "--steps", "40", "--every", "1", "--out", results});
  for (const bool damaged : {false, true}) {
    if (damaged) folder_.write("results/checkpoint.h5", "damaged");
    launch({.model = "ink"});
    workbench_->open(results);
    until([this] { return session().series().size() == 41; });
    EXPECT_EQ(rest(), hash);
    EXPECT_EQ(notice().find("replayed") != std::string::npos, damaged) << notice();
  }
}

TEST_F(Bench, APluginInPlainCGetsTheTimelineToo) {
  install("counter", "counter.so");
  launch({.model = "bare"});
  const std::string early = go_to(3);
  EXPECT_NE(go_to(8), early);
  EXPECT_EQ(go_to(3), early);
}

}  // namespace
}  // namespace tessera::ui
