#pragma once

#include <memory>

#include "ui/state/draft.hpp"
#include "ui/state/library.hpp"
#include "ui/state/session.hpp"
#include "ui/state/sweep_board.hpp"

namespace tessera::ui {

/// The application without its drawing: the models that can be chosen, the one that runs, its
/// text, and a sweep.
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
  /// Null unless the model is made from text.
  [[nodiscard]] const Draft* draft() const { return draft_ ? &*draft_ : nullptr; }
  /// Null until one is started or opened.
  [[nodiscard]] const std::shared_ptr<SweepBoard>& sweep() const { return sweep_; }
  [[nodiscard]] Chores& chores() { return chores_; }
  [[nodiscard]] Notices& notices() { return notices_; }

  // What cannot be done becomes a warning, and the present run goes on.

  /// With the preset `showcase`, if it has one.
  void choose(const std::string& model);
  /// A model file, a run file, a result folder, a sweep's folder or a plugin.
  void open(const std::filesystem::path& path);

  // The editor (workbench_drafts.cpp).
  void write_new();
  void duplicate(const host::ModelDescriptor& model);
  /// Changes the draft, whose text then runs as soon as it is valid.
  void edit(const std::function<void(Draft&)>& change);
  void save_draft(const std::filesystem::path& file);

  /// Of the run that a restart would make. False if the wish makes no sense.
  bool start_sweep(const SweepWish& wish);
  void go_on_sweeping();
  void stop_sweep() { sweep_->stop(chores_); }
  void open_swept_run(uint64_t run);

 private:
  void prepare_opening(const std::function<Chores::Sequel()>& work);
  void open_spec(const SessionStart& how);
  void open_sweep(const host::RunSpec& spec, const std::filesystem::path& folder);
  void start(const SessionStart& how);
  void start_entry(const host::CatalogEntry& entry, SessionStart how);
  void start_showcase(SessionStart how);
  void take_draft(std::optional<Draft> draft);
  void take_draft_of(const host::ModelText& source, bool is_recorded);
  void follow_draft();
  void check_draft();
  void take_verdict(const host::PluginFile& file, const host::PluginFile& language);
  void adopt(host::Catalog catalog);
  void announce(const host::Catalog& before);

  Notices notices_;
  Chores chores_;
  Library library_;
  host::WorkerOptions options_;
  std::optional<host::WindowLaunch> launch_;  ///< until the first catalog has come
  std::filesystem::path dropped_plugin_;
  std::optional<double> first_speed_;  ///< the command line's
  uint64_t latest_opening_ = 0;        ///< 0 until a model has started, or is about to
  host::Catalog catalog_;
  std::unique_ptr<Session> session_;
  std::shared_ptr<SweepBoard> sweep_;

  std::optional<Draft> draft_;
  uint64_t drafts_taken_ = 0;
  host::ModelText checked_;  ///< last, or just now
  bool is_checking_ = false;
  bool comes_from_disk_ = false;
};

}  // namespace tessera::ui
