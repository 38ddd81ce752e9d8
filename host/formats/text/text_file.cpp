#include "host/formats/text/text_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t text_chunk_bytes = std::size_t{1} << 16;
constexpr char dos_end_of_file = '\x1A';

// Windows-1252 is Latin-1 except for the bytes from 0x80 to 0x9F.
constexpr std::u16string_view windows_1252_extras =
    u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F"
    u"\u0090‘’“”•–—˜™š›œ\u009DžŸ";
static_assert(windows_1252_extras.size() == 32);

void refuse_archives(const std::filesystem::path& path, std::string_view head) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 5> signatures{{
      {"PK\3\4", "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save the sheet as CSV"},
      {"BZh91AY", "packed with bzip2; unpack it, or use gzip"},
      {"\3757zXZ", "packed with xz; unpack it, or use gzip"},
      {"\x28\xB5\x2F\xFD", "packed with zstd; unpack it, or use gzip"},
  }};
  for (const auto& [signature, kind] : signatures) {
    if (head.starts_with(signature)) throw bad_file(path, fmt::format("this file is {}", kind));
  }
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path, std::uint64_t limit)
    : bytes_(path, limit) {}

Error LineReader::error(std::string_view cause) const { return bad_line(path(), number_, cause); }

bool LineReader::next(std::string_view& line) {
  if (!next_verbatim(line)) return false;
  if (line.find(no_break_space) == std::string_view::npos) return true;
  std::string plain;
  for (std::size_t at = 0; (at = line.find(no_break_space)) != std::string_view::npos;) {
    plain.append(line.substr(0, at)).push_back(' ');
    line.remove_prefix(at + no_break_space.size());
  }
  converted_line_ = plain.append(line);
  line = converted_line_;
  return true;
}

bool LineReader::next_verbatim(std::string_view& line) {
  std::size_t end = text_.find('\n', position_);
  while (end == std::string::npos) {
    text_.erase(0, std::exchange(position_, 0));
    const std::size_t searched = text_.size();
    if (searched > line_length_limit) {
      throw bad_line(path(), number_ + 1,
                     fmt::format("the line is longer than {} MiB", line_length_limit >> 20));
    }
    if (!refill()) {
      if (text_.ends_with(dos_end_of_file)) text_.pop_back();
      if (text_.empty()) return false;
      text_ += '\n';
    }
    end = text_.find('\n', std::min(searched, text_.size() - 1));
  }
  ++number_;
  line = as_utf8(std::string_view(text_).substr(position_, end - position_));
  position_ = end + 1;
  return true;
}

bool LineReader::refill() {
  if (bytes_.append_to(undecoded_, text_chunk_bytes) == 0) {
    if (!undecoded_.empty()) throw bad_file(path(), "the UTF-16 text is cut off");
    return false;
  }
  if (encoding_ == Encoding::unknown) detect_encoding();
  const std::size_t from = text_.size();
  if (encoding_ == Encoding::bytes) {
    text_ += undecoded_;
    undecoded_.clear();
  } else {
    append_utf16();
  }
  if (text_.find('\0', from) != std::string::npos) {
    throw bad_file(path(), "this is not a text file (it holds zero bytes)");
  }
  unify_line_ends(from);
  return true;
}

void LineReader::detect_encoding() {
  refuse_archives(path(), undecoded_);
  // Without a mark, UTF-16 shows by its first characters being ASCII.
  const auto zeros_at = [&](std::size_t i) {
    return undecoded_.size() >= 4 && undecoded_[i] == 0 && undecoded_[i + 2] == 0;
  };
  encoding_ = undecoded_.starts_with("\xFF\xFE"sv) || zeros_at(1)   ? Encoding::utf16_little
              : undecoded_.starts_with("\xFE\xFF"sv) || zeros_at(0) ? Encoding::utf16_big
                                                                    : Encoding::bytes;
}

void LineReader::append_utf16() {
  const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  const auto unit_at = [&](std::size_t i) -> char32_t {
    return static_cast<unsigned char>(undecoded_[i + high]) << 8 |
           static_cast<unsigned char>(undecoded_[i + 1 - high]);
  };
  std::size_t i = 0;
  for (; i + 2 <= undecoded_.size(); i += 2) {
    char32_t code_point = unit_at(i);
    if ((code_point & 0xF800) == 0xD800) {
      if (i + 4 > undecoded_.size()) break;
      i += 2;
      if (code_point >= 0xDC00 || (unit_at(i) & 0xFC00) != 0xDC00) {
        throw bad_file(path(), "the UTF-16 text is damaged");
      }
      code_point = 0x10000 + ((code_point & 0x3FF) << 10 | (unit_at(i) & 0x3FF));
    }
    append_utf8(text_, code_point);
  }
  undecoded_.erase(0, i);
}

void LineReader::unify_line_ends(std::size_t from) {
  if (!after_carriage_return_ && text_.find('\r', from) == std::string::npos) return;
  std::size_t kept = from;
  for (std::size_t i = from; i < text_.size(); ++i) {
    const char c = text_[i];
    if (c != '\n' || !after_carriage_return_) text_[kept++] = c == '\r' ? '\n' : c;
    after_carriage_return_ = c == '\r';
  }
  text_.resize(kept);
}

std::string_view LineReader::as_utf8(std::string_view line) {
  // Files joined end to end have marks further down too.
  while (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (is_utf8(line)) return line;
  converted_line_.clear();
  for (const unsigned char byte : line) {
    const bool extra = byte >= 0x80 && byte < 0xA0;
    append_utf8(converted_line_, extra ? windows_1252_extras[byte - 0x80] : byte);
  }
  return converted_line_;
}

std::string read_text(const std::filesystem::path& path, std::uint64_t limit) {
  LineReader reader(path, limit);
  std::string text;
  for (std::string_view line; reader.next_verbatim(line);) text.append(line).push_back('\n');
  return text;
}

}  // namespace tessera::host
