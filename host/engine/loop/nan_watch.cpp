#include "host/engine/loop/nan_watch.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tessera::host {

NanWatch::NanWatch(const Simulation& simulation)
    : model_(simulation.model().name),
      scalars_(simulation.info().scalar_observables()),
      last_number_at_(scalars_.size()) {}

void NanWatch::check(uint64_t step, std::span<const double> scalars) {
  for (size_t index = 0; index < scalars.size(); ++index) {
    std::optional<uint64_t>& last = last_number_at_[index];
    if (!std::isnan(scalars[index])) last = step;
    if (!last || last == step) continue;
    const std::string when =
        *last + 1 == step
            ? fmt::format("at step {}", step)
            : fmt::format("between steps {} and {}; --every 1 finds the step", *last, step);
    throw failure(fmt::format("{}: {} became NaN {}", model_, scalars_[index].name, when));
  }
}

}  // namespace tessera::host
