// A GPU and a rule's kernels, as the launcher sees them, whichever compiler made the kernels.
#pragma once

#include <array>
#include <atomic>

#include "tessera/lattice/engine/gpu_launch.hpp"
#include "tessera/lattice/engine/queue.hpp"

namespace tessera::lattice {

struct GpuRule {
  GpuFacts facts;
  /// Handles that the CUDA runtime takes, and that stay valid. Null where the rule has none. Those
  /// of tiles, strips, boxes and volumes may come during a run, which does without them until then.
  std::array<std::atomic<const void*>, kGpuKernels> kernels = {};
  bool (*takes_shortcut)(const void* rule) = nullptr;  ///< null: always

  [[nodiscard]] bool has(int place) const { return kernels[place] != nullptr; }
};

/// What a kernel can have on one GPU.
struct KernelLimits {
  int shared_bytes = 0;     ///< beyond its static ones
  int resident_blocks = 1;  ///< on a multiprocessor, of its largest kind
  int registers = 0;        ///< of a thread
  bool starts_early = false;
};

struct Launch {
  const void* kernel;
  unsigned blocks;
  int threads;
  int shared_bytes = 0;
  unsigned copies = 1;  ///< of all blocks, along y
};

class GpuQueue : public Queue {
 public:
  explicit GpuQueue(const GpuRule& own) : rule(own) {}

  [[nodiscard]] bool on_host() const final { return false; }
  [[nodiscard]] virtual int multiprocessors() const = 0;
  /// Also lets the kernel use all that memory. Remembered for each GPU, from the first call.
  virtual KernelLimits limits_of(const void* kernel, bool runs_beside_another) = 0;

  virtual void launch(const Launch& shape, void** arguments) = 0;
  /// For a kernel that calls await_last_kernel.
  virtual void launch_early(const Launch& shape, void** arguments) = 0;
  /// Launches it only if all its blocks can run at once, so that they can wait for each other.
  virtual bool launch_all_at_once(const Launch& shape, void** arguments) = 0;

  /// Calls draw_some(pixels) for a few pixels at a time, and brings them to main memory.
  virtual void draw(const Drawing& drawing, const std::function<void(PixelRange)>& draw_some) = 0;
  /// GPU memory that lives until the next call.
  virtual void* scratch(std::size_t bytes) = 0;

  const GpuRule& rule;
};

/// Chooses among the rule's kernels and launches them. It lacks `make_queue`, which must give a
/// GpuQueue of this rule.
Kernels gpu_launcher(const GpuRule& rule);

/// The same, with CUDA's queue. `rule` must outlive all use of the result.
Kernels cuda_kernels(const GpuRule& rule);

}  // namespace tessera::lattice
