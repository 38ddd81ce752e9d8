// A convolution along one row of a tile, in the order of Weights::sum_of: first the sums of all
// columns at every distance, which is a product of matrices, and then the sums of those.
#include <algorithm>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "tessera/cpu/buffer.hpp"
#include "tessera/lattice/cpu/row_cells.hpp"

namespace tessera::lattice {
namespace {

template <class Real, cpu::Isa isa>
struct Reals {
  static constexpr int kLanes = cpu::lanes_of(isa) * 4 / sizeof(Real);
  // Typedefs, because GCC drops a dependent vector_size from an alias.
  typedef Real Vector __attribute__((vector_size(kLanes * sizeof(Real))));
  typedef Vector InMemory __attribute__((aligned(4), may_alias));
  Vector lanes;

  TESSERA_RULE void load(const Real* source) { lanes = *reinterpret_cast<const InMemory*>(source); }
  TESSERA_RULE void store(Real* target) const { *reinterpret_cast<InMemory*>(target) = lanes; }
};

template <class Real, cpu::Isa isa>
void add_product(Reals<Real, isa>& sums, Real weight, const Reals<Real, isa>& values) {
  Real results[Reals<Real, isa>::kLanes];
  for (int lane = 0; lane < sums.kLanes; ++lane)
    results[lane] = tessera::fma(weight, values.lanes[lane], sums.lanes[lane]);
  sums.load(results);
}

#ifdef __x86_64__
#define TESSERA_ADD_PRODUCT(target, isa, prefix, Real, suffix)                                   \
  target void add_product(Reals<Real, isa>& sums, Real weight, const Reals<Real, isa>& values) { \
    sums.lanes =                                                                                 \
        prefix##_fmadd_##suffix(prefix##_set1_##suffix(weight), values.lanes, sums.lanes);       \
  }
TESSERA_ADD_PRODUCT(TESSERA_TARGET_AVX2, cpu::Isa::avx2, _mm256, float, ps)
TESSERA_ADD_PRODUCT(TESSERA_TARGET_AVX2, cpu::Isa::avx2, _mm256, double, pd)
TESSERA_ADD_PRODUCT(TESSERA_TARGET_AVX512, cpu::Isa::avx512, _mm512, float, ps)
TESSERA_ADD_PRODUCT(TESSERA_TARGET_AVX512, cpu::Isa::avx512, _mm512, double, pd)
#endif

/// For each distance on one side, the sum of each column. Those before the span have a negative
/// index.
template <class Real>
struct Columns {
  Real* first;
  std::ptrdiff_t pitch;

  [[nodiscard]] TESSERA_RULE Real* at(int distance) const { return first + distance * pitch; }
};

template <class Real, cpu::Isa isa>
class RowConvolver {
  using Vector = Reals<Real, isa>;
  /// Their sums, the cells and a weight fill the 16 or 32 registers.
  static constexpr int kDistances = 6;
  static constexpr int kVectors = isa == cpu::Isa::avx512 ? 4 : 2;
  static constexpr int kCells = kVectors * Vector::kLanes;

 public:
  TESSERA_RULE RowConvolver(const RowJob& job, int first, const Weights<Real>& weights)
      : job_(job), first_(first), weights_(weights), last_(weights.spans.size() - 1) {}

  template <bool kMirrored>
  TESSERA_RULE void sum_columns(bool right, Columns<Real> columns) const {
    const int end = job_.span + last_;
    // The first and the last turn go over some cells again, so that all others are aligned.
    for (int x = -last_; x < end; x = (x + kCells) & -Vector::kLanes) {
      const int first = min(x, end - kCells);
      int distance = 0;
      for (; distance + kDistances / 2 <= last_; distance += kDistances)
        sum_some<kMirrored, kDistances>(first, distance, right, columns);
      if (distance <= last_) sum_some<kMirrored, kDistances / 2>(first, distance, right, columns);
    }
  }

