#include "ui/panels/editor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ui/panels/actions.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

void draw_file_row(Desk& desk, Box box) {
  strip("file", box, [&] {
    const Draft& draft = *desk.workbench.draft();
    const bool is_own = draft.home() == Draft::Home::own_file;
    const std::filesystem::path file = draft.source().file;
    const float buttons = px(is_own ? 190 : 130) + (draft.can_revert() ? px(66) : 0);
    const std::string state = draft.is_modified()                    ? "edited"
                              : draft.home() == Draft::Home::gallery ? "gallery"
                              : is_own                               ? ""
                                                                     : "not saved";
    label(elided(file.filename(),
                 ImGui::GetContentRegionAvail().x - buttons - text_width(state) - px(16)),
          colors::text);
    tooltip(draft.home() == Draft::Home::none ? "" : file.string(),
            draft.copy().empty() ? ""
                                 : "Until you save, your text is kept as " + draft.copy().string());
    ImGui::SameLine();
    label(state, draft.is_modified() ? colors::warning : colors::faint);
    report::value("editor.file", file.filename().string() + " " + state);

    align_right(buttons);
    if (draft.can_revert()) {
      if (button("editor.revert", "Revert", Look::quiet, px(62)))
        desk.workbench.edit(&Draft::revert);
      tooltip("Drop your edits, and go back to the saved text");
      ImGui::SameLine(0, px(4));
    }
    bind(button("editor.new", "New", Look::quiet, px(50)), desk, "new");
    ImGui::SameLine(0, px(4));
    const Look look = draft.is_modified() ? Look::primary : Look::plain;
    if (button("editor.save as", "Save as…", is_own ? Look::quiet : look, px(76)))
      ask_to_save_model(desk);
    if (!is_own) return;
    ImGui::SameLine(0, px(4));
    if (button("editor.save", "Save", look, px(56))) action("save.model").perform(desk);
    tooltip("Write the text to its file", "Ctrl+S");
  });
}

void draw_sliders(Desk& desk, Box& box) {
  const Session& session = *desk.session();
  std::vector<size_t> live;
  for (size_t index = 0; index < session.model().parameters.size(); ++index) {
    if (session.form().is_live(index)) live.push_back(index);
  }
  const int columns = box.width() > px(440) ? 2 : 1;
  const size_t rows = (live.size() + columns - 1) / columns;
  const float height = std::min(rows * px(49) + px(12), std::round(box.height() * 0.34F));
  panel("sliders", box.cut_bottom(height), {px(14), px(8)}, colors::panel, [&] {
    WithStyle style;
    style.measure(ImGuiStyleVar_CellPadding, {px(10), px(3)});
    if (!ImGui::BeginTable("sliders", columns)) return;
    for (const size_t index : live) {
      ImGui::TableNextColumn();
      draw_parameter(desk, index);
    }
    ImGui::EndTable();
  });
}

}  // namespace

float Editor::width(const Draft& draft, float screen_width) {
  if (dragged_width_)
    return std::round(
        std::clamp(px(*dragged_width_), px(320), std::max(px(320), screen_width - px(440))));
  if (file_ != draft.source().file) {
    const WithFont font(Font::code);
    equations_width_ =
        text_width(quoted_value(draft.source().text, "equations")) / px(100) * 100 + 64;
  }
  const float usual = std::clamp(screen_width * 0.38F, px(400), px(680));
  return std::round(std::max(usual, std::min(px(equations_width_), screen_width * 0.54F)));
}

void Editor::draw_edge(Box box) {
  canvas("edge", box, [&] {
    ImGui::InvisibleButton("edge", box.size());
    report::item("editor.edge");
    if (ImGui::IsItemActive() && ImGui::GetIO().MouseDelta.x != 0)
      dragged_width_ = ImGui::GetMousePos().x / px(100) * 100;
    const bool is_held = ImGui::IsItemHovered() || ImGui::IsItemActive();
    if (is_held) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    ImGui::GetWindowDrawList()->AddRectFilled(box.min, box.max,
                                              is_held ? colors::accent : colors::panel);
  });
}

void Editor::draw(Desk& desk, Box box) {
  draw_edge(box.cut_right(px(5)));
  draw_file_row(desk, box.cut_top(px(36)));
  if (desk.session() != nullptr) draw_sliders(desk, box);
  draw_verdict(desk, box);

  const Draft& draft = *desk.workbench.draft();
  const std::string& text = draft.source().text;
  if (std::exchange(edition_, draft.edition()) != edition_) {
    field_.let_go();
    const size_t equations = find_key(text, "equations");
    if (std::exchange(file_, draft.source().file) != file_ && equations != std::string::npos)
      field_.show_line(1 + std::count(text.begin(), text.begin() + equations, '\n'));
  }
  file_ = draft.source().file;
  panel(
      "editor", box, {0, 0}, colors::canvas,
      [&] {
        if (const auto typed = field_.draw("editor", text, draft.mistake.value_or(Mistake{})))
          desk.workbench.edit([&](Draft& edited) { edited.type(*typed); });
      },
      ImGuiWindowFlags_NoScrollbar);
}

void Editor::draw_verdict(Desk& desk, Box& box) {
  const std::optional<Mistake> mistake = desk.workbench.draft()->mistake;
  const std::string objection = desk.session() != nullptr ? desk.session()->objection() : "";
  std::string text = mistake ? mistake->cause : objection;
  if (mistake && mistake->line > 0) text = fmt::format("Line {}: {}", mistake->line, text);
  const bool is_wrong = !text.empty();
  report::value("editor.mistake", text);
  if (!is_wrong) text = "Edits apply as you type. Ctrl+R starts again from step 0.";
  const bool has_offer = mistake ? !mistake->unknown_name.empty() : is_wrong;

  const ImVec2 padding(px(14), px(7));
  const float offer_height = has_offer ? ImGui::GetFrameHeightWithSpacing() : 0;
  const float height = paragraph_height(text, box.width() - 2 * padding.x, Font::small) +
                       2 * padding.y + offer_height;
  panel(
      "verdict", box.cut_bottom(height), padding, is_wrong ? rgb(0x33222a) : colors::raised,
      [&] {
        paragraph(text, is_wrong ? colors::error : colors::dim, Font::small);
        if (mistake && ImGui::IsItemClicked()) field_.show_line(mistake->line);
        if (!has_offer) return;
        if (mistake) return draw_offer(desk, mistake->unknown_name);
        bind(button("editor.restart", with_icon(icons::restart, "Try it from step 0")), desk,
             "restart");
      },
      ImGuiWindowFlags_NoScrollbar);
}

void Editor::draw_offer(Desk& desk, const std::string& name) {
  const bool accepted =
      button("editor.offer", fmt::format("Make {} a slider", name), Look::primary);
  ImGui::SameLine();
  label("at");
  ImGui::SameLine();
  first_value_ = number_field("editor.offer.value", first_value_, px(70)).value_or(first_value_);
  if (!accepted) return;
  desk.workbench.edit([&](Draft& draft) {
    draft.mistake.reset();
    draft.replace(with_parameter(draft.source().text, name, std::exchange(first_value_, 1)));
  });
}

}  // namespace tessera::ui
