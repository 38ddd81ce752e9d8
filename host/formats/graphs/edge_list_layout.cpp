#include "host/formats/graphs/edge_list_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "host/base/names.hpp"
#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

bool has_two_cells(const SampleLine& line) { return line.cells.size() >= 2; }

std::size_t usual_cell_count(SampleLines lines) {
  std::map<std::size_t, std::size_t> lines_with;
  std::size_t usual = 2;
  for (const SampleLine& line : lines) {
    if (has_two_cells(line) && ++lines_with[line.cells.size()] >= lines_with[usual])
      usual = line.cells.size();
  }
  return usual;
}

// From the first pair of integers on, which comes early.
bool mostly_integer_ids(SampleLines lines, const EdgeListLayout& layout) {
  const auto has_integers = [&](const SampleLine& line) {
    return has_integer_ids(line, layout.source, layout.target);
  };
  const auto first = std::ranges::find_if(lines, has_integers);
  const std::ptrdiff_t rest = lines.end() - first;
  return rest * 3 >= std::ssize(lines) &&
         std::count_if(first, lines.end(), has_integers) * 10 >= rest * 9;
}

bool any_id(SampleLines lines, const auto& test) {
  return std::any_of(lines.begin(), lines.end(), [&](const SampleLine& line) {
    return has_two_cells(line) && (test(line.cells[0]) || test(line.cells[1]));
  });
}

bool ids_recur(const SampleLine& line, SampleLines below) {
  return any_id(below, [&](const std::string& id) {
    return !id.empty() && (id == line.cells[0] || id == line.cells[1]);
  });
}

// Such as gene1, gene2 or person_a, person_b, unless the ids below are built the same way.
bool names_a_numbered_pair(const SampleLine& line, SampleLines below) {
  const std::string first = lower_case(line.cells[0]);
  const std::string second = lower_case(line.cells[1]);
  if (first.size() < 3 || (!first.ends_with('1') && !first.ends_with('a'))) return false;
  const std::string stem = first.substr(0, first.size() - 1);
  return second == stem + static_cast<char>(first.back() + 1) &&
         !any_id(below, [&](const std::string& id) {
           return lower_case(id).starts_with(stem.substr(0, 2));
         });
}

// Whether some column holds numbers nearly all the way below this line.
bool heads_numbers(const SampleLine& line, SampleLines below) {
  if (below.front().cells.size() != line.cells.size()) return false;
  for (std::size_t i = 0; i < line.cells.size(); ++i) {
    const auto numbers = std::count_if(below.begin(), below.end(), [i](const SampleLine& other) {
      return i < other.cells.size() && is_number(other.cells[i]);
    });
    if (numbers * 10 >= std::ssize(below) * 9) return true;
  }
  return false;
}

// pandas numbers the columns that have no names, after an empty cell above the rows' numbers.
bool is_pandas_header(const SampleLine& line) {
  return line.cells.size() > 2 && line.cells[0].empty() && line.cells[1] == "0" &&
         line.cells[2] == "1";
}

// R's write.table puts a name before each row, and nothing above those names.
bool heads_row_names(const SampleLine& line, SampleLines below) {
  if (below.empty() || !has_two_cells(line) || std::ranges::any_of(line.cells, is_number))
    return false;
  const bool is_quoted = line.text.starts_with('"') && below.front().text.starts_with('"');
  std::set<std::string_view> names;
  return std::ranges::all_of(below, [&](const SampleLine& row) {
    if (row.cells.size() != line.cells.size() + 1 || !names.insert(row.cells[0]).second)
      return false;
    // Without quotes, a column of weights that has no name could look the same.
    if (is_quoted) return is_integer_id(row.cells[0]) || row.text.ends_with('"');
    return source_and_target(line.cells) && is_integer_id(row.cells[0]) &&
           !is_number(row.cells[1]) && !is_number(row.cells[2]);
  });
}

bool is_header(const SampleLine& line, SampleLines below, char separator) {
  if (is_pandas_header(line) || heads_row_names(line, below)) return true;
  if (!has_two_cells(line) || std::any_of(line.cells.begin(), line.cells.end(), is_number))
    return false;
  if (separator == ' ' && !below.empty() &&
      line.cells.size() > std::max<std::size_t>(below.front().cells.size(), 3)) {
    return false;  // a sentence, such as "calls from people to people"
  }
  if (source_and_target(line.cells)) return true;
  if (below.empty() || ids_recur(line, below)) return false;
  const bool heads_row_numbers = line.cells[0].empty() && line.cells.size() > 2;
  return heads_row_numbers || heads_numbers(line, below) ||
         (names_a_node(line.cells[0]) && names_a_node(line.cells[1])) ||
         names_a_numbered_pair(line, below) ||
         (names_a_time(line.cells[0]) && named_ends(line.cells, 0));
}

