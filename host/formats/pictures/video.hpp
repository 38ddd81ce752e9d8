#pragma once

#include <filesystem>
#include <memory>

#include "host/formats/pictures/picture.hpp"

namespace tessera::host {

/// Encodes pictures with ffmpeg. The file appears on commit().
class VideoWriter {
 public:
  /// The extension chooses the format: .mp4, .mkv, .mov, .webm, .avi or .gif. Another one, a folder
  /// that cannot be written to and a missing ffmpeg are reported here, before any frame.
  explicit VideoWriter(const std::filesystem::path& path, int frames_per_second = 30);
  ~VideoWriter();

  /// Every frame has the size of the first, which can be any. Small frames are enlarged.
  void add(const Picture& frame);
  void commit();

 private:
  struct Encoder;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace tessera::host
