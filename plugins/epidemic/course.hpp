// The observables of `trace`, from the sizes of the compartments and the infections of each step.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "rule.hpp"

namespace epidemic {

/// For each compartment, the steps that a node which enters it will spend infectious, on average,
/// until it is infected no longer. Transitions with `by` are left out. It may be infinite.
std::array<double, kSlots> infectious_steps(const Rule& rule);

/// It is saved as it lies in memory.
class Course {
 public:
  /// After a step, and before `count`. `infections` are by the compartment that they led to.
  void infect(std::span<const std::uint32_t> infections, const std::array<double, kSlots>& steps);
  void count(const Rule& rule, std::span<const std::uint32_t> sizes, std::uint64_t step);
  /// Gives the end of what it wrote.
  double* write(double* row) const;

 private:
  std::uint64_t infectious_ = 0;
  std::uint64_t peak_ = 0;
  std::uint64_t peak_step_ = 0;
  std::uint64_t incidence_ = 0;
  std::uint64_t infections_ = 0;
  double reproduction_ = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace epidemic
