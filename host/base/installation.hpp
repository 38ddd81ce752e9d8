#pragma once

#include <filesystem>

namespace tessera::host {

/// A build or an installation of Tessera. The front end knows where it is.
struct Installation {
  std::filesystem::path bin;  ///< holds the programs

  [[nodiscard]] std::filesystem::path program() const { return bin / "tessera"; }
  /// Not every installation has it.
  [[nodiscard]] std::filesystem::path window() const { return bin / "tessera-gui"; }
  [[nodiscard]] std::filesystem::path prefix() const { return bin.parent_path(); }
};

}  // namespace tessera::host
