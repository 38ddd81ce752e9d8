#pragma once

#include <string>

#include "host/base/log.hpp"

namespace tessera::host {

/// The log's sink for standard error.
void print_log(LogLevel level, const std::string& message);

/// Shows a line at the foot of a terminal, below any message, until it is replaced. Empty text
/// removes it. Does nothing unless standard error is a terminal.
void show_status_line(const std::string& text);

}  // namespace tessera::host
