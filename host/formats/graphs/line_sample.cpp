#include "host/formats/graphs/line_sample.hpp"

#include <algorithm>

#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::size_t lines_to_guess_from = 500;
constexpr std::size_t lines_to_sample = 20000;
constexpr std::size_t bytes_to_sample = std::size_t{1} << 20;

// The one that gives most pairs of integers; else, as names hold spaces, any other that splits half
// the lines.
char guess_edge_separator(SampleLines lines) {
  char best = ' ';
  std::pair<std::ptrdiff_t, std::ptrdiff_t> best_score{0, 0};
  for (const char separator : cell_separators) {
    std::ptrdiff_t integers = 0;
    std::ptrdiff_t pairs = 0;
    for (const SampleLine& line : lines) {
      const SampleLine split{.cells = cells_of(line.text, separator)};
      if (has_integer_ids(split)) ++integers;
      if (split.cells.size() >= 2) ++pairs;
    }
    const std::pair score{integers * 3 >= std::ssize(lines) ? integers : 0,
                          separator != ' ' && pairs * 2 >= std::ssize(lines) ? pairs : 0};
    if (score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

}  // namespace

bool is_hashtag(std::string_view text) {
  return text.size() > 1 && text[0] == '#' && text.find_first_of("# \t", 1) != 1;
}

bool is_number(std::string_view cell) {
  return parse_number(cell, DecimalMark::point_or_comma).has_value();
}

std::vector<std::string> cells_of(std::string_view text, char separator) {
  CellSplitter splitter(separator);
  splitter.split(text);
  return {splitter.cells().begin(), splitter.cells().end()};
}

bool has_integer_ids(const SampleLine& line, std::size_t source, std::size_t target) {
  return line.cells.size() > std::max(source, target) && is_integer_id(line.cells[source]) &&
         is_integer_id(line.cells[target]);
}

EdgeLine::EdgeLine(std::string_view line, bool ids_have_hashes) : cells(line) {
  const std::string_view content = trim(line);
  if (content.empty()) return;
  const bool starts_with_id = ids_have_hashes && is_hashtag(content);
  has_comment = (content.front() == '#' && !starts_with_id) || content.front() == '%' ||
                content.starts_with("//");
  if (has_comment) {
    cells = {};
  } else if (content.back() == '}') {
    const std::size_t open = std::min({line.find("{'"), line.find("{\""), line.find("{}")});
    if (open == 0 || open == std::string_view::npos ||
        std::find(cell_separators.begin(), cell_separators.end(), line[open - 1]) ==
            cell_separators.end()) {
      return;
    }
    cells = line.substr(0, open - 1);
    attributes = line.substr(open);
  } else if (const std::size_t mark = line.find(ids_have_hashes ? "# " : "#");
             mark != std::string_view::npos) {
    // Elsewhere, as in "Room #2" or between quotes, the sign is part of an id.
    const std::string_view before = trim(line.substr(0, mark));
    has_comment = mark > 0 && (line[mark - 1] == ' ' || line[mark - 1] == '\t') &&
                  before.find_first_of(" \t,;|") != std::string_view::npos &&
                  std::count(before.begin(), before.end(), '"') % 2 == 0 &&
                  (is_digit(before.back()) || line.substr(mark).starts_with("# "));
    if (has_comment) cells = before;
  }
}

LineSample::LineSample(const GraphBuilder& builder) {
  take(builder);
  ids_have_hashes = shows_hashtags();
  if (ids_have_hashes) take(builder);
}

SampleLines LineSample::first_lines() const {
  return SampleLines(lines).first(std::min(lines.size(), lines_to_guess_from));
}

void LineSample::take(const GraphBuilder& builder) {
  lines.clear();
  comments.clear();
  std::optional<char> given_away;
  LineReader reader(builder.input(), graph_file_limit(builder.path()));
  for (std::size_t bytes = 0; lines.size() < lines_to_sample && bytes < bytes_to_sample;) {
    std::string_view text;
    if ((is_whole = !reader.next(text))) break;
    const EdgeLine line(text, ids_have_hashes);
    if (reader.number() == 1 && (given_away = announced_separator(text))) continue;
    if (trim(line.cells).empty()) {
      if (line.has_comment && comments.size() < lines_to_guess_from)
        comments.push_back({reader.number(), std::string(trim(text).substr(0, longest_id))});
      continue;
    }
    if (!line.attributes.empty()) {
      const char before = line.cells.data()[line.cells.size()];
      if (before != ' ' || trim(line.cells).back() != ',') given_away = before;
    }
    lines.push_back({reader.number(), std::string(line.cells.substr(0, bytes_to_sample))});
    bytes += text.size();
  }
  separator = given_away ? *given_away : guess_edge_separator(first_lines());
  for (SampleLine& line : lines) line.cells = cells_of(line.text, separator);
  std::erase_if(lines, [](const SampleLine& line) { return line.cells.empty(); });
}

// In the second column, a hashtag cannot begin a comment.
bool LineSample::shows_hashtags() const {
  const auto has_one_second = [](const std::vector<std::string>& cells) {
    return cells.size() > 1 && is_hashtag(cells[1]);
  };
  const auto joins_two = [&](const SampleLine& comment) {
    return !lines.empty() && comment.number > lines.front().number && is_hashtag(comment.text) &&
           has_one_second(cells_of(comment.text, separator));
  };
  return std::ranges::any_of(lines, has_one_second, &SampleLine::cells) ||
         std::ranges::any_of(comments, joins_two);
}

}  // namespace tessera::host
