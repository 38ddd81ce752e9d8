// A rule's GPU kernels, from NVRTC. This needs no GPU.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "language/program.hpp"

namespace tessera::equations {

/// The variable in which each part holds the rule's GpuFacts.
inline constexpr const char* kFactsName = "tessera_facts";

/// Some of a rule's kernels, as the CUDA runtime loads them.
struct GpuCode {
  std::vector<std::pair<int, std::string>> names;  ///< for each GpuKernel that the rule has
  std::string image;

  [[nodiscard]] std::string to_bytes() const;
  static GpuCode from_bytes(const std::string& bytes);
};

class Nvrtc {
 public:
  /// Loads the library, or throws. `architecture` is 90 for compute capability 9.0.
  Nvrtc(const Program& program, int architecture);

  /// The first part has the plain kernels, which take a fraction of the time of any other.
  [[nodiscard]] std::vector<std::string> recipes() const;
  [[nodiscard]] GpuCode compile(std::size_t part, const std::stop_token& stop) const;

 private:
  std::string source_;
  std::vector<std::string> options_;
  bool knows_the_gpu_ = false;
};

}  // namespace tessera::equations
