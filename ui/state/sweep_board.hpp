#pragma once

#include <map>
#include <memory>

#include "host/worker/protocol/worker_link.hpp"
#include "ui/state/chores.hpp"

namespace tessera::ui {

/// A sweep over one number, as the window asks for it.
struct SweepWish {
  host::Parameter parameter;
  double from = 0;
  double to = 1;
  bool logarithmic = false;
  uint64_t points = 11;
  uint64_t replicas = 4;
  uint64_t steps = 1000;
  std::filesystem::path folder;

  /// As typed after --set; fewer than `points` where whole numbers fall together.
  [[nodiscard]] std::vector<std::string> values() const;
};

/// Over a stretch around the present value.
[[nodiscard]] SweepWish usual_sweep(const host::ModelDescriptor& model,
                                    const host::Parameter& parameter, double value, uint64_t steps);

struct SweepKey {
  std::string name;
  std::vector<std::string> values;
  std::vector<double> numbers;  ///< empty unless all values are numbers
};

struct SweepPoint {
  double x = 0;
  double mean = 0;
  double error = 0;  ///< the mean's standard error; NaN if there is none
  std::vector<std::pair<uint64_t, double>> runs;  ///< their numbers and values
};

struct SweepCurve {
  std::string label;  ///< the other keys' values
  std::vector<SweepPoint> points;
};

/// A sweep's results, from its folder or as a worker of its own finds them.
class SweepBoard {
 public:
  /// The spec has a list of values for each varied key.
  SweepBoard(host::RunSpec spec, std::filesystem::path folder);

  /// Takes in runs.csv, which a sweep has once it has ended.
  void read_results();
  /// Does the runs that the folder lacks.
  void start(const std::filesystem::path& plugin, const host::WorkerOptions& options,
             Chores& chores);
  void stop(Chores& chores);
  /// True if anything has come.
  bool update(Notices& notices, Chores& chores);

  [[nodiscard]] const host::RunSpec& spec() const { return spec_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::vector<SweepKey>& keys() const { return keys_; }
  [[nodiscard]] const std::vector<std::string>& quantities() const { return quantities_; }
  [[nodiscard]] uint64_t replicas() const { return spec_.sweep.replicas.value_or(1); }
  [[nodiscard]] uint64_t runs() const;
  [[nodiscard]] uint64_t ended() const { return results_.size(); }
  [[nodiscard]] bool is_running() const { return link_ != nullptr; }
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// Why it stopped, or why runs failed; empty if all is well.
  [[nodiscard]] std::string trouble() const;

  /// The quantity against one key, for each combination of the others.
  [[nodiscard]] std::vector<SweepCurve> curves(size_t key, size_t quantity) const;
  /// Such as "p = 0.5, replica 3".
  [[nodiscard]] std::string label_of(uint64_t run) const;
  /// That run alone. If it has ended, the record holds its last step and its hash.
  [[nodiscard]] host::RunSpec spec_of(uint64_t run) const;

 private:
  void take(host::event::SweptRun run);
  [[nodiscard]] size_t place_of(uint64_t run, size_t key) const;
  [[nodiscard]] std::string values_of(uint64_t run, size_t except_key) const;

  host::RunSpec spec_;
  std::filesystem::path folder_;
  std::vector<SweepKey> keys_;
  std::vector<std::string> quantities_;
  std::map<uint64_t, host::event::SweptRun> results_;  ///< with values in the order of quantities_
  std::shared_ptr<host::WorkerLink> link_;
  bool is_complete_ = false;
  std::string failure_;
  uint64_t failed_runs_ = 0;
  std::string first_failure_;
};

}  // namespace tessera::ui
