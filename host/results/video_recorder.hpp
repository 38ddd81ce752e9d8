#pragma once

#include <filesystem>

#include "host/base/backlog.hpp"
#include "host/catalog/model/slice.hpp"
#include "host/engine/loop/run_loop.hpp"
#include "host/formats/pictures/video.hpp"

namespace tessera::host {

inline constexpr uint64_t longest_video_side = 2048;

/// Films the shown field every so many steps, and at the end.
class VideoRecorder final : public Observer {
 public:
  /// A line's picture grows downwards, in frames with room for the `planned_steps`.
  VideoRecorder(const std::filesystem::path& path, uint64_t interval, uint64_t planned_steps,
                const Slice& slice = {})
      : path_(path),
        writer_(path),
        interval_(interval),
        planned_steps_(planned_steps),
        slice_(slice) {}

  [[nodiscard]] uint64_t next_visit(uint64_t step) const override;
  void visit(Simulation& simulation) override;
  /// Trouble with the video is thrown only here, so that it costs no other result.
  void finish(Simulation& simulation, const RunOutcome& outcome) override;
  /// Keeps the film so far, unless it would replace an earlier one.
  void fail(const Simulation& simulation, const Divergence& divergence) override;

 private:
  std::filesystem::path path_;
  VideoWriter writer_;
  uint64_t interval_;
  uint64_t planned_steps_;
  Slice slice_;
  uint64_t last_step_ = never;
  bool failed_ = false;
  Backlog backlog_;
};

}  // namespace tessera::host
