#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "host/base/for_each.hpp"

namespace tessera::host {

struct Picture {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::vector<std::uint8_t> rgb;  ///< three bytes a pixel, row by row from the top, no padding
};

/// Each pixel as a square of `factor` by `factor` pixels.
[[nodiscard]] Picture enlarged(const Picture& picture, std::uint64_t factor);

/// The bytes of a PNG file, which do not depend on `for_each`.
[[nodiscard]] std::string encode_png(const Picture& picture, const ForEach& for_each = in_turn);

/// Writes atomically.
void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace tessera::host
