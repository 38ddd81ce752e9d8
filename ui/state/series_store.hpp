#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "host/catalog/model/descriptors.hpp"
#include "host/formats/pictures/thinned_series.hpp"

namespace tessera::ui {

using host::SeriesStore;

/// As series.csv, up to `last_step`.
void write_series(const std::filesystem::path& file, const SeriesStore& series,
                  const std::vector<host::Observable>& scalars, uint64_t last_step);

/// A file with other columns is bad input.
[[nodiscard]] SeriesStore read_series(const std::filesystem::path& file,
                                      const std::vector<host::Observable>& scalars);

}  // namespace tessera::ui
