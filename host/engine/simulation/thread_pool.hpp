#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "host/base/for_each.hpp"

namespace tessera::host {

/// The threads of --threads. Instances that share a pool never use more than these between them,
/// provided that they are themselves driven from its for_each.
class ThreadPool {
 public:
  /// 0 means one for each core that the process may use.
  explicit ThreadPool(unsigned threads = 0);
  ~ThreadPool();

  [[nodiscard]] unsigned size() const { return size_; }

  /// Runs task(i) for each i below count and waits. Calls may nest; a thread that waits for an
  /// inner one takes up no outer task meanwhile. An exception from a task is thrown again here.
  void for_each(uint64_t count, const std::function<void(uint64_t)>& task);
  /// For code that knows no pool. It must not outlive this one.
  [[nodiscard]] ForEach sharing() { return std::bind_front(&ThreadPool::for_each, this); }

 private:
  struct Arena;
  unsigned size_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace tessera::host
