#include <fmt/format.h>

#include "host/base/atomic_file.hpp"
#include "host/base/log.hpp"
#include "host/catalog/model/values.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/run_options.hpp"
#include "host/formats/text/words.hpp"
#include "host/tools/import/ready.hpp"

namespace tessera::host {
namespace {

// The language has limits of its own.
void require_usable(const Arguments& arguments, const ImportedFile& model) {
  try {
    (void)read_model_of(arguments, {.model = model.path, .source = {model.path, model.bytes}});
  } catch (const Error& error) {
    throw located("nothing was written, since the model would be refused", error);
  }
}

int import_model(const Arguments& arguments) {
  const std::filesystem::path pattern = arguments.text("PATTERN").value_or("");
  const std::filesystem::path out =
      arguments.text("--out").value_or(pattern.stem().string() + ".toml");
  if (lower_case(out.extension().string()) != ".toml") {
    throw bad_input("--out names the model file, which ends in .toml, not " +
                    excerpt(out.string()));
  }
  Import imported = import_pattern(pattern, out);
  require_usable(arguments, imported.model);
  std::vector<ImportedFile> files = std::move(imported.companions);
  files.insert(files.begin(), std::move(imported.model));
  for (const ImportedFile& file : files) {
    std::error_code ignored;
    if (!arguments.has("--force") && exists(symlink_status(file.path, ignored))) {
      throw bad_input(
          fmt::format("{} already exists; add --force to replace it", file.path.string()));
    }
  }
  for (const ImportedFile& file : files) {
    write_file(file.path, file.bytes);
    fmt::print("Wrote {}\n", file.path.string());
  }
  for (const std::string& remark : imported.notes) note(remark);
  fmt::print("Give {} to `tessera run` or `tessera gui`.\n", files.back().path.string());
  return 0;
}

}  // namespace

Subcommand import_command() {
  return {"import",
          "Turn a formula pattern of Ready's into a model file",
          {{"PATTERN", "", "A .vti file", Option::Count::required},
           {"--out", "MODEL.toml", "The file to write (default: the pattern's name, here)"},
           {"--force", "", "Replace files that are already there"}},
          import_model};
}

}  // namespace tessera::host
