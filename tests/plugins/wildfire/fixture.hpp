#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "reference.hpp"
#include "tests/support/model_run.hpp"

namespace tessera::test::wildfire {

inline const host::LoadedModel& model() { return load_test_model(plugin_file("wildfire")); }

inline std::string esri_ascii(const Land& land, const std::vector<double>& values) {
  std::string text = fmt::format(
      "ncols {}\nnrows {}\nxllcorner 457900\nyllcorner 5716800\ndx {}\ndy {}\nNODATA_value -9999\n",
      land.width, land.height, land.dx, land.dy);
  for (size_t cell = 0; cell < values.size(); ++cell) {
    text += fmt::format("{}{}", values[cell], (cell + 1) % land.width == 0 ? '\n' : ' ');
  }
  return text;
}

/// A land, as the files that a user would give.
struct Maps {
  explicit Maps(const Land& land)
      : inputs{{"fuel", folder.write("fuel.asc", esri_ascii(land, land.fuel))},
               {"elevation", folder.write("elevation.asc", esri_ascii(land, land.elevation))}} {}

  [[nodiscard]] ModelRun run(const Settings& settings, RunOptions options = {}) const {
    options.inputs.insert(options.inputs.end(), inputs.begin(), inputs.end());
    return {model(), settings, options};
  }

  TempFolder folder;
  std::vector<host::InputFile> inputs;
};

/// Every kind of fuel, rough ground, oblong cells, and holes in both maps.
inline Land rough_land(int width, int height, uint32_t seed) {
  const std::vector<double> codes = {1,  2,  7,  2,  3,   21,  23,  31,  32,  31,
                                     11, 13, 40, 90, 400, 995, 100, 102, 105, no_data};
  Land land{width, height, 20, 35};
  for (uint32_t cell = 0; cell < land.cells(); ++cell) {
    Random random({{seed, 0}, cell, 0, 0, 0});
    land.fuel[cell] = codes[random.below(codes.size())];
    land.elevation[cell] = random.below(30) == 0 ? no_data : 900 + random.below(60) / 4.0;
  }
  return land;
}

inline Settings settings_for(const Weather& weather) {
  return {{"wind_speed", fmt::format("{}", weather.speed)},
          {"wind_from", fmt::format("{}", weather.from)},
          {"p0", fmt::format("{}", weather.p0)}};
}

inline double count_of(const std::vector<double>& values, double value) {
  return static_cast<double>(std::count(values.begin(), values.end(), value));
}

}  // namespace tessera::test::wildfire
