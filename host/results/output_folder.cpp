#include "host/results/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "host/base/atomic_file.hpp"
#include "host/base/error.hpp"
#include "host/base/log.hpp"
#include "host/base/timing.hpp"
#include "host/catalog/spec/run_file.hpp"

namespace tessera::host {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_name = ".tessera-lock";

bool is_still_named(const FileHandle& file, const fs::path& path) {
  struct stat held {};
  struct stat named {};
  return fstat(file.get(), &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

void move_file(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0)
    throw failure(cannot_write(to, std::strerror(errno)));
}

}  // namespace

OutputFolder::OutputFolder(fs::path path, Claim claim) : path_(std::move(path)), claim_(claim) {
  if (path_.empty()) throw bad_input("--out needs a folder's name");
  std::error_code ignored;
  for (auto folder = path_; folder.has_relative_path() && !exists(symlink_status(folder, ignored));
       folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  try {
    lock();
    manifest_ = read_manifest(path_);
    if (exists(staged_path(record_name))) complete_publication();
    remove_leftovers();
    if (claim == Claim::empty) require_empty();
  } catch (...) {
    release();
    throw;
  }
}

OutputFolder::~OutputFolder() { release(); }

// A lock on a file's bytes, which is the kind that NFS shares between machines.
void OutputFolder::lock() {
  constexpr double seconds_for_a_killed_run_to_let_go = 0.5;
  const auto refusal = [&](const std::string& cause) {
    return bad_input(fmt::format("cannot write results to {}: {}", path_.string(), cause));
  };
  std::error_code trouble;
  create_directories(path_, trouble);
  if (trouble) throw refusal(trouble.message());
  for (const Stopwatch watch; watch.seconds() < seconds_for_a_killed_run_to_let_go;) {
    FileHandle file(open((path_ / lock_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file && (errno == ENOSPC || errno == EDQUOT))
      throw failure(refusal(std::strerror(errno)).what());
    if (!file) throw refusal(std::strerror(errno));
    const struct flock whole { .l_type = F_WRLCK };
    // A file system that cannot lock gives another error, and is used all the same.
    const bool busy =
        fcntl(file.get(), F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
    if (!busy && is_still_named(file, path_ / lock_name)) {
      lock_ = std::move(file);
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw bad_input(fmt::format("another run is writing to {}", path_.string()));
}

void OutputFolder::release() {
  if (lock_) {
    remove_leftovers();
    unlink((path_ / lock_name).c_str());
    lock_.close();
  }
  for (const fs::path& folder : made_) rmdir(folder.c_str());
}

void OutputFolder::require_empty() const {
  const std::set<std::string>& files = manifest_.files;
  if (files.empty()) return;
  throw bad_input(fmt::format("{} already holds results ({}); add --force to replace them",
                              path_.string(),
                              files.contains(record_name) ? record_name : *files.begin()));
}

std::optional<fs::path> OutputFolder::unfinished(const std::string& name) const {
  return exists(staged_path(name)) ? std::optional(staged_path(name)) : std::nullopt;
}

void OutputFolder::begin(Start start, const RunRecord& record) {
  for (const auto& entry : record.sha256) inputs_.emplace_back(entry.first);
  replacing_ = start == Start::unfinished || (start == Start::anew && !manifest_.files.empty());
  require_free(record_name);
  if (start == Start::unfinished) return;
  if (start == Start::in_place && (unfinished(checkpoint_name) || unfinished(journal_name))) {
    note(fmt::format("dropped the unfinished run that was to replace {}", path_.string()));
  }
  withdraw();
}

void OutputFolder::require_free(const std::string& name) const {
  const fs::path file = path_ / name;
  std::error_code ignored;
  if (!exists(symlink_status(file, ignored))) return;
  if (exists(file, ignored) && !is_regular_file(file, ignored)) {
    throw bad_input(cannot_write(file, "it is a folder, a pipe or a device"));
  }
  if (is_input(name)) {
    throw bad_input(
        fmt::format("the results would replace the input {}; choose another --out", file.string()));
  }
  if (claim_ == Claim::replace || manifest_.files.contains(name)) return;
  throw bad_input(
      fmt::format("the results would replace {}, which Tessera did not write; move it{}",
                  file.string(), claim_ == Claim::empty ? ", or add --force" : " away"));
}

fs::path OutputFolder::stage(const std::string& name) const {
  require_free(name);
  return staged_path(name);
}

fs::path OutputFolder::progress_file(const std::string& name) {
  require_free(name);
  progress_name_ = name;
  if (replacing_) return staged_path(name);
  manifest_.files.insert(name);
  return path_ / name;
}

void OutputFolder::publish(RunSpec spec, const ModelDescriptor& model) {
  const std::vector<std::string> staged = names_after(staged_prefix);
  std::set<std::string> files(staged.begin(), staged.end());
  for (const std::string& name : files) require_free(name);
  if (!replacing_ && !progress_name_.empty() && exists(path_ / progress_name_))
    files.insert(progress_name_);
  files.insert(record_name);
  spec.record.files.assign(files.begin(), files.end());
  write_run_file(staged_path(record_name), spec, model);
  complete_publication();
}

// The staged run.toml says that all the other staged files are whole. It takes its place last, so
// that all of this can be done again.
void OutputFolder::complete_publication() {
  const RunSpec spec = read_run_file(staged_path(record_name));
  for (const auto& entry : spec.record.sha256) inputs_.emplace_back(entry.first);
  const std::vector<std::string>& files = spec.record.files;
  for (const std::string& name : manifest_.files) {
    if (std::count(files.begin(), files.end(), name) == 0 && !is_input(name))
      unlink((path_ / name).c_str());
  }
  for (const std::string& name : names_after(staged_prefix)) {
    if (name != record_name) move_file(staged_path(name), path_ / name);
  }
  sync_to_disk(path_);
  move_file(staged_path(record_name), path_ / record_name);
  sync_to_disk(path_);
  manifest_ = {
      {files.begin(), files.end()}, spec.sweep.replicas.has_value(), !spec.record.failure.empty()};
  replacing_ = false;
}

fs::path OutputFolder::publish_failure(const RunSpec& spec, const ModelDescriptor& model) {
  if (manifest_.has_failed || (!replacing_ && !manifest_.files.contains(record_name))) {
    publish(spec, model);
    return path_;
  }
  fs::path aside = path_ / "failed";
  for (int number = 2; exists(symlink_status(aside)); ++number)
    aside = path_ / fmt::format("failed-{}", number);
  OutputFolder subfolder(aside, Claim::empty);
  for (const std::string& name : names_after(staged_prefix))
    move_file(staged_path(name), subfolder.stage(name));
  subfolder.publish(spec, model);
  return aside;
}

void OutputFolder::remove_checkpoints_files(const std::string& run_id) const {
  for (const char* prefix : {series_prefix, frames_prefix}) remove_all_after(prefix + run_id);
}

void OutputFolder::withdraw() const { remove_all_after(staged_prefix); }

void OutputFolder::remove_all_after(std::string_view prefix) const {
  for (const std::string& name : names_after(prefix))
    unlink((path_ / (std::string(prefix) + name)).c_str());
}

fs::path OutputFolder::staged_path(const std::string& name) const {
  return path_ / (std::string(staged_prefix) + name);
}

std::vector<std::string> OutputFolder::names_after(std::string_view prefix) const {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path_, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix)) names.push_back(name.substr(prefix.size()));
  }
  return names;
}

bool OutputFolder::is_input(const std::string& name) const {
  return std::any_of(inputs_.begin(), inputs_.end(), [&](const fs::path& input) {
    std::error_code ignored;
    return equivalent(input, path_ / name, ignored);
  });
}

void OutputFolder::remove_leftovers() const {
  remove_all_after(temporary_prefix);
  const std::vector<std::string> staged = names_after(staged_prefix);
  if (std::count(staged.begin(), staged.end(), record_name) > 0) return;
  for (const std::string& name : staged) {
    if (name != checkpoint_name && name != journal_name) unlink(staged_path(name).c_str());
  }
}

}  // namespace tessera::host
