// The entry in row i and column j is an edge from node i to node j.
#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

class MatrixMarketParser {
 public:
  explicit MatrixMarketParser(GraphBuilder& builder)
      : builder_(builder), reader_(builder.lines()) {}

  void parse() {
    read_banner();
    read_sizes();
    std::uint64_t found = 0;
    for (std::string_view line; next_content_line(builder_, line); ++found) {
      if (found == entries_) {
        throw builder_.error(
            fmt::format("more entries than the {} that the header gives", entries_));
      }
      if (dense_) {
        read_dense_entry(line);
      } else {
        read_sparse_entry(line);
      }
    }
    if (found < entries_) {
      throw builder_.error(
          fmt::format("the file ends after {} of its {} entries", found, entries_));
    }
    if (zeros_ > 0) builder_.note(fmt::format("kept {} as edges", counted(zeros_, "stored zero")));
  }

 private:
  std::string take_choice(std::string_view& line, const std::vector<std::string>& choices) const {
    std::string word = lower_case(take_word(line));
    if (std::find(choices.begin(), choices.end(), word) == choices.end()) {
      throw reader_.error(fmt::format("cannot read a graph from a Matrix Market file marked {}; {}",
                                      excerpt(word), suggest(word, choices)));
    }
    return word;
  }

  void read_banner() {
    constexpr std::string_view name = "matrixmarket";
    std::string banner;
    for (std::string_view line; banner.find(name) == std::string::npos;) {
      if (!reader_.next(line)) throw reader_.error("the %%MatrixMarket line is misspelled");
      banner = lower_case(trim(line));
      if (banner.empty() || banner.find_first_of("%#") == 0) continue;
      builder_.note_title(reader_.number(), line);
    }
    std::string_view rest = std::string_view(banner).substr(banner.find(name) + name.size());
    take_choice(rest, {"matrix"});
    dense_ = take_choice(rest, {"coordinate", "array"}) == "array";
    has_values_ = take_choice(rest, {"pattern", "real", "double", "integer", "unsigned-integer"}) !=
                  "pattern";
    symmetric_ = take_choice(rest, {"general", "symmetric"}) == "symmetric";
  }

  void read_sizes() {
    std::string_view line;
    if (!next_content_line(builder_, line)) throw reader_.error("the sizes are missing");
    std::string_view rest = line;
    const auto rows = parse_count(take_word(rest));
    const auto columns = parse_count(take_word(rest));
    const auto entries = dense_ ? 0 : parse_count(take_word(rest));
    if (!rows || !columns || !entries || !rest.empty()) {
      throw builder_.error(fmt::format("expected the numbers of rows{}, not {}",
                                       dense_ ? " and columns" : ", columns and entries",
                                       excerpt(line)));
    }
    if (rows != columns) {
      throw builder_.error(
          fmt::format("the matrix is {} x {}, but a graph's is square", *rows, *columns));
    }
    size_ = *rows;
    builder_.claim_numbered_nodes(size_);
    entries_ = !dense_ ? *entries : symmetric_ ? size_ * (size_ + 1) / 2 : size_ * size_;
    if (entries_ > most_unpacked_bytes(builder_.path())) {
      throw builder_.error(
          fmt::format("the header claims {} entries, more than the file holds", entries_));
    }
  }

  [[nodiscard]] Direction direction() const {
    return symmetric_ ? Direction::both_ways : Direction::unstated;
  }

  void read_sparse_entry(std::string_view line) {
    std::string_view rest = line;
    const std::string_view row = take_word(rest);
    const std::string_view column = take_word(rest);
    const std::string_view value = take_word(rest);
    const auto number = value.empty() ? std::nullopt : parse_number(value);
    if (column.empty() || !rest.empty() || (!number && (has_values_ || !value.empty()))) {
      throw builder_.error(fmt::format("expected a row{}, not {}",
                                       has_values_ ? ", a column and a value" : " and a column",
                                       excerpt(line)));
    }
    if (number == 0) ++zeros_;
    const std::uint32_t source = builder_.numbered_node(row);
    builder_.add_edge(source, builder_.numbered_node(column), direction(), value);
  }

  // Column by column; a symmetric matrix gives its lower triangle only.
  void read_dense_entry(std::string_view line) {
    add_matrix_entry(builder_, row_, column_, direction(), line);
    if (++row_ <= size_) return;
    ++column_;
    row_ = symmetric_ ? column_ : 1;
  }

  GraphBuilder& builder_;
  LineReader& reader_;
  bool dense_ = false;
  bool has_values_ = false;
  bool symmetric_ = false;
  std::uint64_t size_ = 0;
  std::uint64_t entries_ = 0;
  std::uint64_t zeros_ = 0;
  std::uint64_t row_ = 1;
  std::uint64_t column_ = 1;
};

}  // namespace

void parse_matrix_market(GraphBuilder& builder) { MatrixMarketParser(builder).parse(); }

}  // namespace tessera::host
