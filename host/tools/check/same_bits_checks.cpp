// Each makes one run in two ways, and compares all that can be seen of them.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "host/engine/simulation/gpu.hpp"
#include "host/tools/check/checks.hpp"

namespace tessera::host {
namespace {

// Runs that end alike, such as burnt-out fires, may still have begun differently.
uint64_t fingerprint(Trial trial, uint64_t seed, uint64_t replica) {
  trial.setup.seed = seed;
  trial.setup.replica = replica;
  WholeSimulation simulation = trial.start();
  const uint64_t at_start = simulation.hash();
  simulation.step(trial.steps);
  return tessera_hash_mix(at_start) + simulation.hash();
}

// Whether the trial is random. Several seeds are tried, as one with few outcomes repeats by chance.
bool examine_seeds(const Trial& trial) {
  constexpr uint64_t tries = 24;
  const uint64_t first = fingerprint(trial, 1, 0);
  const auto ever = [](uint64_t count, const std::function<bool(uint64_t)>& holds) {
    for (uint64_t n = 1; n <= count; ++n) {
      if (holds(n)) return true;
    }
    return false;
  };
  const auto seed_counts = [&](uint64_t n) { return fingerprint(trial, 1 + n, 0) != first; };
  const auto replica_counts = [&](uint64_t n) { return fingerprint(trial, 1, n) != first; };
  if (!ever(2, seed_counts) && !ever(2, replica_counts)) return false;
  if (!ever(tries, seed_counts)) throw failure("another replica differs, but no other seed does");
  if (!ever(tries, replica_counts))
    throw failure("another seed differs, but no other replica does");
  if (!ever(tries,
            [&](uint64_t n) { return fingerprint(trial, 1 + n, 0) != fingerprint(trial, 1, n); })) {
    throw failure("seed 2 is the same run as replica 1 of seed 1; mix the two, do not add them");
  }
  return true;
}

void examine_series(const Trial& trial, const Imprint& expected) {
  std::vector<double> singly;
  {
    WholeSimulation simulation = trial.start();
    while (simulation.steps_done() < trial.steps && simulation.step(1).steps == 1) {
      const std::vector<double> row = simulation.reduce(false).scalars;
      singly.insert(singly.end(), row.begin(), row.end());
    }
  }
  WholeSimulation simulation = trial.start();
  std::vector<double> series;
  simulation.step(trial.steps, &series);
  expected.expect_same(Imprint(simulation), "with observables at every step");
  if (!same_bits(series, singly)) throw failure("its series is not what reduce gives step by step");
}

void examine_batch(const Trial& trial, const tessera_ext_batch& batch, const Imprint& expected) {
  Trial other = trial;
  other.setup.replica = 1;
  const Imprint other_expected = other.finish();
  WholeSimulation simulations[] = {trial.start(), other.start()};
  tessera_outcome outcomes[] = {{sizeof(tessera_outcome)}, {sizeof(tessera_outcome)}};
  tessera_error errors[] = {blank_error(), blank_error(), blank_error()};
  const auto entry_for = [&](int index) {
    return tessera_batch_entry{sizeof(tessera_batch_entry),
                               TESSERA_OK,
                               simulations[index].instance().raw(),
                               nullptr,
                               &outcomes[index],
                               &errors[index]};
  };
  tessera_batch_entry entries[] = {entry_for(0), entry_for(1)};
  tessera_batch_entry* const list[] = {&entries[0], &entries[1]};
  check_status(batch.step(list, 2, trial.steps, &errors[2]), errors[2], "a batch");
  for (const int index : {0, 1}) {
    check_status(entries[index].status, errors[index], "a batch");
    simulations[index].accept(trial.steps, TESSERA_OK, outcomes[index], errors[index]);
    (index == 0 ? expected : other_expected).expect_same(Imprint(simulations[index]), "in a batch");
  }
}

// Small grids may never be split, so the model's own size is tried too.
void for_each_cpu_trial(const Subject& subject, const std::function<void(const Trial&)>& visit) {
  std::vector<Trial> trials = subject.trials(Backend::cpu);
  trials.push_back(subject.trial(Backend::cpu, Subject::Size::own));
  for (const Trial& trial : trials) {
    subject.announce("with " + trial.label);
    visit(trial);
  }
}

void examine_instruction_sets(const Trial& trial, const Imprint& expected) {
  constexpr const char* variable = "TESSERA_CPU_ISA";
  for (const char* name : {"baseline", "avx2"}) {
    setenv(variable, name, 1);
    try {
      expected.expect_same(trial.finish(), fmt::format("with {}={}", variable, name));
    } catch (const PluginError& error) {
      if (error.status() != TESSERA_INVALID) throw;  // this processor lacks it
    }
  }
  unsetenv(variable);
}

void compare_with_gpu(const Trial& on_cpu) {
  Trial on_gpu = on_cpu;
  on_gpu.setup.backend = Backend::cuda;
  on_cpu.finish().expect_same(on_gpu.finish(), "on the GPU");
}

}  // namespace

Verdict check_seeds(const Subject& subject) {
  bool random = false;
  Verdict verdict = subject.for_each_trial([&](const Trial& trial) {
    const Imprint first = trial.finish();
    first.expect_same(trial.finish(), "in a second run");
    random = random || examine_seeds(trial);
  });
  if (verdict.kind == Verdict::Kind::passed && !random) {
    verdict.remark = "the seed changes nothing, which is right for a model without chance";
  }
  return verdict;
}

Verdict check_steps(const Subject& subject) {
  return subject.for_each_trial([](const Trial& trial) {
    const Imprint expected = trial.finish();
    for (const uint64_t stride : {1, 7}) {
      WholeSimulation simulation = trial.start();
      for (uint64_t done = 0; done < trial.steps; done += stride) {
        simulation.step(std::min(stride, trial.steps - done));
      }
      expected.expect_same(Imprint(simulation), fmt::format("in steps of {}", stride));
    }
    if (trial.model.descriptor().offers(TESSERA_EXT_SERIES)) examine_series(trial, expected);
    if (const auto* batch = trial.model.extension<tessera_ext_batch>()) {
      examine_batch(trial, *batch, expected);
    }
  });
}

Verdict check_threads(const Subject& subject) {
  if (!subject.descriptor().supports(Backend::cpu)) return skipped("it has no CPU back end");
  const auto pools = {std::make_shared<ThreadPool>(2), std::make_shared<ThreadPool>(5)};
  for_each_cpu_trial(subject, [&](Trial trial) {
    const Imprint expected = trial.finish();
    for (const auto& pool : pools) {
      trial.setup.threads = pool;
      expected.expect_same(trial.finish(), fmt::format("on {} threads and not 1", pool->size()));
    }
  });
  return {};
}

Verdict check_paths(const Subject& subject) {
  return subject.for_each_trial([](Trial trial) {
    const Imprint expected = trial.finish();
    if (trial.setup.backend == Backend::cpu) examine_instruction_sets(trial, expected);
    trial.setup.flags |= TESSERA_SETUP_PLAIN;
    expected.expect_same(trial.finish(), "on the plain path");
  });
}

Verdict check_gpu(const Subject& subject) {
  if (!subject.descriptor().supports(Backend::cuda)) return skipped("it has no CUDA back end");
  if (!subject.descriptor().supports(Backend::cpu)) return skipped("it has no CPU back end");
  if (survey_gpus().names.empty()) return skipped(survey_gpus().why_none);
  for_each_cpu_trial(subject, compare_with_gpu);
  compare_with_gpu(subject.trial(Backend::cpu, Subject::Size::least));
  return {};
}

Verdict check_instances(const Subject& subject) {
  std::optional<Trial> previous;
  return subject.for_each_trial([&](const Trial& trial) {
    Trial other = previous.value_or(trial);
    other.setup.seed = 2;
    previous = trial;
    const uint64_t half = trial.steps / 2;
    const auto alone = [half](const Trial& lone) {
      WholeSimulation simulation = lone.start();
      simulation.step(half);
      simulation.step(half);
      return Imprint(simulation);
    };
    const Imprint expected = alone(trial);
    const Imprint other_expected = alone(other);

    WholeSimulation first = trial.start();
    {
      WholeSimulation second = other.start();
      for (WholeSimulation* turn : {&first, &second, &first, &second}) turn->step(half);
      other_expected.expect_same(Imprint(second), "in an instance made after it");
    }
    expected.expect_same(Imprint(first), "after taking turns with another instance");

    other.setup.threads = std::make_shared<ThreadPool>(1);
    std::future<Imprint> beside = std::async(std::launch::async, alone, other);
    expected.expect_same(alone(trial), "with another instance on another thread");
    other_expected.expect_same(beside.get(), "in an instance on another thread");
  });
}

}  // namespace tessera::host
