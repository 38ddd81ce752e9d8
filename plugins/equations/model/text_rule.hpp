// A model file's parameters, as the rule that the lattice engine steps.
#pragma once

#include <memory>

#include "model/rule_layout.hpp"
#include "tessera/lattice/engine/rule_adapter.hpp"

namespace tessera::equations {

class Definition;

/// The prototype of the rules of all runs. The definition must outlive it and them.
std::unique_ptr<lattice::AnyRule> make_text_rule(Definition& definition);

/// The parameters' own values follow the bytes that kernels read.
inline double parameter_in(const void* rule, const RuleLayout& layout, int parameter) {
  return static_cast<const double*>(rule)[layout.size / sizeof(double) + parameter];
}

}  // namespace tessera::equations
