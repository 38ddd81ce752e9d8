#include "host/engine/simulation/thread_pool.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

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

}  // namespace

struct ThreadPool::Arena : tbb::task_arena {
  using tbb::task_arena::task_arena;
};

ThreadPool::ThreadPool(unsigned threads) : size_(tbb::info::default_concurrency()) {
  const unsigned most = allow_many_threads();
  if (threads != 0) size_ = std::min(threads, most);
  arena_ = std::make_unique<Arena>(static_cast<int>(size_));
}

ThreadPool::~ThreadPool() = default;

void ThreadPool::for_each(uint64_t count, const std::function<void(uint64_t)>& task) {
  if (size_ == 1 || count <= 1) {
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
