#include "host/base/backlog.hpp"

#include <algorithm>
#include <utility>

#include "host/base/memory.hpp"

namespace tessera::host {

Backlog::Backlog() : Backlog(std::min(uint64_t{256} << 20, free_memory() / 16)) {}

Backlog::Backlog(uint64_t most_bytes) : most_bytes_(most_bytes) {}

Backlog::~Backlog() {
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Backlog::add(uint64_t bytes, std::function<void()> job) {
  constexpr uint64_t own_bytes = 1024;  // so that tiny jobs cannot pile up without end
  bytes += own_bytes;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return jobs_.empty() || held_bytes_ + bytes <= most_bytes_; });
  if (failure_) std::rethrow_exception(failure_);
  jobs_.push_back({bytes, std::move(job)});
  held_bytes_ += bytes;
  changed_.notify_all();
}

void Backlog::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return jobs_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void Backlog::work_through() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return ending_ || !jobs_.empty(); });
    if (ending_) return;
    std::function<void()> work = std::move(jobs_.front().work);
    lock.unlock();
    std::exception_ptr thrown;
    try {
      std::exchange(work, nullptr)();
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    held_bytes_ -= jobs_.front().bytes;
    jobs_.pop_front();
    failure_ = thrown;
    if (failure_) jobs_.clear();
    changed_.notify_all();
  }
}

}  // namespace tessera::host
