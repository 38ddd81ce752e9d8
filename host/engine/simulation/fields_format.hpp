#pragma once

#include <optional>

#include "host/formats/hdf5/hdf5.hpp"
#include "host/formats/rasters/georeference.hpp"

// What the writer of fields.h5 and its reader share.

namespace tessera::host {

inline constexpr uint64_t fields_format = 1;

inline void write_georeference(hdf5::File& file, const Georeference& place) {
  file.set_attribute("georeference",
                     std::vector{place.left, place.top, place.cell_width, place.cell_height,
                                 place.cell_width_metres, place.cell_height_metres});
  file.set_attribute("coordinate_system", place.wkt);
}

[[nodiscard]] inline std::optional<Georeference> read_georeference(const hdf5::File& file) {
  const std::vector<double> numbers = file.real_attribute("georeference");
  if (numbers.size() != 6) return std::nullopt;
  const std::string wkt = file.text_attribute("coordinate_system").value_or("");
  return Georeference{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], wkt};
}

}  // namespace tessera::host
