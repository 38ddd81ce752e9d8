// The XDMF files of results, as the readers of VTK, and so of ParaView, see them.
#include <fmt/format.h>

#include <array>
#include <sstream>

#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

/// The time, x, y, z and the value.
using SeenPoint = std::array<double, 5>;

constexpr const char* xdmf_reader = R"(
import sys
file, field, version = sys.argv[1:]
if version == "2":
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader as Reader
else:
    from vtkmodules.vtkIOXdmf3 import vtkXdmf3Reader as Reader
reader = Reader()
reader.SetFileName(file)
reader.UpdateInformation()
for time in reader.GetOutputInformation(0).Get(reader.GetExecutive().TIME_STEPS()) or [0]:
    reader.UpdateTimeStep(time)
    grid = reader.GetOutputDataObject(0)
    while grid.IsA("vtkMultiBlockDataSet"):
        grid = grid.GetBlock(0)
    values = grid.GetPointData().GetArray(field)
    for point in range(grid.GetNumberOfPoints()):
        print(time, *grid.GetPoint(point), values.GetTuple1(point))
)";

// Each value tells its own place and time.
constexpr const char* addressed_model = R"([model]
dimensions = {}
size = [{}]
precision = "{}"
dt = 0.25
equations = "du/dt = 1000"
start = "u = {}"
)";

class SlowXdmf : public ScaleTest {
 protected:
  static std::string output_of(const Words& words) {
    const ProcessResult result = run_process({words}, Seconds(900));
    EXPECT_EQ(result.exit_status, 0) << result.errors;
    return result.output;
  }

  static std::filesystem::path tools() { return test::build_folder() / "vtk-environment"; }

  static void SetUpTestSuite() {
    if (!exists(tools() / "bin/pip")) output_of({"python3", "-m", "venv", tools()});
    output_of({tools() / "bin/pip", "install", "--quiet", "--no-deps", "--no-compile", "vtk==9.*"});
  }

  void expect_seen(const std::string& file, const std::string& field,
                   const std::vector<SeenPoint>& expected) const {
    std::vector<std::pair<std::string, std::string>> readers{{tools() / "bin/python", "2"}};
    // PyPI's VTK lacks the reader of XDMF 3.
    if (const auto paraview = find_program("pvpython")) readers.emplace_back(*paraview, "3");
    const std::string script = folder_.write("reader.py", xdmf_reader);
    for (const auto& [python, version] : readers) {
      std::istringstream text(output_of({python, script, folder_ / file, field, version}));
      std::vector<SeenPoint> seen;
      for (SeenPoint point; text >> point[0] >> point[1] >> point[2] >> point[3] >> point[4];)
        seen.push_back(point);
      EXPECT_EQ(seen, expected) << field << " in " << file << ", as XDMF " << version;
    }
  }

  /// Writes model.toml, and gives its points at these times.
  std::vector<SeenPoint> address(std::vector<int> sides, const char* precision,
                                 const std::vector<double>& times) {
    const std::array starts{"column", "column + 10 * row", "column + 10 * row + 100 * layer"};
    folder_.write("model.toml", fmt::format(addressed_model, sides.size(), fmt::join(sides, ", "),
                                            precision, starts.at(sides.size() - 1)));
    sides.resize(3, 1);
    std::vector<SeenPoint> points;
    for (const double time : times) {
      for (int cell = 0; cell < sides[0] * sides[1] * sides[2]; ++cell) {
        const int x = cell % sides[0];
        const int y = cell / sides[0] % sides[1];
        const int z = cell / sides[0] / sides[1];
        points.push_back({time, 1.0 * x, 1.0 * y, 1.0 * z, x + 10 * y + 100 * z + 1000 * time});
      }
    }
    return points;
  }
};

TEST_F(SlowXdmf, AResumedRunHasEveryFrameInItsPlaceAtItsPhysicalTime) {
  for (const std::vector<int>& sides :
       {std::vector{4, 3, 2}, {1, 1, 5}, {1, 1, 1}, {4, 3}, std::vector{4}}) {
    const auto points = address(sides, sides[0] == 1 ? "double" : "single", {0, 0.5, 1, 1.25});
    json_of(words_of("run model.toml --steps 3 --frames 2 --force --out out"));
    json_of(words_of("resume out --steps 5"));
    expect_seen("out/fields.xdmf", "u", points);
  }
}

TEST_F(SlowXdmf, MeanFieldsAreInTheirPlace) {
  for (const std::vector<int>& sides : {std::vector{4, 3, 2}, {4, 3}}) {
    const auto points = address(sides, "single", {0});
    json_of(words_of("sweep model.toml --steps 0 --replicas 2 --mean-field u --force --out out"));
    expect_seen("out/mean_u.xdmf", "u", points);
  }
}

TEST_F(SlowXdmf, BytesAndLongIntegersKeepTheirValues) {
  json_of(
      words_of("run percolation --set lattice=cubic --set size=1 --set depth=2 --set p=1 "
               "--steps 7 --out out"));
  for (const char* field : {"sites", "clusters"})
    expect_seen("out/fields.xdmf", field, {{7, 0, 0, 0, 1}, {7, 0, 0, 1, 1}});
}

TEST_F(SlowXdmf, AMapLiesAtItsCoordinatesWithNorthUp) {
  folder_.write("map.asc",
                "ncols 2\nnrows 2\nxllcorner 457900\nyllcorner 5716800\ncellsize 100\n1 2\n3 4\n");
  json_of(words_of("run bare --input count=map.asc --steps 0 --out out"));
  expect_seen("out/fields.xdmf", "count",
              {{0, 457950, 5716950, 0, 1},
               {0, 458050, 5716950, 0, 2},
               {0, 457950, 5716850, 0, 3},
               {0, 458050, 5716850, 0, 4}});
}

}  // namespace
}  // namespace tessera::host
