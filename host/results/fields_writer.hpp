#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "host/base/atomic_file.hpp"
#include "host/base/backlog.hpp"
#include "host/engine/loop/run_loop.hpp"
#include "host/formats/hdf5/hdf5.hpp"

namespace tessera::host {

/// Writes a fields.h5, strip by strip and while the run goes on. It appears on commit().
class FieldsWriter final : public Observer {
 public:
  /// As an observer it takes a frame every `interval` steps, if there is one, and at the end.
  /// `progress` is that of each frame.
  FieldsWriter(const std::filesystem::path& path, const Simulation& simulation,
               std::optional<uint64_t> interval = std::nullopt, WriteProgress progress = {});

  void add_frame(Simulation& simulation);
  /// Takes over a frame from another file of the same run.
  void copy_frame(const hdf5::File& from, uint64_t frame, uint64_t step, const InstanceInfo& info);
  /// By this a resumed run knows its own frames.
  void set_run_id(uint64_t id) { file_.set_attribute("run_id", id); }
  void commit();
  /// Of each frame so far: its physical time, or its step if the model has none.
  [[nodiscard]] const std::vector<double>& frame_times() const { return frame_times_; }

  [[nodiscard]] uint64_t next_visit(uint64_t step) const override;
  void visit(Simulation& simulation) override { add_frame(simulation); }
  void finish(Simulation& simulation, const RunOutcome& outcome) override;
  void fail(const Simulation& simulation, const Divergence& divergence) override;

 private:
  struct StoredField {
    size_t index;
    bool compressed;
    hdf5::Dataset dataset;
  };
  using StripReader = std::function<void(const View& strip, void* values)>;

  /// Reads all of the field at once, and leaves its writing to the backlog.
  void add_field(StoredField& field, const InstanceInfo& info, const StripReader& read);
  void add_step(uint64_t step);
  void add_observed(double time, std::vector<std::vector<double>> arrays);
  void create_field(const InstanceInfo& info, size_t index);
  void create_array(const Observable& array);

  AtomicFile destination_;
  hdf5::File file_;
  hdf5::Dataset steps_;
  std::optional<hdf5::Dataset> times_;
  std::vector<StoredField> fields_;
  std::vector<hdf5::Dataset> arrays_;
  std::optional<uint64_t> interval_;
  uint64_t frames_ = 0;
  std::vector<double> frame_times_;
  uint64_t last_step_ = never;
  std::shared_ptr<ThreadPool> threads_;
  WriteProgress progress_;
  Backlog backlog_;  ///< does all the writing of frames, so that it comes in one order
};

}  // namespace tessera::host
