#include "host/base/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "host/base/error.hpp"
#include "host/base/timing.hpp"

namespace tessera::host {
namespace {

constexpr off_t most_kept_bytes = off_t{256} << 20;

// Output goes to memory files, which never fill up and block the child as pipes do.
FileHandle make_capture() {
  FileHandle file(memfd_create("output", MFD_CLOEXEC));
  if (!file) throw failure(fmt::format("cannot start a process: {}", std::strerror(errno)));
  fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string read_capture(const FileHandle& file) {
  struct stat status {};
  fstat(file.get(), &status);
  std::string text(std::min(status.st_size, most_kept_bytes), '\0');
  text.resize(std::max<ssize_t>(0, pread(file.get(), text.data(), text.size(), 0)));
  return text;
}

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + '=';
    std::erase_if(variables, [&](const std::string& old) { return old.starts_with(prefix); });
    if (change.starts_with(prefix)) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::transform(strings.begin(), strings.end(), pointers.begin(),
                 [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

struct SpawnSettings {
  explicit SpawnSettings(bool outlasts_signals) {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    // Blocked rather than ignored, since ffmpeg sets handlers of its own.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      if (outlasts_signals) sigaddset(&signals, signal);
    }
    posix_spawnattr_setsigmask(&attributes, &signals);
    for (const int signal : {SIGPIPE, SIGINT, SIGTERM}) sigaddset(&signals, signal);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

// Turns the signal that a closed pipe raises into a failed write, on this thread alone.
class PipeSignalBlock {
 public:
  PipeSignalBlock() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
  }
  PipeSignalBlock(const PipeSignalBlock&) = delete;
  PipeSignalBlock& operator=(const PipeSignalBlock&) = delete;
  ~PipeSignalBlock() {
    const timespec no_wait{};
    sigtimedwait(&pipe_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t pipe_{};
  sigset_t before_{};
};

}  // namespace

std::string ProcessResult::ending() const {
  if (timed_out) return "did not finish in time";
  if (signal != 0) return fmt::format("crashed ({})", strsignal(signal));
  return fmt::format("exited with status {}", exit_status);
}

ChildProcess::ChildProcess(const Command& command)
    : output_(make_capture()), errors_(make_capture()) {
  const auto refuse = [&](int cause) {
    return failure(
        fmt::format("cannot start {}: {}", command.arguments.at(0), std::strerror(cause)));
  };
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw refuse(errno);
  const FileHandle childs_end(ends[0]);
  input_ = FileHandle(ends[1]);
  fcntl(input_.get(), F_SETFL, O_NONBLOCK);

  SpawnSettings settings(command.outlasts_signals);
  posix_spawn_file_actions_adddup2(&settings.actions, childs_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&settings.actions, output_.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&settings.actions, errors_.get(), STDERR_FILENO);
  if (command.third_file >= 0) {
    posix_spawn_file_actions_adddup2(&settings.actions, command.third_file, 3);
  }
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&settings.actions, command.folder.c_str());
  }
  const std::vector<std::string> variables = environment_with(command.environment);
  const int cause =
      posix_spawnp(&id_, command.arguments.at(0).c_str(), &settings.actions, &settings.attributes,
                   pointers_to(command.arguments).data(), pointers_to(variables).data());
  if (cause != 0) throw refuse(cause);
}

ChildProcess::~ChildProcess() {
  if (id_ > 0) kill_and_wait();
}

bool ChildProcess::write(std::string_view bytes, Seconds patience) {
  const PipeSignalBlock block;
  const int milliseconds = static_cast<int>(std::min(patience.count() * 1e3, 2e9));
  return move_all(std::span(bytes), [&](std::span<const char> rest) {
    pollfd room{input_.get(), POLLOUT, 0};
    const ssize_t ready = poll(&room, 1, milliseconds);
    return ready <= 0 ? ready : ::write(input_.get(), rest.data(), rest.size());
  });
}

void ChildProcess::send_signal(int signal) const {
  if (id_ > 0) kill(id_, signal);
}

std::string ChildProcess::errors() const { return read_capture(errors_); }

ProcessResult ChildProcess::finish(Seconds time_limit) {
  input_.close();
  ProcessResult result;
  if (id_ <= 0) return result;
  const Stopwatch watch;
  int status = 0;
  while (waitpid(id_, &status, WNOHANG) == 0) {
    const Seconds waited(watch.seconds());
    if (waited >= time_limit) {
      status = kill_and_wait();
      result.timed_out = true;
      break;
    }
    std::this_thread::sleep_for(std::clamp(waited / 16, Seconds(0.0005), Seconds(0.05)));
  }
  id_ = -1;
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  if (WIFEXITED(status)) result.exit_status = WEXITSTATUS(status);
  result.output = read_capture(output_);
  result.errors = errors();
  return result;
}

int ChildProcess::kill_and_wait() {
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);  // it may have left its group
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

ProcessResult run_process(const Command& command, Seconds time_limit, std::string_view input) {
  const Stopwatch watch;
  ChildProcess child(command);
  child.write(input, time_limit);
  return child.finish(time_limit - Seconds(watch.seconds()));
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const char* variable = std::getenv("PATH");
  std::string_view folders = variable != nullptr ? variable : "/usr/bin:/bin";
  while (!folders.empty()) {
    const std::string_view folder = folders.substr(0, folders.find(':'));
    folders.remove_prefix(std::min(folders.size(), folder.size() + 1));
    std::filesystem::path program = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (!folder.empty() && is_regular_file(program, ignored) &&
        access(program.c_str(), X_OK) == 0) {
      return program;
    }
  }
  return std::nullopt;
}

}  // namespace tessera::host
