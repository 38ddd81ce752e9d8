#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/error.hpp"
#include "host/formats/graphs/graph.hpp"
#include "host/formats/graphs/node_ids.hpp"
#include "host/formats/text/text_file.hpp"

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
  GraphBuilder(InputFile input, std::uint32_t flags);

  [[nodiscard]] const InputFile& input() const { return input_; }
  [[nodiscard]] const std::filesystem::path& path() const { return input_.file; }
  /// Whether the user has said what the file holds, which then needs no doubting.
  [[nodiscard]] bool is_shape_stated() const {
    return !input_.format.empty() || !input_.columns.empty();
  }
  [[nodiscard]] bool sums_repeats() const { return sums_repeats_; }
  [[nodiscard]] bool weighted() const { return (flags_ & TESSERA_GRAPH_WEIGHTED) != 0; }
  [[nodiscard]] std::uint32_t node_count() const { return ids_.size(); }

  /// The one pass over a text file from which the graph is built.
  LineReader& lines();

  /// The line that errors name from now on.
  void at_line(std::uint64_t line) { line_ = line; }
  [[nodiscard]] Error error(std::string_view cause) const;
  void note(std::string text) { remarks_.notes.push_back(std::move(text)); }
  void warn(std::string text) { remarks_.warnings.push_back(std::move(text)); }
  void note_title(std::uint64_t line, std::string_view text);
  /// For advice: the flag that leaves out all up to this line.
  [[nodiscard]] std::string skip_flag(std::uint64_t line) const;

  /// The node with this id, which is added if it is new.
  std::uint32_t node(std::string_view id);
  /// In a two-mode network, one of the second set, whose ids may also be those of the first.
  std::uint32_t second_mode_node(std::string_view id);

  /// For formats that list their nodes: each is declared once, before or after its edges.
  std::uint32_t declare_node(std::string_view id);
  std::uint32_t refer_to_node(std::string_view id);

  /// For formats that number their nodes from 1 to a count in the header.
  void claim_numbered_nodes(std::uint64_t count);
  std::uint32_t numbered_node(std::string_view number);
  std::uint32_t numbered_node(std::uint64_t number) { return node(std::to_string(number)); }

  /// Labels replace the ids, if no two nodes then have the same.
  void label_node(std::uint32_t node, std::string_view label);
  /// The nodes are numbered by their ids even so, and a run is the same under either.
  void keep_order_of_ids() { keeps_order_of_ids_ = true; }
  /// See Graph::other_naming.
  void offer_naming(std::string columns) { other_naming_ = std::move(columns); }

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
  template <class Arc>
  std::vector<Arc> gather_arcs(Graph& graph);
  void note_losses(const Graph& graph);

  // In node_naming.cpp.
  void name_nodes(Graph& graph);
  void rename_nodes(const std::function<std::string(std::string_view)>& new_id);
  [[nodiscard]] std::optional<NodeIds> labelled_ids();
  void join_modes();
  void merge_decimal_ids();
  void merge_spellings();
  void number_nodes(Graph& graph, const NodeIds& shown);
  void check_spellings(const Graph& graph);

  InputFile input_;
  std::optional<LineReader> lines_;
  std::uint32_t flags_;
  bool directed_;
  bool sums_repeats_;
  std::uint64_t line_ = 0;
  Remarks remarks_;

  NodeIds ids_;
  std::uint64_t numbered_nodes_ = 0;
  std::vector<std::uint64_t> undeclared_at_;  ///< the line of a node's first use; 0 once declared
  std::vector<std::string> labels_;
  bool keeps_order_of_ids_ = false;
  bool has_two_modes_ = false;
  std::string other_naming_;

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
