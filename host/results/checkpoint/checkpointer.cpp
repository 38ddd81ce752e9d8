#include "host/results/checkpoint/checkpointer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/catalog/spec/run_file.hpp"
#include "host/results/checkpoint/blob.hpp"

namespace tessera::host {
namespace {

// Runs that differ only in their length have the same frames.
uint64_t run_id_of(RunSpec spec, const ModelDescriptor& model) {
  spec.steps.reset();
  uint64_t id = 0;
  for (const char letter : format_run_file(spec, model)) id = tessera_hash_mix(id + letter);
  return id;
}

OutputFolder& begun(OutputFolder& folder, const RunSpec& spec, const Checkpoint* restored) {
  using Start = OutputFolder::Start;
  folder.begin(restored == nullptr                                      ? Start::anew
               : restored->path() == folder.unfinished(checkpoint_name) ? Start::unfinished
                                                                        : Start::in_place,
               spec.record);
  return folder;
}

}  // namespace

Checkpointer::Checkpointer(OutputFolder& folder, Simulation& simulation, const RunSpec& spec,
                           std::optional<uint64_t> interval, const TimeAverage* average,
                           const Checkpoint* restored, const TriggerLog& triggers)
    : folder_(begun(folder, spec, restored)),
      spec_(spec),
      triggers_(triggers),
      interval_(interval),
      average_(average),
      file_(simulation.model().offers(TESSERA_EXT_STATE) ? folder.progress_file(checkpoint_name)
                                                         : ""),
      run_id_(restored != nullptr ? restored->header().run_id
                                  : run_id_of(spec, simulation.model())),
      results_(folder, simulation, spec, average),
      frames_(folder.path(), run_id_),
      rows_(folder.path() / "series.csv") {
  if (interval_) (void)simulation.instance().require<tessera_ext_state>("write checkpoints");
  results_.fields().set_run_id(run_id_);
  if (restored == nullptr) return;
  restored->replay_series(
      simulation.info().scalar_observables().size(),
      [&](uint64_t step, std::span<const double> scalars) { take_row(step, scalars); });
  if (spec_.frames) frames_.restore(results_.fields(), simulation, *spec_.frames);
}

// The loop looks for NaN in each row, so none gets into a checkpoint.
uint64_t Checkpointer::next_row(uint64_t step) const {
  return std::min(results_.next_row(step), next_checkpoint(step));
}

void Checkpointer::take_row(uint64_t step, std::span<const double> scalars) {
  if (results_.next_row(step) != step) return;
  results_.take_row(step, scalars);
  if (file_.empty()) return;
  const auto first = static_cast<double>(step);
  for (const auto bytes :
       {std::as_bytes(std::span<const double>(&first, 1)), std::as_bytes(scalars)}) {
    rows_.append(bytes);
    if (interval_) rows_checksum_ = add_to_checksum(rows_checksum_, bytes);
  }
}

uint64_t Checkpointer::next_checkpoint(uint64_t step) const {
  return interval_ ? next_multiple(step, *interval_) : never;
}

uint64_t Checkpointer::next_visit(uint64_t step) const {
  return std::min(results_.next_visit(step), next_checkpoint(step));
}

void Checkpointer::visit(Simulation& simulation) {
  const uint64_t step = simulation.steps_done();
  if (results_.next_visit(step) == step) results_.visit(simulation);
  if (interval_ && results_.fields().next_visit(step) == step) frames_.add(simulation);
  if (next_checkpoint(step) == step && step != spec_.steps)
    write(file_, simulation, simulation.hash(), false);
}

void Checkpointer::finish(Simulation& simulation, const RunOutcome& outcome) {
  // The checkpoint comes first, since SIGKILL may follow SIGTERM soon, unless it relies on the
  // frames in fields.h5.
  const bool comes_first = interval_ || !spec_.frames;
  if (!outcome.interrupted) results_.start_pictures(simulation, outcome);
  if (!file_.empty() && comes_first) write(file_, simulation, outcome.hash, true);
  results_.finish(simulation, outcome);
  if (!file_.empty() && !comes_first)
    write(folder_.stage(checkpoint_name), simulation, outcome.hash, true);

  RunSpec spec = spec_ending_at(simulation, outcome.steps);
  spec.record.state_hash = format_hash(outcome.hash);
  folder_.publish(spec, simulation.model());
  folder_.remove_checkpoints_files();
}

void Checkpointer::fail(const Simulation& simulation, const Divergence& divergence) {
  results_.fail(simulation, divergence);
  if (folder_.is_replacing()) {  // so that `resume` still means the earlier run
    unlink(file_.c_str());
    folder_.remove_checkpoints_files(format_hash(run_id_));
  }
  RunSpec spec = spec_ending_at(simulation, divergence.step);
  spec.record.failure = divergence.message;
  const std::filesystem::path place = folder_.publish_failure(spec, simulation.model());
  note(fmt::format("the series and frames up to the failure are in {}{}", place.string(),
                   place == folder_.path() ? "" : "; the earlier results are kept"));
}

void Checkpointer::write(const std::filesystem::path& file, Simulation& simulation, uint64_t hash,
                         bool is_last) {
  frames_.seal();
  // Copying a long series into each checkpoint would take ever longer.
  std::optional<OutsideSeries> outside;
  if (!is_last && rows_.has_file()) {
    rows_.keep_as(folder_.path() / outside_series_name(run_id_));
    outside = {rows_.size(), rows_checksum_};
  }
  const auto copy_rows = [&](const ByteSink& sink) {
    std::vector<std::byte> piece;
    for (uint64_t offset = 0; !outside && offset < rows_.size(); offset += piece.size()) {
      piece.resize(std::min(uint64_t{1} << 20, rows_.size() - offset));
      rows_.read(offset, piece);
      sink(piece);
    }
  };
  write_checkpoint(file, {simulation.steps_done(), hash, run_id_, interval_.value_or(0)},
                   present_spec(), simulation,
                   average_ != nullptr ? average_->moments() : std::vector<Moments>{}, copy_rows,
                   outside, folder_.progress_of(checkpoint_name));
}

RunSpec Checkpointer::present_spec() const {
  RunSpec spec = spec_;
  spec.record.triggers = triggers_;
  return spec;
}

RunSpec Checkpointer::spec_ending_at(const Simulation& simulation, uint64_t step) const {
  RunSpec spec = present_spec();
  spec.record.backend = to_string(simulation.backend());
  spec.record.steps_done = step;
  return spec;
}

}  // namespace tessera::host
