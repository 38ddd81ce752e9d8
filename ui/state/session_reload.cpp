// How a session goes on when its plugin is rebuilt, or its equations are edited.
#include <fmt/format.h>

#include <algorithm>

#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "ui/state/session.hpp"

namespace tessera::ui {
namespace {

// An instability shows within so many steps.
constexpr uint64_t trial_steps = 500;

void add_live_values(host::RunSpec& spec, const host::ModelDescriptor& model,
                     const host::Values& first, const host::Values& present) {
  for (size_t index = 0; index < std::min(first.size(), present.size()); ++index) {
    const host::Parameter& parameter = model.parameters[index];
    const std::string text = host::format_value(parameter, present[index]);
    if (text != host::format_value(parameter, first[index]))
      spec.parameters.push_back({parameter.name, text});
  }
}

// Another size waits for a restart, so that typing one does not cost the state.
void keep_sides(host::RunSpec& spec, const host::ModelDescriptor& model,
                const host::InstanceInfo& info) {
  const std::vector<size_t> sides = host::parameters_named(model, "size");
  if (sides.size() != (info.lattice == host::Lattice::line ? 1 : info.shape.size())) return;
  const host::Values values = host::resolve_values(model, spec.preset, spec.parameters);
  auto cells = info.shape.rbegin();
  for (const size_t side : sides) {
    if (!std::cmp_equal(values[side].integer, *cells))
      spec.parameters.push_back({model.parameters[side].name, std::to_string(*cells)});
    ++cells;
  }
}

void drop_spent_triggers(std::vector<host::Trigger>& triggers, const host::TriggerLog& log) {
  for (size_t index = std::min(triggers.size(), log.fired.size()); index-- > 0;) {
    if (!triggers[index].repeat && !log.fired[index].empty())
      triggers.erase(triggers.begin() + index);
  }
}

}  // namespace

bool Session::is_on_trial() const { return status_.step < history_.first_step() + trial_steps; }

void Session::reload(const host::CatalogEntry& entry, bool tells) {
  rebuilt_ = entry;
  tells_of_reload_ = tells;
  if (is_alive() || (is_text() && is_starting())) return freeze_for_reload();
  is_text() && (!info_ || is_on_trial()) ? restart() : recover();
}

void Session::freeze_for_reload() {
  if (!rebuilt_ || freezing_ || !is_alive() || is_starting()) return;
  send(host::request::Freeze{});
  freezing_ = true;
}

void Session::take(const host::event::Frozen& /*frozen*/) {
  if (!std::exchange(freezing_, false) || !rebuilt_) return;
  is_text() ? revise() : carry_over();
  send_held();
}

void Session::send_held() {
  freezing_ = false;
  for (host::Request& request : std::exchange(held_, {})) send(std::move(request));
}

host::RunSpec Session::adapted_to(const host::ModelDescriptor& other, const host::RunSpec& spec) {
  std::vector<std::string> losses;
  host::RunSpec adapted = adapted_spec(spec, model(), other, losses);
  if (!losses.empty()) notices_.warn("A setting was dropped: " + losses.front());
  return adapted;
}

void Session::carry_over() {
  host::CatalogEntry next = *std::exchange(rebuilt_, std::nullopt);
  const host::RunSpec wanted = adapted_to(next.model, form_.filled(spec_));
  spec_.changes = history_.changes();
  spec_.record = {};
  spec_ = adapted_to(next.model, spec_);
  entry_ = std::move(next);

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
  open({.spec = spec_,
        .history = history,
        .step = status_.step,
        .keeps_series = true,
        .carries_over = true});
}

// The run so far becomes an earlier part of one that begins here, with the present values.
void Session::revise() {
  const host::CatalogEntry next = *std::exchange(rebuilt_, std::nullopt);
  declined_.reset();
  objection_.clear();
  if (next.model.source == model().source && next.stamp == entry_.stamp) return send(pace_);

  const uint64_t step = status_.step;
  host::RunSpec spec = spec_;
  spec.record = {};
  spec.changes = history_.changes();
  add_live_values(spec, model(), info_->values, status_.values);
  for (host::Change& change : spec.changes) {
    if (change.step == 0 && host::is_edit(change)) change.set.clear();
  }
  if (step > 0) {
    if (!schedule_) schedule_ = schedule();
    host::RunSpec part = run_so_far();
    part.earlier.clear();
    part.record = {};
    spec.earlier.push_back(host::format_run_file(part, model()));
    std::erase_if(spec.changes, [step](const host::Change& change) {
      return change.step <= step || host::is_edit(change);
    });
    if (const host::Snapshot* now = history_.latest_snapshot(step))
      drop_spent_triggers(spec.triggers, now->triggers);
  }
  spec = adapted_to(next.model, spec);
  if (step > 0) keep_sides(spec, next.model, *info_);

  ParameterForm form(next.model, adapted_to(next.model, form_.filled(spec_)));
  form.await_restart();
  open({.spec = spec,
        .history = host::History(spec.changes, options_.snapshot_budget),
        .step = step,
        .keeps_series = true,
        .takes_over = step > 0,
        .entry = next,
        .form = std::move(form)});
}

void Session::adopt_model_of(Opening& opening) {
  if (!opening.takes_over) {
    before_edit_.reset();
  } else if (!before_edit_) {
    before_edit_ = {.spec = spec_,
                    .history = history_,
                    .step = opening.step,
                    .keeps_series = true,
                    .entry = entry_,
                    .form = ParameterForm(model(), spec_)};
  }
  if (opening.spec.earlier.empty()) schedule_.reset();
  if (!opening.entry) return;
  if (schedule_) schedule_ = adapted_to(opening.entry->model, *schedule_);
  entry_ = std::move(*opening.entry);
  form_ = std::move(*opening.form);
  if (opening.keeps_series) branch_at(opening.step);
  if (opening.keeps_series && std::exchange(tells_of_reload_, false))
    notices_.tell(model().name + " was reloaded and goes on from here.");
}

void Session::decline(const Opening& opening, const host::event::Refused& refused) {
  declined_ = opening.entry;
  if (refused.what != host::event::Refused::What::other_grid) {
    objection_ = refused.message;
  } else if (!rebuilt_) {
    notices_.tell(fmt::format("{} starts again: {}.", declined_->model.name, refused.message));
    restart();
  }
}

void Session::undo_edit(const std::string& failure) {
  declined_ = entry_;
  objection_ = "The run failed soon after this edit, so it has gone back to before it. " + failure;
  tells_of_reload_ = false;
  replace_worker();
  open(*std::exchange(before_edit_, std::nullopt));
}

}  // namespace tessera::ui
