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

template <class Rule, bool kTurned, bool kRecord>
TESSERA_RULE void measure_cells(const RowJob& job, std::uint64_t* partial) {
  const Rule rule = *static_cast<const Rule*>(job.rule);
  const RowRange words = job.counted;
  std::uint32_t faults = 0;
  const auto measure_all = [&](auto sink) {
    if constexpr (MeasuresAround<Rule>) {
      const Pass pass = *job.pass;
      const RowCells<Rule, 0, kTurned> rows(job);
      for (int word = words.first; word < words.end; ++word) {
        const auto along = static_cast<int>(job.places[word]);
        measure_around(Context<Rule>{rule, pass, faults}, rows.around(word), job.level,
                       kTurned ? job.place : along, kTurned ? along : job.place, sink);
      }
    } else {
      const std::uint32_t* const row = job.rows[0];
      for (int word = words.first; word < words.end; ++word) {
        measure_word(rule, to_cell<State<Rule>>(RowWords<TileSizes<Rule>::kPitch>{row, word}), ~0U,
                     sink);
      }
    }
  };

  Accumulator<std::uint32_t> totals;
  totals.clear();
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
