#include "host/catalog/spec/toml_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/unicode.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr size_t most_dots_in_a_key = 16;
constexpr size_t most_toml_parts = 4'000'000;

bool starts_with_disguise(std::string_view text) {
  return text.size() >= 3 && (text.starts_with("\xEE\xBE") || text.starts_with("\xEE\xBF"));
}

// Of the string or comment that the text begins with.
size_t quoted_length(std::string_view text) {
  const char quote = text[0];
  if (quote == '#') return std::min(text.find('\n'), text.size());
  const std::string triple(3, quote);
  const std::string closer = text.starts_with(triple) ? triple : std::string(1, quote);
  for (size_t at = closer.size(); at < text.size(); ++at) {
    if (text[at] == '\n' && closer != triple) return at;
    if (text[at] == '\\' && quote == '"') {
      ++at;
    } else if (text.substr(at).starts_with(closer)) {
      // A long string may end in quotes of its own.
      return closer == triple ? std::min(text.find_first_not_of(quote, at), text.size()) : at + 1;
    }
  }
  return text.size();
}

}  // namespace

std::string disguise_bytes(std::string_view text) {
  if (is_utf8(text) && reveal_bytes(text) == text) return std::string(text);
  std::string disguised;
  for (const unsigned char byte : text) append_utf8(disguised, byte < 0x80 ? byte : 0xEF00 + byte);
  return disguised;
}

std::string reveal_bytes(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const bool disguised = starts_with_disguise(text);
    bytes += disguised ? static_cast<char>(0x80 | (text[1] & 1) << 6 | (text[2] & 0x3F)) : text[0];
    text.remove_prefix(disguised ? 3 : 1);
  }
  return bytes;
}

std::string with_bare_bytes_disguised(std::string_view document) {
  std::string text;
  while (!document.empty()) {
    const std::string_view line =
        document.substr(0, std::min(document.find('\n'), document.size()) + 1);
    text += is_utf8(line) ? std::string(line) : disguise_bytes(line);
    document.remove_prefix(line.size());
  }
  return text;
}

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : disguise_bytes(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    const bool control = (letter >= 0 && letter < ' ') || letter == '\x7f';
    result += control ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return result + '"';
}

std::string toml_key(const std::string& name) {
  const bool bare = !name.empty() && std::all_of(name.begin(), name.end(), [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '-';
  });
  return bare ? name : toml_string(name);
}

std::string toml_real(double number) {
  const std::string text = format_number(number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string toml_lines(std::string_view text) {
  const bool has_controls = std::any_of(text.begin(), text.end(), [](unsigned char letter) {
    return (letter < ' ' && letter != '\n' && letter != '\t') || letter == 0x7f;
  });
  const bool is_literal = text.ends_with('\n') && !has_controls &&
                          text.find("'''") == std::string_view::npos &&
                          disguise_bytes(text) == text;
  return is_literal ? fmt::format("'''\n{}'''", text) : toml_string(text);
}

void refuse_outsized_toml(std::string_view text, const std::filesystem::path& file) {
  size_t dots = 0;
  size_t parts = 0;
  for (size_t at = 0; at < text.size();) {
    const char letter = text[at];
    dots = letter == '\n' || letter == ',' ? 0 : dots + (letter == '.' ? 1 : 0);
    parts += std::string_view(",.=[{").find(letter) != std::string_view::npos ? 1 : 0;
    if (dots > most_dots_in_a_key || parts > most_toml_parts) {
      throw bad_line(file, 1 + std::count(text.begin(), text.begin() + at, '\n'),
                     dots > most_dots_in_a_key
                         ? "keys are nested too deeply"
                         : fmt::format("the file has too many keys and values; the limit is {}",
                                       most_toml_parts));
    }
    at += letter == '"' || letter == '\'' || letter == '#' ? quoted_length(text.substr(at)) : 1;
  }
}

}  // namespace tessera::host
