#include "parser.hpp"

#include <algorithm>
#include <utility>

#include "limits.hpp"
#include "vocabulary.hpp"

namespace tessera::equations {
namespace {

/// From the loosest. `not` stands before a comparison, and a sign before a power.
enum Precedence { kOr, kAnd, kComparison, kSum, kProduct, kPower, kNoOperator };

Precedence precedence_of(const Token& token) {
  const std::string& symbol = token.text;
  if (token.kind != Token::Kind::symbol) return kNoOperator;
  if (symbol == "or") return kOr;
  if (symbol == "and") return kAnd;
  if (symbol[0] == '<' || symbol[0] == '>' || symbol == "==" || symbol == "!=") return kComparison;
  if (symbol == "+" || symbol == "-") return kSum;
  if (symbol == "*" || symbol == "/" || symbol == "%") return kProduct;
  return symbol == "^" ? kPower : kNoOperator;
}

/// A statement goes on over the next line wherever that line could not begin one.
class Parser {
  using Kind = Expression::Kind;

 public:
  Parser(const Snippet& snippet, const Source& source)
      : source_(source), tokens_(tokens_of(snippet, source)) {}

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    while (peek().kind != Token::Kind::end) {
      if (accept(";")) continue;
      Statement& statement = all.emplace_back(left_side());
      statement.value = chain(kOr);
      if (!peek().starts_line && !is(";") && peek().kind != Token::Kind::end) refuse_stray();
    }
    return all;
  }

  Expression whole_expression() {
    Expression expression = chain(kOr);
    if (peek().kind != Token::Kind::end) refuse_stray();
    return expression;
  }

 private:
  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& take() { return tokens_[next_++]; }
  [[nodiscard]] bool is(std::string_view symbol, std::size_t ahead = 0) const {
    return peek(ahead).kind == Token::Kind::symbol && peek(ahead).text == symbol;
  }
  bool accept(std::string_view symbol) { return is(symbol) && (++next_, true); }

  /// How many tokens here make the left side of a statement, with its "="; or 0.
  [[nodiscard]] std::size_t left_side_tokens() const {
    if (peek().kind != Token::Kind::name) return 0;
    if (is("=", 1)) return 2;
    const std::string& first = peek().text;
    if (first.size() > 1 && first[0] == 'd' && is("/", 1) && peek(2).text == "dt" && is("=", 3))
      return 4;
    const bool is_next = first == "next" && is("(", 1) && peek(2).kind == Token::Kind::name;
    return is_next && is(")", 3) && is("=", 4) ? 5 : 0;
  }

  Statement left_side() {
    const std::size_t count = left_side_tokens();
    Statement statement{.place = peek().place, .name = peek().text};
    if (count == 0) {
      const bool second_order = peek().text.starts_with("d2") || (peek().text == "d" && is("^", 1));
      source_.refuse(statement.place,
                     second_order
                         ? "write a second derivative in time as two: du/dt = v, and dv/dt = ..."
                         : "a statement begins with du/dt =, with next(u) =, or with a name and =");
    }
    if (count == 4) {
      statement.kind = Statement::Kind::rate;
      statement.name.erase(0, 1);
    } else if (count == 5) {
      statement.kind = Statement::Kind::next;
      statement.name = peek(2).text;
    }
    if (!is_name(statement.name))
      source_.refuse(statement.place, in_quotes(statement.name), " cannot be a name");
    next_ += count;
    return statement;
  }

  Expression chain(int precedence) {
    if (precedence == kComparison && is("not")) return prefixed(Kind::prefix, kComparison);
    if (precedence == kPower) return power();
    Expression first = chain(precedence + 1);
    if (precedence_of(peek()) != precedence) return first;
    Expression joined{.kind = Kind::chain, .place = first.place};
    joined.operands.push_back(std::move(first));
    while (precedence_of(peek()) == precedence) {
      joined.links.push_back(take());
      joined.operands.push_back(chain(precedence + 1));
    }
    return joined;
  }

  Expression nested(int precedence) {
    if (++nesting_ > kMostNesting)
      source_.refuse(peek().place, "this is nested too deeply; the limit is ", kMostNesting);
    Expression inner = chain(precedence);
    --nesting_;
    return inner;
  }

  Expression prefixed(Kind kind, int precedence) {
    const Token& symbol = take();
    Expression result{.kind = kind, .place = symbol.place, .name = symbol.text};
    result.operands.push_back(nested(precedence));
    return result;
  }

