#pragma once

#include "host/catalog/loading/loader.hpp"
#include "host/engine/simulation/usage.hpp"
#include "host/runs/sweep/field_sample.hpp"
#include "host/runs/sweep/grid.hpp"

namespace tessera::host {

/// All that decides a sweep's results, checked. Runs are numbered point by point, and within a
/// point by replica.
class Sweep {
 public:
  Sweep(LoadedModel model, const RunSpec& given);

  [[nodiscard]] const LoadedModel& model() const { return model_; }
  /// With nothing left to a default, each varied key as a list, and the rows of its tables spelled
  /// out.
  [[nodiscard]] const RunSpec& spec() const { return spec_; }
  [[nodiscard]] const SweepGrid& grid() const { return grid_; }
  [[nodiscard]] const std::vector<FieldQuery>& mean_fields() const { return mean_fields_; }
  [[nodiscard]] const std::vector<double>& quantiles() const { return spec_.sweep.quantiles; }
  /// About settings that are valid, but can hardly be meant.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] bool has_default_steps() const { return has_default_steps_; }
  [[nodiscard]] uint64_t steps() const { return spec_.steps.value_or(0); }
  [[nodiscard]] uint64_t replicas() const { return spec_.sweep.replicas.value_or(1); }
  [[nodiscard]] uint64_t runs() const { return grid_.points() * replicas(); }
  [[nodiscard]] uint64_t replica_of(uint64_t run) const { return spec_.replica + run % replicas(); }

  /// `base` is make_setup's for spec(), on any back end.
  [[nodiscard]] Setup setup_of(uint64_t run, Setup base) const;
  [[nodiscard]] Ending ending_at(uint64_t point) const;
  /// Such as "p=0.5, replica 3".
  [[nodiscard]] std::string label_of(uint64_t run) const;
  /// Text that differs between two sweeps if their runs can.
  [[nodiscard]] std::string identity() const;

 private:
  void record_files();
  void find_warnings();

  LoadedModel model_;
  RunSpec spec_;
  Setup base_;
  SweepGrid grid_;
  bool has_default_steps_;
  std::vector<std::string> warnings_;
  std::vector<FieldQuery> mean_fields_;
};

}  // namespace tessera::host
