#include "host/formats/text/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::size_t text_chunk_bytes = std::size_t{1} << 16;
constexpr char dos_end_of_file = '\x1A';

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

std::uint64_t lines_to_skip(const InputFile& input) {
  const auto count = input.skip.empty() ? 0 : parse_count(trim(input.skip));
  if (!count) throw input.bad_option("skip", input.skip, "a number of lines");
  return *count;
}

// Western words have an accent here and there, but no three in a row.
bool looks_garbled(std::string_view text) {
  constexpr int bytes_of_three_letters = 6;
  const auto is_high = [](char byte, int /*unused*/) { return (byte & 0x80) != 0; };
  return std::search_n(text.begin(), text.end(), bytes_of_three_letters, 0, is_high) != text.end();
}

}  // namespace

LineReader::LineReader(const InputFile& input, std::uint64_t limit)
    : bytes_(input.file, limit),
      skipped_lines_(lines_to_skip(input)),
      encoding_is_named_(!input.encoding.empty()),
      advice_(input.field.empty()
                  ? "save it as UTF-8"
                  : "name its encoding, as in " + input.flag("encoding", "windows-1251")) {
  if (encoding_is_named_) decoder_.emplace(std::string(trim(input.encoding)));
}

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
    end = text_.find('\n', searched - std::min<std::size_t>(searched, 1));
  }
  ++number_;
  line = std::string_view(text_).substr(position_, number_ > skipped_lines_ ? end - position_ : 0);
  position_ = end + 1;
  if (!decoder_) return true;
  // Files joined end to end have marks further down too.
  while (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  watch_decoding(line);
  return true;
}

bool LineReader::refill() {
  if (at_end_) return false;
  std::string chunk;
  const auto read_on = [&] {
    at_end_ = at_end_ || bytes_.append_to(chunk, text_chunk_bytes) < text_chunk_bytes;
  };
  read_on();
  const bool is_first = std::exchange(at_start_, false);
  if (is_first) refuse_archives(path(), chunk);
  if (!decoder_ && (!is_ascii(chunk) || (is_first && chunk.find('\0') != std::string::npos))) {
    read_on();  // the telling bytes may be the chunk's last
    decoder_.emplace(encoding_of(chunk));
  }
  const std::size_t from = text_.size();
  if (decoder_) {
    decoder_->append_to(text_, chunk, at_end_);
  } else {
    text_ += chunk;
  }
  if (text_.find('\0', from) != std::string::npos) {
    throw bad_file(path(), "this is not a text file (it holds zero bytes)");
  }
  unify_line_ends(from);
  return true;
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

void LineReader::watch_decoding(std::string_view line) {
  if (example_.empty() && !is_ascii(line))
    example_ = fmt::format("line {} is {}", number_, excerpt(line));
  if (decoder_->met_damage() && damage_.empty() &&
      line.find(replacement_character) != std::string_view::npos) {
    damage_ = fmt::format("line {} has bytes that are not {}: {}; mend the line, or {}", number_,
                          decoder_->encoding(), excerpt(line), advice_);
  }
}

Remarks LineReader::remarks() const {
  Remarks remarks;
  if (!damage_.empty()) remarks.warnings.push_back(damage_);
  if (!decoder_ || decoder_->reads_utf8()) return remarks;
  if (encoding_is_named_ || decoder_->encoding() != western_encoding || example_.empty()) {
    remarks.notes.push_back("read it as " + decoder_->encoding());
  } else {
    (looks_garbled(example_) ? remarks.warnings : remarks.notes)
        .push_back(
            fmt::format("it is not UTF-8, so it was read as {}, and {}; if that is wrong, {}",
                        western_encoding, example_, advice_));
  }
  return remarks;
}

std::string LineReader::rest() {
  std::string text;
  for (std::string_view line; next_verbatim(line);) text.append(line).push_back('\n');
  return text;
}

std::string read_text(const std::filesystem::path& path, std::uint64_t limit) {
  return LineReader(path, limit).rest();
}

}  // namespace tessera::host
