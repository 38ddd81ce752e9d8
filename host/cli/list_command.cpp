#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "host/base/names.hpp"
#include "host/catalog/model/json.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/run_options.hpp"
#include "host/cli/text_table.hpp"
#include "host/front/location.hpp"

namespace tessera::host {
namespace {

std::vector<std::string> backend_names(const ModelDescriptor& model) {
  std::vector<std::string> names;
  for (const Backend backend : model.backends) names.push_back(to_string(backend));
  return names;
}

Json entries_json(const std::vector<CatalogEntry>& entries) {
  Json json = Json::array();
  for (const CatalogEntry& entry : entries) {
    json.push_back({{"name", entry.model.name},
                    {"summary", entry.model.summary},
                    {"version", entry.model.version},
                    {"backends", backend_names(entry.model)},
                    {"file", entry.origin()}});
  }
  return json;
}

void print_catalog_json(const Catalog& catalog) {
  Json json = {{"models", entries_json(catalog.models)},
               {"hidden", entries_json(catalog.hidden)},
               {"failures", Json::array()},
               {"folders", Json::array()}};
  for (const PluginFile& file : catalog.failures) {
    json["failures"].push_back({{"file", file.path.string()}, {"reason", file.failure}});
  }
  for (const auto& folder : catalog.folders) json["folders"].push_back(folder.string());
  fmt::print("{}\n", to_text(json, 2));
}

void print_catalog(const Catalog& catalog) {
  TextRows models;
  TextRows model_files;
  TextRows hidden;
  TextRows failures;
  TextRows folders;
  for (const CatalogEntry& entry : catalog.models) {
    (entry.model.source.empty() ? models : model_files)
        .push_back({entry.model.name, join(backend_names(entry.model)), entry.model.summary});
  }
  for (const CatalogEntry& entry : catalog.hidden) {
    hidden.push_back({entry.model.name, fmt::format("{}, hidden by {}", entry.origin(),
                                                    catalog.find(entry.model.name).origin())});
  }
  for (const PluginFile& file : catalog.failures) {
    failures.push_back({file.complaint()});
  }
  for (const auto& folder : catalog.folders) {
    std::error_code ignored;
    folders.push_back({folder.string() + (exists(folder, ignored) ? "" : " (not there)")});
  }
  if (catalog.models.empty()) fmt::print("No model was found.\n");
  print_section("Models", models);
  print_section("Model files", model_files);
  print_section("Models whose names were taken", hidden);
  print_section("Files that failed", failures);
  print_section("Folders searched, in order", folders);
}

}  // namespace

Subcommand list_command() {
  return {"list",
          "List the models found, and the files that failed",
          {json_option()},
          [](const Arguments& arguments) {
            const Catalog catalog =
                discover_plugins(given_plugin_folders(arguments), own_installation());
            (arguments.has("--json") ? print_catalog_json : print_catalog)(catalog);
            return 0;
          }};
}

}  // namespace tessera::host
