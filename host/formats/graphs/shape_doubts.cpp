// Many tables that are no edge lists can be read as one. Nothing here changes how a file is read.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "host/formats/graphs/edge_list_layout.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::size_t most_doubted_columns = 8;

struct ColumnProfile {
  ColumnProfile(SampleLines rows, std::size_t column) {
    std::string_view last;
    for (const SampleLine& row : rows) {
      if (column >= row.cells.size()) continue;
      const std::string_view cell = row.cells[column];
      values.insert(cell);
      has_fractions = has_fractions || (!is_integer_id(cell) && is_number(cell));
      never_falls = never_falls && std::pair(last.size(), last) <= std::pair(cell.size(), cell);
      last = cell;
    }
  }

  [[nodiscard]] std::ptrdiff_t shared_with(const ColumnProfile& other) const {
    return std::ranges::count_if(values, [&](auto value) { return other.values.contains(value); });
  }

  /// The share of all their values that both columns have.
  [[nodiscard]] double overlap_with(const ColumnProfile& other) const {
    const auto shared = static_cast<double>(shared_with(other));
    return shared /
           std::max(1.0, static_cast<double>(values.size() + other.values.size()) - shared);
  }

  std::unordered_set<std::string_view> values;
  bool has_fractions = false;
  bool never_falls = true;  ///< as times and row numbers do not
};

class ShapeDoubts {
 public:
  ShapeDoubts(GraphBuilder& builder, const LineSample& sample, const EdgeListLayout& layout)
      : builder_(builder),
        layout_(layout),
        rows_(
            std::ranges::lower_bound(sample.lines, layout.first_edge_line, {}, &SampleLine::number),
            sample.lines.end()),
        is_whole_(sample.is_whole) {
    for (const SampleLine& row : rows_) width_ = std::max(width_, row.cells.size());
    for (std::size_t column = 0; column < std::min(width_, most_doubted_columns); ++column)
      columns_.emplace_back(rows_, column);
  }

  void tell() {
    if (columns_.size() <= std::max(layout_.source, layout_.target) + 1 || doubt_matrix() ||
        doubt_ends())
      return;
    doubt_adjacency_list();
  }

 private:
  [[nodiscard]] std::string format_flag(std::string_view name) const {
    return builder_.input().flag("format", name);
  }

  // After a first column, which may hold names.
  [[nodiscard]] bool is_numeric_rectangle() const {
    return std::ranges::all_of(rows_, [&](const SampleLine& row) {
      return row.cells.size() == width_ &&
             std::all_of(row.cells.begin() + 1, row.cells.end(), is_number);
    });
  }

  [[nodiscard]] bool mostly_holds_bits(std::size_t column) const {
    const auto bits = std::ranges::count_if(rows_, [&](const SampleLine& row) {
      const auto value = column < row.cells.size() ? parse_number(row.cells[column]) : std::nullopt;
      return value == 0 || value == 1;
    });
    return 4 * bits >= 3 * std::ssize(rows_) && columns_[column].values.size() <= 4;
  }

  bool doubt_matrix() {
    constexpr std::size_t widest_edge_list = 5;
    if (rows_.size() < 3) return false;
    const std::string advice = fmt::format(
        "give {} for an adjacency matrix, two-mode-matrix for one whose rows and "
        "columns are different nodes, or edge-list",
        format_flag("matrix"));
    if (mostly_holds_bits(layout_.target) && mostly_holds_bits(layout_.target + 1) &&
        (width_ > 3 || mostly_holds_bits(layout_.source)))
      throw bad_file(builder_.path(), "this looks like a matrix of 0 and 1; " + advice);
    if (!is_numeric_rectangle()) return false;
    const std::size_t labels = rows_.size() + 1 == width_ ? 1 : 0;
    bool has_zero_diagonal = rows_.size() + labels == width_;
    for (std::size_t row = 0; has_zero_diagonal && row < rows_.size(); ++row)
      has_zero_diagonal = parse_number(rows_[row].cells[row + labels]) == 0;
    const bool is_square = is_whole_ ? rows_.size() <= width_ + 1 : rows_.size() < width_;
    if (!has_zero_diagonal && !(is_square && width_ > widest_edge_list)) return false;
    builder_.warn("read it as an edge list, but it may be a matrix; " + advice);
    return true;
  }

