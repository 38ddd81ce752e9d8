#include "host/worker/protocol/pacing.hpp"

#include <algorithm>

namespace tessera::host {

void Metronome::start(double steps_per_second, Instant time) {
  speed_ = steps_per_second;
  credit_ = 1;
  counted_ = time - frame_time;
}

double Metronome::credit_at(Instant time) const {
  constexpr Seconds longest_arrears{0.25};
  return std::min(credit_ + speed_ * (time - counted_).count(),
                  1 + speed_ * longest_arrears.count());
}

uint64_t Metronome::due(Instant time) const {
  return time < next() ? 0 : static_cast<uint64_t>(std::max(1.0, credit_at(time)));
}

Instant Metronome::next() const {
  return counted_ + std::max(frame_time, Seconds((1 - credit_) / speed_));
}

void Metronome::spend(uint64_t steps, Instant time) {
  credit_ = credit_at(time) - static_cast<double>(steps);
  counted_ = time;
}

void TimeShare::spend(Instant begun, Seconds cost, double share, Seconds least_interval) {
  next_ = begun + std::max(cost / share, least_interval);
}

void RateMeter::count(uint64_t steps, Instant time) {
  constexpr Seconds window{0.5};
  steps_ += steps;
  if (time - since_ < window) return;
  rate_ = static_cast<double>(steps_) / (time - since_).count();
  steps_ = 0;
  since_ = time;
}

}  // namespace tessera::host
