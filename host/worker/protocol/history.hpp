#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "host/base/file_handle.hpp"
#include "host/catalog/spec/run_spec.hpp"

namespace tessera::host {

/// A saved state in a memory file. The window holds the same file, so it outlives a crashed worker.
struct Snapshot {
  uint64_t step = 0;
  uint64_t changes = 0;  ///< how many of the history's changes it includes
  uint64_t bytes = 0;
  bool is_origin = false;  ///< no replay leads to it, so it is kept and nothing lies before it
  std::shared_ptr<const FileHandle> file;
  TriggerLog triggers;
};

/// Whether the change was made in the window, rather than read from a run file.
[[nodiscard]] inline bool is_edit(const Change& change) { return change.source.empty(); }

/// What leads to any step of a run: its changes, and snapshots to shorten the way. The worker and
/// the window each keep one and make the same calls on it.
class History {
 public:
  static constexpr size_t most_snapshots = 64;

  History() = default;
  History(std::vector<Change> changes, uint64_t snapshot_budget);

  [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }
  [[nodiscard]] const std::vector<Snapshot>& snapshots() const { return snapshots_; }
  [[nodiscard]] uint64_t snapshot_budget() const { return budget_; }
  [[nodiscard]] uint64_t snapshot_bytes() const;
  /// The earliest step that can be reached.
  [[nodiscard]] uint64_t first_step() const;
  /// How many changes have taken effect once `step` steps are done.
  [[nodiscard]] size_t changes_until(uint64_t step) const;
  /// Null if there is none at or before the step.
  [[nodiscard]] const Snapshot* latest_snapshot(uint64_t step) const;

  /// Later edits belonged to a future that will not happen, and go. A run file's changes stay.
  void record(Change edit);
  /// Drops every change and snapshot after the step.
  void forget_after(uint64_t step);
  /// Drops the edits and snapshots that came after the latest snapshot up to `step`, and gives its
  /// step: 0 if there is none.
  uint64_t fall_back(uint64_t step);
  /// Keeps to the budget by dropping those snapshots whose loss lengthens a replay least.
  void keep(Snapshot snapshot);

 private:
  void drop_edits_from(size_t index);
  void drop_snapshots_after(uint64_t step);
  bool drop_one_snapshot();

  std::vector<Change> changes_;
  std::vector<Snapshot> snapshots_;
  uint64_t budget_ = 0;
};

}  // namespace tessera::host
