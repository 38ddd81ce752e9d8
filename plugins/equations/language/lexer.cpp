#include "lexer.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "limits.hpp"

namespace tessera::equations {
namespace {

/// As typed or pasted, and as the parser knows it. One that begins another stands after it.
// clang-format off
constexpr std::pair<std::string_view, std::string_view> kSymbols[] = {
    {"**", "^"}, {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"&&", "and"}, {"||", "or"},
    {"+", "+"}, {"-", "-"}, {"*", "*"}, {"/", "/"}, {"%", "%"}, {"^", "^"}, {"<", "<"}, {">", ">"},
    {"=", "="}, {"(", "("}, {")", ")"}, {"[", "["}, {"]", "]"}, {",", ","}, {";", ";"}, {"!", "not"},
    {"−", "-"}, {"–", "-"}, {"·", "*"}, {"⋅", "*"}, {"∙", "*"}, {"×", "*"}, {"∗", "*"}, {"÷", "/"},
    {"∕", "/"}, {"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"√", "sqrt"}, {"∇²", "lap"}, {"∇^2", "lap"},
    {"∆", "lap"}, {"∇·", "div"}, {"∇⋅", "div"}, {"∇", "grad"}};

constexpr std::u32string_view kSuperscripts = U"⁰¹²³⁴⁵⁶⁷⁸⁹";
constexpr std::u32string_view kSubscripts = U"₀₁₂₃₄₅₆₇₈₉";
constexpr std::u32string_view kBlanks = U" \t\r\u00A0\u2002\u2003\u2009\u200A\u200B\u202F";
constexpr std::u32string_view kGreek = U"αβγδεζηθικλμνξοπρστυφχψωµϵϕϑΓΔΘΛΞΠΣΦΨΩ";
constexpr std::string_view kGreekNames[] = {
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda",
    "mu", "nu", "xi", "omicron", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi",
    "omega", "mu", "epsilon", "phi", "theta", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi",
    "Sigma", "Phi", "Psi", "Omega"};
// clang-format on
static_assert(kGreek.size() == std::size(kGreekNames));

bool among(std::u32string_view all, char32_t code) { return all.find(code) != all.npos; }
bool is_digit(char32_t code) { return code >= '0' && code <= '9'; }
bool is_word_operator(std::string_view word) {
  return word == "and" || word == "or" || word == "not";
}

/// Latin, Greek and Cyrillic.
bool is_alphabetic(char32_t code) {
  if (code < 0x80) return ((code | 0x20) >= 'a' && (code | 0x20) <= 'z') || code == '_';
  return code == U'µ' || code == U'ℏ' || (code >= 0x386 && code < 0x482 && code != 0x387) ||
         (code >= 0xC0 && code < 0x250 && code != U'×' && code != U'÷');
}

std::size_t name_bytes(std::string_view text) {
  std::size_t bytes = 0;
  for (;;) {
    const Letter letter = first_letter(text.substr(bytes));
    const bool numeral = is_digit(letter.code) || among(kSubscripts, letter.code);
    if (!is_alphabetic(letter.code) && !(numeral && bytes > 0)) return bytes;
    bytes += letter.bytes;
  }
}

class Lexer {
 public:
  Lexer(const Snippet& snippet, const Source& source)
      : snippet_(snippet), source_(source), rest_(snippet.text) {}

  std::vector<Token> all() {
    while (!rest_.empty()) next();
    add({.kind = Token::Kind::end, .place = end_of_last_});
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] Place here() const { return snippet_.places[snippet_.text.size() - rest_.size()]; }

  void add(Token token, std::size_t bytes = 0) {
    token.starts_line = std::exchange(starts_line_, false);
    tokens_.push_back(std::move(token));
    rest_.remove_prefix(bytes);
    end_of_last_ = here();
  }

  void next() {
    const Letter letter = first_letter(rest_);
    if (letter.code == '#') {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (letter.code == '\n' || among(kBlanks, letter.code)) {
      starts_line_ |= letter.code == '\n';
      rest_.remove_prefix(letter.bytes);
    } else if (is_digit(letter.code) ||
               (letter.code == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
      number();
    } else if (is_alphabetic(letter.code) || letter.code == U'∂') {
      name(letter.code == U'∂' ? letter.bytes : 0);
    } else if (among(kSuperscripts, letter.code) || letter.code == U'⁻') {
      exponent();
    } else {
      symbol(letter);
    }
  }

  void number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const std::string typed(rest_.data(), end);
    if (error != std::errc{}) source_.refuse(here(), "this number is too large or too small");
    add({Token::Kind::number, typed, value, here()}, typed.size());
  }

  /// A leading ∂ is read as d.
  void name(std::size_t partial_bytes) {
    const std::size_t bytes = name_bytes(rest_.substr(partial_bytes));
    if (bytes > kMostNameBytes)
      source_.refuse(here(), "a name can have at most ", kMostNameBytes, " bytes");
    const std::string word = text(partial_bytes > 0 ? "d" : "", rest_.substr(partial_bytes, bytes));
    add({is_word_operator(word) ? Token::Kind::symbol : Token::Kind::name, word, 0, here()},
        partial_bytes + bytes);
  }

  void exponent() {
    const Place place = here();
    add({Token::Kind::symbol, "^", 0, place});
    if (const Letter sign = first_letter(rest_); sign.code == U'⁻')
      add({Token::Kind::symbol, "-", 0, place}, sign.bytes);
    Letter digit = first_letter(rest_);
    if (!among(kSuperscripts, digit.code)) source_.refuse(place, "this power has no digits");
    double value = 0;
    for (; among(kSuperscripts, digit.code); digit = first_letter(rest_)) {
      value = 10 * value + static_cast<double>(kSuperscripts.find(digit.code));
      rest_.remove_prefix(digit.bytes);
    }
    add({Token::Kind::number, number_text(value), value, place});
  }

  void symbol(Letter letter) {
    if (rest_.starts_with("//") || rest_.starts_with("/*"))
      source_.refuse(here(), "a comment begins with #; a whole quotient is floor(a / b)");
    for (const auto& [typed, known] : kSymbols) {
      if (rest_.starts_with(typed))
        return add({Token::Kind::symbol, std::string(known), 0, here()}, typed.size());
    }
    const char* hint = "";
    if (among(U"?:", letter.code)) hint = "; a choice is written if(condition, a, b)";
    if (among(U"{}", letter.code)) hint = "; use round brackets";
    if (among(U"'′", letter.code)) hint = "; a rate of change is written du/dt";
    if (letter.code == '.') hint = "; write exp(u) or u * v, without a dot";
    if (letter.code == '\\') hint = "; write lap(u) or alpha, not LaTeX";
    if (letter.code == '|') hint = "; write abs(a), or a or b";
    if (letter.code == '&') hint = "; write a and b";
    source_.refuse(here(), in_quotes(rest_.substr(0, letter.bytes)), " has no meaning here", hint);
  }

  const Snippet& snippet_;
  const Source& source_;
  std::string_view rest_;
  std::vector<Token> tokens_;
  Place end_of_last_ = here();
  bool starts_line_ = true;
};

}  // namespace

std::vector<Token> tokens_of(const Snippet& snippet, const Source& source) {
  return Lexer(snippet, source).all();
}

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= kMostNameBytes && name_bytes(text) == text.size() &&
         !is_word_operator(text);
}

std::string spelt_out(std::string_view name) {
  std::string spelt;
  for (Letter letter; (letter = first_letter(name)).bytes > 0; name.remove_prefix(letter.bytes)) {
    if (among(kGreek, letter.code)) {
      spelt += kGreekNames[kGreek.find(letter.code)];
    } else if (among(kSubscripts, letter.code)) {
      spelt += static_cast<char>('0' + kSubscripts.find(letter.code));
    } else {
      spelt += name.substr(0, letter.bytes);
    }
  }
  return spelt;
}

}  // namespace tessera::equations
