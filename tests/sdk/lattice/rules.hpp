#pragma once

#include "tests/support/plain_grid.hpp"

namespace tessera::test {

inline const host::LoadedModel& rule(const std::string& name) {
  return load_test_model(test_plugin_file("lattice_rules"), name);
}

inline const host::LoadedModel& feature_rule(const std::string& name) {
  return load_test_model(test_plugin_file("feature_rules"), name);
}

inline std::vector<std::string> all_boundaries() {
  return {"periodic", "closed", "no-flux", "fixed"};
}

/// Also some that differ from side to side.
inline std::vector<std::string> mixed_boundaries() {
  std::vector<std::string> all = all_boundaries();
  all.insert(all.end(), {"periodic,periodic,closed,fixed", "fixed,no-flux,periodic,periodic",
                         "no-flux,closed,fixed,no-flux"});
  return all;
}

/// A grid that the GPU takes in strips, or on the CPU one of several tiles.
inline GridCase large_grid(const Target& target, int extra, const std::string& boundary,
                           int cells_a_word = 1) {
  if (target == "cuda") return {3072 * cells_a_word + extra, 3000 + extra, boundary};
  return {1100 * cells_a_word + extra, 40 + extra, boundary};
}

}  // namespace tessera::test
