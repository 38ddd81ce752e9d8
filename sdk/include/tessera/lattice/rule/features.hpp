// What a rule declares to go beyond one stage on a square lattice. Since it takes a type of ours,
// no rule can do so by accident.
#pragma once

#include <initializer_list>

#include "tessera/lattice/rule/site.hpp"

namespace tessera::lattice {

inline constexpr int kMostStages = 8;

/// The radius of each stage, in order.
struct StageRadii {
  int count = 0;
  int radius[kMostStages] = {};

  constexpr StageRadii() = default;
  constexpr StageRadii(std::initializer_list<int> radii) {
    for (const int each : radii) {
      if (count < kMostStages) radius[count] = each;
      ++count;
    }
  }
};

/// As `static constexpr tessera::Features features{...}`.
struct Features {
  int dimensions = 2;  ///< 1, 2 or 3
  bool hexagonal = false;
  StageRadii stages = {};     ///< none: the rule has one plain `update`
  bool reads_totals = false;  ///< `update` may call `cells.total(name)`
};

/// Tells the overloads of `update` apart.
template <int kIndex>
struct Stage {
  static constexpr int index = kIndex;
};

/// What a rule's `beyond` is told of a cell outside the grid. Its place is that of its mirror
/// image.
class Wall : public Site {
 public:
  TESSERA_RULE Wall(const Site& inside, Side which, int cells_out)
      : Site(inside), side(which), distance(cells_out) {}

  Side side;
  int distance;  ///< 1 for the cell next to the wall

  /// What makes the value on the wall, half a cell beyond the last centre, `on_wall`.
  template <class Real>
  [[nodiscard]] TESSERA_RULE Real value(Real inside, std::type_identity_t<Real> on_wall) const {
    return 2 * on_wall - inside;
  }

  /// What makes the value rise by `outwards` for each cell's width across the wall.
  template <class Real>
  [[nodiscard]] TESSERA_RULE Real gradient(Real inside, std::type_identity_t<Real> outwards) const {
    return inside + static_cast<Real>(2 * distance - 1) * outwards;
  }

  /// For integrators.
  [[nodiscard]] TESSERA_RULE Wall later(double duration) const {
    Wall result = *this;
    result.wait(duration);
    return result;
  }
};

}  // namespace tessera::lattice
