// What the plain references of lattice models share, and the cases that they are compared on.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "tessera/random_bits.hpp"
#include "tests/support/model_run.hpp"

namespace tessera::test {

template <class Cell>
struct PlainGrid {
  int width;
  int height;
  std::string boundary;
  std::vector<Cell> cells = std::vector<Cell>(static_cast<size_t>(width) * height);

  Cell& operator()(int x, int y) { return cells[static_cast<size_t>(y) * width + x]; }

  /// For a side that is `given`: its number, the depth, and the mirror image with its place.
  std::function<Cell(int side, int depth, Cell inside, int x, int y)> beyond;

  /// `boundary` is one name, or those of the left, right, top and bottom with commas between.
  [[nodiscard]] std::string_view side(int number) const {
    std::string_view rest = boundary;
    for (; number > 0; --number) rest.remove_prefix(rest.find(',') + 1);
    return rest.substr(0, rest.find(','));
  }

  /// Also outside the grid, as the boundary has it.
  [[nodiscard]] Cell at(int x, int y) const {
    if (x >= 0 && x < width && y >= 0 && y < height)
      return cells[static_cast<size_t>(y) * width + x];
    const int inner_x = fold(x, width, side(0));
    const int inner_y = fold(y, height, side(2));
    Cell cell = cells[static_cast<size_t>(inner_y) * width + inner_x];
    const int depths[] = {-x, x - width + 1, -y, y - height + 1};
    for (int number = 0; number < 4; ++number) {
      if (depths[number] <= 0) continue;
      if (side(number) == "closed") cell = {};
      if (side(number) == "given" && beyond)
        cell = beyond(number, depths[number], cell, inner_x, inner_y);
    }
    return cell;
  }

  /// One synchronous step, in which each cell becomes rule(*this, x, y).
  template <class Rule>
  void step(const Rule& rule) {
    PlainGrid next = *this;
    const auto margin = [this](int number) { return side(number) == "fixed" ? 1 : 0; };
    const int left = margin(0);
    const int right = width - margin(1);
    for (int y = margin(2); y < height - margin(3); ++y) {
      for (int x = left; x < right; ++x) next(x, y) = rule(*this, x, y);
    }
    cells.swap(next.cells);
  }

  template <class Value>
  [[nodiscard]] std::vector<double> field(const Value& value) const {
    std::vector<double> values;
    values.reserve(cells.size());
    for (const Cell& cell : cells) values.push_back(value(cell));
    return values;
  }

 private:
  [[nodiscard]] static int fold(int index, int size, std::string_view low_side) {
    if (low_side == "periodic") return (index % size + size) % size;
    while (index < 0 || index >= size) index = index < 0 ? -1 - index : 2 * size - 1 - index;
    return index;
  }
};

/// One cell's share of the draws that a rule on bit planes makes with seed 1.
class CellDraws {
 public:
  CellDraws(double probability, uint32_t purpose) : chance_(probability), purpose_(purpose) {}

  bool hit(uint64_t step, uint32_t x, uint32_t y) {
    if (const std::tuple place{step, x / 32, y}; place != place_) {
      place_ = place;
      word_ = chance_.draw_bits(RandomSource<uint32_t>{key_, x / 32, y, step, purpose_});
    }
    return (word_ >> (x % 32) & 1U) != 0;
  }

 private:
  BitChance chance_;
  uint32_t purpose_;
  RandomKey key_ = random_key(1, 0);
  std::tuple<uint64_t, uint32_t, uint32_t> place_{0, ~0U, 0};
  uint32_t word_ = 0;
};

struct GridCase {
  int width;
  int height;
  std::string boundary;

  [[nodiscard]] Settings settings(const Settings& more = {}) const {
    return with({{"width", std::to_string(width)},
                 {"height", std::to_string(height)},
                 {"boundary", boundary}},
                more);
  }
  [[nodiscard]] std::string name() const {
    return std::to_string(width) + " x " + std::to_string(height) + ", " + boundary;
  }
};

/// Sizes that end inside a word, a vector, a warp or a tile, with each boundary.
inline std::vector<GridCase> awkward_grids(const std::vector<std::string>& boundaries) {
  std::vector<GridCase> cases;
  for (const auto& [width, height] : {std::pair{1, 1},
                                      {1, 37},
                                      {37, 1},
                                      {2, 3},
                                      {31, 7},
                                      {33, 65},
                                      {64, 40},
                                      {1025, 260},
                                      {8448, 21}}) {
    for (const std::string& boundary : boundaries) cases.push_back({width, height, boundary});
  }
  return cases;
}

/// A way to take kComparedSteps steps.
struct Schedule {
  std::vector<uint64_t> groups;
  unsigned threads = 1;
  bool plain = false;

  [[nodiscard]] RunOptions applied_to(RunOptions options) const {
    options.threads = threads;
    options.plain = plain;
    return options;
  }
  void run(const ModelRun& model) const {
    for (const uint64_t steps : groups) model->step(steps);
  }
};

inline constexpr int kComparedSteps = 19;

inline std::vector<Schedule> schedules() {
  return {{{19}}, {{1, 2, 3, 13}, 2}, {{8, 0, 4, 7}, 5}, {{19}, 3, true}};
}

/// As EXPECT_EQ, but names only the first cell that differs.
inline testing::AssertionResult same_cells(const std::vector<double>& found,
                                           const std::vector<double>& expected) {
  if (found == expected) return testing::AssertionSuccess();
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  const auto [got, wanted] = std::mismatch(found.begin(), found.end(), expected.begin());
  return testing::AssertionFailure()
         << "cell " << got - found.begin() << " is " << *got << ", not " << *wanted;
}

/// Takes the steps twice, without and then with a series, by the fast path and by the plain one.
inline void expect_plain_bits(const host::LoadedModel& model, const Settings& settings,
                              RunOptions options, uint64_t steps) {
  const ModelRun fast(model, settings, options);
  options.plain = true;
  const ModelRun plain(model, settings, options);
  fast->step(steps);
  plain->step(steps);
  ASSERT_EQ(fast->hash(), plain->hash());
  ASSERT_EQ(fast.record(steps), plain.record(steps));
  ASSERT_EQ(fast->hash(), plain->hash());
}

}  // namespace tessera::test
