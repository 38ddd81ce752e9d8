#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "host/base/error.hpp"
#include "host/base/log.hpp"
#include "host/catalog/model/drawing.hpp"
#include "host/catalog/model/slice.hpp"
#include "host/catalog/model/view.hpp"
#include "host/worker/protocol/history.hpp"

// What the window and `tessera worker` say to each other. It is private: both come from one build.

namespace tessera::host {

/// Where the worker finds its socket, and `tessera-gui` its WindowLaunch.
inline constexpr int inherited_descriptor = 3;
/// Tells `tessera-gui` that the WindowLaunch is there.
inline constexpr const char* launch_argument = "--launched";

struct WorkerOptions {
  std::string backend = "auto";
  uint32_t device = 0;
  uint32_t threads = 0;
  std::optional<uint64_t> memory_limit;
  uint64_t snapshot_budget = uint64_t{1} << 30;
};

/// What `tessera gui` made of its command line.
struct WindowLaunch {
  RunSpec spec;                         ///< with no model, the window chooses one
  std::filesystem::path result_folder;  ///< if the spec is that of a finished run
  std::vector<std::filesystem::path> plugin_folders;
  WorkerOptions worker;
  bool paused = false;
  std::optional<double> speed;
  uint32_t width = 0;  ///< 0 suits the screen
  uint32_t height = 0;
  double scale = 0;
  bool has_only_a_name = false;  ///< no file and no flag has said how the model is to start
};

/// With these fields, and no others, drawn over the one that is shown.
[[nodiscard]] InstanceInfo with_overlays(InstanceInfo info, const std::vector<size_t>& overlays);

namespace request {

/// Replaces the run, unless it is refused. The snapshots sent just before it are the new run's.
struct Open {
  std::filesystem::path plugin;
  RunSpec spec;
  WorkerOptions options;
  uint64_t step = 0;                    ///< where to go
  std::filesystem::path result_folder;  ///< its checkpoint may shorten the way
  /// After a plugin was rebuilt: refuse unless the fields are still these.
  std::optional<InstanceInfo> former;
  bool takes_over = false;  ///< the new equations go on from the state of the frozen run
};

struct Pace {
  bool running = false;
  double speed = 0;  ///< steps a second; 0 is unlimited
};

struct Seek {
  uint64_t step = 0;
  bool backwards = false;  ///< `step` counts back from where earlier requests lead
};

/// Ends a replay or a video where it is.
struct Cancel {};

struct Cell {
  uint64_t x = 0;
  uint64_t y = 0;

  bool operator==(const Cell&) const = default;
};

/// Every Status from now on describes this place of the picture.
struct Probe {
  std::optional<Cell> cell;
  Slice slice;

  bool operator==(const Probe&) const = default;
};

/// Asks for one Frame, as soon as it would differ from the last.
struct Look {
  View view;  ///< if it has a depth, it is a box of the volume, whatever the slice
  Slice slice;
  std::optional<std::vector<size_t>> overlays;  ///< none for the model's own
  std::vector<size_t> vector;                   ///< the fields that point across and down, or none
  Probe pinned;

  bool operator==(const Look&) const = default;
};

/// Asks what the model makes of settings that it does not run with yet.
struct Consider {
  Values values;
  std::vector<InputFile> inputs;
  bool with_preview = false;

  bool operator==(const Consider&) const = default;
};

/// Does the runs that the folder lacks, as `tessera sweep` would, and answers Saved at the end.
/// Meanwhile the worker does nothing else, and any request interrupts it.
struct Sweep {
  std::filesystem::path plugin;
  RunSpec spec;
  WorkerOptions options;
  std::filesystem::path folder;
};

// The following wait until a replay has arrived.

struct Advance {};

/// Takes effect at the present step, whatever the change's own.
struct Edit {
  Change change;
};

struct ForgetFuture {};

struct SwitchBackend {
  Backend backend = Backend::cpu;
};

struct Save {
  enum class Kind { picture, video, fields };
  Kind kind = Kind::picture;
  std::filesystem::path file;
  View region;
  std::string palette;
  std::optional<ColorRange> range;
  Slice slice;
};

/// Pauses, sends a snapshot whatever it costs, and answers Frozen.
struct Freeze {};

}  // namespace request

namespace event {

struct Network {
  std::vector<uint32_t> offsets;  ///< compressed rows, as in tessera_graph
  std::vector<uint32_t> targets;
  std::vector<uint32_t> places;  ///< each node's pixel in the whole picture
  std::vector<std::string> ids;

