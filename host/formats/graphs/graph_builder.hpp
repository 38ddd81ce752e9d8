#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/error.hpp"
#include "host/formats/graphs/graph.hpp"
#include "host/formats/graphs/node_ids.hpp"

namespace tessera::host {

inline constexpr std::size_t longest_id = 4096;
inline constexpr std::size_t most_title_lines = 10;
inline constexpr std::size_t deepest_nesting = 100;

/// The most bytes read from a graph's file. No real graph packs as well as a gzip bomb does.
[[nodiscard]] std::uint64_t graph_file_limit(const std::filesystem::path& path);

/// What the file says of an edge. Whether arcs are kept apart is the user's choice.
enum class Direction { unstated, one_way, both_ways };

/// Collects what a parser finds, and makes of it a Graph that depends on no order in the file.
class GraphBuilder {
 public:
  GraphBuilder(std::filesystem::path path, std::uint32_t flags);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool weighted() const { return (flags_ & TESSERA_GRAPH_WEIGHTED) != 0; }
  [[nodiscard]] std::uint32_t node_count() const { return ids_.size(); }

  /// The line that errors name from now on.
  void at_line(std::uint64_t line) { line_ = line; }
  [[nodiscard]] Error error(std::string_view cause) const;
  void note(std::string text) { notes_.push_back(std::move(text)); }

  void note_title(std::uint64_t line, std::string_view text);

  /// The node with this id, which is added if it is new.
  std::uint32_t node(std::string_view id);

  /// For formats that list their nodes: each is declared once, before or after its edges.
  std::uint32_t declare_node(std::string_view id);
  std::uint32_t refer_to_node(std::string_view id);

  /// For formats that number their nodes from 1 to a count in the header.
  void claim_numbered_nodes(std::uint64_t count);
  std::uint32_t numbered_node(std::string_view number);
  std::uint32_t numbered_node(std::uint64_t number) { return node(std::to_string(number)); }

  /// Labels replace the ids, if no two nodes then have the same.
  void label_node(std::uint32_t node, std::string_view label);

  /// `weight` is its text in the file, or empty; it is read only for a weighted graph.
  void add_edge(std::uint32_t source, std::uint32_t target, Direction direction,
                std::string_view weight);
  /// Says that the edges of unstated direction were meant as `direction`, for a file that tells
  /// only after them.
  void state_direction(Direction direction);

  Graph finish();

 private:
  struct Edge {
    std::uint32_t source, target;
  };

  float parse_weight(std::string_view text);
  void store(Edge edge, float weight);
  void check_memory() const;
  void complete_nodes();
  void apply_labels();
  void merge_decimal_ids();
  void number_nodes(Graph& graph);
  template <class Arc>
  std::vector<Arc> gather_arcs(Graph& graph);
  void note_losses(const Graph& graph);

  std::filesystem::path path_;
  std::uint32_t flags_;
  bool directed_;
  std::uint64_t line_ = 0;
  std::vector<std::string> notes_;

  NodeIds ids_;
  std::uint64_t numbered_nodes_ = 0;
  std::vector<std::uint64_t> undeclared_at_;  ///< the line of a node's first use; 0 once declared
  std::vector<std::string> labels_;

  // Deques grow without copying, which keeps the peak low.
  std::deque<Edge> edges_;
  std::deque<float> weights_;
  std::uint64_t given_edges_ = 0;
  std::uint64_t given_weights_ = 0;
  std::uint64_t conflicting_weights_ = 0;
  bool has_one_way_edges_ = false;
  bool has_two_way_edges_ = false;
};

}  // namespace tessera::host
