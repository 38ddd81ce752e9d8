#include "ui/panels/file_dialog.hpp"

#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/words.hpp"
#include "ui/platform/imgui_compat.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

bool holds_results(const std::filesystem::path& folder) {
  std::error_code ignored;
  return exists(folder / host::record_name, ignored);
}

}  // namespace

void FileDialog::ask(FileWish wish) {
  std::error_code ignored;
  wish_ = std::move(wish);
  name_ = wish_->new_name;
  enter(folder_.empty() ? std::filesystem::current_path(ignored) : folder_);
}

void FileDialog::enter(const std::filesystem::path& folder) {
  std::error_code trouble;
  folder_ = folder.has_filename() ? folder : folder.parent_path();
  entries_.clear();
  to_replace_.clear();
  wants_focus_ = true;
  for (std::filesystem::directory_iterator found(folder_, trouble), end; !trouble && found != end;
       found.increment(trouble)) {
    std::error_code ignored;
    const Entry entry{found->path().filename(), found->is_directory(ignored)};
    const std::vector<std::string>& wanted = wish_->extensions;
    const std::string extension = host::lower_case(found->path().extension().string());
    const bool suits = wanted.empty() || std::count(wanted.begin(), wanted.end(), extension) > 0;
    if (!entry.name.starts_with('.') && (entry.is_folder || suits)) entries_.push_back(entry);
  }
  problem_ = trouble ? "Cannot read this folder: " + trouble.message() : "";
  std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return a.is_folder != b.is_folder ? a.is_folder
                                      : host::lower_case(a.name) < host::lower_case(b.name);
  });
}

void FileDialog::accept() {
  std::error_code ignored;
  const bool saving = !wish_->new_name.empty();
  std::filesystem::path path = name_.empty() ? folder_ : host::typed_path(name_, folder_);
  wants_focus_ = true;
  if (is_directory(path, ignored) && !(wish_->takes_results && holds_results(path))) {
    name_ = wish_->new_name;
    return enter(path.lexically_normal());
  }
  if (saving && !path.has_extension()) path += std::filesystem::path(wish_->new_name).extension();
  if (!exists(saving ? path.parent_path() : path, ignored)) {
    problem_ = "There is no " + (saving ? path.parent_path() : path).string() + ".";
  } else if (saving && exists(path, ignored) && path != to_replace_) {
    problem_ = path.filename().string() + " exists. Save again to replace it.";
    to_replace_ = path;
  } else {
    std::exchange(wish_, std::nullopt)->then(path);
  }
}

void FileDialog::draw() {
  constexpr const char* id = "file dialog";
  if (wish_) ImGui::OpenPopup(id);
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5, 0.5});
  ImGui::SetNextWindowSize({px(620), std::min(px(500), screen.y - px(30))});
  if (!ImGui::BeginPopupModal(id, nullptr, ImGuiWindowFlags_NoDecoration)) return;
  if (wish_) draw_contents();
  if (!wish_) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void FileDialog::draw_contents() {
  paragraph(wish_->title, colors::text, Font::title);
  paragraph(wish_->help, colors::dim, Font::small);
  if (icon_button("dialog.up", icons::up, Look::plain)) enter(folder_.parent_path());
  ImGui::SameLine();
  if (auto typed = text_field("dialog.folder", folder_, -1); typed && !typed->empty()) {
    enter(host::typed_path(*typed, folder_).lexically_normal());
  }
  draw_entries();
  if (!wish_) return;

  const float button_width = px(84);
  ImGui::SetNextItemWidth(-2 * (button_width + ImGui::GetStyle().ItemSpacing.x));
  if (!ImGui::IsAnyMouseDown() && std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  bool accepted = ImGui::InputTextWithHint(
      "##name", "a name or a path", &name_,
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  if (ImGui::IsItemActive()) report::item("dialog.name");
  ImGui::SameLine();
  const bool cancelled = button("dialog.cancel", "Cancel", Look::plain, button_width);
  ImGui::SameLine();
  accepted |= button("dialog.accept", wish_->new_name.empty() ? "Open" : "Save", Look::primary,
                     button_width);
  paragraph(problem_, colors::warning, Font::small);
  report::value("dialog.problem", problem_);
  if (cancelled) cancel();
  if (accepted) accept();
}

void FileDialog::draw_entries() {
  std::optional<Entry> pressed;
  bool twice = false;
  {
    WithStyle style;
    style.color(ImGuiCol_ChildBg, colors::panel)
        .measure(ImGuiStyleVar_WindowPadding, {px(4), px(4)});
    compat::begin_padded_child("entries", {0, -ImGui::GetFrameHeightWithSpacing() - px(20)});
  }

  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(entries_.size()), ImGui::GetFrameHeight());
  while (clipper.Step()) {
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      const Entry& entry = entries_[index];
      const std::string text = with_icon(entry.is_folder ? icons::folder : icons::file,
                                         entry.name + (entry.is_folder ? "/" : ""));
      if (menu_row("dialog.entry." + entry.name, text, {}, entry.name == name_)) {
        pressed = entry;
        twice = entry.name == name_;
      }
    }
  }

  ImGui::EndChild();

  if (!pressed) return;
  if (pressed->is_folder && !(wish_->takes_results && holds_results(folder_ / pressed->name))) {
    return enter(folder_ / pressed->name);
  }
  name_ = pressed->name;
  if (twice) accept();
}

}  // namespace tessera::ui
