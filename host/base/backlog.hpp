#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace tessera::host {

/// Does jobs in order, on a thread of its own, while the caller goes on. After one has thrown, the
/// rest are dropped, as are those that still wait when it is destroyed.
class Backlog {
 public:
  /// The default is 256 MiB, or less where memory is short.
  Backlog();
  explicit Backlog(uint64_t most_bytes);
  ~Backlog();

  /// `bytes` is the memory that the job holds. It waits until the jobs before leave room for that,
  /// and throws what any of them threw.
  void add(uint64_t bytes, std::function<void()> job);
  /// Until all are done. It throws likewise.
  void wait();

 private:
  struct Job {
    uint64_t bytes;
    std::function<void()> work;
  };

  void work_through();

  uint64_t most_bytes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;  ///< the one at work stays first until it is done
  uint64_t held_bytes_ = 0;
  std::exception_ptr failure_;
  bool ending_ = false;
  std::thread thread_{&Backlog::work_through, this};
};

}  // namespace tessera::host
