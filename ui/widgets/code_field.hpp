#pragma once

#include <optional>
#include <string>

#include "ui/state/model_text.hpp"
#include "ui/widgets/box.hpp"

namespace tessera::ui {

/// A model file's text in colours, with line numbers and a mistake marked. Dear ImGui does the
/// editing, in a field that is as large as the text and draws only the selection.
class CodeField {
 public:
  /// Fills what is left of the window. Gives the text if the user has changed it.
  std::optional<std::string> draw(const std::string& name, const std::string& text,
                                  const Mistake& mistake);
  /// Ends the editing, during which the field would ignore a text from elsewhere.
  void let_go() { ++generation_; }
  void show_line(size_t line) { wanted_line_ = line; }

 private:
  void scroll_to(ImVec2 place);

  int generation_ = 0;
  int cursor_ = 0;
  size_t wanted_line_ = 0;
};

}  // namespace tessera::ui
