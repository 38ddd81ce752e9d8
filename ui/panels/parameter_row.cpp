#include <fmt/format.h>

#include "host/catalog/model/named_numbers.hpp"
#include "host/catalog/model/values.hpp"
#include "host/formats/text/words.hpp"
#include "tessera/ext/names.h"
#include "ui/panels/form_rows.hpp"
#include "ui/panels/panels.hpp"
#include "ui/panels/sweep_panel.hpp"
#include "ui/state/slider_scale.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

using host::ParameterType;

std::string parameter_details(const host::Parameter& parameter, bool is_live) {
  std::string range = host::format_range(parameter);
  if (!range.empty() && !parameter.unit.empty()) range += " " + parameter.unit;
  const std::string usual = host::format_value(parameter, parameter.default_value);
  return fmt::format("{}{}{}", range.empty() ? "" : "Range: " + range + "\n",
                     usual.empty() ? "Optional\n" : "Default: " + usual + "\n",
                     is_live ? "Applies at once" : "Needs a restart");
}

std::optional<std::string> color_control(Desk& desk, size_t index, const std::string& name,
                                         const std::string& shown, float width) {
  const auto packed = static_cast<uint32_t>(desk.session()->form().shown(index).integer);
  ImVec4 color = ImGui::ColorConvertU32ToFloat4(rgb(packed));
  const float side = ImGui::GetFrameHeight();
  std::optional<std::string> entered;
  if (ImGui::ColorButton(("##swatch " + name).c_str(), color, ImGuiColorEditFlags_NoTooltip,
                         {side * 0.7F, side})) {
    ImGui::OpenPopup(name.c_str());
  }
  if (ImGui::BeginPopup(name.c_str())) {
    if (ImGui::ColorPicker3("##picker", &color.x,
                            ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoInputs)) {
      const auto byte = [](float share) { return std::lround(share * 255); };
      entered = fmt::format("#{:02x}{:02x}{:02x}", byte(color.x), byte(color.y), byte(color.z));
    }
    ImGui::EndPopup();
  }
  ImGui::SameLine(0, px(2));
  if (auto typed = text_field(name, shown, width - side * 1.7F - px(4))) entered = typed;
  ImGui::SameLine(0, px(2));
  const bool picking = desk.map.picking_for == index;
  if (icon_button(name + ".pick", icons::picker, picking ? Look::chosen : Look::plain)) {
    desk.map.picking_for = picking ? std::nullopt : std::optional(index);
  }
  tooltip("Pick the colour on the map");
  return entered;
}

void browse_for(Desk& desk, size_t index) {
  const Session* asker = desk.session();
  const host::Parameter& parameter = asker->model().parameters[index];
  desk.files.ask({.title = "Choose " + parameter.name,
                  .help = parameter.help,
                  .then = [&desk, index, parameter](const std::filesystem::path& file) {
                    // The plugin may have been rebuilt meanwhile.
                    const auto& now = desk.session()->model().parameters;
                    if (index < now.size() && now[index] == parameter)
                      desk.session()->enter(index, file);
                  }});
}

std::optional<std::string> value_control(Desk& desk, size_t index, const std::string& name,
                                         float width) {
  const host::Parameter& parameter = desk.session()->model().parameters[index];
  const host::Value& value = desk.session()->form().shown(index);
  const std::string shown = host::format_value(parameter, value);
  report::value(name, shown);
  if (parameter.is_file()) {
    if (file_button(name, value.text, width)) browse_for(desk, index);
    return std::nullopt;
  }
  switch (parameter.type) {
    case ParameterType::boolean:
      if (!checkbox(name, value.integer != 0)) return std::nullopt;
      return value.integer != 0 ? "false" : "true";
    case ParameterType::choice:
      if (const auto chosen = dropdown(name, parameter.choices, shown, width)) {
        return parameter.choices[*chosen];
      }
      return std::nullopt;
    case ParameterType::color:
      return color_control(desk, index, name, shown, width);
    default: {
      if ((parameter.flags & TESSERA_PARAMETER_NAMES_NUMBERS) != 0) {
        ImGui::NewLine();
        gap(-4);
        auto typed = clauses_field(name, shown);
        tooltip(parameter.help, "Enter applies; Ctrl+Enter begins a line");
        return typed;
      }
      auto typed = text_field(name, shown, width, value.is_set() ? "" : "not set");
      if (text_width(shown) > width - px(16)) tooltip(shown);
      return typed;
    }
  }
}

