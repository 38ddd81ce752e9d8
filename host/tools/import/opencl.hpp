#pragma once

#include <initializer_list>
#include <string_view>

#include "host/tools/import/terms.hpp"

// What OpenCL's types, operators and functions mean.

namespace tessera::host::ready {

[[nodiscard]] bool is_among(const std::string& word, std::initializer_list<std::string_view> words);

[[nodiscard]] bool is_type(const std::string& word);

/// From 1 for the loosest; 0 for what is no binary operator.
[[nodiscard]] int rank_of(const std::string& symbol);

/// A binary operator's result for two integers. A divisor must not be 0.
[[nodiscard]] int64_t folded(int64_t a, const std::string& symbol, int64_t b);

/// A function of numbers, in the words of model files. None if they have no such function.
[[nodiscard]] std::optional<Term> function_of(const std::string& name,
                                              const std::vector<Term>& given);

}  // namespace tessera::host::ready
