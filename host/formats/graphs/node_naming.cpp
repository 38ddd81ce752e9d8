// How the ids in a file become those of the graph, and give the nodes their numbers.
#include <fmt/format.h>

#include <map>
#include <utility>

#include "host/formats/graphs/graph_builder.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::string_view second_mode_prefix = "right:";

std::string_view without_mode(std::string_view id) {
  return id.substr(id.starts_with(second_mode_prefix) ? second_mode_prefix.size() : 0);
}

}  // namespace

std::uint32_t GraphBuilder::second_mode_node(std::string_view id) {
  has_two_modes_ = true;
  return node(id.empty() ? "" : std::string(second_mode_prefix).append(id));
}

void GraphBuilder::name_nodes(Graph& graph) {
  std::optional<NodeIds> labelled = labelled_ids();
  if (labelled && keeps_order_of_ids_) return number_nodes(graph, *labelled);
  if (labelled) ids_ = std::move(*labelled);
  if (has_two_modes_) join_modes();
  if (undeclared_at_.empty() && numbered_nodes_ == 0) merge_decimal_ids();
  merge_spellings();
  number_nodes(graph, ids_);
  check_spellings(graph);
}

// Nodes that get the same id become one.
void GraphBuilder::rename_nodes(const std::function<std::string(std::string_view)>& new_id) {
  NodeIds merged;
  std::vector<std::uint32_t> renamed(ids_.size());
  for (std::uint32_t index = 0; index < ids_.size(); ++index)
    renamed[index] = merged.index_of(new_id(ids_[index]));
  for (Edge& edge : edges_) edge = {renamed[edge.source], renamed[edge.target]};
  ids_ = std::move(merged);
}

std::optional<NodeIds> GraphBuilder::labelled_ids() {
  if (labels_.empty()) return std::nullopt;
  NodeIds labelled;
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    const bool has_label = index < labels_.size() && !labels_[index].empty();
    const std::string_view label = has_label ? std::string_view(labels_[index]) : ids_[index];
    if (labelled.index_of(keeps_order_of_ids_ ? composed(label) : label) == index) continue;
    note(fmt::format("nodes go by their {}, because two have the label {}",
                     keeps_order_of_ids_ ? "ids" : "numbers", excerpt(label)));
    return std::nullopt;
  }
  return labelled;
}

// The second set needs its prefix only if the sets share an id.
void GraphBuilder::join_modes() {
  NodeIds plain;
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    const std::string_view id = without_mode(ids_[index]);
    if (!id.empty() && plain.index_of(id) == index) continue;
    return note(
        fmt::format("it has two sets of nodes that share ids, so those of the second are "
                    "called {}ID",
                    second_mode_prefix));
  }
  ids_ = std::move(plain);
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
  rename_nodes([](std::string_view id) { return *integer_behind(id); });
  note("all ids are whole numbers, so those such as 7.0 and 1e+05 are read as 7 and 100000");
}

// An id with only one spelling keeps it for now, since that decides its place in the order.
void GraphBuilder::merge_spellings() {
  std::map<std::string, int> spellings;
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    if (is_ascii(ids_[index])) continue;
    if (std::string id = composed(ids_[index]); id != ids_[index]) ++spellings[std::move(id)];
  }
  if (spellings.empty()) return;
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    if (const auto found = spellings.find(std::string(ids_[index])); found != spellings.end())
      ++found->second;
  }
  std::erase_if(spellings, [](const auto& entry) { return entry.second == 1; });
  if (spellings.empty()) return;
  rename_nodes([&](std::string_view id) {
    return spellings.contains(composed(id)) ? composed(id) : std::string(id);
  });
  note(fmt::format("joined the two Unicode forms of {}, such as {}",
                   counted(spellings.size(), "id"), excerpt(spellings.begin()->first)));
}

void GraphBuilder::number_nodes(Graph& graph, const NodeIds& shown) {
  const std::vector<std::uint32_t> order = ids_.sorted_indices();
  std::vector<std::uint32_t> rank(order.size());
  graph.id_text.reserve(shown.text_bytes() + order.size());
  graph.id_offsets.reserve(order.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    rank[order[place]] = place;
    graph.id_offsets.push_back(graph.id_text.size());
    graph.id_text.append(composed(shown[order[place]])).push_back('\0');
  }
  for (Edge& edge : edges_) edge = {rank[edge.source], rank[edge.target]};
  std::exchange(ids_, {});
}

// For one name that has become two nodes.
void GraphBuilder::check_spellings(const Graph& graph) {
  if (lines_ && !lines_->damage().empty() &&
      graph.id_text.find(replacement_character) != std::string::npos) {
    throw bad_file(path(), "an id is damaged; " + lines_->damage());
  }
  NodeIds folded;
  std::vector<std::uint32_t> node_of_folded;
  for (std::uint32_t node = 0; node < graph.node_count(); ++node) {
    if (is_integer_id(graph.id(node))) continue;
    const std::uint32_t index = folded.index_of(case_folded(graph.id(node)));
    if (index < node_of_folded.size()) {
      return note(
          fmt::format("ids that differ only in letter case, such as {} and {}, are two nodes",
                      excerpt(graph.id(node_of_folded[index])), excerpt(graph.id(node))));
    }
    node_of_folded.push_back(node);
  }
}

}  // namespace tessera::host
