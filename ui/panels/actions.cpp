#include "ui/panels/actions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "ui/state/speeds.hpp"
#include "ui/widgets/text.hpp"

namespace tessera::ui {
namespace {

using SaveKind = host::request::Save::Kind;

void play_or_pause(Desk& desk) {
  host::request::Pace pace = desk.session()->pace();
  pace.running = !pace.running;
  desk.session()->set_pace(pace);
}

template <int notches>
void change_speed(Desk& desk) {
  const host::request::Pace pace = desk.session()->pace();
  desk.session()->set_pace({pace.running, shifted_speed(pace.speed, notches)});
}

void next_seed(Desk& desk) {
  ++desk.session()->form().seed;
  desk.session()->restart();
}

void other_backend(Desk& desk) {
  const bool on_cpu = desk.session()->status().backend == host::Backend::cpu;
  desk.session()->switch_backend(on_cpu ? host::Backend::cuda : host::Backend::cpu);
}

template <int direction>
void zoom_map(Desk& desk) {
  if (desk.map.shows_volume()) return desk.map.orbit.zoom_by(direction > 0 ? 1.5F : 1 / 1.5F);
  const Point viewport = desk.map.camera.viewport();
  desk.map.camera.zoom_by(direction > 0 ? 2 : 0.5, {viewport.x / 2, viewport.y / 2});
}

template <int direction>
void zoom_controls(Desk& desk) {
  desk.zoom = std::clamp(desk.zoom + 0.125F * direction, 0.5F, 2.0F);
}

void ask_to_open(Desk& desk) {
  desk.files.ask(
      {.title = "Open",
       .help =
           "A model file or run file (.toml), the folder of a run or a sweep, or a plugin (.so)",
       .extensions = {".toml", ".so"},
       .takes_results = true,
       .then = [&desk](const auto& path) { desk.workbench.open(path); }});
}

// The run pauses, so that what is saved is what was on the screen.
void ask_to_save(Desk& desk, const std::string& what, const std::string& help,
                 std::vector<std::string> extensions,
                 void (*save)(Desk&, const std::filesystem::path&)) {
  Session& session = *desk.session();
  session.set_pace({false, session.pace().speed});
  const std::string name = session.model().name + extensions.front();
  desk.files.ask({"Save " + what, help, name, std::move(extensions), false,
                  [&desk, save](const std::filesystem::path& file) {
                    if (desk.info() != nullptr) save(desk, file);
                  }});
}

template <SaveKind kind>
void save_in_worker(Desk& desk, const std::filesystem::path& file) {
  if (!desk.session()->is_alive()) return desk.workbench.notices().warn("No model is running.");
  desk.session()->save(desk.map.save_request(kind, file));
}

void save_run(Desk& desk) {
  ask_to_save(desk, "run",
              "The settings, timed changes and brush strokes up to this step. `tessera run FILE` "
              "replays them to the same state.",
              {".toml"}, [](Desk& d, const auto& file) { d.session()->save_run(file); });
}

void save_picture(Desk& desk) {
  ask_to_save(desk, "picture", "The part in view, in these colours, as a PNG.", {".png"},
              [](Desk& d, const auto& file) {
                if (!d.own_picture) return save_in_worker<SaveKind::picture>(d, file);
                d.workbench.chores().start([file, picture = d.own_picture(),
                                            &notices = d.workbench.notices()] {
                  host::write_png(file, picture);
                  return
                      [file, &notices] { notices.tell(fmt::format("Saved {}.", file.string())); };
                });
              });
}

void save_video(Desk& desk) {
  if (desk.own_picture)
    desk.workbench.notices().tell("A video shows a volume's slice, and a network's squares.");
  ask_to_save(desk, "video",
              "The part in view, replayed from the start to this step. The extension chooses the "
              "format: mp4, webm, mkv, mov, avi or gif.",
              {".mp4", ".webm", ".mkv", ".mov", ".avi", ".gif"}, save_in_worker<SaveKind::video>);
}

void save_series(Desk& desk) {
  ask_to_save(desk, "series", "The plotted observables up to this step, as CSV.", {".csv"},
              [](Desk& d, const auto& file) { d.session()->save_series(file); });
}

void save_fields(Desk& desk) {
  ask_to_save(desk, "fields", "Every field at this step, exactly, as HDF5.", {".h5"},
              save_in_worker<SaveKind::fields>);
}

void save_model(Desk& desk) {
  const Draft& draft = *desk.workbench.draft();
  if (draft.home() != Draft::Home::own_file) return ask_to_save_model(desk);
  desk.workbench.save_draft(std::string(draft.source().file));
}

void write_new(Desk& desk) {
  desk.popup = Popup::none;
  desk.left_tab = LeftTab::equations;
  desk.workbench.write_new();
}

void pin_run(Desk& desk) {
  constexpr size_t most_pins = 3;
  if (desk.pins.size() == most_pins) desk.pins.erase(desk.pins.begin());
  desk.pins.emplace_back(*desk.session());
  desk.right_tab = RightTab::plots;
}

void next_view(Desk& desk) {
  MapState& map = desk.map;
  if (desk.session()->has_network()) map.prefers_network = !map.prefers_network;
  if (!desk.info()->is_volume()) return;
  map.volume_style = static_cast<VolumeStyle>((static_cast<int>(map.volume_style) + 1) % 3);
  map.tool = Tool::hand;
}

void show_all(Desk& desk) {
  desk.map.camera.fit();
  desk.map.orbit = {};
}

template <Tool tool>
void toggle_tool(Desk& desk) {
  desk.map.toggle_tool(tool);
}

template <LeftTab tab>
void toggle_tab(Desk& desk) {
  desk.left_tab = desk.left_tab == tab ? LeftTab::parameters : tab;
}

void back_out(Desk& desk) {
  if (desk.files.is_open()) return desk.files.cancel();
  if (std::exchange(desk.popup, Popup::none) != Popup::none) return;
  if (std::exchange(desk.map.picking_for, std::nullopt)) return;
  if (desk.session() != nullptr && desk.session()->status().target) return desk.session()->cancel();
  desk.map.tool = Tool::hand;
}

template <Popup popup>
void toggle_popup(Desk& desk) {
  desk.popup = desk.popup == popup ? Popup::none : popup;
}

}  // namespace

std::span<const Action> actions() {
  using Needs = Action::Needs;
  static const std::vector<Action> all{
      {"play", "space", "Play or pause", Needs::run, play_or_pause},
      {"step", "right", "One step", Needs::run, [](Desk& d) { d.session()->single_step(); }},
      {"back", "left", "One step back", Needs::run, [](Desk& d) { d.session()->step_back(); }},
      {"first", "home", "Go to the first step", Needs::run, [](Desk& d) { d.session()->seek(0); }},
      {"last", "end", "Go to the last step", Needs::run,
       [](Desk& d) { d.session()->seek(d.session()->last_step()); }},
      {"faster", "up", "Faster", Needs::session, change_speed<1>},
      {"slower", "down", "Slower", Needs::session, change_speed<-1>},
      {"restart", "r", "Restart", Needs::session, [](Desk& d) { d.session()->restart(); }},
      {"seed", "n", "Restart with the next seed", Needs::session, next_seed},
      {"backend", "g", "Switch between CPU and GPU", Needs::run, other_backend},
      {"models", "m", "Choose a model", Needs::nothing, toggle_popup<Popup::models>},
      {"equations", "e", "Edit the equations", Needs::draft, toggle_tab<LeftTab::equations>},
      {"info", "i", "About the model", Needs::session, toggle_tab<LeftTab::info>},
      {"pin", "p", "Pin the curves, to compare", Needs::run, pin_run},
      {"brush", "b", "Brush on or off", Needs::run, toggle_tool<Tool::brush>},
      {"probe", "c", "Probe: click a cell to plot it", Needs::run, toggle_tool<Tool::probe>},
      {"ruler", "l", "Profile: click a line's two ends", Needs::run, toggle_tool<Tool::ruler>},
      {"view", "v", "Next view of a volume or network", Needs::run, next_view},
      {"fit", "f", "Show the whole grid", Needs::run, show_all},
      {"closer", "z", "Zoom in", Needs::run, zoom_map<1>},
      {"further", "x", "Zoom out", Needs::run, zoom_map<-1>},
      {"new", "ctrl+n", "Write a new model", Needs::nothing, write_new},
      {"open", "ctrl+o", "Open", Needs::nothing, ask_to_open},
      {"save.run", "ctrl+s", "Save run", Needs::run, save_run},
      {"save.picture", "ctrl+p", "Save picture", Needs::run, save_picture},
      {"save.video", "ctrl+m", "Save video", Needs::run, save_video},
      {"save.series", "ctrl+e", "Save series", Needs::run, save_series},
      {"save.fields", "ctrl+f", "Save fields", Needs::run, save_fields},
      {"save.model", "", "Save model file", Needs::draft, save_model},
      {"larger", "ctrl+up", "Larger text", Needs::nothing, zoom_controls<1>},
      {"smaller", "ctrl+down", "Smaller text", Needs::nothing, zoom_controls<-1>},
      {"escape", "escape", "Close, or stop a replay", Needs::nothing, back_out},
      {"help", "f1", "Keys and mouse", Needs::nothing, toggle_popup<Popup::help>},
      {"quit", "ctrl+q", "Quit", Needs::nothing, [](Desk& d) { d.quitting = true; }}};
  return all;
}

const Action& action(const std::string& name) {
  const auto all = actions();
  return *std::find_if(all.begin(), all.end(), [&](const Action& one) { return one.name == name; });
}

void ask_to_save_model(Desk& desk) {
  desk.files.ask({"Save model file",
                  "It runs as `tessera run FILE`. One in " + host::user_plugin_folder().string() +
                      " is always in the gallery.",
                  std::filesystem::path(desk.workbench.draft()->source().file).filename(),
                  {".toml"},
                  false,
                  [&desk](const auto& file) { desk.workbench.save_draft(file); }});
}

bool Action::is_possible(const Desk& desk) const {
  if (needs == Needs::draft) return desk.workbench.draft() != nullptr;
  if (needs == Needs::run) return desk.info() != nullptr;
  return needs == Needs::nothing || desk.session() != nullptr;
}

void Action::perform_if_possible(Desk& desk) const {
  if (is_possible(desk)) perform(desk);
}

std::string Action::key_label() const {
  std::string label = key;
  for (size_t at = 0; at < label.size(); ++at) {
    if (at == 0 || label[at - 1] == '+') label[at] = static_cast<char>(std::toupper(label[at]));
  }
  return label;
}

void press_key(Desk& desk, const std::string& key) {
  if (key.empty()) return;
  if (key == "ctrl+s" && desk.left_tab == LeftTab::equations && desk.workbench.draft() != nullptr)
    return save_model(desk);
  if (key == "ctrl+r") return action("restart").perform_if_possible(desk);
  for (const Action& one : actions()) {
    if (one.key == key) return one.perform_if_possible(desk);
  }
  if (key.size() != 1 || desk.info() == nullptr) return;
  const auto field = static_cast<size_t>(key[0] - '1');
  if (field < std::min<size_t>(9, desk.info()->fields.size())) desk.map.show_field(field);
}

void bind(bool pressed, Desk& desk, const std::string& name) {
  const Action& bound = action(name);
  tooltip(bound.text, bound.key_label());
  if (pressed) bound.perform_if_possible(desk);
}

}  // namespace tessera::ui
