#include "ui/state/model_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "host/catalog/spec/toml_text.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::ui {
namespace {

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || (byte & 0x80) != 0;
}

std::string_view quotes_at(std::string_view text) {
  for (const std::string_view quotes : {"\"\"\"", "'''", "\"", "'"}) {
    if (text.starts_with(quotes)) return quotes;
  }
  return {};
}

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : text_(text) {}

  Token next(size_t at) {
    using Kind = Token::Kind;
    const std::string_view rest = text_.substr(at);
    const size_t line_end = std::min(text_.find('\n', at), text_.size());
    if (rest[0] == '\n') {
      if (open_.size() == 1) open_ = {};
      return {Kind::plain, at, at + 1};
    }
    if (const auto quotes = open_.empty() ? quotes_at(rest) : open_;
        !quotes.empty() && rest.starts_with(quotes)) {
      open_ = open_.empty() ? quotes : "";
      return {Kind::comment, at, at + quotes.size()};
    }
    if (!open_.empty() && is_prose_)
      return {Kind::prose, at, std::min(line_end, text_.find(open_, at))};
    if (rest[0] == '#')
      return {Kind::comment, at,
              open_.empty() ? line_end : std::min(line_end, text_.find(open_, at))};
    if (open_.empty() && rest[0] == '[' && (at == 0 || text_[at - 1] == '\n'))
      return {Kind::heading, at, line_end};
    if (!is_word_byte(rest[0])) return {Kind::plain, at, at + 1};
    return word(at);
  }

 private:
  Token word(size_t at) {
    using Kind = Token::Kind;
    const size_t end = end_of_word(text_, at);
    if (host::is_digit(text_[at])) return {Kind::number, at, end};
    if (!open_.empty())
      return {text_.substr(end).starts_with('(') ? Kind::function : Kind::name, at, end};
    constexpr std::string_view prose_keys[] = {"name", "summary", "about",      "help",
                                               "unit", "palette", "categories", "type"};
    is_prose_ = std::ranges::count(prose_keys, text_.substr(at, end - at)) > 0;
    return {Kind::key, at, end};
  }

  std::string_view text_;
  std::string_view open_;  ///< the quotes that the present string began with
  bool is_prose_ = false;
};

}  // namespace

Mistake read_mistake(const std::string& message) {
  Mistake mistake{message, message.substr(0, message.find('\n'))};
  std::string& cause = mistake.cause;
  for (size_t at = cause.find(':'); at != std::string::npos; at = cause.find(':', at + 1)) {
    size_t line = 0;
    size_t column = 0;
    int length = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a wrong place does no harm
    if (std::sscanf(&cause[at], ":%zu:%zu: %n", &line, &column, &length) < 2 || length == 0)
      continue;
    mistake = {message, cause.substr(at + length), line, column};
    break;
  }
  if (cause.starts_with("unknown name '") || cause.ends_with("add it to [parameters]")) {
    const size_t begin = cause.find('\'') + 1;
    mistake.unknown_name = cause.substr(begin, cause.find('\'', begin) - begin);
  }
  return mistake;
}

std::string with_parameter(std::string text, const std::string& name, double value) {
  const std::string line =
      fmt::format("{} = {}\n", host::toml_key(name), host::format_number(value));
  if (!text.ends_with('\n')) text += '\n';
  for (const Token& token : tokens_of(text)) {
    if (token.kind == Token::Kind::heading && text.compare(token.begin, 12, "[parameters]") == 0)
      return text.insert(token.end + 1, line);
  }
  return text + "\n[parameters]\n" + line;
}

size_t find_key(std::string_view text, std::string_view key) {
  for (const Token& token : tokens_of(text)) {
    if (token.kind == Token::Kind::key && text.substr(token.begin, token.end - token.begin) == key)
      return text.substr(0, token.begin).rfind('\n') + 1;
  }
  return std::string_view::npos;
}

std::string quoted_value(std::string_view text, std::string_view key) {
  text.remove_prefix(std::min(text.size(), text.find_first_of("\"'", find_key(text, key))));
  const std::string_view quotes = quotes_at(text);
  text.remove_prefix(quotes.size());
  return std::string(host::trim(text.substr(0, text.find(quotes))));
}

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  Tokenizer tokenizer(text);
  for (size_t at = 0; at < text.size(); at = tokens.back().end)
    tokens.push_back(tokenizer.next(at));
  return tokens;
}

size_t end_of_word(std::string_view text, size_t at) {
  const bool is_number = at < text.size() && host::is_digit(text[at]);
  size_t end = at;
  while (end < text.size() && (is_word_byte(text[end]) || (is_number && text[end] == '.'))) ++end;
  return std::max(end, std::min(at + 1, text.size()));
}

}  // namespace tessera::ui
