#include "host/formats/graphs/graph_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

#include "host/base/memory.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::uint64_t peak_bytes_a_node = 64;
constexpr std::uint64_t items_between_memory_checks = std::uint64_t{1} << 20;

// Of parallel arcs, the heaviest comes first.
struct WeightedArc {
  std::uint32_t target;
  float weight;
  bool operator<(const WeightedArc& other) const {
    return target != other.target ? target < other.target : weight > other.weight;
  }
};

std::uint32_t target_of(std::uint32_t arc) { return arc; }
std::uint32_t target_of(WeightedArc arc) { return arc.target; }

// Returns how many of the arcs dropped differed from the one kept.
template <class Arc>
std::uint64_t sort_rows_dropping_repeats(std::vector<std::uint64_t>& offsets,
                                         std::vector<Arc>& arcs) {
  std::uint64_t kept = 0;
  std::uint64_t differing = 0;
  for (std::size_t node = 0; node + 1 < offsets.size(); ++node) {
    const std::span row(arcs.data() + offsets[node], arcs.data() + offsets[node + 1]);
    std::sort(row.begin(), row.end());
    offsets[node] = kept;
    for (const Arc arc : row) {
      if (kept == offsets[node] || target_of(arcs[kept - 1]) != target_of(arc)) {
        arcs[kept++] = arc;
      } else if (arcs[kept - 1] < arc) {
        ++differing;
      }
    }
  }
  offsets.back() = kept;
  arcs.resize(kept);
  return differing;
}

// The integer that an id such as 7.0 or 7.000e+00 stands for.
std::optional<std::string> integer_behind(std::string_view id) {
  if (is_plain_integer(id)) return std::string(id);
  const auto number = id.find('.') != std::string_view::npos ? parse_number(id) : std::nullopt;
  if (!number || !(std::abs(*number) < 1e15) || *number != std::floor(*number)) return std::nullopt;
  return std::to_string(static_cast<std::int64_t>(*number));
}

}  // namespace

std::uint64_t graph_file_limit(const std::filesystem::path& path) {
  constexpr std::uint64_t best_ratio = 200;
  constexpr std::uint64_t never_doubted = std::uint64_t{128} << 20;
  return std::clamp(readable_file_size(path) * best_ratio, never_doubted, large_text_limit);
}

GraphBuilder::GraphBuilder(std::filesystem::path path, std::uint32_t flags)
    : path_(std::move(path)),
      flags_(flags & (TESSERA_GRAPH_DIRECTED | TESSERA_GRAPH_WEIGHTED)),
      directed_((flags & TESSERA_GRAPH_DIRECTED) != 0) {}

Error GraphBuilder::error(std::string_view cause) const { return bad_line(path_, line_, cause); }

void GraphBuilder::note_title(std::uint64_t line, std::string_view text) {
  note(fmt::format("skipped line {} as a title: {}", line, excerpt(text)));
}

std::uint32_t GraphBuilder::node(std::string_view id) {
  if (id.empty()) throw error("a node's id is empty");
  if (id.size() > longest_id) {
    throw error(fmt::format("the id {} is longer than {} bytes", excerpt(id), longest_id));
  }
  const std::uint32_t known = ids_.size();
  const std::uint32_t index = ids_.index_of(id);
  if (index == known && ids_.size() % items_between_memory_checks == 0) check_memory();
  return index;
}

std::uint32_t GraphBuilder::refer_to_node(std::string_view id) {
  const std::uint32_t index = node(id);
  undeclared_at_.resize(ids_.size(), line_);
  return index;
}

std::uint32_t GraphBuilder::declare_node(std::string_view id) {
  const std::uint32_t index = refer_to_node(id);
  if (std::exchange(undeclared_at_[index], 0) == 0) {
    throw error(fmt::format("the node {} is declared twice", excerpt(id)));
  }
  return index;
}

void GraphBuilder::claim_numbered_nodes(std::uint64_t count) {
  // Isolated nodes take no room in such a file, so only a vast excess can be called absurd.
  const std::uint64_t plausible = std::min(most_nodes, 10'000'000 + most_unpacked_bytes(path_));
  if (count > plausible) {
    throw error(
        fmt::format("the header claims {} nodes; at most {} are believed of a file this size",
                    count, plausible));
  }
  require_memory(count * peak_bytes_a_node, fmt::format("{} ({} nodes)", path_.string(), count));
  numbered_nodes_ = count;
}

