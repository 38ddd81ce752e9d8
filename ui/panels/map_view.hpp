#pragma once

#include "ui/panels/desk.hpp"
#include "ui/platform/texture.hpp"
#include "ui/widgets/box.hpp"

namespace tessera::ui {

/// The flat picture of a grid, a slice, a line's past or a network, and what the pointer does on
/// it. It needs a run.
class MapView {
 public:
  void draw(Desk& desk, Box box);

 private:
  void draw_map(Desk& desk, Box box);
  void follow_pointer(Desk& desk, Point pointer, std::optional<host::request::Cell> cell);
  void paint(Desk& desk, Point place);
  void draw_picture(Desk& desk, Box box);
  /// False if there is none to draw.
  bool draw_preview(const Desk& desk, Box box, Box grid);

  Texture texture_;
  std::shared_ptr<const ColoredFrame> uploaded_;
  Texture preview_;
  std::shared_ptr<const host::event::Considered> previewed_;
  std::optional<Point> stroke_end_;  ///< in the grid, while the brush is down
  bool ruler_is_open_ = false;       ///< its far end follows the pointer
};

}  // namespace tessera::ui
