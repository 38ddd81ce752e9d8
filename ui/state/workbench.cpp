#include "ui/state/workbench.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/words.hpp"
#include "ui/state/speeds.hpp"

namespace tessera::ui {
namespace {

const host::CatalogEntry* entry_named(const host::Catalog& catalog, const std::string& name) {
  for (const host::CatalogEntry& entry : catalog.models) {
    if (entry.model.name == name) return &entry;
  }
  return nullptr;
}

// The model with the most presets has the most to show.
const host::CatalogEntry& showpiece(const host::Catalog& catalog) {
  return *std::max_element(catalog.models.begin(), catalog.models.end(),
                           [](const host::CatalogEntry& a, const host::CatalogEntry& b) {
                             return a.model.presets.size() < b.model.presets.size();
                           });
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
    if (entry.file != dropped_plugin_) continue;
    dropped_plugin_.clear();
    if (!session_ || session_->model().name != entry.model.name) choose(entry.model.name);
  }
  if (!session_) {
    if (!catalog_.models.empty()) choose(showpiece(catalog_).model.name);
  } else if (const host::CatalogEntry* entry = entry_named(catalog_, session_->model().name)) {
    const host::CatalogEntry& running = session_->entry();
    if (entry->file != running.file || entry->stamp != running.stamp) session_->reload(*entry);
  }
}

void Workbench::announce(const host::Catalog& before) {
  for (const host::PluginFile& file : catalog_.failures) {
    const auto is_known = [&](const host::PluginFile& old) {
      return old.path == file.path && old.stamp == file.stamp;
    };
    if (std::any_of(before.failures.begin(), before.failures.end(), is_known)) continue;
    notices_.warn(fmt::format("Cannot use {}: {}", file.path.filename().string(), file.failure));
  }
  for (const host::CatalogEntry& entry : catalog_.models) {
    if (has_searched() && entry_named(before, entry.model.name) == nullptr) {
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
        fmt::format("{} is not a run file (.toml), a result folder or a plugin "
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
  try {
    const host::CatalogEntry& entry = catalog_.find(spec.model);
    SessionStart how{spec,
                     result_folder,
                     session_ ? session_->options() : options_,
                     {running, speed.value_or(watchable_speed(entry.model))}};
    if (entry.model.backends.size() == 1 && session_) how.options.backend = "auto";
    session_ = std::make_unique<Session>(entry, std::move(how), notices_, chores_);
  } catch (const host::Error& error) {
    notices_.warn(error.what());
  }
}

}  // namespace tessera::ui
