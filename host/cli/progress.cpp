#include "host/cli/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/base/memory.hpp"
#include "host/front/console.hpp"

namespace tessera::host {

std::string format_duration(double seconds) {
  if (seconds < 0.001) return "under 1 ms";
  if (seconds < 10) return fmt::format("{:.2g} s", seconds);
  const auto whole = static_cast<uint64_t>(std::min(seconds, 1e15));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string format_rate(double per_second) {
  constexpr std::array prefixes{"", " k", " M", " G", " T"};
  size_t prefix = 0;
  for (; per_second >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) per_second /= 1000;
  return fmt::format("{:.3g}{}", per_second, prefixes.at(prefix));
}

std::string format_bar(double share) {
  constexpr size_t width = 16;
  share = std::clamp(share, 0.0, 1.0);
  return fmt::format("[{:<{}}] {:3}%", std::string(static_cast<size_t>(share * width), '='), width,
                     static_cast<int>(share * 100));
}

ProgressBar::ProgressBar(const Simulation& simulation, uint64_t last_step)
    : first_step_(simulation.steps_done()),
      last_step_(last_step),
      updates_per_step_(static_cast<double>(simulation.info().updates_per_step)) {}

ProgressBar::~ProgressBar() { show_status_line(""); }

bool ProgressBar::is_redraw_due() {
  constexpr double redraw_seconds = 0.1;
  if (watch_.seconds() - shown_at_ < redraw_seconds) return false;
  shown_at_ = watch_.seconds();
  return true;
}

void ProgressBar::show_writing(std::string_view name, uint64_t bytes, uint64_t total) {
  if (watch_.seconds() < steps_shown_until_ || !is_redraw_due()) return;
  const std::string bar = total > 0 ? format_bar(static_cast<double>(bytes) / total) + "  " : "";
  show_status_line(fmt::format("{}writing {}  {}", bar, name, format_bytes(bytes)));
}

void ProgressBar::progress(uint64_t step) {
  constexpr double patience_seconds = 0.5;
  if (step == first_step_ || !is_redraw_due()) return;
  const double seconds = watch_.seconds();
  steps_shown_until_ = seconds + patience_seconds;
  const double rate = static_cast<double>(step - first_step_) / seconds;
  if (last_step_ == until_finished) {
    return show_status_line(
        fmt::format("step {}  {} updates/s", step, format_rate(rate * updates_per_step_)));
  }
  show_status_line(fmt::format("{}  step {}  {} updates/s  {} left",
                               format_bar(static_cast<double>(step) / last_step_), step,
                               format_rate(rate * updates_per_step_),
                               format_duration(static_cast<double>(last_step_ - step) / rate)));
}

void ProgressBar::finish(Simulation& /*simulation*/, const RunOutcome& /*outcome*/) {
  steps_shown_until_ = 0;
  show_status_line("finishing");
}

}  // namespace tessera::host
