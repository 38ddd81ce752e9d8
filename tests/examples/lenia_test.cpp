#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/examples/example.hpp"

namespace tessera::test {
namespace {

// With the default parameters, on a torus.
std::vector<double> lenia_step_in_double(const std::vector<double>& cells, int width, int height) {
  constexpr int radius = 13;
  std::vector<double> around(cells.size());
  double all_weights = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const double r = std::hypot(dx, dy) / radius;
      if (r <= 0 || r >= 1) continue;
      const double weight = std::exp(4 - 1 / (r * (1 - r)));
      all_weights += weight;
      for (int cell = 0; cell < width * height; ++cell) {
        const int x = (cell % width + dx + radius * width) % width;
        const int y = (cell / width + dy + radius * height) % height;
        around[cell] += weight * cells[y * width + x];
      }
    }
  }
  std::vector<double> next;
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    const double z = (around[cell] / all_weights - 0.15) / 0.017;
    next.push_back(std::clamp(cells[cell] + 0.1 * (2 * std::exp(-z * z / 2) - 1), 0.0, 1.0));
  }
  return next;
}

class LeniaExample : public OnTarget {
 protected:
  /// Filled so that most cells are on the slopes of the growth function, where an error shows.
  [[nodiscard]] ModelRun soup(int width, int height, const char* boundary, bool plain) const {
    ModelRun run(example_model("lenia"),
                 {{"width", std::to_string(width)},
                  {"height", std::to_string(height)},
                  {"boundary", boundary}},
                 plain ? RunOptions{.plain = true} : options());
    std::mt19937 random(1);
    std::vector<double> cells(static_cast<size_t>(width) * height);
    for (double& cell : cells) cell = static_cast<double>(random() % 1024) / 3072;
    run.write("a", cells);
    return run;
  }
};

TEST_P(LeniaExample, EqualsAConvolutionInDoubleWithinRounding) {
  for (const auto& [width, height] : {std::pair(71, 40), std::pair(9, 30), std::pair(33, 5)}) {
    const ModelRun run = soup(width, height, "periodic", false);
    for (int step = 0; step < 3; ++step) {
      const std::vector<double> expected = lenia_step_in_double(run.field("a"), width, height);
      run->step(1);
      ASSERT_THAT(run.field("a"), testing::Pointwise(testing::DoubleNear(3e-6), expected));
    }
  }
}

TEST_P(LeniaExample, EqualsThePlainPathAtEachBoundary) {
  for (const char* boundary : {"periodic", "closed", "no-flux", "fixed"}) {
    for (const auto& [width, height] : {std::pair(67, 31), std::pair(7, 10)}) {
      const ModelRun plain = soup(width, height, boundary, true);
      const ModelRun fast = soup(width, height, boundary, false);
      EXPECT_EQ(fast.record(3), plain.record(3)) << boundary << ", width " << width;
      EXPECT_EQ(fast->hash(), plain->hash()) << boundary << ", width " << width;
    }
  }
}

TESSERA_ON_EVERY_TARGET(LeniaExample);

}  // namespace
}  // namespace tessera::test
