#include "interpreter/segments.hpp"

#include <cstring>

#include "interpreter/machine.hpp"
#include "tessera/lattice/engine/plain.hpp"

namespace tessera::equations {

using lattice::Crossing;
using lattice::MemberKind;
using lattice::RowRange;
using lattice::Side;

Segments::Segments(const SegmentWork& work)
    : work_(work), pitch_(work.code.shape.pitch), offsets_(work.code.rows), places_(pitch_) {
  const lattice::Geometry& geometry = work.job.pass.geometry;
  const int down = work.sizes.on_line ? 0 : work.stage.radius;
  const int back = geometry.volume ? down : 0;
  if (!work.code.convolutions.empty()) {
    offsets_.clear();
    for (int dz = -back; dz <= back; ++dz) {
      for (int dy = -down; dy <= down; ++dy) offsets_.push_back({0, dy, dz});
    }
  }
  // The first and last cells of a span read past its ends.
  const std::size_t margin = pitch_ - work.sizes.widest;
  const std::size_t row_words = static_cast<std::size_t>(work.stage.reads.planes) * pitch_;
  words_.resize(margin + offsets_.size() * row_words + work.writes.planes * pitch_);
  const int middle = work.code.shape.row_at({0, down, back});
  window_.resize(2 * middle + 1);
  std::uint32_t* row = words_.data() + margin;
  for (const Offset& offset : offsets_)
    window_[middle + work.code.shape.row_at(offset)] = std::exchange(row, row + row_words);
  job_.rule = work.job.rule;
  job_.pass = &work.job.pass;
  job_.isa = work.isa;
  job_.places = places_.data();
  job_.rows = &window_[middle];
  job_.out = row;
}

RowRange Segments::from_column(int column) const {
  return {column, min(column + work_.most_columns(), job_.pass->geometry.width)};
}

const lattice::RowJob& Segments::fetch(int row, RowRange columns) {
  const lattice::Geometry& geometry = job_.pass->geometry;
  const int halo = work_.halo();
  if (job_.span == 0 || origin_ != columns.first - halo) {
    origin_ = columns.first - halo;
    job_.counted = {halo, halo + columns.count()};
    job_.span = round_up(columns.count() + 2 * halo, work_.sizes.grain);
    for (int word = 0; word < job_.span; ++word) {
      const int column = origin_ + word;
      places_[word] = RowRange{0, geometry.width}.holds(column) ? column
                      : geometry.wraps_x()                      ? wrap(column, geometry.width)
                                           : lattice::mirrored(column, geometry.width);
    }
  }
  const lattice::Line line = geometry.line_of(row);
  job_.place = geometry.y_of(line.y);
  job_.z = wrap(line.z, geometry.depth);
  for (const Offset& offset : offsets_) {
    fetch_row({line.y + offset[1], line.z + offset[2]},
              const_cast<std::uint32_t*>(job_.rows[work_.code.shape.row_at(offset)]));
  }
  return job_;
}

// A corner's cell is carried across the walls in the order of their axes.
void Segments::fetch_row(lattice::Line line, std::uint32_t* row) {
  const lattice::Pass& pass = *job_.pass;
  const lattice::Geometry& geometry = pass.geometry;
  const Crossing y(line.y, geometry.height, geometry.wraps_y(), Side::top, Side::bottom);
  const Crossing z(line.z, geometry.depth, geometry.wraps_z(), Side::front, Side::back);
  const lattice::Line image{geometry.y_of(y.image), wrap(z.image, geometry.depth)};
  const int stored_row = geometry.volume ? z.image * geometry.height + image.y : y.image;
  const std::uint32_t* const stored =
      work_.source + pass.held_index(stored_row) * geometry.pitch * work_.stage.reads.planes;
  const auto cross = [&](const Crossing& wall, int word, int count) {
    if (wall.distance == 0) return;
    work_.stage.make_ghosts(job_, {wall.side, wall.distance, count, row, word, image, row, word});
  };

  const int words = job_.counted.end + work_.halo();
  const RowRange inside = RowRange{-origin_, geometry.width - origin_}.within({0, words});
  copy_columns(stored, origin_ + inside.first, inside.count(), row, inside.first);
  for (const RowRange outside : {RowRange{0, inside.first}, RowRange{inside.end, words}}) {
    for (int word = outside.first; word < outside.end; ++word) {
      copy_columns(stored, static_cast<int>(places_[word]), 1, row, word);
      cross({origin_ + word, geometry.width, geometry.wraps_x(), Side::left, Side::right}, word, 1);
    }
  }
  cross(y, 0, words);
  cross(z, 0, words);
}

void Segments::copy_columns(const std::uint32_t* stored, int column, int count, std::uint32_t* row,
                            int word) const {
  const std::size_t stored_pitch = job_.pass->geometry.pitch;
  for (const lattice::MemberPlace& member : work_.stage.reads.members) {
    const std::uint32_t* const from = stored + member.plane * stored_pitch + column;
    std::uint32_t* const to = row + member.plane * pitch_;
    if (member.kind != MemberKind::twice) {
      std::copy_n(from, count, to + word);
      continue;
    }
    for (int cell = 0; cell < count; ++cell) {
      to[2 * (word + cell)] = from[cell];
      to[2 * (word + cell) + 1] = from[stored_pitch + cell];
    }
  }
}

void Segments::run(int row, RowRange columns) { run_code(work_.code, fetch(row, columns)); }

bool Segments::store(std::uint32_t* row) const {
  const std::size_t stored_pitch = job_.pass->geometry.pitch;
  const int first = job_.counted.first;
  const int count = job_.counted.count();
  bool is_finite = true;
  for (const lattice::MemberPlace& member : work_.writes.members) {
    const std::uint32_t* const from = job_.out + member.plane * pitch_;
    std::uint32_t* to = row + member.plane * stored_pitch + origin_ + first;
    if (member.kind == MemberKind::twice) {
      for (int cell = 0; cell < count; ++cell) {
        to[cell] = from[2 * (first + cell)];
        to[stored_pitch + cell] = from[2 * (first + cell) + 1];
      }
      to += stored_pitch;
    } else {
      std::copy_n(from + first, count, to);
    }
    if (member.kind == MemberKind::whole) continue;
    const std::uint32_t exponent = member.kind == MemberKind::twice ? 0x7FF00000U : 0x7F800000U;
    std::uint32_t overflows = 0;
    for (int cell = 0; cell < count; ++cell) overflows |= (to[cell] & exponent) == exponent ? 1 : 0;
    is_finite = is_finite && overflows == 0;
  }
  return is_finite;
}

std::uint64_t Segments::result(const lattice::FieldLayout& field, int column) const {
  const bool is_double = field.kind == lattice::FieldLayout::Kind::double_real;
  const std::uint32_t* const words =
      job_.out + field.plane * pitch_ + (is_double ? 2 : 1) * (column - origin_);
  return is_double ? std::uint64_t{words[1]} << 32 | words[0] : words[0];
}

void for_segments(const lattice::CpuQueue& queue, const SegmentWork& work, RowRange rows,
                  const std::function<void(Segments&, int, RowRange, std::uint64_t*)>& visit) {
  constexpr int kCellsATask = 1 << 16;
  const int width = work.job.pass.geometry.width;
  const std::int64_t across = divide_up(width, work.most_columns());
  const std::int64_t count = across * rows.count();
  const std::int64_t each = divide_up(kCellsATask, min(width, work.most_columns()));
  queue.gather(
      work.job.pass, divide_up(count, each), [&](std::int64_t task, std::uint64_t* partial) {
        Segments segments(work);
        for (std::int64_t index = task * each; index < min(count, (task + 1) * each); ++index) {
          visit(segments, rows.first + static_cast<int>(index / across),
                segments.from_column(static_cast<int>(index % across) * work.most_columns()),
                partial);
        }
      });
}

}  // namespace tessera::equations
