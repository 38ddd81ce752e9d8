#include "host/runs/sweep/run_queue.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace tessera::host {
namespace {

enum class QueueRequest : uint32_t { take, deliver, sign_off };

}  // namespace

std::vector<uint64_t> LocalQueue::take(uint64_t most, unsigned lanes) {
  const std::lock_guard lock(mutex_);
  if (work_.interrupt != nullptr && *work_.interrupt) return {};
  // Two helpings for each lane leave room to even out slow and fast runs.
  const uint64_t helping = work_.missing / (uint64_t{2} * lanes * work_.ranks);
  most = std::clamp<uint64_t>(helping, 1, most);
  std::vector<uint64_t> runs;
  for (; next_ < work_.runs && runs.size() < most; ++next_) {
    if (!work_.is_done || !work_.is_done(next_)) runs.push_back(next_);
  }
  return runs;
}

void LocalQueue::deliver(const RunResult& result) {
  const std::lock_guard lock(mutex_);
  try {
    work_.keep(result);
  } catch (...) {
    next_ = work_.runs;
    throw;
  }
}

std::vector<uint64_t> RemoteQueue::take(uint64_t most, unsigned lanes) {
  const std::lock_guard lock(mutex_);
  cluster_.send(0, Message(QueueRequest::take, most, lanes));
  return cluster_.receive(0).next<std::vector<uint64_t>>();
}

void RemoteQueue::deliver(const RunResult& result) {
  const Message message(QueueRequest::deliver, result.packed());
  const std::lock_guard lock(mutex_);
  cluster_.send(0, message);
}

void RemoteQueue::sign_off() { cluster_.send(0, Message(QueueRequest::sign_off)); }

void serve_remote_queues(Cluster& cluster, RunQueue& queue) {
  for (int working = cluster.place().size - 1; working > 0;) {
    const std::optional<int> rank = cluster.communicator().waiting();
    if (!rank) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));  // this rank runs its share too
      continue;
    }
    MessageReader request = cluster.receive(*rank);
    switch (request.next<QueueRequest>()) {
      case QueueRequest::take: {
        const auto most = request.next<uint64_t>();
        cluster.send(*rank, Message(queue.take(most, request.next<unsigned>())));
        break;
      }
      case QueueRequest::deliver:
        queue.deliver(RunResult::unpacked(request.next<Bytes>()));
        break;
      case QueueRequest::sign_off:
        --working;
        break;
    }
  }
}

}  // namespace tessera::host
