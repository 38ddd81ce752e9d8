#include "host/formats/rasters/decoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/base/memory.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

constexpr std::uint64_t most_raster_cells = std::uint64_t{1} << 40;

double from_half_float(std::uint64_t pattern) {
  const int exponent = static_cast<int>(pattern >> 10 & 31);
  const auto fraction = static_cast<double>(pattern & 1023);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return (pattern & 0x8000) != 0 ? -size : size;
}

void require_cells(const std::filesystem::path& path, std::uint64_t width, std::uint64_t height,
                   std::uint64_t depth, std::uint64_t bytes_per_cell, std::uint64_t most_cells) {
  const std::string size = cells_text(width, height, depth);
  const std::string claim = fmt::format("its header claims {} cells", size);
  if (width == 0 || height == 0 || depth == 0) throw bad_file(path, claim + ", which is empty");
  if (std::max({width, height, depth}) > longest_raster_side ||
      width * height > most_raster_cells / depth) {
    throw bad_file(path, claim + "; a side must be below 2^31 and the whole at most 2^40");
  }
  if (width * height * depth > most_cells) {
    throw bad_file(path, claim + ", more than the file holds; it is cut off or damaged");
  }
  require_memory(width * height * depth * bytes_per_cell,
                 fmt::format("{} ({})", path.string(), size));
}

}  // namespace

void require_raster_size(const std::filesystem::path& path, std::uint64_t width,
                         std::uint64_t height, std::uint64_t bytes_per_cell,
                         std::uint64_t most_cells) {
  require_cells(path, width, height, 1, bytes_per_cell, most_cells);
}

void require_volume_size(const std::filesystem::path& path, std::uint64_t width,
                         std::uint64_t height, std::uint64_t depth, std::uint64_t most_cells) {
  require_cells(path, width, height, depth, sizeof(double), most_cells);
}

std::string cells_text(std::uint64_t width, std::uint64_t height, std::uint64_t depth) {
  return depth == 1 ? fmt::format("{} x {}", width, height)
                    : fmt::format("{} x {} x {}", width, height, depth);
}

std::uint64_t unsigned_from(std::string_view bytes, ByteOrder order) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char byte = bytes[order == ByteOrder::big ? i : bytes.size() - 1 - i];
    value = value << 8 | static_cast<unsigned char>(byte);
  }
  return value;
}

bool SampleType::is_supported() const {
  if (kind == Kind::real) return bits == 16 || bits == 32 || bits == 64;
  return (bits >= 1 && bits <= 32) || bits == 64;
}

double SampleType::value(std::uint64_t pattern) const {
  if (kind == Kind::unsigned_integer) return static_cast<double>(pattern);
  if (kind == Kind::signed_integer) {
    return static_cast<double>(static_cast<std::int64_t>(pattern << (64 - bits)) >> (64 - bits));
  }
  if (bits == 16) return from_half_float(pattern);
  if (bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(pattern));
  return std::bit_cast<double>(pattern);
}

}  // namespace tessera::host
