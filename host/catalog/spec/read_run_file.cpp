// Reads a file that describes a run: a model file, or a run file and the model file that it names.
#include <toml++/toml.h>

#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/catalog/spec/toml_text.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t run_file_limit = uint64_t{64} << 20;

// A run file may hold such a line too, in its model_text.
bool has_model_heading(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    if (letter != ' ' && letter != '\t') line += letter;
    if (line == "[model]" || line == "[model.") return true;
    if (line == "model=") return false;
    if (letter == '\n') line.clear();
  }
  return false;
}

ModelText model_file_of(const std::filesystem::path& run_file, const std::string& model) {
  try {
    const std::filesystem::path file =
        typed_path(model, typed_path(run_file.string()).parent_path());
    LineReader reader(file, small_text_limit);
    ModelText source{file, reader.rest()};
    reader.remarks().tell_of(file.string());
    if (!is_model_text(source.text)) throw bad_file(file, "it has no [model] table");
    return source;
  } catch (const Error& error) {
    throw located("the model of " + run_file.string(), error);
  }
}

}  // namespace

bool names_a_file(const std::string& model) {
  return lower_case(model).ends_with(".toml") || model.find('/') != std::string::npos;
}

bool is_model_text(std::string_view text) {
  try {
    refuse_outsized_toml(text, {});
    return toml::parse(text)["model"].is_table();
  } catch (const std::runtime_error&) {
    return has_model_heading(text);
  }
}

RunSpec read_run_file(const std::filesystem::path& file) {
  LineReader reader(file, run_file_limit);
  std::string text = reader.rest();
  reader.remarks().tell_of(file.string());
  if (is_model_text(text)) {
    const std::string path = typed_path(file.string());
    return {.model = path, .source = {path, std::move(text)}};
  }
  RunSpec spec = parse_run_file(text, file);
  if (names_a_file(spec.model)) {
    spec.source = model_file_of(file, spec.model);
    spec.model = spec.source.file;
  }
  find_moved_inputs(spec, file.parent_path());
  return spec;
}

}  // namespace tessera::host
