#include "host/formats/graphs/graph.hpp"

#include <algorithm>
#include <array>

#include "host/base/names.hpp"
#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using GraphParser = void (*)(GraphBuilder&);

struct GraphFormat {
  std::string_view name;
  GraphParser parse;
  bool has_columns = false;
};

constexpr std::array<GraphFormat, 10> graph_formats{{
    {"edge-list", parse_edge_list, true},
    {"two-mode", parse_two_mode_edge_list, true},
    {"adjacency-list", parse_adjacency_list},
    {"sif", parse_sif},
    {"matrix", parse_matrix},
    {"two-mode-matrix", parse_two_mode_matrix},
    {"matrix-market", parse_matrix_market},
    {"graphml", parse_graphml, true},
    {"gml", parse_gml, true},
    {"pajek", parse_pajek},
}};

// By bytes, since XML may be one endless line. Dropping zeros and marks serves for UTF-16 too.
bool is_xml(const std::filesystem::path& path) {
  std::string head = read_head(path, 256);
  std::erase_if(head, [](unsigned char c) { return c <= ' ' || c >= 0x80; });
  return head.starts_with("<?xml") || head.starts_with("<!") || head.starts_with("<graphml") ||
         head.starts_with("<gexf") || head.starts_with("<html");
}

// The first lines that are no comments, in lower case and without spaces.
std::vector<std::string> opening_lines(const InputFile& input) {
  constexpr std::size_t most_lines = 8;
  constexpr std::size_t most_characters = 200;
  LineReader reader(input, graph_file_limit(input.file));
  std::vector<std::string> lines;
  for (std::string_view line; lines.size() < most_lines && reader.next(line);) {
    std::string text = lower_case(trim(line).substr(0, most_characters));
    std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
    const bool banner = text.starts_with("%%matrixmarket") || text.starts_with("%matrixmarket");
    if (banner || (!text.empty() && text.find_first_of("%#") != 0)) lines.push_back(text);
  }
  return lines;
}

std::string told_format(const InputFile& input) {
  if (is_xml(input.file)) return "graphml";
  const std::vector<std::string> lines = opening_lines(input);
  std::string opening;
  for (const std::string& line : lines) {
    if (line.starts_with('%')) return "matrix-market";
    if (line.starts_with("*vertices") || line.starts_with("*network")) return "pajek";
    opening += line;
  }
  const std::size_t list = opening.find("graph[");
  if (list == 0 || (list != std::string::npos &&
                    (opening.starts_with("creator") || opening.starts_with("version")))) {
    return "gml";
  }
  const bool json =
      opening.starts_with("{\"") || opening.starts_with("[{") || opening.starts_with("[[");
  const bool dot = (opening.starts_with("digraph") || opening.starts_with("graph") ||
                    opening.starts_with("strict")) &&
                   lines.front().ends_with('{');
  if (json || dot) {
    throw bad_file(input.file,
                   std::string(json ? "JSON" : "DOT") +
                       " is not read; use an edge list, Matrix Market, GraphML, GML or Pajek");
  }
  return "edge-list";
}

const GraphFormat& format_of(const InputFile& input) {
  const std::string name =
      input.format.empty() ? told_format(input) : lower_case(trim(input.format));
  const auto* const format = std::ranges::find(graph_formats, name, &GraphFormat::name);
  if (format == graph_formats.end()) {
    std::vector<std::string> names;
    for (const GraphFormat& each : graph_formats) names.emplace_back(each.name);
    throw input.bad_option("format", input.format, "one of " + join(names));
  }
  if (input.columns.empty() || format->has_columns) return *format;
  throw bad_file(input.file, "the format " + name + " has no columns to choose");
}

}  // namespace

StatedKeys::StatedKeys(const InputFile& input) {
  const std::vector<std::string> parts = option_parts(input.columns);
  if (parts.size() > 2 || std::ranges::count(parts, "") > 0) {
    throw input.bad_option("columns", input.columns,
                           "the key that names the nodes, or id, and perhaps that of the weights");
  }
  if (!parts.empty()) name = lower_case(parts[0]);
  if (parts.size() == 2) weight = lower_case(parts[1]);
}

bool next_content_line(GraphBuilder& builder, std::string_view& line) {
  LineReader& reader = builder.lines();
  while (reader.next(line)) {
    builder.at_line(reader.number());
    line = trim(line);
    if (!line.empty() && line.front() != '%' && line.front() != '#') return true;
  }
  return false;
}

void add_matrix_entry(GraphBuilder& builder, std::uint64_t row, std::uint64_t column,
                      Direction direction, std::string_view value) {
  const auto number = parse_number(value);
  if (!number) throw builder.error(excerpt(value) + " is not a number");
  if (*number == 0) return;
  builder.add_edge(builder.numbered_node(row), builder.numbered_node(column), direction, value);
}

Graph read_graph(const InputFile& input, std::uint32_t flags) {
  GraphBuilder builder(input, flags);
  format_of(input).parse(builder);
  return builder.finish();
}

}  // namespace tessera::host
