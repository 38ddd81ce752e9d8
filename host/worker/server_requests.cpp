#include <algorithm>

#include "host/base/memory.hpp"
#include "host/results/fields_writer.hpp"
#include "host/worker/opening.hpp"
#include "host/worker/sampling.hpp"
#include "host/worker/scenery.hpp"
#include "host/worker/server.hpp"
#include "host/worker/sweeping.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t small_picture_side = 1024;
constexpr uint64_t most_video_frames = 600;
// Below this, a run that is in the way cannot be why memory is short.
constexpr uint64_t large_run_bytes = uint64_t{256} << 20;

template <typename... Kinds>
bool is_one_of(const Request& request) {
  return (std::holds_alternative<Kinds>(request) || ...);
}

bool has_status(const Error& error, tessera_status status) {
  const auto* from_plugin = dynamic_cast<const PluginError*>(&error);
  return from_plugin != nullptr && from_plugin->status() == status;
}

event::Refused refusal_of(const Request& request, const Error& error) {
  using What = event::Refused::What;
  if (dynamic_cast<const OtherGrid*>(&error) != nullptr) return {What::other_grid, error.what()};
  if (is_one_of<request::Open>(request)) return {What::open, error.what()};
  const auto* edit = std::get_if<request::Edit>(&request);
  if (edit == nullptr || edit->change.set.empty()) return {What::other, error.what()};
  return {What::edit, error.what(), edit->change.set.front().name};
}

}  // namespace

void Server::receive(Request request) {
  using namespace request;
  ++received_;
  status_owed_ = true;
  if (!timeline_ && !is_one_of<Snapshot, Open, Pace, Consider, request::Sweep>(request)) return;
  const bool needs_the_step =
      is_one_of<Advance, Edit, ForgetFuture, SwitchBackend, Save, Freeze>(request);
  // A Seek replaces the one under way, unless other requests are meant for that one's step.
  const bool keeps_its_turn = is_one_of<Seek>(request) && !waiting_.empty();
  if ((needs_the_step && (target_ || !waiting_.empty())) || keeps_its_turn) {
    waiting_.push_back(std::move(request));
  } else {
    carry_out(request);
  }
}

void Server::carry_out(Request& request) {
  status_owed_ = true;
  send_rows();
  try {
    std::visit([this](auto& message) { this->handle(message); }, request);
  } catch (const Error& error) {
    const bool opening = is_one_of<request::Open>(request);
    if (opening ? timeline_lost_ : has_status(error, TESSERA_FAILED)) throw;
    channel_.send<Event>(refusal_of(request, error));
  }
}

void Server::handle(Snapshot& snapshot) { offered_snapshots_.push_back(std::move(snapshot)); }

void Server::handle(const request::Open& open) {
  const std::vector<Snapshot> snapshots = std::exchange(offered_snapshots_, {});
  const bool is_loaded = model_ && model_->descriptor().source == open.spec.source;
  const LoadedModel model = is_loaded ? *model_ : load_unprobed(open.plugin, open.spec);
  if (!timeline_) model_ = model;
  try {
    timeline_ = open_run(model, open, snapshots, timeline_.get());
  } catch (const Error& error) {
    if (!has_status(error, TESSERA_OUT_OF_MEMORY) || !timeline_ || open.takes_over ||
        timeline_->first_info().memory_bytes < large_run_bytes) {
      throw;
    }
    timeline_.reset();
    timeline_lost_ = true;
    timeline_ = open_run(model, open, snapshots, nullptr);
  }
  timeline_lost_ = true;  // until the window knows of the new one
  std::optional<event::Network> network = network_of(timeline_->simulation());
  model_ = model;
  handle(request::Cancel{});
  waiting_.clear();
  wanted_view_.reset();
  status_ = {};
  status_revision_ = shown_revision_ = 0;
  timeline_->watch(*this);
  pause_at_ = open.spec.steps;
  every_ = open.spec.every;
  if (open.step > timeline_->step()) target_ = open.step;
  schedule_first_snapshot();
  handle(pace_);

  channel_.send<Event>(event::Opened{timeline_->first_info(), std::move(network)});
  if (const History& history = timeline_->history(); snapshots.empty() && history.first_step() > 0)
    channel_.send<Event>(history.snapshots().front());
  if (!open.result_folder.empty()) take_snapshot();
  observe();
  send_status();
  timeline_lost_ = false;
}

