// The cells in the rows of a CPU's tile, as sources of Cells.
#pragma once

#include <cstring>

#include "tessera/lattice/cpu/row_kernels.hpp"
#include "tessera/lattice/engine/apply.hpp"

#if defined(__GNUC__) && !defined(__clang__)
#define TESSERA_INDEPENDENT _Pragma("GCC ivdep")
#else
#define TESSERA_INDEPENDENT
#endif

namespace tessera::lattice {

/// Beyond this radius, a cell's neighbours are fetched only when the rule asks for them.
inline constexpr int kLargestBlockRadius = 2;

template <class Rule>
struct TileSizes {
  static constexpr int kCount = kMostPlanes<Rule>;
  static constexpr bool kWide = kLargestRadius<Rule> > kLargestBlockRadius;
  /// Unrolled over more planes than this, the vector kernels take minutes to compile.
  static constexpr bool kTiled = kPlanes<Rule> <= 64 && kReach<Rule> <= 128;
  static constexpr int kWholeReach =
      kPlanes<Rule> <= 2 ? (kVolume<Rule> ? 6 : 16) : (kVolume<Rule> ? 4 : 8);
  static constexpr int kDepth = tessera::max(1, kWholeReach / kReach<Rule>);
  static constexpr int kGrain = kWide ? kConvolvedGrain : kTileGrain;
  /// The widest span: a level's rows fit the first-level cache, and all levels the second.
  static constexpr int kWidest =
      tessera::min(1024, round_up(tessera::max(kVolume<Rule> ? 288 : 1024 / kCount,
                                               OnCells<Rule> ? 16 * kDepth* kReach<Rule> : 64),
                                  tessera::max(kGrain, 2 * kTileGrain)));
  /// An odd number of cache lines, with room for reading and copying past either end.
  static constexpr int kPitch =
      kWidest + (divide_up(2 * kLargestRadius<Rule>, kTileGrain) | 1) * kTileGrain;
};

/// Fills in all but the kernels themselves.
template <class Rule>
void describe_rows(RowKernels& rows) {
  rows.measures_sources = kMeasuresSources<Rule>;
  rows.on_line = kOnLine<Rule>;
  rows.members = kMemberPlaces<State<Rule>>.member;
  rows.widest = TileSizes<Rule>::kWidest;
  rows.pitch = TileSizes<Rule>::kPitch;
  rows.grain = TileSizes<Rule>::kGrain;
}

template <int kPitch>
struct RowWords {
  const std::uint32_t* row;
  int word;

  TESSERA_RULE std::uint32_t operator[](int plane) const { return row[plane * kPitch + word]; }
  [[nodiscard]] TESSERA_RULE double double_at(int plane) const {
    using Shared [[gnu::may_alias]] = double;
    return reinterpret_cast<const Shared*>(row + plane * kPitch)[word];
  }
};

template <int kPitch, class Cell>
TESSERA_RULE void put_cell(std::uint32_t* row, int word, const Cell& cell) {
  if constexpr (kHasDoubles<Cell>) {
    for_each_index(EachMember<Cell>(), [&](auto index) {
      const auto value = member_of<decltype(index)::value>(cell);
      std::uint32_t* const plane = row + kPlaneOf<Cell, decltype(index)::value> * kPitch;
      if constexpr (sizeof value == 8) {
        using Shared [[gnu::may_alias]] = double;
        reinterpret_cast<Shared*>(plane)[word] = value;
      } else {
        plane[word] = std::bit_cast<std::uint32_t>(value);
      }
    });
  } else {
    const auto words = to_words(cell);
    TESSERA_UNROLL
    for (int plane = 0; plane < words.kCount; ++plane) row[plane * kPitch + word] = words[plane];
  }
}

template <class Rule, int kStage, bool kTurned>
class RowCells {
  static constexpr int kPitch = TileSizes<Rule>::kPitch;
  static constexpr int kDown = kRadiusY<Rule, kStage>;

 public:
  using Cell = StageInput<Rule, kStage>;
  static constexpr bool kWide = kRadius<Rule, kStage> > kLargestBlockRadius;

  struct Lazy {
    static constexpr int kRadius = lattice::kRadius<Rule, kStage>;
    const RowCells& rows;
    int word;

    [[nodiscard]] TESSERA_RULE Cell at(int dx, int dy, int dz = 0) const {
      if constexpr (kVolume<Rule>)
        return to_cell<Cell>(
            RowWords<kPitch>{rows.row(dz) + dy * kPitch * kCellPlanes<Cell>, word + dx});
      return to_cell<Cell>(
          RowWords<kPitch>{rows.row(kTurned ? dx : dy), word + (kTurned ? dy : dx)});
    }
  };

  TESSERA_RULE explicit RowCells(const RowJob& job) {
    constexpr int kStride = kVolume<Rule> ? 2 * kLargestRadius<Rule> + 1 : 1;
    TESSERA_UNROLL
    for (int slab = -kDown; slab <= kDown; ++slab) rows_[slab + kDown] = job.rows[slab * kStride];
  }

  [[nodiscard]] TESSERA_RULE const std::uint32_t* row(int slab) const {
    return rows_[slab + kDown];
  }

  /// Where the job's row lies, at this word.
  [[nodiscard]] TESSERA_RULE static Line line_at(const RowJob& job, int word) {
    return {kTurned ? static_cast<int>(job.places[word]) : job.place, kVolume<Rule> ? job.z : 0};
  }
  [[nodiscard]] TESSERA_RULE static int x_at(const RowJob& job, int word) {
    return kTurned ? job.place : static_cast<int>(job.places[word]);
  }

  [[nodiscard]] TESSERA_RULE auto around(int word) const {
    const Lazy cells{*this, word};
    if constexpr (kWide) {
      return cells;
    } else {
      return StageBlock<Rule, kStage>::of([&](auto... offset) __attribute__((always_inline)) {
        return cells.at(offset...);
      });
    }
  }

 private:
  const std::uint32_t* rows_[2 * kDown + 1];
};

template <int kPitch>
struct ConvolvedRow {
  alignas(64) float singles[Convolutions::kMost][kPitch];
  alignas(64) double doubles[Convolutions::kMost][kPitch];

  template <class Real>
  TESSERA_RULE Real* sums(int index) {
    if constexpr (sizeof(Real) == 4) {
      return singles[index];
    } else {
      return doubles[index];
    }
  }
};

template <class Rows, int kPitch>
struct ConvolvedCells : Rows::Lazy {
  const Convolutions& known;
  ConvolvedRow<kPitch>& results;

  template <class Real>
  TESSERA_RULE bool convolved(const Weights<Real>& weights, int plane, Real& sum) const {
    const int index = known.find(weights.taps.data(), plane);
    if (index >= 0) sum = results.template sums<Real>(index)[this->word];
    return index >= 0;
  }
};

/// Works out each convolution that it is asked for, for the whole row.
template <class Rows, int kPitch>
struct ConvolvingCells : Rows::Lazy {
  RowJob job;
  Convolutions& known;
  ConvolvedRow<kPitch>& results;

  template <class Real>
  TESSERA_RULE bool convolved(const Weights<Real>& weights, int plane, Real& /*sum*/) const {
    const int index = known.add(weights.taps.data(), plane);
    // A reach beyond the radius is reported, and must not be followed.
    if (index >= 0 && weights.reach <= Rows::Lazy::kRadius)
      convolve_row(job, plane * kPitch, weights, results.template sums<Real>(index));
    return true;
  }
};

}  // namespace tessera::lattice
