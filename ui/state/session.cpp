#include "ui/state/session.hpp"

#include <fmt/format.h>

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
  pace_.running &= !start.opens_at_end;
  replace_worker();
  open({.spec = spec_,
        .history = history_,
        .step = start.opens_at_end ? spec_.record.steps_done.value_or(spec_.steps.value_or(0)) : 0,
        .result_folder = start.result_folder});
}

Session::~Session() { dismiss_worker(); }

uint64_t Session::last_step() const {
  return spec_.steps == host::until_finished ? reached_
                                             : std::max(reached_, spec_.steps.value_or(0));
}

void Session::send(host::Request request) {
  if (!link_) return;
  if (freezing_ && !std::holds_alternative<host::request::Cancel>(request))
    return held_.push_back(std::move(request));
  if (!std::exchange(owes_answer_, true)) last_heard_ = host::now();
  link_->send(std::move(request));
}

host::Seconds Session::silence(host::Instant time) const {
  return link_ && owes_answer_ ? time - last_heard_ : host::Seconds(0);
}

void Session::dismiss_worker() {
  chores_.dispose_of(std::move(link_));
  alive_ = owes_answer_ = freezing_ = is_considering_ = false;
  for (const Opening& opening : std::exchange(opening_, {})) {
    if (opening.entry && !declined_) declined_ = opening.entry;
  }
  held_.clear();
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

void Session::open(Opening opening) {
  if (!link_) return;
  notes_.clear();
  const host::CatalogEntry& entry = opening.entry ? *opening.entry : entry_;
  opening.spec.set_model(entry.model);
  opening.spec.changes = opening.history.changes();
  for (const host::Snapshot& snapshot : opening.history.snapshots()) send(snapshot);
  send(host::request::Open{entry.file, opening.spec, options_, opening.step, opening.result_folder,
                           opening.carries_over ? std::optional(*info_) : std::nullopt,
                           opening.takes_over});
  send(pace_);
  opening_.push_back(std::move(opening));
}

host::RunSpec Session::schedule() const {
  if (schedule_) return *schedule_;
  host::RunSpec spec{.changes = history_.changes(), .triggers = spec_.triggers};
  std::erase_if(spec.changes, host::is_edit);
  return spec;
}

host::RunSpec Session::next_run() const {
  host::RunSpec spec = form_.filled(spec_);
  host::RunSpec planned = schedule();
  spec.set_model(model());
  spec.changes = std::move(planned.changes);
  spec.triggers = std::move(planned.triggers);
  spec.earlier.clear();
  spec.record = {};
  return spec;
}

void Session::restart() {
  constexpr host::Seconds longest_wait{1};
  if (rebuilt_ && !is_text()) return carry_over();
  if (!link_ || silence(host::now()) > longest_wait) replace_worker();
  send_held();
  Opening opening{.spec = next_run(), .entry = rebuilt_ ? rebuilt_ : declined_};
  if (!opening.entry && is_starting()) opening.entry = opening_.back().entry;
  rebuilt_ = declined_ = std::nullopt;
  objection_.clear();
  if (opening.entry) {
    opening.spec = adapted_to(opening.entry->model, opening.spec);
    opening.form.emplace(opening.entry->model, opening.spec);
  }
  opening.history = host::History(opening.spec.changes, options_.snapshot_budget);
  open(std::move(opening));
}

uint64_t Session::recovery_step() const {
  const host::Snapshot* snapshot = history_.latest_snapshot(status_.step);
  return snapshot != nullptr ? snapshot->step : 0;
}

void Session::recover() {
  pace_.running = false;
  status_.step = history_.fall_back(status_.step);
  branch_at(status_.step);
  if (rebuilt_ && !is_text()) return carry_over();
  replace_worker();
  open({.spec = spec_, .history = history_, .step = status_.step, .keeps_series = true});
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

void Session::look(const host::request::Look& look) {
  if (is_alive() && std::exchange(asked_view_, look) != look) send(look);
}

void Session::probe(std::optional<host::request::Cell> cell, const host::Slice& slice) {
  const host::request::Probe probe{cell, slice};
  if (is_alive() && std::exchange(probe_, probe) != probe) send(probe);
}

// One at a time, since a preview of a large picture takes longer than a slider's next move.
void Session::consider_form() {
  if (!link_ || is_considering_ || is_starting() || freezing_) return;
  host::request::Consider wish{form_.next_values(), form_.inputs};
  for (size_t index = 0; form_.needs_restart() && index < wish.values.size(); ++index) {
    wish.with_preview |= model().parameters[index].type == host::ParameterType::image &&
                         !wish.values[index].text.empty();
  }
  if (std::exchange(asked_to_consider_, wish) == wish) return;
  is_considering_ = true;
  send(std::move(wish));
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
  if (history_.first_step() > 0 && !is_text()) {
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
