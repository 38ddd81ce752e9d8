#include "host/base/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <utility>

#include "host/base/error.hpp"

namespace tessera::host {
namespace {

constexpr std::size_t write_buffer_bytes = std::size_t{1} << 16;

}  // namespace

std::filesystem::path shown_path(const std::filesystem::path& path) {
  const std::string name = path.filename();
  if (!name.starts_with(staged_prefix)) return path;
  return path.parent_path() / name.substr(staged_prefix.size());
}

std::string cannot_write(const std::filesystem::path& path, std::string_view cause) {
  return fmt::format("cannot write {}: {}", shown_path(path).string(), cause);
}

std::filesystem::path temporary_path_for(const std::filesystem::path& path) {
  static std::atomic<unsigned> serial{0};
  return path.parent_path() /
         fmt::format("{}{}-{}{}", temporary_prefix, getpid(), serial++, path.extension().string());
}

// A library may have replaced the file, so it is opened anew. Some file systems cannot sync.
bool sync_to_disk(const std::filesystem::path& path) {
  const FileHandle handle(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return handle && (fsync(handle.get()) == 0 || errno == EINVAL);
}

AtomicFile::AtomicFile(std::filesystem::path path) : path_(std::move(path)) {
  struct stat status {};
  if (stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    throw bad_input(cannot_write(path_, "a folder, a pipe or a device has that name"));
  }
  do {
    temporary_path_ = temporary_path_for(path_);
    handle_ =
        FileHandle(open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  } while (!handle_ && errno == EEXIST);
  if (handle_) return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EIO || errno == EMFILE) fail();
  throw bad_input(
      cannot_write(path_, errno == ENOENT ? "its folder does not exist" : std::strerror(errno)));
}

AtomicFile::~AtomicFile() {
  if (!committed_) unlink(temporary_path_.c_str());
}

void AtomicFile::fail() {
  const std::string message = cannot_write(path_, std::strerror(errno));
  handle_.close();  // so that a later commit() fails too, and publishes no file with a gap
  throw failure(message);
}

void AtomicFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > write_buffer_bytes) flush();
  if (bytes.size() > write_buffer_bytes) {
    write_through(bytes);
  } else {
    buffer_ += bytes;
  }
}

void AtomicFile::flush() {
  write_through(buffer_);
  buffer_.clear();
}

void AtomicFile::write_through(std::string_view bytes) {
  if (!write_all(handle_, std::as_bytes(std::span(bytes)))) fail();
}

void AtomicFile::start_flushing() const {
  sync_file_range(handle_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);  // commit() reports any failure
}

void AtomicFile::commit() {
  flush();
  if (close(handle_.release()) != 0 || !sync_to_disk(temporary_path_) ||
      rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    fail();
  }
  committed_ = true;
  sync_to_disk(path_.parent_path() / ".");
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace tessera::host
