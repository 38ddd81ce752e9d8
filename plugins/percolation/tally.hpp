// What is counted of a cluster, of a sample, and of many samples. All of it is held in integers,
// so the order of adding cannot matter.
#pragma once

#include <bit>
#include <cstdint>

#include "lattice.hpp"

namespace percolation {

__extension__ using Wide = unsigned __int128;

/// Each far side lies two bits above the near one that it faces.
enum Side : std::uint32_t {
  kTopSide = 1,
  kLeftSide = 2,
  kBottomSide = 4,
  kRightSide = 8,
  kFrontSide = 16,
  kBackSide = 64
};
inline constexpr std::uint32_t kNearSides = kTopSide | kLeftSide | kFrontSide;
enum Span : std::uint32_t {
  kSpansDown = kTopSide,
  kSpansRight = kLeftSide,
  kSpansBack = kFrontSide
};

TESSERA_RULE std::uint32_t sides_across(std::uint32_t axis) {
  if (axis == kAxisX) return kLeftSide | kRightSide;
  return axis == kAxisY ? kTopSide | kBottomSide : kFrontSide | kBackSide;
}

TESSERA_RULE std::uint32_t spans_of(std::uint32_t sides) { return sides & sides >> 2 & kNearSides; }

/// A cluster's weight is one word: its size, and above that the lattice's sides that it touches.
inline constexpr int kSidesShift = 56;
inline constexpr std::uint64_t kSizeMask = (std::uint64_t{1} << kSidesShift) - 1;

TESSERA_RULE std::uint64_t weight_of(std::uint64_t size, std::uint32_t sides) {
  return size | std::uint64_t{sides} << kSidesShift;
}
TESSERA_RULE std::uint64_t size_of(std::uint64_t weight) { return weight & kSizeMask; }
TESSERA_RULE std::uint32_t sides_of(std::uint64_t weight) { return weight >> kSidesShift & 127U; }

/// Bin k counts the clusters of 2^k to 2^(k+1) - 1 sites.
struct Histogram {
  static constexpr int kBins = std::bit_width(kMostSites);

  TESSERA_RULE static int bin_of(std::uint64_t size) {
#ifdef __CUDA_ARCH__
    return 63 - __clzll(static_cast<long long>(size));
#else
    return 63 - std::countl_zero(size);
#endif
  }

  void add(const Histogram& other) {
    for (int bin = 0; bin < kBins; ++bin) counts[bin] += other.counts[bin];
  }

  std::uint64_t counts[kBins] = {};
};

/// The clusters of one sample, or of a part of one.
struct Tally {
  std::uint64_t clusters = 0;
  std::uint64_t sites = 0;
  std::uint64_t squares_low = 0;  ///< the sum of squared sizes is low + high * 2^32
  std::uint64_t squares_high = 0;
  std::uint64_t largest = 0;
  std::uint64_t spans = 0;

  TESSERA_RULE void add(std::uint64_t size, std::uint32_t sides) {
    constexpr std::uint64_t kSmallSize = 1U << 24;  // the squares of all such fit in `low`
    clusters += 1;
    sites += size;
    largest = size > largest ? size : largest;
    spans |= spans_of(sides);
    if (size < kSmallSize) {
      squares_low += size * size;
    } else {
      squares_low += tessera::low_word(size * size);
      squares_high += static_cast<std::uint64_t>(Wide{size} * size >> 32);
    }
  }

  /// The sum of s^2 over the sum of s, without the largest cluster.
  [[nodiscard]] TESSERA_RULE double mean_size() const {
    if (sites == largest) return 0;
    const Wide squares = (Wide{squares_high} << 32) + squares_low - Wide{largest} * largest;
    const auto high = static_cast<double>(static_cast<std::uint64_t>(squares >> 64));
    const auto low = static_cast<double>(static_cast<std::uint64_t>(squares));
    return (high * 0x1p64 + low) / static_cast<double>(sites - largest);
  }
};

TESSERA_RULE void count_cluster(std::uint64_t weight, Tally& tally, Histogram& histogram) {
  tally.add(size_of(weight), sides_of(weight));
  ++histogram.counts[Histogram::bin_of(size_of(weight))];
}

/// Mean sizes are summed in fixed point, with as fine a unit as 64 bits allow on this lattice.
inline double mean_size_scale(const Lattice& lattice) {
  return static_cast<double>(std::uint64_t{1} << (63 - std::bit_width(lattice.sites())));
}

/// Sums over samples. A quantity has a sum and a sum of squares, each written in 32-bit digits that
/// lie in 64-bit words, lowest first. So words add up one by one, and carries can wait.
struct Sums {
  static constexpr int kSumDigits = 3;
  static constexpr int kSquareDigits = 5;
  enum Word {
    kSamples,
    kRight,
    kDown,
    kRightAndDown,
    kClusters,
    kLargest = kClusters + kSumDigits + kSquareDigits,
    kMeanSize = kLargest + kSumDigits + kSquareDigits,
    kFlatWords = kMeanSize + kSumDigits + kSquareDigits,  ///< the rest are 0 on a flat lattice
    kBack = kFlatWords,
    kPairsWithBack,  ///< back and right, plus back and down
    kAllThree,
    kWords
  };

  /// Good for 2^32 samples between carries.
  TESSERA_RULE void add(const Tally& sample, double scale) {
    const std::uint32_t right = (sample.spans & kSpansRight) != 0 ? 1 : 0;
    const std::uint32_t down = (sample.spans & kSpansDown) != 0 ? 1 : 0;
    const std::uint32_t back = (sample.spans & kSpansBack) != 0 ? 1 : 0;
    words[kSamples] += 1;
    words[kRight] += right;
    words[kDown] += down;
    words[kRightAndDown] += right * down;
    words[kBack] += back;
    words[kPairsWithBack] += back * (right + down);
    words[kAllThree] += back * right * down;
    add_value(kClusters, sample.clusters);
    add_value(kLargest, sample.largest);
    add_value(kMeanSize, static_cast<std::uint64_t>(sample.mean_size() * scale));
  }

  /// Also carries, after which equal sums have equal words.
  void add(const Sums& other) {
    for (int word = 0; word < kWords; ++word) words[word] += other.words[word];
    for (int quantity = kClusters; quantity < kFlatWords; quantity += kSumDigits + kSquareDigits) {
      carry(words + quantity, kSumDigits);
      carry(words + quantity + kSumDigits, kSquareDigits);
    }
  }

  std::uint64_t words[kWords] = {};

 private:
  TESSERA_RULE void add_value(int quantity, std::uint64_t value) {
    words[quantity] += tessera::low_word(value);
    words[quantity + 1] += tessera::high_word(value);
    const Wide square = Wide{value} * value;
    TESSERA_UNROLL
    for (int digit = 0; digit < 4; ++digit) {
      words[quantity + kSumDigits + digit] += static_cast<std::uint32_t>(square >> (32 * digit));
    }
  }

  static void carry(std::uint64_t* digits, int count) {
    for (int digit = 0; digit + 1 < count; ++digit) {
      digits[digit + 1] += tessera::high_word(digits[digit]);
      digits[digit] = tessera::low_word(digits[digit]);
    }
  }
};

}  // namespace percolation
