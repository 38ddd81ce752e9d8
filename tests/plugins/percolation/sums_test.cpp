// Sums at sizes that no test could run.
#include <gtest/gtest.h>

#include <cmath>

#include "plugins/percolation/statistics.hpp"

namespace percolation::test {
namespace {

TEST(PercolationSums, HoldTheSquaresOfTheLargestClusters) {
  constexpr std::uint64_t kThird = kMostSites / 3;
  Tally tally;
  for (const std::uint64_t size : {kThird, kThird - 1, kThird - 1}) tally.add(size, 0);
  EXPECT_DOUBLE_EQ(tally.mean_size(), kThird - 1);
}

TEST(PercolationSums, StayExactOverATrillionLargeSamples) {
  for (const std::uint32_t side : {16384U, 262144U}) {
    const Lattice lattice{side, side};
    const std::uint64_t half = lattice.sites() / 2;
    Sums sums;
    for (const std::uint64_t size : {half, half / 2}) {
      Tally tally;
      tally.add(size, kLeftSide | kRightSide);
      tally.add(size, 0);
      sums.add(tally, mean_size_scale(lattice));
    }
    for (int doubling = 1; doubling < 40; ++doubling) sums.add(Sums(sums));

    constexpr int kScalars = 17;
    ASSERT_EQ(scalar_count(lattice), kScalars);
    double scalars[kScalars];
    write_scalars(lattice, sums, scalars);
    const double mean = 0.75 * static_cast<double>(half);
    const double error = 0.25 * static_cast<double>(half) / std::sqrt(0x1p40 - 1);
    const double expected[kScalars] = {1, 0, 0, 0,    1,     0,    0,     0,     0.5,
                                       0, 2, 0, mean, error, mean, error, 0x1p40};
    for (int index = 0; index < kScalars; ++index) {
      EXPECT_DOUBLE_EQ(scalars[index], expected[index]) << observables(lattice)[index].name;
    }
  }
}

}  // namespace
}  // namespace percolation::test
