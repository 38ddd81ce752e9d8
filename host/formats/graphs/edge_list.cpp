#include <fmt/core.h>

#include <algorithm>

#include "host/formats/graphs/edge_list_layout.hpp"
#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

// The value of 'weight' in a Python dictionary, where it may be spelled np.float64(2.5).
std::string_view weight_attribute(std::string_view attributes) {
  constexpr std::string_view key = "'weight':";
  const std::size_t found = std::min(attributes.find(key), attributes.find("\"weight\":"));
  if (found == std::string_view::npos) return {};
  std::string_view value = attributes.substr(found + key.size());
  value = value.substr(0, value.find_first_of(",})"));
  value = trim(value.substr(value.find('(') + 1));
  const bool quoted = value.size() > 2 && (value.front() == '\'' || value.front() == '"');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

class EdgeListParser {
 public:
  explicit EdgeListParser(GraphBuilder& builder)
      : builder_(builder),
        layout_(find_edge_list_layout(builder)),
        reader_(builder.path(), graph_file_limit(builder.path())),
        splitter_(layout_.separator) {}

  void parse() {
    std::uint64_t comments = 0;
    for (std::string_view text; reader_.next(text);) {
      builder_.at_line(reader_.number());
      const EdgeLine line(text);
      if (line.has_comment) {
        ++comments;
        read_snap_counts(trim(text));
      }
      if (reader_.number() >= layout_.first_edge_line) read_line(line);
    }
    if (comments > 0) builder_.note("skipped " + counted(comments, "comment"));
    if (repeated_headers_ > 0)
      builder_.note("skipped " + counted(repeated_headers_, "repeated header"));
    if (lines_with_extras_ > 0) {
      builder_.note("ignored further columns or attributes on " +
                    counted(lines_with_extras_, "line"));
    }
    if (stated_nodes_ > builder_.node_count()) {
      builder_.note(fmt::format("a comment says there are {} nodes, but the edges name only {}",
                                stated_nodes_, builder_.node_count()));
    }
  }

 private:
  using Cells = std::vector<std::string_view>;

  void read_snap_counts(std::string_view comment) {
    if (take_word(comment) == "#" && take_word(comment) == "Nodes:") {
      stated_nodes_ = parse_count(take_word(comment)).value_or(0);
    }
  }

  void read_line(EdgeLine line) {
    if (!splitter_.split(line.cells)) line.cells = join_quoted_lines(line.cells);
    const Cells& cells = splitter_.cells();
    if (cells.empty()) return;
    if (std::equal(cells.begin(), cells.end(), layout_.header.begin(), layout_.header.end())) {
      ++repeated_headers_;
      return;
    }
    if (cells.size() == 1 && read_with_other_separator(line)) return;
    check_cell_count(cells, line);
    add_edge(cells, line.attributes);
  }

  // A quoted cell of a spreadsheet may go on over several lines.
  std::string_view join_quoted_lines(std::string_view first) {
    constexpr int most_lines = 100;
    joined_ = first;
    std::string_view next;
    for (int i = 0; i < most_lines && !layout_.header.empty() &&
                    joined_.size() < line_length_limit && reader_.next(next);
         ++i) {
      if (splitter_.split(joined_.append("\n").append(next))) return joined_;
    }
    throw builder_.error("a quote opens here and never closes");
  }

  bool read_with_other_separator(const EdgeLine& line) {
    for (const char separator : cell_separators) {
      CellSplitter other(separator);
      const Cells& cells = other.cells();
      if (other.split(line.cells) && cells.size() == layout_.usual_cells &&
          is_integer_id(cells[0]) && is_integer_id(cells[1])) {
        add_edge(cells, line.attributes);
        return true;
      }
    }
    return false;
  }

  void check_cell_count(const Cells& cells, const EdgeLine& line) const {
    if (cells.size() <= std::max(layout_.source, layout_.target)) {
      throw builder_.error("an edge needs two ids, but this line is " + excerpt(line.cells));
    }
    const std::size_t expected =
        line.attributes.empty() ? std::max(layout_.usual_cells, layout_.header.size()) : 2;
    const bool just_a_weight = cells.size() == 3 && line.attributes.empty() &&
                               cells.size() > expected && parse_number(cells[2]);
    if (layout_.separator == ' ' && cells.size() > expected && !just_a_weight) {
      throw builder_.error(
          fmt::format("{} has {} words where an edge has {}; put quotes around an id with spaces, "
                      "and give each edge a line",
                      excerpt(line.cells), cells.size(), expected));
    }
    if (builder_.weighted() && layout_.weight && *layout_.weight < layout_.header.size() &&
        cells.size() > layout_.header.size()) {
      throw builder_.error(
          fmt::format("{} cells, but the header names {}", cells.size(), layout_.header.size()));
    }
  }

  void add_edge(const Cells& cells, std::string_view attributes) {
    if (cells.size() <= std::max(layout_.source, layout_.target))
      throw builder_.error("an edge needs two ids");
    std::string_view weight =
        layout_.weight && *layout_.weight < cells.size() ? cells[*layout_.weight] : "";
    std::size_t used_cells = weight.empty() ? 2 : 3;
    if (weight.starts_with('{')) attributes = weight;
    if (!attributes.empty()) {
      weight = weight_attribute(attributes);
      if (std::count(attributes.begin(), attributes.end(), ':') > (weight.empty() ? 0 : 1))
        used_cells = 0;
    } else if (!builder_.weighted()) {
      // Nothing says that a further column is a weight, unless the header does.
      if (layout_.header.empty() || !parse_cell_number(weight, layout_.separator)) weight = {};
      used_cells = weight.empty() ? 2 : 3;
    } else {
      if (const auto doubt = marks_.doubt_after(weight))
        throw builder_.error("the weight " + *doubt);
      if (weight.find(',') != std::string_view::npos) weight = with_decimal_point(weight);
    }
    if (cells.size() > used_cells) ++lines_with_extras_;
    const std::uint32_t source = node(cells[layout_.source]);
    builder_.add_edge(source, node(cells[layout_.target]), Direction::unstated, weight);
  }

  std::string_view with_decimal_point(std::string_view weight) {
    const auto number = parse_cell_number(weight, layout_.separator);
    if (!number) {
      throw builder_.error(
          fmt::format("the weight {} is unclear; write it with a decimal point and no commas",
                      excerpt(weight)));
    }
    return respelled_ = format_number(*number);
  }

  std::uint32_t node(std::string_view id) {
    const std::uint32_t known = builder_.node_count();
    const std::uint32_t index = builder_.node(id);
    if (index != known) return index;
    if (id.find('\n') != std::string_view::npos)
      throw builder_.error("a quote opens here and does not close on its line");
    if (layout_.integer_ids && !seen_other_id_ && !is_integer_id(id)) {
      seen_other_id_ = true;
      builder_.note(fmt::format("line {} has the id {} among integers; took it as a node",
                                reader_.number(), excerpt(id)));
    }
    return index;
  }

  GraphBuilder& builder_;
  EdgeListLayout layout_;
  LineReader reader_;
  CellSplitter splitter_;
  DecimalMarks marks_;
  std::string joined_;
  std::string respelled_;
  std::uint64_t lines_with_extras_ = 0;
  std::uint64_t repeated_headers_ = 0;
  std::uint64_t stated_nodes_ = 0;
  bool seen_other_id_ = false;
};

}  // namespace

void parse_edge_list(GraphBuilder& builder) { EdgeListParser(builder).parse(); }

}  // namespace tessera::host
