#include <future>

#include "host/catalog/spec/run_file.hpp"
#include "host/engine/cluster/assignment.hpp"
#include "host/runs/sweep/runner.hpp"

namespace tessera::host {

void work_on_all_ranks(RunQueue& queue, const Sweep& sweep, RunnerOptions options,
                       Cluster& cluster) {
  Message job(Job::sweep);
  add_assignment(job, sweep.model(), options.setup);
  cluster.announce(job.add(format_run_file(sweep.spec(), sweep.model().descriptor()),
                           options.may_use_cpu, options.memory_limit));
  cluster.together([&] {
    options.place = cluster.place();
    options.setup = place_on_rank(options.setup, options.place);
    auto own_share = std::async(std::launch::async, [&] { work_through(queue, sweep, options); });
    serve_remote_queues(cluster, queue);
    own_share.get();
  });
}

void follow_sweep(Cluster& cluster, MessageReader& job) {
  const Assignment assignment = read_assignment(job);
  const Sweep sweep(assignment.model, parse_run_file(job.next<std::string>(), "sweep.toml"));
  RunnerOptions options{.setup = place_on_rank(assignment.setup, cluster.place()),
                        .place = cluster.place()};
  job.read(options.may_use_cpu, options.memory_limit);
  RemoteQueue queue(cluster);
  work_through(queue, sweep, options);
  queue.sign_off();
}

}  // namespace tessera::host
