#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "host/base/atomic_file.hpp"

namespace tessera::host {

/// Text as a CSV cell. What a spreadsheet would run as a formula or turn into a number or a date
/// (=A1, 007, 1e5, 1-2, MARCH1) gets an apostrophe in front, as does text that begins with one, so
/// removing one leading apostrophe always gives the text back. Plain whole numbers are left alone.
[[nodiscard]] std::string csv_text(std::string_view text);

/// Writes a CSV file, cell by cell. The file appears on commit().
class CsvWriter {
 public:
  /// Excel takes a file for UTF-8 only if it begins with a byte order mark. Other readers trip over
  /// the mark, so ask for it only when some text is not ASCII.
  explicit CsvWriter(const std::filesystem::path& path, bool mark_as_utf8 = false);

  CsvWriter& text(std::string_view value);
  CsvWriter& number(double value);  ///< reads back exactly; NaN is written as nan
  CsvWriter& integer(std::int64_t value);
  /// For what is known to be a number, a hash or a truth value.
  CsvWriter& verbatim(std::string_view value) { return cell(value); }
  void end_row();
  void commit();

 private:
  CsvWriter& cell(std::string_view content);

  AtomicFile file_;
  bool row_begun_ = false;
};

}  // namespace tessera::host
