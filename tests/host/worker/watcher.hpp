#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "host/base/error.hpp"
#include "host/worker/protocol/pacing.hpp"
#include "host/worker/protocol/worker_link.hpp"

namespace tessera::test {

/// Lets one thread sleep until another has news.
class Bell {
 public:
  void ring() {
    const std::lock_guard lock(mutex_);
    rung_ = true;
    changed_.notify_all();
  }

  void wait(host::Seconds patience) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [this] { return rung_; });
    rung_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool rung_ = false;
};

inline constexpr host::Seconds long_patience{120};

/// Talks to a worker as the window does, with no display. A refusal or a failure is thrown.
class Watcher {
 public:
  Watcher(const std::filesystem::path& plugin, const host::RunSpec& spec,
          const std::string& backend) {
    ask(host::request::Open{plugin, spec, {.backend = backend}});
  }

  void send(host::Request request) { link_.send(std::move(request)); }

  /// Sends the request, and waits until the worker has come to rest.
  const host::event::Status& ask(host::Request request) {
    send(std::move(request));
    const host::Instant deadline = host::now() + long_patience;
    while (!status.idle || status.handled < link_.sent()) {
      if (host::now() > deadline) throw host::failure("the worker does not come to rest");
      listen(host::Seconds(1));
    }
    return status;
  }

  void listen(host::Seconds patience) {
    bell_.wait(patience);
    for (host::Event& event : link_.take_events()) {
      std::visit([this](auto& message) { this->take(message); }, event);
    }
  }

  host::InstanceInfo info;
  host::event::Status status;
  host::event::Frame frame;
  uint64_t frames = 0;
  std::vector<uint64_t> row_steps;
  bool paused_itself = false;

 private:
  void take(const auto& /*other*/) {}
  void take(host::event::Opened& opened) { info = std::move(opened.info); }
  void take(host::event::Status& latest) { status = std::move(latest); }
  void take(host::event::Paused& /*paused*/) { paused_itself = true; }
  static void take(host::event::Refused& refused) { throw host::bad_input(refused.message); }
  static void take(host::event::Failed& failed) { throw host::failure(failed.message); }
  void take(host::event::Rows& rows) {
    row_steps.insert(row_steps.end(), rows.steps.begin(), rows.steps.end());
  }
  void take(host::event::Frame& latest) {
    frame = std::move(latest);
    ++frames;
  }

  Bell bell_;
  host::WorkerLink link_{[this] { bell_.ring(); }};
};

}  // namespace tessera::test
