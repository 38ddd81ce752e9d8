#pragma once

#include <csetjmp>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {

enum class ImageFormat { none, bmp, png, jpeg, tiff };

inline constexpr std::size_t signature_bytes = 32;

[[nodiscard]] ImageFormat image_format(std::string_view head);

inline constexpr std::uint64_t longest_raster_side = (std::uint64_t{1} << 31) - 1;

/// Checks the size that a header claims, before anything is allocated: against the limits, against
/// the most cells that a file of this length could hold, and against free memory.
void require_raster_size(const std::filesystem::path& path, std::uint64_t width,
                         std::uint64_t height, std::uint64_t bytes_per_cell,
                         std::uint64_t most_cells = std::numeric_limits<std::uint64_t>::max());
/// The same for a volume of doubles.
void require_volume_size(const std::filesystem::path& path, std::uint64_t width,
                         std::uint64_t height, std::uint64_t depth,
                         std::uint64_t most_cells = std::numeric_limits<std::uint64_t>::max());

/// "3 x 2", or with several planes "3 x 2 x 4".
[[nodiscard]] std::string cells_text(std::uint64_t width, std::uint64_t height,
                                     std::uint64_t depth);

/// A sample of some bits as a level from 0 to 255, rounded.
[[nodiscard]] constexpr std::uint8_t level_of(std::uint64_t sample, std::uint64_t maximum) {
  return maximum == 0 ? 0 : static_cast<std::uint8_t>((sample * 255 + maximum / 2) / maximum);
}

struct SampleType {
  enum class Kind { unsigned_integer, signed_integer, real };

  Kind kind = Kind::unsigned_integer;
  unsigned bits = 8;

  [[nodiscard]] bool is_supported() const;
  /// The value that these low bits stand for.
  [[nodiscard]] double value(std::uint64_t pattern) const;
};

/// The nearest float, if there is one, as a file of floats holds the number.
[[nodiscard]] double as_float(double number);

/// Makes the values that equal `no_data` NaN, and counts them.
std::uint64_t mark_no_data(std::span<double> values, double no_data);

/// Colours that came from a palette may have stood for codes, and get a warning.
[[nodiscard]] Raster grey_levels(const InputFile& input, const Image& image,
                                 bool has_palette = false);

/// For a picture whose alpha is ignored, if any pixels are wholly transparent.
void warn_of_transparency(const InputFile& input, std::uint64_t pixels, Remarks& remarks);

/// Turns an image upright, given an orientation from 1 to 8 as in TIFF and EXIF.
[[nodiscard]] Image upright(Image image, unsigned orientation);

/// Runs calls into a C library that reports errors by longjmp; false if it did. `calls` must hold
/// no object with a destructor while it is inside the library.
template <class Calls>
bool run_guarded(std::jmp_buf& escape, const Calls& calls) {
  if (setjmp(escape) != 0) return false;
  calls();
  return true;
}

}  // namespace tessera::host
