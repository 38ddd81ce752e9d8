#include "host/results/checkpoint/saved_frames.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/text/words.hpp"
#include "host/results/manifest.hpp"

namespace tessera::host {
namespace {

// In order of their first steps.
std::vector<std::filesystem::path> hidden_frame_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(frames_prefix)) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

// Empty unless the file holds frames of this run.
std::vector<int64_t> frame_steps(const std::filesystem::path& path, uint64_t run_id) {
  try {
    const hdf5::File file = hdf5::File::open(path);
    if (file.integer_attribute("run_id") != run_id) return {};
    const hdf5::Dataset dataset = file.dataset("step");
    std::vector<int64_t> steps(dataset.shape().at(0));
    dataset.read({0}, {steps.size()}, TESSERA_ELEMENT_I64, steps.data());
    return steps;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void SavedFrames::add(Simulation& simulation) {
  if (!open_) {
    open_.emplace(folder_ / fmt::format("{}{:016x}-{:020}.h5", frames_prefix, run_id_,
                                        simulation.steps_done()),
                  simulation);
    open_->set_run_id(run_id_);
  }
  open_->add_frame(simulation);
}

void SavedFrames::seal() {
  if (open_) open_->commit();
  open_.reset();
}

void SavedFrames::restore(FieldsWriter& into, const Simulation& simulation,
                          uint64_t interval) const {
  std::vector<std::filesystem::path> files = hidden_frame_files(folder_);
  files.insert(files.begin(), folder_ / "fields.h5");
  uint64_t next_step = 0;
  uint64_t lacking = simulation.steps_done() / interval + 1;
  for (const std::filesystem::path& path : files) {
    const std::vector<int64_t> steps = frame_steps(path, run_id_);
    if (steps.empty()) continue;
    const hdf5::File file = hdf5::File::open(path);
    for (size_t frame = 0; frame < steps.size(); ++frame) {
      const auto step = static_cast<uint64_t>(steps[frame]);
      if (step < next_step || step > simulation.steps_done() || step % interval != 0) continue;
      into.copy_frame(file, frame, step, simulation.info());
      next_step = step + 1;
      --lacking;
    }
  }
  if (lacking == 0) return;
  warn(fmt::format("fields.h5 will lack {} from before the checkpoint: the folder has lost them",
                   counted(lacking, "frame")));
}

}  // namespace tessera::host
