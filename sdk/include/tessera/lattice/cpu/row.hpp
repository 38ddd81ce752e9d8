// One stage of one row of a tile, in vectors.
#pragma once

#include <bit>

#include "tessera/cpu/words.hpp"
#include "tessera/lattice/cpu/row_cells.hpp"

namespace tessera::lattice {

template <class Rule, cpu::Isa isa>
class BitRowStepper {
  using Vector = cpu::Words<isa>;
  static constexpr int kPitch = TileSizes<Rule>::kPitch;
  /// Only a small rule gains enough from special cases to be worth compiling them.
  static constexpr bool kSmall = kPlanes<Rule> <= 8;

 public:
  TESSERA_RULE static void run(const RowJob& job) {
    const Rule& rule = *static_cast<const Rule*>(job.rule);
    if (kSmall && !job.has_edge && takes_shortcut(rule)) {
      if constexpr (kSmall) step<true, false>(&rule, job.pass, &job, job.out);
    } else if (kSmall && HasShortcut<Rule> && takes_shortcut(rule)) {
      if constexpr (kSmall && HasShortcut<Rule>) step<true, true>(&rule, job.pass, &job, job.out);
    } else {
      step<false, true>(&rule, job.pass, &job, job.out);
    }
    if (job.counts == nullptr) return;
    if (kSmall && !job.pass->record) return measure<!kSmall>(rule, job);
    measure<true>(rule, job);
  }

 private:
  /// A row and the two beside it, as the source of BitCells.
  struct ThreeRows {
    const std::uint32_t* north;
    const std::uint32_t* middle;
    const std::uint32_t* south;

    [[nodiscard]] TESSERA_RULE WordsAt<Vector> centre() const { return {middle, kPitch}; }
    template <class OfColumn>
    [[nodiscard]] TESSERA_RULE auto column(int dx, OfColumn of_column) const {
      return of_column(WordsAt<Vector>{north + dx, kPitch}, WordsAt<Vector>{middle + dx, kPitch},
                       WordsAt<Vector>{south + dx, kPitch});
    }
  };

  struct AddCounts : Sink<Vector> {
    std::uint32_t* counts;

    TESSERA_RULE void take(const TotalLabel& label,
                           const CountTerm<std::uint32_t>& /*term*/) const {
      std::uint32_t* const own = counts + label.index * kTileGrain;
      (Vector::load(own) + this->totals.narrow[label.index]).store(own);
    }
  };

  [[nodiscard]] TESSERA_RULE static bool takes_shortcut([[maybe_unused]] const Rule& rule) {
    if constexpr (HasShortcut<Rule>) return rule.shortcut();
    return true;
  }

  template <bool kShortcut, bool kEdges>
  TESSERA_RULE static void step(const Rule* __restrict rule, const Pass* __restrict pass,
                                const RowJob* __restrict job, std::uint32_t* __restrict out) {
    const ThreeRows rows{job->rows[-1], job->rows[0], job->rows[1]};
    const std::uint32_t* const places = job->places;
    const int span = job->span;
    for (int word = 0; word < span; word += Vector::kLanes) {
      const auto next = update_bits<kShortcut>(
          *rule, *pass, ThreeRows{rows.north + word, rows.middle + word, rows.south + word},
          job->level, Vector::load(places + word), job->place,
          kEdges && job->near_edge[word / kTileGrain] != 0);
      TESSERA_UNROLL
      for (int plane = 0; plane < kPlanes<Rule>; ++plane)
        next[plane].store(out + plane * kPitch + word);
    }
  }

