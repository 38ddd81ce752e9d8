#include "host/cli/supervisor.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "host/cli/interrupt.hpp"

namespace tessera::host {
namespace {

Error cannot_supervise() {
  return failure(fmt::format("cannot start a process: {}", std::strerror(errno)));
}

bool is_crash(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
         signal == SIGABRT || signal == SIGTRAP;
}

struct ChildsEnd {
  int status = 0;
  bool was_asked_to_stop = false;
};

ChildsEnd await_child(pid_t child, const sigset_t& awaited) {
  ChildsEnd end;
  while (waitpid(child, &end.status, WNOHANG) == 0) {
    const int signal = sigwaitinfo(&awaited, nullptr);
    if (signal <= 0 || signal == SIGCHLD) continue;
    kill(child, signal);
    end.was_asked_to_stop = true;
  }
  return end;
}

}  // namespace

CrashWatch& supervise_sweep() {
  void* shared =
      mmap(nullptr, sizeof(CrashWatch), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw cannot_supervise();
  CrashWatch& watch = *new (shared) CrashWatch;

  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (const int signal : stop_signals()) sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);

  for (const pid_t supervisor = getpid();;) {
    const pid_t child = fork();
    if (child < 0) throw cannot_supervise();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != supervisor) _exit(1);
      catch_interrupts();
      sigprocmask(SIG_SETMASK, &before, nullptr);
      return watch;
    }
    const ChildsEnd end = await_child(child, awaited);
    if (WIFEXITED(end.status)) _exit(WEXITSTATUS(end.status));
    const int signal = WTERMSIG(end.status);
    watch.earlier_signal = signal;
    watch.earlier_in_flight = watch.in_flight.exchange(CrashWatch::no_run);
    if (!is_crash(signal) || end.was_asked_to_stop ||
        watch.earlier_in_flight == CrashWatch::no_run) {
      throw failure(
          fmt::format("the sweep was ended by a signal ({}); its journal keeps the runs so far",
                      strsignal(signal)));
    }
  }
}

}  // namespace tessera::host
