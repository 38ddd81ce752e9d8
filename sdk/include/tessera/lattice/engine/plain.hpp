// The plain path: one stage at a time, with each cell fetched from the grid by its coordinates.
#pragma once

#include "tessera/lattice/engine/apply.hpp"
#include "tessera/lattice/engine/field_layout.hpp"

namespace tessera::lattice {

/// A row of the cells that a stage sees; after the last stage, of the target.
template <class Rule, int kStage>
TESSERA_RULE std::uint32_t* stage_row(const Pass& pass, int row) {
  std::uint32_t* rows = pass.between[kStage % 2];
  if constexpr (kStage == 0) rows = pass.source;
  if constexpr (kStage == kStages<Rule>) rows = pass.target;
  return rows + pass.held_index(row) * pass.geometry.pitch * kCellPlanes<StageInput<Rule, kStage>>;
}

/// Those that a stage must work out, for the later ones to give the written rows.
template <class Rule, int kStage>
TESSERA_RULE RowRange rows_of_stage(const Pass& pass) {
  return pass.around(pass.written, kReach<Rule> - kReach<Rule, kStage + 1>);
}

template <class Rule, int kStage = 0>
TESSERA_RULE StageInput<Rule, kStage> stored_cell(const Pass& pass, int column, int row) {
  return to_cell<StageInput<Rule, kStage>>(
      WordsAt<std::uint32_t>{stage_row<Rule, kStage>(pass, row) + column, pass.geometry.pitch});
}

/// One coordinate of a cell that may lie outside the grid.
struct Crossing {
  TESSERA_RULE Crossing(int index, int size, bool wraps, Side low, Side high)
      : side(index < 0 ? low : high),
        distance(wraps ? 0 : tessera::max(tessera::max(-index, index - size + 1), 0)),
        image(distance > 0 ? mirrored(index, size) : index) {}

  Side side;
  int distance;  ///< beyond that wall, or 0
  int image;     ///< not yet wrapped
};

/// A corner's cell is carried across the walls in the order of their axes.
template <int kStage, class Rule>
TESSERA_SELDOM StageInput<Rule, kStage> cell_outside(const Rule& rule, const Pass& pass, int column,
                                                     Line line) {
  const Geometry& geometry = pass.geometry;
  const Crossing x(column, geometry.width, geometry.wraps_x(), Side::left, Side::right);
  const Crossing y(line.y, geometry.height, geometry.wraps_y(), Side::top, Side::bottom);
  const Crossing z(line.z, geometry.depth, geometry.wraps_z(), Side::front, Side::back);
  const int inner_column = wrap(x.image, geometry.width);
  const int row = kVolume<Rule> ? z.image * geometry.height + geometry.y_of(y.image) : y.image;
  auto cell = stored_cell<Rule, kStage>(pass, inner_column, row);
  const auto cross = [&](const Crossing& wall) {
    if (wall.distance == 0) return;
    cell = beyond_wall(rule, geometry.sides.of(wall.side), wall.side, wall.distance, cell,
                       site_of(pass, 0, inner_column, place_of<Rule>(geometry, row)));
  };
  cross(x);
  cross(y);
  if constexpr (kVolume<Rule>) cross(z);
  return cell;
}

template <int kStage, class Rule>
TESSERA_RULE StageInput<Rule, kStage> cell_anywhere(const Rule& rule, const Pass& pass, int column,
                                                    Line line) {
  const Geometry& geometry = pass.geometry;
  const int row = line.z * geometry.height + line.y;
  const bool inside = kVolume<Rule> ? RowRange{0, geometry.height}.holds(line.y) &&
                                          RowRange{0, geometry.depth}.holds(line.z)
                                    : pass.held.within({0, geometry.height}).holds(row);
  if (RowRange{0, geometry.width}.holds(column) && inside)
    return stored_cell<Rule, kStage>(pass, column, row);
  return cell_outside<kStage>(rule, pass, column, line);
}

template <class Rule, int kStage = 0>
struct GridCells {
  static constexpr int kRadius = lattice::kRadius<Rule, kStage>;
  const Rule& rule;
  const Pass& pass;
  int x;
  int row;
  Line line = kVolume<Rule> ? pass.geometry.line_of(row) : row;

  [[nodiscard]] TESSERA_RULE StageInput<Rule, kStage> at(int dx, int dy, int dz = 0) const {
    return cell_anywhere<kStage>(rule, pass, x + dx, {line.y + dy, line.z + dz});
  }
};

struct GridBits {
  const Pass& pass;
  int word;
  int row;

