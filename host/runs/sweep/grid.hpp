#pragma once

#include <string>
#include <vector>

#include "host/catalog/spec/run_spec.hpp"

namespace tessera::host {

/// A varied key and its checked values, each in the one spelling that results use.
struct GridAxis {
  std::string name;
  std::vector<std::string> values;
  bool numeric = false;
};

/// Every combination of the varied values. The last key changes fastest.
class SweepGrid {
 public:
  SweepGrid(const ModelDescriptor& model, const std::vector<SweepAxis>& vary);

  [[nodiscard]] const std::vector<GridAxis>& axes() const { return axes_; }
  [[nodiscard]] uint64_t points() const { return points_; }
  /// Which of an axis's values a point has.
  [[nodiscard]] size_t place(uint64_t point, size_t axis) const;
  [[nodiscard]] std::vector<Setting> settings(uint64_t point) const;
  /// Such as "p=0.5, size=64", leaving out the axis `except`.
  [[nodiscard]] std::string label(uint64_t point, size_t except = SIZE_MAX) const;

 private:
  std::vector<GridAxis> axes_;
  uint64_t points_ = 1;
};

inline constexpr uint64_t most_sweep_runs = 100'000'000;

/// The trimmed parts of `text` between separators.
[[nodiscard]] std::vector<std::string> split_list(std::string_view text, char separator = ',');

}  // namespace tessera::host
