// Tables with a row for each node: adjacency lists, SIF and matrices.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "host/formats/graphs/column_names.hpp"
#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using RowCells = std::span<const std::string_view>;

void for_each_row(GraphBuilder& builder, const LineSample& sample, std::uint64_t first_line,
                  const auto& visit) {
  CellSplitter splitter(sample.separator);
  for (std::string_view text; builder.lines().next(text);) {
    builder.at_line(builder.lines().number());
    if (builder.lines().number() < first_line) continue;
    if (!splitter.split(EdgeLine(text, sample.ids_have_hashes).cells))
      throw builder.error("a quote opens here and never closes");
    if (!splitter.cells().empty()) visit(RowCells(splitter.cells()));
  }
}

void parse_neighbours(GraphBuilder& builder, std::size_t first_neighbour) {
  const LineSample sample(builder);
  if (sample.lines.empty()) return;
  bool has_lone_id = false;
  for_each_row(builder, sample, sample.lines.front().number, [&](RowCells cells) {
    std::string_view id = cells[0];
    if (first_neighbour == 1 && id.ends_with(':')) id.remove_suffix(1);
    if (cells.size() == 2 && first_neighbour == 2)
      throw builder.error("SIF needs a node, a relation and further nodes, or a node alone");
    const std::uint32_t known = builder.node_count();
    const std::uint32_t source = builder.node(id);
    if (cells.size() == 1 && source == known && !std::exchange(has_lone_id, true)) {
      builder.note(fmt::format("took line {} as a node that names no neighbours: {}",
                               builder.lines().number(), excerpt(id)));
    }
    for (const std::string_view other : cells.subspan(std::min(first_neighbour, cells.size()))) {
      if (!other.empty()) builder.add_edge(source, builder.node(other), Direction::unstated, "");
    }
  });
}

bool is_missing(std::string_view cell) {
  return cell.empty() || cell == "NA" || lower_case(cell) == "nan";
}
bool is_matrix_entry(std::string_view cell) { return is_missing(cell) || is_number(cell); }
bool are_distinct(const ColumnNames& names) {
  return std::set(names.begin(), names.end()).size() == names.size();
}

struct MatrixLayout {
  std::uint64_t first_row_line = 0;
  ColumnNames labels;  ///< of the columns, if they have any
  bool rows_have_labels = false;
  std::size_t columns = 0;
};

// A header whose names begin the rows below it, in the same order.
std::optional<MatrixLayout> labelled_layout(const LineSample& sample) {
  for (std::size_t start = 0; start < std::min(sample.lines.size(), most_title_lines); ++start) {
    const SampleLine& header = sample.lines[start];
    const SampleLines rows = SampleLines(sample.lines).subspan(start + 1);
    if (rows.size() < 2 || (is_number(header.cells[0]) && !header.text.starts_with('"'))) continue;
    const ColumnNames labels(header.cells.begin() + (header.cells[0] == rows[0].cells[0] ? 0 : 1),
                             header.cells.end());
    const auto matches = [&](const SampleLine& row, const std::string& label) {
      return row.cells[0] == label && row.cells.size() <= labels.size() + 1 &&
             (labels.size() > 3 ||
              std::all_of(row.cells.begin() + 1, row.cells.end(), is_matrix_entry));
    };
    if ((sample.is_whole ? rows.size() == labels.size() : rows.size() <= labels.size()) &&
        std::equal(rows.begin(), rows.end(), labels.begin(), matches) && are_distinct(labels)) {
      return MatrixLayout{rows[0].number, labels, true, labels.size()};
    }
  }
  return std::nullopt;
}

MatrixLayout stated_layout(GraphBuilder& builder, const LineSample& sample) {
  const auto first = std::ranges::find_if(sample.lines, [](const SampleLine& line) {
    return line.cells.size() > 1 || is_number(line.cells[0]);
  });
  if (first == sample.lines.end()) throw bad_file(builder.path(), "the file holds no matrix");
  const ColumnNames& top = first->cells;
  const bool has_header = (top[0].empty() && are_distinct(top)) ||
                          !std::all_of(top.begin() + 1, top.end(), is_matrix_entry);
  const SampleLines rows(first + (has_header ? 1 : 0), sample.lines.end());
  if (rows.empty()) throw bad_file(builder.path(), "the matrix has a header, but no rows");
  std::size_t width = 0;
  for (const SampleLine& row : rows) width = std::max(width, row.cells.size());
  const bool lacks_corner = has_header && !top[0].empty() && width == top.size() + 1;
  const bool rows_have_labels = !is_matrix_entry(rows[0].cells[0]) || lacks_corner ||
                                (has_header && (top[0].empty() || names_a_node(top[0])));
  MatrixLayout layout{rows[0].number, {}, rows_have_labels, width - (rows_have_labels ? 1 : 0)};
  if (!has_header) return layout;
  layout.labels.assign(top.begin() + (rows_have_labels && !lacks_corner ? 1 : 0), top.end());
  layout.columns = layout.labels.size();
  return layout;
}

