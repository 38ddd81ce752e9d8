#include <algorithm>

#include "host/formats/text/words.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

/// A model's `about`, by the conventions of docs/window.md.
struct Background {
  std::vector<std::string> story;
  std::string rule;
  std::string things_to_try;
  std::vector<std::string> sources;
};

Background background_of(const host::ModelDescriptor& model) {
  constexpr std::string_view invitation = "Things to try:";
  Background background{.rule = quoted_value(model.source.text, "equations")};
  for (std::string_view rest = model.about; !host::trim(rest).empty();) {
    const std::string_view part = rest.substr(0, rest.find("\n\n"));
    rest.remove_prefix(std::min(rest.size(), part.size() + 2));
    if (part.starts_with("  ") && model.source.empty()) {
      std::string lines = "\n" + std::string(part);
      for (size_t at = 0; (at = lines.find("\n  ", at)) != std::string::npos;) lines.erase(++at, 2);
      background.rule += background.rule.empty() ? lines.substr(1) : lines;
    } else if (part.starts_with(invitation)) {
      background.things_to_try = host::trim(part.substr(invitation.size()));
      if (!background.things_to_try.empty())
        background.things_to_try[0] = std::toupper(background.things_to_try[0]);
    } else {
      (background.things_to_try.empty() ? background.story : background.sources)
          .emplace_back(host::trim(part));
    }
  }
  return background;
}

void draw_rule(const std::string& rule) {
  const ImVec2 margin(px(10), px(8));
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::Dummy({width, paragraph_height(rule, width - 2 * margin.x, Font::code) + 2 * margin.y});
  const WithFont font(Font::code);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(last_item().min, last_item().max, colors::canvas, px(5));
  draw.AddText(nullptr, 0, last_item().min + margin, colors::text, rule.c_str(), nullptr,
               width - 2 * margin.x);
}

void draw_entry(const std::string& help) {
  ImGui::SameLine(px(136));
  ImGui::AlignTextToFramePadding();
  paragraph(help, colors::dim, Font::small);
}

void draw_presets(Session& session) {
  if (!session.model().presets.empty()) section("Presets");
  for (const host::Preset& preset : session.model().presets) {
    const Look look = &preset == session.form().preset() ? Look::chosen : Look::plain;
    if (button("info.preset." + preset.name, elided(preset.name, px(108)), look, px(114))) {
      session.form().choose_preset(preset);
      session.restart();
    }
    draw_entry(preset.help);
  }
}

void draw_meanings(const char* title, const auto& items) {
  bool first = true;
  for (const auto& item : items) {
    if (item.help.empty()) continue;
    if (std::exchange(first, false)) section(title);
    paragraph(elided(item.name, px(130)), colors::text, Font::small);
    ImGui::SameLine(px(136));
    paragraph(item.help, colors::dim, Font::small);
  }
}

}  // namespace

void draw_info(Desk& desk, Box box) {
  Session& session = *desk.session();
  const host::ModelDescriptor& model = session.model();
  panel(("info on " + model.name).c_str(), box, {px(14), px(8)}, colors::panel, [&] {
    const Background background = background_of(model);
    paragraph(model.summary, colors::text, Font::strong);
    for (const std::string& part : background.story) paragraph(part, colors::dim);
    if (!background.rule.empty()) {
      section(model.source.empty() ? "Rule" : "Equations");
      draw_rule(background.rule);
    }
    if (!background.things_to_try.empty()) {
      section("Things to try");
      paragraph(background.things_to_try);
    }
    if (!background.sources.empty()) section("Source");
    for (const std::string& source : background.sources) {
      paragraph(source, colors::dim, Font::small);
      report::value("info.source", source);
    }
    draw_presets(session);
    draw_meanings("Fields", desk.info() != nullptr ? desk.info()->fields : model.fields);
    draw_meanings("Observables",
                  desk.info() != nullptr ? desk.info()->observables : model.observables);
    section("File");
    paragraph(session.entry().origin() + ", version " + model.version, colors::faint, Font::small);
    report::value("info.rule", background.rule);
    report::value("info.try", background.things_to_try);
  });
}

}  // namespace tessera::ui
