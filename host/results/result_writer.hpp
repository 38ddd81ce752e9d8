#pragma once

#include <future>
#include <vector>

#include "host/catalog/model/slice.hpp"
#include "host/engine/loop/time_average.hpp"
#include "host/results/fields_writer.hpp"
#include "host/results/output_folder.hpp"
#include "host/results/series_writer.hpp"

namespace tessera::host {

/// Observables are stored at every step unless --every says otherwise. The default cannot follow
/// the step count, or a run that is resumed and made longer would differ from an unbroken one.
inline constexpr uint64_t default_every = 1;

/// Stages a run's results in its folder.
class ResultWriter final : public Observer {
 public:
  /// `spec` is resolved (see resolved_spec), and `average` may be null.
  ResultWriter(const OutputFolder& folder, Simulation& simulation, const RunSpec& spec,
               const TimeAverage* average);

  [[nodiscard]] uint64_t next_row(uint64_t step) const override { return series_.next_row(step); }
  void take_row(uint64_t step, std::span<const double> scalars) override {
    series_.take_row(step, scalars);
  }
  [[nodiscard]] uint64_t next_visit(uint64_t step) const override {
    return fields_.next_visit(step);
  }
  void visit(Simulation& simulation) override { fields_.visit(simulation); }
  /// May come before finish(), so that they are drawn while the disk takes other files.
  void start_pictures(Simulation& simulation, const RunOutcome& outcome);
  void finish(Simulation& simulation, const RunOutcome& outcome) override;
  void fail(const Simulation& simulation, const Divergence& divergence) override;

  [[nodiscard]] FieldsWriter& fields() { return fields_; }

 private:
  [[nodiscard]] std::future<void> start_picture(Simulation& simulation, size_t field,
                                                const std::string& name) const;
  void describe_fields(const Simulation& simulation) const;
  void write_tables(Simulation& simulation) const;
  void write_maps(Simulation& simulation) const;

  const OutputFolder& folder_;
  const TimeAverage* average_;
  Slice slice_;
  SeriesWriter series_;
  FieldsWriter fields_;
  std::future<void> series_done_;
  std::future<void> picture_done_;
};

}  // namespace tessera::host
