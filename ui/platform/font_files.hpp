#pragma once

#include <string>

namespace tessera::ui {

/// Each is empty if the system has nothing of the kind.
struct FontFiles {
  std::string regular;
  std::string strong;
  std::string code;
  std::string icons;
};

/// Inter and Font Awesome; in place of Inter, DejaVu Sans or the system's sans-serif. Code is in
/// DejaVu Sans Mono or the system's monospace.
[[nodiscard]] FontFiles find_font_files();

}  // namespace tessera::ui
