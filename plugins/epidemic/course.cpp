#include "course.hpp"

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace epidemic {
namespace {

bool is_infectious(const Rule& rule, std::size_t compartment) {
  return rule.source_of[compartment] != kNoSource && (rule.infected >> compartment & 1U) != 0;
}

/// The chance of each move out of a compartment, for a node without contacts. The last entry is for
/// all moves that end the infection.
std::vector<double> chances_alone(const Rule& rule, std::size_t from) {
  std::vector<double> hazards(rule.compartments + 1);
  std::vector<double> certain(hazards.size());
  for (std::uint32_t index = rule.first_exit[from]; index < rule.first_exit[from + 1]; ++index) {
    const Exit& exit = rule.exits[index];
    if (exit.source != kNoSource) continue;
    const std::size_t to = (rule.infected >> exit.to & 1U) != 0 ? exit.to : rule.compartments;
    hazards[to] += exit.hazard;
    certain[to] += exit.hazard > kLargestHazard ? 1 : 0;
  }
  const double total = std::accumulate(hazards.begin(), hazards.end(), 0.0);
  if (total == 0) return hazards;
  std::vector<double> shares = total > kLargestHazard ? certain : hazards;
  const double leaves = total < 1e-8 ? total : 1 - tessera::exp(-total);
  const double factor = leaves / std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share *= factor;
  return shares;
}

}  // namespace

// Takes the compartments out of the chain one by one, handing their moves to those that lead there.
std::array<double, kSlots> infectious_steps(const Rule& rule) {
  const std::size_t count = rule.compartments;
  std::vector<std::vector<double>> moves;
  std::array<double, kSlots> steps{};
  for (std::size_t from = 0; from < count; ++from) {
    moves.push_back(chances_alone(rule, from));
    steps[from] = is_infectious(rule, from) ? 1 : 0;
  }
  for (std::size_t gone = 0; gone < count; ++gone) {
    std::vector<double>& onward = moves[gone];
    onward[gone] = 0;
    const double leaves = std::accumulate(onward.begin(), onward.end(), 0.0);
    if (steps[gone] > 0) steps[gone] /= leaves;
    if (leaves == 0) {
      onward[count] = 1;
    } else {
      for (double& chance : onward) chance /= leaves;
    }
    for (std::size_t from = 0; from < count; ++from) {
      const double chance = std::exchange(moves[from][gone], 0);
      if (chance == 0) continue;
      steps[from] += chance * steps[gone];
      for (std::size_t to = 0; to <= count; ++to) moves[from][to] += chance * onward[to];
    }
  }
  return steps;
}

void Course::infect(std::span<const std::uint32_t> infections,
                    const std::array<double, kSlots>& steps) {
  incidence_ = 0;
  double steps_to_come = 0;
  for (std::size_t compartment = 0; compartment < infections.size(); ++compartment) {
    if (infections[compartment] == 0) continue;
    incidence_ += infections[compartment];
    steps_to_come += infections[compartment] * steps[compartment];
  }
  infections_ += incidence_;
  if (infectious_ > 0) reproduction_ = steps_to_come / static_cast<double>(infectious_);
}

void Course::count(const Rule& rule, std::span<const std::uint32_t> sizes, std::uint64_t step) {
  infectious_ = 0;
  for (std::size_t compartment = 0; compartment < sizes.size(); ++compartment)
    infectious_ += is_infectious(rule, compartment) ? sizes[compartment] : 0;
  if (infectious_ <= peak_) return;
  peak_ = infectious_;
  peak_step_ = step;
}

double* Course::write(double* row) const {
  for (const std::uint64_t value : {infectious_, peak_, peak_step_, incidence_, infections_})
    *row++ = static_cast<double>(value);
  *row = reproduction_;
  return row + 1;
}

}  // namespace epidemic
