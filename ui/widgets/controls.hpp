#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ui/widgets/text.hpp"

// Each control's `name` is its identity, and its key in the report.

namespace tessera::ui {

enum class Look {
  plain,
  quiet,    ///< no background until it is pointed at
  chosen,   ///< a switch that is on
  primary,  ///< the thing to press
};

/// With a width of 0 it fits its text.
bool button(const std::string& name, const std::string& text, Look look = Look::plain,
            float width = 0);
bool icon_button(const std::string& name, Icon icon, Look look = Look::quiet);
[[nodiscard]] std::string with_icon(Icon icon, const std::string& text);
/// A small switch in a section's heading.
void toggle(const std::string& name, const std::string& text, bool& on);
bool checkbox(const std::string& name, bool on);

/// The controls below give the user's new choice, in the frame in which it is made.

/// Buttons side by side. Each is reported as NAME.OPTION.
std::optional<size_t> segments(const std::string& name, const std::vector<std::string>& options,
                               size_t chosen);
std::optional<size_t> dropdown(const std::string& name, const std::vector<std::string>& options,
                               const std::string& shown, float width,
                               const std::vector<std::string>& helps = {});
/// On Enter, or when the field is left.
std::optional<std::string> text_field(const std::string& name, const std::string& shown,
                                      float width, const std::string& hint = {});
/// The same with a line for each of the clauses that ';' parts, across the whole panel.
std::optional<std::string> clauses_field(const std::string& name, const std::string& shown);
/// Text that is no finite number is ignored.
std::optional<double> number_field(const std::string& name, double shown, float width);
/// A position from 0 to 1, whenever it is pressed or dragged. Its track is the item's box less
/// slider_margin() at each end.
std::optional<double> slider(const std::string& name, double position, ImVec2 size,
                             ImU32 color = colors::accent);
[[nodiscard]] float slider_margin();

/// A popup for menu rows. If true, draw them and call end_menu.
bool begin_menu(const std::string& id);
void end_menu();
/// A row of a menu or list, with fainter text at its right.
bool menu_row(const std::string& name, const std::string& text, const std::string& aside = {},
              bool chosen = false);
/// Opens the popup under the widget just drawn.
void place_popup_below(float right_share = 0);

/// A window without decoration that fills `box`.
void panel(const char* name, Box box, ImVec2 padding, ImU32 background,
           const std::function<void()>& contents, ImGuiWindowFlags flags = 0);
/// A panel that does not scroll, with no ground and no padding.
void canvas(const char* name, Box box, const std::function<void()>& contents);
/// One for a row of controls.
void strip(const char* name, Box box, const std::function<void()>& contents);
/// Gives the tab that was pressed. Each is reported as tab.NAME, and an empty name is left out.
std::optional<size_t> tabs(Box box, const std::vector<std::string>& names, size_t chosen);
/// Continues the line so that something of this width ends at the right edge.
void align_right(float width);

}  // namespace tessera::ui
