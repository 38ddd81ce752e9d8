// What each back end provides.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "design.hpp"
#include "population.hpp"
#include "tessera/model/simulation.hpp"

namespace epidemic {

class Stepper;

/// One run of several that take their steps together.
struct Leg {
  Stepper* stepper;
  Draws first;
  std::function<void(std::span<const StepRecord>)> take;  ///< may overlap that of other legs
};

/// The kernels of one back end, with the counts that they keep.
class Stepper {
 public:
  virtual ~Stepper() = default;
  /// It has the compartments and sources of the first one.
  virtual void set_rule(const Rule& rule) = 0;
  /// Counts all contacts afresh. The record holds the size of each compartment.
  virtual StepRecord recount() = 0;
  /// Takes some steps, at least one and at most `steps`, and tells what each did.
  virtual std::span<const StepRecord> advance(Draws first, std::uint64_t steps) = 0;
  /// Whether the other can be among the legs of `advance_together`.
  [[nodiscard]] virtual bool joins(const Stepper& /*other*/) const { return false; }
  /// As `advance`, for each leg.
  virtual void advance_together(std::span<const Leg> legs, std::uint64_t steps) {
    for (const Leg& leg : legs) leg.take(leg.stepper->advance(leg.first, steps));
  }
  virtual bool can_change() = 0;
  [[nodiscard]] virtual std::uint64_t bytes() const = 0;
};

// Vectorised, since in a sweep of small networks these passes take longer than the steps.
void seed_on_cpu(const tessera::Host& host, const SeedAtRandom& seeding);
std::uint64_t hash_on_cpu(const tessera::Host& host, Population population);

std::unique_ptr<tessera::Simulation> make_cpu_epidemic(const tessera::Setup& setup,
                                                       const Design& design);
std::unique_ptr<tessera::Simulation> make_cuda_epidemic(const tessera::Setup& setup,
                                                        const Design& design);

}  // namespace epidemic
