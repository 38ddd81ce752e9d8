#include "host/worker/protocol/history.hpp"

#include <algorithm>
#include <optional>

namespace tessera::host {

History::History(std::vector<Change> changes, uint64_t snapshot_budget)
    : changes_(std::move(changes)), budget_(snapshot_budget) {}

uint64_t History::snapshot_bytes() const {
  uint64_t bytes = 0;
  for (const Snapshot& snapshot : snapshots_) bytes += snapshot.bytes;
  return bytes;
}

uint64_t History::first_step() const {
  return !snapshots_.empty() && snapshots_.front().is_origin ? snapshots_.front().step : 0;
}

size_t History::changes_until(uint64_t step) const {
  const auto done = [step](const Change& change) { return change.step <= step; };
  return std::partition_point(changes_.begin(), changes_.end(), done) - changes_.begin();
}

const Snapshot* History::latest_snapshot(uint64_t step) const {
  const Snapshot* latest = nullptr;
  for (const Snapshot& snapshot : snapshots_) {
    if (snapshot.step <= step) latest = &snapshot;
  }
  return latest;
}

void History::record(Change edit) {
  const size_t place = changes_until(edit.step);
  drop_edits_from(place);
  drop_snapshots_after(edit.step);
  changes_.insert(changes_.begin() + place, std::move(edit));
}

void History::forget_after(uint64_t step) {
  changes_.resize(changes_until(step));
  drop_snapshots_after(step);
}

uint64_t History::fall_back(uint64_t step) {
  drop_snapshots_after(step);
  const Snapshot last = snapshots_.empty() ? Snapshot{} : snapshots_.back();
  drop_edits_from(last.changes);
  return last.step;
}

void History::keep(Snapshot snapshot) {
  if (snapshot.is_origin) snapshots_.clear();
  std::erase_if(snapshots_, [&](const Snapshot& old) {
    snapshot.is_origin |= old.is_origin && old.step == snapshot.step;
    return old.step >= snapshot.step;
  });
  snapshots_.push_back(std::move(snapshot));
  while (snapshot_bytes() > budget_ || snapshots_.size() > most_snapshots) {
    if (!drop_one_snapshot()) break;
  }
}

void History::drop_edits_from(size_t index) {
  changes_.erase(std::remove_if(changes_.begin() + index, changes_.end(), is_edit), changes_.end());
}

void History::drop_snapshots_after(uint64_t step) {
  std::erase_if(snapshots_, [step](const Snapshot& snapshot) { return snapshot.step > step; });
}

bool History::drop_one_snapshot() {
  const auto gap_without = [this](size_t index) {
    return snapshots_[index + 1].step - (index == 0 ? 0 : snapshots_[index - 1].step);
  };
  std::optional<size_t> cheapest;
  for (size_t index = 0; index + 1 < snapshots_.size(); ++index) {
    if (snapshots_[index].is_origin) continue;
    if (!cheapest || gap_without(index) < gap_without(*cheapest)) cheapest = index;
  }
  if (cheapest) snapshots_.erase(snapshots_.begin() + *cheapest);
  return cheapest.has_value();
}

}  // namespace tessera::host
