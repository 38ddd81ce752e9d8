#pragma once

#include <mutex>

#include "host/runs/run.hpp"

namespace tessera::python {

using namespace host;

/// A machine, and all that passes between work on it and the thread that waits for that work.
struct Job final : Observer {
  Job(const std::string& backend, uint32_t device, unsigned threads,
      std::optional<uint64_t> memory_limit);
  void progress(uint64_t step) override { done = step; }

  Machine machine;
  std::atomic<bool> interrupt = false;
  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> total = 0;
};

/// Rows in rising order, each a step and its scalar observables.
struct Series final : Observer {
  [[nodiscard]] uint64_t next_row(uint64_t step) const override;
  /// Replaces an earlier row of this step.
  void take_row(uint64_t step, std::span<const double> scalars) override;
  /// Whether the last row, of this many values, is of this step.
  [[nodiscard]] bool ends_at(uint64_t step, size_t width) const {
    return !rows.empty() && rows[rows.size() - width] == static_cast<double>(step);
  }

  std::optional<uint64_t> every;  ///< none while it takes no rows
  std::vector<double> rows;
};

/// A run that any thread may use, at any time.
class Session {
 public:
  Session(const LoadedModel& model, const RunSpec& spec, Job& job);
  Session(const LoadedModel& model, const Checkpoint& checkpoint, Job& job,
          bool allow_changed_plugin);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Gives work(run, series). After TESSERA_FAILED it repeats that error instead.
  auto use(const auto& work) {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    try {
      return work(*run_, series_);
    } catch (const PluginError& error) {
      if (error.status() == TESSERA_FAILED) failure_ = std::current_exception();
      throw;
    }
  }

  // These two serve after a failure too.
  [[nodiscard]] uint64_t steps_done();
  [[nodiscard]] std::vector<double> rows_from(size_t first_value);

  /// Steps towards `target` for about that long at most. False if there is more to do.
  bool advance(uint64_t target, double seconds);

 private:
  std::mutex mutex_;
  std::exception_ptr failure_;
  Series series_;
  std::unique_ptr<Run> run_;
  int process_;
};

/// As `tessera run --out`.
void run_into(const std::filesystem::path& folder, bool overwrite, const LoadedModel& model,
              const RunSpec& spec, Job& job, std::optional<uint64_t> checkpoint_interval);

/// As `tessera sweep`, but it fails only if all runs do, and otherwise warns of those that did.
void sweep_into(const std::filesystem::path& folder, bool overwrite, const LoadedModel& model,
                const RunSpec& spec, Job& job, bool figures, bool allow_changed_plugin);

}  // namespace tessera::python
