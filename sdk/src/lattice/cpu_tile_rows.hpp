// Moves a tile's rows between the grid and the cache, and mends their ends.
#pragma once

#include <cstring>

#include "src/lattice/cpu_tile.hpp"
#include "tessera/cpu/words.hpp"

namespace tessera::lattice {

template <cpu::Isa isa>
class TileRows {
  using Vector = cpu::Words<isa>;

 public:
  TESSERA_RULE TileRows(const RowKernels& kernels, const Pass& pass, const CpuTiling& tiling,
                        Tile& tile)
      : kernels_(kernels), pass_(pass), tiling_(tiling), tile_(tile) {}

  TESSERA_RULE void load(int row, std::uint32_t* target) const {
    if (tiling_.turned) return load_words(row, {0, tile_.span}, target);
    const std::uint32_t* const source = pass_.source_row(row);
    const std::size_t pitch = pass_.geometry.pitch;
    const int tile_pitch = kernels_.pitch;
    const int planes = pass_.geometry.planes;
    const bool has_doubles = planes != static_cast<int>(kernels_.members.size());
    for (const Tile::Run run : tile_.runs) {
      if (!has_doubles && run.words <= Vector::kLanes) {
        for (int plane = 0; plane < planes; ++plane)
          Vector::load(source + plane * pitch + run.in_grid)
              .store(target + plane * tile_pitch + run.in_tile);
        continue;
      }
      for (const MemberPlace& member : kernels_.members) {
        const std::uint32_t* const from = source + member.plane * pitch + run.in_grid;
        std::uint32_t* const to = target + member.plane * tile_pitch;
        if (member.kind == MemberKind::twice) {
          join_halves(from, from + pitch, to + 2 * run.in_tile, run.words);
          continue;
        }
        // Whole vectors: what spills over is overwritten by the next run, or below.
        for (int word = 0; word < run.words; word += Vector::kLanes)
          Vector::load(from + word).store(to + run.in_tile + word);
      }
    }
    if (pass_.geometry.cells_per_word > 1) return;
    // The last spill may come from another plane, and so hold values that no cell can have.
    for (const MemberPlace& member : kernels_.members) {
      if (member.kind != MemberKind::twice)
        Vector(0U).store(target + member.plane * tile_pitch + tile_.span);
    }
  }

  /// Cell by cell.
  TESSERA_RULE void load_words(int row, RowRange words, std::uint32_t* target) const {
    const std::size_t pitch = pass_.geometry.pitch;
    for (const MemberPlace& member : kernels_.members) {
      std::uint32_t* const to = target + member.plane * kernels_.pitch;
      for (int word = words.first; word < words.end; ++word) {
        const std::uint32_t* const from =
            member.plane * pitch + (tiling_.turned ? pass_.source_row(tile_.origin + word) + row
                                                   : pass_.source_row(row) + tile_.places[word]);
        if (member.kind == MemberKind::twice) {
          join_halves(from, from + pitch, to + 2 * word, 1);
        } else {
          to[word] = *from;
        }
      }
    }
  }

  /// Returns whether it met a NaN or an infinity.
  TESSERA_RULE bool store(int row, const std::uint32_t* result) const {
    const Geometry& geometry = pass_.geometry;
    const int count = tile_.words.count();
    std::uint32_t* const target = tiling_.turned ? pass_.target_row(tile_.words.first) + row
                                                 : pass_.target_row(row) + tile_.words.first;
    const std::size_t stride = geometry.row_words();
    const std::size_t pitch = geometry.pitch;
    const std::uint32_t last_bits = tile_.own_bits[tiling_.halo + count - 1];
    bool nan = false;
    for (const MemberPlace& member : kernels_.members) {
      const bool twice = member.kind == MemberKind::twice;
      const std::uint32_t* const from =
          result + member.plane * kernels_.pitch + (twice ? 2 : 1) * tiling_.halo;
      std::uint32_t* const to = target + member.plane * pitch;
      if (twice) {
        if (tiling_.turned) part_halves(from, to, to + pitch, stride, count);
        if (!tiling_.turned) part_halves(from, to, to + pitch, 1, count);
        nan |= has_all_bits<2>(from + 1, count, 0x7FF00000U);
        continue;
      }
      if (tiling_.turned) {
        for (int word = 0; word < count; ++word) to[word * stride] = from[word];
      } else {
        copy_exactly(from, to, count);
        to[count - 1] = from[count - 1] & last_bits;
      }
      if (member.kind == MemberKind::single) nan |= has_all_bits<1>(from, count, 0x7F800000U);
    }
    return nan;
  }

