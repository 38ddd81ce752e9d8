#include "host/formats/text/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "host/base/memory.hpp"
#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::uint64_t large_table_limit = std::uint64_t{1} << 30;
constexpr std::uint64_t bytes_for_a_cell = 160;
constexpr std::size_t most_lines_in_a_cell = 100;
constexpr std::size_t rows_to_guess_from = 1000;

std::size_t cell_limit(TableRules rules) {
  return std::size_t{1} << (rules.may_be_large ? 30 : 22);
}

struct TableRow {
  std::uint64_t line = 0;
  std::vector<std::string> cells;
  bool open_quote = false;
  bool ends_in_separator = false;
};

struct SplitTable {
  char separator = ',';
  std::vector<TableRow> rows;
  TableRow commented_header;  ///< the comment just above the first row, as NumPy writes headers
  std::size_t usual_width = 0;
  std::size_t rows_of_usual_width = 0;
};

void find_usual_width(SplitTable& table) {
  std::map<std::size_t, std::size_t> rows_of_width;
  for (const TableRow& row : table.rows) ++rows_of_width[row.cells.size()];
  for (const auto& [width, count] : rows_of_width) {
    // Titles and footers have one cell, and may outnumber the rows of a short table.
    if (count >= table.rows_of_usual_width || (table.usual_width == 1 && count > 1)) {
      table.usual_width = width;
      table.rows_of_usual_width = count;
    }
  }
}

SplitTable split_table(std::string_view text, char separator, std::size_t most_rows,
                       TableRules rules) {
  SplitTable table{separator};
  CellSplitter splitter(separator);
  std::uint64_t line = 0;
  std::size_t cell_count = 0;
  while (!text.empty() && table.rows.size() < most_rows && cell_count <= cell_limit(rules)) {
    TableRow row{++line};
    std::size_t end = text.find('\n');
    const std::string_view first_line = text.substr(0, end);
    if (trim(first_line).starts_with(rules.ids_have_hashes && !table.rows.empty() ? "# " : "#")) {
      if (table.rows.empty() && splitter.split(trim(first_line).substr(1))) {
        table.commented_header = {line, {splitter.cells().begin(), splitter.cells().end()}};
      }
    } else if (!announced_separator(first_line)) {
      for (; !row.open_quote && !splitter.split(text.substr(0, end)); ++line) {
        row.open_quote = end + 1 == text.size() || line - row.line == most_lines_in_a_cell;
        if (!row.open_quote) end = text.find('\n', end + 1);
      }
      row.cells.assign(splitter.cells().begin(), splitter.cells().end());
      row.ends_in_separator =
          first_line.substr(0, first_line.find_last_not_of(' ') + 1).ends_with(separator);
      cell_count += row.cells.size();
      if (!row.cells.empty() || row.open_quote) table.rows.push_back(std::move(row));
    }
    text.remove_prefix(end + 1);
  }
  find_usual_width(table);
  return table;
}

