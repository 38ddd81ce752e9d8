#pragma once

#include <span>
#include <string>

#include "ui/panels/desk.hpp"

namespace tessera::ui {

/// Something that a key does, and usually a button too.
struct Action {
  std::string name;
  std::string key;  ///< as the input queue names it; may be empty
  std::string text;
  enum class Needs { nothing, session, run, draft } needs;
  void (*perform)(Desk& desk);

  [[nodiscard]] bool is_possible(const Desk& desk) const;
  void perform_if_possible(Desk& desk) const;
  /// "Ctrl+S"
  [[nodiscard]] std::string key_label() const;
};

[[nodiscard]] std::span<const Action> actions();
[[nodiscard]] const Action& action(const std::string& name);

void ask_to_save_model(Desk& desk);

void press_key(Desk& desk, const std::string& key);

/// To follow a button: gives it the action's tooltip, and performs the action if it was pressed.
void bind(bool pressed, Desk& desk, const std::string& name);

}  // namespace tessera::ui
