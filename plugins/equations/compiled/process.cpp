#include "compiled/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "tessera/error.hpp"

namespace tessera::equations {
namespace {

constexpr int kLongestSeconds = 300;

bool can_run(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t word = 0; word < words.size(); ++word) pointers[word] = words[word].data();
  return pointers;
}

/// In a process group of its own, which can be ended whole.
pid_t spawn(std::vector<std::string> command, const WorkFolder& folder) {
  std::vector<std::string> environment{"TMPDIR=" + folder.path().string(), "LC_ALL=C"};
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    if (!variable.starts_with("TMPDIR=") && !variable.starts_with("LC_ALL="))
      environment.emplace_back(variable);
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addchdir_np(&files, folder.path().c_str());
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "log", O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
#if __GLIBC_PREREQ(2, 34)
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
#endif
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawn(&child, command[0].c_str(), &files, &attributes,
                                pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw failed(command[0], " could not be started: ", std::strerror(error));
  return child;
}

/// Leaves it to be collected, so that no other process can take its number.
bool is_running(pid_t child) {
  siginfo_t found{};
  return waitid(P_PID, child, &found, WEXITED | WNOHANG | WNOWAIT) == 0 && found.si_pid == 0;
}

}  // namespace

std::filesystem::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos)
    return can_run(name) ? std::filesystem::absolute(name) : "";
  const char* const variable = std::getenv("PATH");
  const std::string folders = variable != nullptr ? variable : "";
  for (std::size_t first = 0; first < folders.size();) {
    const std::size_t end = std::min(folders.find(':', first), folders.size());
    std::filesystem::path file = std::filesystem::path(folders.substr(first, end - first)) / name;
    if (file.is_absolute() && can_run(file)) return file;
    first = end + 1;
  }
  return {};
}

void run_compiler(const std::vector<std::string>& command, const WorkFolder& folder,
                  const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(kLongestSeconds);
  const pid_t child = spawn(command, folder);
  bool is_late = false;
  while (is_running(child) && !stop.stop_requested() && !is_late) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    is_late = std::chrono::steady_clock::now() > deadline;
  }
  kill(-child, SIGKILL);
  // In a program that ignores SIGCHLD it stays 0, and what the compiler left decides.
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (is_late) throw failed(command[0], " took more than ", kLongestSeconds, " s");
  if (WIFSIGNALED(status)) throw failed(command[0], " was ended by signal ", WTERMSIG(status));
  if (status != 0) throw failed(command[0], " failed: ", first_error(folder.read("log")));
}

std::string first_error(std::string_view log) {
  constexpr std::size_t kLongest = 300;
  if (const std::size_t error = log.find("error"); error != std::string_view::npos)
    log.remove_prefix(log.rfind('\n', error) + 1);
  return log.empty() ? "it gave no reason"
                     : std::string(log.substr(0, std::min(log.find('\n'), kLongest)));
}

}  // namespace tessera::equations
