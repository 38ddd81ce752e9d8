#include "host/worker/protocol/worker_link.hpp"

#include <sys/socket.h>

#include <cstring>

#include "host/base/error.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"

namespace tessera::host {
namespace {

std::string account_of(const ProcessResult& result) {
  constexpr size_t most_quoted_bytes = 600;
  std::string_view printed = trim(result.errors);
  printed.remove_prefix(printed.size() - std::min(printed.size(), most_quoted_bytes));
  return "The plugin " + result.ending() + "." +
         (printed.empty() ? "" : " It last printed:\n" + std::string(printed));
}

}  // namespace

WorkerLink::WorkerLink(std::function<void()> wake) : wake_(std::move(wake)) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw failure(std::string("cannot start a worker: ") + std::strerror(errno));
  }
  const FileHandle workers_end(ends[1]);
  channel_ = std::make_unique<Channel>(FileHandle(ends[0]));
  process_ = std::make_unique<ChildProcess>(Command{
      .arguments = {own_installation().program(), "worker"}, .third_file = workers_end.get()});
  listener_ = std::thread([this] { listen(); });
}

WorkerLink::~WorkerLink() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  channel_->close();
  listener_.join();
}

void WorkerLink::send(Request request) {
  ++sent_;
  channel_->send(std::move(request));
}

std::vector<Event> WorkerLink::take_events() {
  const std::lock_guard lock(mutex_);
  return std::exchange(events_, {});
}

void WorkerLink::deliver(Event event) {
  const std::lock_guard lock(mutex_);
  if (dismissed_) return;
  events_.push_back(std::move(event));
  wake_();
}

void WorkerLink::listen() {
  std::optional<event::Failed> last_word;
  try {
    while (std::optional<Packet> packet = channel_->receive()) {
      Event event = decode_event(std::move(*packet));
      if (auto* failed = std::get_if<event::Failed>(&event)) {
        last_word = std::move(*failed);
        break;
      }
      deliver(std::move(event));
    }
  } catch (const std::exception& error) {
    last_word = {std::string("The worker's answer makes no sense: ") + error.what()};
  }
  channel_->close();
  // A moment lets a healthy worker remove an unfinished video; a hung one is then killed.
  const ProcessResult result = process_->finish(Seconds(1));
  deliver(last_word.value_or(event::Failed{account_of(result)}));
}

}  // namespace tessera::host
