#include "ui/state/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"
#include "ui/state/speeds.hpp"

namespace tessera::ui {
namespace {

bool has_showcase(const host::ModelDescriptor& model) {
  return host::index_of(model.presets, showcase_preset).has_value();
}

// The plugin's model with the most presets has the most to show.
const host::CatalogEntry& showpiece(const host::Catalog& catalog) {
  return *std::ranges::max_element(catalog.models, {}, [](const host::CatalogEntry& entry) {
    return std::tuple(entry.model.source.empty(), has_showcase(entry.model),
                      entry.model.presets.size());
  });
}

// Without the file's folder.
std::string brief_complaint(const host::PluginFile& file) {
  return file.complaint().substr(file.path.string().size() - file.path.filename().string().size());
}

}  // namespace

Workbench::Workbench(const host::WindowLaunch& launch, const std::function<void()>& wake)
    : chores_(notices_, wake),
      library_(launch.plugin_folders, wake),
      options_(launch.worker),
      launch_(launch),
      first_speed_(launch.speed) {}

bool Workbench::update() {
  bool changed = chores_.finish();
  changed |= notices_.expire(host::now());
  if (std::optional<host::Catalog> catalog = library_.take_catalog()) {
    adopt(std::move(*catalog));
    changed = true;
  }
  if (session_) changed |= session_->update();
  if (sweep_) changed |= sweep_->update(notices_, chores_);
  return changed;
}

void Workbench::adopt(host::Catalog catalog) {
  announce(std::exchange(catalog_, std::move(catalog)));
  if (std::optional<host::WindowLaunch> launch = std::exchange(launch_, std::nullopt)) {
    if (launch->spec.model.empty() && !catalog_.models.empty()) {
      launch->spec.model = showpiece(catalog_).model.name;
    }
    if (launch->spec.model.empty()) return;
    const SessionStart how{
        .spec = launch->spec, .result_folder = launch->result_folder, .pace = {!launch->paused}};
    return launch->has_only_a_name ? start_showcase(how) : open_spec(how);
  }
  for (const host::CatalogEntry& entry : catalog_.models) {
    if (entry.origin() != dropped_plugin_) continue;
    dropped_plugin_.clear();
    if (!session_ || session_->model().name != entry.model.name) choose(entry.model.name);
  }
  if (draft_) return follow_draft();
  if (!session_) {
    if (!catalog_.models.empty() && latest_opening_ == 0) choose(showpiece(catalog_).model.name);
  } else if (const host::CatalogEntry* entry = catalog_.entry_named(session_->model().name)) {
    const host::CatalogEntry& running = session_->entry();
    if (entry->model.source.empty() &&
        (entry->file != running.file || entry->stamp != running.stamp))
      session_->reload(*entry);
  }
}

void Workbench::announce(const host::Catalog& before) {
  const std::string followed = draft_ ? draft_->source().file : "";
  for (const host::PluginFile& file : catalog_.failures) {
    if (file.path == followed) continue;
    const auto is_known = [&](const host::PluginFile& old) {
      return old.path == file.path && old.stamp == file.stamp;
    };
    if (std::any_of(before.failures.begin(), before.failures.end(), is_known)) continue;
    notices_.warn("Cannot use " + brief_complaint(file));
  }
  for (const host::CatalogEntry& entry : catalog_.models) {
    if (has_searched() && entry.origin() != followed &&
        before.entry_named(entry.model.name) == nullptr) {
      notices_.tell(fmt::format("The model {} is now in the list.", entry.model.name));
    }
  }
}

void Workbench::choose(const std::string& model) {
  start_showcase({.spec = {model}, .pace = {true}});
}

void Workbench::start_showcase(SessionStart how) {
  const host::CatalogEntry* entry = catalog_.entry_named(how.spec.model);
  if (entry != nullptr && has_showcase(entry->model)) how.spec.preset = showcase_preset;
  start(how);
}

void Workbench::open(const std::filesystem::path& path) {
  const std::string extension = host::lower_case(path.extension().string());
  std::error_code ignored;
  const bool is_folder = is_directory(path, ignored);
  if (!is_folder && extension == ".so") {
    dropped_plugin_ = absolute(path);
    return library_.add_file(dropped_plugin_);
  }
  if (!is_folder && extension != ".toml") {
    return notices_.warn(
        fmt::format("{} is not a model file or run file (.toml), a result folder or a plugin "
                    "(.so). Give other files to a parameter or an input.",
                    path.filename().string()));
  }
  prepare_opening([this, path, is_folder] {
    const host::RunSpec spec = host::read_run_file(is_folder ? path / host::record_name : path);
    const bool is_sweeps_record = spec.sweep.replicas && !spec.record.plugin_version.empty() &&
                                  path.filename() == host::record_name;
    const std::filesystem::path folder = is_folder          ? absolute(path)
                                         : is_sweeps_record ? absolute(path).parent_path()
                                                            : "";
    return [=, this] { open_spec({.spec = spec, .result_folder = folder, .pace = {true}}); };
  });
}

// Chores end in any order, but what was asked for last must be what stays open.
void Workbench::prepare_opening(const std::function<Chores::Sequel()>& work) {
  chores_.start([this, work, opening = ++latest_opening_] {
    return [this, opening, sequel = work()] {
      if (opening == latest_opening_) sequel();
    };
  });
}

void Workbench::open_spec(const SessionStart& how) {
  const host::SweepSpec& sweep = how.spec.sweep;
  if (sweep.replicas && !how.result_folder.empty()) return open_sweep(how.spec, how.result_folder);
  if (sweep.replicas || sweep.has_points())
    notices_.tell("This is a single run; the file's [sweep] is left to `tessera sweep`.");
  start(how);
}

void Workbench::start(const SessionStart& how) {
  const host::ModelText source = how.spec.source;
  const bool is_recorded = !source.empty() && !host::names_a_file(how.spec.model);
  try {
    if (source.empty()) {
      const host::CatalogEntry& entry = catalog_.find(how.spec.model);
      start_entry(entry, how);
      ++latest_opening_;
      return take_draft_of(entry.model.source, false);
    }
    prepare_opening([=, this, language = catalog_.language_for(source)] {
      const host::PluginFile file =
          host::probe_texts({source}, language, host::own_installation()).front();
      if (file.models.empty() && is_recorded)
        throw host::bad_input("Cannot use " + brief_complaint(file));
      return [=, this] {
        if (file.models.empty()) session_.reset();
        if (!file.models.empty())
          start_entry({file.models.front(), language.path, language.stamp}, how);
        take_draft_of(source, is_recorded);
        if (file.models.empty()) draft_->mistake = read_mistake(file.failure);
      };
    });
  } catch (const host::Error& error) {
    notices_.warn(error.what());
  }
}

void Workbench::start_entry(const host::CatalogEntry& entry, SessionStart how) {
  how.options = session_ ? session_->options() : options_;
  how.pace.speed = std::exchange(first_speed_, std::nullopt).value_or(watchable_speed(entry.model));
  if (entry.model.backends.size() == 1 && session_) how.options.backend = "auto";
  session_ = std::make_unique<Session>(entry, std::move(how), notices_, chores_);
}

void Workbench::open_sweep(const host::RunSpec& spec, const std::filesystem::path& folder) {
  prepare_opening([=, this] {
    const auto board = std::make_shared<SweepBoard>(spec, folder);
    board->read_results();
    return [=, this] {
      if (sweep_) stop_sweep();
      sweep_ = board;
      open_swept_run(board->runs() / board->replicas() / 2 * board->replicas());
    };
  });
}

bool Workbench::start_sweep(const SweepWish& wish) {
  try {
    host::RunSpec spec = session_->next_run();
    spec.steps = wish.steps;
    spec.every.reset();
    spec.frames.reset();
    spec.sweep = {wish.replicas, {{.name = wish.parameter.name, .values = wish.values()}}};
    host::Values values = host::resolve_values(session_->model(), spec.preset, spec.parameters);
    for (const std::string& value : spec.sweep.vary.front().values)
      host::apply_settings(session_->model(), {{wish.parameter.name, value}}, values);
    if (sweep_) stop_sweep();
    sweep_ = std::make_shared<SweepBoard>(std::move(spec), wish.folder);
  } catch (const host::Error& error) {
    notices_.warn(error.what());
    return false;
  }
  go_on_sweeping();
  return true;
}

void Workbench::go_on_sweeping() {
  const host::RunSpec& spec = sweep_->spec();
  try {
    sweep_->start(spec.source.empty() ? catalog_.find(spec.model).file
                                      : catalog_.language_for(spec.source).path,
                  session_ ? session_->options() : options_, chores_);
  } catch (const host::Error& error) {
    notices_.warn(error.what());
  }
}

void Workbench::open_swept_run(uint64_t run) {
  const host::RunSpec spec = sweep_->spec_of(run);
  notices_.tell(fmt::format("This is the sweep's run with {}.", sweep_->label_of(run)));
  start({.spec = spec, .opens_at_end = spec.record.steps_done.has_value(), .pace = {true}});
}

}  // namespace tessera::ui
