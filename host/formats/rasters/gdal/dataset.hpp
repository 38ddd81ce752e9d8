#pragma once

#include <gdal.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/gdal.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {

/// While it lives, it keeps the messages of this thread's calls to GDAL, and pins the settings by
/// which the environment could change a result.
class GdalCalls {
 public:
  enum class Purpose { reading, writing };

  explicit GdalCalls(Purpose purpose = Purpose::reading);
  GdalCalls(const GdalCalls&) = delete;
  GdalCalls& operator=(const GdalCalls&) = delete;
  ~GdalCalls();

  /// The first error since the last call, or nothing.
  std::string take_problem();
  /// Whether any message so far has had these words.
  [[nodiscard]] bool has_said(std::string_view words) const;

 private:
  void pin(const char* key, const char* value);

  std::string problem_;
  std::string said_;
  std::vector<std::pair<const char*, std::optional<std::string>>> earlier_settings_;
};

/// Registers the allowed formats, and no others.
void register_drivers();

/// An open raster. Bands count from 1.
class Dataset {
 public:
  /// `tiff_page` is the offset of one page, which is then read without any sidecar.
  explicit Dataset(const GdalFile& file, std::uint64_t tiff_page = 0);

  [[nodiscard]] GDALDatasetH get() const { return dataset_.get(); }
  [[nodiscard]] GDALRasterBandH band(int number) const { return GDALGetRasterBand(get(), number); }
  [[nodiscard]] const InputFile& input() const { return file_.input; }
  [[nodiscard]] const std::filesystem::path& path() const { return file_.input.file; }
  [[nodiscard]] const std::vector<std::filesystem::path>& sidecars() const {
    return file_.sidecars;
  }
  [[nodiscard]] const GdalCalls& calls() const { return calls_; }
  [[nodiscard]] std::string driver() const;
  [[nodiscard]] std::string metadata(const char* key) const;
  [[nodiscard]] SampleType sample_type(int number) const;

  /// Checks the claimed size, given the bytes that the caller will hold for each pixel.
  void require_size(std::uint64_t bytes_per_pixel) const;
  /// Whole rows of a band or a mask, from row `y` on.
  void read_rows(GDALRasterBandH source, std::uint64_t y, std::span<double> samples);

  std::uint64_t width = 0;
  std::uint64_t height = 0;
  int bands = 0;

 private:
  [[nodiscard]] Error unreadable(std::string reason) const;

  const GdalFile& file_;
  GdalCalls calls_;
  std::unique_ptr<void, void (*)(void*)> dataset_{nullptr, [](void* each) { GDALClose(each); }};
};

}  // namespace tessera::host
