#pragma once

#include <functional>
#include <future>
#include <list>

#include "ui/state/notices.hpp"

namespace tessera::ui {

/// Runs slow work, such as writing a file, off the drawing thread. The destructor waits for it.
class Chores {
 public:
  /// What the work leaves to be done on the drawing thread; may be empty.
  using Sequel = std::function<void()>;

  Chores(Notices& notices, std::function<void()> wake)
      : notices_(notices), wake_(std::move(wake)) {}

  /// An exception from the work or its sequel becomes a warning.
  void start(std::function<Sequel()> work);
  /// For what is slow to destroy, as a worker that holds a GPU is. It may be null.
  void dispose_of(std::shared_ptr<void> thing);
  /// Runs the sequels of finished work. True if there were any.
  bool finish();
  [[nodiscard]] bool is_busy() const { return !chores_.empty(); }
  [[nodiscard]] const std::function<void()>& wake() const { return wake_; }

 private:
  struct Chore {
    std::future<Sequel> result;
    std::future<void> thread;
  };

  Notices& notices_;
  std::function<void()> wake_;
  std::list<Chore> chores_;
};

}  // namespace tessera::ui
