#include <fmt/format.h>

#include "tests/ui/bench.hpp"

namespace tessera::ui {
namespace {

using testing::HasSubstr;

class Editing : public Bench {
 protected:
  Editing() { install_equations(); }

  void begin(const std::string& text) {
    const std::filesystem::path file = folder_.write("mine.toml", text);
    launch({.model = file, .source = {file, text}});
  }

  void type_in_place_of(const std::string& before, const std::string& after) {
    std::string text = workbench_->draft()->source().text;
    text.replace(text.find(before), before.size(), after);
    workbench_->edit([&](Draft& draft) { draft.type(text); });
  }

  /// Returns when the new text runs.
  void change(const std::string& before, const std::string& after) {
    type_in_place_of(before, after);
    until([&] { return session().model().source.text == workbench_->draft()->source().text; });
    rest();
  }

  double first_scalar() { return session().status().scalars.at(0); }
};

constexpr const char* counter_text = R"toml([model]
size = 4
equations = """
next(n) = n + by
"""
start = "n = 0"
[parameters]
by = 1
)toml";

TEST_F(Editing, EachTextActsOnTheStateThatTheLastOneLeft) {
  begin(counter_text);
  go_to(3);
  enter("by", "2");
  go_to(5);
  change("n + by", "n * by");
  EXPECT_EQ(first_scalar(), 3 + 2 * 2);
  go_to(8);
  change("n * by", "n + m\nnext(m) = m + 1");
  const std::string hash = go_to(12);
  EXPECT_EQ(first_scalar(), 7 * 8 + 0 + 1 + 2 + 3);
  EXPECT_EQ(replayed_hash(), hash);
  EXPECT_EQ(test::file_contents(folder_ / "mine.toml"), counter_text);

  const std::string result = folder_ / "result";
  EXPECT_EQ(test::headless_hash({folder_ / "run 1.toml", "--out", result}), hash);
  EXPECT_EQ(test::headless_hash({result + "/run.toml"}), hash);
  EXPECT_THAT(test::headless_hash({folder_ / "run 1.toml", "--steps", "4"}), HasSubstr("step 8"));

  session().restart();
  go_to(3);
  EXPECT_EQ(first_scalar(), 0 + 1 + 2);
  EXPECT_EQ(replayed_hash(), rest());
}

TEST_F(Editing, AnEditThatChangesNothingLeavesNoiseAndTimeAsTheyWouldHaveBeen) {
  for (const char* size : {"[32]", "[12, 9]", "[6, 5, 4]"}) {
    begin(
        fmt::format("[model]\nsize = {}\ndt = 0.1\nstart = 'u = normal()'\n"
                    "equations = 'du/dt = lap(u) + noise() + sin(t)'\n",
                    size));
    const std::string unedited = test::headless_hash({folder_ / "mine.toml", "--steps", "20"});
    go_to(7);
    change("sin(t)", "sin(t) ");
    EXPECT_EQ(go_to(20), unedited) << size;
    session().paint({"u", 1, 0, 2, 0, 1, 5});
    change("sin(t)", "t");
    const std::string hash = go_to(30);
    EXPECT_EQ(replayed_hash(), hash) << size;
  }
}

TEST_F(Editing, EditsUnderCudaReplayOnTheCpu) {
  TESSERA_NEEDS_GPU();
  use_gpu();
  for (const char* size : {"[300]", "[70, 45]", "[20, 15, 9]"}) {
    begin(fmt::format(
        "[model]\nsize = {}\ndt = 0.1\nstart = 'u = normal()'\nequations = 'du/dt = lap(u) + t'\n",
        size));
    go_to(7);
    change("+ t", "+ noise()");
    const std::string hash = go_to(40);
    EXPECT_EQ(session().status().backend, host::Backend::cuda);
    EXPECT_EQ(replayed_hash(), hash) << size;
  }
}

TEST_F(Editing, AnEditThatBlowsUpIsTakenBackWithTheStateBeforeIt) {
  begin(counter_text);
  const std::string before = go_to(10);
  change("n + by", "n * n * 1e30");
  session().seek(30);
  until([&] { return !session().objection().empty() && !session().is_starting(); });
  EXPECT_EQ(rest(), before);
  EXPECT_THAT(workbench_->draft()->source().text, HasSubstr("1e30"));

  change("n * n * 1e30", "n - 1");
  go_to(13);
  EXPECT_EQ(first_scalar(), 7);
  EXPECT_EQ(session().objection(), "");
}

TEST_F(Editing, ANewSizeWaitsForARestart) {
  begin(counter_text);
  go_to(5);
  change("size = 4", "size = 40");
  EXPECT_EQ(first_scalar(), 5);
  EXPECT_EQ(session().info()->shape.back(), 4);
  session().restart();
  rest();
  EXPECT_EQ(session().info()->shape.back(), 40);
}

TEST_F(Editing, UnsavedTextOutlivesTheChoiceOfAnotherModelAndAChangeOnTheDisk) {
  begin(counter_text);
  type_in_place_of("n + by", "n + (");
  folder_.write("mine.toml", std::string(counter_text) + "other = 2\n");
  until_notice("has changed on the disk");
  const std::string typed = workbench_->draft()->source().text;
  EXPECT_THAT(typed, HasSubstr("n + ("));

  const std::filesystem::path copy = workbench_->draft()->copy();
  workbench_->choose("ink");
  until_notice(copy);
  EXPECT_EQ(test::file_contents(copy), typed);

  workbench_->open(copy);
  until([&] { return workbench_->draft() != nullptr && workbench_->draft()->mistake; });
  type_in_place_of("n + (", "n + 3");
  until([&] { return workbench_->session() != nullptr && session().model().name == "mine"; });
  workbench_->save_draft(folder_ / "kept.toml");
  EXPECT_THAT(test::file_contents(folder_ / "kept.toml"), HasSubstr("n + 3"));
  EXPECT_FALSE(exists(copy));
}

TEST(ModelText, ANewParameterJoinsItsTableOrBeginsOne) {
  EXPECT_EQ(with_parameter("[model]\n[parameters]\na = 1\n[fields]\n", "k", 0.5),
            "[model]\n[parameters]\nk = 0.5\na = 1\n[fields]\n");
  EXPECT_THAT(with_parameter("[model]\nsize = 4", "k", 2),
              testing::EndsWith("\n[parameters]\nk = 2\n"));
}

}  // namespace
}  // namespace tessera::ui
