#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "host/base/error.hpp"
#include "host/front/location.hpp"
#include "ui/panels/main_view.hpp"
#include "ui/panels/panels.hpp"
#include "ui/platform/window.hpp"
#include "ui/state/redraws.hpp"
#include "ui/widgets/report.hpp"
#include "ui/widgets/text.hpp"

namespace tessera::ui {
namespace {

host::WindowLaunch inherited_launch() {
  const host::FileHandle file(host::inherited_descriptor);
  struct stat status {};
  std::vector<uint8_t> bytes(fstat(file.get(), &status) == 0 ? status.st_size : 0);
  if (pread(file.get(), bytes.data(), bytes.size(), 0) <= 0) {
    throw host::bad_input("start the window with `tessera gui`");
  }
  return host::decode_launch(bytes);
}

// `tessera gui` reads the command line, and then comes back here.
[[noreturn]] void pass_to_tessera(int count, char** given) {
  const std::string program = host::own_installation().program();
  std::vector<const char*> arguments{program.c_str(), "gui"};
  arguments.insert(arguments.end(), given + 1, given + count + 1);
  execv(program.c_str(), const_cast<char**>(arguments.data()));
  throw host::failure(fmt::format("cannot start {}: {}", program, std::strerror(errno)));
}

int seconds_hung(const Session* session) {
  if (session == nullptr) return 0;
  const host::Seconds overdue = session->silence(host::now()) - hang_time();
  return static_cast<int>(std::ceil(std::max(0.0, overdue.count())));
}

void run_window(const host::WindowLaunch& launch) {
  Window window(launch.width, launch.height, launch.scale);
  Workbench workbench(launch, Window::wake);
  Desk desk{workbench, MapState(Window::wake)};
  MainView view;
  Redraws redraws{host::Seconds(tooltip_delay)};
  float zoom = 0;
  int shown_hung = 0;

  while (!window.is_closing() && !desk.quitting) {
    if (std::exchange(zoom, desk.zoom) != desk.zoom) apply_theme(window.natural_scale() * zoom);
    Window::wait(window.is_hidden() ? Redraws::longest_wait : redraws.time_to_wait(host::now()));

    if (workbench.update()) redraws.note_news();
    if (desk.map.follow(desk.session())) redraws.note_news();
    const int hung = seconds_hung(desk.session());
    if (std::exchange(shown_hung, hung) != hung) redraws.note_news();
    if (window.has_input()) redraws.note_input(host::now());
    if (window.is_hidden() || !redraws.take_frame(host::now())) continue;

    view.draw(desk, window.begin_frame());
    if (desk.wants_frame) redraws.note_news();
    window.end_frame(colors::canvas);
    window.set_title(desk.session() != nullptr ? desk.session()->model().name + " – Tessera"
                                               : "Tessera");
    report::write();
  }
}

}  // namespace
}  // namespace tessera::ui

int main(int count, char** arguments) {
  using namespace tessera;
  try {
    if (count != 2 || std::string_view(arguments[1]) != host::launch_argument) {
      ui::pass_to_tessera(count, arguments);
    }
    ui::run_window(ui::inherited_launch());
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    const auto* known = dynamic_cast<const host::Error*>(&error);
    return known != nullptr ? known->exit_status() : 1;
  }
}
