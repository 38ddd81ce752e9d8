// Ready-made time steps over an equation's `rate`. Members that are no reals keep their values.
#pragma once

#include "tessera/lattice/rule/cells.hpp"

namespace tessera::lattice {

/// What one stage of a Runge-Kutta step hands to the next. Neighbours see only `now`.
template <class Cell, int kStage>
struct Trial {
  Cell now;
  Cell start;
  Cell rates;  ///< their weighted sum so far
};

template <class Cell, int kStage>
inline constexpr int kSeenPlanes<Trial<Cell, kStage>> = kCellPlanes<Cell>;

template <class Source>
struct TrialCells {
  static constexpr int kRadius = Source::kRadius;
  const Source& source;

  [[nodiscard]] TESSERA_RULE auto at(int dx, int dy) const { return source.at(dx, dy).now; }
  [[nodiscard]] TESSERA_RULE auto at(int dx, int dy, int dz) const {
    return source.at(dx, dy, dz).now;
  }

  template <class Real>
  TESSERA_RULE bool convolved(const Weights<Real>& weights, int plane, Real& sum) const {
    if constexpr (requires { source.convolved(weights, plane, sum); })
      return source.convolved(weights, plane, sum);
    return false;
  }
};

/// An explicit method in which each stage starts from the rate of the one before. A `Scheme` gives
/// each stage's time in steps, and its whole-number weight in a sum that is divided at the end.
template <class Equation, class Scheme>
struct Integrator : Equation {
  using Cell = typename Equation::Cell;
  using IntegratedEquation = Equation;

  static_assert(
      requires { Equation::dt + 0.0; },
      "Tessera: an integrator needs the equation to have a member `dt`");
  static_assert(!kStaged<Equation>, "Tessera: an integrator brings its own stages");

  static constexpr Features features = [] {
    Features result = features_of<Equation>();
    result.stages.count = Scheme::kStages;
    for (int& radius : result.stages.radius) radius = radius_of<Equation>(0);
    return result;
  }();

  // With a deduced result, nvcc would compile `rate` for the host, where it drops a pair of braces.
  template <int kStage>
  using After = std::conditional_t<kStage + 1 == Scheme::kStages, Cell, Trial<Cell, kStage + 1>>;

  template <int kStage>
  TESSERA_RULE After<kStage> update(auto cells, Stage<kStage> /*stage*/) const {
    const auto here = cells.centre();
    Cell start{};
    Cell rate{};
    Cell rates{};
    if constexpr (kStage == 0) {
      start = here;
      rates = rate = rate_of(cells);
    } else {
      const TrialCells<std::remove_cvref_t<decltype(cells.source())>> now{cells.source()};
      start = here.start;
      rate = rate_of(cells.seeing(now, Scheme::time(kStage) * this->dt));
      rates = plus(here.rates, Scheme::weight(kStage), rate);
    }
    if constexpr (kStage + 1 == Scheme::kStages) {
      return plus(start, this->dt * (1.0 / Scheme::kWeights), rates);
    } else {
      // A cell that a boundary holds must not move within the step either.
      const double lead = Scheme::time(kStage + 1) * this->dt;
      return Trial<Cell, kStage + 1>{plus(start, lead, rate, cells.is_fixed()), start, rates};
    }
  }

  TESSERA_RULE Cell beyond(const Wall& wall, const Cell& inside) const requires
      requires(const Equation& equation) {
    equation.beyond(wall, inside);
  }
  { return Equation::beyond(wall, inside); }

  template <int kStage>
  TESSERA_RULE Trial<Cell, kStage> beyond(const Wall& wall, Trial<Cell, kStage> inside) const {
    if constexpr (requires(const Equation& equation) { equation.beyond(wall, inside.now); })
      inside.now = Equation::beyond(wall.later(Scheme::time(kStage) * this->dt), inside.now);
    return inside;
  }

 private:
  template <class View>
  TESSERA_RULE Cell rate_of(const View& cells) const {
    constexpr bool kHasRate = requires(const Equation& equation) {
      { equation.rate(cells) } -> std::same_as<Cell>;
    };
    static_assert(kHasRate,
                  "Tessera: the equation needs `TESSERA_RULE Cell rate(auto cells) const`");
    if constexpr (kHasRate) return Equation::rate(cells);
    return {};
  }

  /// cell + factor * change, rounded once.
  TESSERA_RULE static Cell plus(const Cell& cell, double factor, const Cell& change,
                                bool stays = false) {
    return make_cell<Cell>([&](auto index) {
      const auto value = member_of<decltype(index)::value>(cell);
      using Value = std::remove_const_t<decltype(value)>;
      if constexpr (std::is_floating_point_v<Value>) {
        const auto step = static_cast<Value>(factor);
        return tessera::fma(stays ? Value{0} : step, member_of<decltype(index)::value>(change),
                            value);
      } else {
        return value;
      }
    });
  }
};

struct EulerScheme {
  static constexpr int kStages = 1;
  static constexpr int kWeights = 1;
};

struct HeunScheme {
  static constexpr int kStages = 2;
  static constexpr int kWeights = 2;
  TESSERA_RULE static constexpr double time(int stage) { return stage; }
  TESSERA_RULE static constexpr double weight(int /*stage*/) { return 1; }
};

struct RungeKutta4Scheme {
  static constexpr int kStages = 4;
  static constexpr int kWeights = 6;
  TESSERA_RULE static constexpr double time(int stage) { return stage == 3 ? 1 : 0.5; }
  TESSERA_RULE static constexpr double weight(int stage) { return stage == 3 ? 1 : 2; }
};

}  // namespace tessera::lattice
