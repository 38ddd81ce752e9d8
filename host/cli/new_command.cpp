#include <fmt/format.h>

#include "host/base/log.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/run_options.hpp"
#include "host/front/location.hpp"
#include "host/tools/scaffold/project.hpp"

namespace tessera::host {
namespace {

int make_new_project(const Arguments& arguments) {
  const Project project(arguments.text("NAME").value_or(""),
                        arguments.text("--template").value_or("lattice"));
  const Catalog catalog = discover_plugins(given_plugin_folders(arguments), own_installation());
  project.write();
  for (const CatalogEntry& entry : catalog.models) {
    if (project.is_model_file() || entry.model.name != project.name()) continue;
    warn(fmt::format("{} already holds a model called {}; only the first found can be run",
                     entry.origin(), project.name()));
  }
  const bool has_window = exists(own_installation().window());
  fmt::print("Made the model {}. Edit {}, then {}:\n\n", project.name(), project.source().string(),
             !project.is_model_file() ? "build it, check it, add it to your plugins and run it"
             : has_window             ? "run it, or watch it while you edit"
                                      : "run it");
  for (const std::string& command : project.commands()) fmt::print("  {}\n", command);
  if (!project.is_model_file() && has_window)
    fmt::print("\nIt will also be in the window's list of models.\n");
  return 0;
}

}  // namespace

Subcommand new_command() {
  return {
      "new",
      "Start a model of your own from a template",
      {{"NAME", "", "The model's name, and the folder or file to make", Option::Count::required},
       {"--template", "KIND",
        "lattice (default), volume, equations for a model file, network, or c for the bare ABI"}},
      make_new_project};
}

}  // namespace tessera::host
