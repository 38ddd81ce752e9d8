// A formula is OpenCL, whose statements run in order and may assign a variable again. It is run
// here on text in place of numbers: each assignment becomes a definition with a name of its own,
// loops are unrolled, and an assignment under an `if` keeps the old value elsewhere.
#include "host/tools/import/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/formats/text/words.hpp"
#include "host/tools/import/opencl.hpp"
#include "host/tools/import/tokens.hpp"

namespace tessera::host::ready {
namespace {

constexpr int deepest_nesting = 100;
constexpr uint64_t most_tokens_run = 500'000;
constexpr int64_t longest_array = 1024;

struct Operand {
  Term term;
  std::optional<int64_t> integer;  ///< C's arithmetic differs for these: 1 / 2 is 0
  bool is_truth = false;
  bool varies_whole = false;  ///< an integer too, but not a constant

  [[nodiscard]] bool is_whole() const { return integer || is_truth || varies_whole; }
};

Operand whole_operand(int64_t value) { return {literal(static_cast<double>(value)), value}; }

struct Variable {
  std::vector<Operand> elements;  ///< without text until they are assigned
  bool is_array = false;
  bool is_integer = false;
  size_t conditions = 0;  ///< how many of those in force were so where it was declared
};

class FormulaRun {
 public:
  FormulaRun(const Element& formula, Keywords& keywords, Equations& equations)
      : tokens_(tokens_of(formula)),
        has_vectors_(formula.word_or("block_size_x", "4") != "1"),
        keywords_(keywords),
        equations_(equations) {
    for (const auto& [name, field] : keywords.chemicals()) {
      scopes_[0][name] = {{{field}}};
      scopes_[0]["delta_" + name] = {{{{"0"}}}};
    }
  }

  void run() {
    while (peek().kind != Token::Kind::end) statement();
    pass_on_remarks();
    bool any_changes = false;
    for (const auto& [name, field] : keywords_.chemicals()) {
      const Term& value = scopes_[0][name].elements[0].term;
      const Term& rate = scopes_[0]["delta_" + name].elements[0].term;
      const bool is_assigned = value.text != field.text;
      if (is_assigned) {
        equations_.state(called("next", {field}).text,
                         rate.text == "0" ? value : joined(value, "+", joined({"dt"}, "*", rate)));
      } else if (rate.text != "0") {
        equations_.state("d" + field.text + "/dt", rate);
      }
      any_changes |= is_assigned || rate.text != "0";
    }
    if (!any_changes) throw refusal("the formula changes no chemical");
  }

 private:
  class Nesting {
   public:
    explicit Nesting(FormulaRun& run) : depth_(run.depth_) {
      if (++depth_ > deepest_nesting) throw run.refusal("the formula is nested too deeply");
    }
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  [[nodiscard]] const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }

  [[nodiscard]] Error refusal(const std::string& cause) const {
    return refusal_at(tokens_[next_ > 0 ? next_ - 1 : 0].line, cause);
  }

  [[nodiscard]] Error unexpected(const std::string& wanted) const {
    if (peek().kind == Token::Kind::end)
      return refusal("the formula ends where it needs " + wanted);
    const std::map<std::string, const char*> reasons = {
        {"#", "the preprocessor's lines cannot be converted"},
        {".", "the lanes of a vector, as in .x, cannot be converted"}};
    const auto reason = reasons.find(peek().text);
    return refusal_at(peek().line,
                      reason != reasons.end()
                          ? reason->second
                          : fmt::format("{} cannot be converted here, where {} is expected",
                                        excerpt(peek().text), wanted));
  }

  const Token& take() {
    if (peek().kind == Token::Kind::end) throw unexpected("more");
    if (++tokens_run_ > most_tokens_run)
      throw refusal("the formula's loops are too long to unroll");
    return tokens_[next_++];
  }

  bool accept(std::string_view text) {
    if (peek().text != text) return false;
    take();
    return true;
  }

  void expect(const std::string& text) {
    if (!accept(text)) throw unexpected("'" + text + "'");
  }

  std::string take_name() {
    if (peek().kind != Token::Kind::name) throw unexpected("a name");
    return take().text;
  }

