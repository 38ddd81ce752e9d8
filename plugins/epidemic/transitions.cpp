// The parser of a scheme's text.
#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "scheme.hpp"

namespace epidemic {
namespace {

using tessera::invalid;
using tessera::text;

constexpr std::array<std::string_view, 4> kChanceNames{"p_infect", "p_recover", "p_onset",
                                                       "p_wane"};
/// Columns that stand beside the compartments in the results.
constexpr std::array<std::string_view, 6> kTakenNames{"nodes",     "edges", "peak",
                                                      "peak_step", "step",  "replica"};
constexpr std::string_view kExample = "\"S -> I by I 0.05; I -> R 0.1\"";

template <class Items, class Item>
bool holds(const Items& items, const Item& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

class Parser {
 public:
  Parser(std::string_view source, const tessera::Values& values)
      : source_(source), values_(values) {
    advance();
  }

  Scheme parse() {
    read_rates();
    while (!word_.empty()) {
      if (!at_separator() && !at_rate()) {
        read_transition();
        if (!at_separator()) fail("expected ';' after the chance");
      }
      skip_clause();
    }
    if (scheme_.transitions.empty()) {
      throw invalid("scheme=custom needs transitions, such as ", kExample);
    }
    // A compartment may be named as a cause before it appears in a transition.
    for (const auto& [index, word] : causes_) {
      word_ = word;
      scheme_.transitions[index].by = find();
      if (scheme_.transitions[index].by) continue;
      fail(text("no transition leads to or from this compartment; there are ", scheme_.listed()));
    }
    check_rates();
    return scheme_;
  }

 private:
  void read_transition() {
    if (scheme_.transitions.size() == kMostTransitions) {
      fail(text("there can be at most ", kMostTransitions, " transitions"));
    }
    Transition transition;
    transition.from = read_compartment();
    if (arrow_bytes(word_) == 0) fail("expected '->'");
    advance();
    if (find() == transition.from) fail("a transition must lead to another compartment");
    transition.to = read_compartment();
    if (at_by()) {
      advance();
      if (!is_name(word_) || holds(kChanceNames, word_)) fail("expected a compartment after 'by'");
      causes_.emplace_back(scheme_.transitions.size(), word_);
      advance();
    }
    transition.chance =
        read_chance(causes_.empty() || causes_.back().first != scheme_.transitions.size());
    scheme_.transitions.push_back(transition);
  }

  std::uint8_t read_compartment() {
    if (!is_name(word_) || at_by() || holds(kChanceNames, word_)) {
      fail("expected a compartment: a letter, then letters, digits or '_'");
    }
    if (holds(kTakenNames, word_)) fail("the results use this name already; choose another");
    if (!find()) {
      if (scheme_.compartments.size() == kMostCompartments) {
        fail(text("there can be at most ", kMostCompartments, " compartments"));
      }
      scheme_.compartments.emplace_back(word_);
    }
    const std::uint8_t compartment = *find();
    advance();
    return compartment;
  }

  /// A rate may be defined after the transitions that name it, so this is a pass of its own.
  void read_rates() {
    while (!word_.empty()) {
      if (at_rate()) read_rate();
      skip_clause();
    }
    next_ = 0;
    advance();
  }

  void read_rate() {
    const std::string_view name = word_;
    if (!is_name(name) || at_by() || number())
      fail("expected a name: a letter, then letters, digits or '_'");
    if (is_parameter(name)) fail("this is a parameter; set it as one, or choose another name");
    if (holds(kTakenNames, name)) fail("the results use this name already; choose another");
    if (rates_.contains(name)) fail("this rate has a value already");
    advance();
    advance();
    const std::optional<double> value = number();
    if (!value || !(*value >= 0 && *value <= 1)) fail("expected a number from 0 to 1");
    rates_.emplace(name, *value);
    advance();
    if (!at_separator()) fail("expected ';' after the number");
  }

  void check_rates() {
    for (const auto& [name, value] : rates_) {
      word_ = name;
      if (find()) fail("this is a compartment, so it cannot be a rate");
      if (!holds(scheme_.rates, name)) fail("no transition has this rate");
    }
  }

  [[nodiscard]] bool is_parameter(std::string_view name) const {
    try {
      (void)values_.has(name);
      return true;
    } catch (const tessera::Error&) {
      return false;
    }
  }

  double read_chance(bool may_be_by) {
    double chance = 1;
    for (bool first = true; first || word_ == "*"; first = false) {
      if (!first) advance();
      const double factor = read_factor(first && may_be_by);
      chance *= factor;
      const bool last = !rest().starts_with('*');
      if (!(factor >= 0) || (last && !(chance <= 1))) fail("a chance must lie between 0 and 1");
      advance();
    }
    return chance;
  }

  double read_factor(bool may_be_by) {
    if (const std::optional<double> value = number()) return *value;
    if (!holds(kChanceNames, word_) && !rates_.contains(word_)) {
      fail(text("expected ", may_be_by ? "'by' or " : "",
                "a chance: a number such as 0.05, p_infect, p_recover, p_onset, p_wane, or a rate "
                "that has been given a value, as by ",
                is_name(word_) ? word_ : "beta", "=0.05"));
    }
    scheme_.rates.emplace_back(word_);
    return rates_.contains(word_) ? rates_.at(word_) : values_.real(word_);
  }

  /// -1 for one that no double can hold.
  [[nodiscard]] std::optional<double> number() const {
    double value = -1;
    const char* const end = word_.data() + word_.size();
    if (word_.empty() || std::from_chars(word_.data(), end, value).ptr != end) return std::nullopt;
    return value;
  }

  [[nodiscard]] std::optional<std::uint8_t> find() const {
    const auto& names = scheme_.compartments;
    const auto found = std::find(names.begin(), names.end(), word_);
    if (found == names.end()) return std::nullopt;
    return static_cast<std::uint8_t>(found - names.begin());
  }

  static std::size_t arrow_bytes(std::string_view rest) {
    for (const std::string_view arrow : {"->", "\xE2\x86\x92"}) {
      if (rest.starts_with(arrow)) return arrow.size();
    }
    return 0;
  }

  [[nodiscard]] bool at_by() const { return word_ == "by" || word_ == "BY" || word_ == "By"; }
  [[nodiscard]] bool at_separator() const { return word_.empty() || holds(kSeparators, word_[0]); }

  [[nodiscard]] bool at_rate() const {
    return !at_separator() && rest().starts_with('=') && !rest().starts_with("=>");
  }

  /// From the next word on.
  [[nodiscard]] std::string_view rest() const {
    return source_.substr(std::min(source_.size(), source_.find_first_not_of(kBlanks, next_)));
  }

  void skip_clause() {
    while (!at_separator()) advance();
    advance();
  }

  /// How long the arrow or sign is with which the text begins; "=>" is neither.
  static std::size_t sign_bytes(std::string_view text) {
    const bool single = text.starts_with('*') || (text.starts_with('=') && !text.starts_with("=>"));
    return single ? 1 : arrow_bytes(text);
  }

  void advance() {
    const std::string_view rest = this->rest();
    next_ = source_.size() - rest.size();
    std::size_t length = 0;
    while (length < rest.size() && !holds(kBlanks, rest[length]) &&
           !holds(kSeparators, rest[length]) && sign_bytes(rest.substr(length)) == 0) {
      ++length;
    }
    word_ = rest.substr(0, length > 0 ? length : std::max<std::size_t>(1, arrow_bytes(rest)));
    next_ += word_.size();
  }

  /// Quotes the transition, with the word marked in it.
  [[noreturn]] void fail(const std::string& cause) const {
    constexpr std::size_t kMostQuoted = 80;
    const std::string_view before = source_.substr(0, word_.data() - source_.data());
    std::string_view lead = before.substr(before.find_last_of(kSeparators) + 1);
    lead.remove_prefix(std::min(lead.size(), lead.find_first_not_of(kBlanks)));
    const auto column = 1 + std::count_if(before.begin(), before.end(),
                                          [](char byte) { return (byte & 0xC0) != 0x80; });
    const std::string_view word = at_separator() ? "" : word_.substr(0, kMostQuoted);
    throw invalid("transitions, character ", column,
                  word.empty() ? ", at the end" : text(", at '", word, "'"), ": ", cause, " (in \"",
                  lead.substr(0, kMostQuoted), "[", word, "]\")");
  }

  static constexpr std::string_view kBlanks = " \t";
  static constexpr std::string_view kSeparators = ";\r\n";

  std::string_view source_;
  const tessera::Values& values_;
  std::size_t next_ = 0;
  std::string_view word_;
  Scheme scheme_;
  std::vector<std::pair<std::size_t, std::string_view>> causes_;
  std::map<std::string_view, double> rates_;
};

}  // namespace

bool is_name(std::string_view word) {
  const auto is_letter = [](unsigned char c) {
    return c >= 0x80 || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  const auto may_follow = [&](unsigned char c) { return is_letter(c) || (c >= '0' && c <= '9'); };
  return !word.empty() && is_letter(word[0]) && std::all_of(word.begin(), word.end(), may_follow);
}

Scheme parse_transitions(std::string_view source, const tessera::Values& values) {
  return Parser(source, values).parse();
}

}  // namespace epidemic
