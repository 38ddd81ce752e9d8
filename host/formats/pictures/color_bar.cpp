#include <fmt/format.h>

#include <algorithm>

#include "host/formats/pictures/figure.hpp"
#include "host/formats/pictures/gnuplot.hpp"

namespace tessera::host {

void write_figure(const std::filesystem::path& path, const ColorBar& bar) {
  using gnuplot::line_height;
  constexpr int margin = 64;
  const int width = std::min(1024, bar.width * 8 / 5);
  const gnuplot::Box box{margin, line_height / 2, width - 2 * margin, line_height * 3 / 4};
  const Scale scale = numeric_scale({bar.low, bar.high, false}, 4, 0);
  gnuplot::Script script(width, box.top + box.height + line_height * 5 / 2, "",
                         static_cast<double>(bar.width) / width);
  script.begin_panel(box);
  script.set_scale("x", scale);
  script.add("set yrange [0:1]; unset ytics");
  script.label(bar.label, width / 2, box.top + box.height + line_height * 7 / 4);

  // Each colour reaches to the end, under the later ones, so that no seam shows.
  script.add("$colors << END");
  const size_t count = bar.colors.width;
  for (size_t index = 0; index < count; ++index) {
    const uint8_t* const rgb = &bar.colors.rgb[3 * index];
    const double share = static_cast<double>(index) / static_cast<double>(count);
    script.add(fmt::format("{} {}", bar.low + (bar.high - bar.low) * share,
                           rgb[0] << 16 | rgb[1] << 8 | rgb[2]));
  }
  script.add("END");
  script.add(
      fmt::format("plot $colors using 1:(0.5):1:({:.17e}):(0):(1):2 with boxxyerror fill solid 1 "
                  "noborder linecolor rgb variable",
                  bar.high));
  script.draw(path);
}

}  // namespace tessera::host
