#pragma once

#include <string>

#include "ui/widgets/box.hpp"
#include "ui/widgets/theme.hpp"

namespace tessera::ui {

/// How long the pointer rests before a tooltip shows.
inline constexpr double tooltip_delay = 0.45;

[[nodiscard]] float text_width(const std::string& text);

/// Shortened with an ellipsis to fit the width.
[[nodiscard]] std::string elided(std::string text, float width);

/// Outside the layout. `anchor` says which point of the text lies at `place`: {1, 0.5} is the
/// middle of its right edge.
void draw_text(ImVec2 place, ImVec2 anchor, const std::string& text, ImU32 color = colors::text,
               Font font = Font::regular);

/// On the line of the controls beside it.
void label(const std::string& text, ImU32 color = colors::dim);
void paragraph(const std::string& text, ImU32 color = colors::text, Font font = Font::regular);

[[nodiscard]] float paragraph_height(const std::string& text, float width, Font font);

/// A gap, and a heading in small capitals.
void section(std::string text);
void gap(float length);

/// For the widget just drawn, with a fainter second part.
void tooltip(const std::string& text, const std::string& detail = {});
/// Call it once a frame.
void time_tooltips();

}  // namespace tessera::ui
