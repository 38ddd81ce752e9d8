// What a rule's `measure` is given. It turns each call into a label and a term for a sink.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tessera/lattice/engine/partials.hpp"
#include "tessera/lattice/rule/planes.hpp"
#include "tessera/math.hpp"

namespace tessera::lattice {

template <class Word>
struct CountTerm {
  Word count;
};
struct WholeTerm {
  std::int64_t value;
};
struct FixedTerm {
  float value;
};
template <class Real>
struct BinnedTerm {
  Real value;
};
template <class Key>
struct KeyTerm {
  Key key;
};
struct HistogramTerm {
  double value;
};

/// `measure` must make the same calls, in the same order, for each cell. A value is a truth, an
/// integer or a real; on bit planes it is Bits or a number in Planes. With kPrecise, sums of reals
/// keep their relative precision at any scale, unless a call asks for fixed point.
template <class Sink, class Word, bool kBitPlanes, bool kPrecise = false>
class Totals {
  using Kind = TotalLabel::Kind;

 public:
  TESSERA_RULE Totals(Sink& sink, const Word& used_bits) : sink_(sink), used_bits_(used_bits) {}

  template <class Value>
  TESSERA_RULE void sum(const char* name, const Value& value) {
    add_precisely({name, Kind::sum}, value);
  }
  /// Reals are rounded to multiples of 2^-fraction_bits, and must be below 2^(52 - fraction_bits).
  template <class Value>
  TESSERA_RULE void sum(const char* name, const Value& value, int fraction_bits) {
    add({name, Kind::sum}, value, fraction_bits);
  }

  template <class Value>
  TESSERA_RULE void mean(const char* name, const Value& value) {
    add_precisely({name, Kind::mean}, value);
  }
  template <class Value>
  TESSERA_RULE void mean(const char* name, const Value& value, int fraction_bits) {
    add({name, Kind::mean}, value, fraction_bits);
  }

  /// A sum that is taken at every step, whether or not anyone asks: see tessera::Tally.
  template <class Value>
  TESSERA_RULE void tally(const char* name, const Value& value,
                          int fraction_bits = kUsualFractionBits) {
    add({name, Kind::tally}, value, fraction_bits);
  }

  template <class Value>
  TESSERA_RULE void minimum(const char* name, Value value) {
    keep({name, Kind::minimum, form_of<Value>()}, ~key_of(value));
  }

  template <class Value>
  TESSERA_RULE void maximum(const char* name, Value value) {
    keep({name, Kind::maximum, form_of<Value>()}, key_of(value));
  }

  /// The value of the cell at which `here` is true.
  template <class Value>
  TESSERA_RULE void probe(const char* name, bool here, Value value) {
    if constexpr (std::is_same_v<Value, float>) {
      keep({name, Kind::probe, TotalForm::float_key}, ordered_key(value) & all_if(here));
    } else {
      keep({name, Kind::probe, TotalForm::double_key},
           ordered_key(static_cast<double>(value)) & (0 - std::uint64_t{here}));
    }
  }

  /// How many cells have a value in each of `bins` equal parts of [low, high], all constants.
  template <class Value>
  TESSERA_RULE void histogram(const char* name, Value value, double low, double high, int bins) {
    static_assert(!kBitPlanes, "Tessera: a rule on bit planes has no histogram of its cells");
    sink_.take({name, Kind::sum, TotalForm::histogram, 0, 0, next_bin_, bins, low, high},
               HistogramTerm{static_cast<double>(value)});
    next_bin_ += bins;
  }

 private:
  static constexpr int kUsualFractionBits = 32;

  template <class Term>
  TESSERA_RULE void hand_over(TotalLabel label, TotalForm form, const Term& term) {
    label.form = form;
    label.index = next_index_++;
    label.word = next_word_;
    next_word_ += label.words();
    if (sink_.wants(label)) sink_.take(label, term);
  }

  template <class Value>
  TESSERA_RULE static constexpr TotalForm form_of() {
    if (!std::is_floating_point_v<Value>) return TotalForm::int_key;
    return kPrecise && sizeof(Value) > 4 ? TotalForm::double_key : TotalForm::float_key;
  }

  template <class Value>
  TESSERA_RULE static auto key_of(Value value) {
    using Real = std::conditional_t<form_of<Value>() == TotalForm::double_key, double, float>;
    using Number = std::conditional_t<std::is_floating_point_v<Value>, Real, std::int32_t>;
    return ordered_key(static_cast<Number>(value));
  }

  template <class Key>
  TESSERA_RULE void keep(const TotalLabel& label, Key key) {
    static_assert(!kBitPlanes, "Tessera: a rule on bit planes has no minimum, maximum or probe");
    hand_over(label, label.form, KeyTerm<Key>{key});
  }

  template <class Value>
  TESSERA_RULE void add_precisely(const TotalLabel& label, const Value& value) {
    if constexpr (kPrecise && std::is_same_v<Value, float>) {
      hand_over(label, TotalForm::binned_float, BinnedTerm<float>{value});
    } else if constexpr (kPrecise && std::is_same_v<Value, double>) {
      hand_over(label, TotalForm::binned_double, BinnedTerm<double>{value});
    } else {
      add(label, value, kUsualFractionBits);
    }
  }

  template <int N>
  TESSERA_RULE void add(TotalLabel label, const Planes<Word, N>& number, int /*fraction_bits*/) {
    static_assert(N <= 12, "Tessera: a total on bit planes can have at most 12 digits");
    Word weighted(0U);
    TESSERA_UNROLL
    for (int digit = 0; digit < N; ++digit) {
      weighted = weighted + (Word(popcount(number[digit] & used_bits_)) << digit);
    }
    hand_over(label, TotalForm::count, CountTerm<Word>{weighted});
  }

  template <class Value>
  TESSERA_RULE void add(TotalLabel label, const Value& value, int fraction_bits) {
    if constexpr (kBitPlanes) {
      add(label, Planes<Word, 1>{value}, 0);
    } else if constexpr (std::is_same_v<Value, bool>) {
      hand_over(label, TotalForm::count, CountTerm<Word>{value ? 1U : 0U});
    } else if constexpr (std::is_floating_point_v<Value>) {
      label.fraction_bits = fraction_bits;
      hand_over(label, TotalForm::fixed, FixedTerm{static_cast<float>(value)});
    } else {
      hand_over(label, TotalForm::whole, WholeTerm{static_cast<std::int64_t>(value)});
    }
  }

  Sink& sink_;
  Word used_bits_;
  int next_index_ = 0;
  int next_word_ = kFirstTotalWord;
  int next_bin_ = 0;
};

}  // namespace tessera::lattice
