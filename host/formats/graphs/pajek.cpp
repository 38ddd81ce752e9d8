#include <fmt/format.h>

#include <set>

#include "host/base/names.hpp"
#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

class PajekParser {
 public:
  explicit PajekParser(GraphBuilder& builder) : builder_(builder), reader_(builder.lines()) {}

  void parse() {
    for (std::string_view line; next_content_line(builder_, line);) {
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
    if (relations_.size() > 1)
      builder_.note(fmt::format("joined its {} relations into one network", relations_.size()));
  }

 private:
  enum class Section { none, other_object, vertices, pairs, lists, matrix };

  // False where a project file goes on to other things.
  bool begin_section(std::string_view line) {
    end_section();
    line.remove_prefix(1);
    std::string_view after_colon =
        line.find(':') == std::string_view::npos ? "" : line.substr(line.find(':') + 1);
    std::string name = lower_case(take_word(line));
    name = name.substr(0, name.find(':'));
    direction_ = name.starts_with("edges") ? Direction::both_ways
                 : name == "matrix"        ? Direction::unstated
                                           : Direction::one_way;
    const bool is_other_object = name == "partition" || name == "vector" || name == "permutation" ||
                                 name == "cluster" || name == "hierarchy";
    const bool has_begun = section_ != Section::none && section_ != Section::other_object;
    if (is_other_object || name == "network" || name == "vertices") {
      if (has_begun) return false;
      if (name != "vertices") section_ = is_other_object ? Section::other_object : Section::none;
      if (is_other_object)
        builder_.note(fmt::format("skipped the {} at line {}", name, reader_.number()));
      if (name == "vertices" && section_ == Section::none) begin_vertices(line);
      return true;
    }
    if (!has_begun) throw builder_.error("*Vertices must come first");
    note_relation(take_word(after_colon));
    if (name == "edges" || name == "arcs") {
      section_ = Section::pairs;
    } else if (name == "edgeslist" || name == "arcslist") {
      section_ = Section::lists;
    } else if (name == "matrix") {
      section_ = Section::matrix;
      matrix_entries_ = 0;
      matrix_rows_ = size_;
      matrix_columns_ = size_;
    } else {
      throw builder_.error(
          fmt::format("unknown section {}; {}", excerpt(name),
                      suggest(name, {"edges", "arcs", "edgeslist", "arcslist", "matrix"})));
    }
    return true;
  }

  void note_relation(std::string_view number) {
    if (const auto relation = parse_count(number)) relations_.insert(*relation);
  }

  // A second number counts the vertices of the first of two modes.
  void begin_vertices(std::string_view line) {
    const std::string_view count_text = take_word(line);
    const auto count = parse_count(count_text);
    if (!count) throw builder_.error("*Vertices needs their number, not " + excerpt(count_text));
    size_ = *count;
    first_mode_ = parse_count(take_word(line)).value_or(0);
    if (first_mode_ >= size_) first_mode_ = 0;
    builder_.claim_numbered_nodes(size_);
    section_ = Section::vertices;
  }

  void end_section() const {
    if (section_ != Section::matrix || matrix_entries_ == matrix_rows_ * matrix_columns_) return;
    throw builder_.error(fmt::format("the matrix ends after {} of its {} x {} entries",
                                     matrix_entries_, matrix_rows_, matrix_columns_));
  }

  void read_line(std::string_view line) {
    switch (section_) {
      case Section::none:
        if (++title_lines_ > most_title_lines) throw builder_.error("*Vertices must come first");
        return builder_.note_title(reader_.number(), line);
      case Section::other_object:
        return;
      case Section::vertices:
        return read_vertex(line);
      case Section::pairs:
        return read_pair(without_relation(line));
      case Section::lists:
        return read_list(without_relation(line));
      case Section::matrix:
        return read_matrix_row(line);
    }
  }

  // As in "2: 1 3", an edge from 1 to 3 in relation 2.
  std::string_view without_relation(std::string_view line) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos || !parse_count(trim(line.substr(0, colon)))) return line;
    note_relation(trim(line.substr(0, colon)));
    return trim(line.substr(colon + 1));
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

  // A weight may follow, and then times such as [1-5] or pairs such as "c Blue".
  void read_pair(std::string_view line) {
    const std::uint32_t source = builder_.numbered_node(take_word(line));
    if (line.empty()) throw builder_.error("an edge needs two vertices");
    const std::uint32_t target = builder_.numbered_node(take_word(line));
    const std::string_view third = take_word(line);
    const bool is_weight = (line.empty() && !third.starts_with('[')) ||
                           parse_number(third, DecimalMark::point_or_comma);
    builder_.add_edge(source, target, direction_, is_weight ? third : "");
  }

  void read_list(std::string_view line) {
    const std::uint32_t source = builder_.numbered_node(take_word(line));
    while (!line.empty())
      builder_.add_edge(source, builder_.numbered_node(take_word(line)), direction_, "");
  }

  void read_matrix_row(std::string_view line) {
    // Two modes are the rows and the columns, unless the first row is as wide as both.
    if (matrix_entries_ == 0 && first_mode_ > 0 && cells_of(line, ' ').size() != size_) {
      matrix_rows_ = first_mode_;
      matrix_columns_ = size_ - first_mode_;
      direction_ = Direction::both_ways;
    }
    for (; !line.empty(); ++matrix_entries_) {
      if (matrix_entries_ == matrix_rows_ * matrix_columns_) {
        throw builder_.error(
            fmt::format("the matrix has more than {} x {} entries", matrix_rows_, matrix_columns_));
      }
      add_matrix_entry(builder_, matrix_entries_ / matrix_columns_ + 1,
                       size_ - matrix_columns_ + matrix_entries_ % matrix_columns_ + 1, direction_,
                       take_word(line));
    }
  }

  GraphBuilder& builder_;
  LineReader& reader_;
  CellSplitter splitter_{' '};
  Section section_ = Section::none;
  Direction direction_ = Direction::unstated;
  std::size_t title_lines_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t first_mode_ = 0;
  std::uint64_t matrix_rows_ = 0;
  std::uint64_t matrix_columns_ = 0;
  std::uint64_t matrix_entries_ = 0;
  std::set<std::uint64_t> relations_;
};

}  // namespace

void parse_pajek(GraphBuilder& builder) { PajekParser(builder).parse(); }

}  // namespace tessera::host