  [[nodiscard]] std::span<const uint32_t> neighbours(uint32_t node) const {
    return std::span(targets).subspan(offsets[node], offsets[node + 1] - offsets[node]);
  }
  bool operator==(const Network&) const = default;
};

/// All events from here on are about the new run.
struct Opened {
  InstanceInfo info;
  std::optional<Network> network;  ///< if it is small enough to be drawn
  uint64_t backdrop_width = info.backdrop ? info.backdrop->width : 0;
  uint64_t backdrop_height = info.backdrop ? info.backdrop->height : 0;
};

/// Nothing has changed.
struct Refused {
  enum class What { open, other_grid, edit, other };
  What what = What::other;
  std::string message;
  std::string parameter;  ///< that of an edit, if it had one
};

/// The worker's last word.
struct Failed {
  std::string message;
};

struct Reading {
  request::Cell cell;
  std::vector<double> values;  ///< one for each field; none at a place without a node
  std::string node;            ///< its id
};

struct Status {
  uint64_t handled = 0;  ///< requests so far
  bool idle = false;     ///< nothing more will come until it is asked for
  uint64_t step = 0;
  std::optional<uint64_t> target;  ///< of a replay or a video
  bool filming = false;
  bool finished = false;
  Backend backend = Backend::cpu;
  double rate = 0;  ///< steps a second
  Values values;
  std::vector<double> scalars;
  std::vector<std::vector<double>> arrays;
  std::optional<uint64_t> hash;  ///< once the run has been at rest for a moment
  std::optional<Reading> reading;
  std::string kernels;
};

/// Observables of steps between two statuses, a row of scalars for each.
struct Rows {
  std::vector<uint64_t> steps;
  std::vector<double> scalars;
};

/// A vector's components over the frame's cells, more coarsely.
struct Vectors {
  uint64_t columns = 0;
  uint64_t rows = 0;
  std::vector<float> across;
  std::vector<float> down;
};

/// A picture, with the numbers of the very same state.
struct Frame : host::Frame {
  request::Look look;
  std::vector<double> scalars;
  std::vector<std::vector<double>> arrays;
  std::vector<double> pinned;  ///< each field's value there
  std::vector<double> line;    ///< of a line: the view's columns as they are now
  Vectors vectors;
};

/// See ext/scene.h. It comes after Opened, and whenever a value has changed.
struct Scene {
  struct Arrow {
    std::string name;
    double x = 0;
    double y = 0;
    std::string unit;
  };
  struct Code {
    std::string field;
    double first = 0;
    double last = 0;
    std::string name;
    uint32_t color = 0;
  };

  double cell_width = 0;  ///< 0 if it has none
  std::string unit;
  std::vector<Arrow> arrows;
  std::vector<Code> codes;
};

struct Considered {
  std::vector<std::string> unused;  ///< for each parameter, why it has no effect; or empty
  /// The start, with the cells marked for which the backdrop stands. Empty if there are none.
  Picture preview;
  std::string remark;  ///< the model's, on that start
};

/// One of a sweep's runs has ended, now or earlier.
struct SweptRun {
  uint64_t run = 0;
  uint64_t steps = 0;
  std::string hash;
  std::string error;
  std::vector<std::string> names;
  std::vector<double> values;
};

struct Edited {
  Change change;
};

struct Forgot {
  uint64_t step = 0;
};

/// The worker paused by itself.
struct Paused {};

struct Frozen {};

struct Saved {
  std::filesystem::path file;
};

struct Logged {
  LogLevel level = LogLevel::note;
  std::string message;
};

}  // namespace event

using Request = std::variant<Snapshot, request::Open, request::Pace, request::Seek, request::Cancel,
                             request::Look, request::Probe, request::Advance, request::Edit,
                             request::ForgetFuture, request::SwitchBackend, request::Save,
                             request::Freeze, request::Consider, request::Sweep>;

using Event =
    std::variant<Snapshot, event::Opened, event::Refused, event::Failed, event::Status, event::Rows,
                 event::Frame, event::Edited, event::Forgot, event::Paused, event::Frozen,
                 event::Saved, event::Logged, event::Scene, event::Considered, event::SweptRun>;

/// A message as it travels. Pixels and snapshots pass beside the encoded part, untouched.
struct Packet {
  std::vector<uint8_t> body;
  std::vector<uint8_t> pixels;
  std::shared_ptr<const FileHandle> file;
};

[[nodiscard]] Packet encode(Request message);
[[nodiscard]] Packet encode(Event message);
[[nodiscard]] Request decode_request(Packet packet);
[[nodiscard]] Event decode_event(Packet packet);

[[nodiscard]] std::vector<uint8_t> encode_launch(const WindowLaunch& launch);
[[nodiscard]] WindowLaunch decode_launch(const std::vector<uint8_t>& bytes);

}  // namespace tessera::host
