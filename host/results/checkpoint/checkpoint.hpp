#pragma once

#include <filesystem>
#include <functional>

#include "host/engine/loop/time_average.hpp"
#include "host/formats/hdf5/hdf5.hpp"

namespace tessera::host {

inline constexpr uint64_t checkpoint_format = 1;
inline constexpr const char* checkpoint_name = "checkpoint.h5";

struct CheckpointHeader {
  uint64_t step = 0;
  uint64_t state_hash = 0;
  uint64_t run_id = 0;    ///< marks the files that hold this run's frames
  uint64_t interval = 0;  ///< of --checkpoint-every; 0 for none
};

/// Writes atomically. `spec` is resolved. `series` gives its sink the rows so far, each a step and
/// the scalar observables, as doubles.
void write_checkpoint(const std::filesystem::path& path, const CheckpointHeader& header,
                      const RunSpec& spec, Simulation& simulation,
                      const std::vector<Moments>& averages,
                      const std::function<void(const ByteSink&)>& series);

/// An open checkpoint whose checksums all hold. Any other file is bad input, with the reason.
class Checkpoint {
 public:
  explicit Checkpoint(std::filesystem::path path);

  [[nodiscard]] const CheckpointHeader& header() const { return header_; }
  /// An input file that has gone is looked for beside the checkpoint.
  [[nodiscard]] const RunSpec& spec() const { return spec_; }
  [[nodiscard]] std::vector<Moments> averages() const;

  /// Brings a new simulation of spec() to the saved step, with the parameters of that step. `now`
  /// says what the model's version and the inputs are today.
  void restore(Simulation& simulation, const RunRecord& now) const;
  void replay_series(size_t scalars,
                     const std::function<void(uint64_t, std::span<const double>)>& take) const;

 private:
  void verify();
  [[nodiscard]] Error refusal(const std::string& reason) const;

  std::filesystem::path path_;
  hdf5::File file_;
  CheckpointHeader header_;
  RunSpec spec_;
};

}  // namespace tessera::host
