// Partial sums: the totals of part of a grid, in integers, so that they merge in any order.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "tessera/portable.hpp"

namespace tessera::lattice {

inline constexpr int kMostTotals = 16;

// A partial sum is an array of 64-bit words: a hash, a word of faults, and up to four a total.
inline constexpr int kHashWord = 0;
inline constexpr int kFaultWord = 1;
inline constexpr int kFirstTotalWord = 2;
inline constexpr int kMostPartialWords = kFirstTotalWord + 4 * kMostTotals;

// The low bits of a word of faults say which totals met a term that was too large.
inline constexpr std::uint32_t kNanFault = 1U << 31;
inline constexpr std::uint32_t kUnknownTotalFault = 1U << 30;
inline constexpr int kFirstReachFault = kMostTotals;
inline constexpr int kReachFaultBits = 14;
inline constexpr std::uint32_t kReachFaults = ((1U << kReachFaultBits) - 1) << kFirstReachFault;

/// The fault of a read that goes this many cells beyond the radius, if any.
TESSERA_RULE std::uint32_t reach_fault(int excess) {
  const int bits = excess < 0 ? 0 : (excess < kReachFaultBits ? excess : kReachFaultBits);
  return ((1U << bits) - 1) << kFirstReachFault;
}

/// A fixed-point term is below 2^52, so this many can be added before the halves part.
inline constexpr int kMostTermsAtOnce = 2048;
inline constexpr int kTermBits = 52;
/// What rounding to fixed point dropped is added up with this many bits more.
inline constexpr int kDroppedBits = 20;

// A sum that is precise at any scale cuts each term at fixed multiples of kBinBits binary digits,
// and keeps the few bins from the largest term's down, as do Demmel and Nguyen (2013). No carry
// passes between bins, so it does not matter when a lower one is dropped. A word holds a bin's
// number above kBinSumBits, added to its signed sum; bins take turns at the words.
inline constexpr int kBinBits = 20;
inline constexpr int kBinSumBits = 56;

enum class TotalForm : std::uint8_t {
  count,          ///< one word
  whole,          ///< the sums of the terms' low and high halves, so that adding never carries
  fixed,          ///< the same, and then what rounding dropped
  binned_float,   ///< three bins
  binned_double,  ///< four
  int_key,        ///< an extreme, as a number that is larger for the better value
  float_key,
  double_key,
  histogram,  ///< no total: counts that follow the partial sum of a state that is only measured
};

struct TotalLabel {
  enum class Kind : std::uint8_t { sum, mean, tally, minimum, maximum, probe };
  const char* name = "";
  Kind kind = Kind::sum;
  TotalForm form = TotalForm::count;
  int fraction_bits = 0;
  int index = 0;  ///< among the totals
  int word = 0;   ///< its first in a partial sum, or among the histograms' counts
  int bins = 0;
  double low = 0;
  double high = 0;

  [[nodiscard]] TESSERA_RULE bool keyed() const { return form >= TotalForm::int_key; }
  [[nodiscard]] TESSERA_RULE bool binned() const {
    return form == TotalForm::binned_float || form == TotalForm::binned_double;
  }
  [[nodiscard]] TESSERA_RULE bool real() const {
    return form > TotalForm::whole && form != TotalForm::int_key;
  }
  [[nodiscard]] TESSERA_RULE int words() const {
    if (form == TotalForm::count || keyed()) return 1;
    return form == TotalForm::whole ? 2 : (form == TotalForm::binned_double ? 4 : 3);
  }
};

TESSERA_RULE int bin_in(std::uint64_t word) {
  return static_cast<int>((word + (std::uint64_t{1} << (kBinSumBits - 1))) >> kBinSumBits);
}
TESSERA_RULE std::uint64_t empty_bin(int bin) {
  return static_cast<std::uint64_t>(bin) << kBinSumBits;
}

enum class Merge { add, join, raise, bin };

TESSERA_RULE std::uint64_t merged(Merge merge, std::uint64_t a, std::uint64_t b) {
  if (merge == Merge::add) return a + b;
  if (merge == Merge::join) return a | b;
  if (merge == Merge::bin && bin_in(a) == bin_in(b)) return a + b - empty_bin(bin_in(b));
  if (merge == Merge::bin) return bin_in(a) > bin_in(b) ? a : b;
  return a > b ? a : b;
}

struct PartialFormat {
  int words = kFirstTotalWord;
  int bins = 0;  ///< of all histograms
  // A bit for each word, from the first total's on.
  std::uint64_t raised = 0;
  std::uint64_t binned = 0;

