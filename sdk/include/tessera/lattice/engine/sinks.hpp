// What becomes of the terms that `measure` gives: each lane gathers its own, and flushes them into
// a partial sum.
#pragma once

#include "tessera/lattice/rule/totals.hpp"

namespace tessera::lattice {

/// One lane's running totals. Once `measure` is inlined, only the slots that it uses remain.
template <class Word>
struct Accumulator {
  Word narrow[kMostTotals];  ///< a count, a key, or the size_of the largest real term
  std::uint64_t wide[kMostTotals];
  std::uint32_t parts[kMostTotals][4];
  int top_bin[kMostTotals];
  std::uint32_t faults;

  TESSERA_RULE void clear() {
    TESSERA_UNROLL
    for (int total = 0; total < kMostTotals; ++total) {
      narrow[total] = Word(0U);
      if constexpr (std::is_integral_v<Word>) {
        wide[total] = 0;
        parts[total][0] = parts[total][1] = parts[total][2] = parts[total][3] = 0;
        top_bin[total] = 0;
      }
    }
    faults = 0;
  }
};

/// The leading bits of a real, without its sign. They are ordered, with NaN above all.
TESSERA_RULE std::uint32_t size_of(float value) {
  return std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU;
}
TESSERA_RULE std::uint32_t size_of(double value) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value) >> 32) & 0x7FFFFFFFU;
}

template <class Real>
TESSERA_RULE std::uint32_t larger_size(std::uint32_t size, Real value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (sizeof(Real) == 4) {
    float larger;  // one instruction, where the integers take two
    asm("max.NaN.ftz.f32 %0, %1, %2;"
        : "=f"(larger)
        : "f"(__uint_as_float(size)), "f"(fabsf(value)));
    return __float_as_uint(larger);
  }
#endif
  return tessera::max(size, size_of(value));
}

/// The nearest integer, for sizes below 2^52.
TESSERA_RULE std::int64_t nearest_integer(float value) {
#ifdef __CUDA_ARCH__
  return __float2ll_rn(value);
#else
  // Unlike a conversion, this vectorises on every processor.
  const double sum = static_cast<double>(tessera::abs(value)) + 0x1p52;
  const auto size = std::bit_cast<std::int64_t>(sum) - std::bit_cast<std::int64_t>(0x1p52);
  const std::int64_t sign = std::bit_cast<std::int32_t>(value) >> 31;
  return (size ^ sign) - sign;
#endif
}

/// Takes the nearest multiple of 2^unit off `rest`, and gives how many units that is: below 2^22.
template <class Real>
TESSERA_RULE std::uint32_t cut_off(Real& rest, int unit) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  const Real rounder = Real(1.5) * two_to_the<Real>(std::numeric_limits<Real>::digits - 1 + unit);
  const Real rounded = rest + rounder;
  rest -= rounded - rounder;
  return static_cast<std::uint32_t>(std::bit_cast<Bits>(rounded) - std::bit_cast<Bits>(rounder));
}

template <class Real>
struct Bins {
  static constexpr int kKept = sizeof(Real) == 4 ? 3 : 4;
  static constexpr int kBias = sizeof(Real) == 4 ? 127 : 1023;
  static constexpr int kExponentShift = sizeof(Real) == 4 ? 23 : 20;
  static constexpr std::uint32_t kInfinite = (2U * kBias + 1) << kExponentShift;

  TESSERA_RULE static int top_for(std::uint32_t size) {
    return static_cast<int>((size >> kExponentShift) / kBinBits);
  }

  TESSERA_RULE static void raise(std::uint32_t (&parts)[4], int& top, int new_top) {
    TESSERA_NO_UNROLL
    for (int moves = tessera::min(new_top - top, kKept); moves > 0; --moves) {
      if constexpr (kKept > 3) parts[3] = parts[2];
      parts[2] = parts[1];
      parts[1] = parts[0];
      parts[0] = 0;
    }
    top = new_top;
  }

  TESSERA_RULE static void add(std::uint32_t (&parts)[4], int top, Real value) {
    Real rest = value * two_to_the<Real>(kBias - 1 - kBinBits * top);
    TESSERA_UNROLL
    for (int part = 0; part < kKept; ++part) parts[part] += cut_off(rest, -kBinBits * part);
  }
};

/// A sink takes the terms that it has a use for, and leaves the others to this.
template <class Word>
struct Sink {
  Accumulator<Word>& totals;
  bool record;

