#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "host/base/process.hpp"
#include "host/worker/protocol/protocol.hpp"

namespace tessera::host {

/// One end of a local socket that carries packets. A thread of its own encodes and sends them, so
/// that neither the simulation nor the window waits for the other.
class Channel {
 public:
  explicit Channel(FileHandle socket);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// Any thread may call it. What the other end no longer takes is dropped.
  template <typename Message>
  void send(Message message) {
    enqueue([held = std::move(message)]() mutable { return encode(std::move(held)); });
  }
  /// Waits until no more than `backlog` messages are unsent.
  void drain(size_t backlog = 0);

  /// Whether receive() has something to say, after waiting for at most `patience`.
  [[nodiscard]] bool wait(std::optional<Seconds> patience) const;
  /// None once either end has closed.
  [[nodiscard]] std::optional<Packet> receive();
  /// Wakes a thread that is in receive().
  void close();

 private:
  void enqueue(std::function<Packet()> make);
  void send_queued();

  FileHandle socket_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<Packet()>> queue_;
  bool closed_ = false;
  std::thread sender_;
};

}  // namespace tessera::host
