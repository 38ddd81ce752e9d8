#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "host/base/file_handle.hpp"

namespace tessera::host {

/// Begins the name of a file that is being written.
inline constexpr std::string_view temporary_prefix = ".partial-";
/// Begins the name of a whole file that waits for the rest of its folder.
inline constexpr std::string_view staged_prefix = ".tessera-new-";

[[nodiscard]] std::filesystem::path temporary_path_for(const std::filesystem::path& path);
/// Without the staged prefix, as the user knows the file.
[[nodiscard]] std::filesystem::path shown_path(const std::filesystem::path& path);
[[nodiscard]] std::string cannot_write(const std::filesystem::path& path, std::string_view cause);
/// Of a file, or of a folder's names.
bool sync_to_disk(const std::filesystem::path& path);

/// Hears how many of a file's bytes are on their way, of a `total` that is 0 if it is not known.
using WriteProgress = std::function<void(uint64_t bytes, uint64_t total)>;

/// A file that appears under its name only when it is whole. Until commit() it has a hidden name
/// in the same folder, and the destructor removes it.
/// A folder that cannot be written to is bad input; a write that fails later is a failure.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Buffered.
  void write(std::string_view bytes);

  /// Sets what has been written so far on its way to the disk, so that commit() waits less.
  void start_flushing() const;

  /// Flushes the file to the disk and renames it.
  void commit();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// For a library or program that opens the file itself, in place of write(). The file exists, is
  /// empty and has the extension of path(). Close it before commit().
  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_path_; }

 private:
  void flush();
  void write_through(std::string_view bytes);
  [[noreturn]] void fail();

  std::filesystem::path path_;
  std::filesystem::path temporary_path_;
  std::string buffer_;
  FileHandle handle_;
  bool committed_ = false;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace tessera::host