  [[nodiscard]] TESSERA_RULE bool wants(const TotalLabel& label) const {
    return record || label.kind == TotalLabel::Kind::tally;
  }
  template <class Term>
  TESSERA_RULE void take(const TotalLabel& /*label*/, const Term& /*term*/) const {}
};

/// Binned terms go through this first, and then MakeRoom is run once, before any is gathered.
struct NoteSizes : Sink<std::uint32_t> {
  using Sink::take;

  template <class Real>
  TESSERA_RULE void take(const TotalLabel& label, const BinnedTerm<Real>& term) const {
    totals.narrow[label.index] = larger_size(totals.narrow[label.index], term.value);
  }
};

struct MakeRoom : Sink<std::uint32_t> {
  using Sink::take;

  template <class Real>
  TESSERA_RULE void take(const TotalLabel& label, const BinnedTerm<Real>& /*term*/) const {
    const int total = label.index;
    const int top = Bins<Real>::top_for(totals.narrow[total]);
    if (top != totals.top_bin[total])
      Bins<Real>::raise(totals.parts[total], totals.top_bin[total], top);
  }
};

/// Adds a cell to an Accumulator.
template <class Word>
struct Gather : Sink<Word> {
  using Sink<Word>::totals;
  using Sink<Word>::take;
  std::uint32_t weight = 1;  ///< of counts

  TESSERA_RULE void take(const TotalLabel& label, const CountTerm<Word>& term) const {
    if constexpr (std::is_integral_v<Word>) {
      // On a GPU, multiplying spares the busy logic unit.
      totals.narrow[label.index] += term.count * weight;
    } else {
      totals.narrow[label.index] += term.count;
    }
  }
  TESSERA_RULE void take(const TotalLabel& label, const WholeTerm& term) const {
    totals.wide[label.index] += static_cast<std::uint64_t>(term.value);
  }
  TESSERA_RULE void take(const TotalLabel& label, const FixedTerm& term) const {
    const float scaled = term.value * two_to_the<float>(label.fraction_bits);
    totals.wide[label.index] += static_cast<std::uint64_t>(nearest_integer(scaled));
    totals.narrow[label.index] = larger_size(totals.narrow[label.index], scaled);
  }
  template <class Real>
  TESSERA_RULE void take(const TotalLabel& label, const BinnedTerm<Real>& term) const {
    Bins<Real>::add(totals.parts[label.index], totals.top_bin[label.index], term.value);
  }
  TESSERA_RULE void take(const TotalLabel& label, const KeyTerm<std::uint32_t>& term) const {
    totals.narrow[label.index] = tessera::max(totals.narrow[label.index], term.key);
  }
  TESSERA_RULE void take(const TotalLabel& label, const KeyTerm<std::uint64_t>& term) const {
    totals.wide[label.index] = tessera::max(totals.wide[label.index], term.key);
  }
};

/// Leaves a cell out without a branch: no total is changed by a term of zero.
template <class AnySink>
struct OnlyIf {
  AnySink sink;
  bool counts;

  [[nodiscard]] TESSERA_RULE bool wants(const TotalLabel& label) const { return sink.wants(label); }
  template <class Term>
  TESSERA_RULE void take(const TotalLabel& label, const Term& term) const {
    const auto& [value] = term;
    sink.take(label, Term{counts ? value : 0});
  }
};

/// For a state that is only measured: also notes what rounding drops, and fills the histograms.
struct GatherAll : Gather<std::uint32_t> {
  using Gather::take;
  std::uint64_t* counts;

  TESSERA_RULE void take(const TotalLabel& label, const FixedTerm& term) const {
    Gather::take(label, term);
    const float scaled = term.value * two_to_the<float>(label.fraction_bits);
    const float size = tessera::abs(scaled) < 0x1p23F ? tessera::abs(scaled) : 0;
    const float dropped = (size - ((size + 0x1p23F) - 0x1p23F)) * two_to_the<float>(kDroppedBits);
    // Rounded away from zero, so that no term is too small to be noticed.
    auto units = static_cast<std::int32_t>(dropped);
    units += (dropped > static_cast<float>(units)) - (dropped < static_cast<float>(units));
    totals.parts[label.index][0] += static_cast<std::uint32_t>(scaled < 0 ? -units : units);
  }

