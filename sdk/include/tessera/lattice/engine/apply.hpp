// Applying a rule to one stored word. Every kernel, on either back end, goes through these.
#pragma once

#include "tessera/lattice/engine/sinks.hpp"
#include "tessera/lattice/rule/bit_cells.hpp"
#include "tessera/lattice/rule/cells.hpp"

namespace tessera::lattice {

/// A cell's planes in memory, read only when asked for.
template <class Word>
struct WordsAt {
  const std::uint32_t* first;
  std::ptrdiff_t pitch;
  std::uint32_t kept = ~0U;

  TESSERA_RULE Word operator[](int plane) const {
    if constexpr (std::is_integral_v<Word>) {
      return first[plane * pitch] & kept;
    } else {
      return Word::load(first + plane * pitch);
    }
  }
};

/// A cell and its neighbours, all fetched before the rule can branch. Those that it never reads
/// are dropped by the compiler.
template <class Cell, int kAcross = 1, int kDown = kAcross, int kBack = 0>
struct Block {
  static constexpr int kRadius = kAcross;
  static constexpr int kWidth = 2 * kAcross + 1;
  static constexpr int kSlice = kWidth * (2 * kDown + 1);
  static constexpr int kCells = kSlice * (2 * kBack + 1);
  Cell cell[kCells];

  /// From fetch(dx, dy), or in a volume fetch(dx, dy, dz).
  template <class Fetch>
  TESSERA_RULE static Block of(const Fetch& fetch) {
    return of(fetch, std::make_integer_sequence<int, kCells>());
  }
  template <class Fetch, int... kIndex>
  TESSERA_RULE static Block of(const Fetch& fetch, std::integer_sequence<int, kIndex...> /*all*/) {
    if constexpr (kBack == 0) {
      return {{fetch(kIndex % kWidth - kAcross, kIndex / kWidth - kDown)...}};
    } else {
      return {{fetch(kIndex % kWidth - kAcross, kIndex % kSlice / kWidth - kDown,
                     kIndex / kSlice - kBack)...}};
    }
  }

  [[nodiscard]] TESSERA_RULE Cell at(int dx, int dy, int dz = 0) const {
    return cell[(dz + kBack) * kSlice + (dy + kDown) * kWidth + dx + kAcross];
  }
};

/// Cells that are all alike, where only a rule's types or the order of its calls matter.
template <class Cell, int kAcross>
struct SameCells {
  static constexpr int kRadius = kAcross;
  Cell cell;

