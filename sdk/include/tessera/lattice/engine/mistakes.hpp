// Short compile errors for common mistakes in a rule. Nothing else is compiled until it is sound.
#pragma once

#include "tessera/lattice/engine/plain.hpp"
#include "tessera/lattice/rule/describe.hpp"
#include "tessera/lattice/rule/prepare.hpp"

namespace tessera::lattice {

using AnyBitCells = BitCells<std::uint32_t, GridBits>;

/// An integrator's equation describes itself.
template <class Rule>
struct DescribedOf {
  using Type = Rule;
};
template <HasFeatures Rule>
requires requires { typename Rule::IntegratedEquation; }
struct DescribedOf<Rule> {
  using Type = typename Rule::IntegratedEquation;
};
template <class Rule>
using Described = typename DescribedOf<Rule>::Type;

template <class Rule, int kStage = 0>
constexpr bool has_sound_stages() {
  constexpr bool kUpdates = requires(const Rule& rule, const AnyCells<Rule, kStage>& cells) {
    { rule.update(cells, Stage<kStage>()) } -> PlainCell;
  };
  static_assert(kUpdates,
                "Tessera: each stage k needs `TESSERA_RULE auto update(auto cells, "
                "tessera::Stage<k>) const`, returning a struct with members as Cell may have");
  static_assert(kRadius<Rule, kStage> >= 1, "Tessera: a stage's radius is at least 1");
  if constexpr (!kUpdates) {
    return false;
  } else if constexpr (kStage + 1 < kStages<Rule>) {
    return has_sound_stages<Rule, kStage + 1>();
  } else {
    constexpr bool kEnds = requires(const Rule& rule, const AnyCells<Rule, kStage>& cells) {
      { rule.update(cells, Stage<kStage>()) } -> std::same_as<typename Rule::Cell>;
    };
    static_assert(kEnds, "Tessera: the last stage returns a Cell");
    return kEnds;
  }
}

template <class Rule>
constexpr bool has_sound_update() {
  constexpr bool kNotStatic = requires {
    requires std::is_member_pointer_v<decltype(&Rule::features)> &&
        std::same_as<std::remove_const_t<decltype(Rule::features)>, Features>;
  };
  static_assert(!kNotStatic, "Tessera: write `static constexpr tessera::Features features{...}`");
  constexpr Features kAsked = features_of<Rule>();
  constexpr bool kShaped =
      kAsked.dimensions == 2 || ((kOnLine<Rule> || kVolume<Rule>)&&!kAsked.hexagonal);
  static_assert(kShaped, "Tessera: a lattice has 1 to 3 dimensions, and a hexagonal one 2");
  static_assert(kStages<Rule> <= kMostStages, "Tessera: a rule can have at most 8 stages");
  if constexpr (!kShaped || kStages < Rule >> kMostStages) {
    return false;
  } else if constexpr (kStaged<Rule>) {
    return has_sound_stages<Rule>();
  } else {
    constexpr bool kUpdates = requires(const Rule& rule, const AnyCells<Rule>& cells) {
      { rule.update(cells) } -> std::same_as<typename Rule::Cell>;
    };
    static_assert(kUpdates, "Tessera: the rule needs `TESSERA_RULE Cell update(auto cells) const`");
    return kUpdates;
  }
}

template <class Rule>
constexpr bool sound_on_cells() {
  using Cell = typename Rule::Cell;
  if constexpr (!PlainCell<Cell>) {
    static_assert(PlainCell<Cell>,
                  "Tessera: every member of Cell must be a float, a double, an int, an unsigned "
                  "or an enum (not bool or char), and Cell can have no constructor");
    return false;
  } else {
    constexpr bool kSmall = sizeof(Cell) <= 256;
    static_assert(kSmall, "Tessera: a Cell can have at most 64 members, or 32 doubles");
    constexpr bool kStarts = requires(const Rule& rule, const Site& site) {
      { rule.start(site) } -> std::same_as<Cell>;
    };
    static_assert(kStarts,
                  "Tessera: the rule needs `TESSERA_RULE Cell start(tessera::Site site) const`");
    if constexpr (Derives<Rule>) {
      constexpr bool kDerives = requires(const Rule& rule, const AnyCells<Rule, 0, false>& cells) {
        { rule.derive(cells) } -> std::same_as<typename Rule::Derived>;
      };
      static_assert(kDerives, "Tessera: write `TESSERA_RULE Derived derive(auto cells) const`");
      if (!kDerives) return false;
    }
    return kSmall && kStarts && has_sound_update<Rule>();
  }
}

template <class Rule>
constexpr bool sound_on_bit_planes() {
  constexpr bool kStarts = requires(const Rule& rule, const BitSites<std::uint32_t>& sites) {
    { rule.start(sites) } -> std::same_as<State<Rule>>;
  };
  static_assert(kStarts,
                "Tessera: the rule needs `TESSERA_RULE auto start(auto sites) const`, returning "
                "tessera::Planes with as many planes as `planes` says");
  constexpr bool kUpdates = requires(const Rule& rule, const AnyBitCells& cells) {
    { rule.update(cells) } -> std::same_as<State<Rule>>;
  };
  static_assert(kUpdates,
                "Tessera: the rule needs `TESSERA_RULE auto update(auto cells) const`, returning "
                "tessera::Planes with as many planes as `planes` says");
  static_assert(kRadius<Rule> == 1, "Tessera: a rule on bit planes has radius 1");
  static_assert(!HasFeatures<Rule>, "Tessera: `features` are for rules on cells");
  return kStarts && kUpdates && kRadius<Rule> == 1 && !HasFeatures<Rule>;
}

/// A name that both bases have is ambiguous. So this finds a member whatever its signature.
struct OptionalNames {
  int measure, configure, prepare, finished, fits, shortcut, update_shortcut, quiet;
};
template <class Rule>
struct BesideOptionalNames : Rule, OptionalNames {};

/// An optional member that cannot be called would otherwise be passed over in silence.
template <class Rule>
constexpr bool hooks_are_usable() {
  using Both = BesideOptionalNames<Rule>;
  constexpr bool kConfigures = requires { &Both::configure; }
  || requires(Rule & rule, const Host& host) { rule.configure(host); };
  static_assert(kConfigures, "Tessera: write `void configure(const tessera::Host& host)`");
  constexpr bool kPrepares = requires { &Both::prepare; }
  || requires(Rule & rule, Prepare & grid) { rule.prepare(grid); };
  static_assert(kPrepares, "Tessera: write `void prepare(tessera::Prepare& grid)`");
  constexpr bool kFinishes = requires { &Both::finished; }
  || requires(const Rule& rule, const Tally& totals) { rule.finished(totals); };
  static_assert(kFinishes, "Tessera: write `bool finished(const tessera::Tally& totals) const`");
  constexpr bool kFits = requires { &Both::fits; }
  || requires(const Rule& rule) { rule.fits(); };
  static_assert(kFits, "Tessera: write `bool fits() const`");
  constexpr bool kHasNoShortcut = requires { &Both::shortcut; };
  constexpr bool kHasNoSecondUpdate = requires { &Both::update_shortcut; };
  constexpr bool kShortcuts = kHasNoSecondUpdate ? kHasNoShortcut : HasShortcut<Rule>;
  static_assert(kShortcuts, "Tessera: `bool shortcut() const` and `update_shortcut` go together");
  if constexpr (OnCells<Rule> && !requires { &Both::quiet; }) {
    constexpr bool kQuiets = requires(const Rule& rule, const AnyCells<Rule>& cells) {
      rule.quiet(cells);
    };
    static_assert(kQuiets, "Tessera: write `TESSERA_RULE bool quiet(auto cells) const`");
  }
  return kConfigures && kPrepares && kFinishes && kFits && kShortcuts;
}

template <class Rule>
constexpr bool measure_is_usable() {
  if constexpr (requires { &BesideOptionalNames<Rule>::measure; }) {
    return true;
  } else {
    return MeasuresAlone<Rule> || MeasuresAround<Rule>;
  }
}

/// What lattice and network rules both need.
template <class Rule>
constexpr bool is_plain_rule() {
  constexpr bool kPlain =
      std::is_trivially_copyable_v<Rule> && std::is_default_constructible_v<Rule>;
  static_assert(kPlain,
                "Tessera: a rule is copied to the GPU, so its members must be plain data with "
                "defaults: no std::string, std::vector or virtual function");
  constexpr bool kSmall = sizeof(Rule) <= 3072;
  static_assert(kSmall,
                "Tessera: a rule can hold at most 3 KiB; keep per-cell data in a Ground, and a "
                "long array in a Table");
  constexpr bool kDescribes = requires(Describe<Described<Rule>> & model) {
    Rule::describe(model);
  };
  static_assert(kDescribes,
                "Tessera: the rule needs `static void describe(tessera::Describe<Rule>& model)`");
  return kPlain && kSmall && kDescribes;
}

template <class Rule>
constexpr bool sound() {
  constexpr bool kHasState = OnCells<Rule> != OnBitPlanes<Rule>;
  static_assert(kHasState,
                "Tessera: the rule needs either a `struct Cell` or `static constexpr int planes`");
  if constexpr (!(is_plain_rule<Rule>() && kHasState)) {
    return false;
  } else {
    constexpr bool kSteps = [] {
      if constexpr (OnCells<Rule>) {
        return sound_on_cells<Rule>();
      } else {
        return sound_on_bit_planes<Rule>();
      }
    }();
    if constexpr (kSteps) {
      static_assert(measure_is_usable<Rule>(),
                    "Tessera: write `TESSERA_RULE void measure(Cell cell, auto& totals) const`");
    }
    return kSteps && hooks_are_usable<Rule>();
  }
}

}  // namespace tessera::lattice
