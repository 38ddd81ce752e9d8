// What the engine learns from a rule's type.
#pragma once

#include <concepts>

#include "tessera/lattice/engine/members.hpp"
#include "tessera/lattice/rule/features.hpp"

namespace tessera::lattice {

template <class Rule>
concept OnBitPlanes = requires {
  Rule::planes + 0;
};

template <class Rule>
concept OnCells = requires {
  typename Rule::Cell;
};

template <class Rule>
concept HasFeatures = std::same_as<decltype(&Rule::features), const Features*>;

template <class Rule>
constexpr Features features_of() {
  if constexpr (HasFeatures<Rule>) return Rule::features;
  return {};
}

template <class Rule>
inline constexpr bool kOnLine = features_of<Rule>().dimensions == 1;
template <class Rule>
inline constexpr bool kVolume = features_of<Rule>().dimensions == 3;
template <class Rule>
inline constexpr bool kHexagonal = features_of<Rule>().hexagonal;
template <class Rule>
inline constexpr bool kReadsTotals = features_of<Rule>().reads_totals;
template <class Rule>
inline constexpr bool kStaged = features_of<Rule>().stages.count > 0;
template <class Rule>
inline constexpr int kStages = kStaged<Rule> ? features_of<Rule>().stages.count : 1;

template <class Rule>
concept RadiusVaries = std::is_member_pointer_v<decltype(&Rule::radius)>;

/// A `radius` that is no constant is the model's own business, such as that of a cylinder.
template <class Rule>
constexpr int radius_of(int stage) {
  int radius = 1;
  if constexpr (kStaged<Rule>) {
    radius = features_of<Rule>().stages.radius[stage];
  } else if constexpr (!RadiusVaries<Rule>) {
    // Apart, since GCC refuses even to ask this of a member that is not static.
    constexpr bool kConstant = requires {
      typename std::integral_constant<int, int(Rule::radius)>;
    };
    if constexpr (kConstant) radius = tessera::max(static_cast<int>(Rule::radius), 1);
  }
  return radius;
}

/// The sum of the first stages' radii, or with `largest` the greatest.
template <class Rule>
constexpr int join_radii(int stages, bool largest) {
  int joined = 0;
  for (int stage = 0; stage < stages; ++stage) {
    const int radius = radius_of<Rule>(stage);
    joined = largest ? tessera::max(joined, radius) : joined + radius;
  }
  return joined;
}

template <class Rule, int kStage = 0>
inline constexpr int kRadius = radius_of<Rule>(kStage);
template <class Rule, int kStage = 0>
inline constexpr int kRadiusY = kOnLine<Rule> ? 0 : kRadius<Rule, kStage>;
template <class Rule, int kStage = 0>
inline constexpr int kRadiusZ = kVolume<Rule> ? kRadius<Rule, kStage> : 0;
template <class Rule>
inline constexpr int kLargestRadius = join_radii<Rule>(kStages<Rule>, true);
/// How far the first stages, by default all of a step, see.
template <class Rule, int kFirstStages = kStages<Rule>>
inline constexpr int kReach = join_radii<Rule>(kFirstStages, false);
template <class Rule>
using EachStage = std::make_index_sequence<kStages<Rule>>;

template <class Rule>
struct StateOf {
  using Type = typename Rule::Cell;
};
template <OnBitPlanes Rule>
struct StateOf<Rule> {
  using Type = Planes<std::uint32_t, Rule::planes>;
};

/// A cell, or 32 cells on bit planes.
template <class Rule>
using State = typename StateOf<Rule>::Type;

template <class Rule>
inline constexpr int kPlanes = kCellPlanes<State<Rule>>;

/// How many of a cell's first planes its neighbours can ask for.
template <class Cell>
inline constexpr int kSeenPlanes = kCellPlanes<Cell>;

/// A rule that the first SDK could not have taken has no figures to keep.
template <class Rule>
inline constexpr bool kPrecise = OnCells<Rule> && (HasFeatures<Rule> || kHasDoubles<State<Rule>>);

/// Whether `update_shortcut` may stand in for `update` while `shortcut()` is true.
template <class Rule>
concept HasShortcut = requires(const Rule& rule) {
  rule.shortcut();
};

template <class Rule, class Cell>
concept GivesBeyond = HasFeatures<Rule> && requires(const Rule& rule, Wall wall, Cell inside) {
  { rule.beyond(wall, inside) } -> std::same_as<Cell>;
};

template <class Rule>
concept Derives = HasFeatures<Rule> && OnCells<Rule> && requires {
  typename Rule::Derived;
};

}  // namespace tessera::lattice
