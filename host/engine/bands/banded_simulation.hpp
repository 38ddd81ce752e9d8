#pragma once

#include "host/engine/bands/band_share.hpp"

namespace tessera::host {

/// An instance that holds no grid, on this rank's GPU and cores. It cannot be cancelled, because a
/// trip must not stop halfway.
[[nodiscard]] std::unique_ptr<Instance> make_banded_instance(const LoadedModel& model, Setup setup,
                                                             const Cluster* cluster);

/// A lattice in bands: passed through the back end in slices, split over ranks, or both.
/// It lives on rank 0, and the other ranks mirror it in follow_bands.
class BandedSimulation final : public Simulation {
 public:
  /// `instance` comes from make_banded_instance with the same setup.
  BandedSimulation(std::unique_ptr<Instance> instance, const Setup& setup,
                   const BandOptions& options);
  ~BandedSimulation() override;

  using Simulation::step;
  [[nodiscard]] Instance& instance() const override { return share_.instance(); }
  [[nodiscard]] uint64_t steps_done() const override { return steps_done_; }
  [[nodiscard]] uint64_t slices() const override { return share_.plan().slices; }
  [[nodiscard]] uint64_t ranks() const override;
  [[nodiscard]] bool is_resident() const { return share_.plan().resident; }
  StepOutcome step(uint64_t steps, std::vector<double>* series) override;
  [[nodiscard]] bool has_cheap_series() const override { return true; }
  /// A `reduce` cuts a trip short, and costs a pass over the grid of its own.
  [[nodiscard]] uint64_t dense_row_gap() const override { return 8 + 2 * share_.plan().depth; }
  [[nodiscard]] uint64_t efficient_steps() const override { return share_.plan().depth; }
  void render(const View& view, void* pixels) override;
  Observation reduce(bool with_arrays) override;
  uint64_t hash() override;
  void set_live(const Values& values) override;
  void write(const Patch& patch) override;
  void save(const ByteSink& sink) override;
  void load(const ByteSource& source, uint64_t steps_done) override;

 private:
  /// Tells the other ranks, and does this rank's part.
  void on_all_ranks(const Message& order, const std::function<void()>& own_part);
  void measure();
  void forget_sums();

  BandShare share_;
  Cluster* cluster_;
  const std::atomic<bool>* cancel_;
  uint64_t steps_done_ = 0;
  std::optional<bool> finished_;  ///< unknown once the rows or parameters are changed from outside
  bool measured_ = false;
};

/// What a rank other than 0 does from Job::bands until the leader's simulation ends.
void follow_bands(Cluster& cluster, MessageReader& job);

}  // namespace tessera::host
