#include "host/formats/graphs/graph_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

#include "host/base/memory.hpp"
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

// Returns how many of the arcs dropped differed from the one kept. Sums run in the sorted order, so
// that the order of the lines changes no bit.
template <class Arc>
std::uint64_t sort_rows_dropping_repeats(std::vector<std::uint64_t>& offsets,
                                         std::vector<Arc>& arcs, [[maybe_unused]] bool sums) {
  std::uint64_t kept = 0;
  std::uint64_t differing = 0;
  for (std::size_t node = 0; node + 1 < offsets.size(); ++node) {
    const std::span row(arcs.data() + offsets[node], arcs.data() + offsets[node + 1]);
    std::sort(row.begin(), row.end());
    offsets[node] = kept;
    [[maybe_unused]] double sum = 0;
    for (const Arc arc : row) {
      if (kept == offsets[node] || target_of(arcs[kept - 1]) != target_of(arc)) {
        arcs[kept++] = arc;
        sum = 0;
      } else if (!sums && arcs[kept - 1] < arc) {
        ++differing;
      }
      if constexpr (std::is_same_v<Arc, WeightedArc>) {
        sum = std::min<double>(sum + arc.weight, std::numeric_limits<float>::max());
        if (sums) arcs[kept - 1].weight = static_cast<float>(sum);
      }
    }
  }
  offsets.back() = kept;
  arcs.resize(kept);
  return differing;
}

bool asks_for_sums(const InputFile& input) {
  const std::string text = lower_case(trim(input.repeats));
  if (text.empty() || text == "largest" || text == "sum") return text == "sum";
  throw input.bad_option("repeats", input.repeats, "largest or sum");
}

}  // namespace

std::uint64_t graph_file_limit(const std::filesystem::path& path) {
  constexpr std::uint64_t best_ratio = 200;
  constexpr std::uint64_t never_doubted = std::uint64_t{128} << 20;
  return std::clamp(readable_file_size(path) * best_ratio, never_doubted, large_text_limit);
}

GraphBuilder::GraphBuilder(InputFile input, std::uint32_t flags)
    : input_(std::move(input)),
      flags_(flags & (TESSERA_GRAPH_DIRECTED | TESSERA_GRAPH_WEIGHTED)),
      directed_((flags & TESSERA_GRAPH_DIRECTED) != 0),
      sums_repeats_(asks_for_sums(input_)) {}

LineReader& GraphBuilder::lines() {
  if (!lines_) lines_.emplace(input_, graph_file_limit(path()));
  return *lines_;
}

std::string GraphBuilder::skip_flag(std::uint64_t line) const {
  return input_.flag("skip", std::to_string(line));
}

Error GraphBuilder::error(std::string_view cause) const { return bad_line(path(), line_, cause); }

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
  const std::uint64_t plausible = std::min(most_nodes, 10'000'000 + most_unpacked_bytes(path()));
  if (count > plausible) {
    throw error(
        fmt::format("the header claims {} nodes; at most {} are believed of a file this size",
                    count, plausible));
  }
  require_memory(count * peak_bytes_a_node, fmt::format("{} ({} nodes)", path().string(), count));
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
      fmt::format("{} (by line {})", path().string(), line_));
}

void GraphBuilder::complete_nodes() {
  for (std::uint64_t number = 1; number <= numbered_nodes_; ++number) numbered_node(number);
  for (std::uint32_t index = 0; index < undeclared_at_.size(); ++index) {
    if (undeclared_at_[index] == 0) continue;
    throw bad_line(
        path(), undeclared_at_[index],
        fmt::format("an edge names the node {}, which is not declared", excerpt(ids_[index])));
  }
  if (ids_.size() == 0) throw bad_file(path(), "the file holds no nodes or edges");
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
  Graph graph;
  graph.flags = flags_;
  graph.other_naming = other_naming_;
  name_nodes(graph);
  const std::uint64_t stored = edges_.size();
  const std::uint64_t arcs_an_edge = directed_ ? 1 : 2;
  if (weighted()) {
    std::vector<WeightedArc> arcs = gather_arcs<WeightedArc>(graph);
    conflicting_weights_ =
        sort_rows_dropping_repeats(graph.offsets, arcs, sums_repeats_) / arcs_an_edge;
    graph.targets.reserve(arcs.size());
    graph.weights.reserve(arcs.size());
    for (const WeightedArc& arc : arcs) {
      graph.targets.push_back(arc.target);
      graph.weights.push_back(arc.weight);
    }
  } else {
    graph.targets = gather_arcs<std::uint32_t>(graph);
    sort_rows_dropping_repeats(graph.offsets, graph.targets, false);
    if (graph.targets.size() <= graph.targets.capacity() / 2) graph.targets.shrink_to_fit();
  }
  graph.edge_count = graph.targets.size() / arcs_an_edge;
  graph.duplicates_dropped = stored - graph.self_loops_dropped - graph.edge_count;
  note_losses(graph);
  if (lines_) graph.remarks = lines_->remarks();
  graph.remarks.add(remarks_);
  return graph;
}

void GraphBuilder::note_losses(const Graph& graph) {
  const bool has_summed = sums_repeats_ && weighted();
  const std::uint64_t duplicates = has_summed ? 0 : graph.duplicates_dropped;
  if (duplicates + graph.self_loops_dropped > 0) {
    note(fmt::format(
        "dropped {} and {}{}", counted(duplicates, "duplicate edge"),
        counted(graph.self_loops_dropped, "self-loop"),
        directed_ || duplicates == 0 ? "" : " (an edge given both ways counts as a duplicate)"));
  }
  if (has_summed) {
    note(
        fmt::format("added {} to the weights", counted(graph.duplicates_dropped, "repeated edge")));
  } else if (sums_repeats_) {
    warn("repeated edges are not added up, as `weighted` is off");
  } else if (weighted() && duplicates > 0 && input_.repeats.empty()) {
    note(input_.flag("repeats", "sum") + " would add the duplicates' weights up");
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
