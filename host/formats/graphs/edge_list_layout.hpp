#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/graphs/graph_builder.hpp"

namespace tessera::host {

/// A line of an edge list, before it is split into cells.
struct EdgeLine {
  explicit EdgeLine(std::string_view line);

  std::string_view cells;       ///< empty for a comment
  std::string_view attributes;  ///< networkx's {'weight': 2} at the end, if any
  bool has_comment = false;
};

/// How an edge list is written.
struct EdgeListLayout {
  char separator = ' ';
  std::uint64_t first_edge_line = 1;  ///< the lines above it are titles or the header
  std::vector<std::string> header;
  std::size_t usual_cells = 2;
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight = 2;
  bool integer_ids = false;  ///< in most of the first lines
};

/// Works it out from the first lines of the builder's file, and notes what it skips.
[[nodiscard]] EdgeListLayout find_edge_list_layout(GraphBuilder& builder);

}  // namespace tessera::host
