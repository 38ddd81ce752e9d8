#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/catalog/model/descriptors.hpp"
#include "host/formats/text/input_file.hpp"

namespace tessera::host {

/// Sets every cell of the picture within `radius` of the line from (x, y) to (to_x, to_y).
/// Radius 0 is one cell wide. What lies outside the picture is cut off. In a volume the line
/// runs from z to to_z, and the brush is a ball.
struct Stroke {
  std::string field;
  int64_t x = 0;
  int64_t y = 0;
  int64_t to_x = x;
  int64_t to_y = y;
  double radius = 0;
  double value = 0;
  std::string category;      ///< if not empty, names the value instead
  std::optional<int64_t> z;  ///< in a volume, and only there
  int64_t to_z = z.value_or(0);

  bool operator==(const Stroke&) const = default;
};

/// Takes effect once `step` steps are done: first the settings, then the strokes in order.
struct Change {
  uint64_t step = 0;
  std::vector<Setting> set;
  std::vector<Stroke> paint;
  std::string source;           ///< for messages
  bool after_triggers = false;  ///< it was made during a run, whose triggers had seen that step
};

/// A change that takes effect `delay` steps after a condition comes to hold.
struct Trigger {
  std::string when;  ///< as Condition::parse takes it
  uint64_t delay = 0;
  bool repeat = false;  ///< it is armed again whenever the condition is false
  Change change;        ///< whose step means nothing
};

/// For each trigger, the steps at which it fired, and those at which it was armed again.
struct TriggerLog {
  using Steps = std::vector<std::vector<uint64_t>>;
  Steps fired;
  Steps rearmed;
};

/// A sweep's point that is given as a whole.
struct Scenario {
  std::string name;  ///< empty for its number, from 1
  double weight = 1;
  std::vector<Setting> set;
  std::vector<InputFile> inputs;  ///< laid over those of the spec
  std::string source;

  /// An input that is replaced keeps the options that the scenario does not give.
  void lay_inputs_over(std::vector<InputFile>& usual) const;
};

struct SweepAxis {
  std::string name;
  std::string text;                 ///< as typed after --vary KEY=, unless there is a list
  std::vector<std::string> values;  ///< a TOML list, each as typed after --set
  std::string source;
  std::string folder;  ///< where a relative path starts
};

struct SweepFigure {
  std::vector<std::string> plot;  ///< the observables to show; empty for all
  std::string kind;               ///< "curves", "heatmap", or empty for what suits
};

struct SweepSpec {
  std::optional<uint64_t> replicas;
  std::vector<SweepAxis> vary;           ///< in the order written
  std::vector<std::string> mean_fields;  ///< each as typed after --mean-field
  SweepFigure figure;
  std::filesystem::path scenario_file;  ///< if there is one, it replaces `scenarios`
  std::vector<Scenario> scenarios;
  std::vector<double> quantiles;  ///< in per cent
  bool keep_series = false;
  bool pool = false;  ///< one mean field for all points

  [[nodiscard]] bool has_points() const {
    return !vary.empty() || !scenario_file.empty() || !scenarios.empty();
  }
};

/// What a finished run says about itself. It changes no result.
struct RunRecord {
  std::string plugin_version;
  std::string plugin_sha256;  ///< empty in the records of 1.0
  std::string backend;
  std::optional<uint64_t> steps_done;
  std::string state_hash;
  std::string failure;             ///< why the run ended early, if it diverged
  std::vector<std::string> files;  ///< that Tessera wrote into the folder; empty in those of 1.0
  std::map<std::string, std::string> sha256;  ///< of each file read, by absolute path
  TriggerLog triggers;
  std::optional<uint64_t> written_at;  ///< the first step at which Run::write changed a field