  // The ends draw on one set of ids, so their columns overlap more than others do.
  [[nodiscard]] std::optional<ColumnPair> likelier_ends() const {
    const ColumnProfile& source = columns_[layout_.source];
    const ColumnProfile& target = columns_[layout_.target];
    const double own = source.overlap_with(target);
    const double enough = std::max(source.never_falls && rows_.size() > 6 ? own : 2 * own, 0.2);
    std::ptrdiff_t most_shared = 0;
    std::optional<ColumnPair> ends;
    for (std::size_t second = layout_.target + 1; second < columns_.size(); ++second) {
      for (std::size_t first = layout_.source; first < second; ++first) {
        const double overlap = columns_[first].overlap_with(columns_[second]);
        const std::ptrdiff_t shared = columns_[first].shared_with(columns_[second]);
        // Two columns of classes or days overlap too, but have few values.
        const std::size_t values = columns_[first].values.size() + columns_[second].values.size();
        if (overlap <= enough || shared <= most_shared || columns_[second].has_fractions ||
            weight_column(layout_.header) == second ||
            (own > 0 && 2 * values < target.values.size()))
          continue;
        most_shared = shared;
        ends = {first, second};
      }
    }
    const std::size_t third = layout_.target + 1;
    const bool starts_with_time =
        (own == 0 && source.never_falls && rows_.size() > 3 && layout_.header.empty() &&
         !columns_[third].has_fractions &&
         3 * columns_[third].values.size() > target.values.size()) ||
        (!layout_.header.empty() && names_a_time(layout_.header[layout_.source]));
    return !ends && starts_with_time ? ColumnPair(layout_.target, third) : ends;
  }

  bool doubt_ends() {
    const std::optional<ColumnPair> ends = is_ragged() ? std::nullopt : likelier_ends();
    if (!ends) return false;
    const auto flag = [&](std::size_t source, std::size_t target) {
      return builder_.input().flag("columns", fmt::format("{},{}", source + 1, target + 1));
    };
    const bool has_relation = layout_.header.empty() && *ends == ColumnPair(0, 2);
    builder_.warn(fmt::format(
        "took columns {0} and {1} as the ends of the edges, but they may be {2} and {3}, {4}; say "
        "which with {5} or {6}",
        layout_.source + 1, layout_.target + 1, ends->first + 1, ends->second + 1,
        has_relation                   ? "with a relation between them as in SIF"
        : ends->first > layout_.source ? "after a time or a row's number"
                                       : "which have more ids in common",
        flag(ends->first, ends->second), flag(layout_.source, layout_.target)));
    return true;
  }

  // Beyond a last column or two that some rows leave empty.
  [[nodiscard]] bool is_ragged() const {
    std::unordered_set<std::size_t> widths;
    for (const SampleLine& row : rows_) widths.insert(row.cells.size());
    return widths.size() > 1 && layout_.header.empty() && lists_further_nodes();
  }

  // Whether most values in the further columns are ids too, and too many to be small weights.
  [[nodiscard]] bool lists_further_nodes() const {
    std::unordered_set<std::string_view> further;
    for (std::size_t column = 2; column < columns_.size(); ++column) {
      if (columns_[column].has_fractions) return false;
      further.insert(columns_[column].values.begin(), columns_[column].values.end());
    }
    const auto ids = static_cast<std::size_t>(std::ranges::count_if(further, [&](auto value) {
      return columns_[0].values.contains(value) || columns_[1].values.contains(value);
    }));
    const std::size_t sources = columns_[0].values.size();
    return sources == rows_.size() && ids > 1 && 2 * ids >= further.size() && 3 * ids > sources;
  }

  void doubt_adjacency_list() {
    if (!layout_.header.empty() || !lists_further_nodes()) return;
    if (!is_ragged() && 3 * columns_[2].values.size() < 2 * rows_.size()) return;
    builder_.warn(
        fmt::format("took only the first two ids of each line, but it may be an adjacency list or "
                    "SIF; give {}, "
                    "sif or edge-list",
                    format_flag("adjacency-list")));
  }

  GraphBuilder& builder_;
  const EdgeListLayout& layout_;
  SampleLines rows_;
  bool is_whole_;
  std::size_t width_ = 0;
  std::vector<ColumnProfile> columns_;
};

}  // namespace

void doubt_shape(GraphBuilder& builder, const LineSample& sample, const EdgeListLayout& layout) {
  ShapeDoubts(builder, sample, layout).tell();
}

}  // namespace tessera::host
