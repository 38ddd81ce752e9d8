#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/run_options.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"
#include "host/tools/check/conformance.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t default_check_seconds = 60;
constexpr const char* child_command_name = "check-one";

Option plugin_option() {
  return {"PLUGIN", "", "A .so file, a model file or a model's name", Option::Count::required};
}

// For a model that cannot run from its defaults alone.
Options needs_options() {
  Options options = spec_options();
  std::erase_if(options, [](const Option& option) {
    return option.name != "--set" && option.name != "--input";
  });
  return options;
}

class CheckReport {
 public:
  void add(const Check& check, const Verdict& verdict) {
    constexpr const char* words[] = {"ok", "skip", "FAIL"};
    const auto kind = static_cast<size_t>(verdict.kind);
    ++counts_[kind];
    fmt::print("  {:<4}  {:<11}  {}", words[kind], check.name, check.claim);
    if (verdict.kind == Verdict::Kind::failed) {
      fmt::print("\n        {}\n        To fix: {}", verdict.remark, check.advice);
    } else if (!verdict.remark.empty()) {
      fmt::print(" ({})", verdict.remark);
    }
    fmt::print("\n");
    std::fflush(stdout);
  }

  /// Gives the exit status.
  [[nodiscard]] int close() const {
    fmt::print("{} passed, {} skipped, {} failed\n", counts_[0], counts_[1], counts_[2]);
    return counts_[2] == 0 ? 0 : 1;
  }

 private:
  uint64_t counts_[3] = {};
};

Command child_for(const Arguments& arguments, const std::filesystem::path& plugin,
                  const std::string& model, const Check& check) {
  Command child{{own_installation().program(), child_command_name, plugin, model, check.name}};
  for (const Option& option : needs_options()) {
    for (const std::string& value : arguments.all(option.name)) {
      child.arguments.push_back(option.name + "=" + value);
    }
  }
  return child;
}

void check_model(const Arguments& arguments, const std::filesystem::path& plugin,
                 const ModelDescriptor& model, CheckReport& report) {
  const Seconds limit(arguments.number("--time-limit", 1).value_or(default_check_seconds));
  const std::vector<std::string> only = arguments.all("--only");
  const RunSpec given = read_spec(arguments);
  (void)resolve_values(model, "", given.parameters);
  for (const InputFile& input : given.inputs) {
    if (!input.file.empty()) readable_file_size(input.file);
  }
  fmt::print("{}\n", model.name);
  std::string obstacle;
  for (const Check& check : all_checks()) {
    if (!only.empty() && std::count(only.begin(), only.end(), check.name) == 0) continue;
    const Verdict verdict =
        obstacle.empty()
            ? await_check(child_for(arguments, plugin,
                                    model.source.empty() ? model.name : model.source.file, check),
                          limit)
            : Verdict{Verdict::Kind::skipped, "mend " + obstacle + " first"};
    report.add(check, verdict);
    if (verdict.kind == Verdict::Kind::failed && check.needed_by_the_rest) obstacle = check.name;
  }
}

// The plugin, and those of its models that are meant.
PluginFile checked_file(const Arguments& arguments) {
  const std::string named = arguments.text("PLUGIN").value_or("");
  if (lower_case(named).ends_with(".toml")) {
    const RunSpec spec = spec_named(named);
    if (spec.model != typed_path(named)) throw bad_file(named, "it has no [model] table");
    const LoadedModel model = read_model_of(arguments, spec);
    return {.path = model.file(), .models = {model.descriptor()}};
  }
  std::error_code ignored;
  if (named.find_first_of("./") == std::string::npos &&
      !std::filesystem::is_regular_file(named, ignored)) {
    const CatalogEntry entry = read_catalog(arguments, named).find(named);
    return {.path = entry.file, .models = {entry.model}};
  }
  readable_file_size(typed_path(named));
  return probe_plugins({typed_path(named)}, own_installation()).front();
}

int check_plugin(const Arguments& arguments) {
  for (const std::string& name : arguments.all("--only")) (void)find_check(name);
  const PluginFile file = checked_file(arguments);
  const std::filesystem::path& plugin = file.path;
  CheckReport report;
  if (!file.failure.empty()) {
    fmt::print("{}\n", plugin.string());
    report.add(all_checks().front(), {Verdict::Kind::failed, file.failure});
  }
  for (const ModelDescriptor& model : file.models) check_model(arguments, plugin, model, report);
  return report.close();
}

}  // namespace

Subcommand check_command() {
  const Options own = {
      plugin_option(),
      {"--only", "CHECK", "One of " + join(names_of(all_checks())), Option::Count::repeated},
      {"--time-limit", "SECONDS",
       fmt::format("For each check (default: {})", default_check_seconds)}};
  return {"check", "Test that a plugin or model file keeps the ABI's promises",
          own + needs_options(), check_plugin};
}

Subcommand check_child_command() {
  const Options own = {plugin_option(),
                       {"MODEL", "", "", Option::Count::required},
                       {"CHECK", "", "", Option::Count::required}};
  return {child_command_name, "", own + needs_options(), [](const Arguments& arguments) -> int {
            answer_check(arguments.text("PLUGIN").value_or(""), read_spec(arguments),
                         find_check(arguments.text("CHECK").value_or("")));
          }};
}

}  // namespace tessera::host
