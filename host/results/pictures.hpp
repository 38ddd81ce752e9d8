#pragma once

#include <filesystem>
#include <string>

#include "host/engine/loop/run_loop.hpp"
#include "host/formats/pictures/picture.hpp"
#include "host/formats/pictures/video.hpp"

namespace tessera::host {

inline constexpr uint64_t longest_picture_side = 4096;
inline constexpr uint64_t longest_video_side = 2048;

/// The whole field in colour over any backdrop: one pixel a cell, or if a side would pass
/// `longest_side`, one pixel for each n x n cells.
[[nodiscard]] Picture picture_of(Simulation& simulation, size_t field,
                                 uint64_t longest_side = longest_picture_side);

/// Films the shown field every so many steps, and at the end.
class VideoRecorder final : public Observer {
 public:
  VideoRecorder(const std::filesystem::path& path, uint64_t interval)
      : writer_(path), interval_(interval) {}

  [[nodiscard]] uint64_t next_visit(uint64_t step) const override;
  void visit(Simulation& simulation) override;
  /// Trouble with the video is thrown only here, so that it costs no other result.
  void finish(Simulation& simulation, const RunOutcome& outcome) override;

 private:
  VideoWriter writer_;
  uint64_t interval_;
  uint64_t last_step_ = never;
  std::string trouble_;
};

}  // namespace tessera::host