bool is_title(const SampleLine& line, SampleLines below, const EdgeListLayout& layout) {
  if (!has_two_cells(line)) {
    const auto same = [&](const std::string& id) { return id == line.cells[0]; };
    return !is_number(line.cells[0]) && !any_id(below, same);
  }
  if (has_integer_ids(line) || (is_number(line.cells[0]) && is_number(line.cells[1]))) return false;
  const bool sentence = layout.separator == ' ' && line.cells.size() > layout.usual_cells &&
                        (line.cells.size() > 3 || !is_number(line.cells[2]));
  return sentence || (layout.integer_ids && !ids_recur(line, below) && !is_number(line.cells[0]) &&
                      !is_number(line.cells[1]));
}

class LayoutFinder {
 public:
  LayoutFinder(GraphBuilder& builder, const LineSample& sample)
      : builder_(builder),
        sample_(sample),
        lines_(sample.first_lines()),
        stated_(option_parts(builder.input().columns)),
        layout_{.separator = sample.separator,
                .ids_have_hashes = sample.ids_have_hashes,
                .usual_cells = usual_cell_count(lines_)} {
    layout_.integer_ids = mostly_integer_ids(lines_, layout_);
  }

  EdgeListLayout find() {
    find_first_edge();
    if (layout_.header.empty()) find_header_in_comments();
    layout_.type = column_called(layout_.header, "type");
    if (!stated_.empty()) {
      take_stated_columns();
    } else if (!layout_.header.empty()) {
      choose_ends();
      choose_weight();
    }
    read_konect_banner();
    layout_.integer_ids = mostly_integer_ids(lines_, layout_);
    return layout_;
  }

 private:
  [[nodiscard]] bool has_stated_names(const ColumnNames& cells) const {
    const auto is_name = [](const std::string& part) { return !parse_count(part); };
    const auto is_found = [&](const std::string& part) {
      return !is_name(part) || column_called(cells, part);
    };
    return std::ranges::any_of(stated_, is_name) && std::ranges::all_of(stated_, is_found);
  }

  void take_header(const SampleLine& line, ColumnNames names) {
    layout_.header = std::move(names);
    builder_.note(fmt::format("took line {} as the header: {}", line.number, excerpt(line.text)));
  }

  void find_first_edge() {
    const std::size_t most_skipped = std::min(lines_.size(), most_title_lines);
    std::size_t start = 0;
    bool has_header = false;
    for (; start < most_skipped; ++start) {
      const SampleLine& line = lines_[start];
      const SampleLines below = lines_.subspan(start + 1);
      has_header = has_stated_names(line.cells) || is_header(line, below, layout_.separator);
      const bool header_follows =
          !below.empty() && !has_integer_ids(line) &&
          (source_and_target(below.front().cells) || has_stated_names(below.front().cells));
      if (!header_follows && (has_header || !is_title(line, below, layout_))) break;
      builder_.note_title(line.number, line.text);
    }
    if (start == lines_.size())
      throw bad_file(builder_.path(), "the file holds no edges; each needs a line with two ids");

    const SampleLine& first = lines_[start];
    const SampleLines below = lines_.subspan(start + 1);
    has_header = has_header && start < most_skipped;
    layout_.first_edge_line = first.number + (has_header ? 1 : 0);
    rows_ = has_header ? below : lines_.subspan(start);
    if (has_header) {
      take_header(first, first.cells);
      if (!heads_row_names(first, below)) return;
      layout_.header.emplace(layout_.header.begin());
      builder_.note("took the first column as the rows' names, since the header is one cell short");
    } else if (has_two_cells(first) && !is_number(first.cells[0]) && !below.empty() &&
               !ids_recur(first, below) && stated_.empty()) {
      builder_.note(fmt::format("took line {} as an edge: {}; if it is a header, give {}",
                                first.number, excerpt(first.text),
                                builder_.skip_flag(first.number)));
    }
  }

  // As NumPy and Netzschleuder write it. Its separator need not be that of the rows.
  void find_header_in_comments() {
    for (auto comment = sample_.comments.rbegin(); comment != sample_.comments.rend(); ++comment) {
      const std::size_t start = comment->text.find_first_not_of("#%/");
      if (comment->number > layout_.first_edge_line || start == std::string::npos) continue;
      for (const char separator : cell_separators) {
        ColumnNames names = cells_of(comment->text.substr(start), separator);
        if (names.size() != layout_.usual_cells || std::ranges::any_of(names, is_number)) continue;
        if (has_stated_names(names) || named_ends(names, 0) || column_called(names, "weight") > 1U)
          return take_header(*comment, std::move(names));
      }
    }
  }

