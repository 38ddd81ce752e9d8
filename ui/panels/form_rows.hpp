#pragma once

#include <string>

// The parts that every row of the left panel has.

namespace tessera::ui {

struct RowLabel {
  std::string name;  ///< in the report
  std::string text;
  std::string unit;
  std::string help;
  std::string details;
  bool needs_restart = false;
  bool waits = false;  ///< it was changed, and the restart is still to come
  bool can_reset = false;
  bool can_sweep = false;
};

struct RowStart {
  float control_width = 0;
  bool reset = false;
  bool sweep = false;
};

/// Of a row that begins here.
[[nodiscard]] float control_width();

/// Draws the label and its buttons, and leaves the cursor at the control.
RowStart begin_row(const RowLabel& row);

/// Shows the file's name, or an invitation if the path is empty.
bool file_button(const std::string& name, const std::string& path, float width);

/// Nothing if the message is empty.
void show_refusal(const std::string& name, const std::string& message);

}  // namespace tessera::ui
