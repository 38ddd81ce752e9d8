// A back end, as the engine sees it: memory, a queue of work, and one rule's kernels.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "tessera/cpu/dispatch.hpp"
#include "tessera/lattice/engine/field_layout.hpp"
#include "tessera/model/setup.hpp"

namespace tessera::lattice {

struct Job {
  const void* rule = nullptr;
  Pass pass;
  /// In the back end's memory. If there are any, all other words are left as they are.
  std::span<const Patch> patches;
};

/// Some rows of a view's pixels, which lie in main memory.
struct Drawing {
  FieldLayout field;
  tessera_view view;
  std::uint64_t first_row;
  std::uint64_t rows;
  void* pixels;
};

class Queue {
 public:
  virtual ~Queue() = default;

  /// Whether its memory is main memory, which the engine may touch.
  [[nodiscard]] virtual bool on_host() const = 0;
  virtual void require_memory(double bytes) = 0;
  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// Main memory that `copy` moves fastest.
  [[nodiscard]] virtual std::shared_ptr<void> allocate_staging(std::size_t bytes) = 0;

  // These may only be queued. Pointers are its own or the host's.
  virtual void copy(void* target, const void* source, std::size_t bytes) = 0;
  virtual void zero(void* target, std::size_t bytes) = 0;
  /// Adds the hash of the source's counted rows to the first partial sum.
  virtual void hash(const Pass& pass) = 0;
  /// Works out each total from the partial sum before the pass's first.
  virtual void settle(const Pass& pass, std::span<const TotalLabel> labels, double* totals) = 0;
  virtual void wait() = 0;

  virtual void render(const Pass& pass, const Drawing& drawing) = 0;
};

/// The CPU's kernels take their threads and instruction set from here.
class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(const Host& services) : host(services) {}

  [[nodiscard]] bool on_host() const override { return true; }
  void require_memory(double bytes) override { host.require_memory(bytes); }
  std::shared_ptr<void> allocate(std::size_t bytes) override;
  std::shared_ptr<void> allocate_staging(std::size_t bytes) override { return allocate(bytes); }
  void copy(void* target, const void* source, std::size_t bytes) override;
  void zero(void* target, std::size_t bytes) override;
  void hash(const Pass& pass) override;
  void settle(const Pass& pass, std::span<const TotalLabel> labels, double* totals) override;
  void wait() override {}
  void render(const Pass& pass, const Drawing& drawing) override;

  /// Draws each pixel from make_cells(faults), which reads a field as StoredField does.
  template <class MakeCells>
  void draw(const Pass& pass, const Drawing& drawing, const MakeCells& make_cells) const {
    draw_rows(pass, drawing, [&](std::uint64_t row) {
      std::uint32_t faults = 0;
      const auto cells = make_cells(faults);
      const RowsOfPixel rows(pass, drawing.view, row);
      for (std::uint64_t column = 0; column < drawing.view.pixels_x; ++column) {
        drawing.field.store(pixel_value(cells, drawing.view, column, rows), drawing.pixels,
                            row * drawing.view.pixels_x + column);
      }
      pass.report(faults);
    });
  }

  /// Runs task(i, partials) for each i below count. The partial sums that a task is given start at
  /// zero, and are merged into the pass's own.
  void gather(const Pass& pass, std::uint64_t count,
              const std::function<void(std::uint64_t, std::uint64_t*)>& task) const;
  /// The same, over `rows` cut into pieces.
  void gather_rows(const Pass& pass, RowRange rows,
                   const std::function<void(RowRange, std::uint64_t*)>& task) const;

  /// The same, for each of the job's patches, which is then copied from the source to the target.
  void gather_patches(const Job& job,
                      const std::function<void(std::size_t, std::uint64_t*)>& task) const;

  const Host host;
  const cpu::Isa isa = cpu::chosen_isa();

 private:
  void draw_rows(const Pass& pass, const Drawing& drawing,
                 const std::function<void(std::uint64_t)>& draw_row) const;
};

struct Kernels {
  std::function<std::unique_ptr<Queue>(const Setup& setup)> make_queue;
  /// Fills the target's written rows.
  void (*start)(Queue& queue, const Job& job) = nullptr;
  /// Adds every total of the source's counted rows to the first partial sum.
  void (*measure)(Queue& queue, const Job& job) = nullptr;
  /// One step, a stage at a time, without measuring.
  void (*advance_plainly)(Queue& queue, const Job& job) = nullptr;
  /// How many of pass.steps steps `advance` should be asked to take in one pass; it can also take
  /// fewer. 0 if only the plain path serves.
  int (*depth)(Queue& queue, const Job& job) = nullptr;
  void (*advance)(Queue& queue, const Job& job) = nullptr;
  bool advances_by_stages = false;  ///< as the plain path does: through `between`, unmeasured
  /// Takes all the steps of several whole grids that have a depth, and returns the steps per pass.
  /// May be null.
  int (*advance_together)(Queue& queue, std::span<const Job> jobs) = nullptr;
  /// Null unless the rule has derived fields.
  void (*derive)(Queue& queue, const Job& job, const Drawing& drawing) = nullptr;

  /// Measures the source's patches, copies them to the target, and gives for each the smallest one
  /// that holds all its shares in the tally at `word`. Null if `advance` takes no patches.
  void (*census)(Queue& queue, const Job& job, int word, Patch* busy) = nullptr;
  int patch_columns = 0;  ///< at most
};

/// No patch is higher.
inline constexpr int kPatchRows = 64;

/// How the half of a plugin that nvcc compiled hands its kernels to the other half.
void register_cuda_kernels(const char* model, std::vector<Kernels> kernels);

}  // namespace tessera::lattice
