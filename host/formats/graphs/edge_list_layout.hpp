#pragma once

#include <cstdint>
#include <optional>

#include "host/formats/graphs/column_names.hpp"
#include "host/formats/graphs/line_sample.hpp"

namespace tessera::host {

/// How an edge list is written.
struct EdgeListLayout {
  char separator = ' ';
  bool ids_have_hashes = false;
  std::uint64_t first_edge_line = 1;  ///< the lines above it are titles or the header
  ColumnNames header;
  std::size_t usual_cells = 2;
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight = 2;
  std::optional<std::size_t> type;  ///< Gephi's column, which says Directed or Undirected
  Direction direction = Direction::unstated;
  bool is_two_mode = false;    ///< sources and targets are two sets of nodes, each with its own ids
  bool ends_are_told = false;  ///< by the user, the header or a banner, rather than assumed
  bool integer_ids = false;    ///< in most of the first lines
};

/// Works it out from the sample and the user's options, and notes what it skips.
[[nodiscard]] EdgeListLayout find_edge_list_layout(GraphBuilder& builder, const LineSample& sample,
                                                   bool is_two_mode);

/// For a layout whose ends are assumed: warns or refuses if the sample looks like something else.
void doubt_shape(GraphBuilder& builder, const LineSample& sample, const EdgeListLayout& layout);

}  // namespace tessera::host
