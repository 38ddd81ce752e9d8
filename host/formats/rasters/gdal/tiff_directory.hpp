#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <vector>

#include "host/formats/rasters/decoding.hpp"

namespace tessera::host {

enum class TiffTag : std::uint16_t {
  subfile_type = 254,
  width = 256,
  height = 257,
  compression = 259,
  photometric = 262,
  strip_offsets = 273,
  orientation = 274,
  palette = 320,
  depth = 32997,
  tie_points = 33922,
  transform = 34264,
  geo_keys = 34735,
  no_data = 42113,
};

/// The little that GDAL does not pass on: a page's orientation, its palette unrounded, and where
/// the next page lies, for which GDAL would go through all earlier ones again.
class TiffDirectory {
 public:
  /// At the first page. Damage is bad input.
  explicit TiffDirectory(const std::filesystem::path& path);

  /// Goes on to the next page that is no thumbnail, overview or mask; false if there is none.
  bool turn_page();

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] ByteOrder byte_order() const { return order_; }
  [[nodiscard]] bool has(TiffTag tag) const { return !entry_of(tag).empty(); }
  /// The first integers of a tag.
  [[nodiscard]] std::vector<std::uint64_t> numbers(TiffTag tag, std::uint64_t most);
  [[nodiscard]] std::uint64_t number(TiffTag tag, std::uint64_t absent);

 private:
  void go_to(std::uint64_t offset);
  std::string bytes_at(std::uint64_t offset, std::uint64_t count);
  [[nodiscard]] std::string_view entry_of(TiffTag tag) const;
  [[nodiscard]] std::uint64_t entry_size() const { return 4 + 2 * word_; }

  std::filesystem::path path_;
  std::ifstream file_;
  ByteOrder order_ = ByteOrder::little;
  std::uint64_t word_ = 4;  ///< bytes of an offset; 8 in BigTIFF
  std::uint64_t offset_ = 0;
  std::string entries_;
  std::uint64_t next_at_ = 0;
  std::set<std::uint64_t> visited_;
};

}  // namespace tessera::host