  Expression power() {
    if (is("-") || is("+")) return prefixed(Kind::prefix, kPower);
    Expression base = shifted();
    if (!is("^")) return base;
    Expression result{.kind = Kind::chain, .place = base.place};
    result.operands.push_back(std::move(base));
    result.links.push_back(take());
    result.operands.push_back(nested(kPower));
    return result;
  }

  Expression shifted() {
    Expression value = primary();
    if (!is("[")) return value;
    Expression result{.kind = Kind::shift, .place = peek().place};
    result.operands.push_back(std::move(value));
    list(result.operands, "]");
    if (is("[")) source_.refuse(peek().place, "write an offset in one bracket, as in u[1, 0]");
    return result;
  }

  Expression primary() {
    const Token& token = peek();
    const bool next_statement = token.starts_line && next_ > 0 && left_side_tokens() > 0;
    if (token.kind == Token::Kind::end || next_statement) {
      if (next_ == 0) source_.refuse(token.place, "there is no expression here");
      const Token& last = tokens_[next_ - 1];
      source_.refuse(last.place, "a value is missing after ", in_quotes(last.text));
    }
    if (token.kind == Token::Kind::number) return {Kind::number, token.place, "", take().number};
    if (token.kind == Token::Kind::name) {
      Expression result{.kind = Kind::name, .place = token.place, .name = take().text};
      if (is("(") && !peek().starts_line) {
        result.kind = Kind::call;
        list(result.operands, ")");
      }
      return result;
    }
    if (is("lap") || is("div") || is("grad") || is("sqrt")) {
      // With brackets ∇(u)² is a function's square, and without them ∇²u³ is an operator's reach.
      if (!is("(", 1)) return prefixed(Kind::call, kPower);
      Expression result{.kind = Kind::call, .place = token.place, .name = take().text};
      list(result.operands, ")");
      return result;
    }
    if (is("not")) source_.refuse(token.place, "put this in brackets: (not ...)");
    if (is("[")) source_.refuse(token.place, "square brackets are for offsets; use round ones");
    if (!is("(")) source_.refuse(token.place, "a value is missing before ", in_quotes(token.text));
    take();
    Expression inner = nested(kOr);
    close(token, ")");
    return inner;
  }

  void list(std::vector<Expression>& items, std::string_view closer) {
    const Token& opener = take();
    if (!is(closer)) {
      do {
        items.push_back(nested(kOr));
      } while (accept(","));
    }
    close(opener, closer);
  }

  void close(const Token& opener, std::string_view closer) {
    if (accept(closer)) return;
    if (peek().kind == Token::Kind::end || is(";") ||
        (peek().starts_line && left_side_tokens() > 0))
      source_.refuse(opener.place, "this ", in_quotes(opener.text), " is never closed");
    refuse_stray();
  }

  /// Of a token that follows a whole expression.
  [[noreturn]] void refuse_stray() const {
    const Token& token = peek();
    const Token& last = tokens_[next_ - 1];
    if (is("="))
      source_.refuse(token.place, "to compare, write ==; a new statement needs a line of its own");
    if (is(")") || is("]")) source_.refuse(token.place, "this bracket closes nothing");
    if (is(",")) source_.refuse(token.place, "a comma stands only between a function's arguments");
    if (token.text == "if" || last.text == "if")
      source_.refuse(token.place, "a choice is written if(condition, a, b)");
    const std::string right = token.kind == Token::Kind::symbol ? "..." : token.text;
    if (next_ >= 3 && tokens_[next_ - 2].text == "^") {
      const std::string& base = tokens_[next_ - 3].text;
      if (base == "d") source_.refuse(token.place, "a second derivative is d2_dx2(u) or lap(u)");
      if (is_function(base)) source_.refuse(token.place, "write ", base, "(...)^", last.text);
    }
    if (last.kind == Token::Kind::name && is_function(last.text))
      source_.refuse(token.place, "a function needs brackets: write ", last.text, "(", right, ")");
    const std::string left = last.kind == Token::Kind::symbol ? "..." : last.text;
    source_.refuse(token.place, "an operator is missing here; for a product, write ", left, " * ",
                   right);
  }

  const Source& source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int nesting_ = 0;
};

}  // namespace

std::vector<Statement> parse_statements(const Snippet& snippet, const Source& source) {
  return Parser(snippet, source).statements();
}

Expression parse_expression(const Snippet& snippet, const Source& source) {
  return Parser(snippet, source).whole_expression();
}

}  // namespace tessera::equations
