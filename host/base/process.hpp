#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/file_handle.hpp"

namespace tessera::host {

using Seconds = std::chrono::duration<double>;

/// A program to start. No shell reads any of it.
struct Command {
  std::vector<std::string> arguments;    ///< the first is the program, looked up in PATH
  std::filesystem::path folder;          ///< where it runs; empty for here
  std::vector<std::string> environment;  ///< "NAME=value" sets a variable, "NAME" removes it
  int third_file = -1;                   ///< a descriptor that it gets as its number 3
  /// It is deaf to the request to stop that a scheduler sends to every process of a job.
  bool outlasts_signals = false;
};

struct ProcessResult {
  int exit_status = -1;  ///< -1 if a signal ended it
  int signal = 0;
  bool timed_out = false;
  std::string output;
  std::string errors;

  [[nodiscard]] bool succeeded() const { return exit_status == 0; }
  /// Such as "exited with status 3" or "crashed (Segmentation fault)".
  [[nodiscard]] std::string ending() const;
};

/// A running program whose output is kept. It has a process group of its own, so that Ctrl-C
/// leaves it to its parent to end it. The destructor kills it if it still runs.
class ChildProcess {
 public:
  /// Throws if the program cannot be started.
  explicit ChildProcess(const Command& command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Feeds its standard input. False if it has stopped reading, or takes nothing for `patience`.
  bool write(std::string_view bytes, Seconds patience = Seconds(600));
  void send_signal(int signal) const;
  /// What it has written to its standard error so far.
  [[nodiscard]] std::string errors() const;
  /// Closes its input and waits for it, killing it once `time_limit` has passed. Call it once.
  ProcessResult finish(Seconds time_limit);

 private:
  int kill_and_wait();

  int id_ = -1;
  FileHandle input_;
  FileHandle output_;
  FileHandle errors_;
};

ProcessResult run_process(const Command& command, Seconds time_limit, std::string_view input = {});

[[nodiscard]] std::optional<std::filesystem::path> find_program(std::string_view name);

}  // namespace tessera::host
