#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/base/atomic_file.hpp"
#include "host/base/file_handle.hpp"
#include "host/catalog/spec/run_spec.hpp"
#include "host/results/manifest.hpp"

namespace tessera::host {

/// The folder of --out, made and locked for this process. New files are staged under hidden names
/// and published together, so the earlier results stay whole until the new ones are. It removes
/// only files that its manifest lists, and never replaces or removes an input.
///
/// A folder that cannot be written to or that another run is writing to is bad input. Folders that
/// it made are removed again if they stay empty.
class OutputFolder {
 public:
  enum class Claim {
    empty,    ///< it must hold no results
    go_on,    ///< Tessera's own files may be replaced
    replace,  ///< so may any other of a result's name: --force
  };

  OutputFolder(std::filesystem::path path, Claim claim);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  /// Refuses a folder that holds results.
  void require_empty() const;
  /// The checkpoint or journal of a run that set out to replace the results, and did not end.
  [[nodiscard]] std::optional<std::filesystem::path> unfinished(const std::string& name) const;

  enum class Start {
    anew,        ///< with a run that has nothing to do with any results here
    in_place,    ///< from the folder's checkpoint or journal
    unfinished,  ///< from the unfinished one
  };
  /// Comes before the calls below. `record` names the inputs.
  void begin(Start start, const RunRecord& record);
  /// Whether the folder holds another run's results, which publish() will replace.
  [[nodiscard]] bool is_replacing() const { return replacing_; }

  /// Refuses if the folder holds something of this name that may not or cannot be replaced.
  void require_free(const std::string& name) const;
  /// Where to write a result.
  [[nodiscard]] std::filesystem::path stage(const std::string& name) const;
  /// Where to keep the checkpoint or journal, which outlives a failure: in its place, or staged if
  /// the folder is being replaced.
  [[nodiscard]] std::filesystem::path progress_file(const std::string& name);

  /// For a front end: hears how far a large file has got. `total` is 0 where it is not known.
  using WritingWatch = std::function<void(std::string_view name, uint64_t bytes, uint64_t total)>;
  void watch_writing(WritingWatch watch) { writing_watch_ = std::move(watch); }
  /// Passes on the progress of the file of this name.
  [[nodiscard]] WriteProgress progress_of(const std::string& name) const {
    return writing_watch_ ? std::bind_front(writing_watch_, name) : WriteProgress();
  }

  /// Adds run.toml, puts the staged files in place, and removes the earlier results that are left.
  /// If the process dies meanwhile, the next one to claim the folder does the rest.
  void publish(RunSpec spec, const ModelDescriptor& model);
  /// The same for a run that has failed, but into a new subfolder if it would replace good results.
  /// Gives the folder.
  std::filesystem::path publish_failure(const RunSpec& spec, const ModelDescriptor& model);
  /// The hidden series and frames that checkpoints on the way rely on: one run's, or all.
  void remove_checkpoints_files(const std::string& run_id = {}) const;
  /// Drops all that is staged.
  void withdraw() const;

 private:
  void lock();
  void release();
  void complete_publication();
  [[nodiscard]] std::filesystem::path staged_path(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names_after(std::string_view prefix) const;
  [[nodiscard]] bool is_input(const std::string& name) const;
  void remove_all_after(std::string_view prefix) const;
  void remove_leftovers() const;

  std::filesystem::path path_;
  Claim claim_;
  std::vector<std::filesystem::path> made_;  ///< innermost first
  FileHandle lock_;
  Manifest manifest_;
  std::vector<std::filesystem::path> inputs_;
  bool replacing_ = false;
  std::string progress_name_;
  WritingWatch writing_watch_;
};

}  // namespace tessera::host
