#pragma once

#include <optional>

#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// A simulation whose instance holds the whole grid.
class WholeSimulation final : public Simulation {
 public:
  WholeSimulation(const LoadedModel& model, const Setup& setup);

  using Simulation::step;
  [[nodiscard]] Instance& instance() const override { return *instance_; }
  [[nodiscard]] uint64_t steps_done() const override { return steps_done_; }
  StepOutcome step(uint64_t steps, std::vector<double>* series) override;
  [[nodiscard]] bool has_cheap_series() const override { return series_ != nullptr; }
  [[nodiscard]] uint64_t efficient_steps() const override;
  void render(const View& view, void* pixels) override;
  Observation reduce(bool with_arrays) override;
  uint64_t hash() override;
  void write(const Patch& patch) override;
  void save(const ByteSink& sink) override;
  void load(const ByteSource& source, uint64_t steps_done) override;

  /// Takes the outcome of a call on the raw instance, such as a batch, that asked for `steps`.
  StepOutcome accept(uint64_t steps, tessera_status status, const tessera_outcome& outcome,
                     const tessera_error& error);

 private:
  StepOutcome advance(uint64_t steps, double* series);
  StepOutcome advance_singly(uint64_t steps, std::vector<double>& series);

  std::unique_ptr<Instance> instance_;
  const tessera_ext_series* series_;
  size_t scalar_count_;
  uint64_t steps_done_ = 0;
};

// The plain calls on an instance, which a banded simulation makes too.

[[nodiscard]] Observation reduce_instance(const Instance& instance, bool with_arrays);
/// None if the model provides no hash.
[[nodiscard]] std::optional<uint64_t> hash_instance(const Instance& instance);
/// An exception from the sink or the source comes through as it was thrown.
void save_instance(const Instance& instance, const ByteSink& sink);
void load_instance(const Instance& instance, const ByteSource& source);

}  // namespace tessera::host
