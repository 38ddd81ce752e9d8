// All that the runs of one model file share.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "interpreter/interpreter.hpp"
#include "model/tuning.hpp"
#include "tessera/lattice/engine/plan.hpp"

namespace tessera::equations {

/// The values of the parameter `kernels`.
enum class KernelChoice : std::uint8_t { automatic, interpreted, compiled };

/// The environment's TESSERA_KERNELS overrules the parameter.
KernelChoice chosen_kernels(const Values& values);

class Definition {
 public:
  explicit Definition(Program read);

  /// For the run's instruction set or GPU.
  Tuning& tuning_for(const Setup& setup);

  const std::shared_ptr<const Program> program;
  const RuleLayout layout;
  const Interpreter interpreter;
  Description description;
  lattice::Plan plan;
  std::atomic<bool> has_warned = false;

 private:
  void describe_parameters();
  void describe_fields(const std::vector<Field>& fields, bool derived);
  void describe_grid();
  void describe_observables();
  template <class Real>
  void describe_weights(std::size_t kernel);
  void describe_benchmarks();
  [[nodiscard]] std::span<const double> coefficients_in(const void* rule) const;

  std::mutex making_;
  std::map<std::pair<tessera_backend, int>, std::unique_ptr<Tuning>> tunings_;
};

}  // namespace tessera::equations
