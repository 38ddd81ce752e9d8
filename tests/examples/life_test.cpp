#include <gmock/gmock.h>

#include <random>

#include "tests/examples/example.hpp"

namespace tessera::test {
namespace {

using Board = std::vector<double>;

Board next_generation(const Board& board, int width, int height, const std::string& born,
                      const std::string& survives) {
  Board next(board.size());
  for (int cell = 0; cell < width * height; ++cell) {
    double count = -board[cell];
    for (int near = 0; near < 9; ++near) {
      count += board[(cell / width + near / 3 - 1 + height) % height * width +
                     (cell % width + near % 3 - 1 + width) % width];
    }
    const std::string& lives = board[cell] != 0 ? survives : born;
    next[cell] = lives.find(static_cast<char>('0' + count)) != std::string::npos ? 1 : 0;
  }
  return next;
}

class LifeExample : public OnTarget {
 protected:
  [[nodiscard]] ModelRun life(const Settings& settings) const {
    return {example_model("life"), settings, options()};
  }
};

// The best-known methuselah. Its gliders fly 276 cells at most, so none meets another.
TEST_P(LifeExample, TheRPentominoSettlesAt116Cells) {
  const TempFolder folder;
  const auto file =
      folder.write("r.rle", "#N R-pentomino\nx = 3, y = 3, rule = B3/S23\nb2o$2ob$bo!\n");
  const ModelRun run(example_model("life"), {{"size", "640"}},
                     options({.inputs = {{"alive", file}}}));
  run->step(1102);
  EXPECT_EQ(run.observe("population"), 118);
  EXPECT_THAT(run.record(20).at("population"), testing::Each(116));
}

TEST_P(LifeExample, RandomRulesMatchAPlainReference) {
  std::mt19937 random(7);
  for (int round = 0; round < 12; ++round) {
    std::string halves[2];
    for (std::string& half : halves) {
      for (char count = '0'; count <= '8'; ++count) half.append(random() % 2, count);
    }
    const int width = 1 + static_cast<int>(random() % 100);
    const int height = 1 + static_cast<int>(random() % 30);
    const ModelRun run = life({{"width", std::to_string(width)},
                               {"height", std::to_string(height)},
                               {"density", "0.5"},
                               {"rule", "B" + halves[0] + "/S" + halves[1]}});
    Board board = run.field("alive");
    for (int step = 0; step < 9; ++step) {
      board = next_generation(board, width, height, halves[0], halves[1]);
    }
    run->step(9);
    EXPECT_EQ(run.field("alive"), board) << "B" << halves[0] << "/S" << halves[1];
  }
}

TEST_P(LifeExample, TheRuleHasItsUsualSpellingsAndIsLive) {
  const ModelRun expected = life({{"size", "40"}, {"rule", "B36/S23"}});
  expected->step(10);
  for (const char* rule : {"b36/s23", "S23/B36", "23/36", "B36S23", "B63 / S32"}) {
    const ModelRun run = life({{"size", "40"}});
    run.set_live({{"rule", rule}});
    run->step(10);
    EXPECT_EQ(run->hash(), expected->hash()) << rule;
  }
  for (const char* rule : {"", "B9/S23", "conway", "23", "B3/23", "23/3/4"}) {
    EXPECT_THAT(refusal([&] {
                  expected.set_live({{"rule", rule}});
                }),
                testing::HasSubstr("like B3/S23"))
        << rule;
  }
}

TESSERA_ON_EVERY_TARGET(LifeExample);

}  // namespace
}  // namespace tessera::test
