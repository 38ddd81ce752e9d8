#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/base/installation.hpp"
#include "host/catalog/model/descriptors.hpp"

// Finds plugins without loading any into this process: `tessera probe` reads each in a child.

namespace tessera::host {

/// Changes when the file does. All zeros if there is no such file.
struct FileStamp {
  uint64_t inode = 0;
  uint64_t size = 0;
  int64_t changed_nanoseconds = 0;

  bool operator==(const FileStamp&) const = default;
};

[[nodiscard]] FileStamp stamp_of(const std::filesystem::path& file);

struct PluginFile {
  std::filesystem::path path;
  FileStamp stamp;
  std::vector<ModelDescriptor> models;
  std::string failure;      ///< why it cannot be used; empty if it can
  double hung_seconds = 0;  ///< if its probe was stopped
};

/// Reads the files side by side, each in a child process with a time limit: 5 seconds, or
/// TESSERA_PROBE_SECONDS.
[[nodiscard]] std::vector<PluginFile> probe_plugins(const std::vector<std::filesystem::path>& files,
                                                    const Installation& installation);

/// The same, but $XDG_CACHE_HOME/tessera remembers the models of a file, or that it hangs, until
/// the file or `tessera` changes. One that is named after the `wanted` model gets another chance.
[[nodiscard]] std::vector<PluginFile> recall_or_probe(
    const std::vector<std::filesystem::path>& files, const Installation& installation,
    const std::string& wanted);

/// In the order of search: `given` (--plugins), TESSERA_PLUGIN_PATH, the user's folder, then those
/// of the build or installation. Some may not exist, but a given one that does not is bad input.
[[nodiscard]] std::vector<std::filesystem::path> plugin_folders(
    const std::vector<std::filesystem::path>& given, const Installation& installation);

/// $XDG_DATA_HOME/tessera/plugins
[[nodiscard]] std::filesystem::path user_plugin_folder();
/// $XDG_CACHE_HOME/tessera
[[nodiscard]] std::filesystem::path user_cache_folder();

/// The .so files in the folders, in the order of search. Cheap enough to poll.
[[nodiscard]] std::vector<std::filesystem::path> plugin_files_in(
    const std::vector<std::filesystem::path>& folders);

struct CatalogEntry {
  ModelDescriptor model;
  std::filesystem::path file;
  FileStamp stamp;
};

struct Catalog {
  std::vector<std::filesystem::path> folders;
  std::vector<CatalogEntry> models;  ///< by name; of two with one name, the first found
  std::vector<CatalogEntry> hidden;  ///< those that lost to an earlier one
  std::vector<PluginFile> failures;

  /// An unknown name is bad input.
  [[nodiscard]] const CatalogEntry& find(const std::string& name) const;
  /// Logs a warning for each failure and a note for each hidden model.
  void report_problems() const;
};

/// From files in the order of search.
[[nodiscard]] Catalog make_catalog(std::vector<std::filesystem::path> folders,
                                   const std::vector<PluginFile>& files);

/// All of the above in one call. `given` are the folders of --plugins.
[[nodiscard]] Catalog discover_plugins(const std::vector<std::filesystem::path>& given,
                                       const Installation& installation,
                                       const std::string& wanted = {});

}  // namespace tessera::host