/// The value to which it was moved.
std::optional<std::string> draw_slider(const host::Parameter& parameter, double value, bool is_live,
                                       float width) {
  const std::optional<SliderScale> scale = slider_scale(parameter);
  if (!scale) return std::nullopt;
  gap(-5);
  const auto moved = slider("parameter." + parameter.name + ".slider", scale->position(value),
                            {width, px(14)}, is_live ? colors::accent : colors::faint);
  gap(-2);
  if (!moved) return std::nullopt;
  return host::format_number(scale->value_at(*moved));
}

/// Each rewrites its clause in the parameter's text.
void draw_named_numbers(Desk& desk, size_t index, float width) {
  Session& session = *desk.session();
  const bool is_live = session.form().is_live(index);
  const std::string text = session.form().shown(index).text;
  for (const host::Setting& number : host::named_numbers(text)) {
    if (!host::may_name_a_number(session.model(), number.name)) continue;
    const host::Parameter parameter = host::parameter_named(session.model(), number.name);
    const std::string name = "parameter." + number.name;
    report::value(name, number.value);
    const RowStart row = begin_row({.name = name,
                                    .text = number.name,
                                    .help = parameter.help,
                                    .needs_restart = !is_live,
                                    .can_sweep = true});
    if (row.sweep) propose_sweep(desk, parameter, host::parse_number(number.value).value_or(0));
    const auto typed = text_field(name, number.value, row.control_width);
    const auto moved =
        draw_slider(parameter, host::parse_number(number.value).value_or(0), is_live, width);
    if (const auto entered = typed ? typed : moved)
      session.enter(index, host::with_named_number(text, number.name, *entered));
  }
}

}  // namespace

void draw_parameter(Desk& desk, size_t index) {
  Session& session = *desk.session();
  const ParameterForm& form = session.form();
  const host::Parameter& parameter = session.model().parameters[index];
  const std::string name = "parameter." + parameter.name;
  const float whole_width = ImGui::GetContentRegionAvail().x;

  const std::string shown = host::format_value(parameter, form.shown(index));
  const bool unit_fits = parameter.is_number() && !shown.empty() &&
                         text_width(shown + parameter.unit) + px(14) < control_width();

  const auto& considered = session.considered();
  const std::string unused =
      considered && index < considered->unused.size() ? considered->unused[index] : "";
  const ImVec2 corner = ImGui::GetCursorScreenPos();

  const RowStart row =
      begin_row({.name = name,
                 .text = parameter.name,
                 .unit = unit_fits ? "" : parameter.unit,
                 .help = parameter.help,
                 .details = (unused.empty() ? "" : "Has no effect, because " + unused + "\n") +
                            parameter_details(parameter, form.is_live(index)),
                 .needs_restart = !form.is_live(index),
                 .waits = form.waits_for_restart(index),
                 .can_reset = !form.is_default(index),
                 .can_sweep = parameter.is_number()});
  if (row.sweep) propose_sweep(desk, parameter, number_in(parameter, form.shown(index)));
  if (row.reset) session.reset(index);
  if (const auto text = value_control(desk, index, name, row.control_width)) {
    session.enter(index, *text);
  }
  if (unit_fits && !ImGui::IsItemActive()) {
    draw_text(last_item().inset(px(7), 0).at(1, 0.53), {1, 0.5}, parameter.unit, colors::dim,
              Font::small);
  }
  if (const auto moved = draw_slider(parameter, number_in(parameter, form.shown(index)),
                                     form.is_live(index), whole_width)) {
    session.enter(index, *moved);
  }
  if (!unused.empty()) {
    const ImVec2 end(corner.x + whole_width, ImGui::GetCursorScreenPos().y - px(1));
    ImGui::GetWindowDrawList()->AddRectFilled(corner - ImVec2(px(2), 0), end + ImVec2(px(2), 0),
                                              faded(colors::panel, 165));
    report::value(name + ".unused", unused);
  }
  show_refusal(name, form.error(index));
  if (host::naming_parameter(session.model()) == index)
    draw_named_numbers(desk, index, whole_width);
}

}  // namespace tessera::ui
