#pragma once

#include <memory>
#include <optional>

#include "host/catalog/discovery/catalog.hpp"
#include "host/worker/protocol/worker_link.hpp"
#include "ui/state/chores.hpp"
#include "ui/state/network_layout.hpp"
#include "ui/state/parameter_form.hpp"
#include "ui/state/series_store.hpp"

namespace tessera::ui {

struct SessionStart {
  host::RunSpec spec;
  std::filesystem::path result_folder;  ///< its checkpoint and its series are used
  bool opens_at_end = !result_folder.empty();
  host::WorkerOptions options;
  host::request::Pace pace;
};

/// One model in a worker process, and all that the window knows of its run. No call waits for the
/// worker. What it takes to go on without the worker is kept here.
class Session {
 public:
  /// Throws if the spec does not suit the model.
  Session(host::CatalogEntry entry, SessionStart start, Notices& notices, Chores& chores);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Takes in what the worker has sent. True if there was anything.
  bool update();

  [[nodiscard]] const host::CatalogEntry& entry() const { return entry_; }
  [[nodiscard]] const host::ModelDescriptor& model() const { return entry_.model; }
  /// Null until the model has started. Each start gives a new object.
  [[nodiscard]] const std::shared_ptr<const host::InstanceInfo>& info() const { return info_; }
  [[nodiscard]] const host::event::Status& status() const { return status_; }
  /// As the run began, but without its changes, which are the history's.
  [[nodiscard]] const host::RunSpec& spec() const { return spec_; }
  [[nodiscard]] const host::History& history() const { return history_; }
  [[nodiscard]] const SeriesStore& series() const { return series_; }
  [[nodiscard]] const std::shared_ptr<const host::event::Frame>& frame() const { return frame_; }
  [[nodiscard]] const host::request::Pace& pace() const { return pace_; }
  [[nodiscard]] const host::WorkerOptions& options() const { return options_; }
  /// What the model and the host have said about this run.
  [[nodiscard]] const std::deque<std::string>& notes() const { return notes_; }
  [[nodiscard]] const host::event::Scene& scene() const { return scene_; }
  /// What the model makes of the form's settings; null until it has said.
  [[nodiscard]] const std::shared_ptr<const host::event::Considered>& considered() const {
    return considered_;
  }
  /// Whether the run can be drawn as nodes and edges.
  [[nodiscard]] bool has_network() const { return edges_ != nullptr; }
  /// Null until its nodes have their places.
  [[nodiscard]] std::shared_ptr<const PlacedNetwork> network() const { return *network_; }
  [[nodiscard]] ParameterForm& form() { return form_; }
  [[nodiscard]] const ParameterForm& form() const { return form_; }
  /// The end of the timeline: the furthest step reached, or that of the run file.
  [[nodiscard]] uint64_t last_step() const;
  [[nodiscard]] bool is_starting() const { return !opening_.empty(); }
  [[nodiscard]] bool is_alive() const { return link_ && alive_; }

  /// What ended the worker; empty while there is one.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  /// How long an answer has been due; zero if none is.
  [[nodiscard]] host::Seconds silence(host::Instant time) const;
  [[nodiscard]] uint64_t recovery_step() const;
  /// Replaces the worker, and goes to the last snapshot, paused.
  void recover();
  /// Goes on with a rebuilt plugin, or with edited equations. It `tells` the user once it has.
  void reload(const host::CatalogEntry& entry, bool tells = true);
  /// Why the latest equations, which are valid, do not run. A restart tries them from step 0.
  [[nodiscard]] const std::string& objection() const { return objection_; }

  void set_pace(host::request::Pace pace);
  void single_step() { pause_and(host::request::Advance{}); }
  void step_back() { pause_and(host::request::Seek{1, true}); }
  void restart();
  void seek(uint64_t step) { pause_and(host::request::Seek{step}); }
  void cancel() { send(host::request::Cancel{}); }
  void forget_future() { send(host::request::ForgetFuture{}); }
  void switch_backend(host::Backend backend) { send(host::request::SwitchBackend{backend}); }
  void enter(size_t parameter, const std::string& text) { edit(form_.enter(parameter, text)); }
  void reset(size_t parameter) { edit(form_.reset(parameter)); }
  /// As the run file or the command line gave it.
  [[nodiscard]] host::Slice first_slice() const { return first_slice_; }
  void paint(const host::Stroke& stroke) { send(host::request::Edit{{.paint = {stroke}}}); }
  /// Call it for each frame drawn: the worker renders no more than the window shows.
  void look(const host::request::Look& look);
  void probe(std::optional<host::request::Cell> cell, const host::Slice& slice = {});

