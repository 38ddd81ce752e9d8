#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/graphs/graph_builder.hpp"

namespace tessera::host {

/// A line of an edge list or a like table, before it is split into cells.
struct EdgeLine {
  EdgeLine(std::string_view line, bool ids_have_hashes);

  std::string_view cells;       ///< empty for a comment
  std::string_view attributes;  ///< networkx's {'weight': 2} at the end, if any
  bool has_comment = false;
};

/// Such as #rain, as against the start of "# a comment".
[[nodiscard]] bool is_hashtag(std::string_view text);
[[nodiscard]] bool is_number(std::string_view cell);

struct SampleLine {
  std::uint64_t number = 0;
  std::string text;
  std::vector<std::string> cells;
};

using SampleLines = std::span<const SampleLine>;

/// The start of a file, from which its layout is told.
struct LineSample {
  explicit LineSample(const GraphBuilder& builder);

  /// As many of the lines as a guess needs.
  [[nodiscard]] SampleLines first_lines() const;

  std::vector<SampleLine> lines;     ///< each has a cell
  std::vector<SampleLine> comments;  ///< without cells
  char separator = ' ';
  bool ids_have_hashes = false;
  bool is_whole = false;  ///< the file has no further lines

 private:
  void take(const GraphBuilder& builder);
  [[nodiscard]] bool shows_hashtags() const;
};

[[nodiscard]] std::vector<std::string> cells_of(std::string_view text, char separator);
[[nodiscard]] bool has_integer_ids(const SampleLine& line, std::size_t source = 0,
                                   std::size_t target = 1);

}  // namespace tessera::host
