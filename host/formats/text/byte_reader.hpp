#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "host/base/error.hpp"

struct gzFile_s;

namespace tessera::host {

/// Bad input, as "FILE: cause" or "FILE, line N: cause".
[[nodiscard]] Error bad_file(const std::filesystem::path& path, std::string_view cause);
[[nodiscard]] Error bad_line(const std::filesystem::path& path, std::uint64_t line,
                             std::string_view cause);

/// The size of a regular file that can be read; anything else is bad input.
std::uint64_t readable_file_size(const std::filesystem::path& path);

enum class ByteOrder { little, big };

/// The number that up to 8 bytes spell.
[[nodiscard]] inline std::uint64_t unsigned_from(std::string_view bytes, ByteOrder order) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char byte = bytes[order == ByteOrder::big ? i : bytes.size() - 1 - i];
    value = value << 8 | static_cast<unsigned char>(byte);
  }
  return value;
}

/// Reads a file from its start, and unpacks it if it is gzip.
class ByteReader {
 public:
  /// Reading more than `limit` bytes, counted after decompression, is bad input.
  ByteReader(std::filesystem::path path, std::uint64_t limit);

  /// Appends `count` bytes, or fewer at the end of the file, and returns how many.
  std::size_t append_to(std::string& bytes, std::size_t count);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void check_limit(std::uint64_t size) const;

  std::filesystem::path path_;
  std::uint64_t limit_;
  std::uint64_t total_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

/// The first `count` bytes after decompression, for telling a file's format.
[[nodiscard]] std::string read_head(const std::filesystem::path& path, std::size_t count);

/// The whole file after decompression.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& path, std::uint64_t limit);

/// No data shrinks further than this in gzip or PNG.
inline constexpr std::uint64_t best_deflate_ratio = 1032;

/// The most bytes that a ByteReader could get from this file, for doubting what a header claims.
[[nodiscard]] std::uint64_t most_unpacked_bytes(const std::filesystem::path& path);

}  // namespace tessera::host
