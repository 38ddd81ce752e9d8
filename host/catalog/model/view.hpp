#pragma once

#include <cstddef>

#include "tessera/abi/model.h"

namespace tessera::host {

/// As tessera_view.
struct View {
  size_t field = 0;
  uint64_t x = 0;
  uint64_t y = 0;
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t pixels_x = width;
  uint64_t pixels_y = height;
  uint32_t mode = TESSERA_VIEW_PICTURE;
  uint64_t z = 0;
  uint64_t depth = 1;
  uint64_t pixels_z = depth;

  [[nodiscard]] uint64_t pixel_count() const { return pixels_x * pixels_y * pixels_z; }
  [[nodiscard]] tessera_view abi() const {
    return {sizeof(tessera_view),
            mode,
            field,
            x,
            y,
            width,
            height,
            pixels_x,
            pixels_y,
            z,
            depth,
            pixels_z};
  }
  bool operator==(const View&) const = default;
};

}  // namespace tessera::host
