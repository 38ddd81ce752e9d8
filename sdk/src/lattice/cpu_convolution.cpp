// A convolution along one row of a tile, with eight vectors of sums in registers.
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "tessera/lattice/cpu/row_kernels.hpp"

namespace tessera::lattice {
namespace {

template <class Real, cpu::Isa isa>
struct Reals {
  static constexpr int kLanes = cpu::lanes_of(isa) * 4 / sizeof(Real);
  // A typedef, because GCC drops a dependent vector_size from an alias.
  typedef Real Vector __attribute__((vector_size(kLanes * sizeof(Real))));
  Vector lanes;

  TESSERA_RULE void store(Real* target) const {
    typedef Vector Unaligned __attribute__((aligned(4)));
    *reinterpret_cast<Unaligned*>(target) = lanes;
  }
};

template <class Real, cpu::Isa isa>
void add_product(Reals<Real, isa>& sums, Real weight, const Real* values) {
  for (int lane = 0; lane < sums.kLanes; ++lane) {
    Real value = 0;
    std::memcpy(&value, values + lane, sizeof value);
    sums.lanes[lane] = tessera::fma(weight, value, sums.lanes[lane]);
  }
}

#ifdef __x86_64__
TESSERA_TARGET_AVX2 void add_product(Reals<float, cpu::Isa::avx2>& sums, float weight,
                                     const float* values) {
  sums.lanes = _mm256_fmadd_ps(_mm256_set1_ps(weight), _mm256_loadu_ps(values), sums.lanes);
}
TESSERA_TARGET_AVX2 void add_product(Reals<double, cpu::Isa::avx2>& sums, double weight,
                                     const double* values) {
  sums.lanes = _mm256_fmadd_pd(_mm256_set1_pd(weight), _mm256_loadu_pd(values), sums.lanes);
}
TESSERA_TARGET_AVX512 void add_product(Reals<float, cpu::Isa::avx512>& sums, float weight,
                                       const float* values) {
  sums.lanes = _mm512_fmadd_ps(_mm512_set1_ps(weight), _mm512_loadu_ps(values), sums.lanes);
}
TESSERA_TARGET_AVX512 void add_product(Reals<double, cpu::Isa::avx512>& sums, double weight,
                                       const double* values) {
  sums.lanes = _mm512_fmadd_pd(_mm512_set1_pd(weight), _mm512_loadu_pd(values), sums.lanes);
}
#endif

/// Each vector has a constant index from the start, or the compiler would keep them in memory.
template <class Sums, class Real, std::size_t... kVector>
TESSERA_RULE void convolve_cells(const RowJob& job, int first, const Weights<Real>& weights,
                                 int cell, Real* sums, std::index_sequence<kVector...> /*all*/) {
  Sums own[sizeof...(kVector)] = {};
  weights.for_each([&](int dx, int dy, Real weight) __attribute__((always_inline)) {
    const Real* const values = reinterpret_cast<const Real*>(job.rows[dy] + first) + cell + dx;
    (add_product(own[kVector], weight, values + kVector * Sums::kLanes), ...);
  });
  (own[kVector].store(sums + cell + kVector * Sums::kLanes), ...);
}

}  // namespace

template <class Real>
void convolve_row(RowJob job, int first, Weights<Real> weights, Real* sums) {
  cpu::dispatch(job.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
    using Sums = Reals<Real, isa>;
    constexpr int kVectors = tessera::min(8, kConvolvedGrain / Sums::kLanes);
    for (int cell = 0; cell < job.span; cell += kVectors * Sums::kLanes)
      convolve_cells<Sums>(job, first, weights, cell, sums, std::make_index_sequence<kVectors>());
  });
}

template void convolve_row(RowJob, int, Weights<float>, float*);
template void convolve_row(RowJob, int, Weights<double>, double*);

}  // namespace tessera::lattice
