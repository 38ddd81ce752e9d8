// The totals of one row of a tile of cells, in vectors.
#pragma once

#include "tessera/lattice/cpu/row_cells.hpp"

namespace tessera::lattice {

/// Rounds fixed-point terms as Gather does, but within 32-bit lanes, by cutting each in two. That
/// holds for up to 1,024 terms below 2^41; `faults` tells of a larger one.
struct QuickGather : Gather<std::uint32_t> {
  using Gather::take;
  static constexpr int kScaleBits = 40;
  static constexpr int kLowBits = 21;
  /// Adding these leaves multiples of 2^-19, and of 2^-40, in the low bits.
  static constexpr float kHigh = 0x1.8p4F;
  static constexpr float kLow = 0x1.8p-17F;
  /// Set in a float of size 2 or more.
  static constexpr std::uint32_t kTooLarge = 1U << 30;

  TESSERA_RULE void take(const TotalLabel& label, const FixedTerm& term) const {
    if (label.fraction_bits < 0) {
      totals.faults |= kTooLarge;
      return;
    }
    const float scaled = term.value * two_to_the<float>(label.fraction_bits - kScaleBits);
    const float high = scaled + kHigh;
    totals.parts[label.index][0] += std::bit_cast<std::uint32_t>(high);
    totals.parts[label.index][1] += std::bit_cast<std::uint32_t>(scaled + ((kHigh + kLow) - high));
    totals.faults |= std::bit_cast<std::uint32_t>(scaled);
  }
};

/// Leaves the Accumulator as Gather would have.
struct JoinQuickParts : Sink<std::uint32_t> {
  using Sink::take;
  std::uint32_t terms;

  TESSERA_RULE void take(const TotalLabel& label, const FixedTerm& /*term*/) const {
    const auto part = [&](int which, float added) {
      return std::int64_t{static_cast<std::int32_t>(totals.parts[label.index][which] -
                                                    terms * std::bit_cast<std::uint32_t>(added))};
    };
    totals.wide[label.index] = static_cast<std::uint64_t>(
        part(0, QuickGather::kHigh) * (1 << QuickGather::kLowBits) + part(1, QuickGather::kLow));
  }
};

/// A row's terms, kept so that each total is added up in a loop of its own. Precise sums need two
/// looks at their terms, and a branch in `measure` would keep a loop that adds from being
/// vectorised.
template <int kCells>
struct RowTerms {
  alignas(64) std::byte bytes[kMostTotals][kCells * 8];

  template <class Term>
  TESSERA_RULE auto* of(const TotalLabel& label, const Term& term) {
    const auto& [value] = term;
    return reinterpret_cast<std::remove_cvref_t<decltype(value)>*>(bytes[label.index]);
  }
};

template <int kCells>
struct KeepTerms : Sink<std::uint32_t> {
  RowTerms<kCells>& terms;
  int cell;

  template <class Term>
  TESSERA_RULE void take(const TotalLabel& label, const Term& term) const {
    const auto& [value] = term;
    if constexpr (!std::is_same_v<Term, HistogramTerm>) terms.of(label, term)[cell] = value;
  }
};

template <int kCells, class AnySink>
struct ReplayTerms {
  AnySink sink;
  RowTerms<kCells>& terms;
  RowRange cells;

  [[nodiscard]] TESSERA_RULE bool wants(const TotalLabel& label) const { return sink.wants(label); }
  template <class Term>
  TESSERA_RULE void take(const TotalLabel& label, const Term& term) const {
    if constexpr (!std::is_same_v<Term, HistogramTerm>) {
      const auto* const values = terms.of(label, term);
      for (int cell = cells.first; cell < cells.end; ++cell) sink.take(label, Term{values[cell]});
    }
  }
};

template <class Rule, bool kTurned, bool kRecord>
TESSERA_RULE void measure_cells(const RowJob& job, std::uint64_t* partial) {
  const Rule rule = *static_cast<const Rule*>(job.rule);
  const RowRange words = job.counted;
  std::uint32_t faults = 0;
  const auto measure_each = [&](auto sink_of) {
    if constexpr (MeasuresAround<Rule>) {
      const Pass pass = *job.pass;
      using Rows = RowCells<Rule, 0, kTurned>;
      const Rows rows(job);
      const RowJob own = job;
      TESSERA_INDEPENDENT
      for (int word = words.first; word < words.end; ++word) {
        measure_around(Context<Rule>{rule, pass, faults}, rows.around(word), own.level,
                       Rows::x_at(own, word), Rows::line_at(own, word), sink_of(word));
      }
    } else {
      const std::uint32_t* const row = job.rows[0];
      TESSERA_INDEPENDENT
      for (int word = words.first; word < words.end; ++word) {
        measure_word(rule, to_cell<State<Rule>>(RowWords<TileSizes<Rule>::kPitch>{row, word}), ~0U,
                     sink_of(word));
      }
    }
  };

  Accumulator<std::uint32_t> totals;
  totals.clear();
  constexpr int kCells = kPrecise<Rule> ? TileSizes<Rule>::kWidest : 1;
  [[maybe_unused]] RowTerms<kCells> terms;
  if constexpr (kPrecise<Rule>)
    measure_each([&](int word) { return KeepTerms<kCells>{{totals, kRecord}, terms, word}; });
  const auto measure_all = [&](auto sink) {
    if constexpr (kPrecise<Rule>) {
      measure_any_cell(rule, ReplayTerms<kCells, decltype(sink)>{sink, terms, words});
    } else {
      measure_each([&](int /*word*/) { return sink; });
    }
  };
  gather_cells(rule, QuickGather{{{totals, kRecord}}}, measure_all);
  if ((totals.faults & QuickGather::kTooLarge) == 0) {
    measure_any_cell(rule,
                     JoinQuickParts{{totals, kRecord}, static_cast<std::uint32_t>(words.count())});
  } else {
    totals.clear();
    gather_cells(rule, Gather<std::uint32_t>{{totals, kRecord}}, measure_all);
  }
  totals.faults = faults;
  flush_totals(rule, totals, kRecord, ToPartial{partial});
}

template <class Rule, bool kTurned>
void measure_row(const RowJob& job, std::uint64_t* partial) {
  cpu::dispatch(kTurned ? cpu::Isa::avx2 : job.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
    if constexpr (!kTurned || isa == cpu::Isa::avx2) {
      if (job.pass->record) return measure_cells<Rule, kTurned, true>(job, partial);
      measure_cells<Rule, kTurned, false>(job, partial);
    }
  });
}

}  // namespace tessera::lattice
