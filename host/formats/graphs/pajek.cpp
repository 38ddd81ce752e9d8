#include <fmt/core.h>

#include "host/base/names.hpp"
#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

class PajekParser {
 public:
  explicit PajekParser(GraphBuilder& builder)
      : builder_(builder), reader_(builder.path(), graph_file_limit(builder.path())) {}

  void parse() {
    for (std::string_view line; next_content_line(reader_, builder_, line);) {
      if (!line.starts_with('*')) {
        read_line(line);
      } else if (!begin_section(line)) {
        builder_.note(
            fmt::format("skipped all from line {} on, which is not part of the first network",
                        reader_.number()));
        break;
      }
    }
    end_section();
  }

 private:
  enum class Section { none, vertices, pairs, lists, matrix };

  // False where a project file goes on to other things.
  bool begin_section(std::string_view line) {
    end_section();
    line.remove_prefix(1);
    const std::string name = lower_case(take_word(line));
    direction_ = name.starts_with("edges") ? Direction::both_ways
                 : name == "matrix"        ? Direction::unstated
                                           : Direction::one_way;
    if (name == "network" || name == "vertices") {
      if (section_ != Section::none) return false;
      if (name == "vertices") begin_vertices(take_word(line));
      return true;
    }
    if (name == "partition" || name == "vector" || name == "permutation" || name == "cluster")
      return false;
    if (section_ == Section::none) throw builder_.error("*Vertices must come first");
    if (name == "edges" || name == "arcs") {
      section_ = Section::pairs;
    } else if (name == "edgeslist" || name == "arcslist") {
      section_ = Section::lists;
    } else if (name == "matrix") {
      section_ = Section::matrix;
      matrix_entries_ = 0;
    } else {
      throw builder_.error(
          fmt::format("unknown section {}; {}", excerpt(name),
                      suggest(name, {"edges", "arcs", "edgeslist", "arcslist", "matrix"})));
    }
    return true;
  }

  void begin_vertices(std::string_view count_text) {
    const auto count = parse_count(count_text);
    if (!count) throw builder_.error("*Vertices needs their number, not " + excerpt(count_text));
    size_ = *count;
    builder_.claim_numbered_nodes(size_);
    section_ = Section::vertices;
  }

  void end_section() const {
    if (section_ != Section::matrix || matrix_entries_ == size_ * size_) return;
    throw builder_.error(fmt::format("the matrix ends after {} of its {} x {} entries",
                                     matrix_entries_, size_, size_));
  }

  void read_line(std::string_view line) {
    switch (section_) {
      case Section::none:
        if (++title_lines_ > most_title_lines) throw builder_.error("*Vertices must come first");
        return builder_.note_title(reader_.number(), line);
      case Section::vertices:
        return read_vertex(line);
      case Section::pairs:
        return read_pair(line);
      case Section::lists:
        return read_list(line);
      case Section::matrix:
        return read_matrix_row(line);
    }
  }

  // After the label come coordinates and a shape, which are for drawing.
  void read_vertex(std::string_view line) {
    if (!splitter_.split(line) || splitter_.cells().empty())
      throw builder_.error("a quote opens here and never closes");
    const auto& cells = splitter_.cells();
    const std::uint32_t known = builder_.node_count();
    const std::uint32_t node = builder_.numbered_node(cells[0]);
    if (node != known) throw builder_.error(fmt::format("vertex {} is listed twice", cells[0]));
    if (cells.size() > 1) builder_.label_node(node, cells[1]);
  }

  // A weight may follow, and then pairs such as "c Blue".
  void read_pair(std::string_view line) {
    const std::uint32_t source = builder_.numbered_node(take_word(line));
    if (line.empty()) throw builder_.error("an edge needs two vertices");
    const std::uint32_t target = builder_.numbered_node(take_word(line));
    const std::string_view third = take_word(line);
    const bool is_weight = line.empty() || parse_number(third, DecimalMark::point_or_comma);
    builder_.add_edge(source, target, direction_, is_weight ? third : "");
  }

  void read_list(std::string_view line) {
    const std::uint32_t source = builder_.numbered_node(take_word(line));
    while (!line.empty())
      builder_.add_edge(source, builder_.numbered_node(take_word(line)), direction_, "");
  }

  void read_matrix_row(std::string_view line) {
    for (; !line.empty(); ++matrix_entries_) {
      if (matrix_entries_ == size_ * size_) {
        throw builder_.error(fmt::format("the matrix has more than {} x {} entries", size_, size_));
      }
      add_matrix_entry(builder_, matrix_entries_ / size_ + 1, matrix_entries_ % size_ + 1,
                       direction_, take_word(line));
    }
  }

  GraphBuilder& builder_;
  LineReader reader_;
  CellSplitter splitter_{' '};
  Section section_ = Section::none;
  Direction direction_ = Direction::unstated;
  std::size_t title_lines_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t matrix_entries_ = 0;
};

}  // namespace

void parse_pajek(GraphBuilder& builder) { PajekParser(builder).parse(); }

}  // namespace tessera::host
