#pragma once

#include <memory>

#include "ui/state/library.hpp"
#include "ui/state/session.hpp"

namespace tessera::ui {

/// The application without its drawing: the models that can be chosen, and the one that runs.
class Workbench {
 public:
  /// `wake` is called from other threads whenever update() has something to do.
  Workbench(const host::WindowLaunch& launch, const std::function<void()>& wake);

  /// True if anything changed.
  bool update();

  [[nodiscard]] const host::Catalog& catalog() const { return catalog_; }
  [[nodiscard]] bool has_searched() const { return !launch_; }
  /// Null while there is no model.
  [[nodiscard]] Session* session() const { return session_.get(); }
  /// What is wrong with the running model's file as it was last saved; empty if nothing is.
  [[nodiscard]] std::string mistake() const;
  [[nodiscard]] Notices& notices() { return notices_; }

  // What cannot be done becomes a warning, and the present run goes on.

  void choose(const std::string& model, const std::string& preset = {});
  /// A model file, a run file, a result folder or a plugin.
  void open(const std::filesystem::path& path);

 private:
  void start(const host::RunSpec& spec, const std::filesystem::path& result_folder,
             bool running = true, std::optional<double> speed = {});
  void start_entry(const host::CatalogEntry& entry, SessionStart how, std::optional<double> speed);
  /// The running model as the catalog has it now, or null.
  [[nodiscard]] const host::CatalogEntry* running_entry() const;
  void adopt(host::Catalog catalog);
  void announce(const host::Catalog& before);

  Notices notices_;
  Chores chores_;
  Library library_;
  host::WorkerOptions options_;
  std::optional<host::WindowLaunch> launch_;  ///< until the first catalog has come
  std::filesystem::path dropped_plugin_;
  std::string followed_file_;  ///< the running model's, unless its text is a recorded one
  bool has_started_ = false;   ///< or is about to
  host::Catalog catalog_;
  std::unique_ptr<Session> session_;
};

}  // namespace tessera::ui
