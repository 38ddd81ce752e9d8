#pragma once

#include "ui/panels/desk.hpp"
#include "ui/widgets/code_field.hpp"

namespace tessera::ui {

/// The model file's text, what is wrong with it, and its sliders. It needs a draft.
class Editor {
 public:
  /// Enough for the equations that the draft came with, unless the user has dragged its edge.
  [[nodiscard]] float width(const Draft& draft, float screen_width);
  void draw(Desk& desk, Box box);

 private:
  void draw_edge(Box box);
  void draw_verdict(Desk& desk, Box& box);
  void draw_offer(Desk& desk, const std::string& name);

  CodeField field_;
  std::string file_;
  uint64_t edition_ = 0;
  float equations_width_ = 0;  ///< this and the next are in units of px()
  std::optional<float> dragged_width_;
  double first_value_ = 1;  ///< of a new slider
};

}  // namespace tessera::ui
