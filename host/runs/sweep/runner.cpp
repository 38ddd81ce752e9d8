#include "host/runs/sweep/runner.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "host/engine/bands/fitting.hpp"
#include "host/engine/cluster/assignment.hpp"
#include "host/engine/loop/lockstep.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "host/runs/run.hpp"
#include "host/runs/sweep/recorder.hpp"

namespace tessera::host {
namespace {

// While one batch steps, the others are being set up or read out.
constexpr unsigned batches_in_flight = 4;
constexpr uint64_t most_runs_in_a_batch = 128;
constexpr uint64_t most_runs_made_at_once = 32;
constexpr uint64_t updates_that_fill_a_gpu = uint64_t{1} << 25;

struct WatchedRun {
  WatchedRun(const Sweep& sweep, uint64_t number, std::unique_ptr<Simulation> simulation,
             const RunnerOptions& options)
      : run({.steps = sweep.steps(),
             .average_from = sweep.spec().average_from,
             .changes = sweep.spec().changes,
             .triggers = sweep.spec().triggers},
            std::move(simulation), options.setup.cancel),
        recorder(sweep, number, run.average(), options.spool) {
    run.watch(recorder);
  }

  Run run;
  RunRecorder recorder;
};
using StartedRun = std::unique_ptr<WatchedRun>;

bool is_declined(const PluginError& error) {
  return error.status() == TESSERA_OUT_OF_MEMORY || error.status() == TESSERA_UNSUPPORTED;
}

class Runner {
 public:
  Runner(RunQueue& queue, const Sweep& sweep, const RunnerOptions& options)
      : queue_(queue),
        sweep_(sweep),
        options_(options),
        on_gpu_(options.setup.backend == Backend::cuda),
        batched_(options.batched.value_or(on_gpu_) &&
                 sweep.model().extension<tessera_ext_batch>() != nullptr),
        lanes_(on_gpu_ ? batches_in_flight : options.setup.threads->size()),
        lane_memory_(options.memory_limit.value_or(memory_share(options.setup, options.place)) /
                     lanes_),
        for_each_run_(options.setup.threads->size() > lanes_ ? options.setup.threads->sharing()
                                                             : in_turn) {}

  void run() {
    if (on_gpu_) {
      std::vector<std::future<void>> lanes;
      while (lanes.size() < lanes_)
        lanes.push_back(std::async(std::launch::async, [&] { work(); }));
      for (std::future<void>& lane : lanes) lane.get();
    } else {
      options_.setup.threads->for_each(lanes_, [&](uint64_t) { work(); });
    }
    for (const uint64_t run : put_off_) run_alone(run);
  }

  void run_alone(uint64_t run) {
    if (interrupted()) return;
    const StartedRun started = start(run, [&] { return make_run_alone(sweep_, run, options_); });
    if (started) finish(*started);
  }

 private:
  [[nodiscard]] bool interrupted() const {
    return options_.setup.cancel != nullptr && *options_.setup.cancel;
  }

  // If the work throws, the run is recorded as failed.
  void attempt(uint64_t run, const std::function<void()>& work) {
    RunResult failed{run, 1};
    try {
      return work();
    } catch (const Error& error) {
      failed = {run, error.exit_status(), error.what()};
    } catch (const std::exception& error) {
      failed.error = error.what();
    }
    if (!interrupted()) queue_.deliver(failed);
  }

  // Null if the run has failed or is put off.
  StartedRun start(uint64_t run, const std::function<std::unique_ptr<Simulation>()>& make) {
    StartedRun started;
    attempt(run, [&] {
      std::unique_ptr<Simulation> simulation = make();
      if (!simulation) return;
      for (const FieldQuery& query : sweep_.mean_fields()) query.check(simulation->info());
      started = std::make_unique<WatchedRun>(sweep_, run, std::move(simulation), options_);
    });
    return started;
  }

  // A thousand runs would make the same notes a thousand times.
  [[nodiscard]] LogSink log_of(uint64_t run) {
    return [this, run](LogLevel level, const std::string& message) {
      if (options_.setup.log) return options_.setup.log(level, message);
      if (run == 0 || level == LogLevel::warning) log(level, sweep_.spec().model + ": " + message);
    };
  }

  // Null if the run needs more than a lane has.
  std::unique_ptr<Simulation> make_in_lane(uint64_t run) {
    Setup setup = sweep_.setup_of(run, options_.setup);
    setup.log = log_of(run);
    try {
      if (options_.memory_limit) {
        return make_fitting_simulation(sweep_.model(), setup, {lane_memory_});
      }
      auto whole = std::make_unique<WholeSimulation>(sweep_.model(), setup);
      if (whole->info().memory_bytes <= lane_memory_) return whole;
    } catch (const PluginError& error) {
      if (!is_declined(error)) throw;
    }
    const std::lock_guard lock(mutex_);
    put_off_.push_back(run);
    return nullptr;
  }