class MatrixParser {
 public:
  MatrixParser(GraphBuilder& builder, const LineSample& sample, bool is_two_mode)
      : builder_(builder), sample_(sample), is_two_mode_(is_two_mode) {
    const std::optional<MatrixLayout> labelled = labelled_layout(sample);
    layout_ = labelled ? *labelled : stated_layout(builder, sample);
  }

  void parse() {
    for (const SampleLine& line : sample_.lines) {
      if (line.number < layout_.first_row_line && line.cells.size() == 1)
        builder_.note_title(line.number, line.text);
    }
    add_columns();
    for_each_row(builder_, sample_, layout_.first_row_line,
                 [&](RowCells cells) { read_row(cells); });
    if (!is_two_mode_ && rows_ < layout_.columns) throw not_square("only " + counted(rows_, "row"));
    if (renamed_ > 0) {
      builder_.warn(fmt::format("{} not named as any column; took the columns in the rows' order",
                                renamed_ == 1 ? "1 row is" : fmt::format("{} rows are", renamed_)));
    }
  }

 private:
  [[nodiscard]] Error not_square(const std::string& rows) const {
    return builder_.error(
        fmt::format("the matrix has {} and {}; if those are different nodes, give {}",
                    counted(layout_.columns, "column"), rows,
                    builder_.input().flag("format", "two-mode-matrix")));
  }

  void add_columns() {
    builder_.at_line(layout_.first_row_line);
    if (!is_two_mode_) builder_.claim_numbered_nodes(layout_.columns);
    for (std::size_t column = 0; column < layout_.columns; ++column) {
      const std::string label =
          layout_.labels.empty() ? std::to_string(column + 1) : layout_.labels[column];
      if (!column_of_.emplace(label, column).second)
        throw bad_file(builder_.path(), "two columns are named " + excerpt(label));
      nodes_.push_back(is_two_mode_ ? builder_.second_mode_node(label)
                                    : builder_.numbered_node(column + 1));
      if (!is_two_mode_) builder_.label_node(nodes_.back(), label);
    }
    has_row_.resize(nodes_.size());
  }

  std::uint32_t node_of_row(std::string_view label) {
    if (is_two_mode_) return builder_.node(label.empty() ? std::to_string(rows_ + 1) : label);
    if (rows_ == layout_.columns) throw not_square("more rows");
    const auto named = layout_.labels.empty() ? column_of_.end() : column_of_.find(label);
    const std::size_t column = named != column_of_.end() ? named->second : rows_;
    if (has_row_[column]) throw builder_.error("this row's name does not match the columns' names");
    has_row_[column] = true;
    if (label.empty() || named != column_of_.end()) return nodes_[column];
    if (!layout_.labels.empty()) ++renamed_;
    builder_.label_node(nodes_[column], label);
    return nodes_[column];
  }

  void read_row(RowCells cells) {
    const std::uint32_t source = node_of_row(layout_.rows_have_labels ? cells[0] : "");
    ++rows_;
    if (layout_.rows_have_labels) cells = cells.subspan(1);
    // Between spaces, nothing shows which entries a short row leaves out.
    if (cells.size() > layout_.columns ||
        (cells.size() < layout_.columns && sample_.separator == ' ')) {
      throw builder_.error(fmt::format("this row has {}, but the matrix has {}",
                                       counted(cells.size(), "value"),
                                       counted(layout_.columns, "column")));
    }
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (is_missing(cells[column])) continue;
      const auto value = parse_cell_number(cells[column], sample_.separator);
      if (!value) throw builder_.error(excerpt(cells[column]) + " is not a number, or is unclear");
      if (*value == 0) continue;
      if (const auto doubt = marks_.doubt_after(cells[column])) throw builder_.error(*doubt);
      builder_.add_edge(source, nodes_[column],
                        is_two_mode_ ? Direction::both_ways : Direction::unstated,
                        *value == 1 && !builder_.weighted() ? "" : format_number(*value));
    }
  }

  GraphBuilder& builder_;
  const LineSample& sample_;
  bool is_two_mode_;
  MatrixLayout layout_;
  std::map<std::string, std::size_t, std::less<>> column_of_;
  std::vector<std::uint32_t> nodes_;  ///< of the columns
  std::vector<bool> has_row_;
  DecimalMarks marks_;
  std::size_t rows_ = 0;
  std::size_t renamed_ = 0;
};

}  // namespace

void parse_adjacency_list(GraphBuilder& builder) { parse_neighbours(builder, 1); }

void parse_sif(GraphBuilder& builder) { parse_neighbours(builder, 2); }

bool is_labelled_matrix(const LineSample& sample) { return labelled_layout(sample).has_value(); }

void parse_matrix(GraphBuilder& builder) {
  MatrixParser(builder, LineSample(builder), false).parse();
}

void parse_two_mode_matrix(GraphBuilder& builder) {
  MatrixParser(builder, LineSample(builder), true).parse();
}

}  // namespace tessera::host
