#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace tessera::host {

inline constexpr const char* checkpoint_name = "checkpoint.h5";
inline constexpr const char* journal_name = "sweep.journal";
/// Each is followed by the run's id.
inline constexpr const char* series_prefix = ".tessera-series-";
inline constexpr const char* frames_prefix = ".frames-";

/// What Tessera has written into a folder, as the record in its run.toml lists it.
struct Manifest {
  std::set<std::string> files;
  bool is_sweep = false;
  bool has_failed = false;
};

/// Where there is no list, as in a folder of 1.0 or of a run that was killed, the files are told
/// from what that run would have written. Anything else in the folder is the user's.
[[nodiscard]] Manifest read_manifest(const std::filesystem::path& folder);

}  // namespace tessera::host