char guess_table_separator(std::string_view text, TableRules rules) {
  if (const auto announced = announced_separator(text.substr(0, text.find('\n')))) {
    return *announced;
  }
  char best = ',';
  std::size_t best_score = 0;
  for (const char separator : cell_separators) {
    if (separator == ' ' && best_score > 1) break;
    const SplitTable table = split_table(text, separator, rows_to_guess_from, rules);
    const auto score = static_cast<std::size_t>(
        std::count_if(table.rows.begin(), table.rows.end(),
                      [](const auto& row) { return row.cells.size() > 1; }));
    // Spaces occur in text, so they separate cells only where all but a title or two agree.
    const bool plausible = separator != ' ' || table.rows_of_usual_width * 2 > table.rows.size();
    if (plausible && table.usual_width > 1 && score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

bool begins_with_number(const TableRow& row) {
  const auto first = std::find_if(row.cells.begin(), row.cells.end(),
                                  [](const std::string& cell) { return !cell.empty(); });
  return first != row.cells.end() && parse_number(*first, DecimalMark::point_or_comma);
}

std::vector<std::string> column_names(const TableRow& row, TableRules rules) {
  if (rules.keeps_case) return row.cells;
  std::vector<std::string> names;
  names.reserve(row.cells.size());
  for (const std::string& cell : row.cells) names.push_back(lower_case(cell));
  return names;
}

// Removes the header and all above it from the rows.
TableRow take_header(const std::filesystem::path& path, SplitTable& split, Table& table) {
  auto row = split.rows.begin();
  for (; row->cells.size() < split.usual_width && !begins_with_number(*row); ++row) {
    // A header that is narrower than its rows is still the header, if data follows it.
    if (row->cells.size() > 1 && begins_with_number(*(row + 1))) break;
    table.remarks.notes.push_back(
        fmt::format("skipped line {} as a title: {}", row->line, excerpt(row->cells.front())));
  }
  const bool is_data = begins_with_number(*row);
  if (is_data && split.commented_header.cells.size() != split.usual_width) {
    throw bad_line(path, row->line, "the table needs a header that names its columns above this");
  }
  TableRow header = is_data ? split.commented_header : *row;
  split.rows.erase(split.rows.begin(), is_data ? row : row + 1);
  return header;
}

void require_distinct_columns(const std::filesystem::path& path, std::uint64_t line,
                              const std::vector<std::string>& columns) {
  std::set<std::string_view> seen;
  for (const std::string& name : columns) {
    if (!name.empty() && !seen.insert(name).second) {
      throw bad_line(path, line, fmt::format("two columns are named {}", excerpt(name)));
    }
  }
}

void drop_footers(std::vector<TableRow>& rows, TableRules rules, Table& table) {
  while (table.columns.size() > 1 && rows.size() > 1 && rows.back().cells.size() == 1 &&
         !is_digit(rows.back().cells.front().front()) &&
         !(rules.rows_have_names && rows.back().ends_in_separator)) {
    table.remarks.notes.push_back(fmt::format("skipped line {} as a footer: {}", rows.back().line,
                                              excerpt(rows.back().cells.front())));
    rows.pop_back();
  }
}

void append_row(const std::filesystem::path& path, TableRow& row, char separator, Table& table) {
  if (row.cells.size() > table.columns.size()) {
    throw bad_line(path, row.line,
                   fmt::format("{} cells, but the header names {}; put quotes around a cell that "
                               "holds the separator",
                               row.cells.size(), counted(table.columns.size(), "column")));
  }
  row.cells.resize(table.columns.size());
  for (std::string& cell : row.cells) {
    table.numbers.push_back(parse_cell_number(cell, separator).value_or(std::nan("")));
    table.cells.push_back(std::move(cell));
  }
  table.lines.push_back(row.line);
}

void require_one_decimal_mark(const std::filesystem::path& path, const Table& table) {
  DecimalMarks marks;
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell) {
    if (std::isnan(table.numbers[cell])) continue;
    if (const auto doubt = marks.doubt_after(table.cells[cell])) {
      throw bad_line(path, table.lines[cell / table.columns.size()], *doubt);
    }
  }
}

}  // namespace

Table read_table(const InputFile& input, TableRules rules) {
  const std::filesystem::path& path = input.file;
  LineReader reader(input, rules.may_be_large ? large_table_limit : small_text_limit);
  const std::string text = reader.rest();
  const char separator = guess_table_separator(text, rules);
  const auto ends_a_cell = [separator](char c) { return c == separator || c == '\n'; };
  if (rules.may_be_large)
    require_memory(bytes_for_a_cell * std::ranges::count_if(text, ends_a_cell), path.string());
  SplitTable split = split_table(text, separator, std::numeric_limits<std::size_t>::max(), rules);
  if (split.rows.empty()) throw bad_file(path, "the table is empty");
  std::size_t widest = 0;
  for (const TableRow& row : split.rows) {
    if (row.open_quote) throw bad_line(path, row.line, "a quote opens here and never closes");
    widest = std::max(widest, row.cells.size());
  }
  const std::size_t cells =
      std::max(widest, split.commented_header.cells.size()) * split.rows.size();
  if (cells > cell_limit(rules))
    throw bad_file(path, fmt::format("the table has more than {} cells", cell_limit(rules)));
  if (rules.may_be_large) require_memory(bytes_for_a_cell / 2 * cells, path.string());

  Table table{.remarks = reader.remarks()};
  const TableRow header = take_header(path, split, table);
  table.columns = column_names(header, rules);
  require_distinct_columns(path, header.line, table.columns);
  drop_footers(split.rows, rules, table);
  for (TableRow& row : split.rows) {
    if (column_names(row, rules) == table.columns) {
      table.remarks.notes.push_back(
          fmt::format("skipped line {}, which repeats the header", row.line));
    } else {
      append_row(path, row, split.separator, table);
    }
  }
  require_one_decimal_mark(path, table);
  return table;
}

TableView::TableView(const Table& table) {
  for (const std::string& column : table.columns) columns_.push_back(column.c_str());
  for (const std::string& cell : table.cells) cells_.push_back(cell.c_str());
  abi_ = {sizeof(tessera_table), 0,
          columns_.size(),       table.lines.size(),
          columns_.data(),       cells_.data(),
          table.numbers.data(),  table.lines.data()};
}

}  // namespace tessera::host
