#include "host/tools/import/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <sstream>

#include "host/base/error.hpp"
#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host::ready {
namespace {

constexpr size_t widest_line = 96;
constexpr size_t longest_term = 64 << 10;
constexpr size_t longest_equations = 256 << 10;

// Those that the language keeps, and those that the converted text needs as they are.
constexpr const char* names_of_the_language =
    "t step steps dimensions time pi dx dt size width height depth column row layer boundary "
    "kernels observables "
    "next and or not if exp log sqrt sin cos tan sinh cosh tanh asin acos atan atan2 abs sign "
    "floor "
    "ceil clamp min max fmod hypot lap lap9 lap27 d_dx d_dy d_dz";

Binding binding_of(const std::string& symbol) {
  if (symbol == "or") return Binding::either;
  if (symbol == "and") return Binding::both;
  if (symbol == "+" || symbol == "-") return Binding::sum;
  if (symbol == "*" || symbol == "/") return Binding::product;
  return symbol == "^" ? Binding::power : Binding::comparison;
}

Term checked(Term term) {
  if (term.text.size() > longest_term)
    throw bad_input("an expression is too long for a model file");
  return term;
}

// How loosely the text holds together at that place, from 0; none where no line may end.
std::optional<int> cost_of_break(std::string_view text, size_t at) {
  if (text[at] != ' ') return std::nullopt;
  if (text[at - 1] == ',') return 0;
  const size_t kind = std::string_view("+-*/").find(text[at + 1]);
  if (kind == std::string_view::npos || text[at + 2] != ' ') return std::nullopt;
  return kind < 2 ? 1 : 2;
}

std::string folded_lines(std::string_view rest) {
  std::string lines;
  while (rest.size() > widest_line) {
    size_t cut = 0;
    int least_cost = INT_MAX;
    int depth = 0;
    for (size_t at = 0; at + 2 < rest.size() && (at <= widest_line || cut == 0); ++at) {
      if (rest[at] == '(' || rest[at] == '[') ++depth;
      if (rest[at] == ')' || rest[at] == ']') --depth;
      const std::optional<int> cost = at < widest_line / 3 ? std::nullopt : cost_of_break(rest, at);
      if (!cost || 3 * depth + *cost > least_cost) continue;
      least_cost = 3 * depth + *cost;
      cut = at;
    }
    if (cut == 0) break;
    lines.append(rest.substr(0, cut)).append("\n   ");
    rest.remove_prefix(cut);
  }
  return lines.append(rest);
}

}  // namespace

std::string statement_text(const std::string& left_side, const std::string& value) {
  return folded_lines(left_side + " = " + value);
}

Term literal(double number) {
  if (!std::isfinite(number)) throw bad_input("a number of the pattern is out of range");
  return {format_number(number + 0.0), number < 0 ? Binding::sign : Binding::whole};
}

Term negated(const Term& term) { return {"-" + term.within(Binding::power), Binding::sign}; }

Term joined(const Term& left, const std::string& symbol, const Term& right) {
  const Binding binding = binding_of(symbol);
  const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
  const bool chains = binding != Binding::power && binding != Binding::comparison;
  return checked({fmt::format("{0}{1}{2}{1}{3}", left.within(chains ? binding : tighter),
                              binding == Binding::power ? "" : " ", symbol, right.within(tighter)),
                  binding});
}

Term called(const std::string& function, const std::vector<Term>& arguments) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const Term& argument : arguments) texts.push_back(argument.text);
  return checked({fmt::format("{}({})", function, join(texts))});
}

Equations::Equations() {
  std::istringstream names(names_of_the_language);
  for (std::string name; names >> name;) taken_.insert(name);
}

std::string Equations::claim(const std::string& wanted) {
  std::string name = wanted;
  while (!taken_.insert(name).second) name = fmt::format("{}_{}", wanted, ++last_suffix_[wanted]);
  return name;
}

Term Equations::define(const std::string& wanted, const Term& value) {
  const std::string name = claim(wanted);
  add(name, value.text);
  return {name};
}

void Equations::state(const std::string& left_side, const Term& value) {
  const auto definition = std::ranges::find(lines_, value.text, &Line::left_side);
  const auto uses_it = [&](const Line& line) { return mentions(line.value, value.text); };
  if (definition == lines_.end() || std::ranges::any_of(lines_, uses_it)) {
    return add(left_side, value.text);
  }
  definition->left_side = left_side;
}

void Equations::add(const std::string& left_side, const std::string& value) {
  bytes_ += left_side.size() + value.size();
  if (bytes_ > longest_equations) throw bad_input("the formula is too long for a model file");
  lines_.push_back({left_side, value});
}

void Equations::comment(const std::string& remark, bool ends_the_last_line) {
  if (!ends_the_last_line || lines_.empty() || !lines_.back().remark.empty()) lines_.emplace_back();
  lines_.back().remark = remark;
}

std::string Equations::text() const {
  std::string all;
  for (const Line& line : lines_) {
    if (!line.left_side.empty()) all += statement_text(line.left_side, line.value);
    if (!line.remark.empty()) all += (line.left_side.empty() ? "# " : "  # ") + line.remark;
    all += '\n';
  }
  return all;
}

bool is_name_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

bool mentions(const std::string& text, const std::string& name) {
  for (size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    if ((at == 0 || !is_name_letter(text[at - 1])) && !is_name_letter(text[at + name.size()]))
      return true;
  }
  return false;
}

}  // namespace tessera::host::ready