  // Once each, even within a loop.
  void pass_on_remarks() {
    for (; remarked_ <= next_; ++remarked_) {
      for (const Remark& remark : tokens_[remarked_].remarks)
        equations_.comment(remark.text, remark.follows_code && remarked_ <= end_of_definition_);
    }
  }

  void statement() {
    const Nesting nesting(*this);
    pass_on_remarks();
    if (accept("{")) {
      scopes_.emplace_back();
      while (!accept("}")) statement();
      scopes_.pop_back();
    } else if (accept("if")) {
      branch();
    } else if (accept("for")) {
      loop();
    } else {
      simple_statement();
      expect(";");
    }
  }

  // To the end of a bracket that is open.
  void skip_brackets(const std::string& opener, const std::string& closer) {
    for (int open = 1; open > 0;) {
      const std::string& text = take().text;
      open += (text == opener ? 1 : 0) - (text == closer ? 1 : 0);
    }
  }

  void skip_statement() {
    const Nesting nesting(*this);
    const bool is_branch = accept("if");
    if (is_branch || accept("for")) {
      expect("(");
      skip_brackets("(", ")");
      skip_statement();
      if (is_branch && accept("else")) skip_statement();
    } else if (accept("{")) {
      skip_brackets("{", "}");
    } else {
      while (!accept(";")) take();
    }
  }

  void branch() {
    expect("(");
    const Operand condition = expression();
    expect(")");
    if (condition.integer) {
      *condition.integer != 0 ? statement() : skip_statement();
      if (accept("else")) *condition.integer != 0 ? skip_statement() : statement();
      return;
    }
    conditions_.emplace_back(equations_.define("_condition", condition.term), true);
    statement();
    conditions_.back().second = false;
    if (accept("else")) statement();
    conditions_.pop_back();
  }

  void loop() {
    scopes_.emplace_back();
    expect("(");
    simple_statement();
    expect(";");
    for (const size_t test = next_;; next_ = test) {
      const int64_t goes_on = constant("how often this loop runs");
      expect(";");
      const size_t advance = next_;
      skip_brackets("(", ")");
      if (goes_on == 0) break;
      statement();
      next_ = advance;
      simple_statement();
      expect(")");
    }
    skip_statement();
    scopes_.pop_back();
  }

  void simple_statement() {
    if (peek().text == ";") return;
    accept("const");
    const std::string type = is_type(peek().text) ? take().text : "";
    accept("const");
    do {
      type.empty() ? assignment() : declaration(type == "int");
    } while (accept(","));
  }

  void declaration(bool is_integer) {
    const std::string name = take_name();
    if (scopes_.back().contains(name)) throw refusal(excerpt(name) + " is declared twice");
    Variable variable{std::vector<Operand>(1), accept("["), is_integer, conditions_.size()};
    if (variable.is_array) {
      const int64_t length = constant("an array's length");
      if (length < 1 || length > longest_array) throw refusal("this array is empty or too long");
      tokens_run_ += length;
      variable.elements.resize(length);
      expect("]");
    }
    const bool has_value = accept("=");
    if (has_value && variable.is_array) {
      expect("{");
      std::ranges::fill(variable.elements, is_integer ? whole_operand(0) : Operand{{"0"}});
      for (size_t index = 0; index < variable.elements.size() && peek().text != "}"; ++index) {
        store(name, variable, index, expression());
        if (!accept(",")) break;
      }
      expect("}");
    } else if (has_value) {
      store(name, variable, 0, expression());
    }
    scopes_.back()[name] = std::move(variable);
  }

  void assignment() {
    std::string symbol = is_among(peek().text, {"++", "--"}) ? take().text : "";
    const std::string name = take_name();
    Variable* variable = variable_called(name);
    if (variable == nullptr) {
      const bool is_assigned = peek().text.ends_with('=');
      throw refusal(is_assigned
                        ? excerpt(name) + " is assigned, but is no variable or chemical"
                        : "a statement that begins with " + excerpt(name) + " cannot be converted");
    }
    const size_t index = index_into(*variable);
    if (symbol.empty() && !is_among(peek().text, {"=", "+=", "-=", "*=", "/=", "++", "--"}))
      throw unexpected("'='");
    if (symbol.empty()) symbol = take().text;
    Operand value = symbol.ends_with('=') ? expression() : whole_operand(1);
    const bool is_first_term =
        symbol == "+=" && !variable->is_integer && variable->elements[index].term.text == "0";
    if (symbol != "=" && !is_first_term)
      value = combined(loaded(name, *variable, index), symbol.substr(0, 1), value);
    store(name, *variable, index, value);
  }

