#include "host/base/log.hpp"

#include <mutex>
#include <utility>

namespace tessera::host {
namespace {

struct Listener {
  std::mutex mutex;
  LogSink sink;
};

Listener& the_listener() {
  static Listener listener;
  return listener;
}

}  // namespace

void log(LogLevel level, const std::string& message) {
  Listener& listener = the_listener();
  const std::lock_guard lock(listener.mutex);
  if (listener.sink) listener.sink(level, message);
}

LogSink set_log_sink(LogSink sink) {
  Listener& listener = the_listener();
  const std::lock_guard lock(listener.mutex);
  return std::exchange(listener.sink, std::move(sink));
}

}  // namespace tessera::host
