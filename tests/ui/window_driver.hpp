#pragma once

#include <functional>
#include <map>
#include <string>

#include "tests/support/support.hpp"
#include "tests/ui/screen.hpp"

namespace tessera::test {

/// A real window under its own X server, worked with the mouse and the keyboard. It finds widgets
/// and state in the window's report. Whatever it waits for in vain is thrown.
class WindowDriver {
 public:
  /// Runs `tessera gui ARGUMENTS` in `folder`, whose plugins/ holds the test plugin `ink`, and
  /// `shapes` if that is the model.
  WindowDriver(const TempFolder& folder, std::vector<std::string> arguments,
               const std::vector<std::string>& environment = {});

  /// Of one frame.
  [[nodiscard]] std::map<std::string, std::string> report() const;
  /// Empty if the report has no such key.
  [[nodiscard]] std::string value(const std::string& key) const { return report()[key]; }
  [[nodiscard]] double number(const std::string& key) { return std::stod(await(key)); }
  /// Waits until the key is there, and gives its value.
  std::string await(const std::string& key);
  void await(const std::string& key, const std::string& wanted);
  void await_text(const std::string& key, const std::string& part);
  void await_that(const std::string& what, const std::function<bool()>& condition);
  void await_color(Spot spot, uint32_t color);
  [[nodiscard]] bool shows_near(Spot spot, int reach,
                                const std::function<bool(uint32_t)>& is_wanted) const;

  /// At these shares of a widget's width and height.
  [[nodiscard]] Spot spot(const std::string& widget, double x = 0.5, double y = 0.5);
  void point(Spot at);
  void click(Spot at);
  void click(const std::string& widget) { click(spot(widget)); }
  void drag(Spot from, Spot to, int button = 1);
  void wheel(Spot at, int notches);
  void key(const std::string& name);
  void type(const std::string& text);
  /// Clicks a text field, replaces its text and presses Enter.
  void enter(const std::string& field, const std::string& text);
  /// Types into the file dialog that is opening, and presses Enter.
  void answer_dialog(const std::string& text);

  [[nodiscard]] const VirtualScreen& screen() const { return screen_; }
  /// Ctrl+Q, and how the program ended.
  host::ProcessResult quit();

 private:
  void act(const std::vector<std::string>& arguments);
  void catch_up();
  void type_and_enter(const std::string& text);

  VirtualScreen screen_;
  std::filesystem::path report_;
  int marks_ = 0;
  std::unique_ptr<host::ChildProcess> window_;
};

}  // namespace tessera::test
