#include "host/formats/graphs/graph.hpp"

#include <algorithm>

#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using GraphParser = void (*)(GraphBuilder&);

// By bytes, since XML may be one endless line. Dropping zeros and marks serves for UTF-16 too.
bool is_xml(const std::filesystem::path& path) {
  std::string head = read_head(path, 256);
  std::erase_if(head, [](unsigned char c) { return c <= ' ' || c >= 0x80; });
  return head.starts_with("<?xml") || head.starts_with("<!") || head.starts_with("<graphml") ||
         head.starts_with("<gexf") || head.starts_with("<html");
}

// The first lines that are no comments, in lower case and without spaces.
std::vector<std::string> opening_lines(const std::filesystem::path& path) {
  constexpr std::size_t most_lines = 8;
  constexpr std::size_t most_characters = 200;
  LineReader reader(path, graph_file_limit(path));
  std::vector<std::string> lines;
  for (std::string_view line; lines.size() < most_lines && reader.next(line);) {
    std::string text = lower_case(trim(line).substr(0, most_characters));
    std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
    const bool banner = text.starts_with("%%matrixmarket") || text.starts_with("%matrixmarket");
    if (banner || (!text.empty() && text.find_first_of("%#") != 0)) lines.push_back(text);
  }
  return lines;
}

GraphParser parser_for(const std::filesystem::path& path) {
  if (is_xml(path)) return parse_graphml;
  const std::vector<std::string> lines = opening_lines(path);
  std::string opening;
  for (const std::string& line : lines) {
    if (line.starts_with('%')) return parse_matrix_market;
    if (line.starts_with("*vertices") || line.starts_with("*network")) return parse_pajek;
    opening += line;
  }
  const std::size_t list = opening.find("graph[");
  if (list == 0 || (list != std::string::npos &&
                    (opening.starts_with("creator") || opening.starts_with("version")))) {
    return parse_gml;
  }
  const bool json =
      opening.starts_with("{\"") || opening.starts_with("[{") || opening.starts_with("[[");
  const bool dot = (opening.starts_with("digraph") || opening.starts_with("graph") ||
                    opening.starts_with("strict")) &&
                   lines.front().ends_with('{');
  if (json || dot) {
    throw bad_file(path,
                   std::string(json ? "JSON" : "DOT") +
                       " is not read; use an edge list, Matrix Market, GraphML, GML or Pajek");
  }
  return parse_edge_list;
}

}  // namespace

bool next_content_line(LineReader& reader, GraphBuilder& builder, std::string_view& line) {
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

Graph read_graph(const std::filesystem::path& path, std::uint32_t flags) {
  GraphBuilder builder(path, flags);
  parser_for(path)(builder);
  return builder.finish();
}

}  // namespace tessera::host
