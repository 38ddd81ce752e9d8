#pragma once

#include "ui/panels/file_dialog.hpp"
#include "ui/state/map_state.hpp"
#include "ui/state/pinned_run.hpp"
#include "ui/state/workbench.hpp"

namespace tessera::ui {

enum class Popup { none, models, help };
enum class LeftTab { parameters, equations, info };
enum class RightTab { plots, sweep };

/// A step and its observables.
struct ShownNumbers {
  uint64_t step;
  const std::vector<double>& scalars;
  const std::vector<std::vector<double>>& arrays;
};

/// What the panels and the keys work on.
struct Desk {
  Workbench& workbench;
  MapState map;
  FileDialog files;
  Popup popup = Popup::none;  ///< the one that is to be open
  LeftTab left_tab = LeftTab::parameters;
  RightTab right_tab = RightTab::plots;
  std::vector<PinnedRun> pins;
  std::optional<SweepWish> sweep_wish;  ///< while it is being filled in
  /// Set by a view whose picture the worker cannot make.
  std::function<host::Picture()> own_picture;
  float zoom = 1;            ///< of text and controls, on top of the screen's scale
  bool wants_frame = false;  ///< a panel has more to draw, though nothing has happened
  bool quitting = false;

  [[nodiscard]] Session* session() const { return workbench.session(); }
  /// Null unless the session has a run to show.
  [[nodiscard]] const host::InstanceInfo* info() const {
    return session() != nullptr ? session()->info().get() : nullptr;
  }
  /// Null unless the map shows this very run.
  [[nodiscard]] const host::event::Frame* frame_on_screen() const {
    const bool is_its = map.on_screen && map.on_screen->job.info.get() == info();
    return is_its ? map.on_screen->job.frame.get() : nullptr;
  }
  /// Those of the picture, which may be some steps behind the run. It needs a run.
  [[nodiscard]] ShownNumbers numbers() const {
    if (const auto* frame = frame_on_screen()) return {frame->step, frame->scalars, frame->arrays};
    const host::event::Status& status = session()->status();
    return {status.step, status.scalars, status.arrays};
  }
};

}  // namespace tessera::ui
