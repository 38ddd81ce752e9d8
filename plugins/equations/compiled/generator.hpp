// A Program as an ordinary SDK rule.
#pragma once

#include <string>

#include "language/program.hpp"

namespace tessera::equations {

/// C++ that defines `tessera::generated::Rule`, as model/rule_layout.hpp describes it. It holds no
/// name or text of the model file, and no value of a parameter.
std::string rule_source(const Program& program);

}  // namespace tessera::equations
