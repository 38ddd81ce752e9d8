#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tessera::host {

/// TOML is UTF-8, but a path can hold any bytes. In text that is not UTF-8, the bytes 0x80 to 0xFF
/// become the private characters U+EF80 to U+EFFF.
[[nodiscard]] std::string disguise_bytes(std::string_view text);
[[nodiscard]] std::string reveal_bytes(std::string_view text);
/// For what 1.0 wrote, which held such bytes bare.
[[nodiscard]] std::string with_bare_bytes_disguised(std::string_view document);

[[nodiscard]] std::string toml_string(std::string_view text);
/// The same, but whole lines stay lines where they can.
[[nodiscard]] std::string toml_lines(std::string_view text);
[[nodiscard]] std::string toml_key(const std::string& name);
[[nodiscard]] std::string toml_real(double number);

/// Bad input if toml++ would overflow the stack on a key like a.a.a.a..., or take gigabytes.
void refuse_outsized_toml(std::string_view text, const std::filesystem::path& file);

}  // namespace tessera::host
