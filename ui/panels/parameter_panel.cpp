#include <algorithm>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "ui/panels/actions.hpp"
#include "ui/panels/form_rows.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

void draw_preset_row(Session& session) {
  const std::vector<host::Preset>& presets = session.model().presets;
  if (presets.empty()) return;
  std::vector<std::string> helps;
  helps.reserve(presets.size());
  for (const host::Preset& preset : presets) helps.push_back(preset.help);
  const host::Preset* present = session.form().preset();
  const RowStart row = begin_row(
      {.text = "Preset", .help = present != nullptr ? present->help : "choosing one restarts"});
  if (const auto chosen =
          dropdown("preset", host::names_of(presets), present != nullptr ? present->name : "none",
                   row.control_width, helps)) {
    session.form().choose_preset(presets[*chosen]);
    session.restart();
  }
}

void draw_groups(Desk& desk) {
  const std::vector<host::Parameter>& parameters = desk.session()->model().parameters;
  std::vector<std::string> groups;
  for (const host::Parameter& parameter : parameters) {
    if (std::count(groups.begin(), groups.end(), parameter.group) == 0) {
      groups.push_back(parameter.group);
    }
  }
  for (const std::string& group : groups) {
    section(group.empty() ? "Parameters" : group);
    for (size_t index = 0; index < parameters.size(); ++index) {
      if (parameters[index].group == group) draw_parameter(desk, index);
    }
  }
}

void draw_input(Desk& desk, const host::Field& field) {
  std::vector<host::InputFile>& inputs = desk.session()->form().inputs;
  const auto is_its = [name = field.name](const host::InputFile& input) {
    return input.field == name;
  };
  const auto given = std::find_if(inputs.begin(), inputs.end(), is_its);
  const std::string path = given != inputs.end() ? given->file.string() : "";
  const std::string name = "input." + field.name;
  const std::string help =
      "Starting values from .npy, .asc, .rle, an image or an earlier fields.h5";
  const RowStart row =
      begin_row({name, field.name, field.unit, field.help, help, true, false, !path.empty()});
  if (row.reset) std::erase_if(inputs, is_its);
  if (!file_button(name, path, row.control_width)) return;
  desk.files.ask({.title = "Start " + field.name + " from a file",
                  .help = help,
                  .then = [&desk, is_its, field](const std::filesystem::path& file) {
                    std::erase_if(desk.session()->form().inputs, is_its);
                    desk.session()->form().inputs.push_back({field.name, file});
                  }});
}

void draw_inputs(Desk& desk) {
  bool first = true;
  for (const host::Field& field : desk.session()->model().fields) {
    if (!field.has(TESSERA_FIELD_INPUT)) continue;
    if (std::exchange(first, false)) section("Start from files");
    draw_input(desk, field);
  }
}

void count_field(Desk& desk, const std::string& name, uint64_t& count, float width) {
  const std::optional<std::string> typed = text_field(name, std::to_string(count), width);
  try {
    if (typed) count = host::parse_whole_number(*typed, name, 0);
  } catch (const host::Error& error) {
    desk.workbench.notices().warn(error.what());
  }
}

void draw_seed_row(Desk& desk) {
  const RowStart row = begin_row({.text = "Seed",
                                  .help = "the same seed gives the same run on any machine",
                                  .needs_restart = true});
  count_field(desk, "seed", desk.session()->form().seed,
              row.control_width - ImGui::GetFrameHeight() - px(2));
  ImGui::SameLine(0, px(2));
  bind(icon_button("next seed", icons::shuffle, Look::plain), desk, "seed");
}

void draw_run_details(Desk& desk) {
  const Session& session = *desk.session();
  section("Run");
  const RowStart row = begin_row(
      {.text = "Replica", .help = "which of a sweep's runs with this seed", .needs_restart = true});
  count_field(desk, "replica", desk.session()->form().replica, row.control_width);
  if (const std::string& kernels = session.status().kernels; !kernels.empty()) {
    paragraph("kernels: " + kernels, colors::dim, Font::small);
    report::value("kernels", kernels);
  }
  for (const std::string& note : session.notes()) paragraph(note, colors::dim, Font::small);
  if (session.status().hash) {
    paragraph("state hash " + host::format_hash(*session.status().hash), colors::dim, Font::small);
  }
}

}  // namespace

void draw_restart_offer(Desk& desk, Box& box) {
  if (!desk.session()->form().needs_restart()) return;
  const ImVec2 padding(px(14), px(12));
  panel("apply", box.cut_bottom(ImGui::GetFrameHeight() + 2 * padding.y), padding, colors::raised,
        [&] {
          bind(button("apply", with_icon(icons::restart, "Restart to apply"), Look::primary,
                      ImGui::GetContentRegionAvail().x),
               desk, "restart");
        });
}

void draw_parameters(Desk& desk, Box box) {
  Session* session = desk.session();
  report::box("parameters", box);
  // Each model has a window of its own, which remembers how far it was scrolled.
  panel(("parameters of " + session->model().name).c_str(), box, {px(14), px(10)}, colors::panel,
        [&] {
          paragraph(session->model().summary, colors::dim);
          const Draft* draft = desk.workbench.draft();
          show_refusal("file", draft != nullptr && draft->mistake ? draft->mistake->message
                                                                  : session->objection());
          show_refusal("start", session->form().general_error());
          gap(4);
          draw_preset_row(*session);
          draw_seed_row(desk);
          draw_groups(desk);
          draw_inputs(desk);
          draw_run_details(desk);
        });
}

}  // namespace tessera::ui
