#include "host/formats/pictures/picture.hpp"

#include <algorithm>

namespace tessera::host {

Picture enlarged(const Picture& picture, std::uint64_t factor) {
  Picture large{picture.width * factor, picture.height * factor, {}};
  large.rgb.resize(large.width * large.height * 3);
  std::uint8_t* out = large.rgb.data();
  for (std::uint64_t y = 0; y < large.height; ++y) {
    const std::uint8_t* row = picture.rgb.data() + y / factor * picture.width * 3;
    for (std::uint64_t x = 0; x < large.width; ++x) out = std::copy_n(row + x / factor * 3, 3, out);
  }
  return large;
}

}  // namespace tessera::host
