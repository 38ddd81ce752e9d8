#pragma once

#include <filesystem>
#include <string_view>

#include "host/base/installation.hpp"

namespace tessera::host {

// A module holds code that needs a large library, so that only the runs which use it load that.

/// A front end calls this before it reads any input.
void use_modules_of(const Installation& installation);

/// Where the module is, if it was built.
[[nodiscard]] std::filesystem::path module_file(std::string_view name);

}  // namespace tessera::host
