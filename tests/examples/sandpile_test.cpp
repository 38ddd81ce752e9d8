#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tests/examples/example.hpp"

namespace tessera::test {
namespace {

constexpr int pile_width = 11;
constexpr int pile_height = 8;
constexpr int pile_cells = pile_width * pile_height;

std::vector<int> cells_beside(int cell) {
  std::vector<int> beside;
  if (cell % pile_width > 0) beside.push_back(cell - 1);
  if (cell % pile_width < pile_width - 1) beside.push_back(cell + 1);
  if (cell >= pile_width) beside.push_back(cell - pile_width);
  if (cell + pile_width < pile_cells) beside.push_back(cell + pile_width);
  return beside;
}

/// Topples one cell at a time until all is quiet, and gives the number of topplings.
unsigned drop_grain(std::vector<double>& grains, int cell) {
  unsigned topplings = 0;
  for (std::vector<int> falling{cell}; !falling.empty();) {
    const int onto = falling.back();
    falling.pop_back();
    if (++grains[onto] < 4) continue;
    grains[onto] = 0;
    ++topplings;
    for (const int next : cells_beside(onto)) falling.push_back(next);
  }
  return topplings;
}

class SandpileExample : public OnTarget {
 protected:
  [[nodiscard]] ModelRun pile() const {
    return {example_model("sandpile"),
            {{"width", std::to_string(pile_width)}, {"height", std::to_string(pile_height)}},
            options()};
  }
};

TEST_P(SandpileExample, EqualsASequentialPileEvenIfResumedInAnAvalanche) {
  ModelRun run = pile();
  std::vector<double> grains = run.field("grains");
  std::vector<double> avalanches(30);
  double topplings = 0;
  for (int drop = 1; drop <= 400; ++drop) {
    run->step(1);
    const auto cell = std::ranges::mismatch(grains, run.field("grains")).in1 - grains.begin();
    ASSERT_LT(cell, pile_cells);
    const unsigned size = drop_grain(grains, static_cast<int>(cell));
    topplings += size;
    if (size > 0) ++avalanches[std::bit_width(size) - 1];

    for (int step = 0; run.observe("toppling") > 0; ++step) {
      if (step == 2 && drop % 8 == 0) {
        ModelRun resumed = pile();
        resumed.load(run.save(), run->steps_done());
        run = std::move(resumed);
      }
      run->step(1);
    }
    ASSERT_EQ(run.field("grains"), grains) << "drop " << drop;
    ASSERT_EQ(run.observe("dropped"), drop);
    ASSERT_EQ(run.observe("topplings"), topplings);
    ASSERT_EQ(run->reduce(true).arrays.at(0), avalanches);
  }
  EXPECT_GT(avalanches[5], 0);

  const ModelRun unbroken = pile();
  unbroken->step(run->steps_done());
  EXPECT_EQ(unbroken.save(), run.save());
}

// Phys. Rev. Lett. 64, 1613 (1990): a grain at i causes s_i topplings on average, with -lap(s) = 1.
TEST_P(SandpileExample, TopplesAsOftenAsDharFound) {
  std::vector<double> sizes(pile_cells);
  for (int visit = 0; visit < 300 * pile_cells; ++visit) {
    double sum = 1;
    for (const int next : cells_beside(visit % pile_cells)) sum += sizes[next];
    sizes[visit % pile_cells] = sum / 4;
  }
  const double mean = std::reduce(sizes.begin(), sizes.end()) / pile_cells;
  const double squares = std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0);

  const ModelRun run = pile();
  run->step(60000);
  // All but a bounded part of the topplings is the sum of s_i over the drops.
  const double drops = run.observe("dropped");
  const double error = std::sqrt((squares / pile_cells - mean * mean) / drops);
  RecordProperty("topplings",
                 testing::PrintToString(std::tuple(run.observe("topplings") / drops, error, mean)));
  EXPECT_LT(error, 0.005 * mean);
  EXPECT_NEAR(run.observe("topplings") / drops, mean, 4.5 * error);
}

TESSERA_ON_BOTH_BACKENDS(SandpileExample);

}  // namespace
}  // namespace tessera::test
