#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/catalog/spec/run_spec.hpp"

namespace tessera::host {

/// A key and its checked values, each in the one spelling that results use.
struct GridKey {
  std::string name;
  std::vector<std::string> values;
  bool numeric = false;
};

/// Every combination of a scenario, if there are any, and the varied values. The last key changes
/// fastest.
class SweepGrid {
 public:
  SweepGrid(const ModelDescriptor& model, const RunSpec& spec);

  /// The scenarios' names, if there are any, and the varied keys.
  [[nodiscard]] const std::vector<GridKey>& axes() const { return axes_; }
  [[nodiscard]] std::span<const GridKey> varied() const {
    return std::span(axes_).subspan(scenarios_.empty() ? 0 : 1);
  }
  [[nodiscard]] const std::vector<Scenario>& scenarios() const { return scenarios_; }
  /// What the scenarios set, with a value for each of them.
  [[nodiscard]] const std::vector<GridKey>& scenario_keys() const { return scenario_keys_; }
  /// An empty one if there are none.
  [[nodiscard]] const Scenario& scenario(uint64_t point) const;
  [[nodiscard]] uint64_t points() const { return points_; }
  /// Which of an axis's values a point has.
  [[nodiscard]] size_t place(uint64_t point, size_t axis) const;
  [[nodiscard]] std::vector<Setting> settings(uint64_t point) const;
  /// Such as "p=0.5, size=64", leaving out the axis `except`.
  [[nodiscard]] std::string label(uint64_t point, size_t except = SIZE_MAX) const;

 private:
  std::vector<Scenario> scenarios_;
  std::vector<GridKey> scenario_keys_;
  std::vector<GridKey> axes_;
  uint64_t points_ = 1;
};

inline constexpr uint64_t most_sweep_runs = 100'000'000;

}  // namespace tessera::host
