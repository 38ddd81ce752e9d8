#include "ui/state/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/catalog/spec/run_file.hpp"
#include "host/catalog/spec/setting_tables.hpp"

namespace tessera::ui {
namespace {

// Strokes made while paused read better as one change.
std::vector<host::Change> joined_changes(std::span<const host::Change> changes) {
  std::vector<host::Change> joined;
  for (const host::Change& change : changes) {
    if (joined.empty() || joined.back().step != change.step || !change.set.empty() ||
        joined.back().after_triggers != change.after_triggers) {
      joined.push_back(change);
    } else {
      std::vector<host::Stroke>& paint = joined.back().paint;
      paint.insert(paint.end(), change.paint.begin(), change.paint.end());
    }
  }
  return joined;
}

}  // namespace

Session::Session(host::CatalogEntry entry, SessionStart start, Notices& notices, Chores& chores)
    : notices_(notices),
      chores_(chores),
      entry_(std::move(entry)),
      options_(std::move(start.options)),
      form_(entry_.model, start.spec),
      pace_(start.pace),
      first_slice_(host::Slice::parse(start.spec.slice)),
      spec_(host::with_change_tables_read(std::move(start.spec), entry_.model)),
      history_(spec_.changes, options_.snapshot_budget) {
  const bool is_result = !start.result_folder.empty();
  pace_.running &= !is_result;
  replace_worker();
  open({.spec = spec_, .history = history_, .result_folder = start.result_folder},
       is_result ? spec_.record.steps_done.value_or(spec_.steps.value_or(0)) : 0);
}

Session::~Session() { dismiss_worker(); }

uint64_t Session::last_step() const {
  return spec_.steps == host::until_finished ? reached_
                                             : std::max(reached_, spec_.steps.value_or(0));
}

void Session::send(host::Request request) {
  if (!link_) return;
  if (!std::exchange(owes_answer_, true)) last_heard_ = host::now();
  link_->send(std::move(request));
}

host::Seconds Session::silence(host::Instant time) const {
  return link_ && owes_answer_ ? time - last_heard_ : host::Seconds(0);
}

void Session::dismiss_worker() {
  // Ending a process that holds a GPU can take seconds.
  if (link_) {
    chores_.start([link = std::move(link_)]() mutable {
      link.reset();
      return Chores::Sequel();
    });
  }
  alive_ = owes_answer_ = false;
  opening_.clear();
  form_.stopped();
}

void Session::replace_worker() {
  dismiss_worker();
  failure_.clear();
  try {
    link_ = std::make_shared<host::WorkerLink>(chores_.wake());
  } catch (const host::Error& error) {
    failure_ = error.what();
  }
}

void Session::open(Opening opening, uint64_t step) {
  if (!link_) return;
  notes_.clear();
  opening.spec.set_model(model());
  opening.spec.changes = opening.history.changes();
  send(pace_);
  for (const host::Snapshot& snapshot : opening.history.snapshots()) send(snapshot);
  send(host::request::Open{entry_.file, opening.spec, options_, step, opening.result_folder,
                           opening.carries_over ? std::optional(*info_) : std::nullopt});
  opening_.push_back(std::move(opening));
}

void Session::restart() {
  constexpr host::Seconds longest_wait{1};
  if (rebuilt_) return carry_over();
  host::RunSpec spec = form_.filled(spec_);
  spec.record = {};
  std::vector<host::Change> schedule = history_.changes();
  std::erase_if(schedule, host::is_edit);
  if (!link_ || silence(host::now()) > longest_wait) replace_worker();
  open({std::move(spec), host::History(std::move(schedule), options_.snapshot_budget)}, 0);
}

uint64_t Session::recovery_step() const {
  const host::Snapshot* snapshot = history_.latest_snapshot(status_.step);
  return snapshot != nullptr ? snapshot->step : 0;
}

void Session::recover() {
  pace_.running = false;
  status_.step = history_.fall_back(status_.step);
  branch_at(status_.step);
  if (rebuilt_) return carry_over();
  replace_worker();
  open({.spec = spec_, .history = history_, .keeps_series = true}, status_.step);
}

void Session::reload(const host::CatalogEntry& entry) {
  const bool already_asked = rebuilt_.has_value();
  rebuilt_ = entry;
  if (!is_alive()) {
    recover();
  } else if (!already_asked) {
    send(host::request::Freeze{});
  }
}

void Session::carry_over() {
  const host::CatalogEntry old = std::exchange(entry_, *std::exchange(rebuilt_, std::nullopt));
  std::vector<std::string> losses;
  const host::RunSpec wanted = adapted_spec(form_.filled(spec_), old.model, model(), losses);
  spec_.changes = history_.changes();
  spec_.record = {};
  spec_ = adapted_spec(spec_, old.model, model(), losses);
  if (!losses.empty()) notices_.warn("A setting was dropped: " + losses.front());

  host::History history(spec_.changes, options_.snapshot_budget);
  const host::Snapshot* latest = history_.latest_snapshot(status_.step);
  if (latest != nullptr && latest->step > 0) {
    host::Snapshot origin = *latest;
    origin.is_origin = true;
    history.keep(std::move(origin));
  }
  history_ = history;
  branch_at(status_.step);
  status_.values.clear();
  form_ = ParameterForm(model(), wanted);
  replace_worker();
  if (!info_) return restart();
  open({.spec = spec_, .history = history, .keeps_series = true, .carries_over = true},
       status_.step);
}

void Session::set_pace(host::request::Pace pace) {
  pace_ = pace;
  send(pace_);
}

void Session::pause_and(host::Request request) {
  if (pace_.running) set_pace({false, pace_.speed});
  send(std::move(request));
}

void Session::edit(const std::optional<host::Setting>& setting) {
  if (setting) send(host::request::Edit{{.set = {*setting}}});
}

void Session::look(const host::View& view, const host::Slice& slice) {
  const host::request::Look look{view, slice};
  if (is_alive() && std::exchange(asked_view_, look) != look) send(look);
}

void Session::probe(std::optional<host::request::Cell> cell, const host::Slice& slice) {
  const host::request::Probe probe{cell, slice};
  if (is_alive() && std::exchange(probe_, probe) != probe) send(probe);
}

host::RunSpec Session::run_so_far() const {
  host::RunSpec spec = spec_;
  spec.steps = status_.step;
  spec.changes =
      joined_changes(std::span(history_.changes()).first(history_.changes_until(status_.step)));
  spec.sweep = {};
  spec.record = {.backend = to_string(status_.backend), .steps_done = status_.step};
  if (status_.hash) spec.record.state_hash = host::format_hash(*status_.hash);
  if (spec.average_from > status_.step) spec.average_from.reset();
  return spec;
}

void Session::save_run(const std::filesystem::path& file) {
  if (!info_) return notices_.warn("There is no run to save yet.");
  if (history_.first_step() > 0) {
    notices_.warn(fmt::format("The model was changed at step {}, so a replay may end differently.",
                              history_.first_step()));
  }
  chores_.start([file, spec = run_so_far(), model = model(), info = info_, &notices = notices_] {
    host::RunSpec resolved = host::resolved_spec(spec, model, info->values);
    resolved.record.backend = spec.record.backend;
    resolved.record.steps_done = spec.record.steps_done;
    resolved.record.state_hash = spec.record.state_hash;
    host::write_run_file(file, resolved, model);
    return [file, &notices] {
      notices.tell(fmt::format("Saved {}. `tessera run` replays it.", file.string()));
    };
  });
}

void Session::save_series(const std::filesystem::path& file) {
  if (!info_) return notices_.warn("There is no series to save yet.");
  chores_.start([file, series = series_, info = info_, step = status_.step, &notices = notices_] {
    write_series(file, series, info->scalar_observables(), step);
    const char* remark = series.is_thinned() ? " Older rows are thinned; for every one, save the "
                                               "run and use `tessera run --every 1`."
                                             : "";
    return [=, &notices] { notices.tell(fmt::format("Saved {}.{}", file.string(), remark)); };
  });
}

}  // namespace tessera::ui
