// From maps to maps, through the `tessera` command.
#include "fixture.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"

namespace tessera::test::wildfire {
namespace {

class WildfireCommand : public OnTarget {
 protected:
  void succeed(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--backend", GetParam(), "--out", "out"});
    const host::ProcessResult result = run_tessera(arguments, maps_.folder.path());
    ASSERT_TRUE(result.succeeded()) << result.errors;
    output_ = result.output;
  }

  /// Both formats hold the values, where the inputs lie.
  void expect_maps(const std::string& stem, const std::vector<double>& expected) const {
    for (const char* const extension : {".tif", ".asc"}) {
      const host::Raster map = host::read_raster(maps_.folder / "out" / (stem + extension));
      const host::Georeference place = map.georeference.value_or(host::Georeference{});
      EXPECT_EQ((std::vector{place.left, place.top, place.cell_width, place.cell_height}),
                (std::vector{457900.0, 5716800 + land_.height * land_.dy, land_.dx, land_.dy}));
      std::vector<double> values = map.values;
      for (double& value : values) value = std::isnan(value) ? no_data : value;
      EXPECT_EQ(values, expected) << extension;
    }
  }

  /// What the run file asks for.
  [[nodiscard]] Reference reference(uint64_t replica) const {
    Reference burn(land_, random_key(4, replica));
    burn.light(20, 30);
    burn.light(21, 31);
    for (int step = 0; step < 30; ++step) burn.step(step < 11 ? Weather{5, 225} : Weather{7, 0});
    return burn;
  }

  [[nodiscard]] std::vector<double> arrival_steps() const {
    std::vector<double> steps = reference(0).burned_at;
    EXPECT_GT(count_of(steps, 30), 0);
    std::replace(steps.begin(), steps.end(), -1.0, no_data);
    return steps;
  }

  std::string output_;
  const Land land_ = rough_land(64, 90, 2);
  const Maps maps_{land_};
  const std::string file_ = maps_.folder.write("fire.toml", R"(
model = "wildfire"
steps = 30
seed = 4
parameters = { ignite = "20,30; 21,31", wind_speed = 5, wind_from = 225 }
inputs = { fuel = "fuel.asc", elevation = "elevation.asc" }

[[change]]
step = 11
set = { wind_speed = 7, wind_from = 0 }
)");
};
TESSERA_ON_BOTH_BACKENDS(WildfireCommand);

TEST_P(WildfireCommand, ARunMapsTheArrivalStep) {
  succeed({"run", file_});
  expect_maps("burned_at", arrival_steps());
}

TEST_P(WildfireCommand, SlicesChangeNothing) {
  succeed({"run", file_, "--memory-limit", "60K", "--json"});
  EXPECT_NE(output_.find("\"slices\":"), std::string::npos) << output_;
  EXPECT_EQ(output_.find("\"slices\":1,"), std::string::npos) << output_;
  expect_maps("burned_at", arrival_steps());
}

TEST_P(WildfireCommand, GeoTiffInputsGiveTheSameFire) {
  for (const host::InputFile& input : maps_.inputs) {
    host::write_geotiff(maps_.folder / (input.field + ".tif"), host::read_raster(input.file));
  }
  succeed({"run", file_, "--input", "fuel=fuel.tif", "--input", "elevation=elevation.tif"});
  expect_maps("burned_at", arrival_steps());
}

TEST_P(WildfireCommand, ASweepMapsTheBurnProbability) {
  succeed({"sweep", file_, "--replicas", "8", "--mean-field", "state=fire,ash"});
  std::vector<double> probability(land_.cells());
  for (uint64_t replica = 0; replica < 8; ++replica) {
    const std::vector<double> burned_at = reference(replica).burned_at;
    for (size_t cell = 0; cell < land_.cells(); ++cell) {
      probability[cell] += burned_at[cell] >= 0 ? 0.125 : 0;
    }
  }
  for (size_t cell = 0; cell < land_.cells(); ++cell) {
    if (land_.fuel[cell] == no_data || land_.elevation[cell] == no_data) {
      probability[cell] = no_data;
    }
  }
  expect_maps("mean_state_fire_ash", probability);

  const host::Image picture = host::read_image(maps_.folder / "out/mean_state_fire_ash.png");
  const size_t zoom = picture.width / land_.width;
  const size_t rare =
      std::find(probability.begin(), probability.end(), 0.125) - probability.begin();
  ASSERT_LT(rare, probability.size());
  const size_t pixel = (rare / land_.width * picture.width + rare % land_.width) * zoom;
  EXPECT_GT(picture.rgb.at(3 * pixel), 100) << "a rare fire is drawn nearly black";
}

}  // namespace
}  // namespace tessera::test::wildfire