  [[nodiscard]] TESSERA_RULE WordsAt<std::uint32_t> at(int dx, int dy) const {
    const Geometry& geometry = pass.geometry;
    const bool beyond = !geometry.wraps_y() && !RowRange{0, geometry.height}.holds(row + dy);
    const Boundary wall = dy < 0 ? geometry.sides.top : geometry.sides.bottom;
    return {pass.source_row(beyond ? row : row + dy) + wrap(word + dx, geometry.columns),
            geometry.pitch, all_if(!beyond || wall != Boundary::closed)};
  }
  [[nodiscard]] TESSERA_RULE WordsAt<std::uint32_t> centre() const { return at(0, 0); }

  template <class OfColumn>
  [[nodiscard]] TESSERA_RULE auto column(int dx, OfColumn of_column) const {
    return of_column(at(dx, -1), at(dx, 0), at(dx, 1));
  }
};

template <int N>
TESSERA_RULE void store_word(const Geometry& geometry, const Planes<std::uint32_t, N>& cell,
                             std::uint32_t* row, int column) {
  TESSERA_UNROLL
  for (int plane = 0; plane < N; ++plane) {
    row[static_cast<std::size_t>(plane) * geometry.pitch + column] =
        cell[plane] & geometry.used_bits(column);
  }
}

/// Takes one word through one stage, and stores it. On cells, `source` gives its neighbours.
template <int kStage, class Rule, class Source>
TESSERA_RULE void step_word(const Context<Rule>& context, [[maybe_unused]] const Source& source,
                            int column, int row) {
  const Pass& pass = context.pass;
  const Geometry& geometry = pass.geometry;
  const Line line = place_of<Rule>(geometry, row);
  const auto next = [&] {
    if constexpr (OnBitPlanes<Rule>) {
      return update_bits(context.rule, pass, GridBits{pass, column, row}, 0,
                         static_cast<std::uint32_t>(column), line.y, true);
    } else {
      if constexpr (kStage + 1 == kStages<Rule>) {
        if (geometry.fixes_column(column) || geometry.fixes_row(line.y) ||
            (kVolume<Rule> && geometry.fixes_slice(line.z)))
          return stored_cell<Rule>(pass, column, row);
      }
      return update_cell<kStage>(context, source, 0, column, line);
    }
  }();
  if (kStage + 1 == kStages<Rule> && has_nan(next)) context.faults |= kNanFault;
  store_word(geometry, to_words(next), stage_row<Rule, kStage + 1>(pass, row), column);
}

/// One word of the source, whichever way the rule measures.
template <class Rule, class AnySink>
TESSERA_RULE void measure_stored(const Rule& rule, const Pass& pass, int column, int row,
                                 const AnySink& sink) {
  if constexpr (MeasuresAround<Rule>) {
    measure_around(Context<Rule>{rule, pass, sink.totals.faults},
                   GridCells<Rule>{rule, pass, column, row}, 0, column,
                   place_of<Rule>(pass.geometry, row), sink);
  } else {
    measure_word(rule, stored_cell<Rule>(pass, column, row), pass.geometry.used_bits(column), sink);
  }
}

struct NoteBusy {
  int word;
  bool& busy;

  [[nodiscard]] TESSERA_RULE bool wants(const TotalLabel& label) const {
    return label.word == word;
  }
  TESSERA_RULE void take(const TotalLabel& /*label*/, const CountTerm<std::uint32_t>& term) const {
    busy = term.count != 0;
  }
  template <class Term>
  TESSERA_RULE void take(const TotalLabel& /*label*/, const Term& /*term*/) const {}
};

/// Whether a stored word has a share in the tally at this word of a partial sum.
template <class Rule>
TESSERA_RULE bool is_busy(const Rule& rule, const Pass& pass, int column, int row, int word) {
  bool busy = false;
  if constexpr (kMeasuresResults<Rule>) {
    measure_word(rule, stored_cell<Rule>(pass, column, row), pass.geometry.used_bits(column),
                 NoteBusy{word, busy});
  }
  return busy;
}

/// The cells of a derived field, for `pixel_value`.
template <class Rule>
struct DerivedField {
  Context<Rule> context;
  const FieldLayout& field;

  [[nodiscard]] TESSERA_RULE std::uint64_t read(int x, int row) const {
    const GridCells<Rule> source{context.rule, context.pass, x, row};
    const auto words = to_words(context.rule.derive(Cells<Rule, GridCells<Rule>, false>(
        site_of(context.pass, 0, x, source.line), source, context)));
    return field.read(words.plane, 1, 0);
  }

  [[nodiscard]] TESSERA_RULE bool finds_top(RowRange columns, int row) const {
    while (columns.count() > 0 && read(columns.first, row) != field.top_value) ++columns.first;
    return columns.count() > 0;
  }
};

}  // namespace tessera::lattice
