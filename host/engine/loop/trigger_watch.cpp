#include "host/engine/loop/trigger_watch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/engine/simulation/changes.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {

TriggerWatch::TriggerWatch(const Simulation& simulation, std::vector<Trigger> triggers) {
  for (Trigger& trigger : triggers) {
    const std::vector<Observable> scalars = simulation.info().scalar_observables();
    const Condition condition = Condition::parse(trigger.when);
    const std::optional<size_t> column = index_of(scalars, condition.observable);
    if (!column) {
      throw located(trigger.change.source,
                    bad_input(fmt::format("there is no scalar observable {}; {}",
                                          excerpt(condition.observable),
                                          suggest(condition.observable, names_of(scalars)))));
    }
    check_changes(simulation, {trigger.change});
    watched_.push_back({std::move(trigger), condition, *column});
  }
  go_on_with({}, 0);
}

void TriggerWatch::go_on_with(TriggerLog log, uint64_t step) {
  log_ = std::move(log);
  log_.fired.resize(watched_.size());
  log_.rearmed.resize(watched_.size());
  for (size_t index = 0; index < watched_.size(); ++index) {
    Watched& each = watched_[index];
    each.applied = std::ranges::count_if(
        log_.fired[index], [&](uint64_t fired) { return due_step(each.trigger, fired) <= step; });
  }
}

bool TriggerWatch::is_watching() const {
  for (size_t index = 0; index < watched_.size(); ++index) {
    if (can_fire(index)) return true;
  }
  return false;
}

uint64_t TriggerWatch::next_stop(uint64_t now) const {
  uint64_t stop = UINT64_MAX;
  for (size_t index = 0; index < watched_.size(); ++index) {
    stop = std::min(stop, next_due(index));
    if (can_fire(index)) stop = std::min(stop, due_step(watched_[index].trigger, now + 1));
  }
  return stop;
}

void TriggerWatch::look(uint64_t step, std::span<const double> scalars) {
  for (size_t index = 0; index < watched_.size(); ++index) {
    if (!can_fire(index)) continue;
    const bool holds = watched_[index].condition.holds(scalars[watched_[index].column]);
    if (holds == is_armed(index)) (holds ? log_.fired : log_.rearmed)[index].push_back(step);
  }
}

std::vector<const Change*> TriggerWatch::take_due(uint64_t step) {
  std::vector<const Change*> due;
  for (size_t index = 0; index < watched_.size(); ++index) {
    if (next_due(index) != step) continue;
    due.push_back(&watched_[index].trigger.change);
    ++watched_[index].applied;
  }
  return due;
}

bool TriggerWatch::is_armed(size_t index) const {
  return log_.fired[index].size() == log_.rearmed[index].size();
}

bool TriggerWatch::can_fire(size_t index) const {
  return watched_[index].trigger.repeat || is_armed(index);
}

uint64_t TriggerWatch::next_due(size_t index) const {
  const Watched& each = watched_[index];
  const std::vector<uint64_t>& fired = log_.fired[index];
  return each.applied < fired.size() ? due_step(each.trigger, fired[each.applied]) : UINT64_MAX;
}

}  // namespace tessera::host
