#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the editor knows of a model file's text. Its meaning is the language plugin's business.

namespace tessera::ui {

struct Mistake {
  std::string message;  ///< whole, as the command line prints it
  std::string cause;
  size_t line = 0;           ///< from 1; 0 if it has no place
  size_t column = 0;         ///< in letters, from 1
  std::string unknown_name;  ///< one that could become a parameter
};

[[nodiscard]] Mistake read_mistake(const std::string& message);

/// With `name = value` under [parameters].
[[nodiscard]] std::string with_parameter(std::string text, const std::string& name, double value);

/// Where the line begins that gives this key a value; npos if there is none.
[[nodiscard]] size_t find_key(std::string_view text, std::string_view key);
/// What stands between the quotes of that value.
[[nodiscard]] std::string quoted_value(std::string_view text, std::string_view key);

struct Token {
  enum class Kind { plain, heading, key, prose, name, function, number, comment };
  Kind kind = Kind::plain;
  size_t begin = 0;
  size_t end = 0;
};

/// All of the text, for colouring. No token reaches over a line's end.
[[nodiscard]] std::vector<Token> tokens_of(std::string_view text);

/// Where the word, or else the letter, that begins at `at` ends.
[[nodiscard]] size_t end_of_word(std::string_view text, size_t at);

}  // namespace tessera::ui
