#pragma once

#include "host/base/installation.hpp"

namespace tessera::host {

/// The one that the running executable belongs to.
[[nodiscard]] inline Installation own_installation() {
  return {std::filesystem::read_symlink("/proc/self/exe").parent_path()};
}

}  // namespace tessera::host