  /// The run up to the present step, which `tessera run` replays.
  [[nodiscard]] host::RunSpec run_so_far() const;
  /// What a restart would run.
  [[nodiscard]] host::RunSpec next_run() const;
  void save_run(const std::filesystem::path& file);
  void save_series(const std::filesystem::path& file);
  void save(const host::request::Save& save) { send(save); }

 private:
  struct Opening {
    host::RunSpec spec;
    host::History history;
    uint64_t step = 0;
    bool keeps_series = false;
    bool carries_over = false;  ///< into a rebuilt plugin
    bool takes_over = false;    ///< from the equations that run
    std::filesystem::path result_folder;
    /// If it is of other equations: these replace the session's own once it has opened.
    std::optional<host::CatalogEntry> entry;
    std::optional<ParameterForm> form;
  };

  void send(host::Request request);
  void pause_and(host::Request request);
  void edit(const std::optional<host::Setting>& setting);
  void replace_worker();
  void dismiss_worker();
  void open(Opening opening);
  /// A run file's changes and triggers, and nothing else.
  [[nodiscard]] host::RunSpec schedule() const;
  void consider_form();
  void place_nodes(std::optional<host::event::Network> edges);
  void load_series(const std::filesystem::path& file);
  void check_record();
  void branch_at(uint64_t step);

  // session_reload.cpp
  [[nodiscard]] bool is_text() const { return !model().source.empty(); }
  [[nodiscard]] bool is_on_trial() const;
  [[nodiscard]] host::RunSpec adapted_to(const host::ModelDescriptor& other,
                                         const host::RunSpec& spec);
  void freeze_for_reload();
  void send_held();
  void carry_over();
  void revise();
  void adopt_model_of(Opening& opening);
  void decline(const Opening& opening, const host::event::Refused& refused);
  void undo_edit(const std::string& failure);

  void take(host::Snapshot& snapshot);
  void take(host::event::Opened& opened);
  void take(const host::event::Refused& refused);
  void take(const host::event::Failed& failed);
  void take(host::event::Status& status);
  void take(const host::event::Rows& rows);
  void take(host::event::Frame& frame);
  void take(host::event::Edited& edited);
  void take(const host::event::Forgot& forgot);
  void take(const host::event::Paused& paused);
  void take(const host::event::Frozen& frozen);
  void take(const host::event::Saved& saved);
  void take(const host::event::Logged& logged);
  void take(host::event::Scene& scene) { scene_ = std::move(scene); }
  void take(host::event::Considered& answer);
  static void take(const host::event::SweptRun& /*of_a_sweep*/) {}

  Notices& notices_;
  Chores& chores_;
  host::CatalogEntry entry_;
  host::WorkerOptions options_;
  ParameterForm form_;
  host::request::Pace pace_;

  std::shared_ptr<host::WorkerLink> link_;
  std::deque<Opening> opening_;  ///< sent, and not yet answered
  bool alive_ = false;
  bool owes_answer_ = false;
  host::Instant last_heard_;
  std::string failure_;

  std::optional<host::CatalogEntry> rebuilt_;  ///< waits for the run to freeze
  bool tells_of_reload_ = false;
  bool freezing_ = false;
  std::vector<host::Request> held_;  ///< back, while it does
  std::optional<host::CatalogEntry> declined_;
  std::string objection_;
  std::optional<Opening> before_edit_;     ///< while edited equations are on trial
  std::optional<host::RunSpec> schedule_;  ///< as it was before the first edit

  host::Slice first_slice_;
  host::RunSpec spec_;  ///< its changes are in the history
  host::History history_;
  std::shared_ptr<const host::InstanceInfo> info_;
  host::event::Status status_;
  uint64_t reached_ = 0;
  SeriesStore series_;
  std::shared_ptr<std::optional<SeriesStore>> loading_series_;  ///< a result folder's
  std::deque<std::string> notes_;
  std::shared_ptr<const host::event::Frame> frame_;
  std::optional<host::request::Look> asked_view_;
  host::request::Probe probe_;
  host::event::Scene scene_;
  std::optional<host::request::Consider> asked_to_consider_;
  bool is_considering_ = false;
  std::shared_ptr<const host::event::Considered> considered_;
  std::shared_ptr<const host::event::Network> edges_;
  /// A chore fills it.
  std::shared_ptr<std::shared_ptr<const PlacedNetwork>> network_ =
      std::make_shared<std::shared_ptr<const PlacedNetwork>>();
};

}  // namespace tessera::ui