  // How many runs like this one make a batch.
  [[nodiscard]] uint64_t batch_size(const Simulation& simulation) const {
    if (!batched_ || dynamic_cast<const WholeSimulation*>(&simulation) == nullptr) return 1;
    const InstanceInfo& info = simulation.info();
    return std::clamp<uint64_t>(
        std::min(updates_that_fill_a_gpu / std::max<uint64_t>(1, info.updates_per_step),
                 lane_memory_ / 2 / std::max<uint64_t>(1, info.memory_bytes)),
        1, most_runs_in_a_batch);
  }

  void work() {
    uint64_t size = 1;
    std::vector<StartedRun> batch;
    for (auto runs = queue_.take(1, lanes_); !runs.empty(); runs = queue_.take(size, lanes_)) {
      const bool only_sized_up = batch.empty() && size == 1;
      for (std::span<const uint64_t> left = runs; !left.empty();) {
        if (interrupted()) return;
        // A few at a time, since a later point's runs may be far larger.
        std::vector<StartedRun> made(std::min({left.size(), size, most_runs_made_at_once}));
        for_each_run_(made.size(), [&](uint64_t index) {
          made[index] = start(left[index], [&] { return make_in_lane(left[index]); });
        });
        left = left.subspan(made.size());
        for (StartedRun& started : made) {
          if (!started) continue;
          size = batch_size(started->run.simulation());
          if (size == 1) {
            finish(*std::exchange(started, nullptr));
            continue;
          }
          batch.push_back(std::move(started));
          if (batch.size() > size) run_together(std::exchange(batch, {}));
        }
      }
      if (!only_sized_up) run_together(std::exchange(batch, {}));
    }
    run_together(std::move(batch));
  }

  // Takes the steps that are left, if any. True if there is a result to deliver.
  bool complete(WatchedRun& started, const std::exception_ptr& thrown = nullptr) {
    bool completed = false;
    attempt(started.recorder.result().run, [&] {
      if (thrown) std::rethrow_exception(thrown);
      completed = !started.run.finish().interrupted;
    });
    return completed;
  }

  void finish(WatchedRun& started) {
    if (complete(started)) queue_.deliver(started.recorder.result());
  }

  void run_together(std::vector<StartedRun> batch) {
    std::vector<RunLoop*> loops;
    loops.reserve(batch.size());
    for (const StartedRun& started : batch) loops.push_back(&started->run.loop());
    const std::vector<std::exception_ptr> thrown = advance_in_lockstep(loops);
    for_each_run_(batch.size(), [&](uint64_t index) {
      if (!complete(*batch[index], thrown[index])) batch[index].reset();
    });
    for (const StartedRun& started : batch) {  // on one thread, since the queue takes one at a time
      if (started) queue_.deliver(started->recorder.result());
    }
    for_each_run_(batch.size(), [&](uint64_t index) { batch[index].reset(); });
  }

  RunQueue& queue_;
  const Sweep& sweep_;
  const RunnerOptions& options_;
  bool on_gpu_;
  bool batched_;
  unsigned lanes_;
  uint64_t lane_memory_;
  ForEach for_each_run_;  ///< making and reading out a small run can take longer than its steps
  std::mutex mutex_;
  std::vector<uint64_t> put_off_;
};

}  // namespace

void work_through(RunQueue& queue, const Sweep& sweep, const RunnerOptions& options) {
  Runner(queue, sweep, options).run();
}

void work_one_by_one(RunQueue& queue, const Sweep& sweep, const RunnerOptions& options,
                     const std::function<void(uint64_t run)>& before_each) {
  Runner runner(queue, sweep, options);
  for (auto runs = queue.take(1, 1); !runs.empty(); runs = queue.take(1, 1)) {
    before_each(runs[0]);
    runner.run_alone(runs[0]);
  }
}

std::unique_ptr<Simulation> make_run_alone(const Sweep& sweep, uint64_t run,
                                           const RunnerOptions& options) {
  Setup setup = sweep.setup_of(run, options.setup);
  setup.log = [](LogLevel, const std::string&) {};
  try {
    return make_fitting_simulation(sweep.model(), setup, {options.memory_limit});
  } catch (const PluginError& error) {
    if (!is_declined(error) || !options.may_use_cpu || setup.backend == Backend::cpu) throw;
    note(std::string("using cpu for a run that the GPU declined: ") + error.what());
  }
  setup.backend = Backend::cpu;
  return make_fitting_simulation(sweep.model(), setup, {options.memory_limit});
}

}  // namespace tessera::host
