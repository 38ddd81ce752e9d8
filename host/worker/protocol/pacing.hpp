#pragma once

#include <chrono>
#include <cstdint>

#include "host/base/process.hpp"

namespace tessera::host {

using Instant = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

[[nodiscard]] inline Instant now() { return std::chrono::steady_clock::now(); }

inline constexpr Seconds frame_time{1.0 / 60};

/// Hands out steps at a set speed. A run that falls behind does not hurry to catch up.
class Metronome {
 public:
  /// The first step is due at once.
  void start(double steps_per_second, Instant time);
  [[nodiscard]] uint64_t due(Instant time) const;
  /// No sooner than a frame after the last steps, so that fast runs take many a call.
  [[nodiscard]] Instant next() const;
  void spend(uint64_t steps, Instant time);

 private:
  [[nodiscard]] double credit_at(Instant time) const;

  double speed_ = 1;
  double credit_ = 0;
  Instant counted_;
};

/// Spaces out a chore, so that it takes no more than a share of the time.
class TimeShare {
 public:
  [[nodiscard]] bool allows(Instant time) const { return time >= next_; }
  void spend(Instant begun, Seconds cost, double share, Seconds least_interval);

 private:
  Instant next_;
};

/// Steps a second, over about the last half second.
class RateMeter {
 public:
  void reset(Instant time) { *this = RateMeter(time); }
  void count(uint64_t steps, Instant time);
  [[nodiscard]] double rate() const { return rate_; }

  explicit RateMeter(Instant time = {}) : since_(time) {}

 private:
  Instant since_;
  uint64_t steps_ = 0;
  double rate_ = 0;
};

}  // namespace tessera::host
