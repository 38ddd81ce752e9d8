#include "document.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "limits.hpp"

namespace tessera::equations {
namespace {

/// toml++ bounds the nesting of values, but follows a key's dots as deep as they go.
constexpr int kMostDots = 16;

constexpr std::string_view kBareLetters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";

constexpr std::string_view kMinus = "−";

bool is_ascii(char byte) { return (byte & 0x80) == 0; }
bool is_bare(char byte) { return !is_ascii(byte) || kBareLetters.find(byte) != kBareLetters.npos; }

std::size_t opening_quotes(std::string_view string) {
  return string.starts_with("\"\"\"") || string.starts_with("'''") ? 3 : 1;
}

/// Of the string that the text begins with.
std::size_t string_bytes(std::string_view text) {
  const std::string_view quotes = text.substr(0, opening_quotes(text));
  std::size_t end = quotes.size();
  while (end < text.size() && !text.substr(end).starts_with(quotes)) {
    if (text[end] == '\n' && quotes.size() == 1) return end;
    end += text[end] == '\\' && quotes[0] == '"' ? 2 : 1;
  }
  return std::min(quotes.size() == 1 ? end + 1 : text.find_first_not_of(quotes, end), text.size());
}

/// Part of a number with pasted minus signs, in as many bytes.
std::string with_hyphens(std::string_view word) {
  std::string typed(word);
  for (std::size_t at = 0; (at = typed.find(kMinus)) != typed.npos;) {
    typed.replace(at, kMinus.size(), "-");
    typed.insert(at == 0 ? 0 : typed.size(), kMinus.size() - 1, ' ');
  }
  return typed;
}

std::string_view toml_hint(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != line.npos; };
  if (has("“") || has("”") || has("‘")) return "; use plain quotes, not curly ones";
  if (has("\\")) return "; put text with backslashes in 'single quotes'";
  if (has("/dt") || has("next(") || std::ranges::count(line, '"') == 1)
    return R"(; a text of several lines stands between """ and """)";
  if (!has("=") || has("\"") || has("'") || has("[") || has("{")) return "";
  return "; words go in quotes, and a number is written out, as in 0.5 or 1e-3";
}

}  // namespace

Document::Document(const Source& source) : source_(source), masked_(source.text()) {
  if (masked_.size() > kMostFileBytes)
    source.refuse(0, "the file is too long; the limit is ", kMostFileBytes >> 10, " KiB");
  for (Place place = 0, bytes = 0; place < masked_.size(); place += bytes) {
    bytes = first_letter(source.text().substr(place)).bytes;
    if (bytes == 0) source.refuse(place, "this is not UTF-8; save the file in that encoding");
  }
  mask_bare_words();
  lines_.push_back(0);
  for (Place place = 0; place < masked_.size(); ++place) {
    if ((masked_[place] & 0xC0) != 0x80) letters_.push_back(place);
    if (masked_[place] == '\n') lines_.push_back(letters_.size());
  }
  letters_.push_back(masked_.size());
  try {
    root_ = toml::parse(masked_);
  } catch (const toml::parse_error& error) {
    Place place = place_of(error.source().begin);
    const auto is_masked = [&](Place at) {
      return at < masked_.size() && masked_[at] != source.text()[at];
    };
    if (error.description().find("cannot redefine") != std::string_view::npos)
      source.refuse(place, "this key or heading is already there; keep one of them");
    // The parser's own words would quote the mask.
    const std::string cause = is_masked(place) ? "" : text(" (", error.description(), ")");
    while (is_masked(place) && is_masked(place - 1)) --place;
    source.refuse(place, "not valid TOML", cause, toml_hint(source.line_at(place)));
  }
}

void Document::mask_bare_words() {
  const std::string_view text = source_.text();
  int dots = 0;
  for (Place place = 0, bytes = 0; place < text.size(); place += bytes) {
    const std::string_view rest = text.substr(place);
    bytes = 1;
    if (rest[0] == '#') {
      bytes = std::min(rest.find('\n'), rest.size());
    } else if (rest[0] == '"' || rest[0] == '\'') {
      bytes = string_bytes(rest);
      if (opening_quotes(rest) == 3 && rest.find(rest.substr(0, 3), 3) == rest.npos)
        source_.refuse(place, "these quotes are never closed");
    } else if (rest[0] == '\n' || rest[0] == ',') {
      dots = 0;
    } else if (rest[0] == '.' && ++dots > kMostDots) {
      source_.refuse(place, "keys are nested too deeply");
    } else if (rest.starts_with("\u00A0")) {
      masked_.replace(place, bytes = 2, "  ");
    } else if (is_bare(rest[0])) {
      const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_bare));
      bytes = std::min(word.size(), word.find("\u00A0"));
      if (std::all_of(word.begin(), word.begin() + bytes, is_ascii)) continue;
      if (word.substr(0, bytes).find(kMinus) != word.npos) {
        masked_.replace(place, bytes, with_hyphens(word.substr(0, bytes)));
        continue;
      }
      for (Place each = place; each < place + bytes; ++each) {
        if (!is_ascii(text[each])) masked_[each] = kBareLetters[text[each] & 0x3F];
      }
      unmasked_[masked_.substr(place, bytes)] = word.substr(0, bytes);
    }
  }
}

Place Document::place_of(const toml::source_position& position) const {
  if (position.line == 0 || position.line > lines_.size()) return masked_.size();
  return letters_[std::min(lines_[position.line - 1] + position.column - 1, letters_.size() - 1)];
}

const Source& Entry::source() const { return document_->source_; }
Place Entry::place() const { return document_->place_of(node_->source().begin); }

std::string Entry::string() const {
  if (!node_->is_string()) refuse(in_quotes(key_), " must be text in quotes");
  const std::string& value = node_->as_string()->get();
  if (value.find('\0') != value.npos) refuse("a text cannot hold the character 0");
  return value;
}

Snippet Entry::snippet() const {
  Snippet snippet{string(), {}};
  const std::string_view file = source().text();
  const auto from = [&](Place at) { return file.substr(std::min(at, file.size())); };
  const bool escapes = from(place()).starts_with('"');
  Place at = place() + opening_quotes(from(place()));
  at += from(at).starts_with('\n') ? 1 : (from(at).starts_with("\r\n") ? 2 : 0);
  const auto is_escape = [&](std::string_view kinds) {
    return escapes && from(at).starts_with('\\') && from(at + 1).find_first_of(kinds) == 0;
  };
  while (snippet.places.size() < snippet.text.size()) {
    while (is_escape(" \t\r\n"))
      at = std::min(file.find_first_not_of(" \t\r\n", at + 1), file.size());
    const Letter letter =
        first_letter(std::string_view(snippet.text).substr(snippet.places.size()));
    snippet.places.insert(snippet.places.end(), std::max<std::size_t>(letter.bytes, 1), at);
    if (is_escape("uU")) {
      at += is_escape("u") ? 6 : 10;
    } else if (is_escape("btnfr\"\\") || (letter.code == '\n' && from(at).starts_with('\r'))) {
      at += 2;
    } else {
      at += letter.bytes;
    }
  }
  snippet.places.push_back(at);
  return snippet;
}

double Entry::number() const {
  if (!node_->is_number()) refuse(in_quotes(key_), " must be a number");
  const double value = node_->is_integer() ? static_cast<double>(node_->as_integer()->get())
                                           : node_->as_floating_point()->get();
  if (!std::isfinite(value)) refuse(in_quotes(key_), " must be finite");
  return value;
}

std::int64_t Entry::integer(std::int64_t low, std::int64_t high) const {
  const double value = number();
  if (value != std::floor(value) || value < static_cast<double>(low) ||
      value > static_cast<double>(high))
    refuse(in_quotes(key_), " must be a whole number from ", low, " to ", high);
  return static_cast<std::int64_t>(value);
}

bool Entry::truth() const {
  if (!node_->is_boolean()) refuse(in_quotes(key_), " must be true or false");
  return node_->as_boolean()->get();
}

int Entry::choice(const std::vector<std::string>& words) const {
  std::string word = string();
  for (char& letter : word) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    if (letter == '_' || letter == ' ') letter = '-';
  }
  const auto found = std::ranges::find(words, word);
  if (found == words.end())
    refuse(in_quotes(key_), " cannot be ", in_quotes(string()), "; ", advice(word, words));
  return static_cast<int>(found - words.begin());
}

std::vector<Entry> Entry::items() const {
  if (!node_->is_array()) refuse(in_quotes(key_), " must be a list in square brackets");
  std::vector<Entry> all;
  for (const toml::node& item : *node_->as_array())
    all.emplace_back(*document_, key_.substr(0, kMostNameBytes), key_place_, item);
  return all;
}

const toml::table& Entry::table() const {
  if (!node_->is_table()) refuse(in_quotes(key_), " must be a table of keys and values");
  return *node_->as_table();
}

std::vector<Entry> Entry::entries() const {
  std::vector<Entry> all;
  for (const auto& [key, value] : table()) {
    const auto masked = document_->unmasked_.find(key.str());
    const Place key_place = document_->place_of(key.source().begin);
    const bool was_masked = masked != document_->unmasked_.end() &&
                            source().text().substr(key_place).starts_with(masked->second);
    all.emplace_back(*document_, was_masked ? masked->second : std::string(key.str()), key_place,
                     value);
  }
  std::ranges::stable_sort(all, {}, &Entry::key_place);
  return all;
}

std::optional<Entry> Entry::find(std::string_view key) const {
  const auto found = table().find(key);
  if (found == table().end()) return std::nullopt;
  return Entry(*document_, std::string(key), document_->place_of(found->first.source().begin),
               found->second);
}

void Entry::allow_keys(const std::vector<std::string>& keys, std::string_view if_number) const {
  for (const Entry& entry : entries()) {
    if (std::ranges::find(keys, entry.key_) != keys.end()) continue;
    source().refuse(entry.key_place_, "unknown key ", in_quotes(entry.key_),
                    key_.empty() ? "" : " in " + in_quotes(key_),
                    entry.node_->is_number() ? if_number : "", "; ", advice(entry.key_, keys));
  }
}

}  // namespace tessera::equations
