#pragma once

#include <filesystem>
#include <optional>

#include "host/results/fields_writer.hpp"

namespace tessera::host {

/// fields.h5 appears only when a run ends, and copying all frames into each checkpoint would take
/// ever longer. So the frames between two checkpoints also go into a hidden file of their own,
/// which lasts until fields.h5 holds them.
class SavedFrames {
 public:
  SavedFrames(std::filesystem::path folder, uint64_t run_id)
      : folder_(std::move(folder)), run_id_(run_id) {}

  void add(Simulation& simulation);
  /// Puts the frames since the last call on the disk.
  void seal();
  /// Copies the frames at multiples of `interval` up to the simulation's step, wherever they are.
  void restore(FieldsWriter& into, const Simulation& simulation, uint64_t interval) const;

 private:
  std::filesystem::path folder_;
  uint64_t run_id_;
  std::optional<FieldsWriter> open_;
};

}  // namespace tessera::host
