// Inputs that are placed or masked, and results that follow ABI 1.1's descriptors.
#include <random>

#include "host/catalog/model/cell_layout.hpp"
#include "host/engine/simulation/launch.hpp"
#include "host/engine/simulation/pictures.hpp"
#include "host/formats/hdf5/hdf5.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

constexpr uint32_t off_color = 0x000080;
constexpr uint32_t lit_color = 0xff8000;
constexpr uint32_t wall_color = 0xa8abb2;

uint32_t color_at(const auto& picture, uint64_t x, uint64_t y) {
  const uint8_t* rgb = &picture.rgb.at(3 * (y * picture.width + x));
  return rgb[0] << 16 | rgb[1] << 8 | rgb[2];
}

class Shapes : public CommandTest {
 protected:
  Shapes() {
    add_plugin("shapes");
    hide_programs();
    folder_.write("hook.rle", "x = 2, y = 2\n2o$bo!");
  }

  /// Gives what the run said.
  std::string run(Words words, const std::string& model = "shapes") const {
    words.insert(words.begin(), {"run", model, "--out", "out", "--force", "--backend", "cpu"});
    const ProcessResult result = tessera(words);
    EXPECT_EQ(result.exit_status, 0) << result.errors;
    return result.errors + result.output;
  }

  [[nodiscard]] std::vector<double> stored(const std::string& name) const {
    const hdf5::File file = hdf5::File::open(folder_ / "out/fields.h5");
    const hdf5::Dataset dataset = file.dataset(name);
    const hdf5::Shape shape = dataset.shape();
    std::vector<double> values(InstanceInfo{shape}.cell_count());
    dataset.read(hdf5::Shape(shape.size()), shape, TESSERA_ELEMENT_F64, values.data());
    return values;
  }

  [[nodiscard]] std::string digits(const std::string& name) const {
    std::string text;
    for (const double value : stored(name)) text += std::to_string(static_cast<int>(value));
    return text;
  }

  [[nodiscard]] Image final_picture() const { return read_image(folder_ / "out/final.png"); }

  void write_greys(const std::vector<uint8_t>& levels) const {
    Picture picture{levels.size(), 1, {}};
    for (const uint8_t level : levels) picture.rgb.insert(picture.rgb.end(), 3, level);
    write_png(folder_ / "drawn.png", picture);
  }
};

TEST_F(Shapes, ABlackAndWhitePictureIsAFieldOfZeroAndOne) {
  write_greys({0, 255, 100, 200});
  EXPECT_THAT(run({"--input", "on=drawn.png"}), HasSubstr("took white and light grey as 1 (lit)"));
  EXPECT_EQ(digits("on"), "0101");
  run({"--input", "wall=drawn.png", "--input", "phase=drawn.png", "--mask", "phase=black"});
  EXPECT_EQ(digits("wall") + digits("phase"), "01011010");
  run({"--input", "phase=drawn.png"});
  EXPECT_THAT(stored("phase"), ElementsAre(0, 1, 100 / 255.0, 200 / 255.0));

  write_greys({0, 1, 1, 0});
  run({"--input", "on=drawn.png", "--input", "wall=drawn.png"});
  EXPECT_EQ(digits("on") + digits("wall"), "01100110") << "levels that are the codes";
}

TEST_F(Shapes, AFieldThatTakesWhiteAsItIsKeepsIt) {
  write_greys({0, 255});
  EXPECT_THAT(run({"--input", "count=drawn.png", "--steps", "0"}, "counter"),
              HasSubstr("--mask count=white"));
  EXPECT_THAT(stored("count"), ElementsAre(0, 255));
}

TEST_F(Shapes, APatternIsCentredOrPlacedAndTheRunFileRepeatsIt) {
  EXPECT_THAT(run({"--input", "on=hook.rle", "--set", "width=5", "--set", "height=4"}),
              HasSubstr("at 1,1 in the grid of 5 x 4"));
  EXPECT_EQ(digits("on"),
            "00000"
            "01100"
            "00100"
            "00000");
  run({"--input", "on=hook.rle"});
  EXPECT_EQ(stored("on").size(), 16 * 16);

  run({"--input", "phase=hook.rle", "--set", "size=3", "--place", "phase=1,0", "--surround",
       "phase=7"});
  EXPECT_EQ(digits("phase"), "711701777");
  std::filesystem::rename(folder_ / "out/run.toml", folder_ / "again.toml");
  run({}, "again.toml");
  EXPECT_EQ(digits("phase"), "711701777");
  EXPECT_EQ(json_of({"resume", "out", "--steps", "9"})["state_hash"],
            json_of({"run", "again.toml", "--steps", "9"})["state_hash"]);
}

