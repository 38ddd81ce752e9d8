#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::host {

// Nothing here depends on the locale.

inline constexpr std::string_view no_break_space = "\xC2\xA0";
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Of a C string, which may be null.
[[nodiscard]] inline std::string text_or_empty(const char* text) {
  return text != nullptr ? text : "";
}

/// Without spaces, tabs, line ends and no-break spaces at either end.
[[nodiscard]] std::string_view trim(std::string_view text);

/// Changes ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Removes the first word between spaces or tabs from `text` and returns it; empty at the end.
std::string_view take_word(std::string_view& text);

/// The trimmed parts of `text` between separators.
[[nodiscard]] std::vector<std::string> split_list(std::string_view text, char separator = ',');

/// The text in quotes for a message: shortened, and without control characters.
[[nodiscard]] std::string excerpt(std::string_view text);

void append_utf8(std::string& text, char32_t code_point);

enum class DecimalMark { point, point_or_comma };

/// The whole text as a number, such as 3, +.5, -1e-3, nan or inf.
[[nodiscard]] std::optional<double> parse_number(std::string_view text,
                                                 DecimalMark mark = DecimalMark::point);

/// The whole text as decimal digits.
[[nodiscard]] std::optional<std::uint64_t> parse_count(std::string_view text);

/// Digits of any length after an optional minus, in the one way to write that number: 7, not 007.
[[nodiscard]] bool is_plain_integer(std::string_view text);

/// The shortest text that reads back as the same number; whole numbers have no point.
[[nodiscard]] std::string format_number(double value);

/// "1 edge", "2 edges".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace tessera::host
