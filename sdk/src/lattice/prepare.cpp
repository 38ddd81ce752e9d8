#include "tessera/lattice/rule/prepare.hpp"

#include <bit>
#include <charconv>

namespace tessera {
namespace {

std::string_view without_padding(std::string_view text) {
  constexpr std::string_view kPadding = " \t\r\n()";
  const std::size_t first = text.find_first_not_of(kPadding);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kPadding) - first + 1);
}

bool read_coordinate(std::string_view text, std::int64_t& coordinate) {
  text = without_padding(text);
  const auto result = std::from_chars(text.data(), text.data() + text.size(), coordinate);
  return result.ec == std::errc{} && result.ptr == text.data() + text.size();
}

/// A random order of the numbers below `count`: a Feistel network, walked until it lands in range.
/// A cell's draw is its place in this order, so the smallest draws are found without the others.
class RandomOrder {
 public:
  RandomOrder(std::uint64_t count, RandomKey key)
      : count_(count),
        half_bits_(divide_up(static_cast<int>(std::bit_width(count)), 2) + 1),
        key_(std::uint64_t{key.high} << 32 | key.low) {}

  std::uint64_t operator[](std::uint64_t place) const {
    constexpr std::uint64_t kRounds = 8;
    const std::uint64_t half_mask = (std::uint64_t{1} << half_bits_) - 1;
    do {
      for (std::uint64_t round = 0; round < kRounds; ++round) {
        const std::uint64_t low = place & half_mask;
        const std::uint64_t mixed = tessera_hash_term(round, key_, low) & half_mask;
        place = low << half_bits_ | (place >> half_bits_ ^ mixed);
      }
    } while (place >= count_);
    return place;
  }

 private:
  std::uint64_t count_;
  int half_bits_;
  std::uint64_t key_;
};

}  // namespace

std::vector<Point> Prepare::points(const std::string& parameter, const std::string& alternative) {
  std::vector<Point> cells;
  for (std::string_view rest = values().text(parameter); !rest.empty();) {
    const std::size_t end = std::min(rest.find(';'), rest.size());
    const std::string_view pair = without_padding(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
    if (pair.empty()) continue;
    const int sides[] = {width(), height(), depth()};
    const int axes = geometry().volume ? 3 : 2;
    std::int64_t at[3] = {};
    std::string_view numbers = pair;
    for (int axis = 0; axis < axes; ++axis) {
      const std::size_t comma = axis + 1 < axes ? numbers.find(',') : numbers.size();
      if (comma == std::string_view::npos || !read_coordinate(numbers.substr(0, comma), at[axis])) {
        throw invalid(parameter, ": '", pair, "' is not a cell; write ",
                      axes == 3 ? "x,y,z" : "x,y", " in whole numbers, several joined by ';'",
                      alternative.empty() ? "" : ", or " + alternative);
      }
      numbers.remove_prefix(std::min(comma + 1, numbers.size()));
    }
    for (int axis = 0; axis < axes; ++axis) {
      if (at[axis] >= 0 && at[axis] < sides[axis]) continue;
      throw invalid(parameter, ": ", at[0], ",", at[1], axes == 3 ? text(",", at[2]) : "",
                    " lies outside the grid, where x is 0 to ", width() - 1, " and y is 0 to ",
                    height() - 1, axes == 3 ? text(" and z is 0 to ", depth() - 1) : "");
    }
    cells.push_back({static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2])});
  }
  return cells;
}

std::vector<Point> Prepare::pick(std::uint64_t count, const lattice::OfPlace<bool>& eligible) {
  const auto columns = static_cast<std::uint64_t>(width());
  const std::uint64_t cells = columns * geometry().rows();
  const RandomOrder order(cells, setup().key());
  std::vector<Point> picked;
  for (std::uint64_t place = 0; place < cells && picked.size() < count; ++place) {
    if (place % 65536 == 65535) host().stop_if_cancelled();
    const std::uint64_t index = order[place];
    const lattice::Line line = geometry().line_of(static_cast<int>(index / columns));
    const Point cell{static_cast<int>(index % columns), line.y, line.z};
    if (eligible(cell.x, cell.y, cell.z)) picked.push_back(cell);
  }
  return picked;
}

}  // namespace tessera
