#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// The text of a model file's equations, as it is put together.

namespace tessera::host::ready {

/// How tightly an expression holds together, from the loosest.
enum class Binding { either, both, comparison, sum, product, sign, power, whole };

struct Term {
  std::string text;
  Binding binding = Binding::whole;

  /// In brackets, if it holds less tightly than that.
  [[nodiscard]] std::string within(Binding needed) const {
    return binding < needed ? "(" + text + ")" : text;
  }
};

[[nodiscard]] Term literal(double number);
[[nodiscard]] Term negated(const Term& term);
/// With one of the language's binary operators. The order of operations is kept.
[[nodiscard]] Term joined(const Term& left, const std::string& symbol, const Term& right);
[[nodiscard]] Term called(const std::string& function, const std::vector<Term>& arguments);
/// Over several lines, if it is long.
[[nodiscard]] std::string statement_text(const std::string& left_side, const std::string& value);

/// Statements and comments, in order, and the names that they have taken.
class Equations {
 public:
  Equations();

  /// Takes that name, or if the language or the model has it already, one like it.
  [[nodiscard]] std::string claim(const std::string& wanted);
  /// Adds a definition, and gives its name.
  Term define(const std::string& wanted, const Term& value);
  /// Adds a statement. If `value` names a definition that nothing else uses, it takes its place.
  void state(const std::string& left_side, const Term& value);
  void comment(const std::string& remark, bool ends_the_last_line);

  [[nodiscard]] std::string text() const;

 private:
  struct Line {
    std::string left_side;
    std::string value;
    std::string remark;
  };

  void add(const std::string& left_side, const std::string& value);

  std::set<std::string> taken_;
  std::map<std::string, uint64_t> last_suffix_;
  std::vector<Line> lines_;
  size_t bytes_ = 0;
};

[[nodiscard]] bool is_name_letter(char letter);
/// Whether the name stands in the text as a whole word.
[[nodiscard]] bool mentions(const std::string& text, const std::string& name);

}  // namespace tessera::host::ready
