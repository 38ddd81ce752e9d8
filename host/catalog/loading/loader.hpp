#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "host/catalog/discovery/catalog.hpp"
#include "host/catalog/model/abi.hpp"
#include "host/catalog/spec/run_spec.hpp"

namespace tessera::host {

/// A model whose code is in this process, where it stays until the process ends. Cheap to copy.
class LoadedModel {
 public:
  /// Checks the model's descriptors. `file` is for messages and records.
  explicit LoadedModel(const tessera_model* model, std::filesystem::path file = {},
                       std::filesystem::path copy = {});
  /// Has the plugin's language make it. A mistake in the text is bad input.
  LoadedModel(const tessera_ext_language& language, const ModelText& source,
              std::filesystem::path file, std::filesystem::path copy);

  [[nodiscard]] const tessera_model& abi() const { return *abi_; }
  [[nodiscard]] const ModelDescriptor& descriptor() const { return *descriptor_; }
  /// The plugin.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  /// Of the plugin as it was loaded; empty if the model came from no file.
  [[nodiscard]] std::string plugin_sha256() const;
  /// Of all that makes the model: the plugin, and any text.
  [[nodiscard]] std::string sha256() const;
  /// The same for a message, as the subject of "has changed".
  [[nodiscard]] std::string origin() const;

  /// Such as extension<tessera_ext_bands>(); null if the model has none.
  template <typename Table>
  [[nodiscard]] const Table* extension() const {
    return find_extension<Table>(*abi_);
  }

 private:
  std::shared_ptr<const tessera_model> abi_;
  std::shared_ptr<const ModelDescriptor> descriptor_;
  std::filesystem::path file_;
  std::filesystem::path copy_;
};

// All load a file once, until it changes.

/// Loads a private copy of the entry's file, which is probed again if it has changed since.
[[nodiscard]] LoadedModel load_model(const CatalogEntry& entry, const Installation& installation);

/// The spec's model: made from its text, or else found by its name.
[[nodiscard]] LoadedModel load_model(const Catalog& catalog, const RunSpec& spec,
                                     const Installation& installation);

/// Loads a private copy with no probe, so a bad file can crash or hang the caller. It is for child
/// processes.
[[nodiscard]] std::vector<LoadedModel> load_unprobed(const std::filesystem::path& file);
/// The spec's model alone. If the plugin lacks it, that is bad input.
[[nodiscard]] LoadedModel load_unprobed(const std::filesystem::path& file, const RunSpec& spec);

/// The child's side of probe_plugins: prints the file's models, or why it has none, and exits.
[[noreturn]] void answer_probe(const std::filesystem::path& file);
/// That of probe_texts, which come on standard input.
[[noreturn]] void answer_text_probe(const std::filesystem::path& language);

}  // namespace tessera::host