  TESSERA_RULE void take(const TotalLabel& label, const HistogramTerm& term) const {
    if (counts == nullptr || !(term.value >= label.low && term.value <= label.high)) return;
    const double place = (term.value - label.low) * label.bins / (label.high - label.low);
    const int bin = label.word + tessera::min(static_cast<int>(place), label.bins - 1);
#ifdef __CUDA_ARCH__
    const unsigned alike = __match_any_sync(__activemask(), bin);
    if (threadIdx.x % 32 + 1 == __ffs(alike))
      atomicAdd(reinterpret_cast<unsigned long long*>(counts + bin), __popc(alike));
#else
    ++counts[bin];
#endif
  }
};

/// Hands an Accumulator to `out`, which may first combine it with those of other lanes.
template <class Word, class Out>
struct Flush : Sink<Word> {
  using Sink<Word>::totals;
  using Sink<Word>::take;
  Out& out;
  bool with_dropped = false;

  TESSERA_RULE void take(const TotalLabel& label, const CountTerm<Word>& /*term*/) const {
    out.add(label.word, totals.narrow[label.index]);
  }
  TESSERA_RULE void take(const TotalLabel& label, const WholeTerm& /*term*/) const {
    out.add_halves(label.word, static_cast<std::int64_t>(totals.wide[label.index]));
  }
  TESSERA_RULE void take(const TotalLabel& label, const FixedTerm& /*term*/) const {
    take(label, WholeTerm{});
    note_size(label, size_of(two_to_the<float>(kTermBits)));
    if (with_dropped)
      out.add(label.word + 2, static_cast<std::int32_t>(totals.parts[label.index][0]));
  }
  template <class Real>
  TESSERA_RULE void take(const TotalLabel& label, const BinnedTerm<Real>& /*term*/) const {
    constexpr int kKept = Bins<Real>::kKept;
    int& top = totals.top_bin[label.index];
    Bins<Real>::raise(totals.parts[label.index], top, out.highest(top));
    TESSERA_UNROLL
    for (int part = 0; part < kKept; ++part) {
      const int bin = top + kKept - part;
      out.add_to_bin(label.word + bin % kKept, bin,
                     static_cast<std::int32_t>(totals.parts[label.index][part]));
    }
    note_size(label, Bins<Real>::kInfinite);
  }
  TESSERA_RULE void take(const TotalLabel& label, const KeyTerm<std::uint32_t>& /*term*/) const {
    out.raise(label.word, totals.narrow[label.index]);
  }
  TESSERA_RULE void take(const TotalLabel& label, const KeyTerm<std::uint64_t>& /*term*/) const {
    out.raise(label.word, totals.wide[label.index]);
  }

 private:
  TESSERA_RULE void note_size(const TotalLabel& label, std::uint32_t too_large) const {
    totals.faults |= totals.narrow[label.index] >= too_large ? 1U << label.index : 0U;
  }
};

/// The `out` of a Flush that adds one lane to a partial sum that no other thread sees.
struct ToPartial {
  std::uint64_t* words;

  TESSERA_RULE void add(int word, std::int64_t term) const {
    words[word] += static_cast<std::uint64_t>(term);
  }
  TESSERA_RULE void add_halves(int word, std::int64_t sum) const {
    add(word, sum & 0xFFFFFFFF);
    add(word + 1, sum >> 32);
  }
  [[nodiscard]] TESSERA_RULE static int highest(int bin) { return bin; }
  TESSERA_RULE void add_to_bin(int word, int bin, std::int64_t term) const {
    words[word] =
        merged(Merge::bin, words[word], empty_bin(bin) + static_cast<std::uint64_t>(term));
  }
  TESSERA_RULE void raise(int word, std::uint64_t key) const {
    words[word] = tessera::max(words[word], key);
  }
  TESSERA_RULE void join(int word, std::uint32_t bits) const { words[word] |= bits; }
};

/// Finds the total of this name. With literals for names, the compiler knows the answer.
struct FindTotal {
  const char* name;
  int& found;

  [[nodiscard]] TESSERA_RULE bool wants(const TotalLabel& label) const {
#ifdef __CUDA_ARCH__
    int length = 0;
    while (name[length] != '\0' && name[length] == label.name[length]) ++length;
    return name[length] == label.name[length];
#else
    return __builtin_strcmp(name, label.name) == 0;
#endif
  }
  template <class Term>
  TESSERA_RULE void take(const TotalLabel& label, const Term& /*term*/) const {
    if (label.form != TotalForm::histogram) found = label.index;
  }
};

}  // namespace tessera::lattice
