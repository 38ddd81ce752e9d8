#include "host/runs/sweep/crash_guard.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "host/formats/text/words.hpp"
#include "host/runs/sweep/grid.hpp"

namespace tessera::host {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr const char* crash_variable = "TESSERA_SWEEP_CRASH";  // "SIGNAL,RUN", with -1 for no run
constexpr size_t room_for_two_numbers = 32;

// All made beforehand, since a signal handler cannot allocate.
struct Restart {
  std::string program = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<std::string> words;
  std::vector<char*> arguments;
  std::string report = std::string(crash_variable) + "=" + std::string(room_for_two_numbers, '\0');
  std::vector<char*> environment{report.data()};
  std::array<struct sigaction, crash_signals.size()> actions_before{};
};

std::unique_ptr<Restart> prepared_restart;
std::atomic<int64_t> blamed_run = -1;
std::atomic_flag is_restarting;

void restart_after_crash(int signal) {
  while (is_restarting.test_and_set()) pause();  // another thread has crashed too
  char* end = prepared_restart->report.data() + prepared_restart->report.size();
  char* next = std::to_chars(end - room_for_two_numbers, end, signal).ptr;
  *next++ = ',';
  std::to_chars(next, end, blamed_run.load());
  execve(prepared_restart->program.c_str(), prepared_restart->arguments.data(),
         prepared_restart->environment.data());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

std::optional<SweepCrash> CrashGuard::earlier_crash() {
  const char* text = std::getenv(crash_variable);
  const std::vector<std::string> parts = split_list(text != nullptr ? text : "");
  if (parts.size() != 2) return std::nullopt;
  return SweepCrash{static_cast<int>(parse_count(parts[0]).value_or(0)), parse_count(parts[1])};
}

CrashGuard::CrashGuard() {
  prepared_restart = std::make_unique<Restart>();
  Restart& restart = *prepared_restart;
  std::ifstream line("/proc/self/cmdline");
  for (std::string word; std::getline(line, word, '\0');) restart.words.push_back(word);
  for (std::string& word : restart.words) restart.arguments.push_back(word.data());
  restart.arguments.push_back(nullptr);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with(crash_variable))
      restart.environment.push_back(*entry);
  }
  restart.environment.push_back(nullptr);

  struct sigaction action {};
  action.sa_handler = restart_after_crash;
  action.sa_flags = SA_NODEFER;  // a blocked signal would stay blocked in the new program
  for (size_t index = 0; index < crash_signals.size(); ++index) {
    sigaction(crash_signals[index], &action, &restart.actions_before[index]);
  }
}

CrashGuard::~CrashGuard() {
  for (size_t index = 0; index < crash_signals.size(); ++index) {
    sigaction(crash_signals[index], &prepared_restart->actions_before[index], nullptr);
  }
}

void CrashGuard::blame(uint64_t run) { blamed_run = static_cast<int64_t>(run); }

}  // namespace tessera::host
