#include "host/results/checkpoint/checkpointer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "host/catalog/spec/run_file.hpp"

namespace tessera::host {
namespace {

// Runs that differ only in their length have the same frames.
uint64_t run_id_of(RunSpec spec, const ModelDescriptor& model) {
  spec.steps.reset();
  uint64_t id = 0;
  for (const char letter : format_run_file(spec, model)) id = tessera_hash_mix(id + letter);
  return id;
}

}  // namespace

Checkpointer::Checkpointer(const OutputFolder& folder, const Simulation& simulation, RunSpec spec,
                           std::optional<uint64_t> interval, ResultWriter& results,
                           const TimeAverage* average)
    : folder_(folder.path()),
      spec_(std::move(spec)),
      interval_(interval),
      results_(results),
      average_(average),
      can_save_(simulation.model().offers(TESSERA_EXT_STATE)) {
  if (interval_) (void)simulation.instance().require<tessera_ext_state>("write checkpoints");
  spec_.every = spec_.every.value_or(default_every);
  spec_.sweep = {};
  adopt_run_id(run_id_of(spec_, simulation.model()));
  if (!can_save_) return;
  const AtomicFile scratch(folder_ / "series");
  rows_.reset(std::fopen(scratch.temporary_path().c_str(), "a+be"));
  if (!rows_) throw rows_failure();
}

void Checkpointer::adopt_run_id(uint64_t run_id) {
  run_id_ = run_id;
  frames_ = std::make_unique<SavedFrames>(folder_, run_id);
  results_.fields().set_run_id(run_id);
}

void Checkpointer::continue_from(const Checkpoint& checkpoint, const Simulation& simulation) {
  adopt_run_id(checkpoint.header().run_id);
  checkpoint.replay_series(
      simulation.info().scalar_observables().size(),
      [&](uint64_t step, std::span<const double> scalars) { take_row(step, scalars); });
  if (spec_.frames) frames_->restore(results_.fields(), simulation, *spec_.frames);
}

void Checkpointer::take_row(uint64_t step, std::span<const double> scalars) {
  results_.take_row(step, scalars);
  if (!can_save_) return;
  const auto first = static_cast<double>(step);
  std::fwrite(&first, sizeof first, 1, rows_.get());
  if (!scalars.empty()) std::fwrite(scalars.data(), sizeof first, scalars.size(), rows_.get());
  if (std::ferror(rows_.get()) != 0) throw rows_failure();
}

uint64_t Checkpointer::next_visit(uint64_t step) const {
  return std::min(results_.next_visit(step), interval_ ? next_multiple(step, *interval_) : never);
}

void Checkpointer::visit(Simulation& simulation) {
  const uint64_t step = simulation.steps_done();
  if (results_.next_visit(step) == step) {
    results_.visit(simulation);
    if (interval_) frames_->add(simulation);
  }
  if (!interval_ || step % *interval_ != 0 || step == spec_.steps) return;
  frames_->seal();
  write(simulation, simulation.hash());
}

void Checkpointer::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (!can_save_) {
    results_.finish(simulation, outcome);
    std::error_code ignored;
    remove(folder_ / checkpoint_name, ignored);  // an earlier run's
  } else if (spec_.frames && !interval_) {
    results_.finish(simulation, outcome);  // the checkpoint relies on the frames in fields.h5
    write(simulation, outcome.hash);
  } else {
    frames_->seal();
    write(simulation, outcome.hash);  // first, since SIGKILL may follow SIGTERM soon
    results_.finish(simulation, outcome);
  }
  frames_->discard();
}

void Checkpointer::write(Simulation& simulation, uint64_t hash) {
  write_checkpoint(folder_ / checkpoint_name,
                   {simulation.steps_done(), hash, run_id_, interval_.value_or(0)}, spec_,
                   simulation, average_ != nullptr ? average_->moments() : std::vector<Moments>{},
                   [&](const ByteSink& sink) { copy_rows(sink); });
}

void Checkpointer::copy_rows(const ByteSink& sink) {
  if (std::fseek(rows_.get(), 0, SEEK_SET) != 0) throw rows_failure();
  std::vector<std::byte> buffer(size_t{1} << 16);
  while (std::feof(rows_.get()) == 0) {
    const size_t count = std::fread(buffer.data(), 1, buffer.size(), rows_.get());
    if (std::ferror(rows_.get()) != 0) throw rows_failure();
    sink(std::span(buffer).first(count));
  }
  std::clearerr(rows_.get());
}

Error Checkpointer::rows_failure() const {
  return failure(
      fmt::format("cannot write the series in {}: {}", folder_.string(), std::strerror(errno)));
}

}  // namespace tessera::host