  void store(const std::string& name, Variable& variable, size_t index, const Operand& value) {
    Operand& element = variable.elements[index];
    if (variable.is_integer) {
      if (!value.integer || conditions_.size() > variable.conditions) {
        throw refusal("the integer " + excerpt(name) +
                      " is not a constant, which cannot be converted");
      }
      element = whole_operand(*value.integer);
      return;
    }
    Term term = as_number(value);
    const Term old = element.term.text.empty() ? Term{"0"} : element.term;
    for (size_t level = conditions_.size(); level > variable.conditions; --level) {
      const auto& [condition, holds] = conditions_[level - 1];
      term = called("if", {condition, holds ? term : old, holds ? old : term});
    }
    if (term.text != "0") end_of_definition_ = next_ + 1;
    element = {term.text == "0"
                   ? term
                   : equations_.define(variable.is_array ? fmt::format("{}_{}", name, index) : name,
                                       term)};
  }

  Variable* variable_called(const std::string& name) {
    const auto innermost = std::find_if(scopes_.rbegin(), scopes_.rend(),
                                        [&](const auto& scope) { return scope.contains(name); });
    return innermost != scopes_.rend() ? &innermost->at(name) : nullptr;
  }

  size_t index_into(const Variable& variable) {
    if (!variable.is_array) return 0;
    expect("[");
    const int64_t index = constant("this index");
    expect("]");
    if (index < 0 || index >= std::ssize(variable.elements))
      throw refusal("this index is outside its array");
    return index;
  }

  [[nodiscard]] Operand loaded(const std::string& name, const Variable& variable,
                               size_t index) const {
    if (variable.elements[index].term.text.empty())
      throw refusal(excerpt(name) + " is read before it has a value");
    return variable.elements[index];
  }

  int64_t constant(const std::string& what) {
    const Operand value = expression();
    if (!value.integer)
      throw refusal(what + " must be a constant, not depend on parameters or cells");
    return *value.integer;
  }

  // OpenCL makes a true comparison 1 for numbers, but -1 for vectors.
  [[nodiscard]] Term as_number(const Operand& value) const {
    if (value.is_truth && has_vectors_)
      throw refusal("a comparison is used as a number, which is 1 or -1 by its type");
    return value.term;
  }

  Operand expression() {
    const Nesting nesting(*this);
    Operand condition = binary(1);
    if (!accept("?")) return condition;
    const Operand then = expression();
    expect(":");
    return chosen(condition, then, expression());
  }

  [[nodiscard]] Operand chosen(const Operand& condition, const Operand& then,
                               const Operand& otherwise) const {
    if (condition.integer && then.integer && otherwise.integer)
      return *condition.integer != 0 ? then : otherwise;
    return {.term = called("if", {condition.term, as_number(then), as_number(otherwise)}),
            .varies_whole = then.is_whole() && otherwise.is_whole()};
  }

  Operand binary(int least_rank) {
    Operand left = unary();
    for (int rank = 0; (rank = rank_of(peek().text)) >= least_rank;) {
      const std::string symbol = take().text;
      left = combined(left, symbol, binary(rank + 1));
    }
    return left;
  }

  [[nodiscard]] Operand combined(const Operand& left, const std::string& symbol,
                                 const Operand& right) const {
    const bool divides = symbol == "/" || symbol == "%";
    if (left.integer && right.integer) {
      if (divides && *right.integer == 0) throw refusal("an integer is divided by 0");
      const int64_t result = folded(*left.integer, symbol, *right.integer);
      if (std::abs(result) > INT32_MAX) throw refusal("an integer overflows");
      return whole_operand(result);
    }
    const bool are_whole = left.is_whole() && right.is_whole();
    if (symbol == "%" || (divides && are_whole))
      throw refusal("a division of integers that vary cannot be converted");
    if (rank_of(symbol) <= 2)
      return {joined(left.term, symbol == "&&" ? "and" : "or", right.term), {}, true};
    return {joined(as_number(left), symbol, as_number(right)), {}, rank_of(symbol) <= 4, are_whole};
  }

