/* The state hash is the sum, modulo 2^64, of one term for each value of the logical state, so it
 * depends on no order or layout, and parts of a grid can add theirs up. */
#ifndef TESSERA_ABI_HASH_H
#define TESSERA_ABI_HASH_H

#include <stdint.h>

#ifdef __CUDACC__
#define TESSERA_ABI_INLINE static inline __host__ __device__
#else
#define TESSERA_ABI_INLINE static inline
#endif

/* The finaliser of SplitMix64. */
TESSERA_ABI_INLINE uint64_t tessera_hash_mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
  return bits ^ (bits >> 31);
}

/* `value` is an integer, or the bits of a float. */
TESSERA_ABI_INLINE uint64_t tessera_hash_term(uint64_t variable, uint64_t index, uint64_t value) {
  const uint64_t place = tessera_hash_mix(index + (variable + 1) * UINT64_C(0x9e3779b97f4a7c15));
  return tessera_hash_mix(place + value);
}

#endif
