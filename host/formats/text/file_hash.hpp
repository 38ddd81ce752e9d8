#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tessera::host {

/// The SHA-256 of the file as it is stored, in the 64 hex digits that sha256sum prints.
[[nodiscard]] std::string file_sha256(const std::filesystem::path& path);
[[nodiscard]] std::string text_sha256(std::string_view text);

}  // namespace tessera::host
