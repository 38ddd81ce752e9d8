#include "tests/ui/window_driver.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "host/base/error.hpp"
#include "host/base/timing.hpp"

namespace tessera::test {
namespace {

constexpr double patience_seconds = 90;

}  // namespace

WindowDriver::WindowDriver(const TempFolder& folder, std::vector<std::string> arguments,
                           const std::vector<std::string>& environment)
    : report_(folder / "report") {
  create_directories(folder / "plugins");
  copy_file(test_plugin_file("ink"), folder / "plugins/ink.so",
            std::filesystem::copy_options::skip_existing);
  remove(report_);
  if (!arguments.empty() && arguments[0] == "shapes")
    copy_file(test_plugin_file("shapes"), folder / "plugins/shapes.so");
  arguments.insert(arguments.begin(), {"gui", "--backend", "cpu", "--plugins", "plugins"});
  host::Command command = tessera_command(arguments, folder.path());
  command.environment.insert(
      command.environment.end(),
      {screen_.variable(), "WAYLAND_DISPLAY", "LIBGL_ALWAYS_SOFTWARE=1",
       "TESSERA_KERNELS=interpreted", "XDG_DATA_HOME=" + (folder / "data").string(),
       "TESSERA_GUI_REPORT=" + report_.string()});
  command.environment.insert(command.environment.end(), environment.begin(), environment.end());
  window_ = std::make_unique<host::ChildProcess>(command);
  await("model");
}

std::map<std::string, std::string> WindowDriver::report() const {
  std::map<std::string, std::string> values;
  std::ifstream file(report_);
  for (std::string key, text; std::getline(file, key, '\t') && std::getline(file, text);)
    values.emplace(key, text);
  return values;
}

void WindowDriver::await_that(const std::string& what, const std::function<bool()>& condition) {
  for (const host::Stopwatch watch; !condition();) {
    if (watch.seconds() > patience_seconds) {
      throw host::failure(fmt::format("waited in vain for {}\n{}{}", what, window_->errors(),
                                      exists(report_) ? file_contents(report_) : ""));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

std::string WindowDriver::await(const std::string& key) {
  std::string found;
  await_that(key, [&] { return !(found = value(key)).empty(); });
  return found;
}

void WindowDriver::await(const std::string& key, const std::string& wanted) {
  await_that(key + " = " + wanted, [&] { return value(key) == wanted; });
}

void WindowDriver::await_text(const std::string& key, const std::string& part) {
  await_that(part + " in " + key, [&] { return value(key).find(part) != std::string::npos; });
}

void WindowDriver::await_color(Spot spot, uint32_t color) {
  await_that(fmt::format("#{:06x} at {}, {}", color, spot.x, spot.y),
             [&] { return screen_.color_at(spot) == color; });
}

bool WindowDriver::shows_near(Spot spot, int reach,
                              const std::function<bool(uint32_t)>& is_wanted) const {
  for (int y = spot.y - reach; y <= spot.y + reach; ++y) {
    for (int x = spot.x - reach; x <= spot.x + reach; ++x) {
      if (is_wanted(screen_.color_at({x, y}))) return true;
    }
  }
  return false;
}

// Waits until the window has taken in all that was sent before, by a key that only counts itself.
void WindowDriver::catch_up() {
  screen_.xdotool({"key", "Scroll_Lock"});
  await("marks", std::to_string(++marks_));
}

Spot WindowDriver::spot(const std::string& widget, double x, double y) {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
  std::istringstream(await("box." + widget)) >> left >> top >> right >> bottom;
  return {static_cast<int>(left + x * (right - left)), static_cast<int>(top + y * (bottom - top))};
}

void WindowDriver::act(const std::vector<std::string>& arguments) {
  screen_.xdotool(arguments);
  catch_up();
}

void WindowDriver::point(Spot at) {
  act({"mousemove", std::to_string(at.x), std::to_string(at.y)});
}

void WindowDriver::click(Spot at) {
  act({"mousemove", std::to_string(at.x), std::to_string(at.y), "mousedown", "1", "mouseup", "1"});
}

void WindowDriver::drag(Spot from, Spot to, int button) {
  act({"mousemove", std::to_string(from.x), std::to_string(from.y), "mousedown",
       std::to_string(button), "mousemove", std::to_string(to.x), std::to_string(to.y), "mouseup",
       std::to_string(button)});
}

void WindowDriver::wheel(Spot at, int notches) {
  point(at);
  act({"click", "--delay", "1", "--repeat", std::to_string(std::abs(notches)),
       notches > 0 ? "4" : "5"});
}

void WindowDriver::key(const std::string& name) { act({"key", name}); }

void WindowDriver::type(const std::string& text) { act({"type", "--delay", "1", "--", text}); }

void WindowDriver::type_and_enter(const std::string& text) {
  screen_.xdotool({"type", "--delay", "1", "--", text});
  key("Return");
}

void WindowDriver::enter(const std::string& field, const std::string& text) {
  click(field);
  await("typing", "1");
  type_and_enter(text);
}

void WindowDriver::answer_dialog(const std::string& text) {
  await("box.dialog.name");
  type_and_enter(text);
}

host::ProcessResult WindowDriver::quit() {
  screen_.xdotool({"key", "ctrl+q"});
  return window_->finish(host::Seconds(patience_seconds));
}

}  // namespace tessera::test
