#include <fmt/format.h>

#include <algorithm>

#include "ui/state/session.hpp"

namespace tessera::ui {

bool Session::update() {
  bool changed = false;
  if (loading_series_ && *loading_series_) {
    series_ = std::move(**std::exchange(loading_series_, nullptr));
    changed = true;
  }
  const host::WorkerLink* const link = link_.get();
  if (link == nullptr) return changed;
  for (host::Event& event : link_->take_events()) {
    last_heard_ = host::now();
    changed = true;
    std::visit([this](auto& message) { this->take(message); }, event);
    if (link_.get() != link) break;
  }
  freeze_for_reload();
  consider_form();
  return changed;
}

void Session::take(host::Snapshot& snapshot) { history_.keep(std::move(snapshot)); }

void Session::take(host::event::Opened& opened) {
  Opening opening = std::move(opening_.front());
  opening_.pop_front();
  adopt_model_of(opening);
  const bool same_columns =
      info_ && info_->scalar_observables() == opened.info.scalar_observables();
  info_ = std::make_shared<host::InstanceInfo>(std::move(opened.info));
  spec_ = std::move(opening.spec);
  history_ = std::move(opening.history);
  form_.started(spec_, info_->values);
  if (!opening.keeps_series || !same_columns)
    series_ = SeriesStore(info_->scalar_observables().size());
  if (!opening.keeps_series) reached_ = 0;
  alive_ = true;
  status_ = {.step = opening.takes_over ? opening.step : 0, .backend = status_.backend};
  frame_.reset();
  asked_view_.reset();
  probe_ = {};
  loading_series_.reset();
  scene_ = {};
  asked_to_consider_.reset();
  place_nodes(std::move(opened.network));
  if (opening.carries_over) notices_.tell(model().name + " was rebuilt and goes on from here.");
  if (!opening.result_folder.empty()) load_series(opening.result_folder / "series.csv");
}

void Session::place_nodes(std::optional<host::event::Network> edges) {
  if (edges && edges_ && *edges == *edges_) return;
  edges_ = edges ? std::make_shared<const host::event::Network>(std::move(*edges)) : nullptr;
  network_ = std::make_shared<std::shared_ptr<const PlacedNetwork>>();
  if (!edges_) return;
  chores_.start([given = edges_, place = network_] {
    return [place, placed = std::make_shared<PlacedNetwork>(lay_out(*given))] { *place = placed; };
  });
}

void Session::take(host::event::Considered& answer) {
  is_considering_ = false;
  considered_ = std::make_shared<host::event::Considered>(std::move(answer));
}

void Session::load_series(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!exists(file, ignored)) return;
  loading_series_ = std::make_shared<std::optional<SeriesStore>>();
  chores_.start([file, info = info_, place = loading_series_] {
    return [place, series = read_series(file, info->scalar_observables())] { *place = series; };
  });
}

void Session::take(const host::event::Refused& refused) {
  using What = host::event::Refused::What;
  if (refused.what == What::edit) return form_.edit_refused(refused.parameter, refused.message);
  if (refused.what == What::other) return notices_.warn(refused.message);

  const Opening opening = std::move(opening_.front());
  opening_.pop_front();
  if (is_text() && rebuilt_ && !is_alive()) return restart();
  if (opening.entry) return decline(opening, refused);
  if (opening.carries_over) {
    notices_.warn(model().name + " was rebuilt and starts again: " + refused.message);
    history_ = host::History({}, options_.snapshot_budget);
    return restart();
  }
  form_.start_refused(refused.message);
  notices_.warn("Cannot start: " + refused.message);
}

void Session::take(const host::event::Failed& failed) {
  if (before_edit_) return undo_edit(failed.message);
  failure_ = failed.message;
  status_.rate = 0;
  status_.target.reset();
  dismiss_worker();
  if (rebuilt_) is_text() ? restart() : recover();
}

void Session::take(host::event::Status& status) {
  owes_answer_ = !status.idle || status.handled < link_->sent();
  if (!alive_) return;
  // A restart stays on the back end that the user switched to.
  if (!status_.values.empty() && status.backend != status_.backend) {
    options_.backend = to_string(status.backend);
  }
  status_ = std::move(status);
  reached_ = std::max(reached_, status_.step);
  if (!is_on_trial()) before_edit_.reset();
  form_.follow(status_.values);
  check_record();
}

void Session::check_record() {
  host::RunRecord& record = spec_.record;
  if (!status_.hash || record.state_hash.empty() || record.steps_done != status_.step) return;
  if (std::exchange(record.state_hash, {}) != host::format_hash(*status_.hash)) {
    notices_.warn(
        "This state differs from the one that the run file recorded. The plugin or an "
        "input file has changed since.");
  }
}

void Session::take(const host::event::Rows& rows) {
  const size_t width = series_.columns();
  for (size_t row = 0; row < rows.steps.size(); ++row) {
    series_.add(rows.steps[row], std::span(rows.scalars).subspan(row * width, width));
  }
}

void Session::take(host::event::Frame& frame) {
  frame_ = std::make_shared<host::event::Frame>(std::move(frame));
  asked_view_.reset();
}

void Session::branch_at(uint64_t step) {
  series_.forget_after(step);
  loading_series_.reset();
  reached_ = step;
  spec_.record = {};
}

void Session::take(host::event::Edited& edited) {
  for (const host::Setting& setting : edited.change.set) form_.edit_accepted(setting);
  branch_at(edited.change.step);
  // Until the next status, so that a run saved now ends with this change and claims no old hash.
  status_.step = edited.change.step;
  status_.hash.reset();
  history_.record(std::move(edited.change));
}

void Session::take(const host::event::Forgot& forgot) {
  branch_at(forgot.step);
  history_.forget_after(forgot.step);
}

void Session::take(const host::event::Paused& /*paused*/) {
  // Sent back, in case a Play has crossed it on the way.
  set_pace({false, pace_.speed});
}

void Session::take(const host::event::Saved& saved) {
  notices_.tell(fmt::format("Saved {}.", saved.file.string()));
}

void Session::take(const host::event::Logged& logged) {
  constexpr size_t most_notes = 12;
  if (logged.level == host::LogLevel::warning) notices_.warn(logged.message);
  std::erase(notes_, logged.message);
  if (notes_.size() == most_notes) notes_.pop_front();
  notes_.push_back(logged.message);
}

}  // namespace tessera::ui
