#include <array>

#include "host/formats/hdf5/hdf5.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/runs/run.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

using Sides = std::array<uint64_t, 3>;

std::string size_flags(Sides sides) {
  return fmt::format(" --set width={} --set height={} --set depth={}", sides[0], sides[1],
                     sides[2]);
}

// Each cell of a volume that is at most 10 a side gives its own place, as the digits z, y, x.
std::vector<double> addresses(Sides sides) {
  std::vector<double> cells;
  for (uint64_t index = 0; index < sides[0] * sides[1] * sides[2]; ++index) {
    const uint64_t row = index / sides[0];
    const uint64_t address = row / sides[1] * 100 + row % sides[1] * 10 + index % sides[0];
    cells.push_back(static_cast<double>(address));
  }
  return cells;
}

std::unique_ptr<host::Run> stirred_volume(Sides sides, std::optional<uint64_t> memory_limit = {}) {
  static const LoadedModel model = load_unprobed(test::test_plugin_file("stir_volume")).front();
  const RunSpec spec{.parameters = {{"width", std::to_string(sides[0])},
                                    {"height", std::to_string(sides[1])},
                                    {"depth", std::to_string(sides[2])}}};
  return std::make_unique<Run>(model, spec,
                               Machine{.backend = Backend::cpu, .memory_limit = memory_limit});
}

class Volumes : public ScaleTest {
 protected:
  Volumes() { add_plugin("stir_volume"); }

  void add_example(const std::string& name) const {
    copy_file(test::build_folder() / "example-plugins" / (name + ".so"),
              folder_ / "mine/example.so");
  }

  void write_npy(const std::string& name, const std::string& shape,
                 const std::vector<double>& values) {
    const std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + "}\n";
    folder_.write(name, std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' +
                            header +
                            std::string(reinterpret_cast<const char*>(values.data()),
                                        values.size() * sizeof(double)));
  }

  Json run(const std::string& flags) const {
    return json_of(words_of("run stir-volume --force " + flags));
  }

  [[nodiscard]] std::string refused(const std::string& flags) const {
    return complaint(words_of("run stir-volume " + flags));
  }

  [[nodiscard]] hdf5::Shape shape_in(const std::string& file, const char* name = "cell") const {
    return hdf5::File::open(folder_ / file).dataset(name).shape();
  }

  [[nodiscard]] std::vector<double> stored(const std::string& file = "out/fields.h5",
                                           const char* name = "cell") const {
    const hdf5::Shape shape = shape_in(file, name);
    uint64_t count = 1;
    for (const uint64_t side : shape) count *= side;
    std::vector<double> values(count);
    hdf5::File::open(folder_ / file)
        .dataset(name)
        .read(hdf5::Shape(shape.size()), shape, TESSERA_ELEMENT_F64, values.data());
    return values;
  }
};

struct VolumeCase {
  std::string model;
  Sides sides;
  std::string backend = "cpu";
};

void PrintTo(const VolumeCase& value, std::ostream* stream) {
  *stream << value.model.substr(0, 4) << "_" << value.sides[0] << "x" << value.sides[1] << "x"
          << value.sides[2] << "_" << value.backend;
}

class AwkwardVolume : public Volumes, public testing::WithParamInterface<VolumeCase> {};

