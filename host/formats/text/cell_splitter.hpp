#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::host {

/// In the order in which they win a tie. A space stands for any run of spaces and tabs.
inline constexpr std::array<char, 5> cell_separators{'\t', ';', '|', ',', ' '};

/// Splits lines into trimmed cells. Within double quotes a separator is text and "" is a quote.
class CellSplitter {
 public:
  explicit CellSplitter(char separator) : separator_(separator) {}

  /// False if a quote is still open at the end of the line.
  bool split(std::string_view line);

  /// Without empty cells at the end. They live as long as the line, and until the next split().
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  [[nodiscard]] char separator() const { return separator_; }

 private:
  [[nodiscard]] std::size_t end_of_cell(std::string_view text, std::size_t from) const;
  std::string_view unescaped(std::string_view text);

  char separator_;
  std::vector<std::string_view> cells_;
  std::string unescaped_;
};

/// The separator that a spreadsheet's first line, such as "sep=;", announces.
[[nodiscard]] std::optional<char> announced_separator(std::string_view line);

/// A number with a decimal point or comma. Except between semicolons, 1,234 could be read in two
/// ways and is not a number.
[[nodiscard]] std::optional<double> parse_cell_number(std::string_view cell, char separator);

/// Watches a file's numbers for 12.345 beside 0,5, where the point may well group thousands.
class DecimalMarks {
 public:
  /// Why the numbers so far are unclear, once they are.
  [[nodiscard]] std::optional<std::string> doubt_after(std::string_view number);

 private:
  std::string with_comma_;
  std::string maybe_grouped_;
};

}  // namespace tessera::host
