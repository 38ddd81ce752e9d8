// What the `update` of a rule on cells sees.
#pragma once

#include <type_traits>
#include <utility>

#include "tessera/lattice/engine/traits.hpp"
#include "tessera/lattice/rule/table.hpp"

namespace tessera::lattice {

template <class Rule>
struct Context {
  const Rule& rule;
  const Pass& pass;
  std::uint32_t& faults;
  bool meets_walls = true;
};

/// -1 if `measure` takes none of that name.
template <class Rule>
TESSERA_RULE int index_of_total(const Rule& rule, const char* name);

}  // namespace tessera::lattice

namespace tessera {

/// Where a function takes `value`, that is a member of Cell (`&Cell::u`) or a function of a cell.
/// In a rule with Features, a function that takes `auto` is given the `shifted` cells instead.
template <class Rule, class Source, bool kUpdating = true>
class Cells : public Site {
  static constexpr bool kOnLine = lattice::kOnLine<Rule>;
  static constexpr bool kHexagonal = lattice::kHexagonal<Rule>;
  static constexpr bool kVolume = lattice::kVolume<Rule>;

 public:
  using Cell = decltype(std::declval<const Source&>().at(0, 0));

  TESSERA_RULE Cells(const Site& site, const Source& source, const lattice::Context<Rule>& context)
      : Site(site), source_(source), context_(context) {}

  /// dx to the right, dy down and dz back. Further than the rule's `radius` (1 by default) stops
  /// the run.
  [[nodiscard]] TESSERA_RULE Cell at(int dx, int dy = 0, int dz = 0) const {
    constexpr int kAcross = Source::kRadius;
    constexpr int kDown = kOnLine ? 0 : kAcross;
    constexpr int kBack = kVolume ? kAcross : 0;
    dx += shift_x_;
    dy += shift_y_;
    dz += shift_z_;
    int excess = tessera::max(tessera::abs(dx) - kAcross, tessera::abs(dy) - kDown);
    if (dz != 0) excess = tessera::max(excess, tessera::abs(dz) - kBack);
    context_.faults |= lattice::reach_fault(excess);
    dx = tessera::clamp(dx, -kAcross, kAcross);
    dy = tessera::clamp(dy, -kDown, kDown);
    if constexpr (kVolume) {
      return source_.at(dx, dy, tessera::clamp(dz, -kBack, kBack));
    } else {
      return source_.at(dx, dy);
    }
  }
  [[nodiscard]] TESSERA_RULE Cell centre() const { return at(0, 0); }
  [[nodiscard]] TESSERA_RULE Cell north() const { return at(0, -1); }
  [[nodiscard]] TESSERA_RULE Cell south() const { return at(0, 1); }
  [[nodiscard]] TESSERA_RULE Cell west() const { return at(-1, 0); }
  [[nodiscard]] TESSERA_RULE Cell east() const { return at(1, 0); }
  [[nodiscard]] TESSERA_RULE Cell front() const requires kVolume { return at(0, 0, -1); }
  [[nodiscard]] TESSERA_RULE Cell back() const requires kVolume { return at(0, 0, 1); }

  // NOLINTNEXTLINE(google-explicit-constructor): a function of a cell can be given the cells
  TESSERA_RULE operator Cell() const requires lattice::HasFeatures<Rule> { return centre(); }

  /// All this as another cell sees it, for operators that nest. The radius must cover both moves.
  [[nodiscard]] TESSERA_RULE Cells shifted(int dx, int dy = 0, int dz = 0) const {
    Cells result = *this;
    result.move(dx, dy, dz);
    result.shift_x_ += dx;
    result.shift_y_ += dy;
    result.shift_z_ += dz;
    return result;
  }

  /// Over the four nearest neighbours in x and y. Truths add up as 0 and 1.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto sum4(Value value) const {
    static_assert(!kOnLine && !kHexagonal, "Tessera: sum4 and sum8 are for square lattices");
    return (read(value, 0, -1) + read(value, 0, 1)) + (read(value, -1, 0) + read(value, 1, 0));
  }

