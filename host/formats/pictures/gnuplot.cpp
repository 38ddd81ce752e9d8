#include "host/formats/pictures/gnuplot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/atomic_file.hpp"
#include "host/base/error.hpp"
#include "host/base/names.hpp"
#include "host/base/process.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host::gnuplot {
namespace {

constexpr std::string_view house_style = R"(set encoding utf8
set border linewidth 1.6 linecolor rgb '#333333'
set tics out nomirror scale 0.6 textcolor rgb '#222222'
set xtics offset 0,0.25
set ytics offset 0.4,0
unset key)";

// Tick labels pass through printf.
std::string with_doubled_percents(std::string_view text) {
  std::string doubled;
  for (const char c : text) doubled.append(c == '%' ? 2 : 1, c);
  return doubled;
}

}  // namespace

std::string literal(std::string_view text) {
  // Every byte is an octal escape, because gnuplot may read a fourth digit into one.
  std::string escaped = "\"";
  for (const unsigned char byte : text) escaped += fmt::format("\\{:03o}", byte < ' ' ? ' ' : byte);
  return escaped + '"';
}

int label_width(const Scale& scale) {
  constexpr std::size_t most_characters = 40;
  return static_cast<int>(std::min(scale.longest_label(), most_characters)) * character_width + 24;
}

Scale horizontal_names(const std::vector<std::string>& names, int width) {
  const int room = label_width(named_scale(names, names.size()));
  return named_scale(names, static_cast<std::size_t>(width / room));
}

Script::Script(int width, int height, std::string_view title, double zoom)
    : width_(width), height_(height), title_height_(title.empty() ? 0 : 56) {
  add(fmt::format(
      "set terminal pngcairo size {0:.0f},{1:.0f} font 'sans,19' fontscale {2} linewidth {2} "
      "background 'white' rounded",
      width_ * zoom, (height_ + title_height_) * zoom, zoom));
  add(house_style);
  add(fmt::format("set multiplot title {} font 'sans,22' noenhanced", literal(title)));
}

void Script::add(std::string_view command) { text_.append(command).push_back('\n'); }

std::string Script::size(int width, int height) const {
  return fmt::format("screen {},{}", static_cast<double>(width) / width_,
                     static_cast<double>(height) / (height_ + title_height_));
}

std::string Script::at(int x, int y) const { return size(x, height_ - y); }

void Script::begin_panel(const Box& box) {
  const double width = width_;
  const double height = height_ + title_height_;
  add("unset label; unset key");
  add(fmt::format("set margins at screen {}, at screen {}, at screen {}, at screen {}",
                  box.left / width, (box.left + box.width) / width,
                  (height_ - box.top - box.height) / height, (height_ - box.top) / height));
}

void Script::set_scale(std::string_view axis, const Scale& scale, bool labelled) {
  std::vector<std::string> ticks;
  for (const Tick& tick : scale.ticks) {
    ticks.push_back(fmt::format(
        "{} {:.17e}", literal(labelled ? with_doubled_percents(tick.label) : ""), tick.position));
  }
  add(fmt::format("set {}range [{:.17e}:{:.17e}]", axis, scale.low, scale.high));
  add(fmt::format("set {}tics ({}) {}", axis, join(ticks),
                  scale.numeric ? "enhanced" : "noenhanced"));
}

void Script::label(std::string_view text, int x, int y, bool upright) {
  add(fmt::format("set label {} at {} center {} noenhanced", literal(text), at(x, y),
                  upright ? "rotate by 90" : "norotate"));
}

void Script::draw(const std::filesystem::path& path) const {
  if (!find_program("gnuplot")) {
    throw failure(
        fmt::format("cannot draw {}: gnuplot is not installed", shown_path(path).string()));
  }
  const ProcessResult result =
      run_process({.arguments = {"gnuplot", "--default-settings", "/dev/stdin"},
                   .environment = {"LC_ALL=C", "GNUTERM"},
                   .outlasts_signals = true},
                  Seconds(300), text_ + "unset multiplot\n");
  if (!result.succeeded() || !result.output.starts_with("\x89PNG")) {
    const std::string_view errors = trim(result.errors);
    throw failure(fmt::format("cannot draw {}: gnuplot {}: {}", shown_path(path).string(),
                              result.ending(), errors.substr(errors.rfind('\n') + 1)));
  }
  write_file(path, result.output);
}

}  // namespace tessera::host::gnuplot
