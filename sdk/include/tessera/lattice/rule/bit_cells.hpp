// What the `update` of a rule on bit planes sees. A "cell" here is many cells, indexed by plane.
#pragma once

#include "tessera/lattice/rule/planes.hpp"
#include "tessera/lattice/rule/site.hpp"

namespace tessera {

template <class Value>
struct Across {
  Value west;
  Value centre;
  Value east;
};

/// One bit of each of a cell's neighbours. Those that a rule does not use cost nothing.
template <class Bits>
struct Neighbours {
  Bits north_west, north, north_east, west, east, south_west, south, south_east;

  [[nodiscard]] TESSERA_RULE Bits any4() const { return north | south | west | east; }
  [[nodiscard]] TESSERA_RULE Bits any8() const {
    return any4() | north_west | north_east | south_west | south_east;
  }
  [[nodiscard]] TESSERA_RULE Planes<Bits, 3> count4() const {
    return count3(north, south, west) + Planes<Bits, 1>{east};
  }
  [[nodiscard]] TESSERA_RULE Planes<Bits, 4> count8() const {
    return (count3(north_west, north, north_east) + count3(south_west, south, south_east)) +
           Planes<Bits, 2>{west ^ east, west & east};
  }

 private:
  TESSERA_RULE static Planes<Bits, 2> count3(const Bits& a, const Bits& b, const Bits& c) {
    return {a ^ b ^ c, majority(a, b, c)};
  }
};

template <class Word, class Source>
class BitCells : public BitSites<Word> {
 public:
  using Bits = Word;

  /// Without `near_edge`, no word here may need more than its neighbours' nearest bits.
  TESSERA_RULE BitCells(const BitSites<Word>& sites, const Source& source,
                        const lattice::Geometry& geometry, bool near_edge)
      : BitSites<Word>(sites), source_(source), geometry_(geometry), near_edge_(near_edge) {}

  [[nodiscard]] TESSERA_RULE decltype(auto) centre() const { return source_.centre(); }

  /// The neighbours' `bit(cell)`.
  template <class Bit>
  [[nodiscard]] TESSERA_RULE Neighbours<Bits> neighbours(Bit bit) const {
    const auto rows = across([bit](const auto& north, const auto& middle, const auto& south) {
      return Planes<Bits, 3>{bit(north), bit(middle), bit(south)};
    });
    return {rows.west[0], rows.centre[0], rows.east[0],   rows.west[1],
            rows.east[1], rows.west[2],   rows.centre[2], rows.east[2]};
  }

  /// The Planes that `of_column(north, middle, south)` gives for this cell's column of three and
  /// for those beside it. Combining a column first leaves fewer bits to move sideways.
  template <class OfColumn>
  [[nodiscard]] TESSERA_RULE auto across(OfColumn of_column) const {
    using Column = decltype(source_.column(0, of_column));
    Across<Column> columns{source_.column(-1, of_column), source_.column(0, of_column),
                           source_.column(1, of_column)};
    if (!near_edge_) {
      TESSERA_UNROLL
      for (int plane = 0; plane < Column::kCount; ++plane) {
        columns.west[plane] = from_west(columns.centre[plane], columns.west[plane]);
        columns.east[plane] = from_east(columns.centre[plane], columns.east[plane]);
      }
      return columns;
    }
    const Column outside = of_column(Nothing{}, Nothing{}, Nothing{});
    const Bits closed_west(all_if(geometry_.sides.left == Boundary::closed));
    const Bits closed_east(all_if(geometry_.sides.right == Boundary::closed));
    const Bits wall(all_if(!geometry_.wraps_x()));
    TESSERA_UNROLL
    for (int plane = 0; plane < Column::kCount; ++plane) {
      const Bits& here = columns.centre[plane];
      const Bits beyond_west = select(closed_west, outside[plane], here);
      const Bits beyond_east = select(closed_east, outside[plane], here);
      // The last word of a row may be short, so the bits that cross the seam move further.
      const Bits west = from_west(here, columns.west[plane]);
      const Bits east = from_east(here, columns.east[plane]);
      const Bits seam_west = columns.west[plane] >> (geometry_.last_cells - 1);
      const Bits seam_east = columns.east[plane] << (geometry_.last_cells - 1);
      columns.west[plane] = select(left_edge(), select(wall, beyond_west, seam_west), west);
      columns.east[plane] = select(right_edge(), select(wall, beyond_east, seam_east), east);
    }
    return columns;
  }

  /// The cells in the grid's first column, and in its last.
  [[nodiscard]] TESSERA_RULE Bits left_edge() const {
    return mask_below(this->column(), 1U) & Bits(1U);
  }
  [[nodiscard]] TESSERA_RULE Bits right_edge() const {
    return ~mask_below(this->column(), static_cast<std::uint32_t>(geometry_.columns - 1)) &
           Bits(1U << (geometry_.last_cells - 1));
  }

 private:
  struct Nothing {
    TESSERA_RULE Bits operator[](int /*plane*/) const { return Bits(0U); }
  };

  TESSERA_RULE static Bits from_west(const Bits& here, const Bits& west) {
#ifdef __CUDA_ARCH__
    return __funnelshift_l(west, here, 1);
#else
    return here << 1 | west >> 31;
#endif
  }

  TESSERA_RULE static Bits from_east(const Bits& here, const Bits& east) {
#ifdef __CUDA_ARCH__
    return __funnelshift_r(here, east, 1);
#else
    return here >> 1 | east << 31;
#endif
  }

  const Source& source_;
  const lattice::Geometry& geometry_;
  bool near_edge_;
};

}  // namespace tessera
