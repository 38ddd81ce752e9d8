#include "host/cli/ranks.hpp"

#include <fmt/core.h>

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

int run_on_ranks(const std::function<int()>& program) {
  return reporting_errors("", [&] {
    const std::unique_ptr<Cluster> cluster = Cluster::join(own_installation());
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