  [[nodiscard]] std::size_t stated_column(const std::string& part) const {
    const std::size_t widest = std::max(layout_.header.size(), layout_.usual_cells);
    const auto number = parse_count(part);
    if (number >= 1U && *number <= widest) return *number - 1;
    const auto named = number ? std::nullopt : column_called(layout_.header, part);
    if (named) return *named;
    throw bad_file(builder_.path(),
                   fmt::format("there is no column {}; {}", excerpt(part),
                               number || layout_.header.empty()
                                   ? fmt::format("they are numbered from 1 to {}", widest)
                                   : suggest(part, layout_.header)));
  }

  void take_stated_columns() {
    std::vector<std::size_t> columns(stated_.size());
    std::ranges::transform(stated_, columns.begin(),
                           [this](const std::string& part) { return stated_column(part); });
    if (columns.size() < 2 || columns.size() > 3 ||
        std::set(columns.begin(), columns.end()).size() < columns.size()) {
      throw builder_.input().bad_option("columns", builder_.input().columns,
                                        "SOURCE,TARGET or SOURCE,TARGET,WEIGHT, all different");
    }
    layout_.source = columns[0];
    layout_.target = columns[1];
    layout_.weight = columns.size() == 3 ? columns[2] : column_called(layout_.header, "weight");
    layout_.ends_are_told = true;
  }

  [[nodiscard]] std::size_t first_column() const {
    return layout_.header.size() > 2 && layout_.header[0].empty() ? 1 : 0;  // after row numbers
  }

  void choose_ends() {
    const std::size_t first = first_column();
    const auto ends = named_ends(layout_.header, first);
    std::tie(layout_.source, layout_.target) = ends.value_or(ColumnPair(first, first + 1));
    // Under a header that is a cell short, the names may stand above the wrong columns.
    layout_.ends_are_told = ends && layout_.header.size() >= layout_.usual_cells;
    if (layout_.source == first && layout_.target == first + 1) return;
    builder_.note(fmt::format("took the columns {} and {} as the ends",
                              excerpt(layout_.header[layout_.source]),
                              excerpt(layout_.header[layout_.target])));
  }

  [[nodiscard]] bool holds_numbers(std::size_t column) const {
    return std::ranges::all_of(rows_, [&](const SampleLine& row) {
      return column >= row.cells.size() || row.cells[column].empty() ||
             is_number(row.cells[column]);
    });
  }

  void choose_weight() {
    const ColumnNames& header = layout_.header;
    const std::size_t third = first_column() + 2;
    std::optional<std::size_t>& weight = layout_.weight = weight_column(header);
    if (weight == layout_.source || weight == layout_.target) weight.reset();
    const bool is_named = weight.has_value();
    const bool has_choice = header.size() > third + 1;
    if (!weight && std::max(layout_.source, layout_.target) < third && layout_.type != third &&
        (!has_choice ||
         (holds_numbers(third) && !names_a_time(header[third]) && !names_a_node(header[third])))) {
      weight = third;
    }
    if (!builder_.weighted() || header.size() <= third) return;
    const std::string advice = builder_.input().flag(
        "columns", fmt::format("{},{},COLUMN", layout_.source + 1, layout_.target + 1));
    if (!weight) {
      if (!builder_.sums_repeats())
        builder_.warn("no column is called weight, so every weight is 1; " + advice + " names one");
      return;
    }
    if (lower_case(header[*weight]) == "weight") return;
    const std::string taken = "took the weights from the column " + excerpt(header[*weight]);
    if (is_named || (!has_choice && !names_a_time(header[*weight]))) return builder_.note(taken);
    builder_.warn(taken + "; " + advice + " names another");
  }

  // Such as "% bip unweighted".
  void read_konect_banner() {
    if (sample_.comments.empty() || sample_.comments.front().number > layout_.first_edge_line)
      return;
    std::string_view banner = sample_.comments.front().text;
    if (take_word(banner) != "%") return;
    const std::string_view kind = take_word(banner);
    if (kind != "bip" && kind != "sym" && kind != "asym") return;
    layout_.ends_are_told = true;
    layout_.is_two_mode = kind == "bip" && builder_.input().format.empty();
    if (kind == "sym") layout_.direction = Direction::both_ways;
  }

  GraphBuilder& builder_;
  const LineSample& sample_;
  SampleLines lines_;
  SampleLines rows_;  ///< those of the lines that are edges
  std::vector<std::string> stated_;
  EdgeListLayout layout_;
};

}  // namespace

EdgeListLayout find_edge_list_layout(GraphBuilder& builder, const LineSample& sample,
                                     bool is_two_mode) {
  EdgeListLayout layout = LayoutFinder(builder, sample).find();
  layout.is_two_mode = layout.is_two_mode || is_two_mode;
  return layout;
}

}  // namespace tessera::host
