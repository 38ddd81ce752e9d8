#include "host/formats/text/cell_splitter.hpp"

#include <algorithm>

#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

std::size_t closing_quote(std::string_view text) {
  std::size_t quote = text.find('"', 1);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\"")) {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

// networkx names the nodes of a grid (0, 1), and writes them without quotes.
std::size_t end_of_tuple(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789,.- ", 1);
  return end != std::string_view::npos && text[end] == ')' ? end : 0;
}

}  // namespace

bool CellSplitter::split(std::string_view line) {
  cells_.clear();
  unescaped_.clear();
  unescaped_.reserve(line.size());  // cells point into it, so it must not move
  while (!line.empty()) {
    if (line.front() == ' ' || (line.front() == '\t' && separator_ != '\t')) {
      line.remove_prefix(1);
      continue;
    }
    const std::size_t quote = line.front() == '"' ? closing_quote(line) : 0;
    if (quote == std::string_view::npos) return false;
    const std::size_t end = end_of_cell(line, quote);
    const std::string_view cell = trim(line.substr(0, end));
    const bool quoted = quote > 0 && cell.size() == quote + 1;
    cells_.push_back(quoted ? unescaped(trim(cell.substr(1, quote - 1))) : cell);
    line.remove_prefix(end < line.size() ? end + 1 : end);
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return true;
}

std::size_t CellSplitter::end_of_cell(std::string_view text, std::size_t from) const {
  const char other = separator_ == ' ' ? '\t' : separator_;
  for (; from < text.size() && text[from] != separator_ && text[from] != other; ++from) {
    if (text[from] == '(') from += end_of_tuple(text.substr(from));
  }
  return from;
}

std::string_view CellSplitter::unescaped(std::string_view text) {
  const std::size_t begin = unescaped_.size();
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) unescaped_ += text[i];
  return std::string_view(unescaped_).substr(begin);
}

std::optional<char> announced_separator(std::string_view line) {
  if (line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() != 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  return line.back();
}

std::optional<double> parse_cell_number(std::string_view cell, char separator) {
  const std::size_t comma = cell.find(',');
  const bool could_group_thousands = comma != std::string_view::npos && cell.size() - comma == 4 &&
                                     cell.find_first_of("123456789") < comma;
  if (could_group_thousands && separator != ';') return std::nullopt;
  return parse_number(cell, DecimalMark::point_or_comma);
}

std::optional<std::string> DecimalMarks::doubt_after(std::string_view number) {
  const std::size_t mark = number.find_first_of(".,");
  if (mark == std::string_view::npos) return std::nullopt;
  const std::size_t first_digit = number.find_first_of("123456789");
  if (number[mark] == ',') {
    if (with_comma_.empty()) with_comma_ = number;
  } else if (number.size() - mark == 4 && first_digit < mark && mark - first_digit <= 3 &&
             std::all_of(number.begin() + mark + 1, number.end(), is_digit)) {
    if (maybe_grouped_.empty()) maybe_grouped_ = number;
  }
  if (with_comma_.empty() || maybe_grouped_.empty()) return std::nullopt;
  return excerpt(maybe_grouped_) + " is unclear in a file that also has " + excerpt(with_comma_) +
         "; use one decimal mark, and none for thousands";
}

}  // namespace tessera::host
