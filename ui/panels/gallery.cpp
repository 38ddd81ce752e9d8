#include "ui/panels/gallery.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/formats/pictures/palette.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"
#include "ui/panels/actions.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

// 2 if the name holds every word, 1 if the whole description does, and else 0.
int match_of(const host::ModelDescriptor& model, const std::string& search) {
  const std::string name = host::lower_case(model.name);
  const std::string all = host::lower_case(
      host::join({name, model.summary, model.about, host::join(host::names_of(model.presets))}));
  const std::string words = host::lower_case(search);
  int match = 2;
  for (std::string_view rest = words; !host::trim(rest).empty();) {
    const std::string_view word = host::take_word(rest);
    if (all.find(word) == std::string::npos) return 0;
    if (name.find(word) == std::string::npos) match = 1;
  }
  return match;
}

// Its middle square.
std::optional<host::Picture> read_square(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!exists(file, ignored)) return std::nullopt;
  try {
    const host::Image image = host::read_image(file);
    const uint64_t side = std::min(image.width, image.height);
    host::Picture square{side, side};
    for (uint64_t row = (image.height - side) / 2; square.rgb.size() < 3 * side * side; ++row) {
      const uint8_t* const first = &image.rgb[3 * (row * image.width + (image.width - side) / 2)];
      square.rgb.insert(square.rgb.end(), first, first + 3 * side);
    }
    return square;
  } catch (const host::Error&) {
    return std::nullopt;  // the card then shows the model's name
  }
}

void draw_sources(const host::Catalog& catalog) {
  gap(8);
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

void Gallery::draw(Desk& desk) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({px(14), px(44)});
  ImGui::SetNextWindowSize({std::min(screen.x - px(28), px(1560)), screen.y - px(58)});
  if (!begin_popup(desk, Popup::models)) return;
  const bool is_opening = ImGui::IsWindowAppearing();
  if (is_opening) {
    search_.clear();
    pictures_.clear();
    drafts_ = host::plugin_files_in({drafts_folder()});
    if (const Draft* draft = desk.workbench.draft()) std::erase(drafts_, draft->copy());
  }
  const bool takes_first = draw_head(desk, is_opening);

  const host::Catalog& catalog = desk.workbench.catalog();
  std::vector<const host::CatalogEntry*> found;
  for (const int match : {2, 1}) {
    for (const host::CatalogEntry& entry : catalog.models) {
      if (match_of(entry.model, search_) == match) found.push_back(&entry);
    }
  }
  ImGui::BeginChild("cards");
  if (host::trim(search_).empty()) {
    const auto files = std::ranges::stable_partition(
        found, [](const auto* entry) { return entry->model.source.empty(); });
    draw_drafts(desk);
    draw_cards(desk, "Compiled models", {found.begin(), files.begin()});
    draw_cards(desk, "Model files: open one and edit its equations", {files.begin(), files.end()});
    draw_sources(catalog);
  } else {
    draw_cards(desk, "Found", found);
    if (found.empty())
      paragraph("No model has these words in its name or its description.", colors::dim);
  }
  ImGui::EndChild();
  ImGui::EndPopup();
  if (takes_first && !search_.empty() && !found.empty()) {
    desk.popup = Popup::none;
    desk.workbench.choose(found.front()->model.name);
  }
}

bool Gallery::draw_head(Desk& desk, bool is_opening) {
  WithStyle style;
  style.measure(ImGuiStyleVar_FramePadding, {px(10), px(7)});
  ImGui::SetNextItemWidth(px(380));
  if (is_opening) ImGui::SetKeyboardFocusHere();
  const bool entered = ImGui::InputTextWithHint("##search", "Search: a name, a topic or an author",
                                                &search_, ImGuiInputTextFlags_EnterReturnsTrue);
  report::item("gallery.search");
  draw_text(last_item().inset(px(10), 0).at(1, 0.5), {1, 0.5}, icons::search.text(), colors::faint);
  align_right(px(126) + ImGui::GetFrameHeight());
  bind(button("gallery.new", "New model", Look::primary, px(120)), desk, "new");
  ImGui::SameLine(0, px(6));
  if (icon_button("gallery.close", icons::close)) desk.popup = Popup::none;
  return entered;
}

void Gallery::draw_cards(Desk& desk, const char* title,
                         const std::vector<const host::CatalogEntry*>& entries) {
  if (entries.empty()) return;
  section(title);
  const float room = ImGui::GetContentRegionAvail().x;
  const auto columns = static_cast<size_t>(std::max(1.0F, room / px(148)));
  for (size_t index = 0; index < entries.size(); ++index) {
    if (index % columns != 0) ImGui::SameLine(0, 0);
    draw_card(desk, *entries[index], std::floor(room / columns));
  }
}

