#include "host/formats/text/csv_writer.hpp"

#include <algorithm>
#include <array>

#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

// Spreadsheets keep 15 digits, but show and save longer numbers than this as 1.23457E+11.
constexpr std::size_t longest_safe_integer = 11;

bool is_word_of_a_date_or_number(std::string_view word) {
  static constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  if (word == "e" || word == "t" || word == "am" || word == "pm") return true;
  return word.size() >= 3 && std::any_of(months.begin(), months.end(), [&](std::string_view month) {
           return month.starts_with(word);
         });
}

bool looks_like_a_value(const std::string& lower) {
  if (lower == "true" || lower == "false") return true;
  if (lower.starts_with('#') || std::none_of(lower.begin(), lower.end(), is_digit)) return false;
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz_";
  std::size_t begin = lower.find_first_of(letters);
  if (begin == 0 && lower.find_first_not_of(letters) < 3) return false;  // E1, t0
  while (begin != std::string::npos) {
    const std::size_t end = lower.find_first_not_of(letters, begin);
    if (!is_word_of_a_date_or_number(std::string_view(lower).substr(begin, end - begin))) {
      return false;
    }
    begin = lower.find_first_of(letters, end);
  }
  return true;
}

bool needs_apostrophe(std::string_view text) {
  if (is_plain_integer(text)) return text.size() > longest_safe_integer;
  const std::string_view content = trim(text);
  return text.find_first_of("\t\r\n") == 0 || content.find_first_of("=+-@'") == 0 ||
         looks_like_a_value(lower_case(content));
}

}  // namespace

std::string csv_text(std::string_view text) {
  const std::string prefix = needs_apostrophe(text) ? "'" : "";
  if (text.find_first_of(",;\"\t\r\n") == std::string_view::npos && trim(text) == text) {
    return prefix + std::string(text);
  }
  std::string quoted = '"' + prefix;
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

CsvWriter::CsvWriter(const std::filesystem::path& path, bool mark_as_utf8) : file_(path) {
  if (mark_as_utf8) file_.write(byte_order_mark);
}

CsvWriter& CsvWriter::cell(std::string_view content) {
  if (row_begun_) file_.write(",");
  row_begun_ = true;
  file_.write(content);
  return *this;
}

CsvWriter& CsvWriter::text(std::string_view value) { return cell(csv_text(value)); }

CsvWriter& CsvWriter::number(double value) { return cell(format_number(value)); }

CsvWriter& CsvWriter::integer(std::int64_t value) { return cell(std::to_string(value)); }

void CsvWriter::end_row() {
  file_.write("\n");
  row_begun_ = false;
}

void CsvWriter::commit() { file_.commit(); }

}  // namespace tessera::host
