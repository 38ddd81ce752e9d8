// Finding nodes by the ids that a user types, or lists in a table.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <unordered_map>

#include "tessera/network/node_table.hpp"

namespace tessera::network {
namespace {

constexpr std::string_view kIdBlanks = " \t\r\n";

std::string_view without_blanks(std::string_view id) {
  id.remove_prefix(std::min(id.size(), id.find_first_not_of(kIdBlanks)));
  return id.substr(0, id.find_last_not_of(kIdBlanks) + 1);
}

/// Cuts at the separators that are not between double quotes.
std::vector<std::string_view> split_ids(std::string_view ids, std::string_view separators) {
  std::vector<std::string_view> parts;
  bool quoted = false;
  std::size_t first = 0;
  for (std::size_t end = 0; end <= ids.size(); ++end) {
    if (end < ids.size() && ids[end] == '"') quoted = !quoted;
    if (end < ids.size() && (quoted || separators.find(ids[end]) == std::string_view::npos))
      continue;
    const std::string_view part = without_blanks(ids.substr(first, end - first));
    if (!part.empty()) parts.push_back(part);
    first = end + 1;
  }
  return parts;
}

std::string_view without_quotes(std::string_view id) {
  return id.size() > 1 && id.front() == '"' && id.back() == '"' ? id.substr(1, id.size() - 2) : id;
}

class IdIndex {
 public:
  explicit IdIndex(const Plan& plan) : plan_(plan) {}

  void want(std::string_view id) { found_.emplace(id, kNoNode); }

  /// One pass over the file's ids finds all that are wanted.
  void search() {
    if (plan_.file == nullptr) return;
    for (std::uint32_t node = 0; node < plan_.nodes; ++node) {
      if (const auto entry = found_.find(id_of(node)); entry != found_.end()) entry->second = node;
    }
  }

  [[nodiscard]] std::uint32_t node_of(std::string_view id) const {
    if (plan_.file != nullptr) return found_.at(id);
    std::uint32_t node = kNoNode;
    const char* const end = std::from_chars(id.data(), id.data() + id.size(), node).ptr;
    return end == id.data() + id.size() && node < plan_.nodes ? node : kNoNode;
  }

  [[nodiscard]] std::string valid_ids() const {
    if (plan_.file == nullptr) return text("nodes are numbered from 0 to ", plan_.nodes - 1);
    return text("the file's ids run from '", id_of(0), "' to '", id_of(plan_.nodes - 1), "'");
  }

 private:
  [[nodiscard]] std::string_view id_of(std::uint32_t node) const {
    return plan_.file->id_text + plan_.file->id_offsets[node];
  }

  const Plan& plan_;
  std::unordered_map<std::string_view, std::uint32_t> found_;
};

}  // namespace

std::vector<std::uint32_t> find_nodes(const Plan& plan, std::string_view ids,
                                      std::string_view parameter) {
  const std::vector<std::string_view> parts = split_ids(ids, ",;");
  IdIndex index(plan);
  for (const std::string_view part : parts) {
    index.want(without_quotes(part));
    for (const std::string_view word : split_ids(part, kIdBlanks)) index.want(without_quotes(word));
  }
  index.search();

  std::vector<std::uint32_t> nodes;
  for (const std::string_view part : parts) {
    // "New York" is one id if the file has it, and otherwise two.
    const bool whole = index.node_of(without_quotes(part)) != kNoNode;
    for (const std::string_view id : whole ? std::vector{part} : split_ids(part, kIdBlanks)) {
      nodes.push_back(index.node_of(without_quotes(id)));
      if (nodes.back() != kNoNode) continue;
      throw invalid(parameter, ": there is no node '", id, "'",
                    id == part ? "" : text(" or '", part, "'"), "; ", index.valid_ids());
    }
  }
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

std::vector<std::uint32_t> nodes_of_rows(const Plan& plan, const tessera_table& table,
                                         std::uint64_t column, const std::string& file) {
  // Each row has its text, and a spelling that is tried first if the text begins with the
  // apostrophe of nodes.csv, and second if it is a whole number that was saved as a real.
  std::vector<std::pair<std::string_view, std::string_view>> spellings;
  std::deque<std::string> numerals;
  IdIndex index(plan);
  for (std::uint64_t row = 0; row < table.row_count; ++row) {
    const std::string_view id = table.cells[row * table.column_count + column];
    const double number = table.numbers[row * table.column_count + column];
    auto& [first, second] = spellings.emplace_back(id, id);
    if (id.starts_with('\'')) first.remove_prefix(1);
    // A spreadsheet rounds what it writes as 1.23457E+11, and 1.000 may be a thousand.
    if (std::abs(number) < 1e11 && number == std::floor(number) && !id.ends_with("000") &&
        id.find_first_of(".,eE") != std::string_view::npos) {
      second = numerals.emplace_back(text(static_cast<std::int64_t>(number)));
    }
    if (plan.file == nullptr) continue;
    index.want(first);
    index.want(second);
  }
  index.search();

  std::vector<std::uint32_t> nodes;
  std::vector<bool> listed(plan.nodes);
  for (const auto& [first, second] : spellings) {
    const auto wrong = [&, id = first](const std::string& cause) {
      return invalid(file, ", line ", table.lines[nodes.size()], ": the id '", id.substr(0, 60),
                     "' ", cause);
    };
    std::uint32_t node = index.node_of(first);
    if (node == kNoNode) node = index.node_of(second);
    if (node == kNoNode) {
      throw wrong(text("is not in the network; ", index.valid_ids(),
                       plan.file != nullptr
                           ? ". In an edge list, a node without edges needs an edge to itself"
                           : ""));
    }
    if (listed[node]) {
      const auto earlier = std::find(nodes.begin(), nodes.end(), node) - nodes.begin();
      throw wrong(text("is on line ", table.lines[earlier], " too"));
    }
    listed[node] = true;
    nodes.push_back(node);
  }
  return nodes;
}

}  // namespace tessera::network
