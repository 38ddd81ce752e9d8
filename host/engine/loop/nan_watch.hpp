#pragma once

#include <span>
#include <vector>

#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// Fails a run whose observable turns into NaN, and names the step. An observable may start as NaN,
/// as a mean of no samples does.
class NanWatch {
 public:
  explicit NanWatch(const Simulation& simulation);
  void check(uint64_t step, std::span<const double> scalars);

 private:
  std::string model_;
  std::vector<Observable> scalars_;
  std::vector<std::optional<uint64_t>> last_number_at_;
};

}  // namespace tessera::host
