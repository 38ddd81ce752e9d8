#pragma once

#include <filesystem>
#include <string>

namespace tessera::ui {

/// The path itself if nothing is there, or else the first free one of NAME-2, NAME-3 and so on.
[[nodiscard]] inline std::filesystem::path unused_path(const std::filesystem::path& wanted) {
  std::filesystem::path path = wanted;
  std::error_code ignored;
  for (int number = 2; exists(path, ignored); ++number) {
    path.replace_filename(wanted.stem().string() + "-" + std::to_string(number) +
                          wanted.extension().string());
  }
  return path;
}

}  // namespace tessera::ui
