#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/text/input_file.hpp"
#include "host/formats/text/remarks.hpp"
#include "tessera/abi/input.h"

namespace tessera::host {

/// A network in the layout of tessera_graph.
struct Graph {
  std::uint32_t flags = 0;
  std::uint64_t edge_count = 0;
  std::vector<std::uint64_t> offsets;
  std::vector<std::uint32_t> targets;
  std::vector<float> weights;
  std::string id_text;                    ///< each id ends in a zero byte
  std::vector<std::uint64_t> id_offsets;  ///< one a node

  std::uint64_t duplicates_dropped = 0;
  std::uint64_t self_loops_dropped = 0;
  Remarks remarks;
  /// If the file names its nodes in a second way, the `columns` that give them those ids, in the
  /// same order.
  std::string other_naming;

  [[nodiscard]] std::uint64_t node_count() const { return id_offsets.size(); }
  [[nodiscard]] std::string_view id(std::uint64_t node) const {
    return id_text.c_str() + id_offsets[node];
  }

  /// Points into this graph.
  [[nodiscard]] tessera_graph abi() const {
    return {sizeof(tessera_graph),
            flags,
            node_count(),
            edge_count,
            offsets.data(),
            targets.data(),
            (flags & TESSERA_GRAPH_WEIGHTED) != 0 ? weights.data() : nullptr,
            id_text.c_str(),
            id_offsets.data()};
  }
};

/// In the input's `format`, or else in that which its content tells.
/// `flags` joins TESSERA_GRAPH_DIRECTED and TESSERA_GRAPH_WEIGHTED.
[[nodiscard]] Graph read_graph(const InputFile& input, std::uint32_t flags);

}  // namespace tessera::host
