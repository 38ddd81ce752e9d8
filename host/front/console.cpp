#include "host/front/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>

namespace tessera::host {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::mutex console_mutex;
std::string status_line;

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

void print_log(LogLevel level, const std::string& message) {
  const std::lock_guard lock(console_mutex);
  std::fprintf(stderr, "%s%s: %s\n%s", status_line.empty() ? "" : erase_line,
               level == LogLevel::warning ? "warning" : "note", message.c_str(),
               status_line.c_str());
}

void show_status_line(const std::string& text) {
  if (isatty(STDERR_FILENO) == 0) return;
  const std::lock_guard lock(console_mutex);
  if (text.empty() && status_line.empty()) return;
  status_line = text.substr(0, terminal_columns() - 1);
  std::fprintf(stderr, "%s%s", erase_line, status_line.c_str());
}

}  // namespace tessera::host
