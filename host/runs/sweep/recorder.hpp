#pragma once

#include "host/base/spool.hpp"
#include "host/engine/loop/run_loop.hpp"
#include "host/engine/loop/time_average.hpp"
#include "host/runs/sweep/run_result.hpp"
#include "host/runs/sweep/sweep.hpp"

namespace tessera::host {

/// Watches one run of a sweep, and makes its result.
class RunRecorder final : public Observer {
 public:
  /// `average` may be null. A long series goes to a file beside `spool`, unless that is empty.
  RunRecorder(const Sweep& sweep, uint64_t run, const TimeAverage* average,
              const std::filesystem::path& spool);

  [[nodiscard]] uint64_t next_row(uint64_t step) const override;
  void take_row(uint64_t step, std::span<const double> scalars) override;
  void finish(Simulation& simulation, const RunOutcome& outcome) override;

  /// Its series can be read while the recorder lives.
  [[nodiscard]] const RunResult& result() const { return result_; }

 private:
  const Sweep& sweep_;
  const TimeAverage* average_;
  Spool series_;
  RunResult result_;
};

}  // namespace tessera::host
