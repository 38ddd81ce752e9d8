#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/pictures/scale.hpp"

namespace tessera::host::gnuplot {

// All lengths are in pixels, from the top left.
inline constexpr int character_width = 17;
inline constexpr int line_height = 40;

struct Box {
  int left, top, width, height;
};

/// A string that gnuplot takes as it stands: no backquotes, macros or escapes. Use it with
/// `noenhanced`, or _ and ^ become markup.
[[nodiscard]] std::string literal(std::string_view text);

/// The pixels that a scale's labels need beside a vertical axis.
[[nodiscard]] int label_width(const Scale& scale);

/// As many names as fit side by side along a horizontal axis.
[[nodiscard]] Scale horizontal_names(const std::vector<std::string>& names, int width);

/// The commands for one PNG of several panels.
class Script {
 public:
  /// A title adds a band above `height`. `zoom` scales the whole PNG, text included.
  Script(int width, int height, std::string_view title, double zoom = 1);

  void add(std::string_view command);

  /// The next plot goes into this box, without the text of the one before.
  void begin_panel(const Box& box);

  /// `axis` is x, y or cb.
  void set_scale(std::string_view axis, const Scale& scale, bool labelled = true);

  /// Text centred on a point.
  void label(std::string_view text, int x, int y, bool upright = false);

  /// A point, as gnuplot spells it.
  [[nodiscard]] std::string at(int x, int y) const;
  [[nodiscard]] std::string size(int width, int height) const;

  void draw(const std::filesystem::path& path) const;

 private:
  int width_;
  int height_;
  int title_height_;
  std::string text_;
};

}  // namespace tessera::host::gnuplot
