// How a model asks for kernels that are compiled for its Program alone.
#pragma once

#include <memory>
#include <string>

#include "language/program.hpp"
#include "tessera/lattice/engine/queue.hpp"

namespace tessera::equations {

/// A model keeps one for each instruction set and GPU, for all its instances, and destroys it after
/// the last of them. Any thread may call it. Destroying it must not wait for a compiler.
class Tuning {
 public:
  struct State {
    /// Null until they are ready, and then valid for as long as the Tuning. They are given rules as
    /// in rule_layout.hpp. On the CPU only `measure`, `depth`, `advance` and `advances_by_stages`
    /// are used; on a GPU, all but `start` and `census`.
    const lattice::Kernels* kernels = nullptr;
    /// Not null if they, or a GPU's fast ones, never will be: why, as a sentence for the user.
    const std::string* failure = nullptr;
  };

  virtual ~Tuning() = default;
  /// Called before each pass, which may take only microseconds.
  virtual State poll() = 0;
  /// Returns once there are kernels or a failure. Throws if the host cancels.
  virtual State wait(const Host& host) = 0;
  /// A GPU's first kernels are the plain ones. This also waits for the fast ones.
  virtual State wait_for_all(const Host& host) = 0;
};

// Neither waits for a compiler, or throws if there is none.
std::unique_ptr<Tuning> tune_for_cpu(const std::shared_ptr<const Program>& program, cpu::Isa isa);
/// Only in a build with TESSERA_HAS_NVRTC.
std::unique_ptr<Tuning> tune_for_cuda(const std::shared_ptr<const Program>& program, int device);

}  // namespace tessera::equations
