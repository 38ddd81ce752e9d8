#include "host/cli/arguments.hpp"

#include <fmt/format.h>

#include "host/catalog/model/values.hpp"

namespace tessera::host {

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void Arguments::add(const std::string& name, std::string value) {
  values_[name].push_back(std::move(value));
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
}

std::optional<uint64_t> Arguments::number(const std::string& name, uint64_t minimum,
                                          uint64_t maximum) const {
  if (!has(name)) return std::nullopt;
  const uint64_t value = parse_whole_number(values_.at(name).back(), name, minimum);
  if (value > maximum) {
    throw bad_input(fmt::format("{} must be {} to {}, not {}", name, minimum, maximum, value));
  }
  return value;
}

}  // namespace tessera::host
