#include "host/formats/graphs/edge_list_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::size_t lines_to_sample = 500;
constexpr std::size_t bytes_to_sample = std::size_t{1} << 20;

constexpr std::string_view source_names =
    " source src from fromnode fromnodeid fromid sourceid sourcenode startnode origin sender ego ";
constexpr std::string_view target_names =
    " target tgt dst dest to tonode tonodeid toid targetid targetnode endnode destination receiver "
    "recipient alter ";
// What people call the two columns when neither is a source or a target.
constexpr std::string_view end_names =
    " node vertex id name person people user userid member individual friend contact partner "
    "neighbor neighbour peer follower followee followed following caller callee parent child head "
    "tail start end first second left right infector infectee case index indexcase patient citing "
    "cited author coauthor actor student teacher employee manager buyer seller donor predator prey "
    "host regulator who whom personid friendid contactid nodeid other ";
constexpr std::string_view weight_names =
    " weight weights edgeweight wt w value count strength contacts ";

struct SampleLine {
  std::uint64_t number = 0;
  std::string text;
  std::vector<std::string> cells;
};

struct Sample {
  std::vector<SampleLine> lines;
  std::optional<char> separator;  ///< if the file gives it away
};

Sample take_sample(const std::filesystem::path& path) {
  Sample sample;
  LineReader reader(path, graph_file_limit(path));
  std::size_t bytes = 0;
  for (std::string_view text;
       sample.lines.size() < lines_to_sample && bytes < bytes_to_sample && reader.next(text);) {
    const EdgeLine line(text);
    if (reader.number() == 1 && (sample.separator = announced_separator(text))) continue;
    if (trim(line.cells).empty()) continue;
    if (!line.attributes.empty()) {
      const char before = line.cells.data()[line.cells.size()];
      if (before != ' ' || trim(line.cells).back() != ',') sample.separator = before;
    }
    sample.lines.push_back({reader.number(), std::string(line.cells.substr(0, bytes_to_sample))});
    bytes += text.size();
  }
  return sample;
}

void split_sample(std::vector<SampleLine>& lines, char separator) {
  CellSplitter splitter(separator);
  for (SampleLine& line : lines) {
    splitter.split(line.text);
    line.cells.assign(splitter.cells().begin(), splitter.cells().end());
  }
}

bool is_number(const std::string& cell) {
  return parse_number(cell, DecimalMark::point_or_comma).has_value();
}
bool has_two_cells(const SampleLine& line) { return line.cells.size() >= 2; }
bool has_integer_ids(const SampleLine& line) {
  return has_two_cells(line) && is_integer_id(line.cells[0]) && is_integer_id(line.cells[1]);
}

