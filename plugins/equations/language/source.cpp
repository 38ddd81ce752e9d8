#include "source.hpp"

#include <algorithm>
#include <cctype>

namespace tessera::equations {
namespace {

// Together they keep a message within the 1020 bytes of the ABI.
constexpr std::size_t kFileBytes = 200;
constexpr std::size_t kCauseBytes = 400;
constexpr std::size_t kBytesBeforeCaret = 100;
constexpr std::size_t kLineBytes = 160;

bool continues_letter(char byte) { return (byte & 0xC0) == 0x80; }

std::size_t letters_in(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_letter);
}

/// Cut between letters, and without anything that would steer a terminal.
std::string printable(std::string_view text, std::size_t most_bytes) {
  std::string shown;
  while (!text.empty()) {
    if (shown.size() >= most_bytes) return shown + "...";
    const Letter letter = first_letter(text);
    const bool steers = letter.code < 0x20 || (letter.code >= 0x7F && letter.code < 0xA0);
    shown += text[0] == '\t' ? " " : (steers ? "?" : text.substr(0, letter.bytes));
    text.remove_prefix(std::max<std::size_t>(letter.bytes, 1));
  }
  return shown;
}

std::string last_bytes(std::string_view text, std::size_t count) {
  if (text.size() <= count) return printable(text, count);
  text.remove_prefix(text.size() - count);
  while (!text.empty() && continues_letter(text[0])) text.remove_prefix(1);
  return "..." + printable(text, count);
}

/// Letters added, dropped, changed or swapped with a neighbour. Case does not count.
std::size_t slips_between(std::string_view typed, std::string_view known) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(typed[i - 1])) ==
           std::tolower(static_cast<unsigned char>(known[j - 1]));
  };
  std::vector slips(typed.size() + 1, std::vector<std::size_t>(known.size() + 1));
  for (std::size_t i = 0; i <= typed.size(); ++i) {
    for (std::size_t j = 0; j <= known.size(); ++j) {
      std::size_t& least = slips[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      least = std::min(std::min(slips[i - 1][j], slips[i][j - 1]) + 1,
                       slips[i - 1][j - 1] + (same(i, j) ? 0 : 1));
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        least = std::min(least, slips[i - 2][j - 2] + 1);
    }
  }
  return slips.back().back();
}

}  // namespace

int Source::line_of(Place place) const {
  return 1 + static_cast<int>(std::ranges::count(text_.substr(0, place), '\n'));
}

std::string_view Source::line_at(Place place) const {
  const Place first = text_.substr(0, place).rfind('\n') + 1;
  return text_.substr(first, text_.find_first_of("\r\n", place) - first);
}

Error Source::mistake(Place place, std::string_view cause) const {
  place = std::min(place, text_.size());
  const std::string_view line = line_at(place);
  const std::string_view before(line.data(), text_.data() + place);
  const std::string_view after = line.substr(before.size());
  const std::string lead = last_bytes(before, kBytesBeforeCaret);
  return invalid(last_bytes(file_, kFileBytes), ':', line_of(place), ':', letters_in(before) + 1,
                 ": ", printable(cause, kCauseBytes), "\n  ", lead,
                 printable(after, kLineBytes - lead.size()), "\n  ",
                 std::string(letters_in(lead), ' '), '^');
}

Letter first_letter(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t bytes = lead >= 0xF0 ? 4 : (lead >= 0xE0 ? 3 : 2);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return {};
  char32_t code = lead & (0x7F >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!continues_letter(byte)) return {};
    code = code << 6 | (byte & 0x3F);
  }
  const bool too_long = (bytes == 3 && code < 0x800) || (bytes == 4 && code < 0x10000);
  if (too_long || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return {};
  return {code, bytes};
}

std::string in_quotes(std::string_view name) { return '\'' + printable(name, 64) + '\''; }

std::string closest_name(std::string_view name, const std::vector<std::string>& candidates) {
  name = name.substr(0, 128);
  std::string closest;
  std::size_t fewest = (letters_in(name) + 1) / 3 + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t slips = slips_between(name, candidate);
    if (slips >= fewest) continue;
    fewest = slips;
    closest = candidate;
  }
  return closest;
}

std::string advice(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string closest = closest_name(name, candidates);
  if (!closest.empty()) return "did you mean " + in_quotes(closest) + '?';
  std::string all;
  for (const std::string& candidate : candidates)
    all += (all.empty() ? "choose from " : ", ") + candidate;
  return all;
}

}  // namespace tessera::equations
