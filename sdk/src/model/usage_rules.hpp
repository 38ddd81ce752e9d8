#pragma once

#include <vector>

#include "tessera/model/usage.hpp"

namespace tessera {

using UsageRules = std::vector<std::function<void(Usage&)>>;

/// The rules that describe_usage was given during `describe`.
UsageRules usage_rules_from(const std::function<void()>& describe);

}  // namespace tessera
