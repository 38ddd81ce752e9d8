#pragma once

#include <algorithm>

#include "host/worker/protocol/pacing.hpp"

namespace tessera::ui {

/// Decides when to draw: only after something has happened, and no faster than a screen shows it.
class Redraws {
 public:
  /// So that notices end, and a silent worker is noticed.
  static constexpr host::Seconds longest_wait{1};

  explicit Redraws(host::Seconds tooltip_delay) : tooltip_delay_(tooltip_delay) {}

  void note_news() { owed_ = frames_to_settle; }
  void note_input(host::Instant time) {
    note_news();
    tooltip_time_ = time + tooltip_delay_ + 3 * host::frame_time;
  }

  [[nodiscard]] host::Seconds time_to_wait(host::Instant time) const {
    if (owed_ > 0) return next_frame_ - time;
    return std::min(tooltip_time_ - time, longest_wait);
  }

  /// True if a frame is to be drawn now.
  bool take_frame(host::Instant time) {
    if (time >= tooltip_time_) {
      tooltip_time_ = host::Instant::max();
      note_news();
    }
    if (owed_ == 0 || time < next_frame_) return false;
    --owed_;
    // Counted from the last deadline, so that late wake-ups do not add up.
    next_frame_ = std::max(next_frame_ + host::frame_time, time + host::frame_time / 2);
    return true;
  }

 private:
  // Dear ImGui measures a new popup in one frame, and shows it in the next.
  static constexpr int frames_to_settle = 3;

  host::Seconds tooltip_delay_;
  int owed_ = frames_to_settle;
  host::Instant next_frame_;
  host::Instant tooltip_time_ = host::Instant::max();
};

}  // namespace tessera::ui