std::uint32_t GraphBuilder::numbered_node(std::string_view number) {
  const auto value = parse_count(number);
  if (!value || *value < 1 || *value > numbered_nodes_) {
    throw error(
        fmt::format("{} is not a node's number from 1 to {}", excerpt(number), numbered_nodes_));
  }
  return node(number.substr(number.find_first_not_of('0')));
}

void GraphBuilder::label_node(std::uint32_t node, std::string_view label) {
  if (label.size() > longest_id)
    throw error(fmt::format("a label is longer than {} bytes", longest_id));
  labels_.resize(ids_.size());
  labels_[node] = label;
}

float GraphBuilder::parse_weight(std::string_view text) {
  if (text.empty()) return 1;
  const auto weight = parse_number(text);
  if (!weight || !(*weight >= 0 && *weight <= std::numeric_limits<float>::max())) {
    throw error(fmt::format("the weight {} is not a number from 0 to 3.4e38", excerpt(text)));
  }
  return std::abs(static_cast<float>(*weight));
}

void GraphBuilder::add_edge(std::uint32_t source, std::uint32_t target, Direction direction,
                            std::string_view weight) {
  ++given_edges_;
  if (!weight.empty()) ++given_weights_;
  has_one_way_edges_ = has_one_way_edges_ || direction == Direction::one_way;
  has_two_way_edges_ = has_two_way_edges_ || direction == Direction::both_ways;
  const float value = weighted() ? parse_weight(weight) : 1;
  store({source, target}, value);
  if (directed_ && direction == Direction::both_ways && source != target)
    store({target, source}, value);
}

void GraphBuilder::state_direction(Direction direction) {
  (direction == Direction::one_way ? has_one_way_edges_ : has_two_way_edges_) = true;
  if (!directed_ || direction == Direction::one_way) return;
  for (std::size_t i = 0, count = edges_.size(); i < count; ++i) {
    const Edge edge = edges_[i];
    if (edge.source != edge.target) store({edge.target, edge.source}, weighted() ? weights_[i] : 1);
  }
}

void GraphBuilder::store(Edge edge, float weight) {
  edges_.push_back(edge);
  if (weighted()) weights_.push_back(weight);
  if (edges_.size() % items_between_memory_checks == 0) check_memory();
}

// What finish() will need beyond what is held already.
void GraphBuilder::check_memory() const {
  const std::uint64_t arcs = edges_.size() * (directed_ ? 1 : 2);
  require_memory(
      arcs * (weighted() ? 12 : 4) + ids_.size() * peak_bytes_a_node / 2 + ids_.text_bytes(),
      fmt::format("{} (by line {})", path_.string(), line_));
}

void GraphBuilder::complete_nodes() {
  for (std::uint64_t number = 1; number <= numbered_nodes_; ++number) numbered_node(number);
  for (std::uint32_t index = 0; index < undeclared_at_.size(); ++index) {
    if (undeclared_at_[index] == 0) continue;
    throw bad_line(
        path_, undeclared_at_[index],
        fmt::format("an edge names the node {}, which is not declared", excerpt(ids_[index])));
  }
  if (ids_.size() == 0) throw bad_file(path_, "the file holds no nodes or edges");
}

void GraphBuilder::apply_labels() {
  if (labels_.empty()) return;
  NodeIds labelled;
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    const bool has_label = index < labels_.size() && !labels_[index].empty();
    const std::string_view label = has_label ? std::string_view(labels_[index]) : ids_[index];
    if (labelled.index_of(label) == index) continue;
    note(fmt::format("nodes go by their numbers, because two have the label {}", excerpt(label)));
    return;
  }
  ids_ = std::move(labelled);
}

// NumPy and pandas write integer ids as reals, sometimes in one column only.
void GraphBuilder::merge_decimal_ids() {
  bool any_decimal = false;
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    if (is_plain_integer(ids_[index])) continue;
    if (!integer_behind(ids_[index])) return;
    any_decimal = true;
  }
  if (!any_decimal) return;
  NodeIds merged;
  std::vector<std::uint32_t> renamed(ids_.size());
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    renamed[index] = merged.index_of(*integer_behind(ids_[index]));
  }
  for (Edge& edge : edges_) edge = {renamed[edge.source], renamed[edge.target]};
  ids_ = std::move(merged);
  note("all ids are whole numbers, so those such as 7.0 are read as 7");
}