  [[nodiscard]] TESSERA_RULE Cell at(int /*dx*/, int /*dy*/, int /*dz*/ = 0) const { return cell; }
};

template <class Rule, int kStage, bool kStored = kStage % kStages<Rule> == 0>
struct StageInputOf {
  using Type = State<Rule>;
};

/// The cells that a stage sees: the stored ones, or what the stage before it returned.
template <class Rule, int kStage>
using StageInput = typename StageInputOf<Rule, kStage>::Type;

template <class Rule, int kStage = 0, bool kUpdating = true>
using AnyCells = Cells<Rule, SameCells<StageInput<Rule, kStage>, kRadius<Rule, kStage>>, kUpdating>;

template <class Rule, int kStage>
struct StageInputOf<Rule, kStage, false> {
  using Type = decltype(std::declval<const Rule&>().update(
      std::declval<AnyCells<Rule, kStage - 1>>(), Stage<kStage - 1>()));
};

template <class Rule, int kStage>
using StageBlock = Block<StageInput<Rule, kStage>, kRadius<Rule, kStage>, kRadiusY<Rule, kStage>,
                         kRadiusZ<Rule, kStage>>;

template <class Rule, std::size_t... kStage>
constexpr int most_planes(std::index_sequence<kStage...> /*stages*/) {
  int most = 0;
  ((most = tessera::max(most, kCellPlanes<StageInput<Rule, kStage>>)), ...);
  return most;
}

template <class Rule>
inline constexpr int kMostPlanes = most_planes<Rule>(EachStage<Rule>());

/// `level` is the number of this pass's steps that are done.
TESSERA_RULE Site site_of(const Pass& pass, int level, int x, Line line) {
  const std::uint64_t step = pass.step + level;
  return {pass.geometry, pass.key.of_round(0), step, x, line, pass.clock.at(step)};
}

/// Where in the grid a row lies, or the one for which a ghost row stands.
template <class Rule>
TESSERA_RULE Line place_of(const Geometry& geometry, int row) {
  if constexpr (kVolume<Rule>) return geometry.line_of(wrap(row, geometry.rows()));
  return geometry.y_of(row);
}

template <class Rule, class Word>
TESSERA_RULE auto start_word(const Rule& rule, const Pass& pass, const Word& column, int row) {
  if constexpr (OnBitPlanes<Rule>) {
    return rule.start(BitSites<Word>(pass.key, kStartStep, column, row));
  } else {
    return to_words(rule.start(Site(pass.geometry, pass.key.of_round(0), kStartStep,
                                    static_cast<int>(column), place_of<Rule>(pass.geometry, row))));
  }
}

template <int kStage, bool kShortcut, class Rule, class View>
TESSERA_RULE auto call_update(const Rule& rule, const View& cells) {
  if constexpr (kStaged<Rule>) {
    return rule.update(cells, Stage<kStage>());
  } else if constexpr (kShortcut && HasShortcut<Rule>) {
    return rule.update_shortcut(cells);
  } else {
    return rule.update(cells);
  }
}

template <int kStage, bool kShortcut = false, class Rule, class Source>
TESSERA_RULE StageInput<Rule, kStage + 1> update_cell(const Context<Rule>& context,
                                                      const Source& source, int level, int x,
                                                      Line line) {
  return call_update<kStage, kShortcut>(
      context.rule, Cells<Rule, Source>(site_of(context.pass, level, x, line), source, context));
}

template <class Source, class Word>
TESSERA_RULE BitCells<Word, Source> bit_cells(const Pass& pass, const Source& source, int level,
                                              const Word& column, int y, bool near_edge) {
  return {{pass.key, pass.step + level, column, y}, source, pass.geometry, near_edge};
}

/// Puts back the cells of row `y` that a `fixed` boundary holds.
template <class Word, class Source, int N>
TESSERA_RULE void keep_fixed_bits(const Geometry& geometry, const BitCells<Word, Source>& cells,
                                  int y, Planes<Word, N>& next) {
  const Word kept = (cells.left_edge() & Word(all_if(geometry.sides.left == Boundary::fixed))) |
                    (cells.right_edge() & Word(all_if(geometry.sides.right == Boundary::fixed))) |
                    Word(all_if(geometry.fixes_row(y)));
  TESSERA_UNROLL
  for (int plane = 0; plane < N; ++plane)
    next[plane] = select(kept, Word(cells.centre()[plane]), next[plane]);
}

/// The source has dealt with the top and bottom of the grid; this deals with its sides.
template <bool kShortcut = false, class Rule, class Source, class Word>
TESSERA_RULE auto update_bits(const Rule& rule, const Pass& pass, const Source& source, int level,
                              const Word& column, int y, bool near_edge) {
  const auto cells = bit_cells(pass, source, level, column, y, near_edge);
  Planes<Word, kPlanes<Rule>> next = call_update<0, kShortcut>(rule, cells);
  if (near_edge && pass.geometry.sides.has(Boundary::fixed))
    keep_fixed_bits(pass.geometry, cells, y, next);
  return next;
}

/// What lies `depth` cells beyond a wall, given its mirror image and where that is.
template <class Rule, class Cell>
TESSERA_RULE Cell beyond_wall([[maybe_unused]] const Rule& rule, Boundary boundary,
                              [[maybe_unused]] Side side, [[maybe_unused]] int depth,
                              const Cell& inside, [[maybe_unused]] const Site& site) {
  if constexpr (GivesBeyond<Rule, Cell>) {
    if (boundary == Boundary::given) return rule.beyond(Wall(site, side, depth), inside);
  }
  if (boundary == Boundary::closed) return {};
  return inside;
}

template <class Rule>
using SomeTotals = Totals<Gather<std::uint32_t>, std::uint32_t, OnBitPlanes<Rule>, kPrecise<Rule>>;

template <class Rule>
concept MeasuresAlone = requires(const Rule& rule, const State<Rule>& cell,
                                 SomeTotals<Rule>& totals) {
  rule.measure(cell, totals);
};

/// Whether `measure` sees position and neighbours.
template <class Rule>
concept MeasuresAround = OnCells<Rule> && !MeasuresAlone<Rule> &&
                         requires(const Rule& rule, State<Rule> cell,
                                  AnyCells<Rule, 0, false> cells, SomeTotals<Rule>& totals) {
  rule.measure(cell, cells, totals);
};

/// A rule whose update needs such totals has them taken between steps, by a kernel of their own.
template <class Rule>
inline constexpr bool kMeasuresSources = MeasuresAround<Rule> && !kReadsTotals<Rule>;
template <class Rule>
inline constexpr bool kMeasuresResults = !MeasuresAround<Rule>;

template <class Cell, class AnyTotals>
TESSERA_RULE void measure_members(const Cell& cell, AnyTotals& totals) {
  constexpr int kMembers = tessera::min<int>(EachMember<Cell>::size(), kMostTotals);
  for_each_index(std::make_index_sequence<kMembers>(), [&](auto index) {
    const auto value = member_of<decltype(index)::value>(cell);
    if constexpr (std::is_floating_point_v<decltype(value)>) {
      totals.mean("", value);
    } else {
      totals.mean("", static_cast<std::int32_t>(value));
    }
  });
}

/// Runs the rule's `measure` into a sink. A rule on cells that has none gets each member's mean.
template <class Rule, class Cell, class Word, class AnySink>
TESSERA_RULE void measure_word(const Rule& rule, const Cell& cell, const Word& used_bits,
                               AnySink sink) {
  Totals<AnySink, Word, OnBitPlanes<Rule>, kPrecise<Rule>> totals(sink, used_bits);
  if constexpr (requires { rule.measure(cell, totals); }) {
    rule.measure(cell, totals);
  } else if constexpr (OnCells<Rule>) {
    measure_members(cell, totals);
  }
}

template <class Rule, class Source, class AnySink>
TESSERA_RULE void measure_around(const Context<Rule>& context, const Source& source, int level,
                                 int x, Line line, AnySink sink) {
  Totals<AnySink, std::uint32_t, false, kPrecise<Rule>> totals(sink, ~0U);
  context.rule.measure(
      source.at(0, 0),
      Cells<Rule, Source, false>(site_of(context.pass, level, x, line), source, context), totals);
}

template <class Word>
struct ZeroWords {
  TESSERA_RULE Word operator[](int /*plane*/) const { return Word(0U); }
};

template <class Rule>
TESSERA_RULE auto any_ground() {
  if constexpr (requires { typename Rule::Ground; }) {
    return typename Rule::Ground{};
  } else {
    return 0;
  }
}

/// Any cell will do for a sink that needs only the order of `measure`'s calls.
template <class Rule, class AnySink>
TESSERA_RULE void measure_any_cell(const Rule& rule, AnySink sink) {
  if constexpr (OnBitPlanes<Rule>) {
    measure_word(rule, ZeroWords<std::uint32_t>{}, 0U, sink);
  } else if constexpr (MeasuresAround<Rule>) {
    const auto ground = any_ground<Rule>();
    Pass pass;
    pass.ground = &ground;
    std::uint32_t faults = 0;
    measure_around(Context<Rule>{rule, pass, faults}, SameCells<State<Rule>, kRadius<Rule>>{}, 0, 0,
                   0, sink);
  } else {
    measure_word(rule, to_cell<State<Rule>>(ZeroWords<std::uint32_t>{}), 0U, sink);
  }
}

template <class Rule>
TESSERA_RULE int index_of_total(const Rule& rule, const char* name) {
  int found = -1;
  measure_any_cell(rule, FindTotal{name, found});
  return found;
}

/// Runs measure_cells(sink), which measures some cells into that sink, as often as `gather` needs.
template <class Rule, class AnyGather, class MeasureCells>
TESSERA_RULE void gather_cells([[maybe_unused]] const Rule& rule, const AnyGather& gather,
                               const MeasureCells& measure_cells) {
  if constexpr (kPrecise<Rule>) {
    measure_cells(NoteSizes{{gather.totals, gather.record}});
    measure_any_cell(rule, MakeRoom{{gather.totals, gather.record}});
  }
  measure_cells(gather);
}

template <class Rule, class Out>
TESSERA_RULE void flush_totals(const Rule& rule, Accumulator<std::uint32_t>& totals, bool record,
                               Out out, bool with_dropped = false) {
  measure_any_cell(rule, Flush<std::uint32_t, Out>{{totals, record}, out, with_dropped});
  if constexpr (OnCells<Rule>) out.join(kFaultWord, totals.faults);
}

}  // namespace tessera::lattice