TEST_F(Shapes, AnyOtherInputIsPlacedOnlyIfRefusedOrAsked) {
  write_greys({255, 0, 255});
  run({"--input", "on=drawn.png", "--set", "width=5", "--set", "height=3"});
  EXPECT_EQ(digits("on"),
            "00000"
            "01010"
            "00000");
  EXPECT_THAT(run({"--input", "phase=drawn.png", "--set", "size=16"}),
              HasSubstr("--place phase=centre"));
  EXPECT_EQ(digits("phase"), "101");
  run({"--input", "on=drawn.png", "--place", "on=centre"});
  EXPECT_EQ(stored("on").size(), 16 * 16);
  folder_.write("dot.rle", "o!");
  run({"--input", "wall=dot.rle", "--input", "on=drawn.png"});
  EXPECT_EQ(digits("wall"), "010") << "the whole input gives the size";
}

TEST_F(Shapes, WrongPlacesAndMasksAreRefused) {
  const auto refused = [&](Words words) {
    words.insert(words.begin(), {"run", "shapes", "--input", "on=hook.rle", "--set", "size=4"});
    return complaint(words);
  };
  EXPECT_THAT(refused({"--place", "on=3,0"}),
              HasSubstr("does not fit at 3,0 in the grid of 4 x 4"));
  EXPECT_THAT(refused({"--set", "size=1"}), HasSubstr("is 2 x 2, and does not fit"));
  EXPECT_THAT(refused({"--place", "on=-1,0"}), HasSubstr("must be centre, or X,Y"));
  EXPECT_THAT(refused({"--place", "wall=0,0"}), HasSubstr("needs --input wall=FILE"));
  EXPECT_THAT(refused({"--mask", "on=red"}), HasSubstr("black or white"));
  EXPECT_THAT(refused({"--mask", "on=black"}), HasSubstr("is not a picture"));
}

TEST_F(Shapes, DoublesAreWrittenAndReadBackWithoutLoss) {
  run({"--set", "size=3"});
  const std::vector<double> phases = stored("phase");
  EXPECT_EQ(phases[5], 5.0 / 7);
  std::filesystem::rename(folder_ / "out/fields.h5", folder_ / "before.h5");
  folder_.write("map.asc",
                "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 1\n0 0 0 0 0 0 0 0 0");
  run({"--input", "phase=before.h5", "--input", "wall=map.asc"});
  EXPECT_EQ(stored("phase"), phases);

  ASSERT_EQ(tessera({"sweep", "shapes", "--input", "phase=before.h5", "--input", "wall=map.asc",
                     "--replicas", "2", "--mean-field", "phase", "--out", "mean"})
                .exit_status,
            0);
  EXPECT_EQ(read_raster(folder_ / "mean/mean_phase.tif").values, phases);
  EXPECT_EQ(read_raster(folder_ / "mean/mean_phase.asc").values, phases);
}

TEST_F(Shapes, TimeVectorsAndHistogramsReachTheResults) {
  EXPECT_THAT(run({"--steps", "3", "--frames", "2"}), HasSubstr("3 steps, to time 0.75 s,"));
  EXPECT_EQ(json_of({"resume", "out", "--steps", "5"})["time"], 1.25);
  EXPECT_THAT(stored("time"), ElementsAre(0, 0.5, 1, 1.25));
  EXPECT_THAT(file_contents(folder_ / "out/series.csv"),
              HasSubstr("step,lit,time\n0,1,0\n1,1,0.25\n"));
  EXPECT_THAT(stored("observables/states"), ElementsAre(255, 1, 255, 1, 255, 1, 255, 1));
  const hdf5::File file = hdf5::File::open(folder_ / "out/fields.h5");
  EXPECT_THAT(file.dataset("observables/states").real_attribute("bin_edges"),
              ElementsAre(-0.5, 0.5, 1.5));
  EXPECT_EQ(file.dataset("time").text_attribute("unit"), "s");
  EXPECT_EQ(file.dataset("uy").text_attribute("vector"), "flow");
  EXPECT_EQ(file.dataset("uy").text_attribute("axis"), "y");
  EXPECT_THAT(
      tessera({"describe", "shapes"}).output,
      AllOf(HasSubstr("y component of flow"), HasSubstr("overlay"), HasSubstr("physical time")));
}

TEST_F(Shapes, AnOverlayCoversTheShownFieldAndAMeanField) {
  write_greys({255, 0, 0});
  run({"--input", "wall=drawn.png"});
  const Image picture = final_picture();
  EXPECT_THAT(
      (std::vector{color_at(picture, 0, 0), color_at(picture, 1, 0), color_at(picture, 2, 0)}),
      ElementsAre(wall_color, lit_color, off_color));
  ASSERT_EQ(tessera({"sweep", "shapes", "--input", "wall=drawn.png", "--replicas", "2",
                     "--mean-field", "phase", "--out", "mean"})
                .exit_status,
            0);
  const Image mean = read_image(folder_ / "mean/mean_phase.png");
  EXPECT_EQ(color_at(mean, 0, 0), wall_color);
  EXPECT_NE(color_at(mean, mean.width - 1, 0), wall_color);
}