  TESSERA_RULE void add_up(Columns<Real> left, Columns<Real> right, Real* sums) const {
    constexpr int kWide = 4;
    static_assert(kConvolvedGrain % (kWide * Vector::kLanes) == 0);
    for (int x = 0; x < job_.span; x += kWide * Vector::kLanes) {
      Vector sides[2][kWide] = {};
      Vector seen;
      for (int distance = last_; distance > 0; --distance) {
        each<2, kWide>([&](int side, int vector) {
          seen.load((side == 0 ? left.at(distance) - distance : right.at(distance) + distance) + x +
                    vector * Vector::kLanes);
          sides[side][vector].lanes += seen.lanes;
        });
      }
      each<1, kWide>([&](int /*side*/, int vector) {
        seen.load(left.at(0) + x + vector * Vector::kLanes);
        seen.lanes = sides[0][vector].lanes + sides[1][vector].lanes + seen.lanes;
        seen.store(sums + x + vector * Vector::kLanes);
      });
    }
  }

 private:
  /// With constant indices, or the compiler would keep the vectors in memory.
  template <int kOuter, int kInner, class Visit>
  TESSERA_RULE static void each(const Visit& visit) {
    for_each_index(std::make_index_sequence<kOuter * kInner>(),
                   [&](auto index) { visit(index / kInner, index % kInner); });
  }

  template <bool kMirrored, int kCount>
  TESSERA_RULE void sum_some(int x, int distance, bool right, Columns<Real> columns) const {
    static_assert(kCount <= Weights<Real>::kMostAtOnce);
    const auto span = weights_.spans.data()[distance];
    const Real* taps = weights_.taps.data() + weights_.place_of(span.first, right) + distance;
    const std::ptrdiff_t pitch = weights_.pitch();
    const std::ptrdiff_t word = first_ + x * static_cast<int>(sizeof(Real) / 4);
    Vector sums[kCount][kVectors] = {};
    for (std::ptrdiff_t dy = span.first - weights_.radius_y; dy < span.end - weights_.radius_y;
         ++dy, taps += pitch) {
      Vector seen[kVectors];
      each<kMirrored ? 2 : 1, kVectors>([&](int opposite, int vector) {
        Vector cells;
        cells.load(reinterpret_cast<const Real*>(job_.rows[opposite == 0 ? dy : -dy] + word) +
                   vector * Vector::kLanes);
        seen[vector].lanes = opposite == 0 ? cells.lanes : seen[vector].lanes + cells.lanes;
      });
      each<kCount, kVectors>(
          [&](int tap, int vector) { add_product(sums[tap][vector], taps[tap], seen[vector]); });
    }
    each<kCount, kVectors>([&](int tap, int vector) {
      sums[tap][vector].store(columns.at(distance + tap) + x + vector * Vector::kLanes);
    });
  }

  const RowJob job_;
  const int first_;
  const Weights<Real> weights_;
  const int last_;  ///< distance
};

}  // namespace

template <class Real>
void convolve_row(RowJob job, int first, Weights<Real> weights, Real* sums) {
  if (weights.spans.size() == 0) return std::fill(sums, sums + job.span, Real{0});
  thread_local cpu::Buffer<Real> room;
  const int margin = round_up(weights.spans.size(), kTileGrain);
  const int pitch = job.span + 2 * margin + kTileGrain;
  const std::size_t side = static_cast<std::size_t>(pitch) * weights.pitch();
  if (room.size() < 2 * side) room = cpu::Buffer<Real>(2 * side);
  const Columns<Real> left{room.data() + margin, pitch};
  const Columns<Real> right{left.first + (weights.mirrored_x ? 0 : side), pitch};
  cpu::dispatch(job.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
    const RowConvolver<Real, isa> row(job, first, weights);
    for (const bool is_right : {false, true}) {
      if (is_right && weights.mirrored_x) break;
      if (weights.mirrored_y) {
        row.template sum_columns<true>(is_right, is_right ? right : left);
      } else {
        row.template sum_columns<false>(is_right, is_right ? right : left);
      }
    }
    row.add_up(left, right, sums);
  });
}

template void convolve_row(RowJob, int, Weights<float>, float*);
template void convolve_row(RowJob, int, Weights<double>, double*);

}  // namespace tessera::lattice