void Gallery::draw_card(Desk& desk, const host::CatalogEntry& entry, float width) {
  const host::ModelDescriptor& model = entry.model;
  const std::string name = "model." + model.name;
  const bool pressed = ImGui::InvisibleButton(name.c_str(), {width, width + px(62)});
  report::item(name);
  if (!ImGui::IsItemVisible()) return;
  const bool hovered = ImGui::IsItemHovered();
  const bool is_running = desk.session() != nullptr && desk.session()->model().name == model.name;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  if (hovered) draw.AddRectFilled(last_item().min, last_item().max, colors::hovered, px(8));
  Box text = last_item().inset(px(6), px(6));
  const Box square = text.cut_top(text.width());
  if (const Texture* picture = picture_of(entry)) {
    draw.AddImageRounded(picture->id(), square.min, square.max, {0, 0}, {1, 1}, IM_COL32_WHITE,
                         px(6));
  } else {
    const auto tone = static_cast<int64_t>(std::hash<std::string>()(model.name) % 1000 + 1);
    draw.AddRectFilled(square.min, square.max, rgb(host::label_color(tone), 110), px(6));
    draw_text(square.at(0.5, 0.5), {0.5, 0.5}, elided(model.name, square.width() - px(30)),
              colors::text, Font::title);
  }
  report::box(name + ".picture", square);
  text.cut_top(px(4));
  draw_text(text.cut_top(px(18)).min, {0, 0}, elided(model.name, text.width() - px(4)),
            is_running ? colors::accent : colors::text, Font::strong);
  {
    const WithFont font(Font::small);
    std::string summary = model.summary;
    while (paragraph_height(summary, text.width(), Font::small) > 3.5F * ImGui::GetFontSize() &&
           summary.find(' ') != std::string::npos)
      summary = summary.substr(0, summary.rfind(' ')) + "…";
    const ImVec4 clip(text.min.x, text.min.y, text.max.x, text.max.y + px(6));
    draw.AddText(nullptr, 0, text.min, colors::dim, summary.c_str(), nullptr, text.width(), &clip);
  }
  tooltip(model.summary, entry.origin());

  // It lies on the card, which takes the click for it.
  const Box copy{square.at(1, 0) + ImVec2(-px(78), px(6)),
                 square.at(1, 0) + ImVec2(-px(6), px(28))};
  const bool offers_copy = hovered && !model.source.empty();
  const bool is_on_copy = offers_copy && ImGui::IsMouseHoveringRect(copy.min, copy.max);
  if (offers_copy) {
    draw.AddRectFilled(copy.min, copy.max, is_on_copy ? colors::accent : faded(colors::canvas, 230),
                       px(5));
    draw_text(copy.at(0.5, 0.5), {0.5, 0.5}, "Duplicate",
              is_on_copy ? colors::canvas : colors::text, Font::small);
    report::box(name + ".duplicate", copy);
  }
  if (!pressed) return;
  desk.popup = Popup::none;
  if (!is_on_copy) return desk.workbench.choose(model.name);
  desk.workbench.duplicate(model);
  desk.left_tab = LeftTab::equations;
}

void Gallery::draw_drafts(Desk& desk) {
  if (!drafts_.empty()) section("Your unsaved texts");
  float left = 0;
  for (const std::filesystem::path& file : std::vector(drafts_)) {
    const std::string name = file.stem();
    const float width = text_width(name) + px(64);
    if (left >= width) ImGui::SameLine();
    left = ImGui::GetContentRegionAvail().x - width;
    if (button("draft." + name, name)) {
      desk.popup = Popup::none;
      desk.left_tab = LeftTab::equations;
      desk.workbench.open(file);
    }
    tooltip(file);
    ImGui::SameLine(0, px(2));
    const std::string question = "delete " + name;
    if (icon_button("draft." + name + ".delete", icons::close)) ImGui::OpenPopup(question.c_str());
    if (!begin_menu(question)) continue;
    if (menu_row("draft.delete", "Delete this text for good")) {
      std::error_code trouble;
      remove(file, trouble);
      if (!trouble) std::erase(drafts_, file);
      ImGui::CloseCurrentPopup();
    }
    end_menu();
  }
}

const Texture* Gallery::picture_of(const host::CatalogEntry& entry) {
  const std::string& name = entry.model.name;
  const auto [known, is_new] = pictures_.try_emplace(entry.origin() + name);
  if (!is_new) return known->second.get();
  const std::filesystem::path beside = std::filesystem::path(entry.origin()).parent_path();
  for (const auto& file :
       {beside / (name + ".png"), beside / (name + ".jpg"),
        host::own_installation().prefix() / "share/tessera/pictures" / (name + ".jpg")}) {
    const std::optional<host::Picture> picture = read_square(file);
    if (!picture) continue;
    known->second = std::make_unique<Texture>();
    known->second->upload(*picture);
    known->second->set_smooth(true);
    break;
  }
  return known->second.get();
}

}  // namespace tessera::ui
