#include "ui/state/numbers.hpp"

#include <fmt/format.h>

#include <cmath>

#include "host/formats/text/words.hpp"

namespace tessera::ui {

std::string grouped(uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string abbreviated(double value) {
  value = rounded_to_digits(value, 3);
  for (const char* suffix : {"", "k", "M", "G"}) {
    if (std::abs(value) < 1000) return fmt::format("{:.3g}{}", value, suffix);
    value /= 1000;
  }
  return fmt::format("{:.3g}T", value);
}

std::string readable(double value, int digits) {
  if (std::abs(value) < 1e13 &&
      (value == std::floor(value) || std::abs(value) >= std::pow(10, digits - 1))) {
    return (value < 0 ? "-" : "") + grouped(static_cast<uint64_t>(std::round(std::abs(value))));
  }
  return fmt::format("{:.{}g}", value, digits);
}

double rounded_to_digits(double value, int digits) {
  return host::parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

}  // namespace tessera::ui
