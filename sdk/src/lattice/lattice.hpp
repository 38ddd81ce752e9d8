// What a lattice instance is, wherever its rows are kept: the rule, its start, and the clock.
#pragma once

#include <memory>

#include "src/lattice/bursts.hpp"
#include "src/lattice/fields.hpp"
#include "src/lattice/grid.hpp"
#include "src/lattice/start.hpp"
#include "src/lattice/tables.hpp"
#include "src/model/clocked.hpp"

namespace tessera::lattice {

class Lattice : public Simulation, public Clocked {
 public:
  Outputs outputs() override;
  void set_live(const Values& values) override;
  void go_on_from(std::uint64_t step, double time) override;
  [[nodiscard]] std::string kernels_in_use() const override { return rule_->kernels_in_use(); }

 protected:
  Lattice(const RuleType& type, std::unique_ptr<AnyRule> rule, Setup& setup);

  [[nodiscard]] const Geometry& geometry() const { return start_.geometry(); }
  [[nodiscard]] const Kernels& kernels() const;
  /// For rows in main memory.
  [[nodiscard]] Pass host_pass() const;
  [[nodiscard]] Grid make_grid() const;
  [[nodiscard]] bool finished() const { return rule_->finished(tally_); }
  /// A trip of no steps.
  [[nodiscard]] Grid::Trip at_rest() const;
  [[nodiscard]] Grid::Trip next_trip(std::uint64_t steps, bool every_step) const;

  /// `arrays` may be null.
  void observe(double* scalars, double* arrays = nullptr) const;
  [[nodiscard]] bool knows_histograms() const {
    return type_.plan->format.bins == 0 || measured_at_ == tally_.step();
  }
  /// Whether a measurement might now show that rounding spoils a total. It seldom says so.
  [[nodiscard]] bool doubts_rounding() const;
  /// Takes the whole grid's partial sum as it is, with its histograms.
  void take_measured(const std::uint64_t* partial);
  /// Moves the clock on over these steps' partial sums, up to the step that finishes the run.
  Outcome take(const Partials& partials, std::uint64_t steps, double* series);
  void draw(Queue& queue, const Pass& pass, const tessera_view& view, void* pixels) const;

  void save_clock(const StateStream& stream) const;
  void load_clock(const StateStream& stream);

  const RuleType& type_;
  const Setup& setup_;
  /// On a GPU, holds the ground and the tables for all of the instance's grids.
  std::unique_ptr<Queue> shared_queue_;
  std::unique_ptr<AnyRule> rule_;
  Tables tables_;
  Start start_;
  Tally tally_;

 private:
  void set_clock(const Clock& clock);
  void check_histograms(const AnyRule& rule) const;

  std::shared_ptr<void> device_ground_;
  std::vector<Bursts> bursts_;
  std::vector<std::uint64_t> last_partial_;  ///< as it was measured, or for `update` to read
  std::uint64_t measured_at_ = 0;
  std::uint32_t warned_totals_ = 0;
};

std::unique_ptr<Simulation> make_whole_lattice(const RuleType& type, std::unique_ptr<AnyRule> rule,
                                               Setup& setup);
std::unique_ptr<Simulation> make_banded_lattice(const RuleType& type, std::unique_ptr<AnyRule> rule,
                                                Setup& setup);

}  // namespace tessera::lattice
