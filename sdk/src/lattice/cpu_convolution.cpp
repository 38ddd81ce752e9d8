// A convolution along one row of a tile. Each row that it reads is first dealt into four phases, by
// a cell's place modulo 4. A vector of one phase then serves four sums, where a vector of adjacent
// cells would serve one, and loading it would take longer than the product.
#include <algorithm>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "tessera/cpu/buffer.hpp"
#include "tessera/lattice/cpu/row_cells.hpp"

namespace tessera::lattice {
namespace {

constexpr int kPhases = 4;
template <int kNumber>
constexpr std::integral_constant<int, kNumber> kTurn;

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

/// Cell 4 i + k is at `first[k * pitch + i]`.
template <class Real>
struct Phases {
  Real* first;
  std::ptrdiff_t pitch;

  [[nodiscard]] TESSERA_RULE Real* at(unsigned cell) const {
    return first + cell % kPhases * pitch + cell / kPhases;
  }
};

/// Adds `count` products, in order, to kVectors vectors of each phase of the sums. Each vector has
/// a constant index, or the compiler would keep them in memory.
template <class Real, cpu::Isa isa, int kVectors>
TESSERA_RULE void add_products(Phases<Real> sums, Phases<Real> cells, const Real* weight,
                               int count) {
  using Vector = Reals<Real, isa>;
  Vector own[kPhases][kVectors] = {};
  Vector seen[kPhases][kVectors] = {};
  const auto each = [](const auto& visit) {
    for_each_index(std::make_index_sequence<kPhases * kVectors>(), [&](auto index) {
      visit(index / kVectors, index % kVectors, index % kVectors * Vector::kLanes);
    });
  };
  each([&](int phase, int vector, int lane) {
    own[phase][vector].load(sums.at(phase) + lane);
    if (phase < kPhases - 1) seen[phase][vector].load(cells.at(phase) + lane);
  });
  const Real* const end = weight + count;
  const auto take = [&](auto turn) {
    each([&](int phase, int vector, int lane) {
      Vector& values = seen[(turn + phase) % kPhases][vector];
      if (phase == kPhases - 1) values.load(cells.at(turn + phase) + lane);
      add_product(own[phase][vector], *weight, values);
    });
    return ++weight != end;
  };
  while (take(kTurn<0>) && take(kTurn<1>) && take(kTurn<2>) && take(kTurn<3>)) ++cells.first;
  each([&](int phase, int vector, int lane) { own[phase][vector].store(sums.at(phase) + lane); });
}

template <class Real>
TESSERA_RULE void deal(const Real* cells, int count, Phases<Real> phases) {
  using Shared [[gnu::may_alias]] = Real;
  const Shared* const source = cells;
  const int rounds = count / kPhases;
  TESSERA_INDEPENDENT
  for (std::ptrdiff_t round = 0; round < rounds; ++round) {
    TESSERA_UNROLL
    for (int phase = 0; phase < kPhases; ++phase)
      phases.first[phase * phases.pitch + round] = source[kPhases * round + phase];
  }
  for (int cell = rounds * kPhases; cell < count; ++cell) *phases.at(cell) = source[cell];
}

template <class Real, cpu::Isa isa>
TESSERA_RULE void convolve_phases(const RowJob& job, int first, const Weights<Real>& weights,
                                  Phases<Real> cells, Phases<Real> sums) {
  constexpr int kCells = kPhases * Reals<Real, isa>::kLanes;
  constexpr int kWide = isa == cpu::Isa::avx512 ? 3 : 2;
  static_assert(kConvolvedGrain % kCells == 0);
  for (int row = 0; row < weights.spans.size(); ++row) {
    const auto span = weights.spans.data()[row];
    const int count = span.end - span.first;
    if (count <= 0) continue;
    const auto* const source =
        reinterpret_cast<const Real*>(job.rows[row - weights.radius_y] + first);
    deal(source + span.first - weights.radius, job.span + count - 1, cells);
    const Real* const taps = weights.taps.data() + row * weights.pitch() + span.first;
    int cell = 0;
    for (; cell + kWide * kCells <= job.span; cell += kWide * kCells)
      add_products<Real, isa, kWide>({sums.at(cell), sums.pitch}, {cells.at(cell), cells.pitch},
                                     taps, count);
    for (; cell < job.span; cell += kCells)
      add_products<Real, isa, 1>({sums.at(cell), sums.pitch}, {cells.at(cell), cells.pitch}, taps,
                                 count);
  }
}

}  // namespace

template <class Real>
void convolve_row(RowJob job, int first, Weights<Real> weights, Real* sums) {
  thread_local cpu::Buffer<Real> room;
  const int pitch = round_up(job.span / kPhases + weights.radius + 1, kTileGrain);
  if (room.size() < 2U * kPhases * pitch) room = cpu::Buffer<Real>(2U * kPhases * pitch);
  const Phases<Real> dealt_sums{room.data(), pitch};
  const Phases<Real> cells{room.data() + kPhases * pitch, pitch};
  std::fill_n(dealt_sums.first, kPhases * pitch, Real{0});
  cpu::dispatch(job.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
    convolve_phases<Real, isa>(job, first, weights, cells, dealt_sums);
    TESSERA_INDEPENDENT
    for (std::ptrdiff_t round = 0; round < job.span / kPhases; ++round) {
      TESSERA_UNROLL
      for (int phase = 0; phase < kPhases; ++phase)
        sums[kPhases * round + phase] = dealt_sums.first[phase * dealt_sums.pitch + round];
    }
  });
}

template void convolve_row(RowJob, int, Weights<float>, float*);
template void convolve_row(RowJob, int, Weights<double>, double*);

}  // namespace tessera::lattice