  /// Also of the histograms' counts, which follow the words.
  [[nodiscard]] TESSERA_RULE Merge merge_of(int word) const {
    if (word < kFirstTotalWord || word >= words)
      return word == kFaultWord ? Merge::join : Merge::add;
    if ((raised >> (word - kFirstTotalWord) & 1U) != 0) return Merge::raise;
    return (binned >> (word - kFirstTotalWord) & 1U) != 0 ? Merge::bin : Merge::add;
  }
};

/// `count` partial sums, each followed by the format's `bins` counts.
void merge_partials(std::uint64_t* into, const std::uint64_t* from, std::uint64_t count,
                    const PartialFormat& format);

template <class Real>
TESSERA_RULE Real two_to_the(int exponent) {
  if constexpr (sizeof(Real) == 4) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(127 + exponent) << 23);
  } else {
    return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52);
  }
}

/// Unsigned numbers in the same order as the reals or integers that they stand for.
TESSERA_RULE std::uint32_t ordered_key(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return bits ^ ((0U - (bits >> 31)) | 1U << 31);
}
TESSERA_RULE std::uint64_t ordered_key(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits ^ ((0U - (bits >> 63)) | std::uint64_t{1} << 63);
}
TESSERA_RULE std::uint32_t ordered_key(std::int32_t value) {
  return static_cast<std::uint32_t>(value) ^ 1U << 31;
}

TESSERA_RULE double value_of_key(const TotalLabel& label, std::uint64_t word) {
  const std::uint64_t key = label.kind == TotalLabel::Kind::minimum ? ~word : word;
  if (label.form == TotalForm::double_key)
    return std::bit_cast<double>(key >> 63 != 0 ? key ^ std::uint64_t{1} << 63 : ~key);
  constexpr std::uint32_t kSign = 1U << 31;
  const auto narrow = static_cast<std::uint32_t>(key);
  if (label.form == TotalForm::int_key) return static_cast<std::int32_t>(narrow ^ kSign);
  return std::bit_cast<float>((narrow & kSign) != 0 ? narrow ^ kSign : ~narrow);
}

TESSERA_RULE double value_of_bins(const TotalLabel& label, const std::uint64_t* words) {
  const int kept = label.words();
  int top = kept;  // bins are numbered from `kept` on, so that those below the first exist
  for (int word = 0; word < kept; ++word)
    top = bin_in(words[word]) > top ? bin_in(words[word]) : top;
  double sum = 0;
  for (int bin = top; bin > top - kept; --bin) {
    const std::uint64_t word = words[bin % kept];
    const auto share = static_cast<std::int64_t>(word - empty_bin(bin_in(word)));
    sum = sum * two_to_the<double>(kBinBits) + static_cast<double>(share);
  }
  const int bias = label.form == TotalForm::binned_float ? 127 : 1023;
  return sum * two_to_the<double>(-kBinBits * (kept - 1)) *
         two_to_the<double>(kBinBits * (top - kept) - bias + 1);
}

/// One total of a whole grid's partial sum; NaN if it met a term that was too large.
TESSERA_RULE double value_of(const TotalLabel& label, const std::uint64_t* partial, double cells) {
  if ((partial[kFaultWord] >> label.index & 1U) != 0)
    return std::numeric_limits<double>::quiet_NaN();
  const std::uint64_t* const words = partial + label.word;
  if (label.keyed()) return value_of_key(label, words[0]);
  double sum = 0;
  if (label.binned()) {
    sum = value_of_bins(label, words);
  } else {
    const auto low = static_cast<std::int64_t>(words[0]);
    const auto high = static_cast<std::int64_t>(label.form == TotalForm::count ? 0 : words[1]);
    sum =
        (static_cast<double>(high + (low >> 32)) * 0x1p32 + static_cast<double>(low & 0xFFFFFFFF)) *
        two_to_the<double>(-label.fraction_bits);
  }
  return label.kind == TotalLabel::Kind::mean ? sum / cells : sum;
}

}  // namespace tessera::lattice