  /// The row is summed in registers: adding to memory, each vector would wait for the last.
  template <bool kMayRecord>
  TESSERA_RULE static void measure(const Rule& rule, const RowJob& job) {
    const bool record = kMayRecord && (kSmall || job.pass->record);
    Accumulator<Vector> sums;
    sums.clear();
    for (int word = 0; word < job.span; word += Vector::kLanes) {
      measure_word(rule, WordsAt<Vector>{job.out + word, kPitch}, Vector::load(job.own_bits + word),
                   Gather<Vector>{{sums, record}});
    }
    measure_any_cell(rule, AddCounts{{sums, record}, job.counts});
  }
};

template <class Rule, int kStage, cpu::Isa isa, bool kTurned>
class CellRowStepper {
  using Vector = cpu::Words<isa>;
  using Rows = RowCells<Rule, kStage, kTurned>;
  using Cell = StageInput<Rule, kStage>;
  static constexpr int kPitch = TileSizes<Rule>::kPitch;
  static constexpr int kCount = kCellPlanes<Cell>;
  static constexpr int kMostShiftedPlanes = 4;

 public:
  TESSERA_RULE explicit CellRowStepper(const RowJob& job)
      : rule_(*static_cast<const Rule*>(job.rule)), pass_(*job.pass), job_(job), rows_(job) {}

  TESSERA_RULE void run() const {
    std::uint32_t faults = 0;
    if constexpr (!kStaged<Rule> && requires(AnyCells<Rule> cells) { rule_.quiet(cells); }) {
      step_busy_cells(faults);
    } else if constexpr (Rows::kWide && HasFeatures<Rule>) {
      step_convolved_cells(faults);
    } else if constexpr (isa == cpu::Isa::avx512 && kCount <= kMostShiftedPlanes &&
                         !kHasDoubles<Cell> && kRadiusY<Rule, kStage> == 1 && !kVolume<Rule>) {
      step_shifted_cells(faults);
    } else {
      // The compiler vectorises this loop.
      TESSERA_INDEPENDENT
      for (int word = 0; word < job_.span; ++word) update(word, rows_.around(word), faults);
    }
    if (job_.owned) job_.pass->report(faults);
  }

 private:
  template <class Source>
  TESSERA_RULE auto next_cell(int word, const Source& source, std::uint32_t& faults) const {
    return update_cell<kStage>(Context<Rule>{rule_, pass_, faults}, source, job_.level,
                               Rows::x_at(job_, word), Rows::line_at(job_, word));
  }

  template <class Source>
  TESSERA_RULE void update(int word, const Source& source, std::uint32_t& faults) const {
    std::uint32_t own_faults = 0;
    put_cell<kPitch>(job_.out, word, next_cell(word, source, own_faults));
    faults |= own_faults & job_.own_bits[word];
  }

  TESSERA_RULE void step_convolved_cells(std::uint32_t& faults) const {
    ConvolvedRow<kPitch> convolved;
    Convolutions known;
    std::uint32_t ignored = 0;
    next_cell(0, ConvolvingCells<Rows, kPitch>{rows_.around(0), job_, known, convolved}, ignored);
    TESSERA_INDEPENDENT
    for (int word = 0; word < job_.span; ++word)
      update(word, ConvolvedCells<Rows, kPitch>{rows_.around(word), known, convolved}, faults);
  }

  /// With 512 bits, every load of a side neighbour would straddle two cache lines, so they are made
  /// by shifting instead. The inner loop becomes one vector operation, and `shifted` registers.
  TESSERA_RULE void step_shifted_cells(std::uint32_t& faults) const {
    constexpr int kLanes = Vector::kLanes;
    Vector before[3][kCount];
    Vector here[3][kCount];
    TESSERA_UNROLL
    for (int index = 0; index < 3 * kCount; ++index) {
      const std::uint32_t* const first = rows_.row(index % 3 - 1) + index / 3 * kPitch;
      before[index % 3][index / 3] = Vector::load(first - kLanes);
      here[index % 3][index / 3] = Vector::load(first);
    }
    for (int word = 0; word < job_.span; word += kLanes) {
      alignas(64) std::uint32_t shifted[3][3][kCount * kLanes];
      TESSERA_UNROLL
      for (int index = 0; index < 3 * kCount; ++index) {
        const int row = index % 3;
        const int plane = index / 3;
        const Vector after = Vector::load(rows_.row(row - 1) + plane * kPitch + word + kLanes);
        cpu::lanes_from<kLanes - 1>(before[row][plane], here[row][plane])
            .store(&shifted[row][0][plane * kLanes]);
        here[row][plane].store(&shifted[row][1][plane * kLanes]);
        cpu::lanes_from<1>(here[row][plane], after).store(&shifted[row][2][plane * kLanes]);
        before[row][plane] = here[row][plane];
        here[row][plane] = after;
      }
      TESSERA_INDEPENDENT
#pragma GCC unroll 1
      for (int lane = 0; lane < kLanes; ++lane) {
        const auto fetch = [&](int dx, int dy) __attribute__((always_inline)) {
          return to_cell<Cell>(WordsAt<std::uint32_t>{&shifted[dy + 1][dx + 1][lane], kLanes});
        };
        update(word + lane, Block<Cell>::of(fetch), faults);
      }
    }
  }

