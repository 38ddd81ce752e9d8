// Which bands of a data set are meant, and what they hold.
#pragma once

#include "host/formats/rasters/gdal/dataset.hpp"

namespace tessera::host {

using Bands = std::vector<int>;

/// Those that the user names; else the one that is named as the field is; else none.
[[nodiscard]] Bands chosen_bands(const Dataset& dataset, Remarks& remarks);
/// Red, green and blue; else the first band, with a warning if there are others.
[[nodiscard]] Bands usual_bands(const Dataset& dataset, Remarks& remarks);

[[nodiscard]] std::optional<double> no_data_of(const Dataset& dataset, int band);

/// Its values, scaled as the file says, and with NaN for its no-data value.
[[nodiscard]] Raster read_numbers(Dataset& dataset, int band, bool heeds_no_data);

/// One band as grey, or three as colours, scaled to 8 bits.
[[nodiscard]] Image read_levels(Dataset& dataset, const Bands& bands);

/// Puts NaN where a mask, or an alpha band if it is heeded, says that those bands have no data.
void apply_masks(Dataset& dataset, const Bands& bands, bool heeds_alpha, Raster& raster);

[[nodiscard]] std::uint64_t count_transparent(Dataset& dataset);

}  // namespace tessera::host
