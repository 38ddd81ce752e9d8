#include "host/cli/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "host/cli/interrupt.hpp"
#include "host/engine/bands/banded_simulation.hpp"
#include "host/front/console.hpp"
#include "host/front/location.hpp"
#include "host/runs/sweep/runner.hpp"

namespace tessera::host {
namespace {

int reporting_errors(const std::string& prefix, const std::function<int()>& work) {
  const auto report = [&](const char* message, int status) {
    show_status_line("");
    std::fflush(stdout);
    std::fprintf(stderr, "error: %s%s\n", prefix.c_str(), message);
    return status;
  };
  try {
    return work();
  } catch (const Error& error) {
    return report(error.what(), error.exit_status());
  } catch (const std::bad_alloc&) {
    return report("out of memory", 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

// Decided before parsing, so that only rank 0 complains of a wrong command line.
bool is_shared_by_ranks(std::span<char* const> arguments) {
  const auto asks_for_help = [](std::string_view word) { return word == "--help" || word == "-h"; };
  if (std::ranges::any_of(arguments, asks_for_help)) return false;
  for (size_t index = 1; index < arguments.size(); ++index) {
    const std::string_view word = arguments[index];
    if (!word.starts_with("--plugins")) return word == "run" || word == "resume" || word == "sweep";
    if (word == "--plugins") ++index;
  }
  return false;
}

int follow_jobs(Cluster& cluster) {
  // Rank 0 gets these signals too, and needs the others for its checkpoint.
  for (const int signal : stop_signals()) std::signal(signal, SIG_IGN);
  set_log_sink({});
  while (true) {
    MessageReader job = cluster.await_order();
    switch (job.next<Job>()) {
      case Job::leave:
        return 0;
      case Job::bands:
        follow_bands(cluster, job);
        break;
      case Job::sweep:
        follow_sweep(cluster, job);
        break;
    }
  }
}

}  // namespace

int run_on_ranks(std::span<char* const> arguments, const std::function<int()>& program) {
  return reporting_errors("", [&] {
    const std::unique_ptr<Cluster> cluster =
        is_shared_by_ranks(arguments) ? Cluster::join(own_installation()) : nullptr;
    if (!cluster) return program();
    if (cluster->leads()) {
      const int status = reporting_errors("", program);
      cluster->leave(status);
      return status;
    }
    const int status = reporting_errors(fmt::format("rank {}: ", cluster->place().rank),
                                        [&] { return follow_jobs(*cluster); });
    if (status != 0) cluster->communicator().abort(status);
    return status;
  });
}

}  // namespace tessera::host
