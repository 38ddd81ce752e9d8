#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "host/formats/text/input_file.hpp"
#include "host/formats/text/remarks.hpp"
#include "tessera/abi/input.h"

namespace tessera::host {

struct Image {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::vector<std::uint8_t> rgb;  ///< three bytes a pixel, row by row from the top
  Remarks remarks;

  /// Points into this image.
  [[nodiscard]] tessera_image abi() const {
    return {sizeof(tessera_image), 0, width, height, rgb.data()};
  }
};

/// BMP, PNG, JPEG or TIFF, told by content. Alpha and gamma are ignored; 16 bits are scaled to 8.
[[nodiscard]] Image read_image(const InputFile& input);
[[nodiscard]] inline Image read_image(const std::filesystem::path& path) {
  return read_image(InputFile{.file = path});
}

}  // namespace tessera::host
