#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "host/catalog/model/descriptors.hpp"
#include "host/formats/pictures/thinned_series.hpp"

namespace tessera::ui {

using host::SeriesStore;

/// The value of a column that only rises, such as the time: between two rows, or beyond the last
/// two. The series has two rows at least.
[[nodiscard]] double value_at_step(const SeriesStore& series, size_t column, double step);

/// As series.csv, up to `last_step`.
void write_series(const std::filesystem::path& file, const SeriesStore& series,
                  const std::vector<host::Observable>& scalars, uint64_t last_step);

/// A file with other columns is bad input.
[[nodiscard]] SeriesStore read_series(const std::filesystem::path& file,
                                      const std::vector<host::Observable>& scalars);

}  // namespace tessera::ui
