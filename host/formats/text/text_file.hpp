#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "host/base/error.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/input_file.hpp"
#include "host/formats/text/remarks.hpp"
#include "host/formats/text/unicode.hpp"

namespace tessera::host {

inline constexpr std::uint64_t small_text_limit = std::uint64_t{16} << 20;
inline constexpr std::uint64_t large_text_limit = std::uint64_t{64} << 30;
inline constexpr std::size_t line_length_limit = std::size_t{64} << 20;

/// Reads a text file line by line as UTF-8: gzipped or not, in one encoding throughout, and with
/// LF, CRLF or CR alone. `limit` counts bytes after decompression.
class LineReader {
 public:
  /// Heeds the input's `encoding`, and gives the lines that it would `skip` as empty ones.
  explicit LineReader(const InputFile& input, std::uint64_t limit = large_text_limit);
  explicit LineReader(const std::filesystem::path& path, std::uint64_t limit = large_text_limit)
      : LineReader(InputFile{.file = path}, limit) {}

  /// False at the end of the file. The line has no line end and lives until the next call.
  /// No-break spaces, which come with text copied from a web page, become spaces.
  bool next(std::string_view& line);
  /// All further lines, with "\n" after each. No-break spaces are kept.
  [[nodiscard]] std::string rest();

  /// Of the line last read, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] const std::filesystem::path& path() const { return bytes_.path(); }

  /// Bad input at the line last read.
  [[nodiscard]] Error error(std::string_view cause) const;

  /// On the encoding of what has been read.
  [[nodiscard]] Remarks remarks() const;
  /// Where a byte first meant nothing in the encoding, as a sentence; empty if none did.
  [[nodiscard]] const std::string& damage() const { return damage_; }

 private:
  bool next_verbatim(std::string_view& line);
  bool refill();
  void unify_line_ends(std::size_t from);
  void watch_decoding(std::string_view line);

  ByteReader bytes_;
  std::uint64_t skipped_lines_;
  bool encoding_is_named_;
  std::string advice_;
  std::optional<Decoder> decoder_;  ///< none while all is ASCII, which needs no decision
  std::string example_;             ///< the first line that is not ASCII
  std::string damage_;
  std::string text_;
  std::string converted_line_;
  std::size_t position_ = 0;
  std::uint64_t number_ = 0;
  bool at_start_ = true;
  bool at_end_ = false;
  bool after_carriage_return_ = false;
};

/// The whole file as LineReader::rest() gives it.
[[nodiscard]] std::string read_text(const std::filesystem::path& path,
                                    std::uint64_t limit = small_text_limit);

}  // namespace tessera::host
