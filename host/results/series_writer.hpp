#pragma once

#include <filesystem>
#include <vector>

#include "host/engine/loop/run_loop.hpp"
#include "host/formats/pictures/thinned_series.hpp"
#include "host/formats/text/csv_writer.hpp"
#include "host/results/output_folder.hpp"

namespace tessera::host {

/// Writes series.csv and series.png: the scalar observables every so many steps, and at the end.
class SeriesWriter final : public Observer {
 public:
  SeriesWriter(const OutputFolder& folder, const Simulation& simulation, uint64_t every);

  [[nodiscard]] uint64_t next_row(uint64_t step) const override;
  void take_row(uint64_t step, std::span<const double> scalars) override;
  /// A figure that cannot be drawn is a warning.
  void finish(Simulation& simulation, const RunOutcome& outcome) override;
  void fail(const Simulation& simulation, const Divergence& divergence) override;

 private:
  void commit(const std::string& title);
  void draw(const std::string& title) const;

  std::filesystem::path figure_;
  uint64_t every_;
  std::vector<Observable> scalars_;
  std::optional<size_t> time_column_;
  CsvWriter csv_;
  std::vector<ThinnedSeries> curves_;
  uint64_t last_step_ = never;
};

}  // namespace tessera::host
