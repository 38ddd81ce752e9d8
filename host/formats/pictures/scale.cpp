#include "host/formats/pictures/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr double largest_plotted = 1e300;  // so that differences stay finite

int decimal_exponent(double value) {
  return static_cast<int>(std::floor(std::log10(value) + 1e-9));
}

std::string tick_label(double value, double step, double largest) {
  const int exponent = decimal_exponent(largest);
  const bool scientific = exponent >= 6 || exponent <= -4;
  if (scientific && value == 0) return "0";
  const int shift = scientific ? exponent : 0;
  std::string digits =
      fmt::format("{}{:.{}f}", value < 0 ? "−" : "", std::abs(value) / std::pow(10.0, shift),
                  std::max(0, shift - decimal_exponent(step)));
  if (!scientific) return digits;
  return fmt::format("{}×10^{{{}{}}}", digits, exponent < 0 ? "−" : "", std::abs(exponent));
}

// Sweeps make values such as 0.030000000000000002, which nobody wants on an axis.
std::string shortened_name(const std::string& name) {
  const auto number = parse_number(name);
  const bool long_real = number && name.size() > 7 && name.find('.') != std::string::npos;
  return long_real ? fmt::format("{:.5g}", *number) : name;
}

}  // namespace

void Extent::include(double value) {
  if (!std::isfinite(value)) return;
  value = std::clamp(value, -largest_plotted, largest_plotted);
  low = std::min(low, value);
  high = std::max(high, value);
  whole_numbers = whole_numbers && value == std::floor(value);
}

std::size_t Scale::longest_label() const {
  std::size_t longest = 0;
  for (const Tick& tick : ticks) {
    const auto characters = std::count_if(tick.label.begin(), tick.label.end(), [](char c) {
      return (c & 0xC0) != 0x80 && c != '^' && c != '{' && c != '}';
    });
    longest = std::max(longest, static_cast<std::size_t>(characters));
  }
  return longest;
}

double round_spacing(double least) {
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * decade >= least) return factor * decade;
  }
  return 10 * decade;
}

std::vector<double> tick_places(double low, double high, double spacing) {
  std::vector<double> places;
  const auto last = static_cast<std::int64_t>(std::floor(high / spacing + 1e-9));
  for (auto index = static_cast<std::int64_t>(std::ceil(low / spacing - 1e-9)); index <= last;
       ++index) {
    places.push_back(static_cast<double>(index) * spacing);
  }
  return places;
}

Scale numeric_scale(Extent extent, int tick_count, double margin) {
  if (extent.low > extent.high) extent = {0, 1};
  const double size = std::max(std::abs(extent.low), std::abs(extent.high));
  if (extent.high - extent.low <= std::max(size * 1e-12, 1e-290)) {
    const double room = std::max(size > 1e-280 ? size / 10 : 1, extent.whole_numbers ? 1.0 : 0.0);
    extent = {extent.low - room, extent.high + room, extent.whole_numbers};
  }
  const double width = extent.high - extent.low;
  Scale scale{extent.low - margin * width, extent.high + margin * width, {}};
  const double step =
      std::max(round_spacing(width / tick_count / 1.5), extent.whole_numbers ? 1.0 : 0.0);
  const std::vector<double> places = tick_places(scale.low, scale.high, step);
  double largest = step;
  for (const double place : places) largest = std::max(largest, std::abs(place));
  for (const double place : places)
    scale.ticks.push_back({place, tick_label(place, step, largest)});
  return scale;
}

Scale named_scale(const std::vector<std::string>& names, std::size_t most_ticks) {
  const std::size_t count = std::max<std::size_t>(names.size(), 1);
  Scale scale{-0.5, static_cast<double>(count) - 0.5, {}, false};
  const std::size_t stride = (count - 1) / std::max<std::size_t>(most_ticks, 1) + 1;
  for (std::size_t i = 0; i < names.size(); i += stride) {
    scale.ticks.push_back({static_cast<double>(i), shortened_name(names[i])});
  }
  return scale;
}

}  // namespace tessera::host
