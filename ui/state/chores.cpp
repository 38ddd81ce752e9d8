#include "ui/state/chores.hpp"

namespace tessera::ui {

void Chores::start(std::function<Sequel()> work) {
  std::packaged_task<Sequel()> task(std::move(work));
  std::future<Sequel> result = task.get_future();
  // The result must be ready before the window wakes to look for it.
  auto thread = std::async(std::launch::async, [this, job = std::move(task)]() mutable {
    job();
    wake_();
  });
  chores_.push_back({std::move(result), std::move(thread)});
}

void Chores::dispose_of(std::shared_ptr<void> thing) {
  if (!thing) return;
  start([held = std::move(thing)]() mutable {
    held.reset();
    return Sequel();
  });
}

bool Chores::finish() {
  return chores_.remove_if([this](Chore& chore) {
    if (chore.result.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    try {
      if (const Sequel sequel = chore.result.get()) sequel();
    } catch (const std::exception& error) {
      notices_.warn(error.what());
    }
    return true;
  }) > 0;
}

}  // namespace tessera::ui
