#pragma once

#include <functional>
#include <string>

namespace tessera::host {

enum class LogLevel { note, warning };

using LogSink = std::function<void(LogLevel, const std::string&)>;

/// Tells the user, through the sink that the front end has set. Any thread may call these.
void log(LogLevel level, const std::string& message);
inline void note(const std::string& message) { log(LogLevel::note, message); }
inline void warn(const std::string& message) { log(LogLevel::warning, message); }

/// Sends all messages to `sink`, one at a time, and returns the sink before it. Without one they
/// are dropped.
LogSink set_log_sink(LogSink sink);

}  // namespace tessera::host
