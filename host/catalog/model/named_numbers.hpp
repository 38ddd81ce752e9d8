#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/catalog/model/descriptors.hpp"

// Numbers that users name inside a text parameter, and then set like parameters; see ext/names.h.

namespace tessera::host {

/// The parameter in whose text numbers are named, if the model has one.
[[nodiscard]] std::optional<size_t> naming_parameter(const ModelDescriptor& model);

/// Whether the key is no parameter, but could be such a number.
[[nodiscard]] bool may_name_a_number(const ModelDescriptor& model, std::string_view key);

/// The clauses NAME = NUMBER of a text.
[[nodiscard]] std::vector<Setting> named_numbers(std::string_view text);

/// The words of a text that could be names, once each.
[[nodiscard]] std::vector<std::string> names_in(std::string_view text);

/// The text with that name's clause rewritten, or added.
[[nodiscard]] std::string with_named_number(std::string text, const std::string& name,
                                            const std::string& number);

/// The parameter that a key sets, or the first of them. A named number gets one made up for it.
[[nodiscard]] Parameter parameter_named(const ModelDescriptor& model, const std::string& key);

/// What the key is set to, as format_value gives it.
[[nodiscard]] std::string format_key(const ModelDescriptor& model, const Values& values,
                                     const std::string& key);

}  // namespace tessera::host
