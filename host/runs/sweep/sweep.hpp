#pragma once

#include "host/catalog/loading/loader.hpp"
#include "host/engine/simulation/setup.hpp"
#include "host/runs/sweep/field_sample.hpp"
#include "host/runs/sweep/grid.hpp"

namespace tessera::host {

/// All that decides a sweep's results, checked. Runs are numbered point by point, and within a
/// point by replica.
class Sweep {
 public:
  Sweep(LoadedModel model, const RunSpec& given);

  [[nodiscard]] const LoadedModel& model() const { return model_; }
  /// With nothing left to a default, and each varied key as a list.
  [[nodiscard]] const RunSpec& spec() const { return spec_; }
  [[nodiscard]] const SweepGrid& grid() const { return grid_; }
  [[nodiscard]] const std::vector<FieldQuery>& mean_fields() const { return mean_fields_; }

  [[nodiscard]] uint64_t steps() const { return spec_.steps.value_or(0); }
  [[nodiscard]] uint64_t replicas() const { return spec_.sweep.replicas.value_or(1); }
  [[nodiscard]] uint64_t runs() const { return grid_.points() * replicas(); }
  [[nodiscard]] uint64_t replica_of(uint64_t run) const { return spec_.replica + run % replicas(); }

  /// `base` is make_setup's for spec(), on any back end.
  [[nodiscard]] Setup setup_of(uint64_t run, Setup base) const;
  /// Such as "p=0.5, replica 3".
  [[nodiscard]] std::string label_of(uint64_t run) const;
  /// Text that differs between two sweeps if their runs can.
  [[nodiscard]] std::string identity() const;

 private:
  LoadedModel model_;
  SweepGrid grid_;
  RunSpec spec_;
  std::vector<FieldQuery> mean_fields_;
};

}  // namespace tessera::host
