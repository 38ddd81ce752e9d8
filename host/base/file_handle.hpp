#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace tessera::host {

/// Owns a file descriptor.
class FileHandle {
 public:
  FileHandle() = default;
  explicit FileHandle(int descriptor) : descriptor_(descriptor) {}
  FileHandle(FileHandle&& other) noexcept : descriptor_(other.release()) {}
  FileHandle& operator=(FileHandle&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileHandle() { close(); }

  [[nodiscard]] int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }
  int release() { return std::exchange(descriptor_, -1); }
  void close() {
    if (descriptor_ >= 0) ::close(release());
  }

 private:
  int descriptor_ = -1;
};

/// Calls `move(rest)`, which acts as read() or write() does, until no byte is left. False if it
/// fails first, with errno set, or comes to an end, with errno 0.
template <typename Byte, typename Move>
[[nodiscard]] bool move_all(std::span<Byte> bytes, Move move) {
  while (!bytes.empty()) {
    errno = 0;
    const ssize_t moved = move(bytes);
    if (moved > 0) {
      bytes = bytes.subspan(moved);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

[[nodiscard]] inline bool write_all(const FileHandle& file, std::span<const std::byte> bytes,
                                    std::optional<uint64_t> offset = std::nullopt) {
  return move_all(bytes, [&](std::span<const std::byte> rest) {
    if (!offset) return write(file.get(), rest.data(), rest.size());
    return pwrite(file.get(), rest.data(), rest.size(), *offset + bytes.size() - rest.size());
  });
}

[[nodiscard]] inline bool read_all(const FileHandle& file, std::span<std::byte> bytes,
                                   uint64_t offset) {
  return move_all(bytes, [&](std::span<std::byte> rest) {
    return pread(file.get(), rest.data(), rest.size(), offset + bytes.size() - rest.size());
  });
}

}  // namespace tessera::host
