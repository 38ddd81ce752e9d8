#include "tessera/model/simulation.hpp"

#include "src/model/host_call.hpp"

namespace tessera {

void StateStream::write(const void* bytes, std::uint64_t count) const {
  if (count > 0) call_host(stream_->write, stream_->context, bytes, count);
}

void StateStream::read(void* bytes, std::uint64_t count) const {
  if (count > 0) call_host(stream_->read, stream_->context, bytes, count);
}

void StateStream::expect(std::uint64_t expected, const char* what) const {
  const auto found = read<std::uint64_t>();
  if (found != expected) {
    throw invalid("the saved state does not fit: its ", what, " is ", found, ", not ", expected);
  }
}

void Simulation::set_live(const Values& /*values*/) {
  throw Error(TESSERA_UNSUPPORTED, "this model changes no parameter while it runs");
}

void Simulation::write(const tessera_patch& /*patch*/) {
  throw Error(TESSERA_UNSUPPORTED, "this model's fields cannot be written");
}

Bands& Simulation::bands() {
  throw Error(TESSERA_UNSUPPORTED, "this instance was not set up for bands");
}

ResidentBands& Simulation::resident_bands() {
  throw Error(TESSERA_UNSUPPORTED, "this instance keeps no bands");
}

void Simulation::step_together(std::span<BatchEntry> entries, std::uint64_t steps) {
  for (BatchEntry& entry : entries) {
    try {
      entry.outcome = entry.simulation->step(steps, entry.series);
    } catch (...) {
      entry.failure = std::current_exception();
    }
  }
}

}  // namespace tessera
