#pragma once

#include <tiffio.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "host/base/error.hpp"
#include "host/formats/rasters/decoding.hpp"

namespace tessera::host {

/// An open TIFF that knows the tags of GeoTIFF and GDAL, and keeps libtiff's messages.
class TiffFile {
 public:
  /// `mode` is libtiff's. Check is_open().
  TiffFile(const std::filesystem::path& path, const char* mode);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] bool is_open() const { return tiff_ != nullptr; }
  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  [[nodiscard]] bool has_problem() const { return !problem_.empty(); }
  /// The first error since the last call, or nothing.
  std::string take_problem() { return std::exchange(problem_, {}); }

  /// A tag's value, or else its default, or else `fallback`.
  template <class Value>
  [[nodiscard]] Value tag(std::uint32_t id, Value fallback = {}) const {
    TIFFGetFieldDefaulted(get(), id, &fallback);
    return fallback;
  }

  [[nodiscard]] std::string text_tag(std::uint32_t id) const;

  template <class Value>
  [[nodiscard]] std::vector<Value> list_tag(std::uint32_t id) const {
    std::uint16_t count = 0;
    const Value* values = nullptr;
    if (TIFFGetField(get(), id, &count, &values) == 0 || values == nullptr) return {};
    return {values, values + count};
  }

 private:
  std::string problem_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_;
};

/// A TIFF, at its first page until it is turned.
class TiffReader : public TiffFile {
 public:
  /// Takes the samples of one band for some pixels of a row; `first` is y * width + x.
  using SampleSink = std::function<void(std::uint64_t first, std::span<const double> samples)>;

  explicit TiffReader(const std::filesystem::path& file);

  /// Goes on to the next page that is no thumbnail, overview or mask; false if there is none.
  bool turn_page();

  /// Checks the claimed size, given the bytes that the caller will hold for each pixel.
  void require_size(std::uint64_t bytes_per_pixel) const;

  /// Reads one band for each sink, from the first on. Blocks that a sparse file leaves out are
  /// skipped.
  void read_bands(const std::vector<SampleSink>& sinks);

  /// Bad input, with libtiff's reason.
  [[nodiscard]] Error unreadable();

  std::filesystem::path path;
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  unsigned bands = 1;
  unsigned photometric = PHOTOMETRIC_MINISBLACK;  ///< as read_bands() delivers the samples
  SampleType type;

 private:
  /// A tile or a strip.
  struct Block {
    std::uint64_t x, y, width, height;
  };

  void read_tags();
  [[nodiscard]] Block first_block() const;
  [[nodiscard]] std::uint64_t block_bytes() const;
  bool decode_block(const Block& block, unsigned plane, std::string& bytes);
  void deliver(const Block& block, std::string_view bytes, unsigned band,
               const SampleSink& sink) const;

  bool planar_ = false;
};

}  // namespace tessera::host
