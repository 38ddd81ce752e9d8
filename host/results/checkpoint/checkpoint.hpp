#pragma once

#include <filesystem>
#include <functional>

#include "host/base/atomic_file.hpp"
#include "host/base/file_handle.hpp"
#include "host/engine/loop/time_average.hpp"
#include "host/formats/hdf5/hdf5.hpp"
#include "host/results/manifest.hpp"

namespace tessera::host {

/// Format 2 differs from 1 only in that its series lies in a file beside it.
inline constexpr uint64_t checkpoint_format = 2;

struct CheckpointHeader {
  uint64_t step = 0;
  uint64_t state_hash = 0;
  uint64_t run_id = 0;    ///< marks the files that hold this run's frames
  uint64_t interval = 0;  ///< of --checkpoint-every; 0 for none
};

/// The start of the hidden file that holds a run's series while it runs.
struct OutsideSeries {
  uint64_t bytes = 0;
  uint64_t crc32 = 0;
};
[[nodiscard]] std::string outside_series_name(uint64_t run_id);

/// Writes atomically. `spec` is resolved. `series` gives its sink the rows so far, each a step and
/// the scalar observables, as doubles; none if they lie `outside`.
void write_checkpoint(const std::filesystem::path& path, const CheckpointHeader& header,
                      const RunSpec& spec, Simulation& simulation,
                      const std::vector<Moments>& averages,
                      const std::function<void(const ByteSink&)>& series,
                      std::optional<OutsideSeries> outside = std::nullopt,
                      const WriteProgress& progress = {});

/// An open checkpoint whose checksums all hold. Any other file is bad input, with the reason.
class Checkpoint {
 public:
  explicit Checkpoint(std::filesystem::path path);

  [[nodiscard]] const CheckpointHeader& header() const { return header_; }
  /// An input file that has gone is looked for around the checkpoint.
  [[nodiscard]] const RunSpec& spec() const { return spec_; }
  [[nodiscard]] std::vector<Moments> averages() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] Error refusal(const std::string& reason) const;

  /// `now` says what the model's version and the inputs are today.
  void require_same_inputs(const Simulation& simulation, const RunRecord& now) const;
  /// Brings a new simulation of spec() to the saved step, with the parameters of that step.
  void restore(Simulation& simulation, const RunRecord& now) const;
  void replay_series(size_t scalars,
                     const std::function<void(uint64_t, std::span<const double>)>& take) const;

 private:
  void verify();
  [[nodiscard]] FileHandle open_outside_series() const;

  std::filesystem::path path_;
  hdf5::File file_;
  CheckpointHeader header_;
  RunSpec spec_;
  std::optional<OutsideSeries> outside_;
};

}  // namespace tessera::host
