#include "ui/widgets/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <utility>

namespace tessera::ui::report {
namespace {

const char* const report_file = std::getenv("TESSERA_GUI_REPORT");
std::string report_lines;

}  // namespace

bool is_wanted() { return report_file != nullptr; }

void value(std::string_view key, std::string_view text) {
  if (!is_wanted()) return;
  std::string line = fmt::format("{}\t{}", key, text);
  std::replace(line.begin(), line.end(), '\n', ' ');
  report_lines += line + '\n';
}

void box(std::string_view name, Box box) {
  if (!is_wanted()) return;
  value(fmt::format("box.{}", name),
        fmt::format("{:.0f} {:.0f} {:.0f} {:.0f}", box.min.x, box.min.y, box.max.x, box.max.y));
}

void item(std::string_view name) {
  if (ImGui::IsItemVisible()) box(name, last_item());
}

// An AtomicFile would wait for the disk in every frame.
void write() {
  if (!is_wanted()) return;
  const std::string unfinished = std::string(report_file) + ".new";
  std::ofstream(unfinished) << std::exchange(report_lines, {});
  std::rename(unfinished.c_str(), report_file);
}

}  // namespace tessera::ui::report