  /// As RunSpec's.
  static void for_each_member(auto& record, auto visit) {
    visit("plugin_version", record.plugin_version);
    visit("plugin_sha256", record.plugin_sha256);
    visit("backend", record.backend);
    visit("steps_done", record.steps_done);
    visit("state_hash", record.state_hash);
    visit("failure", record.failure);
    visit("fired", record.triggers.fired);
    visit("rearmed", record.triggers.rearmed);
    visit("written_at", record.written_at);
    visit("files", record.files);
    visit("sha256", record.sha256);
  }
};

/// As a run's `steps`.
inline constexpr uint64_t until_finished = UINT64_MAX;
inline constexpr const char* until_finished_name = "until-finished";

/// A whole number, or until_finished by its name. `name` is for the message.
[[nodiscard]] uint64_t parse_steps(std::string_view text, std::string_view name);

/// Everything that decides a run's results. Where and how fast it runs is not part of it.
struct RunSpec {
  std::string model;  ///< its name, or the path of its model file
  std::string preset;
  std::vector<Setting> parameters;  ///< later ones win, so flags are appended
  std::vector<InputFile> inputs;    ///< of fields; and without a file, how other files are read
  std::optional<uint64_t> steps;    ///< none: the model's own count
  uint64_t seed = 1;
  uint64_t replica = 0;
  std::optional<uint64_t> every;
  std::optional<uint64_t> frames;
  std::optional<uint64_t> average_from;
  std::string slice;            ///< of a volume, for its pictures; as Slice::parse takes it
  std::vector<Change> changes;  ///< by step; those of one step in the order written
  SweepSpec sweep;
  RunRecord record;
  ModelText source;  ///< if there is one, the model is made from it
  std::vector<Trigger> triggers;
  std::vector<std::filesystem::path> change_tables;  ///< see with_change_tables_read
  /// If the equations were edited during the run: its parts before the last edit, as run files.
  std::vector<std::string> earlier;

  /// The one list from which it is read, written and sent: each member with its key in a run file,
  /// in the file's order, and for a count its least value. Three kinds of change share a key.
  static void for_each_member(auto& spec, auto visit) {
    visit("model", spec.model);
    visit("preset", spec.preset);
    visit("steps", spec.steps);
    visit("seed", spec.seed);
    visit("replica", spec.replica);
    visit("every", spec.every, 1);
    visit("frames", spec.frames, 1);
    visit("average_from", spec.average_from);
    visit("model_file", spec.source.file);
    visit("model_text", spec.source.text);
    visit("earlier", spec.earlier);
    visit("slice", spec.slice);
    visit("parameters", spec.parameters);
    visit("inputs", spec.inputs);
    visit("change", spec.change_tables);
    visit("change", spec.changes);
    visit("change", spec.triggers);
    visit("sweep", spec.sweep);
    visit("record", spec.record);
  }

  void set_model(const ModelDescriptor& descriptor);
  /// Replaces any earlier input for the field.
  void set_input(const std::string& field, const std::filesystem::path& file);
};

/// The spec with nothing left to a default, as run.toml stores it: `values` (an instance's, before
/// any change) as its parameters, the step count, the plugin's version and the files' hashes.
[[nodiscard]] RunSpec resolved_spec(RunSpec spec, const ModelDescriptor& model,
                                    const Values& values);

/// Records the file's hash, and for a raster or an image those of the files read along with it.
void record_file(RunRecord& record, const std::filesystem::path& file, bool has_sidecars);

/// A sentence for each way in which `now` differs from the record of an `earlier` run: the files
/// read, or the plugin's version.
[[nodiscard]] std::vector<std::string> differences(const RunRecord& earlier, const RunRecord& now);

/// Whether the text's file is still there, and holds another text.
[[nodiscard]] bool has_changed(const ModelText& source);

/// Points the spec at the recorded files that have moved along with its result folder, or into it.
void find_moved_inputs(RunSpec& spec, const std::filesystem::path& folder);

/// Sixteen hex digits.
[[nodiscard]] std::string format_hash(uint64_t hash);

}  // namespace tessera::host
