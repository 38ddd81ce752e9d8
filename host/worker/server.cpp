#include "host/worker/server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "host/base/memory.hpp"
#include "host/results/video_recorder.hpp"
#include "host/worker/sampling.hpp"
#include "host/worker/scenery.hpp"

namespace tessera::host {
namespace {

// Shares of the time that a run at full speed gives up.
constexpr double gpu_report_share = 0.05;
constexpr double cpu_report_share = 0.15;
constexpr double snapshot_share = 0.015;

constexpr Seconds snapshot_interval{0.5};
constexpr Seconds replay_report_interval{0.1};
constexpr Seconds rest_before_hash{0.2};
constexpr Seconds longest_silence{0.5};
constexpr size_t most_unsent_events = 16;

}  // namespace

int serve_window() {
  struct stat inherited {};
  if (fstat(inherited_descriptor, &inherited) != 0 || !S_ISSOCK(inherited.st_mode)) {
    throw bad_input("`tessera worker` is started by the window; use `tessera gui`");
  }
  fcntl(inherited_descriptor, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A simulation on every core must leave the window its share.
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 3);

  Channel channel{FileHandle(inherited_descriptor)};
  const LogSink before = set_log_sink([&channel](LogLevel level, const std::string& message) {
    channel.send<Event>(event::Logged{level, message});
  });
  Server server(channel);
  int status = 0;
  try {
    server.run();
  } catch (const std::exception& error) {
    channel.send<Event>(event::Failed{error.what()});
    channel.drain();
    status = 1;
  }
  set_log_sink(before);
  return status;
}

void Server::run() {
  while (true) {
    for (auto patience = time_to_next_work(); channel_.wait(patience); patience = Seconds(0)) {
      std::optional<Packet> packet = channel_.receive();
      if (!packet) return;
      receive(decode_request(std::move(*packet)));
    }
    if (timeline_) work();
    report();
    channel_.drain(most_unsent_events);
  }
}

bool Server::is_playing() const { return timeline_ && pace_.running && !timeline_->finished(); }

std::optional<Seconds> Server::time_to_next_work() const {
  if (!timeline_) return std::nullopt;
  if (target_ || !waiting_.empty()) return Seconds(0);
  if (is_playing()) return pace_.speed > 0 ? metronome_.next() - now() : Seconds(0);
  if (!status_.hash) return last_change_ + rest_before_hash - now();
  return std::nullopt;
}

void Server::work() {
  flat_out_ = false;
  while (!target_ && !waiting_.empty()) {
    Request request = std::move(waiting_.front());
    waiting_.pop_front();
    carry_out(request);
  }
  if (target_) {
    replay();
  } else if (is_playing()) {
    play();
  } else if (!status_.hash && status_revision_ == timeline_->revision() &&
             now() >= last_change_ + rest_before_hash) {
    status_.hash = timeline_->simulation().hash();
    status_owed_ = true;
  }
}

void Server::replay() {
  uint64_t stop = *target_;
  if (film_) {
    const uint64_t filmed = timeline_->step() - film_->first_step;
    stop = std::min(stop, film_->first_step + next_multiple(filmed + 1, film_->stride));
  } else {
    timeline_->approach(stop);
  }
  if (timeline_->step() < stop && !timeline_->finished()) {
    take_steps(std::min(stop - timeline_->step(), chunk()),
               every_ || timeline_->simulation().has_cheap_series());
  }
  if (timeline_->step() >= *target_ || timeline_->finished()) target_.reset();
  if (film_ && (timeline_->step() == stop || !target_)) film();
  flat_out_ = target_.has_value();
  status_owed_ = true;
  rate_.reset(now());
}

void Server::film() {
  try {
    film_->writer->add(picture_for(timeline_->simulation(), film_->save, longest_video_side));
    if (target_) return;
    film_->writer->commit();
    channel_.send<Event>(event::Saved{film_->save.file});
  } catch (const PluginError&) {
    throw;
  } catch (const Error& error) {
    channel_.send<Event>(event::Refused{.message = error.what()});
  }
  film_.reset();
}

void Server::play() {
  const Instant begun = now();
  const uint64_t due = pace_.speed > 0 ? metronome_.due(begun) : never;
  if (due == 0) return;
  flat_out_ = due > chunk();
  const uint64_t before = timeline_->step();
  uint64_t steps = std::min(due, chunk());
  if (pause_at_ && *pause_at_ > before) steps = std::min(steps, *pause_at_ - before);

  // Observing every step costs time, which a run at full speed or a hurried GPU does not have.
  const Simulation& simulation = timeline_->simulation();
  const bool is_cheap =
      pace_.speed > 0 && simulation.has_cheap_series() && simulation.backend() == Backend::cpu;
  take_steps(steps, every_ || !flat_out_ || is_cheap);
  metronome_.spend(timeline_->step() - before, begun);
  rate_.count(timeline_->step() - before, now());
  if (timeline_->step() == pause_at_) pause();
  flat_out_ = flat_out_ && is_playing();
}

void Server::take_steps(uint64_t steps, bool with_rows) {
  with_rows_ = with_rows;
  timeline_->advance(steps);
  pause_if_diverged();
  take_snapshot_if_due();
}

uint64_t Server::next_row(uint64_t step) const {
  return with_rows_ ? next_multiple(step, every_.value_or(1)) : never;
}

void Server::take_row(uint64_t step, std::span<const double> scalars) {
  rows_.steps.push_back(step);
  rows_.scalars.insert(rows_.scalars.end(), scalars.begin(), scalars.end());
}

void Server::pause_if_diverged() {
  RunLoop& loop = timeline_->loop();
  if (!loop.divergence()) return;
  warn(loop.divergence()->message);
  loop.forgive();
  pause();
}

void Server::take_snapshot_if_due() {
  const std::vector<Snapshot>& taken = timeline_->history().snapshots();
  const bool is_new_ground = taken.empty() || taken.back().step < timeline_->step();
  if (is_new_ground && snapshots_.allows(now())) take_snapshot();
}

void Server::take_snapshot() {
  if (!timeline_->can_save() || state_too_large_) return;
  const Instant begun = now();
  const uint64_t room = std::min(timeline_->history().snapshot_budget(), free_memory() / 2);
  if (std::optional<Snapshot> snapshot = timeline_->take_snapshot(room)) {
    channel_.send<Event>(std::move(*snapshot));
  } else {
    state_too_large_ = true;
    note(fmt::format("A snapshot needs more than {} (--snapshot-memory), so going back replays.",
                     format_bytes(room)));
  }
  snapshots_.spend(begun, now() - begun, snapshot_share, snapshot_interval);
}

void Server::schedule_first_snapshot() {
  constexpr double likely_bytes_per_second = 2e9;
  const auto bytes = static_cast<double>(timeline_->first_info().memory_bytes);
  snapshots_.spend(now(), Seconds(bytes / likely_bytes_per_second), snapshot_share, Seconds(0));
  state_too_large_ = false;
}

void Server::pause() {
  pace_.running = false;
  channel_.send<Event>(event::Paused{});
}

void Server::report() {
  const Instant begun = now();
  if (flat_out_ && !reports_.allows(begun)) {
    // A sign of life, so that the window does not take a costly picture for a hang.
    if (begun - last_status_ > longest_silence) send_status();
    return;
  }
  if (timeline_) {
    if (status_revision_ != timeline_->revision()) observe();
    send_frame();
  }
  if (status_owed_) send_status();
  const double share = status_.backend == Backend::cuda ? gpu_report_share : cpu_report_share;
  reports_.spend(begun, now() - begun, share, target_ ? replay_report_interval : frame_time / 2);
}

void Server::observe() {
  Observation observation = timeline_->loop().observe(true);
  pause_if_diverged();
  if (rows_.steps.empty() || rows_.steps.back() != timeline_->step()) {
    if (timeline_->step() % every_.value_or(1) == 0)
      take_row(timeline_->step(), observation.scalars);
  }
  status_.scalars = std::move(observation.scalars);
  status_.arrays = std::move(observation.arrays);
  status_.hash.reset();
  status_revision_ = timeline_->revision();
  status_owed_ = true;
  last_change_ = now();
}

void Server::send_rows() {
  if (!rows_.steps.empty()) channel_.send<Event>(std::exchange(rows_, {}));
}

void Server::send_status() {
  send_rows();
  status_.handled = received_;
  status_.idle = !time_to_next_work();
  if (timeline_) {
    Simulation& simulation = timeline_->simulation();
    if (status_revision_ != timeline_->revision()) status_.hash.reset();
    status_.step = timeline_->step();
    status_.target = target_;
    status_.filming = film_.has_value();
    status_.finished = timeline_->finished();
    status_.backend = simulation.backend();
    status_.rate = is_playing() ? rate_.rate() : 0;
    if (!simulation.info().kernels.empty()) simulation.instance().refresh_info();
    status_.kernels = simulation.info().kernels;
    if (std::exchange(status_.values, simulation.info().values) != status_.values)
      channel_.send<Event>(scene_of(simulation));
    status_.reading =
        probe_.cell ? read_cell(simulation, *probe_.cell, probe_.slice) : std::nullopt;
  }
  channel_.send<Event>(status_);
  status_owed_ = false;
  last_status_ = now();
}

void Server::send_frame() {
  if (!wanted_view_) return;
  if (shown_revision_ == timeline_->revision() && wanted_view_ == shown_view_) return;
  shown_view_ = *std::exchange(wanted_view_, std::nullopt);
  shown_revision_ = timeline_->revision();
  event::Frame frame = frame_for(timeline_->simulation(), shown_view_);
  frame.scalars = status_.scalars;
  frame.arrays = status_.arrays;
  channel_.send<Event>(std::move(frame));
}

}  // namespace tessera::host
