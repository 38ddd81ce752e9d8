#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace tessera::host {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

inline constexpr unsigned usual_timings = 5;

/// Calls `measure` once to warm up, and gives the median of `timings` more calls.
template <typename Measure>
[[nodiscard]] double median_of(unsigned timings, Measure measure) {
  measure();
  std::vector<double> results(timings);
  for (double& result : results) result = measure();
  std::sort(results.begin(), results.end());
  return (results[(timings - 1) / 2] + results[timings / 2]) / 2;
}

}  // namespace tessera::host
