// What the programs of scripts/fuzz share. A parser may refuse its input, but must not crash, hang,
// or return something inconsistent.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "host/base/file_handle.hpp"

namespace tessera::host {

/// Each program has its own. The target is chosen by TESSERA_FUZZ_TARGET.
void fuzz(std::string_view target, std::string_view bytes);

inline void expect(bool condition) {
  if (!condition) std::abort();
}

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes);
  [[nodiscard]] std::filesystem::path path() const;

 private:
  FileHandle handle_;
};

}  // namespace tessera::host
