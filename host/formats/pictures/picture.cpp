#include "host/formats/pictures/picture.hpp"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <string>

#include "host/base/atomic_file.hpp"
#include "host/base/error.hpp"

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

void write_png(const std::filesystem::path& path, const Picture& picture) {
  constexpr std::size_t bytes_worth_compressing_hard = std::size_t{8} << 20;
  AtomicFile file(path);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  image.format = PNG_FORMAT_RGB;
  if (picture.rgb.size() > bytes_worth_compressing_hard) image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.rgb.data(), 0, nullptr) ==
      0) {
    throw failure(fmt::format("cannot write {}, of {} x {} pixels: {}", path.string(),
                              picture.width, picture.height, image.message));
  }
  file.write(std::string_view(bytes).substr(0, size));
  file.commit();
}

}  // namespace tessera::host
