#include "host/worker/sweeping.hpp"

#include <atomic>
#include <thread>

#include "host/runs/sweep/sweep_folder.hpp"

namespace tessera::host {
namespace {

event::SweptRun told_run(const RunResult& result, bool has_averages) {
  event::SweptRun run{result.run,   result.steps, format_hash(result.hash),
                      result.error, result.names, result.finals};
  for (size_t index = 0; has_averages && index < result.time_means.size(); ++index) {
    run.names.push_back(result.names[index] + "_average");
    run.values.push_back(result.time_means[index]);
  }
  return run;
}

}  // namespace

void serve_sweep(const request::Sweep& request, Channel& channel) {
  std::atomic<bool> interrupted = false;
  const std::jthread listener([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && !interrupted) interrupted = channel.wait(Seconds(0.05));
  });

  const Sweep sweep(load_unprobed(request.plugin, request.spec), request.spec);
  const std::optional<Backend> wish = parse_backend(request.options.backend);
  SweepRequest where{request.folder};
  where.result = [&](const RunResult& result) {
    channel.send<Event>(told_run(result, sweep.spec().average_from.has_value()));
  };
  RunnerOptions options{make_setup(sweep.model().descriptor(), request.spec), !wish,
                        request.options.memory_limit};
  options.setup.threads = std::make_shared<ThreadPool>(request.options.threads);
  options.setup.device = request.options.device;
  options.setup.backend = choose_sweep_backend(sweep, where, options.setup, wish).backend;
  options.setup.cancel = &interrupted;
  if (!run_sweep(sweep, where, options).interrupted)
    channel.send<Event>(event::Saved{where.folder});
}

}  // namespace tessera::host