  Operand unary() {
    const Nesting nesting(*this);
    if (accept("+")) return unary();
    if (accept("-")) {
      const Operand value = unary();
      return value.integer
                 ? whole_operand(-*value.integer)
                 : Operand{.term = negated(as_number(value)), .varies_whole = value.is_whole()};
    }
    if (accept("!")) {
      const Operand value = unary();
      return value.integer ? whole_operand(*value.integer == 0 ? 1 : 0)
                           : Operand{joined(value.term, "==", {"0"}), {}, true};
    }
    if (peek().text != "(" || !is_type(peek(1).text)) return primary();
    take();
    const bool is_integer = take().text == "int";
    expect(")");
    Operand value = unary();
    if (is_integer && !value.integer) throw refusal("a cast to int cannot be converted");
    return is_integer ? value : Operand{as_number(value)};
  }

  Operand primary() {
    if (accept("(")) {
      Operand inner = expression();
      if (peek().text == ",")
        throw refusal("a vector with a value for each lane cannot be converted");
      expect(")");
      return inner;
    }
    if (peek().kind == Token::Kind::number) return number(take().text);
    if (peek().kind != Token::Kind::name) throw unexpected("a value");
    const std::string name = take().text;
    if (accept("(")) return call(name);
    if (const Variable* variable = variable_called(name))
      return loaded(name, *variable, index_into(*variable));
    if (const std::optional<Term> keyword = keywords_.find(name)) return {*keyword};
    throw refusal(excerpt(name) + " is no parameter, variable or keyword that can be converted");
  }

  [[nodiscard]] Operand number(const std::string& typed) const {
    if (const auto count = parse_count(typed);
        count && *count <= INT32_MAX && is_plain_integer(typed)) {
      return whole_operand(static_cast<int64_t>(*count));
    }
    const bool has_suffix = (typed.back() | 0x20) == 'f';
    const auto value =
        parse_number(std::string_view(typed).substr(0, typed.size() - (has_suffix ? 1 : 0)));
    if (!value || typed.find_first_of(".eE") == std::string::npos)
      throw refusal("the number " + excerpt(typed) + " cannot be converted");
    return {literal(*value)};
  }

  Operand call(std::string name) {
    std::vector<Operand> arguments;
    do {
      arguments.push_back(expression());
    } while (accept(","));
    expect(")");
    if (name == "select" && arguments.size() == 3 && arguments[2].is_truth) {
      return chosen(arguments[2], arguments[1], arguments[0]);
    }
    const std::map<std::string, std::string> comparisons = {
        {"isgreater", ">"},    {"isgreaterequal", ">="}, {"isless", "<"},
        {"islessequal", "<="}, {"isequal", "=="},        {"isnotequal", "!="}};
    if (comparisons.contains(name) && arguments.size() == 2) {
      return combined(arguments[0], comparisons.at(name), arguments[1]);
    }
    if (name.starts_with("native_") || name.starts_with("half_")) name.erase(0, name.find('_') + 1);
    std::vector<Term> terms;
    terms.reserve(arguments.size());
    for (const Operand& argument : arguments) terms.push_back(as_number(argument));
    if (const std::optional<Term> result = function_of(name, terms)) {
      const bool keeps_type = is_among(name, {"min", "max", "clamp"});
      return {.term = *result,
              .varies_whole = keeps_type && std::ranges::all_of(arguments, &Operand::is_whole)};
    }
    throw refusal(fmt::format("the function {}, of {}, cannot be converted", excerpt(name),
                              counted(terms.size(), "argument")));
  }

  std::vector<Token> tokens_;
  bool has_vectors_;
  Keywords& keywords_;
  Equations& equations_;
  std::vector<std::map<std::string, Variable>> scopes_{1};
  std::vector<std::pair<Term, bool>> conditions_;  ///< and whether each holds in this branch
  size_t next_ = 0;
  size_t remarked_ = 0;
  size_t end_of_definition_ = 0;  ///< the token after the last statement that became one
  uint64_t tokens_run_ = 0;
  int depth_ = 0;
};

}  // namespace

void convert_formula(const Element& formula, Keywords& keywords, Equations& equations) {
  FormulaRun(formula, keywords, equations).run();
}

}  // namespace tessera::host::ready
