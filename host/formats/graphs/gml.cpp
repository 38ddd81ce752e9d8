// GML is a list of keys, each followed by a number, a "string" or another list in [ ].
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

// 0 unless `name` is one of XML's five entities or a character's number.
char32_t entity_character(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, char32_t>, 5> named{
      {{"amp", '&'}, {"quot", '"'}, {"apos", '\''}, {"lt", '<'}, {"gt", '>'}}};
  for (const auto& [known, character] : named) {
    if (name == known) return character;
  }
  if (!name.starts_with('#')) return 0;
  const bool hex = name.starts_with("#x");
  std::uint32_t code = 0;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data() + (hex ? 2 : 1), end, code, hex ? 16 : 10).ptr != end) return 0;
  return code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : code;
}

std::string without_entities(std::string_view text) {
  constexpr std::size_t longest_entity = 10;
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t end =
        text[i] == '&' ? text.substr(i, longest_entity).find(';') : std::string_view::npos;
    const char32_t character =
        end == std::string_view::npos ? 0 : entity_character(text.substr(i + 1, end - 1));
    if (character == 0) {
      plain += text[i];
    } else {
      append_utf8(plain, character);
      i += end;
    }
  }
  return plain;
}

class GmlParser {
 public:
  explicit GmlParser(GraphBuilder& builder)
      : builder_(builder), reader_(builder.lines()), keys_(builder.input()) {}

  void parse() {
    bool seen_graph = false;
    read_list(0, [&](const std::string& key, bool is_list) {
      if (key != "graph" || !is_list) return false;
      if (std::exchange(seen_graph, true)) {
        builder_.note(fmt::format("skipped a further graph at line {}", reader_.number()));
        return false;
      }
      read_graph_list();
      return true;
    });
    if (!keys_.name.empty() && keys_.name != "id" && !seen_name_key_)
      throw bad_file(builder_.path(), "no node has the key " + excerpt(keys_.name));
    if (!keys_.weight.empty() && !seen_weight_key_)
      throw bad_file(builder_.path(), "no edge has the key " + excerpt(keys_.weight));
  }

 private:
  enum class Token { end, open, close, word, string };

  Token next_token() {
    for (rest_ = trim(rest_); rest_.empty() || rest_.starts_with('#'); rest_ = trim(rest_)) {
      if (!reader_.next(rest_)) return Token::end;
    }
    const char first = rest_.front();
    if (first == '"') return read_string();
    const bool bracket = first == '[' || first == ']';
    text_ = rest_.substr(0, bracket ? 1 : rest_.find_first_of(" \t[]\""));
    rest_.remove_prefix(text_.size());
    return !bracket ? Token::word : first == '[' ? Token::open : Token::close;
  }

  Token read_string() {
    const std::uint64_t first_line = reader_.number();
    rest_.remove_prefix(1);
    text_.clear();
    while (rest_.find('"') == std::string_view::npos) {
      text_.append(rest_).push_back('\n');
      if (text_.size() > line_length_limit || !reader_.next(rest_)) {
        throw bad_line(reader_.path(), first_line, "a quote opens here and never closes");
      }
    }
    text_ = without_entities(text_.append(rest_.substr(0, rest_.find('"'))));
    rest_.remove_prefix(rest_.find('"') + 1);
    return Token::string;
  }

  // Calls visit(key, is_list) for each entry, with a plain value in text_. A list that `visit`
  // does not read itself, saying so by returning true, is skipped.
  template <class Visit>
  void read_list(std::size_t depth, const Visit& visit) {
    for (Token token = next_token(); token != (depth == 0 ? Token::end : Token::close);
         token = next_token()) {
      if (token == Token::end) throw reader_.error("the file ends inside a list; a ] is missing");
      if (token != Token::word || is_digit(text_.front()) || text_.starts_with('-')) {
        throw reader_.error("expected a key, not " + excerpt(text_));
      }
      const std::string key = lower_case(text_);
      const Token value = next_token();
      if (value == Token::end || value == Token::close)
        throw reader_.error(excerpt(key) + " has no value");
      if (!visit(key, value == Token::open) && value == Token::open) skip_list(depth + 1);
    }
  }

  void skip_list(std::size_t depth) {
    if (depth > deepest_nesting) {
      throw reader_.error(fmt::format("lists are nested more than {} deep", deepest_nesting));
    }
    read_list(depth, [](const std::string&, bool) { return false; });
  }

  void read_graph_list() {
    Direction direction = Direction::both_ways;
    read_list(1, [&](const std::string& key, bool is_list) {
      if (key == "directed" && !is_list && text_ != "0") direction = Direction::one_way;
      if (!is_list || (key != "node" && key != "edge")) return false;
      builder_.at_line(reader_.number());
      if (key == "node") {
        read_node();
      } else {
        read_edge();
      }
      return true;
    });
    builder_.state_direction(direction);
  }

  template <std::size_t count>
  std::array<std::string, count> read_members(const std::array<std::string_view, count>& keys) {
    std::array<std::string, count> values;
    read_list(2, [&](const std::string& key, bool is_list) {
      const auto found = std::find(keys.begin(), keys.end(), key);
      if (is_list || found == keys.end()) return false;
      std::string& value = values[found - keys.begin()];
      if (!value.empty()) throw reader_.error(excerpt(key) + " is given twice; is a ] missing?");
      value = trim(text_);
      return true;
    });
    return values;
  }

  void read_node() {
    const auto [id, label, name] = keys_.name.empty() ? read_members<3>({"id", "label", "name"})
                                                      : read_members<3>({"id", keys_.name});
    seen_name_key_ = seen_name_key_ || !label.empty();
    if (id.empty()) throw builder_.error("this node has no id");
    const std::uint32_t node = builder_.declare_node(id);
    if (!label.empty() || !name.empty()) builder_.label_node(node, label.empty() ? name : label);
  }

  void read_edge() {
    const auto [source, target, weight, value] =
        keys_.weight.empty() ? read_members<4>({"source", "target", "weight", "value"})
                             : read_members<4>({"source", "target", keys_.weight});
    seen_weight_key_ = seen_weight_key_ || !weight.empty();
    if (source.empty() || target.empty())
      throw builder_.error("this edge needs a source and a target");
    const std::uint32_t from = builder_.refer_to_node(source);
    builder_.add_edge(from, builder_.refer_to_node(target), Direction::unstated,
                      weight.empty() ? value : weight);
  }

  GraphBuilder& builder_;
  LineReader& reader_;
  StatedKeys keys_;
  bool seen_name_key_ = false;
  bool seen_weight_key_ = false;
  std::string_view rest_;  ///< of the current line
  std::string text_;       ///< of the last token
};

}  // namespace

void parse_gml(GraphBuilder& builder) { GmlParser(builder).parse(); }

}  // namespace tessera::host
