#pragma once

#include <array>
#include <cstdlib>
#include <string>

#include "tessera/error.hpp"
#include "tests/support/model_run.hpp"

namespace tessera::test {

/// `keys` are those of [model], and may be followed by other tables. Its runs are interpreted,
/// unless they set `kernels`.
inline host::LoadedModel text_model(const std::string& equations, const std::string& start,
                                    const std::string& keys = "") {
  setenv("TESSERA_KERNELS", "interpreted", 1);
  host::RunSpec spec;
  spec.source = {"trial.toml", "[model]\nequations = '''\n" + equations + "'''\nstart = '''\n" +
                                   start + "'''\n" + keys + "\n"};
  return host::load_unprobed(plugin_file("equations"), spec);
}

struct Box {
  int dimensions;
  std::array<int, 3> size;

  [[nodiscard]] std::string key() const {
    return "dimensions = " + std::to_string(dimensions) + "\n";
  }
  [[nodiscard]] Settings settings() const {
    Settings all;
    for (int axis = 0; axis < dimensions; ++axis)
      all[std::array{"width", "height", "depth"}[axis]] = std::to_string(size[axis]);
    return all;
  }
};

/// Narrower than a strip, with a rest after one, and wider than a tile.
inline constexpr Box kAwkwardBoxes[] = {{1, {3, 1, 1}},   {1, {2300, 1, 1}}, {2, {3, 40, 1}},
                                        {2, {131, 5, 1}}, {2, {1050, 3, 1}}, {2, {37, 35, 1}},
                                        {3, {5, 3, 4}},   {3, {19, 37, 6}}};

}  // namespace tessera::test
