// Statements and expressions as they were written. No name has a meaning yet.
#pragma once

#include <string>
#include <vector>

#include "lexer.hpp"

namespace tessera::equations {

struct Expression {
  enum class Kind {
    number,
    name,
    call,    ///< `name` of the operands
    prefix,  ///< the sign or `not` in `name`, before one operand
    chain,   ///< operands with `links` of one precedence between them
    shift,   ///< the first operand, at the offset that the others give
  };
  Kind kind = Kind::number;
  Place place = 0;
  std::string name;
  double number = 0;
  std::vector<Expression> operands;
  std::vector<Token> links;
};

struct Statement {
  enum class Kind { rate, next, assignment };
  Kind kind = Kind::assignment;
  Place place = 0;
  std::string name;
  Expression value;
};

std::vector<Statement> parse_statements(const Snippet& snippet, const Source& source);
Expression parse_expression(const Snippet& snippet, const Source& source);

}  // namespace tessera::equations
