// Golly's run-length encoding of patterns, with two states or up to 256.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

/// Leaves the first line that is neither empty nor a comment in `line`.
bool next_rle_line(LineReader& reader, std::string_view& line) {
  while (reader.next(line)) {
    line = trim(line);
    if (!line.empty() && !line.starts_with('#')) return true;
  }
  return false;
}

bool is_rle_header(std::string_view line) {
  return lower_case(trim(line.substr(0, line.find('=')))) == "x";
}

struct RleHeader {
  std::uint64_t width = 0;  ///< 0 leaves a side to the cells
  std::uint64_t height = 0;
  std::string rule;
};

// "x = 3, y = 3, rule = B3/S23". The rule may hold commas.
RleHeader read_rle_header(const LineReader& reader, std::string_view line) {
  const auto take_value = [&](std::string_view key, std::size_t length_limit) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || lower_case(trim(line.substr(0, equals))) != key) {
      throw reader.error(
          fmt::format("the header lacks '{} ='; it reads like x = 3, y = 3, rule = B3/S23", key));
    }
    const std::string_view value =
        line.substr(0, length_limit).substr(std::min(equals + 1, length_limit));
    line = trim(line.substr(std::min(line.size(), length_limit + 1)));
    return trim(value);
  };
  const auto take_side = [&](std::string_view key) {
    const std::string_view text = take_value(key, std::min(line.find(','), line.size()));
    const auto side = parse_count(text);
    if (side && *side <= longest_raster_side) return *side;
    throw reader.error(fmt::format("{} is {}, but must be a whole number up to {}", key,
                                   excerpt(text), longest_raster_side));
  };
  RleHeader header{take_side("x"), take_side("y")};
  if (!line.empty()) header.rule = take_value("rule", line.size());
  return header;
}

class RleCells {
 public:
  RleCells(const LineReader& reader, const RleHeader& header)
      : reader_(reader), header_(header), width_(header.width), height_(header.height) {}

  /// False at the closing '!'.
  bool take(std::string_view line) {
    for (; !line.empty(); line.remove_prefix(1)) {
      const char letter = line.front();
      if (letter == '!') return false;
      if (letter == ' ' || letter == '\t') continue;
      if (is_digit(letter)) {
        count_ = count_ * 10 + (letter - '0');
        if (count_ == 0) throw reader_.error("a run cannot have the length 0");
        if (count_ > longest_raster_side) throw reader_.error("a run is longer than any grid");
      } else if (letter == '$') {
        y_ += take_count();
        x_ = 0;
      } else {
        add_run(take_state(line));
      }
    }
    return true;
  }

  [[nodiscard]] Raster raster() const {
    if (count_ > 0) throw reader_.error(fmt::format("the count {} has no cells after it", count_));
    Raster raster{std::max<std::uint64_t>(width_, 1), std::max<std::uint64_t>(height_, 1)};
    require_raster_size(reader_.path(), raster.width, raster.height, sizeof(double));
    raster.values.resize(raster.width * raster.height);
    for (const Run& run : runs_) {
      std::fill_n(&raster.values[run.y * raster.width + run.x], run.length, run.state);
    }
    return raster;
  }

 private:
  struct Run {
    std::uint32_t x, y, length;
    std::uint8_t state;
  };

  std::uint64_t take_count() { return std::max<std::uint64_t>(1, std::exchange(count_, 0)); }

  // A to X are 1 to 24, and each of p to y in front adds 24 more. Leaves the last letter in `line`.
  unsigned take_state(std::string_view& line) const {
    const auto is_state = [](char letter) { return letter >= 'A' && letter <= 'X'; };
    const char letter = line.front();
    if (letter == 'b' || letter == '.') return 0;
    if (is_state(letter)) return letter - 'A' + 1;
    if (letter >= 'p' && letter <= 'y' && line.size() > 1 && is_state(line[1])) {
      line.remove_prefix(1);
      const unsigned state = 24 * (letter - 'p' + 1) + line.front() - 'A' + 1;
      if (state > 255) throw reader_.error(fmt::format("the state {} is above 255", state));
      return state;
    }
    if (letter == 'o' || (letter >= 'x' && letter <= 'z')) return 1;  // old files mark cells so
    throw reader_.error(
        fmt::format("expected b, o, a state such as A, $ or !, not {}", excerpt(line)));
  }

  void add_run(unsigned state) {
    const std::uint64_t length = take_count();
    const std::uint64_t first = std::exchange(x_, x_ + length);
    if (state == 0 && header_.width > 0) return;
    const auto require_within = [&](std::uint64_t reach, std::uint64_t side, const char* key) {
      if (reach <= (side > 0 ? side : longest_raster_side)) return;
      throw reader_.error(
          fmt::format("the cells reach to {} = {}, beyond {}", key, reach,
                      side > 0 ? fmt::format("the header's {}", side) : "any grid"));
    };
    require_within(x_, header_.width, "x");
    require_within(y_ + 1, header_.height, "y");
    width_ = std::max(width_, x_);
    height_ = std::max(height_, y_ + 1);
    runs_.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(y_),
                     static_cast<std::uint32_t>(length), static_cast<std::uint8_t>(state)});
  }

  const LineReader& reader_;
  const RleHeader& header_;
  std::vector<Run> runs_;
  std::uint64_t count_ = 0;
  std::uint64_t x_ = 0;
  std::uint64_t y_ = 0;
  std::uint64_t width_;
  std::uint64_t height_;
};

}  // namespace

bool is_rle(const InputFile& input) {
  LineReader reader(input);
  std::string_view line;
  if (!next_rle_line(reader, line)) return false;
  // Patterns copied from a page often come without their header.
  const bool is_cells =
      line.find_first_of("$!") != std::string_view::npos &&
      line.substr(0, line.find('!')).find_first_of(" ,;=") == std::string_view::npos;
  return is_cells || is_rle_header(line);
}

Raster read_rle(const InputFile& input) {
  LineReader reader(input, small_text_limit);
  std::string_view line;
  next_rle_line(reader, line);
  RleHeader header;
  if (is_rle_header(line)) header = read_rle_header(reader, std::exchange(line, {}));
  RleCells cells(reader, header);
  while (cells.take(line)) {
    if (next_rle_line(reader, line)) continue;
    throw reader.error("the pattern has no '!' at its end, so it may be cut off");
  }
  Raster raster = cells.raster();
  raster.is_pattern = true;
  raster.remarks.add(reader.remarks());
  if (!header.rule.empty()) {
    raster.remarks.notes.push_back(fmt::format(
        "the pattern is meant for the rule {}; only its cells are read", excerpt(header.rule)));
  }
  return raster;
}

}  // namespace tessera::host
