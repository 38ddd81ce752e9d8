#include "host/cli/interrupt.hpp"

#include <csignal>
#include <cstdint>
#include <ctime>

namespace tessera::host {
namespace {

std::atomic<bool> was_interrupted = false;
std::atomic<int64_t> first_interrupt_milliseconds = 0;

// `timeout` and job schedulers send one request twice, to the process and to its group.
void on_interrupt(int signal) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  int64_t first = 0;
  if (!first_interrupt_milliseconds.compare_exchange_strong(first, milliseconds) &&
      milliseconds - first >= 1000 && signal != SIGHUP) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  was_interrupted = true;
}

}  // namespace

std::vector<int> stop_signals() {
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler == SIG_IGN) return {SIGINT, SIGTERM};
  return {SIGINT, SIGTERM, SIGHUP};
}

const std::atomic<bool>& catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int signal : stop_signals()) sigaction(signal, &action, nullptr);
  return was_interrupted;
}

}  // namespace tessera::host
