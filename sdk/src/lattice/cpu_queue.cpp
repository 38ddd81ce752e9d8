#include <cstring>
#include <mutex>

#include "tessera/cpu/buffer.hpp"
#include "tessera/cpu/float_mode.hpp"
#include "tessera/lattice/engine/queue.hpp"

namespace tessera::lattice {
namespace {

template <class Move>
void in_pieces(const Host& host, std::size_t bytes, const Move& move) {
  constexpr std::size_t kPieceBytes = 4U << 20;
  host.parallel_for(divide_up(bytes, kPieceBytes), [&](std::uint64_t piece) {
    move(piece * kPieceBytes, min(kPieceBytes, bytes - piece * kPieceBytes));
  });
}

}  // namespace

std::shared_ptr<void> CpuQueue::allocate(std::size_t bytes) {
  constexpr std::size_t kVectorBytes = 64;  // kernels read whole vectors past a row's end
  return {cpu::allocate(bytes + kVectorBytes), std::free};
}

void CpuQueue::copy(void* target, const void* source, std::size_t bytes) {
  in_pieces(host, bytes, [&](std::size_t offset, std::size_t count) {
    std::memcpy(static_cast<char*>(target) + offset, static_cast<const char*>(source) + offset,
                count);
  });
}

void CpuQueue::zero(void* target, std::size_t bytes) {
  in_pieces(host, bytes, [&](std::size_t offset, std::size_t count) {
    std::memset(static_cast<char*>(target) + offset, 0, count);
  });
}

void CpuQueue::gather(const Pass& pass, std::uint64_t count,
                      const std::function<void(std::uint64_t, std::uint64_t*)>& task) const {
  const std::uint64_t partials = max(pass.steps, 1);
  std::mutex merging;
  host.parallel_for(count, [&](std::uint64_t index) {
    std::vector<std::uint64_t> own(partials * (pass.format.words + pass.format.bins));
    const cpu::FloatMode mode(pass.keeps_denormals);
    task(index, own.data());
    if (pass.partials == nullptr) return;
    const std::scoped_lock lock(merging);
    merge_partials(pass.partials, own.data(), partials, pass.format);
  });
}

void CpuQueue::gather_rows(const Pass& pass, RowRange rows,
                           const std::function<void(RowRange, std::uint64_t*)>& task) const {
  constexpr std::size_t kPieceWords = 1U << 16;
  const auto piece_rows = static_cast<int>(divide_up(kPieceWords, pass.geometry.row_words()));
  gather(pass, divide_up(rows.count(), piece_rows),
         [&](std::uint64_t piece, std::uint64_t* partial) {
           const int first = rows.first + static_cast<int>(piece) * piece_rows;
           task(rows.within({first, first + piece_rows}), partial);
         });
}

void CpuQueue::hash(const Pass& pass) {
  gather_rows(pass, pass.counted, [&](RowRange rows, std::uint64_t* partial) {
    std::uint64_t sum = 0;
    for (int row = rows.first; row < rows.end; ++row) {
      const std::uint32_t* const words = pass.source_row(row);
      for (int column = 0; column < pass.geometry.columns; ++column) {
        sum += hash_word(pass.geometry, words, column, row);
      }
    }
    partial[kHashWord] = sum;
  });
}

void CpuQueue::gather_patches(const Job& job,
                              const std::function<void(std::size_t, std::uint64_t*)>& task) const {
  constexpr std::size_t kPatchesATask = 16;
  const Pass& pass = job.pass;
  const std::size_t count = job.patches.size();
  gather(pass, divide_up(count, kPatchesATask), [&](std::uint64_t piece, std::uint64_t* partial) {
    const auto for_lines = [&pass](const Patch& patch, const auto& visit) {
      for (int row = patch.rows.first; row < patch.rows.end; ++row) {
        for (int plane = 0; plane < pass.geometry.planes; ++plane) {
          const auto first =
              static_cast<std::size_t>(plane) * pass.geometry.pitch + patch.columns.first;
          visit(pass.source_row(row) + first, pass.target_row(row) + first, patch.columns.count());
        }
      }
    };
    for (auto index = piece * kPatchesATask; index < min(count, (piece + 1) * kPatchesATask);
         ++index) {
      // Its rows lie too far apart for the processor to foresee them.
      for_lines(job.patches[min(index + 1, count - 1)], [](const auto* from, auto* to, int words) {
        for (const int word : {0, words - 1}) {
          __builtin_prefetch(from + word, 0, 2);
          __builtin_prefetch(to + word, 1, 2);
        }
      });
      task(index, partial);
      for_lines(job.patches[index],
                [](const auto* from, auto* to, int words) { std::copy_n(from, words, to); });
    }
  });
}

void CpuQueue::settle(const Pass& pass, std::span<const TotalLabel> labels, double* totals) {
  const cpu::FloatMode as_on_a_gpu(true);
  for (const TotalLabel& label : labels)
    totals[label.index] = value_of(label, pass.partials - pass.format.words, pass.geometry.cells());
}

void CpuQueue::draw_rows(const Pass& pass, const Drawing& drawing,
                         const std::function<void(std::uint64_t)>& draw_row) const {
  constexpr std::uint64_t kPiecePixels = 1U << 15;
  const std::uint64_t piece_rows = divide_up(kPiecePixels, drawing.view.pixels_x);
  host.parallel_for(divide_up(drawing.rows, piece_rows), [&](std::uint64_t piece) {
    const cpu::FloatMode mode(pass.keeps_denormals);
    for (auto row = piece * piece_rows; row < min(drawing.rows, (piece + 1) * piece_rows); ++row)
      draw_row(drawing.first_row + row);
  });
}

void CpuQueue::render(const Pass& pass, const Drawing& drawing) {
  const FieldLayout& field = drawing.field;
  const tessera_view& view = drawing.view;
  const bool as_stored = !field.on_bit_planes() && field.element_bytes() == sizeof(std::uint32_t) &&
                         view.width == view.pixels_x && view.height == view.pixels_y &&
                         view.depth == view.pixels_z;
  if (!as_stored) {
    return draw(pass, drawing, [&](std::uint32_t& /*faults*/) { return StoredField{pass, field}; });
  }
  const std::size_t first = static_cast<std::size_t>(field.plane) * pass.geometry.pitch + view.x;
  draw_rows(pass, drawing, [&](std::uint64_t row) {
    const std::uint64_t width = view.width;
    std::memcpy(static_cast<std::uint32_t*>(drawing.pixels) + row * width,
                pass.source_row(RowsOfPixel(pass, view, row).first()) + first,
                width * sizeof(std::uint32_t));
  });
}

}  // namespace tessera::lattice
