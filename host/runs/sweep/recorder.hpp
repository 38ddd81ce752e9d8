#pragma once

#include "host/engine/loop/run_loop.hpp"
#include "host/engine/loop/time_average.hpp"
#include "host/runs/sweep/run_result.hpp"
#include "host/runs/sweep/sweep.hpp"

namespace tessera::host {

/// Watches one run of a sweep, and makes its result.
class RunRecorder final : public Observer {
 public:
  RunRecorder(const Sweep& sweep, uint64_t run, const Simulation& simulation);

  [[nodiscard]] uint64_t next_row(uint64_t step) const override;
  void take_row(uint64_t step, std::span<const double> scalars) override;
  void finish(Simulation& simulation, const RunOutcome& outcome) override;

  [[nodiscard]] const RunResult& result() const { return result_; }

 private:
  const Sweep& sweep_;
  TimeAverage average_;
  RunResult result_;
};

}  // namespace tessera::host
