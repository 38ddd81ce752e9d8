// The files beside a raster that say more about it, such as .prj, .aux.xml and world files.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace tessera::host {

/// Those that are read along with the file. No reader sees any other.
[[nodiscard]] std::vector<std::filesystem::path> sidecars_of(const std::filesystem::path& file);

/// By their names alone.
[[nodiscard]] bool is_sidecar(const std::filesystem::path& file);
[[nodiscard]] bool is_sidecar_of(const std::filesystem::path& file,
                                 const std::filesystem::path& raster);
[[nodiscard]] bool is_world_file(const std::filesystem::path& file);

/// Whether it is in a format other than TIFF that is left to GDAL.
[[nodiscard]] bool is_binary_map(const std::filesystem::path& file, std::string_view head);

}  // namespace tessera::host
