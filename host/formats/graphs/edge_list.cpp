#include <fmt/format.h>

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
  EdgeListParser(GraphBuilder& builder, EdgeListLayout layout)
      : builder_(builder),
        layout_(std::move(layout)),
        reader_(builder.lines()),
        splitter_(layout_.separator) {}

  void parse() {
    std::uint64_t comments = 0;
    for (std::string_view text; reader_.next(text);) {
      builder_.at_line(reader_.number());
      const EdgeLine line(text, layout_.ids_have_hashes);
      if (line.has_comment) {
        ++comments;
        read_snap_counts(trim(text));
        if (reader_.number() >= layout_.first_edge_line) doubt_comment(trim(text));
      }
      if (reader_.number() >= layout_.first_edge_line) read_line(line);
    }
    if (comments > 0) builder_.note("skipped " + counted(comments, "comment"));
    if (repeated_headers_ > 0)
      builder_.note("skipped " + counted(repeated_headers_, "repeated header"));
    if (lines_with_extras_ > 0) {
      builder_.note(fmt::format(
          "ignored further columns or attributes on {}{}", counted(lines_with_extras_, "line"),
          layout_.ends_are_told || builder_.is_shape_stated()
              ? ""
              : fmt::format("; if the ends are not in columns {} and {}, give {}",
                            layout_.source + 1, layout_.target + 1,
                            builder_.input().flag("columns", "A,B"))));
    }
    doubt_first_line();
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

  void doubt_comment(std::string_view text) {
    if (doubted_comment_ || layout_.integer_ids || !is_hashtag(text) ||
        cells_of(text, layout_.separator).size() != layout_.usual_cells) {
      return;
    }
    doubted_comment_ = true;
    builder_.warn(
        fmt::format("skipped line {} and any like it as comments: {}; put quotes around an id that "
                    "begins with #",
                    reader_.number(), excerpt(text)));
  }

  // Many programs begin with the numbers of nodes and edges, and pandas with those of the columns.
  void doubt_first_line() {
    if (first_numbers_.size() < 2 || edges_ < 3 || builder_.is_shape_stated() ||
        !layout_.header.empty())
      return;
    const std::uint64_t nodes = first_numbers_[0];
    const std::uint64_t lines = first_numbers_.back();
    const bool counts =
        lines == edges_ - 1 && nodes >= largest_later_id_ && nodes + 2 >= builder_.node_count();
    const bool sizes = first_numbers_.size() == 3 && layout_.usual_cells == 2 &&
                       (nodes == first_numbers_[1] || lines == edges_ - 1);
    if (!counts && !sizes && (has_later_number_ || builder_.node_count() <= 2)) return;
    builder_.warn(fmt::format("took line {} as an edge, but it may be {}; {} leaves it out",
                              first_line_,
                              counts || sizes ? "the numbers of nodes and edges" : "a header",
                              builder_.skip_flag(first_line_)));
  }

  void remember_first_line(const Cells& cells) {
    first_line_ = reader_.number();
    for (const std::string_view cell : cells) {
      const auto number = parse_count(cell);
      if (!number || cells.size() > 3) return first_numbers_.clear();
      first_numbers_.push_back(*number);
    }
  }

  [[nodiscard]] std::string format_advice() const {
    if (builder_.is_shape_stated() || !layout_.header.empty()) return "";
    if (edges_ == 0)
      return fmt::format(" ({} leaves it out)", builder_.skip_flag(reader_.number()));
    return fmt::format(" (for an adjacency list or SIF, give {} or sif)",
                       builder_.input().flag("format", "adjacency-list"));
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
      throw builder_.error("an edge needs two ids, but this line is " + excerpt(line.cells) +
                           format_advice());
    }
    const std::size_t expected =
        line.attributes.empty() ? std::max(layout_.usual_cells, layout_.header.size()) : 2;
    const bool just_a_weight = cells.size() == 3 && line.attributes.empty() &&
                               cells.size() > expected && parse_number(cells[2]);
    if (layout_.separator == ' ' && cells.size() > expected && !just_a_weight &&
        builder_.input().columns.empty()) {
      throw builder_.error(
          fmt::format("{} has {} words where an edge has {}; put quotes around an id with spaces, "
                      "and give each edge a line{}",
                      excerpt(line.cells), cells.size(), expected, format_advice()));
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
    if (edges_++ == 0) remember_first_line(cells);
    const std::uint32_t source = node(cells[layout_.source], false);
    builder_.add_edge(source, node(cells[layout_.target], layout_.is_two_mode), direction_of(cells),
                      weight);
  }

  [[nodiscard]] Direction direction_of(const Cells& cells) const {
    if (!layout_.type || *layout_.type >= cells.size()) return layout_.direction;
    const std::string type = lower_case(cells[*layout_.type]);
    if (type == "undirected" || type == "mutual") return Direction::both_ways;
    return type == "directed" ? Direction::one_way : layout_.direction;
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

  std::uint32_t node(std::string_view id, bool is_of_second_mode) {
    const std::uint32_t known = builder_.node_count();
    const std::uint32_t index =
        is_of_second_mode ? builder_.second_mode_node(id) : builder_.node(id);
    if (index != known) return index;
    if (id.find('\n') != std::string_view::npos)
      throw builder_.error("a quote opens here and does not close on its line");
    if (edges_ > 1 && !first_numbers_.empty() && is_number(id)) {
      largest_later_id_ = std::max(largest_later_id_, parse_count(id).value_or(0));
      has_later_number_ = true;
    }
    if (layout_.integer_ids && !seen_other_id_ && !is_integer_id(id) && !integer_behind(id)) {
      seen_other_id_ = true;
      builder_.note(fmt::format("line {} has the id {} among integers; took it as a node",
                                reader_.number(), excerpt(id)));
    }
    return index;
  }

  GraphBuilder& builder_;
  EdgeListLayout layout_;
  LineReader& reader_;
  CellSplitter splitter_;
  DecimalMarks marks_;
  std::string joined_;
  std::string respelled_;
  std::uint64_t lines_with_extras_ = 0;
  std::uint64_t repeated_headers_ = 0;
  std::uint64_t stated_nodes_ = 0;
  bool seen_other_id_ = false;
  bool doubted_comment_ = false;
  std::uint64_t edges_ = 0;
  std::uint64_t first_line_ = 0;
  std::vector<std::uint64_t> first_numbers_;  ///< if the first edge is nothing else
  std::uint64_t largest_later_id_ = 0;
  bool has_later_number_ = false;
};

}  // namespace

void parse_edge_list(GraphBuilder& builder) {
  const LineSample sample(builder);
  if (!builder.is_shape_stated() && is_labelled_matrix(sample)) {
    builder.note("read it as an adjacency matrix, since its rows and columns have the same names");
    return parse_matrix(builder);
  }
  const EdgeListLayout layout = find_edge_list_layout(builder, sample, false);
  if (!builder.is_shape_stated() && !layout.ends_are_told) doubt_shape(builder, sample, layout);
  EdgeListParser(builder, layout).parse();
}

void parse_two_mode_edge_list(GraphBuilder& builder) {
  EdgeListParser(builder, find_edge_list_layout(builder, LineSample(builder), true)).parse();
}

}  // namespace tessera::host
