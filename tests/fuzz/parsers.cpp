// A libFuzzer target for each parser, chosen by TESSERA_FUZZ_TARGET. scripts/fuzz builds and runs
// it. A parser may refuse its input, but must not crash, hang, or return something inconsistent.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "host/base/error.hpp"
#include "host/base/file_handle.hpp"
#include "host/base/memory.hpp"
#include "host/formats/graphs/graph.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"
#include "host/formats/text/table.hpp"

namespace tessera::host {

// These stand in for memory.cpp. On so small a machine, an allocation that was not checked first
// exceeds the fuzzer's limit.
uint64_t free_memory(const std::filesystem::path& /*root*/) { return 16 << 20; }

void require_memory(uint64_t bytes, std::string_view what) {
  if (bytes > free_memory()) throw bad_input(std::string(what));
}

namespace {

using Path = std::filesystem::path;

void expect(bool condition) {
  if (!condition) std::abort();
}

void check(const Table& table) {
  expect(table.cells.size() == table.columns.size() * table.lines.size());
  expect(table.numbers.size() == table.cells.size());
}

void check(const Image& image) { expect(image.rgb.size() == image.width * image.height * 3); }

void check(const Raster& raster) { expect(raster.values.size() == raster.width * raster.height); }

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

// Each goes through the public reader, so that telling formats apart is fuzzed too. The seeds lead
// it to the parser. The file's length chooses a graph's flags.
void read_as(std::string_view target, const Path& file, std::size_t size) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), target) != names.end();
  };
  if (target == "table") {
    check(read_table(file));
  } else if (is_one_of({"edge_list", "gml", "graphml", "matrix_market", "pajek"})) {
    check(read_graph(file, size % 4));
  } else if (is_one_of({"bmp", "jpeg", "png"}) || (target == "tiff" && size % 2 == 0)) {
    check(read_image(file));
  } else {
    expect(is_one_of({"esri_ascii", "npy", "rle", "tiff"}));
    check(read_raster(file));
  }
}

}  // namespace
}  // namespace tessera::host

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tessera::host;
  static const char* const target = std::getenv("TESSERA_FUZZ_TARGET");
  const FileHandle file(memfd_create("input", 0));
  expect(target != nullptr && write(file.get(), data, size) == static_cast<ssize_t>(size));
  try {
    read_as(target, "/proc/self/fd/" + std::to_string(file.get()), size);
  } catch (const Error& error) {
    expect(error.kind() == Error::Kind::bad_input);
  }
  return 0;
}
