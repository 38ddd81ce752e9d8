#pragma once

#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"
#include "tests/support/file_checks.hpp"

namespace tessera::host {

inline std::string bytes_of(std::initializer_list<int> values) {
  return {values.begin(), values.end()};
}

inline std::string little_endian(std::uint64_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

// The names mislead, since formats are told by content.
inline Image image_of(std::string_view bytes) {
  const test::TempFolder folder;
  return read_image(folder.write("map.gif", bytes));
}

inline Raster raster_of(std::string_view bytes) {
  const test::TempFolder folder;
  return read_raster(folder.write("grid.dat", bytes));
}

using NamedFiles = std::vector<std::pair<std::string, std::string>>;

/// Of the first file, with the others beside it.
inline Raster raster_among(const NamedFiles& files, InputFile input = {}) {
  const test::TempFolder folder;
  for (const auto& [name, bytes] : files) folder.write(name, bytes);
  input.file = folder / files.front().first;
  return read_raster(input);
}

inline const std::string world_file = "5\n0\n0\n-5\n102.5\n197.5\n";

inline std::string image_refusal(std::string_view bytes) {
  return test::error_message([&] { return image_of(bytes); });
}

inline std::string raster_refusal(std::string_view bytes) {
  return test::error_message([&] { return raster_of(bytes); });
}

/// Every shortened copy must be refused.
inline void expect_cuts_refused(std::string_view bytes, std::string (*refusal)(std::string_view)) {
  for (std::size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / 100) {
    ASSERT_NE(refusal(bytes.substr(0, size)), "(no error)") << size << " of " << bytes.size();
  }
}

}  // namespace tessera::host