// The one that gives most pairs of integers; else, as names hold spaces, any other that splits half
// the lines.
char guess_edge_separator(std::vector<SampleLine>& lines) {
  char best = ' ';
  std::pair<std::ptrdiff_t, std::ptrdiff_t> best_score{0, 0};
  for (const char separator : cell_separators) {
    split_sample(lines, separator);
    const auto integers = std::count_if(lines.begin(), lines.end(), has_integer_ids);
    const auto pairs = std::count_if(lines.begin(), lines.end(), has_two_cells);
    const std::pair score{integers * 3 >= std::ssize(lines) ? integers : 0,
                          separator != ' ' && pairs * 2 >= std::ssize(lines) ? pairs : 0};
    if (score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

std::size_t usual_cell_count(std::span<const SampleLine> lines) {
  std::map<std::size_t, std::size_t> lines_with;
  std::size_t usual = 2;
  for (const SampleLine& line : lines) {
    if (has_two_cells(line) && ++lines_with[line.cells.size()] >= lines_with[usual])
      usual = line.cells.size();
  }
  return usual;
}

// From the first pair of integers on, which comes early.
bool mostly_integer_ids(std::span<const SampleLine> lines) {
  const auto first = std::find_if(lines.begin(), lines.end(), has_integer_ids);
  const std::ptrdiff_t rest = lines.end() - first;
  return rest * 3 >= std::ssize(lines) &&
         std::count_if(first, lines.end(), has_integer_ids) * 10 >= rest * 9;
}

std::optional<std::size_t> column_named(const std::vector<std::string>& cells,
                                        std::string_view names) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::string name = lower_case(cells[i]);
    std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
    if (names.find(" " + name + " ") != std::string_view::npos) return i;
  }
  return std::nullopt;
}

bool names_both_ends(const SampleLine& line) {
  return column_named(line.cells, source_names) && column_named(line.cells, target_names);
}

bool names_kinds_of_node(const SampleLine& line) {
  return std::all_of(line.cells.begin(), line.cells.begin() + 2, [](const std::string& cell) {
    return column_named({cell}, end_names) || column_named({cell}, source_names) ||
           column_named({cell}, target_names);
  });
}

bool any_id(std::span<const SampleLine> lines, const auto& test) {
  return std::any_of(lines.begin(), lines.end(), [&](const SampleLine& line) {
    return has_two_cells(line) && (test(line.cells[0]) || test(line.cells[1]));
  });
}

bool ids_recur(const SampleLine& line, std::span<const SampleLine> below) {
  return any_id(below,
                [&](const std::string& id) { return id == line.cells[0] || id == line.cells[1]; });
}

// Such as gene1, gene2 or person_a, person_b, unless the ids below are built the same way.
bool names_a_numbered_pair(const SampleLine& line, std::span<const SampleLine> below) {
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
bool heads_numbers(const SampleLine& line, std::span<const SampleLine> below) {
  if (below.front().cells.size() != line.cells.size()) return false;
  for (std::size_t i = 0; i < line.cells.size(); ++i) {
    const auto numbers = std::count_if(below.begin(), below.end(), [i](const SampleLine& other) {
      return i < other.cells.size() && is_number(other.cells[i]);
    });
    if (numbers * 10 >= std::ssize(below) * 9) return true;
  }
  return false;
}

bool is_header(const SampleLine& line, std::span<const SampleLine> below, char separator) {
  if (!has_two_cells(line) || std::any_of(line.cells.begin(), line.cells.end(), is_number))
    return false;
  if (separator == ' ' && !below.empty() &&
      line.cells.size() > std::max<std::size_t>(below.front().cells.size(), 3)) {
    return false;  // a sentence, such as "calls from people to people"
  }
  if (names_both_ends(line)) return true;
  if (below.empty() || ids_recur(line, below)) return false;
  return heads_numbers(line, below) || names_kinds_of_node(line) ||
         names_a_numbered_pair(line, below);
}

bool is_title(const SampleLine& line, std::span<const SampleLine> below,
              const EdgeListLayout& layout) {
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

void choose_columns(GraphBuilder& builder, EdgeListLayout& layout) {
  const std::vector<std::string>& header = layout.header;
  const auto source = column_named(header, source_names);
  const auto target = column_named(header, target_names);
  const std::size_t first = header.size() > 2 && header[0].empty() ? 1 : 0;  // row numbers
  layout.source = source && target ? *source : first;
  layout.target = source && target ? *target : first + 1;
  layout.weight = column_named(header, " weight ");
  if (!layout.weight) layout.weight = column_named(header, weight_names);
  if (layout.weight == layout.source || layout.weight == layout.target) layout.weight.reset();
  if (!layout.weight && layout.target == first + 1 && layout.source == first &&
      header.size() <= first + 3) {
    layout.weight = first + 2;
  }
  if (builder.weighted() && layout.weight && *layout.weight < header.size() &&
      lower_case(header[*layout.weight]) != "weight") {
    builder.note("took the weights from the column " + excerpt(header[*layout.weight]));
  }
}

}  // namespace

EdgeLine::EdgeLine(std::string_view line) : cells(line) {
  const std::string_view content = trim(line);
  if (content.empty()) return;
  has_comment = content.front() == '#' || content.front() == '%' || content.starts_with("//");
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
  } else if (const std::size_t mark = line.find('#'); mark != std::string_view::npos) {
    // Elsewhere, as in "Room #2" or between quotes, the sign is part of an id.
    const std::string_view before = trim(line.substr(0, mark));
    has_comment = (line[mark - 1] == ' ' || line[mark - 1] == '\t') &&
                  before.find_first_of(" \t,;|") != std::string_view::npos &&
                  std::count(before.begin(), before.end(), '"') % 2 == 0 &&
                  (is_digit(before.back()) || line.substr(mark).starts_with("# "));
    if (has_comment) cells = before;
  }
}

EdgeListLayout find_edge_list_layout(GraphBuilder& builder) {
  Sample sample = take_sample(builder.path());
  std::vector<SampleLine>& lines = sample.lines;
  EdgeListLayout layout;
  layout.separator = sample.separator ? *sample.separator : guess_edge_separator(lines);
  split_sample(lines, layout.separator);
  std::erase_if(lines, [](const SampleLine& line) { return line.cells.empty(); });
  layout.usual_cells = usual_cell_count(lines);
  layout.integer_ids = mostly_integer_ids(lines);

  const auto below = [&](std::size_t i) {
    return std::span<const SampleLine>(lines).subspan(i + 1);
  };
  const std::size_t most_skipped = std::min(lines.size(), most_title_lines);
  std::size_t start = 0;
  bool has_header = false;
  for (; start < most_skipped; ++start) {
    const SampleLine& line = lines[start];
    has_header = is_header(line, below(start), layout.separator);
    const bool header_follows =
        start + 1 < lines.size() && !has_integer_ids(line) && names_both_ends(lines[start + 1]);
    if (!header_follows && (has_header || !is_title(line, below(start), layout))) break;
    builder.note_title(line.number, line.text);
  }
  if (start == lines.size())
    throw bad_file(builder.path(), "the file holds no edges; each needs a line with two ids");

  const SampleLine& first = lines[start];
  has_header = has_header && start < most_skipped;
  layout.first_edge_line = first.number + (has_header ? 1 : 0);
  if (has_header) {
    layout.header = first.cells;
    builder.note(fmt::format("took line {} as the header: {}", first.number, excerpt(first.text)));
    choose_columns(builder, layout);
  } else if (has_two_cells(first) && !is_number(first.cells[0]) && lines.size() > start + 1 &&
             !ids_recur(first, below(start))) {
    builder.note(fmt::format("took line {} as an edge: {}; if it is a header, put # before it",
                             first.number, excerpt(first.text)));
  }
  return layout;
}

}  // namespace tessera::host
