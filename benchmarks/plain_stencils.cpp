// Cahn-Hilliard and Lenia as plain loops over a square periodic grid, for cpu_stencil_peers.py.
#include <algorithm>
#include <cmath>
#include <vector>

namespace {

/// A grid with a margin, so that the loops need no test for its edges.
class Padded {
 public:
  Padded(int side, int margin)
      : side_(side),
        margin_(margin),
        pitch_(side + 2 * margin),
        cells_(static_cast<std::size_t>(pitch_) * pitch_) {}

  float* row(int y) { return &cells_[(y + margin_) * pitch_ + margin_]; }

  void load(const float* grid) {
    for (int y = 0; y < side_; ++y, grid += side_) std::copy_n(grid, side_, row(y));
  }

  void store(float* grid) {
    for (int y = 0; y < side_; ++y) grid = std::copy_n(row(y), side_, grid);
  }

  void wrap() {
    for (int y = 0; y < side_; ++y) {
      std::copy_n(row(y), margin_, row(y) + side_);
      std::copy_n(row(y) + side_ - margin_, margin_, row(y) - margin_);
    }
    std::copy_n(row(0) - margin_, margin_ * pitch_, row(side_) - margin_);
    std::copy_n(row(side_ - margin_) - margin_, margin_ * pitch_, row(-margin_) - margin_);
  }

  float laplacian(int x, int y) {
    return row(y)[x - 1] + row(y)[x + 1] + row(y - 1)[x] + row(y + 1)[x] - 4 * row(y)[x];
  }

 private:
  int side_;
  int margin_;
  int pitch_;
  std::vector<float> cells_;
};

}  // namespace

extern "C" void cahn_hilliard(float* grid, int side, int steps) {
  Padded c(side, 1);
  Padded potential(side, 1);
  c.load(grid);
  for (int step = 0; step < steps; ++step) {
    c.wrap();
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const float here = c.row(y)[x];
        potential.row(y)[x] = here * here * here - here - c.laplacian(x, y);
      }
    }
    potential.wrap();
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) c.row(y)[x] += 0.01F * potential.laplacian(x, y);
    }
  }
  c.store(grid);
}

extern "C" void lenia(float* grid, int side, int steps, const float* weights) {
  constexpr int kRadius = 13;
  Padded before(side, kRadius);
  for (int step = 0; step < steps; ++step) {
    before.load(grid);
    before.wrap();
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        float felt = 0;
        const float* weight = weights;
        for (int dy = -kRadius; dy <= kRadius; ++dy) {
          for (int dx = -kRadius; dx <= kRadius; ++dx)
            felt += *weight++ * before.row(y + dy)[x + dx];
        }
        const float excess = (felt - 0.15F) / 0.017F;
        float& cell = grid[y * side + x];
        cell = std::clamp(cell + 0.1F * (2 * std::exp(-excess * excess / 2) - 1), 0.0F, 1.0F);
      }
    }
  }
}
