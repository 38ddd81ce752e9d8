#include "host/results/output_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>

#include "host/base/atomic_file.hpp"
#include "host/base/error.hpp"

namespace tessera::host {

OutputFolder::OutputFolder(std::filesystem::path path, bool overwrite)
    : path_(std::move(path)), overwrite_(overwrite) {
  if (path_.empty()) throw bad_input("--out needs a folder's name");
  std::error_code ignored;
  for (auto folder = path_; folder.has_relative_path() && !exists(symlink_status(folder, ignored));
       folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  try {
    claim();
  } catch (const Error&) {
    remove_made_folders();
    throw;
  }
}

OutputFolder::~OutputFolder() { remove_made_folders(); }

void OutputFolder::claim() {
  std::error_code trouble;
  create_directories(path_, trouble);
  if (trouble) {
    throw bad_input(
        fmt::format("cannot write results to {}: {}", path_.string(), trouble.message()));
  }
  // A file system that cannot lock gives another error, and is used all the same.
  lock_ = FileHandle(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw bad_input(fmt::format("another run is writing to {}", path_.string()));
  }
  for (const char* name :
       {"run.toml", "series.csv", "series.png", "final.png", "fields.h5", "checkpoint.h5",
        "nodes.csv", "averages.csv", "runs.csv", "summary.csv"}) {
    require_free(name);
  }
  const AtomicFile trial(path_ / "run.toml");
}

void OutputFolder::require_free(const std::string& name) const {
  std::error_code ignored;
  if (is_directory(path_ / name, ignored)) {
    throw bad_input(fmt::format("cannot write {}: it is a folder", (path_ / name).string()));
  }
  if (overwrite_ || !exists(path_ / name, ignored)) return;
  throw bad_input(fmt::format("{} already holds results ({}); add --force to replace them",
                              path_.string(), name));
}

void OutputFolder::remove_abandoned_files() const {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(path_, ignored)) {
    if (entry.path().filename().string().starts_with(".partial-")) remove(entry.path(), ignored);
  }
}

void OutputFolder::remove_made_folders() const {
  for (const std::filesystem::path& folder : made_) rmdir(folder.c_str());
}

}  // namespace tessera::host
