// Stands in for thread_pool.cpp under ThreadSanitizer, which cannot see how a prebuilt TBB
// synchronises. Tasks are dealt out in turn to fresh threads, and only the start and the end of a
// call order them, so a race between neighbouring tasks shows whichever happens to run first.
#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "host/engine/simulation/thread_pool.hpp"

namespace tessera::host {

// Relaxed, since counting threads must not order their tasks.
struct ThreadPool::Arena {
  std::atomic<unsigned> idle;

  unsigned borrow(uint64_t wanted) {
    unsigned before = idle.load(std::memory_order_relaxed);
    unsigned taken = 0;
    do {
      taken = static_cast<unsigned>(std::min<uint64_t>(before, wanted));
    } while (!idle.compare_exchange_weak(before, before - taken, std::memory_order_relaxed));
    return taken;
  }
  void give_back(unsigned threads) { idle.fetch_add(threads, std::memory_order_relaxed); }
};

ThreadPool::ThreadPool(unsigned threads)
    : size_(std::clamp(threads != 0 ? threads : std::thread::hardware_concurrency(), 1U, 256U)),
      arena_(new Arena{size_ - 1}) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::for_each(uint64_t count, const std::function<void(uint64_t)>& task) {
  if (count == 0) return;
  const unsigned helpers = arena_->borrow(count - 1);
  const auto run_share = [&](uint64_t first) {
    for (uint64_t index = first; index < count; index += helpers + 1) task(index);
  };
  std::vector<std::future<void>> shares;
  for (unsigned helper = 1; helper <= helpers; ++helper) {
    shares.push_back(std::async(std::launch::async, run_share, helper));
  }
  shares.push_back(std::async(std::launch::deferred, run_share, 0));
  shares.back().wait();
  for (const std::future<void>& share : shares) share.wait();
  arena_->give_back(helpers);
  for (std::future<void>& share : shares) share.get();
}

}  // namespace tessera::host
