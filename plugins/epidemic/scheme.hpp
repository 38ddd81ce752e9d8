// Compartments and the transitions between them, read from text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/model/setup.hpp"

namespace epidemic {

inline constexpr std::size_t kMostCompartments = 63;
inline constexpr std::size_t kMostTransitions = 256;
inline constexpr std::string_view kVaccinated = "V";

struct Transition {
  std::uint8_t from = 0;
  std::uint8_t to = 0;
  std::optional<std::uint8_t> by;  ///< the neighbours that cause it; none if it is spontaneous
  double chance = 0;
};

struct Scheme {
  std::vector<std::string> compartments;  ///< in the order in which they are first named
  std::vector<Transition> transitions;    ///< sorted by names, so that the order written is lost
  std::uint8_t healthy = 0;               ///< where nodes start
  std::uint8_t seeded = 0;                ///< where those infected at the start do
  std::vector<std::string> rates;         ///< the names from which chances are taken

  /// Whether some transition happens `by` it.
  [[nodiscard]] bool infectious(std::size_t compartment) const;
  /// Whether a node that enters it has been infected.
  [[nodiscard]] bool infected(std::size_t compartment) const;
  /// Whether a node can come back to a compartment, so that a run need never finish.
  [[nodiscard]] bool has_cycle() const;
  /// The compartment V, which is added, with no exits, if there is none.
  std::uint8_t vaccinated();
  /// Whether only the chances differ.
  [[nodiscard]] bool same_shape(const Scheme& other) const;
  /// The compartments, as in "S, I, R".
  [[nodiscard]] std::string listed() const;
};

/// A letter, then letters, digits or underscores.
bool is_name(std::string_view word);

/// Reads `FROM -> TO [by SOURCE] CHANCE` and `RATE = NUMBER`, joined by semicolons or line ends.
/// The transitions stay in the order written, and `healthy` and `seeded` are not set.
Scheme parse_transitions(std::string_view source, const tessera::Values& values);

/// The choices of `scheme`; the last is "custom".
std::vector<std::string> scheme_names();

/// Transitions alone make the scheme custom.
bool is_custom(const tessera::Values& values);

/// From `scheme`, `transitions`, `start_in`, `seed_in` and the parameters that they name.
Scheme read_scheme(const tessera::Values& values);

/// The scheme under the default parameters, without its transitions.
Scheme default_scheme();

}  // namespace epidemic
