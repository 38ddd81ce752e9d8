#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tessera::host {

/// A new model's folder, or a model file, made from one of the templates in
/// PREFIX/share/tessera/templates.
class Project {
 public:
  /// The folder's last part names the model. An unusable name or kind is bad input.
  Project(const std::filesystem::path& folder, const std::string& kind);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_model_file() const { return kind_ == "equations"; }
  /// The file that holds the model.
  [[nodiscard]] std::filesystem::path source() const;

  /// Refuses a folder or file that exists, and leaves nothing behind if it fails.
  void write() const;

  /// For a shell in the working folder: they build, check, install and run the model.
  [[nodiscard]] std::vector<std::string> commands() const;

 private:
  [[nodiscard]] std::string filled_in(const std::filesystem::path& template_file) const;

  std::filesystem::path folder_;
  std::string name_;
  std::filesystem::path templates_;
  std::string kind_;
};

}  // namespace tessera::host
