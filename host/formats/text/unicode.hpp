#pragma once

#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace tessera::host {

/// Stands for bytes that mean nothing in their encoding.
inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
inline constexpr std::string_view western_encoding = "windows-1252";

[[nodiscard]] bool is_ascii(std::string_view bytes);
[[nodiscard]] bool is_utf8(std::string_view bytes);

/// The Unicode encoding that the bytes are in, or else western_encoding. Code pages are not told
/// apart: on lists of names, detectors take one Western file in six for something else.
[[nodiscard]] std::string encoding_of(std::string_view bytes);

/// Turns one file's bytes into UTF-8, piece by piece.
class Decoder {
 public:
  /// A name that ICU does not know is bad input.
  explicit Decoder(const std::string& encoding);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  void append_to(std::string& text, std::string_view bytes, bool are_last);

  [[nodiscard]] const std::string& encoding() const { return encoding_; }
  [[nodiscard]] bool reads_utf8() const;
  /// Whether it has had to write a replacement_character.
  [[nodiscard]] bool met_damage() const { return met_damage_; }

 private:
  std::string encoding_;
  bool met_damage_ = false;
  std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;
};

/// With each accent joined to its letter (NFC), as keyboards type it.
[[nodiscard]] std::string composed(std::string_view text);

/// The same for all texts that differ only in letter case, in any script.
[[nodiscard]] std::string case_folded(std::string_view text);

}  // namespace tessera::host