TEST_F(Shapes, HexagonsAreDrawnAndPaintedTrueToShape) {
  folder_.write("dab.toml", R"(model = "shapes"
    parameters = { size = 5, lattice = "hexagonal" }
    change = { step = 0, paint = [{ field = "wall", x = 1, y = 1, radius = 1, value = 1 }] })");
  run({}, "dab.toml");
  EXPECT_EQ(digits("wall"),
            "01100"
            "11100"
            "01100"
            "00000"
            "00000");

  run({"--set", "size=5", "--set", "lattice=hexagonal"});
  const Image picture = final_picture();
  const double side = picture.width / 5.5;
  EXPECT_NEAR(picture.height, side * (2 * std::sqrt(3) + 2 / std::sqrt(3)), 1);
  double area = 0;
  double furthest = 0;
  for (uint64_t pixel = 0; pixel < picture.width * picture.height; ++pixel) {
    const uint64_t x = pixel % picture.width;
    const uint64_t y = pixel / picture.width;
    if (color_at(picture, x, y) != lit_color) continue;
    area += 1 / (side * side);
    furthest =
        std::max(furthest, std::hypot(x + 0.5 - 2.5 * side, y + 0.5 - picture.height / 2.0) / side);
  }
  EXPECT_NEAR(area, std::sqrt(3) / 2, 0.01);
  EXPECT_NEAR(furthest, 1 / std::sqrt(3), 0.02);
}

TEST(CellLayout, APointLiesInTheHexagonWithTheNearestCentre) {
  const CellLayout layout{9, 9, Lattice::hexagonal};
  std::mt19937 random(1);
  std::uniform_real_distribution<double> anywhere(-2, 6);
  for (int trial = 0; trial < 1000; ++trial) {
    const Point point{anywhere(random), anywhere(random)};
    const auto distance = [&](GridPlace cell) {
      return std::hypot(cell.x + 0.5 + (cell.y % 2 != 0 ? 0.5 : 0) - point.x,
                        (cell.y * 1.5 + 1) / std::sqrt(3) - point.y);
    };
    for (int other = 0; other < 144; ++other) {
      ASSERT_LE(distance(layout.cell_at(point)), distance({other % 12 - 4, other / 12 - 4}));
    }
  }
}

std::unique_ptr<Simulation> pictured_line(uint64_t width) {
  static const LoadedModel model = load_unprobed(test::test_plugin_file("shapes")).at(0);
  Setup setup =
      make_setup(model.descriptor(),
                 {.parameters = settings_from({"lattice=line", "width=" + std::to_string(width)})});
  setup.pictured = true;
  return launch(model, setup, Backend::cpu);
}

TEST(SpaceTime, HasEveryStepOrEveryFewHoweverTheRunIsDivided) {
  constexpr uint64_t width = 22;
  std::vector<std::vector<double>> history;
  for (const auto plain = pictured_line(width); history.size() <= 9000; plain->step(1)) {
    history.push_back(values_of(*plain, 1));
  }
  std::mt19937 random(3);
  auto line = pictured_line(width);
  for (const auto& [last, stride] :
       {std::pair{0U, 1U}, {2047, 1}, {2048, 2}, {2049, 2}, {4095, 2}, {4099, 4}, {9000, 8}}) {
    while (line->steps_done() < last)
      line->step(std::min<uint64_t>(random() % 700, last - line->steps_done()));
    std::vector<std::byte> state;
    line->save([&](auto bytes) { state.insert(state.end(), bytes.begin(), bytes.end()); });
    line = pictured_line(width);
    auto unread = state.begin();
    line->load(
        [&](auto bytes) {
          std::copy_n(std::exchange(unread, unread + bytes.size()), bytes.size(), bytes.begin());
        },
        last);

    const Picture picture = picture_of(*line, 1);
    ASSERT_EQ(picture.height, last / stride + 1);
    for (uint64_t pixel = 0; pixel < width * picture.height; ++pixel) {
      ASSERT_EQ(color_at(picture, pixel % width, pixel / width),
                history[pixel / width * stride][pixel % width] != 0 ? lit_color : off_color)
          << "pixel " << pixel << " after step " << last;
    }
  }
}

TEST(SpaceTime, LeavesStepsToComeBlankAndThinsAWideLine) {
  const auto line = pictured_line(10000);
  line->step(3);
  line->write({0, 0, 0, 10, 1, std::vector<double>(10, 1)});
  const Picture picture =
      picture_of(*line, whole_view(*line, 1, 5), style_of(line->info(), 1), 2048);
  EXPECT_EQ(std::pair(picture.width, picture.height), std::pair(2000UL, 6UL));
  EXPECT_THAT(
      (std::vector{color_at(picture, 0, 2), color_at(picture, 0, 3), color_at(picture, 0, 4)}),
      ElementsAre(off_color, wall_color, blank_level * 0x010101U));
}

TEST_F(Shapes, ALinesPictureIsTheSameAfterAResume) {
  run({"--set", "lattice=line", "--set", "width=22", "--steps", "5000"});
  const Image unbroken = final_picture();
  EXPECT_EQ(unbroken.height, 1251);
  run({"--set", "lattice=line", "--set", "width=22", "--steps", "1234"});
  json_of({"resume", "out", "--steps", "5000"});
  EXPECT_EQ(final_picture().rgb, unbroken.rgb);
}

}  // namespace
}  // namespace tessera::host
