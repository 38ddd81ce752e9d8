// A slow epidemic, written from the model's definition. It shares only Philox with the plugin, and
// counts each node's contacts afresh at every step.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "tessera/random.hpp"

namespace tessera::test {

struct Contact {
  std::uint32_t from;
  double weight = 1;
};

/// For each node, those who can infect it.
using ContactLists = std::vector<std::vector<Contact>>;

struct ReferenceExit {
  int from;
  int to;
  int by;  ///< -1 for none
  double chance;
};

struct ReferenceEpidemic {
  ContactLists contacts;
  std::vector<ReferenceExit> exits;  ///< a compartment's, by the names of their ends and sources
  std::vector<int> infected_compartments;
  bool per_node = false;
  RandomKey key = random_key(1, 0);
  std::vector<int> state = std::vector<int>(contacts.size(), 0);
  std::vector<int> infected_at = std::vector<int>(contacts.size(), -1);
  std::vector<double> susceptibility = std::vector<double>(contacts.size(), 1);
  std::uint64_t steps = 0;

  void set(std::uint32_t node, int compartment) {
    state[node] = compartment;
    const auto& infected = infected_compartments;
    if (infected_at[node] < 0 && std::count(infected.begin(), infected.end(), compartment) > 0) {
      infected_at[node] = static_cast<int>(steps);
    }
  }

  void seed(double chance, int compartment) {
    for (std::uint32_t node = 0; node < state.size(); ++node) {
      if (block(node, 0).word[0] < std::round(chance * 0x1p32)) set(node, compartment);
    }
  }

  /// False, with no step taken, if nothing can change.
  bool step() {
    std::vector<int> next = state;
    bool can_change = false;
    for (std::uint32_t node = 0; node < state.size(); ++node) {
      double stays = 1;
      std::vector<double> hazards;
      for (const ReferenceExit& exit : exits) {
        const double misses = std::pow(1 - exit.chance, tries(node, exit));
        stays *= misses;
        hazards.push_back(-std::log(misses));
      }
      can_change = can_change || stays < 1;
      if (draw(node) < std::round((1 - stays) * 0x1p32)) next[node] = choose(node, hazards);
    }
    if (!can_change) return false;
    ++steps;
    for (std::uint32_t node = 0; node < state.size(); ++node) set(node, next[node]);
    return true;
  }

 private:
  [[nodiscard]] RandomBlock<std::uint32_t> block(std::uint32_t place, std::uint32_t purpose) const {
    return RandomSource<std::uint32_t>{key, place, 0, steps, purpose}.block(0);
  }

  [[nodiscard]] std::uint32_t draw(std::uint32_t node) const {
    const std::uint32_t leading = block(node / 16, 1).word[node % 16 / 4] >> (node % 4 * 8);
    return leading << 24 | block(node, 2).word[0] >> 8;
  }

  [[nodiscard]] double tries(std::uint32_t node, const ReferenceExit& exit) const {
    if (state[node] != exit.from) return 0;
    if (exit.by < 0) return 1;
    double total = 0;
    for (const Contact& contact : contacts[node])
      total += state[contact.from] == exit.by ? contact.weight : 0;
    return (per_node && total > 0 ? 1 : total) * susceptibility[node];
  }

  [[nodiscard]] int choose(std::uint32_t node, std::vector<double> hazards) const {
    const bool certain = std::count(hazards.begin(), hazards.end(), INFINITY) > 0;
    double total = 0;
    for (double& hazard : hazards) total = hazard = total + (certain ? std::isinf(hazard) : hazard);
    const double point = block(node, 2).word[1] * 0x1p-32 * total;
    return exits.at(std::upper_bound(hazards.begin(), hazards.end(), point) - hazards.begin()).to;
  }
};

}  // namespace tessera::test
