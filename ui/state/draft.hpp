#pragma once

#include <filesystem>
#include <optional>

#include "host/catalog/model/descriptors.hpp"
#include "ui/state/model_text.hpp"

namespace tessera::ui {

/// Where unsaved texts are kept, so that neither another model nor a kill loses one.
[[nodiscard]] std::filesystem::path drafts_folder();

/// A model file's text in the editor. While it differs from what was saved, a copy lies in the
/// drafts folder.
class Draft {
 public:
  enum class Home {
    own_file,
    gallery,  ///< the file is followed, but never replaced
    none,     ///< a new text, or one that a run file recorded
  };

  /// A file in the drafts folder is taken up as the unsaved text that it is.
  Draft(host::ModelText source, Home home);

  [[nodiscard]] const host::ModelText& source() const { return source_; }
  [[nodiscard]] Home home() const { return home_; }
  [[nodiscard]] bool is_modified() const { return source_.text != saved_; }
  [[nodiscard]] bool can_revert() const { return is_modified() && !saved_.empty(); }
  /// Empty if there is no copy.
  [[nodiscard]] const std::filesystem::path& copy() const { return copy_; }
  /// Differs between drafts, and changes whenever the text does other than by typing.
  [[nodiscard]] uint64_t edition() const { return edition_; }

  // These change the text even if they throw, which they do once if no copy can be kept.
  void type(std::string text);
  void replace(std::string text);
  void revert() { replace(saved_); }

  void save_as(const std::filesystem::path& file);
  /// Takes in a text that another program has saved, unless that would replace unsaved edits. True
  /// if the file has changed.
  bool follow_file();

  std::optional<Mistake> mistake;

 private:
  void keep_copy();

  host::ModelText source_;
  Home home_;
  std::string saved_;
  std::filesystem::path copy_;
  bool has_complained_ = false;
  uint64_t edition_;
};

}  // namespace tessera::ui
