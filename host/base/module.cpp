#include "host/base/module.hpp"

#include <mutex>
#include <string>

#include "host/base/error.hpp"

namespace tessera::host {
namespace {

struct ModuleFolder {
  std::mutex mutex;
  std::filesystem::path path;
};

ModuleFolder& module_folder() {
  static ModuleFolder folder;
  return folder;
}

}  // namespace

void use_modules_of(const Installation& installation) {
  const std::lock_guard lock(module_folder().mutex);
  module_folder().path = installation.prefix() / "lib/tessera";
}

std::filesystem::path module_file(std::string_view name) {
  const std::lock_guard lock(module_folder().mutex);
  if (module_folder().path.empty())
    throw failure("this program has not said where its modules are");
  return module_folder().path / (std::string(name) + ".module");
}

}  // namespace tessera::host
