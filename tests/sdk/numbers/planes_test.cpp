#include "tessera/lattice/rule/planes.hpp"

#include <gtest/gtest.h>

#include <bit>

#include "tessera/lattice/rule/bit_cells.hpp"

namespace tessera {
namespace {

template <int N>
uint32_t first_cell_of(const Planes<uint32_t, N>& planes) {
  uint32_t number = 0;
  for (int digit = 0; digit < N; ++digit) number |= (planes[digit] & 1U) << digit;
  return number;
}

TEST(Planes, DoArithmeticOnEveryPairOfNumbers) {
  for (uint32_t a = 0; a < 16; ++a) {
    const auto first = digits_of<4>(a);
    EXPECT_EQ(nonzero(first), all_if(a != 0));
    for (uint32_t b = 0; b < 16; ++b) {
      EXPECT_EQ(less(first, digits_of<4>(b)), all_if(a < b));
      EXPECT_EQ(equal(first, digits_of<4>(b)), all_if(a == b));
      EXPECT_EQ(first_cell_of(first + digits_of<2>(b % 4)), a + b % 4);
      EXPECT_EQ(first_cell_of(counted(first, b % 2, b / 8)), (a + b % 2 - b / 8) % 16);
    }
  }
}

TEST(Neighbours, AreCountedInEveryArrangement) {
  constexpr uint32_t kSides = 0b01011010;
  for (uint32_t bits = 0; bits < 256; ++bits) {
    const auto at = [bits](int place) { return bits >> place & 1U; };
    const Neighbours<uint32_t> near{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
    EXPECT_EQ(near.any4(), (bits & kSides) != 0);
    EXPECT_EQ(near.any8(), bits != 0);
    EXPECT_EQ(first_cell_of(near.count4()), std::popcount(bits & kSides));
    EXPECT_EQ(first_cell_of(near.count8()), std::popcount(bits));
  }
}

}  // namespace
}  // namespace tessera
