#pragma once

#include <cstdint>
#include <optional>

namespace tessera::host {

struct SweepCrash {
  int signal = 0;
  std::optional<uint64_t> run;  ///< known only if runs were going one at a time
};

/// Runs share a process, so a plugin that crashes in one takes the others along. While a guard
/// lives, a crash instead starts the same command again, which takes up the journal and goes on one
/// run at a time. The next crash then names its run.
class CrashGuard {
 public:
  /// The crash that this process was started after.
  [[nodiscard]] static std::optional<SweepCrash> earlier_crash();

  CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();

  /// From now on, a crash is this run's.
  static void blame(uint64_t run);
};

}  // namespace tessera::host
