#include <fmt/core.h>

#include "ui/panels/panels.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

struct ModelChoice {
  std::string model;
  std::string preset;
};

void draw_presets(const host::ModelDescriptor& model, std::optional<ModelChoice>& choice) {
  const WithFont font(Font::small);
  WithStyle style;
  style.measure(ImGuiStyleVar_FramePadding, {px(6), px(3)})
      .measure(ImGuiStyleVar_ItemSpacing, {px(4), px(4)});
  const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  for (const host::Preset& preset : model.presets) {
    const float width = text_width(preset.name) + px(14);
    if (&preset != &model.presets.front() && last_item().max.x + px(4) + width < right) {
      ImGui::SameLine();
    }
    if (button(fmt::format("model.{}.{}", model.name, preset.name), preset.name, Look::plain,
               width)) {
      choice = {model.name, preset.name};
    }
    tooltip(preset.help);
  }
}

void draw_model(const host::CatalogEntry& entry, bool is_running,
                std::optional<ModelChoice>& choice) {
  const host::ModelDescriptor& model = entry.model;
  const float width = ImGui::GetContentRegionAvail().x;
  const float wrap = width - px(16);
  const float summary = ImGui::CalcTextSize(model.summary.c_str(), nullptr, false, wrap).y;
  {
    WithStyle style;
    style.measure(ImGuiStyleVar_FramePadding, {0, std::round(summary / 2) + px(6)});
    if (button("model." + model.name, "", Look::quiet, width)) choice = {model.name};
  }
  tooltip(entry.origin(), "version " + model.version);
  const Box inner = last_item().inset(px(8), px(5));
  draw_text(inner.min, {0, 0}, model.name, is_running ? colors::accent : colors::text,
            Font::strong);
  draw_text(inner.at(1, 0), {1, 0}, model.supports(host::Backend::cuda) ? "CPU · GPU" : "CPU",
            colors::faint, Font::small);
  ImGui::GetWindowDrawList()->AddText(nullptr, 0, inner.min + ImVec2(0, px(18)), colors::dim,
                                      model.summary.c_str(), nullptr, wrap);
  ImGui::Indent(px(8));
  gap(-4);
  draw_presets(model, choice);
  ImGui::Unindent(px(8));
  gap(2);
}

void draw_sources(const host::Catalog& catalog) {
  for (const host::PluginFile& file : catalog.failures) {
    paragraph(with_icon(icons::warning, file.path.filename()), colors::warning);
    paragraph(file.failure, colors::dim, Font::small);
    report::value("unusable." + file.path.filename().string(), file.failure);
  }
  for (const host::CatalogEntry& entry : catalog.hidden) {
    paragraph(fmt::format("{} in {} is hidden by an earlier one of that name.", entry.model.name,
                          entry.origin()),
              colors::dim, Font::small);
  }
  ImGui::Separator();
  paragraph(
      "To add a model, drop its .toml or .so on this window or copy it into one of these folders. "
      "Plugins are native code that runs with your rights.",
      colors::dim, Font::small);
  std::string folders;
  for (const std::filesystem::path& folder : catalog.folders) folders += folder.string() + "\n";
  paragraph(folders, colors::faint, Font::small);
}

}  // namespace

void draw_model_list(Desk& desk) {
  const float room = ImGui::GetIO().DisplaySize.y - last_item().max.y - px(16);
  place_popup_below();
  ImGui::SetNextWindowSizeConstraints({px(560), 0}, {px(560), room});
  WithStyle style;
  style.measure(ImGuiStyleVar_WindowPadding, {px(8), px(8)});
  if (!begin_popup(desk, Popup::models)) return;
  const host::Catalog& catalog = desk.workbench.catalog();
  std::optional<ModelChoice> choice;
  const std::string running = desk.session() != nullptr ? desk.session()->model().name : "";
  for (const host::CatalogEntry& entry : catalog.models) {
    if (entry.model.source.empty()) draw_model(entry, entry.model.name == running, choice);
  }
  bool first = true;
  for (const host::CatalogEntry& entry : catalog.models) {
    if (entry.model.source.empty()) continue;
    if (std::exchange(first, false)) {
      ImGui::Indent(px(8));
      heading("Model files");
      ImGui::Unindent(px(8));
    }
    draw_model(entry, entry.model.name == running, choice);
  }
  ImGui::Indent(px(8));
  draw_sources(catalog);
  ImGui::Unindent(px(8));
  ImGui::EndPopup();
  if (choice) {
    desk.popup = Popup::none;
    desk.workbench.choose(choice->model, choice->preset);
  }
}

}  // namespace tessera::ui
