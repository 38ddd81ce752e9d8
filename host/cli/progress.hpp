#pragma once

#include <string>

#include "host/base/timing.hpp"
#include "host/engine/loop/run_loop.hpp"

namespace tessera::host {

/// Such as "0.25 s", "42 s", "3 min 20 s" or "2 h 5 min".
[[nodiscard]] std::string format_duration(double seconds);

/// Three digits with k, M, G or T, such as "12.5 G".
[[nodiscard]] std::string format_rate(double per_second);

/// Such as "[=====     ]  50%".
[[nodiscard]] std::string format_bar(double share);

/// Shows the progress, rate and time left, if standard error is a terminal.
class ProgressBar final : public Observer {
 public:
  ProgressBar(const Simulation& simulation, uint64_t last_step);
  ~ProgressBar() override;

  void progress(uint64_t step) override;
  void finish(Simulation& simulation, const RunOutcome& outcome) override;
  /// As OutputFolder::WritingWatch. During the run, it shows only what holds the steps up for long.
  void show_writing(std::string_view name, uint64_t bytes, uint64_t total);

 private:
  [[nodiscard]] bool is_redraw_due();

  uint64_t first_step_;
  uint64_t last_step_;
  double updates_per_step_;
  Stopwatch watch_;
  double shown_at_ = 0;
  double steps_shown_until_ = 0;
};

}  // namespace tessera::host
