#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tessera::host {

struct ImportedFile {
  std::filesystem::path path;
  std::string bytes;
};

struct Import {
  ImportedFile model;
  /// If the pattern starts from its stored image: the inputs, and last a run file that gives them.
  std::vector<ImportedFile> companions;
  std::vector<std::string> notes;  ///< where the model differs from the pattern
};

/// Converts one of Ready's formula patterns to the files that are to lie at and beside `out`.
/// What cannot be converted is bad input.
[[nodiscard]] Import import_pattern(const std::filesystem::path& pattern,
                                    const std::filesystem::path& out);

}  // namespace tessera::host
