#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "host/formats/pictures/video.hpp"
#include "host/worker/protocol/channel.hpp"
#include "host/worker/protocol/pacing.hpp"
#include "host/worker/timeline.hpp"

namespace tessera::host {

/// `tessera worker`: serves the window on the inherited socket until that closes.
int serve_window();

/// The worker's loop: it takes requests, does a short piece of work, and reports.
class Server : private Observer {
 public:
  explicit Server(Channel& channel) : channel_(channel) {}

  /// Returns when the window has gone. Throws if the run cannot go on.
  void run();

 private:
  struct Film {
    request::Save save;
    uint64_t first_step = 0;
    uint64_t stride = 1;
    std::unique_ptr<VideoWriter> writer;
  };

  // Requests (server_requests.cpp).
  void receive(Request request);
  void carry_out(Request& request);
  void handle(Snapshot& snapshot);
  void handle(const request::Open& open);
  void handle(const request::Pace& pace);
  void handle(const request::Seek& seek);
  void handle(const request::Cancel& cancel);
  void handle(const request::Look& look);
  void handle(const request::Probe& probe);
  void handle(const request::Advance& advance);
  void handle(const request::Edit& edit);
  void handle(const request::ForgetFuture& forget);
  void handle(const request::SwitchBackend& change);
  void handle(const request::Save& save);
  void handle(const request::Freeze& freeze);
  void handle(const request::Consider& consider);
  void handle(const request::Sweep& sweep);
  void begin_film(const request::Save& save);

  // Stepping and reporting (server.cpp).
  [[nodiscard]] bool is_playing() const;
  [[nodiscard]] uint64_t chunk() const { return timeline_->loop().chunk(); }
  [[nodiscard]] std::optional<Seconds> time_to_next_work() const;
  void work();
  void replay();
  void film();
  void play();
  void take_steps(uint64_t steps, bool with_rows);
  [[nodiscard]] uint64_t next_row(uint64_t step) const override;
  void take_row(uint64_t step, std::span<const double> scalars) override;
  void pause_if_diverged();
  void take_snapshot_if_due();
  void take_snapshot();
  void schedule_first_snapshot();
  void pause();
  void report();
  void observe();
  void send_rows();
  void send_status();
  void send_frame();

  Channel& channel_;
  std::optional<LoadedModel> model_;
  std::unique_ptr<Timeline> timeline_;
  bool timeline_lost_ = false;  ///< it made room for one that could not be made
  std::vector<Snapshot> offered_snapshots_;
  std::deque<Request> waiting_;  ///< for the end of a replay
  uint64_t received_ = 0;

  request::Pace pace_;
  std::optional<uint64_t> pause_at_;
  std::optional<uint64_t> every_;
  std::optional<uint64_t> target_;
  std::optional<Film> film_;
  Metronome metronome_;
  bool with_rows_ = false;
  RateMeter rate_;
  bool flat_out_ = false;  ///< stepping leaves no time over, so all else is rationed
  TimeShare reports_;
  TimeShare snapshots_;
  bool state_too_large_ = false;

  std::optional<request::Look> wanted_view_;
  request::Look shown_view_;
  uint64_t shown_revision_ = 0;
  request::Probe probe_;
  event::Rows rows_;
  event::Status status_;
  uint64_t status_revision_ = 0;
  bool status_owed_ = false;
  Instant last_change_;
  Instant last_status_;
};

}  // namespace tessera::host
