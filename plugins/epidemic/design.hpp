// What a run is made from, and the fields and observables that follow from it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "attributes.hpp"

namespace epidemic {

struct Design {
  tessera::network::Plan plan;
  Scheme scheme;
  Attributes attributes;
  bool trace = false;

  /// Whether the moves of each step must be looked at.
  [[nodiscard]] bool followed() const { return trace || !attributes.groups.empty(); }
};

enum class Column : std::uint8_t {
  state,
  infected_at,
  group,
  susceptibility,
  infectiousness,
  degree,
  infected_by,
  offspring
};

/// What each of the fields holds.
std::vector<Column> columns_of(const Design& design);
std::vector<tessera::Field> fields_of(const Design& design);
/// Throws if two would have the same name.
std::vector<tessera::Observable> observables_of(const Design& design);

/// Throws unless the value, which `what` gives to a node, is the number of a compartment.
void check_compartment(const Scheme& scheme, double value, const char* what, std::uint64_t node);

}  // namespace epidemic
