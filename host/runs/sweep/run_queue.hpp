#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "host/engine/cluster/cluster.hpp"
#include "host/runs/sweep/run_result.hpp"

namespace tessera::host {

/// Where runs come from and their results go. Any thread may call.
class RunQueue {
 public:
  virtual ~RunQueue() = default;
  /// Up to `most` runs for one of a process's `lanes`; none when all are handed out.
  [[nodiscard]] virtual std::vector<uint64_t> take(uint64_t most, unsigned lanes) = 0;
  virtual void deliver(const RunResult& result) = 0;
};

/// The queue itself, on rank 0.
class LocalQueue final : public RunQueue {
 public:
  struct Work {
    uint64_t runs = 0;
    uint64_t missing = runs;
    std::function<bool(uint64_t run)> is_done;   ///< may be empty
    std::function<void(const RunResult&)> keep;  ///< called one at a time
    const std::atomic<bool>* interrupt = nullptr;
    unsigned ranks = 1;
  };

  explicit LocalQueue(Work work) : work_(std::move(work)) {}
  std::vector<uint64_t> take(uint64_t most, unsigned lanes) override;
  void deliver(const RunResult& result) override;

 private:
  Work work_;
  uint64_t next_ = 0;
  std::mutex mutex_;
};

/// Another rank's end of it. Ranks ask when they have room, so faster ones do more.
class RemoteQueue final : public RunQueue {
 public:
  explicit RemoteQueue(Cluster& cluster) : cluster_(cluster) {}
  std::vector<uint64_t> take(uint64_t most, unsigned lanes) override;
  void deliver(const RunResult& result) override;
  void sign_off();

 private:
  Cluster& cluster_;
  std::mutex mutex_;
};

/// On rank 0: answers the other ranks until all have signed off.
void serve_remote_queues(Cluster& cluster, RunQueue& queue);

}  // namespace tessera::host
