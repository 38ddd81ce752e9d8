#include "ui/state/workbench.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"
#include "ui/state/speeds.hpp"

namespace tessera::ui {
namespace {

const host::CatalogEntry* entry_named(const host::Catalog& catalog, const std::string& name) {
  for (const host::CatalogEntry& entry : catalog.models) {
    if (entry.model.name == name) return &entry;
  }
  return nullptr;
}

// The plugin's model with the most presets has the most to show.
const host::CatalogEntry& showpiece(const host::Catalog& catalog) {
  return *std::max_element(catalog.models.begin(), catalog.models.end(),
                           [](const host::CatalogEntry& a, const host::CatalogEntry& b) {
                             return std::pair(a.model.source.empty(), a.model.presets.size()) <
                                    std::pair(b.model.source.empty(), b.model.presets.size());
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
      launch_(launch) {}

bool Workbench::update() {
  bool changed = chores_.finish();
  changed |= notices_.expire(host::now());
  if (std::optional<host::Catalog> catalog = library_.take_catalog()) {
    adopt(std::move(*catalog));
    changed = true;
  }
  if (session_) changed |= session_->update();
  return changed;
}

void Workbench::adopt(host::Catalog catalog) {
  announce(std::exchange(catalog_, std::move(catalog)));
  if (std::optional<host::WindowLaunch> launch = std::exchange(launch_, std::nullopt)) {
    if (launch->spec.model.empty() && !catalog_.models.empty()) {
      launch->spec.model = showpiece(catalog_).model.name;
    }
    if (launch->spec.model.empty()) return;
    return start(launch->spec, launch->result_folder, !launch->paused, launch->speed);
  }
  for (const host::CatalogEntry& entry : catalog_.models) {
    if (entry.origin() != dropped_plugin_) continue;
    dropped_plugin_.clear();
    if (!session_ || session_->model().name != entry.model.name) choose(entry.model.name);
  }
  if (!session_) {
    if (!catalog_.models.empty() && !has_started_) choose(showpiece(catalog_).model.name);
  } else if (const host::CatalogEntry* entry = running_entry()) {
    const host::CatalogEntry& running = session_->entry();
    if (entry->file != running.file || entry->stamp != running.stamp ||
        entry->model.source != running.model.source) {
      session_->reload(*entry);
    }
  }
}

// A model file is followed by its path: its name may be edited, or be another model's too.
const host::CatalogEntry* Workbench::running_entry() const {
  if (session_->model().source.empty()) return entry_named(catalog_, session_->model().name);
  for (const auto* entries : {&catalog_.models, &catalog_.hidden}) {
    const auto found = std::ranges::find(*entries, followed_file_, &host::CatalogEntry::origin);
    if (found != entries->end()) return &*found;
  }
  return nullptr;
}

std::string Workbench::mistake() const {
  const auto found = std::ranges::find(catalog_.failures, std::filesystem::path(followed_file_),
                                       &host::PluginFile::path);
  return found != catalog_.failures.end() ? brief_complaint(*found) : "";
}

void Workbench::announce(const host::Catalog& before) {
  for (const host::PluginFile& file : catalog_.failures) {
    const auto is_known = [&](const host::PluginFile& old) {
      return old.path == file.path && old.stamp == file.stamp;
    };
    if (std::any_of(before.failures.begin(), before.failures.end(), is_known)) continue;
    notices_.warn("Cannot use " + brief_complaint(file));
  }
  for (const host::CatalogEntry& entry : catalog_.models) {
    if (has_searched() && entry.origin() != followed_file_ &&
        entry_named(before, entry.model.name) == nullptr) {
      notices_.tell(fmt::format("The model {} is now in the list.", entry.model.name));
    }
  }
}

void Workbench::choose(const std::string& model, const std::string& preset) {
  start({.model = model, .preset = preset}, {});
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
  chores_.start([this, path, is_folder] {
    const host::RunSpec spec = host::read_run_file(is_folder ? path / "run.toml" : path);
    return [=, this] { start(spec, is_folder ? absolute(path) : std::filesystem::path()); };
  });
}

void Workbench::start(const host::RunSpec& spec, const std::filesystem::path& result_folder,
                      bool running, std::optional<double> speed) {
  const SessionStart how{spec, result_folder, {}, {running}};
  try {
    if (spec.source.empty()) return start_entry(catalog_.find(spec.model), how, speed);
    chores_.start([this, how, speed, language = catalog_.language_for(spec.source)] {
      const host::PluginFile file =
          host::probe_texts({how.spec.source}, language, host::own_installation()).front();
      if (file.models.empty()) throw host::bad_input("Cannot use " + brief_complaint(file));
      return [=, this] {
        start_entry({file.models.front(), language.path, language.stamp}, how, speed);
      };
    });
    has_started_ = true;
  } catch (const host::Error& error) {
    notices_.warn(error.what());
  }
}

void Workbench::start_entry(const host::CatalogEntry& entry, SessionStart how,
                            std::optional<double> speed) {
  const bool is_opened_file = host::names_a_file(how.spec.model);
  const bool is_recorded = !is_opened_file && !how.spec.source.empty();
  how.options = session_ ? session_->options() : options_;
  how.pace.speed = speed.value_or(watchable_speed(entry.model));
  if (entry.model.backends.size() == 1 && session_) how.options.backend = "auto";
  session_ = std::make_unique<Session>(entry, std::move(how), notices_, chores_);
  followed_file_ = is_recorded ? "" : entry.model.source.file;
  if (is_opened_file) library_.add_file(followed_file_);
}

}  // namespace tessera::ui