  /// For a rule with a branch-free `quiet(cells)`, true only where `update` would change nothing:
  /// a vector loop copies the row and marks the other cells, which alone are updated.
  TESSERA_RULE void step_busy_cells(std::uint32_t& faults) const {
    alignas(64) std::uint32_t busy[kPitch];
    std::uint32_t left = 0;
    TESSERA_INDEPENDENT
    for (int word = 0; word < job_.span; ++word) {
      const Site site =
          site_of(pass_, job_.level, Rows::x_at(job_, word), Rows::line_at(job_, word));
      const auto source = rows_.around(word);
      std::uint32_t own_faults = 0;
      const Cells<Rule, decltype(rows_.around(0))> cells(site, source, {rule_, pass_, own_faults});
      busy[word] = rule_.quiet(cells) ? 0 : 1;
      left += busy[word];
      faults |= own_faults & job_.own_bits[word];
      put_cell<kPitch>(job_.out, word, source.at(0, 0));
    }
    for (int first = 0; left > 0; first += kTileGrain) {
      std::uint32_t marks = 0;
#pragma GCC unroll 1  // unrolled, it would not be vectorised
      for (int lane = 0; lane < kTileGrain; ++lane) marks |= busy[first + lane] << lane;
      for (; marks != 0; marks &= marks - 1, --left) {
        const int word = first + std::countr_zero(marks);
        update(word, rows_.around(word), faults);
      }
    }
  }

  // Copies, so that the compiler knows that no store changes them.
  const Rule rule_;
  const Pass pass_;
  const RowJob job_;
  const Rows rows_;
};

template <class Rule, int kStage>
void step_row(const RowJob& job) {
  cpu::dispatch(job.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
    if constexpr (OnBitPlanes<Rule>) {
      BitRowStepper<Rule, isa>::run(job);
    } else {
      CellRowStepper<Rule, kStage, isa, false>(job).run();
    }
  });
}

template <class Rule, int kStage>
void step_turned_row(const RowJob& job) {
  cpu::dispatch(cpu::Isa::avx2, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
    if constexpr (isa == cpu::Isa::avx2) CellRowStepper<Rule, kStage, isa, true>(job).run();
  });
}

template <class Rule, int kStage>
void make_ghosts(const RowJob& job, const GhostJob& ghosts) {
  constexpr int kPitch = TileSizes<Rule>::kPitch;
  const Boundary boundary = job.pass->geometry.sides.of(ghosts.side);
  for (int cell = 0; cell < ghosts.count; ++cell) {
    const int word = ghosts.from_word + cell;
    const auto inside = to_cell<StageInput<Rule, kStage>>(RowWords<kPitch>{ghosts.from_row, word});
    const Site site =
        site_of(*job.pass, job.level, static_cast<int>(job.places[word]), ghosts.from_place);
    put_cell<kPitch>(ghosts.to_row, ghosts.to_word + cell,
                     beyond_wall(*static_cast<const Rule*>(job.rule), boundary, ghosts.side,
                                 ghosts.depth, inside, site));
  }
}

}  // namespace tessera::lattice