  /// Over all eight neighbours.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto sum8(Value value) const {
    return sum4(value) + corners(value);
  }

  /// On a hexagonal lattice, where odd rows lie half a cell to the right: the neighbour in one of
  /// six directions, clockwise from the east. Beyond a wall without flux it is the cell itself.
  [[nodiscard]] TESSERA_RULE Cell neighbour(int direction) const {
    return read_hexagon([](const Cell& cell) { return cell; }, direction);
  }

  /// Over the nearest neighbours of a hexagon or a cube.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto sum6(Value value) const {
    if constexpr (kVolume) {
      return sum4(value) + (read(value, 0, 0, -1) + read(value, 0, 0, 1));
    } else {
      return (read_hexagon(value, 0) + read_hexagon(value, 3)) +
             ((read_hexagon(value, 1) + read_hexagon(value, 4)) +
              (read_hexagon(value, 2) + read_hexagon(value, 5)));
    }
  }

  /// Over all the neighbours of a cube.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto sum26(Value value) const requires kVolume {
    return sum6(value) + edges(value) + (corners(value, -1) + corners(value, 1));
  }

  /// For a spacing of 1: three points on a line, five on a square lattice, seven on hexagons
  /// and in a volume.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto laplacian(Value value) const {
    const auto here = read(value, 0, 0);
    using Number = std::remove_const_t<decltype(here)>;
    if constexpr (kOnLine) {
      return (read(value, -1, 0) + read(value, 1, 0)) - 2 * here;
    } else if constexpr (kHexagonal) {
      static_assert(std::is_floating_point_v<Number>, "Tessera: this Laplacian is of reals");
      return (sum6(value) - 6 * here) * static_cast<Number>(2.0 / 3);
    } else if constexpr (kVolume && std::is_floating_point_v<Number>) {
      return tessera::fma(Number{-6}, here, sum6(value));
    } else if constexpr (kVolume) {
      return sum6(value) - 6 * here;
    } else if constexpr (std::is_same_v<Number, float>) {
      return tessera::fma(-4.0F, here, sum4(value));
    } else {
      return sum4(value) - 4 * here;
    }
  }

  /// Nine points, whose error is the same in all directions.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto laplacian9(Value value) const {
    using Real = decltype(read(value, 0, 0));
    static_assert(std::is_floating_point_v<Real>, "Tessera: this Laplacian is of reals");
    static_assert(!kVolume, "Tessera: in a volume, take laplacian27");
    return (4 * sum4(value) + corners(value) - 20 * read(value, 0, 0)) * static_cast<Real>(1.0 / 6);
  }

  /// The same in a volume.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto laplacian27(Value value) const requires kVolume {
    using Real = decltype(read(value, 0, 0));
    static_assert(std::is_floating_point_v<Real>, "Tessera: this Laplacian is of reals");
    return (14 * sum6(value) + 3 * edges(value) + (corners(value, -1) + corners(value, 1)) -
            128 * read(value, 0, 0)) *
           static_cast<Real>(1.0 / 30);
  }

  /// Central differences, for a spacing of 1. y runs downwards.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto d_dx(Value value) const {
    return (read(value, 1, 0) - read(value, -1, 0)) * 0.5F;
  }
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto d_dy(Value value) const {
    static_assert(!kOnLine && !kHexagonal, "Tessera: d_dy is for square lattices");
    return (read(value, 0, 1) - read(value, 0, -1)) * 0.5F;
  }

  template <class Value>
  [[nodiscard]] TESSERA_RULE auto d_dz(Value value) const requires kVolume {
    return (read(value, 0, 0, 1) - read(value, 0, 0, -1)) * 0.5F;
  }

  /// The sum of a member times the weights. The kernels share the work among cells if each makes
  /// the same calls.
  template <class Real, class Owner>
  [[nodiscard]] TESSERA_RULE Real convolve(Real Owner::*member,
                                           const lattice::Weights<Real>& weights) const {
    static_assert(lattice::HasFeatures<Rule> && !kHexagonal,
                  "Tessera: convolve is for a rule with `features`, and not for hexagons");
    const int shift = tessera::max(tessera::abs(shift_x_),
                                   tessera::max(tessera::abs(shift_y_), tessera::abs(shift_z_)));
    context_.faults |= lattice::reach_fault(weights.reach + shift - Source::kRadius);
    Real sum = 0;
    const Real Cell::*const of_cell = member;
    const int plane = lattice::plane_at<Cell>(std::bit_cast<std::ptrdiff_t>(of_cell));
    bool shared = false;
    if constexpr (requires { source_.convolved(weights, plane, sum); }) {
      shared = shift == 0 && source_.convolved(weights, plane, sum);
    }
    if (!shared) {
      sum = weights.sum_of([&](int dx, int dy) {
        const lattice::Line offset = kVolume ? weights.offset_of(dy) : dy;
        return at(dx, offset.y, offset.z).*member;
      });
    }
    return sum + Real{0};  // weights of zero, which a kernel may or may not skip, change -0 to 0
  }

  /// One of `measure`'s totals, of the state at the start of this step.
  [[nodiscard]] TESSERA_RULE double total(const char* name) const {
    static_assert(lattice::kReadsTotals<Rule> && kUpdating,
                  "Tessera: total() is for the update of a rule with `static constexpr "
                  "tessera::Features features{.reads_totals = true}`");
    const int index = lattice::index_of_total(context_.rule, name);
    context_.faults |= index < 0 ? lattice::kUnknownTotalFault : 0U;
    return context_.pass.totals[tessera::max(index, 0)];
  }

  /// Whether a `fixed` boundary holds this cell, so that the last stage's result is not used.
  [[nodiscard]] TESSERA_RULE bool is_fixed() const {
    const bool in_column = context_.pass.geometry.fixes_column(x);
    const bool in_row = context_.pass.geometry.fixes_row(y);
    const bool in_slice = kVolume && context_.pass.geometry.fixes_slice(z);
    return context_.meets_walls & (in_column | in_row | in_slice);
  }

  /// The read-only Rule::Ground that `prepare` gave this cell, or one nearby. Beyond the edge it
  /// is that of the opposite edge.
  [[nodiscard]] TESSERA_RULE const auto& ground(int dx = 0, int dy = 0, int dz = 0) const {
    const auto* all = static_cast<const typename Rule::Ground*>(context_.pass.ground);
    const int column = dx == 0 && shift_x_ == 0 ? x : wrap(x + dx, width);
    const int row = dy == 0 && shift_y_ == 0 ? y : wrap(y + dy, height);
    const int slice = dz == 0 && shift_z_ == 0 ? z : wrap(z + dz, depth);
    return all[static_cast<std::size_t>(slice * height + row) * width + column];
  }

  // For integrators.
  [[nodiscard]] TESSERA_RULE const Source& source() const { return source_; }
  template <class Other>
  [[nodiscard]] TESSERA_RULE Cells<Rule, Other> seeing(const Other& other, double later) const {
    Cells result = *this;
    result.wait(later);
    return {result, other, context_};
  }

 private:
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto read(Value value, int dx, int dy, int dz = 0) const {
    if constexpr (std::is_member_object_pointer_v<Value>) {
      const Cell cell = at(dx, dy, dz);
      return cell.*value;
    } else if constexpr (lattice::HasFeatures<Rule>) {
      return value(shifted(dx, dy, dz));
    } else {
      const Cell cell = at(dx, dy, dz);
      return value(cell);
    }
  }

  template <class Value>
  [[nodiscard]] TESSERA_RULE auto corners(Value value, int dz = 0) const {
    return (read(value, -1, -1, dz) + read(value, 1, 1, dz)) +
           (read(value, 1, -1, dz) + read(value, -1, 1, dz));
  }

  /// Over the twelve cubes that share only an edge with this one.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto edges(Value value) const {
    return corners(value) + (shifted(0, 0, -1).sum4(value) + shifted(0, 0, 1).sum4(value));
  }

  /// Both rows' candidates are read, so that each offset is a constant.
  template <class Value>
  [[nodiscard]] TESSERA_RULE auto read_hexagon(Value value, int direction) const {
    static_assert(kHexagonal,
                  "Tessera: six neighbours need `static constexpr tessera::Features "
                  "features{.hexagonal = true}`");
    const int dy = direction % 3 == 0 ? 0 : (direction < 3 ? 1 : -1);
    const int if_odd = direction == 3 ? -1 : (direction < 2 || direction == 5 ? 1 : 0);
    const int if_even = dy == 0 ? if_odd : if_odd - 1;
    const bool odd = (y & 1) != 0;
    const int column = x + (odd ? if_odd : if_even);
    const lattice::Sides& sides = context_.pass.geometry.sides;
    const auto blocks = [this](bool outside, Boundary side) {
      return context_.meets_walls & outside & (side == Boundary::no_flux);
    };
    const bool blocked = blocks(column < 0, sides.left) | blocks(column >= width, sides.right) |
                         blocks(y + dy < 0, sides.top) | blocks(y + dy >= height, sides.bottom);
    const auto own = read(value, 0, 0);
    const auto in_odd_row = read(value, if_odd, dy);
    const auto in_even_row = read(value, if_even, dy);
    return blocked ? own : (odd ? in_odd_row : in_even_row);
  }

  const Source& source_;
  lattice::Context<Rule> context_;
  int shift_x_ = 0;
  int shift_y_ = 0;
  int shift_z_ = 0;
};

}  // namespace tessera
