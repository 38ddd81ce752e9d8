#include "host/cli/run_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/engine/simulation/launch.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t most_threads = 4096;

void read_inputs(const Arguments& arguments, RunSpec& spec) {
  const auto halves = [](const std::string& text, const std::string& flag, const char* form) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
      throw bad_input(fmt::format("{} takes {}, not {}", flag, form, excerpt(text)));
    }
    return std::pair(text.substr(0, equals), text.substr(equals + 1));
  };
  for (const std::string& text : arguments.all("--input")) {
    const auto [field, file] = halves(text, "--input", "FIELD=FILE");
    spec.set_input(field, file);
  }
  for (const InputOption& option : input_options) {
    const std::string flag = std::string("--") + option.key;
    for (const std::string& text : arguments.all(flag)) {
      const auto [name, value] = halves(text, flag, option.form);
      input_named(spec.inputs, name).*option.member = value;
    }
  }
}

void lay_over(std::optional<uint64_t>& setting, std::optional<uint64_t> flag) {
  if (flag) setting = flag;
}

}  // namespace

Option json_option() { return {"--json", "", "Print one JSON object"}; }

std::vector<std::filesystem::path> given_plugin_folders(const Arguments& arguments) {
  const std::vector<std::string> folders = arguments.all("--plugins");
  return {folders.begin(), folders.end()};
}

Catalog read_catalog(const Arguments& arguments, const std::string& wanted) {
  Catalog catalog = discover_plugins(given_plugin_folders(arguments), own_installation(), wanted);
  catalog.report_problems();
  return catalog;
}

RunSpec spec_named(const std::string& argument) {
  if (lower_case(argument).ends_with(".so")) {
    throw bad_input(fmt::format(
        "{} is a plugin; give its model's name, and its folder with --plugins DIR", argument));
  }
  if (!names_a_file(argument)) return {argument};
  const std::filesystem::path path = argument;
  std::error_code ignored;
  return read_run_file(is_directory(path, ignored) ? path / record_name : path);
}

LoadedModel read_model_of(const Arguments& arguments, const RunSpec& spec) {
  const Catalog catalog =
      read_catalog(arguments, spec.source.empty() ? spec.model : spec.source.file);
  LoadedModel model = load_model(catalog, spec, own_installation());
  if (!names_a_file(spec.model) && has_changed(spec.source)) {
    note(spec.source.file + " has changed since the run was recorded; the recorded text is used");
  }
  return model;
}

Option slice_option() {
  return {"--slice", "AXIS[=N]",
          "The plane of a volume that pictures show (default: the middle z)"};
}

Options spec_options() {
  using Count = Option::Count;
  Options options{
      {"MODEL", "", "A model's name, a model file or a run file (FILE.toml)", Count::required},
      {"--preset", "NAME", "Start from one of the model's presets"},
      {"--set", "KEY=VALUE", "Set a parameter; size=N sets every side", Count::repeated},
      {"--input", "FIELD=FILE",
       "Start a field from .npy, .asc, .rle, an image, a GeoTIFF, a TIFF stack or a fields.h5",
       Count::repeated},
  };
  for (const InputOption& option : input_options)
    options.push_back({std::string("--") + option.key, option.form, option.help, Count::repeated});
  return options +
         Options{
             {"--changes", "FILE.csv", "Timed changes: a column `step`, and one for each parameter",
              Count::repeated},
             {"--steps", "N",
              "Steps to take at most, or until-finished (default: the model's own count)"},
             {"--seed", "S", "Seed of the random numbers (default: 1)"},
             {"--replica", "R", "Which independent repeat under that seed (default: 0)"},
             {"--every", "N", "Store the observables at step 0, every N steps and at the end"},
             {"--average-from", "STEP",
              "Also report means and variances over time from this step on"},
             slice_option(),
         };
}

std::optional<uint64_t> read_steps(const Arguments& arguments) {
  const std::optional<std::string> typed = arguments.text("--steps");
  return typed ? std::optional(parse_steps(*typed, "--steps")) : std::nullopt;
}

RunSpec read_spec(const Arguments& arguments) {
  RunSpec spec = spec_named(arguments.text("MODEL").value_or(""));
  spec.preset = arguments.text("--preset").value_or(spec.preset);
  for (const std::string& text : arguments.all("--set")) {
    spec.parameters.push_back(parse_setting(text, "--set"));
  }
  read_inputs(arguments, spec);
  spec.seed = arguments.number("--seed").value_or(spec.seed);
  spec.replica = arguments.number("--replica").value_or(spec.replica);
  for (const std::string& file : arguments.all("--changes"))
    spec.change_tables.push_back(typed_path(file));
  lay_over(spec.steps, read_steps(arguments));
  lay_over(spec.every, arguments.number("--every", 1));
  lay_over(spec.frames, arguments.number("--frames", 1));
  lay_over(spec.average_from, arguments.number("--average-from"));
  spec.slice = arguments.text("--slice").value_or(spec.slice);
  return spec;
}

Options machine_options() {
  return {
      {"--backend", "auto|cpu|cuda", "Where to run (default: auto)"},
      {"--threads", "N", "CPU threads (default: one for each core)"},
      {"--device", "N", "Which GPU (default: 0)"},
  };
}

std::optional<Backend> read_backend(const Arguments& arguments) {
  return parse_backend(arguments.text("--backend").value_or("auto"));
}

unsigned read_threads(const Arguments& arguments) {
  return arguments.number("--threads", 1, most_threads).value_or(0);
}

uint32_t read_device(const Arguments& arguments) {
  return arguments.number("--device", 0, INT32_MAX).value_or(0);
}

Setup read_setup(const Arguments& arguments, const ModelDescriptor& model, const RunSpec& spec) {
  Setup setup = make_setup(model, spec);
  if (const unsigned threads = read_threads(arguments)) {
    setup.threads = std::make_shared<ThreadPool>(threads);
  }
  setup.device = read_device(arguments);
  return setup;
}

Option memory_limit_option() {
  return {"--memory-limit", "SIZE", "Working memory, such as 512M or 8G; a larger grid is sliced"};
}

std::optional<uint64_t> read_memory_limit(const Arguments& arguments) {
  return read_size(arguments, "--memory-limit");
}

std::optional<uint64_t> read_size(const Arguments& arguments, const std::string& name) {
  const std::optional<std::string> typed = arguments.text(name);
  if (!typed) return std::nullopt;
  const std::string lower = lower_case(*typed);
  std::string_view text = trim(lower);
  text.remove_suffix(text.ends_with("ib") ? 2 : text.ends_with('b') ? 1 : 0);
  const size_t power = text.empty() ? 0 : std::string_view("kmgt").find(text.back()) + 1;
  text.remove_suffix(power > 0 ? 1 : 0);
  const double bytes =
      std::ldexp(parse_number(trim(text)).value_or(0), static_cast<int>(10 * power));
  if (bytes >= 1 && bytes < 0x1p63) return static_cast<uint64_t>(bytes);
  throw bad_input(fmt::format("{} takes a size such as 512M or 8G, not {}", name, excerpt(*typed)));
}

Option changed_plugin_option() {
  return {"--allow-changed-plugin", "",
          "Go on even if the plugin no longer gives the stored results"};
}

Options output_options() {
  return {
      {"--out", "DIR", "Write the results into this folder"},
      {"--force", "", "Replace results that are already there"},
  };
}

}  // namespace tessera::host