TEST_P(AwkwardVolume, GivesTheSameBitsWholeSlicedSplitAndResumed) {
  const VolumeCase& volume = GetParam();
  if (volume.backend == "cuda") TESSERA_NEEDS_GPU();
  const bool is_stir = volume.model == "stir-volume";
  if (!is_stir) add_example(volume.model);
  folder_.write("model.toml",
                fmt::format("model = '{}'\nslice = 'y'\nframes = 6\nchange = [{{ step = 5, paint = "
                            "{{ field = '{}', x = 0, y = 0, z = 0, to_x = 20, to_y = 9, to_z = 50, "
                            "radius = 2, value = {} }} }}]\n",
                            volume.model, is_stir ? "cell" : "v", is_stir ? 3 : 0.25));
  const Words start = words_of("run model.toml" + size_flags(volume.sides));
  const Words there = start + Words{"--backend", volume.backend};
  const Json whole = json_of(start + words_of("--backend cpu --steps 20 --out whole"));
  EXPECT_THAT(shape_in("whole/fields.h5", is_stir ? "cell" : "v"),
              ElementsAre(5, volume.sides[2], volume.sides[1], volume.sides[0]));
  const auto expect_same = [&](const Json& outcome, const std::string& out) {
    expect_same_outcome(whole, outcome);
    expect_same_files("whole", out, run_results + Words{"fields.xdmf"});
  };

  json_of(there + words_of("--steps 9 --out resumed"));
  Words resume = words_of("resume resumed --steps 20 --backend " + volume.backend);
  if (volume.sides[2] == 1) return expect_same(json_of(resume), "resumed");
  const std::string too_small = complaint(there + words_of("--memory-limit 1"));
  const std::string_view lead = "the least that works is ";
  ASSERT_THAT(too_small, HasSubstr(lead));
  const uint64_t least = std::stoull(too_small.substr(too_small.find(lead) + lead.size()));
  const Words limit{"--memory-limit", std::to_string(2 * least)};
  expect_same(json_of(resume + limit), "resumed");

  const Json sliced = json_of(there + limit + words_of("--steps 20 --out sliced"));
  EXPECT_GT(sliced["slices"], 2);
  expect_same(sliced, "sliced");
  if (has_mpi()) expect_same(json_on_ranks(3, there + words_of("--steps 20 --out split")), "split");
}

std::vector<VolumeCase> volume_cases() {
  std::vector<VolumeCase> cases;
  for (const Sides sides : {Sides{1, 1, 1}, {1, 1, 97}, {33, 17, 65}}) {
    cases.insert(
        cases.end(),
        {{"stir-volume", sides}, {"gray-scott-3d", sides}, {"gray-scott-3d", sides, "cuda"}});
  }
  return cases;
}

INSTANTIATE_TEST_SUITE_P(Each, AwkwardVolume, testing::ValuesIn(volume_cases()),
                         testing::PrintToStringParamName());

TEST(Volume, IsWrittenAndReadInStripsOfPlanesOrOfRows) {
  for (const Sides sides : {Sides{4, 3, 2}, {130, 129, 67}, {1030, 1031, 2}}) {
    const auto run = stirred_volume(sides);
    std::vector<double> cells(sides[0] * sides[1] * sides[2]);
    for (size_t index = 0; index < cells.size(); ++index) cells[index] = static_cast<double>(index);
    run->write("cell", cells);
    EXPECT_TRUE(run->read("cell") == cells) << sides[0];
    EXPECT_EQ(strips_of(run->simulation().info(), 0).size(), sides[0] == 4     ? 1
                                                             : sides[0] == 130 ? 2
                                                                               : 4);
  }
}

TEST(Volume, ReducedViewsAreTheSameInBands) {
  const auto whole = stirred_volume({9, 7, 41});
  const auto sliced = stirred_volume({9, 7, 41}, 20000);
  ASSERT_GT(sliced->simulation().slices(), 2);
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    View view{0, 1, 2, 8, 5, 1 + random() % 12, 1 + random() % 9};
    view.z = random() % 41;
    view.depth = 1 + random() % (41 - view.z);
    view.pixels_z = 1 + random() % 50;
    std::vector<int32_t> expected(view.pixel_count(), -1);
    std::vector<int32_t> found(view.pixel_count(), -2);
    whole->simulation().render(view, expected.data());
    sliced->simulation().render(view, found.data());
    ASSERT_EQ(found, expected) << view.z << " " << view.depth << " " << view.pixels_z;
  }
}

