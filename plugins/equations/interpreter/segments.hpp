// The plain path: code is run on a segment of a row, with each neighbour fetched from the grid by
// its coordinates.
#pragma once

#include <functional>
#include <vector>

#include "interpreter/interpreter.hpp"

namespace tessera::equations {

struct SegmentWork {
  const lattice::Job& job;
  cpu::Isa isa;
  const lattice::RowKernels& sizes;
  const Code& code;
  const StageCode& stage;       ///< whose cells and walls the code reads
  const std::uint32_t* source;  ///< the held rows of those cells
  const CellLayout& writes;

  [[nodiscard]] int halo() const { return stage.radius; }
  [[nodiscard]] int most_columns() const { return sizes.widest - 2 * halo(); }
};

/// One thread's rows.
class Segments {
 public:
  explicit Segments(const SegmentWork& work);

  /// The longest segment that begins there.
  [[nodiscard]] lattice::RowRange from_column(int column) const;
  /// The job's counted cells are the segment's.
  const lattice::RowJob& fetch(int row, lattice::RowRange columns);
  void run(int row, lattice::RowRange columns);

  /// Into a row of the grid. Returns whether all that was stored is finite.
  bool store(std::uint32_t* row) const;
  /// The bits of a field in that column of the grid.
  [[nodiscard]] std::uint64_t result(const lattice::FieldLayout& field, int column) const;

 private:
  void fetch_row(lattice::Line line, std::uint32_t* row);
  void copy_columns(const std::uint32_t* stored, int column, int count, std::uint32_t* row,
                    int word) const;

  const SegmentWork& work_;
  const int pitch_;
  std::vector<Offset> offsets_;  ///< of the rows that are read
  std::vector<std::uint32_t> words_;
  std::vector<const std::uint32_t*> window_;
  std::vector<std::uint32_t> places_;
  lattice::RowJob job_{};
  int origin_ = 0;  ///< the column of the span's first cell
};

/// Runs visit(segments, row, columns, partial sum) on all of these rows, on the queue's threads.
void for_segments(
    const lattice::CpuQueue& queue, const SegmentWork& work, lattice::RowRange rows,
    const std::function<void(Segments&, int, lattice::RowRange, std::uint64_t*)>& visit);

}  // namespace tessera::equations