void GraphBuilder::number_nodes(Graph& graph) {
  const std::vector<std::uint32_t> order = ids_.sorted_indices();
  std::vector<std::uint32_t> rank(order.size());
  graph.id_text.reserve(ids_.text_bytes() + order.size());
  graph.id_offsets.reserve(order.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    rank[order[place]] = place;
    graph.id_offsets.push_back(graph.id_text.size());
    graph.id_text.append(ids_[order[place]]).push_back('\0');
  }
  for (Edge& edge : edges_) edge = {rank[edge.source], rank[edge.target]};
  std::exchange(ids_, {});
}

// A counting sort by source. Sets the offsets, and gives up the edges.
template <class Arc>
std::vector<Arc> GraphBuilder::gather_arcs(Graph& graph) {
  std::vector<std::uint64_t>& ends = graph.offsets;
  ends.assign(graph.node_count() + 1, 0);
  for (const Edge& edge : edges_) {
    if (edge.source == edge.target) continue;
    ++ends[edge.source];
    if (!directed_) ++ends[edge.target];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Arc> arcs(ends.back());
  auto weight = weights_.begin();
  for (const Edge& edge : edges_) {
    const auto place = [&](std::uint32_t source, std::uint32_t target) {
      if constexpr (std::is_same_v<Arc, WeightedArc>) {
        arcs[--ends[source]] = {target, *weight};
      } else {
        arcs[--ends[source]] = target;
      }
    };
    if (edge.source == edge.target) {
      ++graph.self_loops_dropped;
    } else {
      place(edge.source, edge.target);
      if (!directed_) place(edge.target, edge.source);
    }
    if (weighted()) ++weight;
  }
  edges_.clear();
  weights_.clear();
  return arcs;
}

Graph GraphBuilder::finish() {
  complete_nodes();
  check_memory();
  apply_labels();
  if (undeclared_at_.empty() && numbered_nodes_ == 0) merge_decimal_ids();
  Graph graph;
  graph.flags = flags_;
  number_nodes(graph);
  const std::uint64_t stored = edges_.size();
  const std::uint64_t arcs_an_edge = directed_ ? 1 : 2;
  if (weighted()) {
    std::vector<WeightedArc> arcs = gather_arcs<WeightedArc>(graph);
    conflicting_weights_ = sort_rows_dropping_repeats(graph.offsets, arcs) / arcs_an_edge;
    graph.targets.reserve(arcs.size());
    graph.weights.reserve(arcs.size());
    for (const WeightedArc& arc : arcs) {
      graph.targets.push_back(arc.target);
      graph.weights.push_back(arc.weight);
    }
  } else {
    graph.targets = gather_arcs<std::uint32_t>(graph);
    sort_rows_dropping_repeats(graph.offsets, graph.targets);
    if (graph.targets.size() <= graph.targets.capacity() / 2) graph.targets.shrink_to_fit();
  }
  graph.edge_count = graph.targets.size() / arcs_an_edge;
  graph.duplicates_dropped = stored - graph.self_loops_dropped - graph.edge_count;
  note_losses(graph);
  graph.notes = std::move(notes_);
  return graph;
}

void GraphBuilder::note_losses(const Graph& graph) {
  if (graph.duplicates_dropped + graph.self_loops_dropped > 0) {
    note(fmt::format("dropped {} and {}{}", counted(graph.duplicates_dropped, "duplicate edge"),
                     counted(graph.self_loops_dropped, "self-loop"),
                     directed_ || graph.duplicates_dropped == 0
                         ? ""
                         : " (an edge given both ways counts as a duplicate)"));
  }
  if (conflicting_weights_ > 0) {
    note(fmt::format("{} had another weight; each edge keeps its largest",
                     counted(conflicting_weights_, "duplicate")));
  }
  if (!directed_ && has_one_way_edges_) note("ignored the file's directions, as `directed` is off");
  if (directed_ && has_two_way_edges_)
    note("each of the file's undirected edges is an arc each way");
  if (!weighted() && given_weights_ > 0) note("ignored the file's weights, as `weighted` is off");
  if (weighted() && given_weights_ < given_edges_) {
    note(fmt::format("took weight 1 for {} without one",
                     counted(given_edges_ - given_weights_, "edge")));
  }
}

}  // namespace tessera::host
