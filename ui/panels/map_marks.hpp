#pragma once

#include "ui/panels/desk.hpp"
#include "ui/widgets/box.hpp"

// What is drawn over the map. `viewport` is the camera's, on the screen.

namespace tessera::ui {

[[nodiscard]] ImVec2 on_screen(const Camera& camera, const Box& viewport, Point place);
[[nodiscard]] Box cells_on_screen(const Camera& camera, const Box& viewport,
                                  const host::View& cells);

void draw_cell_borders(const Camera& camera, const Box& viewport);
/// Where the part in view lies in the whole grid.
void draw_locator(const Camera& camera, const Box& viewport);
/// Arrows or streamlines, as the map's state asks.
void draw_vectors(const MapState& map, const ColoredFrame& colored, const Box& viewport);
/// The scale bar and the arrows, in the corners of `picture`.
void draw_scene(const host::event::Scene& scene, double pixels_per_cell, const Box& picture);
void draw_probe_and_ruler(const Desk& desk, const Box& viewport);
/// Left of a line's past: its time if it has one, or else its steps.
void draw_time_axis(const Desk& desk, const Box& viewport);
void draw_neighbourhood(const MapState& map, uint32_t node, const Box& viewport);

/// The values in the cell under the pointer, after where that is.
[[nodiscard]] std::string reading_text(const Desk& desk, const host::event::Reading& reading);
/// In the top left corner.
void draw_caption(const Box& picture, const std::string& text);

}  // namespace tessera::ui
