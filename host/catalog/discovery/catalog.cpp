#include "host/catalog/discovery/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/log.hpp"
#include "host/base/names.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {

std::string PluginFile::complaint() const {
  return failure.starts_with(path.string() + ":") ? failure : path.string() + ": " + failure;
}

const CatalogEntry* Catalog::entry_named(const std::string& name) const {
  for (const CatalogEntry& entry : models) {
    if (entry.model.name == name) return &entry;
  }
  return nullptr;
}

const CatalogEntry& Catalog::find(const std::string& name) const {
  if (const CatalogEntry* entry = entry_named(name)) return *entry;
  if (models.empty()) {
    throw bad_input(fmt::format("there is no model {}: no plugin was found in {}", excerpt(name),
                                join({folders.begin(), folders.end()})));
  }
  std::error_code ignored;
  if (std::filesystem::exists(name + ".toml", ignored)) {
    throw bad_input(
        fmt::format("there is no model {}; did you mean the file {}.toml?", excerpt(name), name));
  }
  if (std::filesystem::exists(name + "/" + record_name, ignored)) {
    throw bad_input(
        fmt::format("there is no model {}; did you mean the folder {}/?", excerpt(name), name));
  }
  std::vector<std::string> names;
  for (const CatalogEntry& entry : models) names.push_back(entry.model.name);
  throw bad_input(fmt::format("there is no model {}; {}", excerpt(name), suggest(name, names)));
}

const PluginFile& Catalog::language_for(const ModelText& source) const {
  if (language) return *language;
  throw failure(fmt::format("{} is a model file, but no plugin that reads those was found in {}",
                            source.file, join({folders.begin(), folders.end()})));
}

void Catalog::report_problems() const {
  for (const PluginFile& file : failures) {
    warn("skipped " + file.complaint());
  }
  for (const CatalogEntry& entry : hidden) {
    note(fmt::format("{} comes from {}, which hides the one in {}", entry.model.name,
                     find(entry.model.name).origin(), entry.origin()));
  }
}

Catalog make_catalog(std::vector<std::filesystem::path> folders,
                     const std::vector<PluginFile>& files) {
  Catalog catalog{std::move(folders)};
  const auto language = std::ranges::find(files, true, &PluginFile::has_language);
  if (language != files.end()) catalog.language = *language;
  for (const PluginFile& file : files) {
    if (!file.failure.empty()) {
      catalog.failures.push_back(file);
      continue;
    }
    for (const ModelDescriptor& model : file.models) {
      const bool taken = catalog.entry_named(model.name) != nullptr;
      const PluginFile& plugin = model.source.empty() ? file : catalog.language_for(model.source);
      (taken ? catalog.hidden : catalog.models).push_back({model, plugin.path, plugin.stamp});
    }
  }
  std::sort(
      catalog.models.begin(), catalog.models.end(),
      [](const CatalogEntry& a, const CatalogEntry& b) { return a.model.name < b.model.name; });
  return catalog;
}

Catalog discover_plugins(const std::vector<std::filesystem::path>& given,
                         const Installation& installation, const std::string& wanted) {
  const std::vector<std::filesystem::path> folders = plugin_folders(given, installation);
  return make_catalog(folders, recall_or_probe(plugin_files_in(folders), installation, wanted));
}

}  // namespace tessera::host
