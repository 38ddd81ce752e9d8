#include "host/tools/import/tokens.hpp"

#include <algorithm>
#include <sstream>

#include "host/formats/text/words.hpp"
#include "host/tools/import/terms.hpp"

namespace tessera::host::ready {
namespace {

constexpr size_t longest_formula = 1 << 20;

size_t word_length(std::string_view text, bool is_number) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char letter = text[length];
    const bool signs_exponent =
        (letter == '+' || letter == '-') && (text[length - 1] | 0x20) == 'e';
    const bool continues_number = is_number && (letter == '.' || signs_exponent);
    if (!is_name_letter(letter) && !continues_number) break;
  }
  return length;
}

size_t symbol_length(std::string_view text) {
  for (const char* pair :
       {"+=", "-=", "*=", "/=", "++", "--", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>"}) {
    if (text.starts_with(pair)) return 2;
  }
  // A character beyond ASCII stays whole, for the message.
  size_t length = 1;
  while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
  return length;
}

// As in C, a backslash at the end of a line continues it.
size_t line_comment_length(std::string_view text) {
  for (size_t start = 0;;) {
    const size_t end = std::min(text.find('\n', start), text.size());
    if (end == text.size() || !trim(text.substr(start, end - start)).ends_with('\\')) return end;
    start = end + 1;
  }
}

void add_remarks(std::string_view comment, bool follows_code, std::vector<Remark>& remarks) {
  std::istringstream lines{std::string(comment)};
  for (std::string line; std::getline(lines, line); follows_code = false) {
    std::ranges::replace_if(
        line, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
    if (!trim(line).empty()) remarks.push_back({std::string(trim(line)), follows_code});
  }
}

}  // namespace

std::vector<Token> tokens_of(const Element& formula) {
  using Kind = Token::Kind;
  if (formula.text.size() > longest_formula) throw formula.refusal("the formula is too long");
  std::vector<Token> tokens;
  Token next{.line = std::max(formula.line, formula.text_line)};
  for (std::string_view rest = formula.text; !rest.empty();) {
    size_t length = rest.starts_with(no_break_space) ? no_break_space.size() : 1;
    const bool follows_code = !tokens.empty() && tokens.back().line == next.line;
    if (rest.starts_with("//")) {
      length = line_comment_length(rest);
      add_remarks(rest.substr(2, length - 2), follows_code, next.remarks);
    } else if (rest.starts_with("/*")) {
      const size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos)
        throw refusal_at(next.line, "this comment is never closed");
      add_remarks(rest.substr(2, end - 2), follows_code, next.remarks);
      length = end + 2;
    } else if (!trim(rest.substr(0, length)).empty()) {
      const bool is_number =
          is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]));
      next.kind = is_number ? Kind::number : is_name_letter(rest[0]) ? Kind::name : Kind::symbol;
      length = next.kind == Kind::symbol ? symbol_length(rest) : word_length(rest, is_number);
      next.text = rest.substr(0, length);
      tokens.push_back(next);
      next = {.line = next.line};
    }
    next.line += std::ranges::count(rest.substr(0, length), '\n');
    rest.remove_prefix(length);
  }
  tokens.push_back(next);
  return tokens;
}

}  // namespace tessera::host::ready
