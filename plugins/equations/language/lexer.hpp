#pragma once

#include <string>
#include <vector>

#include "source.hpp"

namespace tessera::equations {

struct Token {
  enum class Kind { number, name, symbol, end };
  Kind kind = Kind::end;
  std::string text;  ///< a symbol's is its one spelling: "^" for "**", "and" for "&&"
  double number = 0;
  Place place = 0;
  bool starts_line = false;
};

/// The last is of the kind `end`.
std::vector<Token> tokens_of(const Snippet& snippet, const Source& source);

/// Whether equations could use it as a name.
bool is_name(std::string_view text);

/// With Greek letters and subscripts spelt out: "alpha1" for "α₁".
std::string spelt_out(std::string_view name);

}  // namespace tessera::equations