  [[nodiscard]] TESSERA_RULE RowJob job_for(const Job& job) const {
    const RowRange counted = tile_.words.within(tiling_.along.counted);
    return {job.rule,
            &job.pass,
            isa,
            tile_.span,
            {counted.first - tile_.origin, counted.end - tile_.origin},
            tile_.places.data(),
            tile_.own_bits.data()};
  }

  [[nodiscard]] TESSERA_RULE bool meets_wall() const {
    return !tiling_.along.wraps &&
           (tile_.origin < 0 || tile_.origin + tile_.span > tiling_.along.size);
  }

  /// On cells, the walls at the ends of a row are made by mending the words beyond them. Those
  /// words take their images' places, since a corner is made from them.
  TESSERA_RULE void make_end_ghosts(const StageKernels& reader, RowJob& job, int step, Line place,
                                    std::uint32_t* row) const {
    const int size = tiling_.along.size;
    const RowRange span{0, tile_.span};
    job.level = step;
    for (int depth = 1; depth <= reader.radius; ++depth) {
      for (const int beyond : {-depth, size - 1 + depth}) {
        const int to = beyond - tile_.origin;
        const int from = mirrored(beyond, size) - tile_.origin;
        if (!span.holds(to) || !span.holds(from)) continue;
        tile_.places[to] = tile_.places[from];
        reader.make_ghosts(job, {beyond < 0 ? tiling_.along.low : tiling_.along.high, depth, 1, row,
                                 from, place, row, to});
      }
    }
  }

  [[nodiscard]] TESSERA_RULE bool is_fixed(const TileAxis& axis, int index) const {
    const Sides& sides = pass_.geometry.sides;
    return Geometry::fixes(index, axis.size, sides.of(axis.low), sides.of(axis.high)) && index >= 0;
  }

  /// They never change, so the source still has their values.
  TESSERA_RULE void keep_fixed_cells(int row, bool all, std::uint32_t* out) const {
    if (all) return load(row, out);
    for (const int end : {0, tiling_.along.size - 1}) {
      const int word = end - tile_.origin;
      if (is_fixed(tiling_.along, end))
        load_words(row, RowRange{0, tile_.span}.within({word, word + 1}), out);
    }
  }

  /// Each of `shares` calls asks for some of the rows that come next, so that memory works
  /// alongside.
  TESSERA_RULE void prefetch(const std::uint32_t* source, const std::uint32_t* target, int share,
                             int shares) const {
    if (share * kTileGrain >= tile_.span) return;
    const Geometry& geometry = pass_.geometry;
    for (int plane = 0; plane < geometry.planes; ++plane) {
      const std::size_t first =
          static_cast<std::size_t>(plane) * geometry.pitch + tessera::max(tile_.origin, 0);
      for (int word = share * kTileGrain; word < tile_.span; word += shares * kTileGrain) {
        __builtin_prefetch(source + first + word, 0, 2);
        __builtin_prefetch(target + first + word, 1, 2);
      }
    }
  }

 private:
  TESSERA_RULE static void copy_exactly(const std::uint32_t* from, std::uint32_t* to, int count) {
    int word = 0;
    for (; word + Vector::kLanes <= count; word += Vector::kLanes)
      Vector::load(from + word).store(to + word);
    for (; word + 4 <= count; word += 4) std::memcpy(to + word, from + word, 16);
    TESSERA_UNROLL
    for (int rest = 0; rest < 3; ++rest) {
      if (word + rest < count) to[word + rest] = from[word + rest];
    }
  }

  TESSERA_RULE static void join_halves(const std::uint32_t* low, const std::uint32_t* high,
                                       std::uint32_t* __restrict doubles, std::ptrdiff_t count) {
    for (std::ptrdiff_t cell = 0; cell < count; ++cell) {
      doubles[2 * cell] = low[cell];
      doubles[2 * cell + 1] = high[cell];
    }
  }

  TESSERA_RULE static void part_halves(const std::uint32_t* doubles, std::uint32_t* __restrict low,
                                       std::uint32_t* __restrict high, std::size_t stride,
                                       std::ptrdiff_t count) {
    for (std::ptrdiff_t cell = 0; cell < count; ++cell) {
      low[cell * stride] = doubles[2 * cell];
      high[cell * stride] = doubles[2 * cell + 1];
    }
  }

  template <int kStride>
  TESSERA_RULE static bool has_all_bits(const std::uint32_t* words, std::ptrdiff_t count,
                                        std::uint32_t bits) {
    std::uint32_t most = 0;
    for (std::ptrdiff_t cell = 0; cell < count; ++cell)
      most = tessera::max(most, words[kStride * cell] & bits);
    return most == bits;
  }

  const RowKernels& kernels_;
  const Pass& pass_;
  const CpuTiling& tiling_;
  Tile& tile_;
};

}  // namespace tessera::lattice
