// The parser of each format. Each reads the builder's file into the builder.
#pragma once

#include "host/formats/graphs/graph_builder.hpp"
#include "host/formats/graphs/line_sample.hpp"
#include "host/formats/text/text_file.hpp"

namespace tessera::host {

void parse_adjacency_list(GraphBuilder& builder);
void parse_edge_list(GraphBuilder& builder);
void parse_gml(GraphBuilder& builder);
void parse_graphml(GraphBuilder& builder);
void parse_matrix(GraphBuilder& builder);
void parse_matrix_market(GraphBuilder& builder);
void parse_pajek(GraphBuilder& builder);
void parse_sif(GraphBuilder& builder);
void parse_two_mode_edge_list(GraphBuilder& builder);
void parse_two_mode_matrix(GraphBuilder& builder);

/// Whether its rows and columns have the same names, as no edge list's have.
[[nodiscard]] bool is_labelled_matrix(const LineSample& sample);

/// For formats whose nodes and edges have keys: those that the user's `columns` name, or empty.
struct StatedKeys {
  explicit StatedKeys(const InputFile& input);

  std::string name;  ///< "id" for the ids themselves
  std::string weight;
};

/// The next line that is neither empty nor a comment (% or #), trimmed. Tells the builder its
/// number.
bool next_content_line(GraphBuilder& builder, std::string_view& line);

/// An entry of a full adjacency matrix, in which 0 is no edge. Rows and columns count from 1.
void add_matrix_entry(GraphBuilder& builder, std::uint64_t row, std::uint64_t column,
                      Direction direction, std::string_view value);

}  // namespace tessera::host
