#pragma once

#include <imgui.h>

#include <cmath>

namespace tessera::ui {

inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(ImVec2 a, float factor) { return {a.x * factor, a.y * factor}; }

/// A rectangle on the screen. Layouts are made by cutting strips off one.
struct Box {
  ImVec2 min;
  ImVec2 max;

  [[nodiscard]] float width() const { return max.x - min.x; }
  [[nodiscard]] float height() const { return max.y - min.y; }
  [[nodiscard]] ImVec2 size() const { return max - min; }
  /// The point at these shares of the width and the height.
  [[nodiscard]] ImVec2 at(double x, double y) const {
    return {static_cast<float>(min.x + x * width()), static_cast<float>(min.y + y * height())};
  }
  [[nodiscard]] Box inset(float x, float y) const {
    return {min + ImVec2(x, y), max - ImVec2(x, y)};
  }

  Box cut_left(float length) {
    min.x += length;
    return {{min.x - length, min.y}, {min.x, max.y}};
  }
  Box cut_right(float length) {
    max.x -= length;
    return {{max.x, min.y}, {max.x + length, max.y}};
  }
  Box cut_top(float length) {
    min.y += length;
    return {{min.x, min.y - length}, {max.x, min.y}};
  }
  Box cut_bottom(float length) {
    max.y -= length;
    return {{min.x, max.y}, {max.x, max.y + length}};
  }
};

[[nodiscard]] inline Box last_item() { return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}; }

}  // namespace tessera::ui
