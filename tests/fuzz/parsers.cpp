// The fuzz targets of the parsers of tables, graphs, images and rasters.
#include <algorithm>
#include <array>
#include <functional>

#include "host/formats/graphs/graph.hpp"
#include "host/formats/rasters/gdal.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"
#include "host/formats/text/table.hpp"
#include "tests/fuzz/driver.hpp"

namespace tessera::host {
namespace {

void check(const Table& table) {
  expect(table.cells.size() == table.columns.size() * table.lines.size());
  expect(table.numbers.size() == table.cells.size());
}

void check(const Image& image) { expect(image.rgb.size() == image.width * image.height * 3); }

void check(const Raster& raster) { expect(raster.values.size() == raster.cell_count()); }

void check(const Graph& graph) {
  const bool directed = (graph.flags & TESSERA_GRAPH_DIRECTED) != 0;
  expect(graph.offsets.size() == graph.node_count() + 1);
  expect(graph.offsets.back() == graph.edge_count * (directed ? 1 : 2));
  const auto row = [&](std::uint64_t node) { return graph.targets.data() + graph.offsets[node]; };
  for (std::uint32_t node = 0; node < graph.node_count(); ++node) {
    expect(!graph.id(node).empty() && (node == 0 || graph.id(node) != graph.id(node - 1)));
    expect(std::adjacent_find(row(node), row(node + 1), std::greater_equal()) == row(node + 1));
    std::for_each(row(node), row(node + 1), [&](std::uint64_t target) {
      expect(target < graph.node_count() && target != node);
      expect(directed || std::binary_search(row(target), row(target + 1), node));
    });
  }
}

// The last byte chooses how a table is taken.
InputFile with_chosen_options(const std::filesystem::path& file, std::string_view bytes) {
  constexpr std::array formats{"edge-list", "two-mode", "adjacency-list",
                               "sif",       "matrix",   "two-mode-matrix"};
  constexpr std::array columns{"", "", "2,3", "b,a,4"};
  constexpr std::array encodings{"", "UTF-16", "Shift_JIS"};
  const unsigned choice = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.back());
  return {.file = file,
          .format = formats[choice % 6],
          .columns = choice % 6 < 2 ? columns[choice / 6 % 4] : "",
          .repeats = "sum",
          .encoding = encodings[choice / 100]};
}

}  // namespace

// The module is linked in here, so that it is instrumented too.
const Gdal& gdal_for(const std::filesystem::path& /*file*/) { return *tessera_gdal(); }

// Each goes through the public reader, so that telling formats apart is fuzzed too. The seeds lead
// it to the parser. The file's length chooses a graph's flags.
void fuzz(std::string_view target, std::string_view bytes) {
  const MemoryFile input(bytes);
  const std::filesystem::path file = input.path();
  const std::size_t size = bytes.size();
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), target) != names.end();
  };
  if (target == "table") {
    check(read_table(file));
  } else if (is_one_of({"edge_list", "gml", "graphml", "matrix_market", "pajek"})) {
    check(read_graph({.file = file}, size % 4));
  } else if (target == "graph_options") {
    check(read_graph(with_chosen_options(file, bytes), size % 4));
  } else if (is_one_of({"bmp", "jpeg", "png"}) || (target == "tiff" && size % 2 == 0)) {
    check(read_image(file));
  } else {
    expect(is_one_of({"esri_ascii", "npy", "rle", "tiff"}));
    check(read_raster(file));
  }
}

}  // namespace tessera::host
