#pragma once

#include <filesystem>
#include <string>

namespace tessera::host {

/// The SHA-256 of the file as it is stored, in the 64 hex digits that sha256sum prints.
[[nodiscard]] std::string file_sha256(const std::filesystem::path& path);

}  // namespace tessera::host
