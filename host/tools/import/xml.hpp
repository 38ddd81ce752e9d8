#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/error.hpp"

namespace tessera::host::ready {

/// Bad input at a line of the pattern, whose name is added at the end.
[[nodiscard]] Error refusal_at(uint64_t line, std::string_view cause);

/// What is asked for and is missing or malformed is bad input.
struct Element {
  std::string name;
  uint64_t line = 0;
  uint64_t text_line = 0;  ///< where its text begins
  std::map<std::string, std::string> attributes;
  std::string text;
  std::vector<Element> children;

  /// The first child of that name, or null.
  [[nodiscard]] const Element* find(std::string_view child_name) const;
  [[nodiscard]] const Element& child(std::string_view child_name) const;

  [[nodiscard]] std::string word(const std::string& attribute) const;
  [[nodiscard]] std::string word_or(const std::string& attribute, const std::string& absent) const;
  /// Ready knows one spelling, and takes any other as its opposite, even one that means the same.
  [[nodiscard]] bool truth_or(const std::string& attribute, bool absent,
                              const std::string& known) const;
  [[nodiscard]] double number(const std::string& attribute) const;
  /// A whole number from 0 to `most`.
  [[nodiscard]] uint64_t count(const std::string& attribute, uint64_t most) const;
  /// Reads a finite number of the element's, which `what` names in a message.
  [[nodiscard]] double number_in(std::string_view typed, std::string_view what) const;

  [[nodiscard]] Error refusal(std::string_view cause) const { return refusal_at(line, cause); }
};

/// The root.
[[nodiscard]] Element parse_xml(std::string_view document);

}  // namespace tessera::host::ready
