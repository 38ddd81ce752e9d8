#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "host/base/error.hpp"
#include "host/catalog/discovery/catalog.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using std::filesystem::path;

std::string variable_or_empty(const char* name) { return text_or_empty(std::getenv(name)); }

// The sources that a build folder was made from, as CMake noted them; empty if they are gone.
path checkout_of(const path& build) {
  constexpr std::string_view key = "CMAKE_HOME_DIRECTORY:INTERNAL=";
  std::ifstream cache(build / "CMakeCache.txt");
  for (std::string line; std::getline(cache, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return {};
}

std::vector<path> own_folders(const path& prefix) {
  std::error_code ignored;
  const path installed = prefix / "lib/tessera/plugins";
  const path checkout = checkout_of(prefix);
  if (!checkout.empty() && is_directory(checkout / "plugins", ignored)) {
    return {prefix / "plugins", checkout / "plugins", checkout / "models"};
  }
  const bool is_build = !exists(installed, ignored) && exists(prefix / "plugins", ignored);
  return {is_build ? prefix / "plugins" : installed, prefix / "share/tessera/models"};
}

path user_folder(const char* variable, const char* below_home) {
  const path given = variable_or_empty(variable);
  return (given.is_absolute() ? given : "/" / path(variable_or_empty("HOME")) / below_home) /
         "tessera";
}

}  // namespace

bool may_be_model_file(const path& file) { return file.extension() != ".so"; }

path user_plugin_folder() { return user_folder("XDG_DATA_HOME", ".local/share") / "plugins"; }

path user_cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

std::vector<path> plugin_folders(const std::vector<path>& given, const Installation& installation) {
  std::vector<path> folders;
  std::error_code ignored;
  const auto add = [&](const path& folder) {
    path plain = weakly_canonical(absolute(folder), ignored);
    if (plain.empty()) plain = absolute(folder);
    if (std::find(folders.begin(), folders.end(), plain) == folders.end()) folders.push_back(plain);
  };
  for (const path& folder : given) {
    if (!is_directory(folder, ignored)) {
      throw bad_input(fmt::format("--plugins: '{}' is not a folder", folder.string()));
    }
    add(folder);
  }
  // Unlike in PATH, an empty entry does not stand for the working folder.
  std::istringstream listed(variable_or_empty("TESSERA_PLUGIN_PATH"));
  for (std::string folder; std::getline(listed, folder, ':');) {
    if (!folder.empty()) add(folder);
  }
  add(user_plugin_folder());
  for (const path& folder : own_folders(installation.prefix())) add(folder);
  return folders;
}

std::vector<path> plugin_files_in(const std::vector<path>& folders) {
  std::vector<path> files;
  for (const path& folder : folders) {
    const auto first = static_cast<ptrdiff_t>(files.size());
    std::error_code trouble;
    std::filesystem::directory_iterator entry(folder, trouble);
    for (; !trouble && entry != end(entry); entry.increment(trouble)) {
      const path& file = entry->path();
      std::error_code ignored;
      if ((file.extension() == ".so" || file.extension() == ".toml") &&
          !file.filename().string().starts_with('.') && !entry->is_directory(ignored)) {
        files.push_back(file);
      }
    }
    std::sort(files.begin() + first, files.end());
    std::stable_partition(files.begin() + first, files.end(), std::not_fn(may_be_model_file));
  }
  return files;
}

}  // namespace tessera::host
