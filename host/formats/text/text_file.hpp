#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "host/base/error.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {

inline constexpr std::uint64_t small_text_limit = std::uint64_t{16} << 20;
inline constexpr std::uint64_t large_text_limit = std::uint64_t{64} << 30;
inline constexpr std::size_t line_length_limit = std::size_t{64} << 20;

/// Reads a text file line by line as UTF-8, however it was saved: gzip, a byte order mark, UTF-16,
/// Windows-1252 (Latin-1), and LF, CRLF or CR alone. `limit` counts bytes after decompression.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path, std::uint64_t limit = large_text_limit);

  /// False at the end of the file. The line has no line end and lives until the next call.
  /// No-break spaces, which come with text copied from a web page, become spaces.
  bool next(std::string_view& line);
  /// As next(), but keeps no-break spaces.
  bool next_verbatim(std::string_view& line);

  /// Of the line last read, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] const std::filesystem::path& path() const { return bytes_.path(); }

  /// Bad input at the line last read.
  [[nodiscard]] Error error(std::string_view cause) const;

 private:
  enum class Encoding { unknown, bytes, utf16_little, utf16_big };

  bool refill();
  void detect_encoding();
  void append_utf16();
  void unify_line_ends(std::size_t from);
  std::string_view as_utf8(std::string_view line);

  ByteReader bytes_;
  Encoding encoding_ = Encoding::unknown;
  std::string undecoded_;
  std::string text_;
  std::string converted_line_;
  std::size_t position_ = 0;
  std::uint64_t number_ = 0;
  bool after_carriage_return_ = false;
};

/// The whole file as next_verbatim() gives it, with "\n" after each line.
[[nodiscard]] std::string read_text(const std::filesystem::path& path,
                                    std::uint64_t limit = small_text_limit);

}  // namespace tessera::host