TEST(Volume, AStrokeIsAllCellsNearItsLine) {
  const Sides sides{70, 9, 67};
  const auto run = stirred_volume(sides);
  std::mt19937_64 random(5);
  const auto near = [&](int axis) {
    return static_cast<int64_t>(random() % (sides[axis] + 8)) - 4;
  };
  for (int trial = 0; trial < 12; ++trial) {
    const std::array from{near(0), near(1), near(2)};
    const std::array to = trial % 4 == 0 ? from : std::array{near(0), near(1), near(2)};
    const double radius = 1.013 + trial;
    run->change({.paint = {{"cell", from[0], from[1], to[0], to[1], radius, 100.0 + trial, "",
                            from[2], to[2]}}});
    const std::vector<double> cells = run->read("cell");
    for (uint64_t index = 0; index < cells.size(); ++index) {
      const Sides place{index % sides[0], index / sides[0] % sides[1], index / sides[0] / sides[1]};
      std::array<double, 3> offset{};
      double along = 0;
      double length = 0;
      for (const int axis : {0, 1, 2}) {
        offset[axis] = static_cast<double>(place[axis]) - from[axis];
        along += offset[axis] * (to[axis] - from[axis]);
        length += std::pow(to[axis] - from[axis], 2);
      }
      const double share = length == 0 ? 0 : std::clamp(along / length, 0.0, 1.0);
      for (const int axis : {0, 1, 2}) offset[axis] -= share * (to[axis] - from[axis]);
      ASSERT_EQ(cells[index] == 100 + trial, std::hypot(offset[0], offset[1], offset[2]) <= radius)
          << trial << ", cell " << index;
    }
  }
  EXPECT_THAT(refusal([&] { run->change({.paint = {{"cell", 1, 1}}}); }), HasSubstr("needs z"));
}

TEST(Volume, SizeLeavesAnyOtherDepthAlone) {
  ModelDescriptor model = stirred_volume({1, 1, 1})->simulation().model();
  EXPECT_EQ(resolve_values(model, "", {{"size", "5"}})[2].integer, 5);
  model.has_depth = false;
  EXPECT_EQ(resolve_values(model, "", {{"size", "5"}})[2].integer, 23);
}

