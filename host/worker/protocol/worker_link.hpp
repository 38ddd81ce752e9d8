#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "host/worker/protocol/channel.hpp"

namespace tessera::host {

/// Starts a `tessera worker` and talks to it. No call but the destructor waits for it. Whatever
/// ends the worker, the last event is a Failed that says what happened.
class WorkerLink {
 public:
  /// `wake` is called from another thread whenever there are new events. The worker is killed when
  /// the thread that made this link ends.
  explicit WorkerLink(std::function<void()> wake);
  WorkerLink(const WorkerLink&) = delete;
  WorkerLink& operator=(const WorkerLink&) = delete;
  ~WorkerLink();

  void send(Request request);
  /// To compare with Status::handled.
  [[nodiscard]] uint64_t sent() const { return sent_; }
  [[nodiscard]] std::vector<Event> take_events();

 private:
  void listen();
  void deliver(Event event);

  std::function<void()> wake_;
  std::unique_ptr<ChildProcess> process_;
  std::unique_ptr<Channel> channel_;
  uint64_t sent_ = 0;
  std::mutex mutex_;
  std::vector<Event> events_;
  bool dismissed_ = false;
  std::thread listener_;
};

}  // namespace tessera::host
