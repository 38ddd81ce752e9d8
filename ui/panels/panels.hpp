#pragma once

#include "ui/panels/desk.hpp"
#include "ui/widgets/box.hpp"

// The parts of the window that keep nothing from one frame to the next.

namespace tessera::ui {

/// The model button is as wide as the panel below it.
void draw_top_bar(Desk& desk, Box box, float left_width);

// These need a session.
void draw_parameters(Desk& desk, Box box);
void draw_info(Desk& desk, Box box);
/// Takes its room from the foot of the box, while a setting waits for a restart.
void draw_restart_offer(Desk& desk, Box& box);
/// One parameter's row, in the present window.
void draw_parameter(Desk& desk, size_t index);

// These need a run.
void draw_map_tools(Desk& desk, Box box);
void draw_volume_tools(Desk& desk, Box box);
void draw_brush_tools(Desk& desk, Box box);
/// Takes its room from the foot of the box.
void draw_color_key(Desk& desk, Box& box);
void draw_timeline(Desk& desk, Box box);
/// Those of the probe and the ruler, in the present window.
void draw_probe_plots(Desk& desk, float height);

/// Over the picture: what has gone wrong with the worker, or why there is no run.
void draw_trouble(Desk& desk, Box box);
void draw_notices(Notices& notices, Box box);
void draw_help(Desk& desk);

/// Opens and closes a popup as the desk asks, and tells the desk when a click outside closed it.
/// If true, draw it and call ImGui::EndPopup.
bool begin_popup(Desk& desk, Popup popup);

/// How long the worker may be silent before the window says so: 10 s, or TESSERA_HANG_SECONDS.
[[nodiscard]] host::Seconds hang_time();

}  // namespace tessera::ui