TEST_F(Volumes, AnInputComesOutAsItWentInAndStartsTheNextRun) {
  write_npy("a.npy", "(2, 3, 4)", addresses({4, 3, 2}));
  const Json first = run("--input cell=a.npy --steps 0 --out out");
  EXPECT_THAT(shape_in("out/fields.h5"), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(stored(), addresses({4, 3, 2}));
  EXPECT_THAT(file_contents(folder_ / "out/run.toml"), HasSubstr("\"fields.xdmf\""));
  const Json later = run("--input cell=a.npy --steps 3 --frames 1 --out later");
  EXPECT_NE(later["state_hash"], first["state_hash"]);
  EXPECT_EQ(run("--input cell=later/fields.h5 --steps 0")["state_hash"], later["state_hash"]);

  write_npy("column.npy", "(5, 1, 1)", addresses({1, 1, 5}));
  run("--input cell=column.npy --set width=1 --steps 0 --out out");
  EXPECT_THAT(shape_in("out/fields.h5"), ElementsAre(1, 5, 1, 1));
}

TEST_F(Volumes, ASmallerInputIsPlaced) {
  write_npy("a.npy", "(2, 1, 2)", {1, 2, 3, 4});
  write_npy("flat.npy", "(1, 2)", {1, 2});
  const auto placed = [&](const std::string& flags) {
    run("--steps 0 --out out " + flags + size_flags({3, 2, 4}));
    std::string digits;
    for (const double value : stored()) digits += std::to_string(static_cast<int>(value));
    return digits;
  };
  EXPECT_EQ(placed("--input cell=a.npy"), "000000120000340000000000");
  EXPECT_EQ(placed("--input cell=a.npy --place cell=1,1,2 --surround cell=7"),
            "777777777777777712777734");
  EXPECT_EQ(placed("--input cell=flat.npy --place cell=0,1,3"), "000000000000000000000120");
  EXPECT_THAT(refused("--input cell=a.npy --place cell=0,0"), HasSubstr("X,Y,Z"));
  EXPECT_THAT(refused("--input cell=a.npy --set size=3 --place cell=0,0,2"),
              HasSubstr("is 2 x 1 x 2, and does not fit at 0,0,2 in the grid of 3 x 3 x 3"));
}

TEST_F(Volumes, FlatAndSolidDoNotMixSilently) {
  write_npy("solid.npy", "(2, 3, 4)", std::vector<double>(24));
  write_npy("flat.npy", "(3, 4)", std::vector<double>(12));
  EXPECT_THAT(refused("--input cell=flat.npy"), HasSubstr("flat.npy is 2D, but stir-volume is 3D"));
  EXPECT_THAT(refused("--input cell=flat.npy --set size=8"), HasSubstr("another depth"));
  run("--input cell=flat.npy --set depth=1");
  EXPECT_THAT(complaint(words_of("run counter --input count=solid.npy")),
              HasSubstr("solid.npy is a volume of 4 x 3 x 2, but counter is not 3D"));
  EXPECT_THAT(complaint(words_of("run stir --slice z=0")), HasSubstr("not 3D"));
  EXPECT_THAT(refused("--slice z=23"), HasSubstr("z runs from 0 to 22"));
  EXPECT_THAT(refused("--slice 4"), HasSubstr("as in z=12"));
}

TEST_F(Volumes, PicturesShowTheChosenSlice) {
  const Sides sides{5, 4, 3};
  std::vector<double> cells(60, 1);
  cells[(1 * 4 + 3) * 5 + 2] = 2;  // at 2,3,1
  write_npy("dot.npy", "(3, 4, 5)", cells);
  // The size, and where a pixel differs from the first.
  const auto seen = [&](const std::string& file) {
    const Image image = read_image(folder_ / file);
    const uint64_t zoom = std::max<uint64_t>(1, std::max(image.width, image.height) / sides[0]);
    std::string text = fmt::format("{}x{}", image.width / zoom, image.height / zoom);
    for (uint64_t y = 0; y < image.height; y += zoom) {
      for (uint64_t x = 0; x < image.width; x += zoom) {
        if (image.rgb[3 * (y * image.width + x) + 1] != image.rgb[1])
          text += fmt::format(" {},{}", x / zoom, y / zoom);
      }
    }
    return text;
  };
  run("--input cell=dot.npy --steps 0 --out out");
  EXPECT_EQ(seen("out/final.png"), "5x4 2,3");
  for (const auto& [slice, expected] :
       {std::pair{"x", "4x3 3,1"}, {"Y=3", "5x3 2,1"}, {"y", "5x3"}, {"z=0", "5x4"}}) {
    json_of({"resume", "out", "--slice", slice});
    EXPECT_EQ(seen("out/final.png"), expected) << slice;
  }
  json_of(
      words_of("sweep stir-volume --input cell=dot.npy --steps 0 --replicas 2 --mean-field cell "
               "--slice y=3 --out swept"));
  EXPECT_THAT(shape_in("swept/mean_cell.h5"), ElementsAre(3, 4, 5));
  EXPECT_EQ(stored("swept/mean_cell.h5"), cells);
  EXPECT_EQ(seen("swept/mean_cell.png"), "5x3 2,1");
}

TEST_F(Volumes, TheCheckFindsAPatchInTheWrongPlane) {
  const Words check{"check", "mine/stir_volume.so", "--only", "volume"};
  EXPECT_THAT(tessera(check).output, HasSubstr("1 passed"));
  EXPECT_THAT(tessera(check + Words{"--set", "label=forgets z"}).output,
              HasSubstr("reads back otherwise"));
}

TEST_F(Volumes, OneThatIsTooLargeIsRefusedWithItsSize) {
  add_example("gray-scott-3d");
  write_npy("seed.npy", "(2, 1, 2)", {0, 0.25, 0.25, 0});
  const std::string model = " gray-scott-3d --set size=16384 --backend cpu";
  // Two copies of two floats, for 2^42 cells.
  for (const std::string& words : {"run" + model, "run" + model + " --input v=seed.npy",
                                   "sweep" + model + " --replicas 2 --out out"}) {
    const ProcessResult result = run_process(command(words_of(words)), Seconds(60));
    EXPECT_EQ(result.exit_status, 2) << words;
    EXPECT_THAT(result.errors, HasSubstr("needs 64 TiB")) << words;
  }
  EXPECT_THAT(complaint(words_of("run" + model + " --input v=seed.npy --memory-limit 64G")),
              HasSubstr("16384 planes of the grid needs 32.0 TiB"));
}

TEST_F(Volumes, AScanIsAnalysedForEitherOfItsTwoValues) {
  // A pore through all planes at x = 0, y = 1, and a closed one at 2,0,1.
  std::vector<double> solid(24, 1);
  for (const int cell : {3, 9, 15, 21, 8}) solid[cell] = 0;
  write_npy("rock.npy", "(4, 2, 3)", solid);
  const Json pores =
      json_of(words_of("run percolation --input sites=rock.npy --mask sites=black --out out"));
  for (const auto& [name, value] :
       {std::pair{"clusters", 2}, {"largest", 4}, {"r_back", 1}, {"r_down", 0}, {"r_right", 0}})
    EXPECT_EQ(pores["observables"][name], value) << name;
  std::vector<double> labels(24);
  for (const int cell : {3, 9, 15, 21}) labels[cell] = 4;
  labels[8] = 9;
  EXPECT_EQ(stored("out/fields.h5", "clusters"), labels);

  const auto said_of = [&](const std::vector<double>& values) {
    write_npy("scan.npy", "(4, 2, 3)", values);
    return tessera(words_of("run percolation --backend cpu --input sites=scan.npy")).errors;
  };
  EXPECT_THAT(said_of(solid), Not(HasSubstr("warning")));
  EXPECT_THAT(said_of(std::vector<double>(24, 2)), HasSubstr("every site is occupied"));
  EXPECT_THAT(said_of(labels), HasSubstr("several levels"));
  EXPECT_THAT(complaint(words_of("run percolation --input sites=scan.npy --mask sites=white")),
              HasSubstr("has no mask"));
}

TEST_F(Volumes, ARowOfASweepIsItsOwnRun) {
  add_example("gray-scott-3d");
  const std::string model = "gray-scott-3d --set size=14 --steps 9 ";
  json_of(words_of("sweep " + model + "--vary depth=11,15 --replicas 2 --mean-field v --out out"));
  std::vector<double> mean(size_t{14} * 14 * 15);
  const std::string one_run = "run " + model + "--set depth=15 --force --out one --replica ";
  for (const std::string replica : {"0", "1"}) {
    const Json alone = json_of(words_of(one_run + replica));
    EXPECT_THAT(file_contents(folder_ / "out/runs.csv"),
                HasSubstr(alone["state_hash"].get<std::string>()));
    const std::vector<double> cells = stored("one/fields.h5", "v");
    for (size_t cell = 0; cell < mean.size(); ++cell) mean[cell] += cells.at(cell) / 2;
  }
  EXPECT_GT(std::ranges::max(mean), 0.1);
  EXPECT_THAT(stored("out/mean_v_1.h5", "v"), testing::Pointwise(testing::DoubleNear(1e-15), mean));
  EXPECT_THAT(file_contents(folder_ / "out/run.toml"), HasSubstr("\"mean_v_1.xdmf\""));
}

}  // namespace
}  // namespace tessera::host
