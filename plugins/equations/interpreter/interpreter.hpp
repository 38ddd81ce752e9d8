// A Program's kernels for the CPU, with no compiler.
#pragma once

#include <vector>

#include "interpreter/code.hpp"
#include "tessera/lattice/engine/rule_adapter.hpp"

namespace tessera::equations {

/// The code of one stage, and of the walls that it sees.
struct StageCode {
  int radius = 1;
  CellLayout reads;
  Code update;
  std::array<Code, 6> beyond;

  /// As StageKernels::make_ghosts.
  void make_ghosts(const lattice::RowJob& job, const lattice::GhostJob& ghosts) const;
};

class Interpreter {
 public:
  /// The program must outlive it.
  explicit Interpreter(const Program& program);

  [[nodiscard]] const std::vector<lattice::TotalLabel>& labels() const { return labels_; }
  [[nodiscard]] const lattice::Stepping& stepping() const { return stepping_; }
  /// The most steps that `advance` takes.
  [[nodiscard]] int depth() const { return depth_; }

  // As in lattice::Kernels.
  void start(const lattice::CpuQueue& queue, const lattice::Job& job) const;
  void measure(const lattice::CpuQueue& queue, const lattice::Job& job) const;
  void advance_plainly(const lattice::CpuQueue& queue, const lattice::Job& job) const;
  void advance(const lattice::CpuQueue& queue, const lattice::Job& job) const;
  void derive(const lattice::CpuQueue& queue, const lattice::Job& job,
              const lattice::Drawing& drawing) const;

 private:
  void choose_tiles();
  template <std::size_t kStage>
  void offer_stage_to_tiles();
  void measure_row(lattice::RowJob job, std::uint64_t* partial) const;

  const Program& program_;
  std::vector<lattice::TotalLabel> labels_;
  const CellLayout cell_;
  const CellLayout derived_;
  lattice::Stepping stepping_;
  int depth_ = 1;
  lattice::RowKernels tiles_;
  std::vector<StageCode> stages_;
  Code start_;
  Code measure_;
  Code derive_;
};

}  // namespace tessera::equations
