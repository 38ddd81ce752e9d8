#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace tessera::host {

/// Bytes that are only ever added to. The latest are in memory, and the rest in a temporary file,
/// which is open only while it is in use: a sweep has hundreds of these at once.
class Spool {
 public:
  /// The file lies beside `purpose`, which messages name. With none, all stays in memory.
  explicit Spool(std::filesystem::path purpose) : purpose_(std::move(purpose)) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  [[nodiscard]] uint64_t size() const { return stored_ + latest_.size(); }
  /// Whether it has outgrown the memory.
  [[nodiscard]] bool has_file() const { return stored_ > 0; }

  void append(std::span<const std::byte> bytes);
  void read(uint64_t offset, std::span<std::byte> bytes) const;
  /// Puts all bytes so far on the disk under this name, where the file then stays and grows.
  void keep_as(const std::filesystem::path& path);

 private:
  void store_latest();
  [[noreturn]] void fail() const;

  std::filesystem::path purpose_;
  std::filesystem::path file_;
  bool kept_ = false;
  uint64_t stored_ = 0;
  std::vector<std::byte> latest_;
};

}  // namespace tessera::host
