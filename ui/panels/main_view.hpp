#pragma once

#include "ui/panels/desk.hpp"
#include "ui/panels/editor.hpp"
#include "ui/panels/gallery.hpp"
#include "ui/panels/map_view.hpp"
#include "ui/panels/plot_panel.hpp"
#include "ui/panels/sweep_panel.hpp"
#include "ui/panels/volume_view.hpp"
#include "ui/platform/input_queue.hpp"

namespace tessera::ui {

/// Lays the panels out and draws a frame.
class MainView {
 public:
  void draw(Desk& desk, const FrameInput& input);

 private:
  void take_input(Desk& desk, const FrameInput& input);
  void draw_left(Desk& desk, Box box);
  void draw_centre(Desk& desk, Box box);
  void draw_right(Desk& desk, Box box);

  MapView map_;
  VolumeView volume_;
  PlotPanel plots_;
  SweepPanel sweep_;
  Editor editor_;
  Gallery gallery_;
  bool has_taken_key_ = false;  ///< in the last frame; its letter comes in this one
  uint64_t frames_ = 0;
  uint64_t marks_ =
      0;  ///< presses of Scroll Lock, by which a test knows that its input has arrived
};

}  // namespace tessera::ui