void Server::handle(const request::Pace& pace) {
  pace_ = pace;
  if (pace.speed > 0) metronome_.start(pace.speed, now());
  rate_.reset(now());
}

void Server::handle(const request::Seek& seek) {
  film_.reset();
  const uint64_t present = target_.value_or(timeline_->step());
  const uint64_t step = seek.backwards ? present - std::min(present, seek.step) : seek.step;
  target_ = std::max(step, timeline_->history().first_step());
}

void Server::handle(const request::Cancel& /*cancel*/) {
  film_.reset();
  target_.reset();
}

void Server::handle(const request::Look& look) {
  // One that was meant for the run before is dropped; the window will ask again.
  if (suits(look, timeline_->first_info())) wanted_view_ = look;
}

void Server::handle(const request::Probe& probe) { probe_ = probe; }

void Server::handle(const request::Advance& /*advance*/) {
  if (!timeline_->finished()) take_steps(1, true);
}

void Server::handle(const request::Edit& edit) {
  channel_.send<Event>(event::Edited{timeline_->edit(edit.change)});
  // The row of this step is read again, now that it has changed.
  if (timeline_->step() % every_.value_or(1) == 0 && is_playing()) {
    take_row(timeline_->step(), timeline_->simulation().reduce(false).scalars);
  }
}

void Server::handle(const request::ForgetFuture& /*forget*/) {
  timeline_->forget_future();
  channel_.send<Event>(event::Forgot{timeline_->step()});
}

void Server::handle(const request::SwitchBackend& change) {
  const uint64_t step = timeline_->step();
  timeline_->switch_backend(change.backend);
  if (timeline_->step() != step) target_ = step;
  rate_.reset(now());
}

void Server::handle(const request::Save& save) {
  using Kind = request::Save::Kind;
  Simulation& simulation = timeline_->simulation();
  if (save.kind == Kind::video) return begin_film(save);
  if (save.kind == Kind::fields) {
    FieldsWriter writer(save.file, simulation);
    writer.add_frame(simulation);
    writer.commit();
  } else {
    const Picture picture = picture_for(simulation, save, longest_picture_side);
    const uint64_t factor = small_picture_side / std::max(picture.width, picture.height);
    write_png(save.file, enlarged(picture, std::max<uint64_t>(1, factor)));
  }
  channel_.send<Event>(event::Saved{save.file});
}

void Server::begin_film(const request::Save& save) {
  const uint64_t first = timeline_->history().first_step();
  const uint64_t last = timeline_->step();
  film_ = {save, first, (last - first + most_video_frames - 1) / most_video_frames,
           std::make_unique<VideoWriter>(save.file)};
  if (last > first) target_ = last;
  timeline_->approach(first);
  film();
}

void Server::handle(const request::Consider& consider) {
  const bool is_its = model_ && consider.values.size() == model_->descriptor().parameters.size();
  channel_.send<Event>(is_its ? considered(*model_, consider, timeline_.get())
                              : event::Considered{});
}

void Server::handle(const request::Sweep& sweep) { serve_sweep(sweep, channel_); }

void Server::handle(const request::Freeze& /*freeze*/) {
  pace_.running = false;
  if (auto snapshot = timeline_->take_snapshot(free_memory() / 2)) {
    channel_.send<Event>(std::move(*snapshot));
  }
  observe();
  send_status();
  channel_.send<Event>(event::Frozen{});
}

}  // namespace tessera::host
