#include "host/engine/simulation/thread_pool.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "host/base/control_groups.hpp"

namespace tessera::host {
namespace {

// Left to itself, TBB starts no more threads than there are cores, whatever an arena asks for.
unsigned allow_many_threads() {
  static const unsigned most = std::max(256, tbb::info::default_concurrency());
  static const auto* const control =
      new tbb::global_control(tbb::global_control::max_allowed_parallelism, most);
  (void)control;
  return most;
}

unsigned usable_cores() {
  static const unsigned cores = cores_within_quota(tbb::info::default_concurrency());
  return cores;
}

// The child of a fork lacks TBB's threads, but has any lock that they held.
bool has_lost_its_threads() {
  static bool lost = false;
  [[maybe_unused]] static const int watch = pthread_atfork(nullptr, nullptr, [] { lost = true; });
  return lost;
}

}  // namespace

struct ThreadPool::Arena : tbb::task_arena {
  using tbb::task_arena::task_arena;

  // TBB starts more threads for new arenas while those of old ones still spin, until hundreds fight
  // over the cores. So an arena is kept for the next pool of its size.
  struct Spares {
    std::mutex mutex;
    std::multimap<unsigned, std::unique_ptr<Arena>> by_size;
  };
  static Spares& spares() {
    static auto* const kept = new Spares;
    return *kept;
  }
};

ThreadPool::ThreadPool(unsigned threads) : size_(usable_cores()) {
  const unsigned most = allow_many_threads();
  if (threads != 0) size_ = std::min(threads, most);
  const std::lock_guard lock(Arena::spares().mutex);
  auto spare = Arena::spares().by_size.extract(size_);
  arena_ = spare ? std::move(spare.mapped()) : std::make_unique<Arena>(static_cast<int>(size_));
}

ThreadPool::~ThreadPool() {
  const std::lock_guard lock(Arena::spares().mutex);
  Arena::spares().by_size.emplace(size_, std::move(arena_));
}

void ThreadPool::for_each(uint64_t count, const std::function<void(uint64_t)>& task) {
  if (size_ == 1 || count <= 1 || has_lost_its_threads()) {
    for (uint64_t index = 0; index < count; ++index) task(index);
    return;
  }
  // A context of its own keeps a failure in an outer call from cutting this one short.
  const auto share_out = [&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(uint64_t{0}, count, task, context);
  };
  arena_->execute([&] { tbb::this_task_arena::isolate(share_out); });
}

}  // namespace tessera::host
