#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/base/file_handle.hpp"
#include "host/base/timing.hpp"
#include "host/results/manifest.hpp"
#include "host/runs/sweep/run_result.hpp"

namespace tessera::host {

/// The results of a sweep's runs, appended as they come, each with its length and checksum. A kill
/// or a full disk can cut only the last one short, and that one is dropped on opening.
class Journal {
 public:
  static constexpr const char* file_name = journal_name;

  /// Takes up the file, or begins it. Unless `replace` is set, it is bad input if it holds good
  /// runs of a sweep with another identity.
  Journal(std::filesystem::path file, const std::string& identity, uint64_t runs, bool replace);

  /// Whether the file is that of this sweep.
  [[nodiscard]] static bool belongs_to(const std::filesystem::path& file,
                                       const std::string& identity);

  /// That which it was begun with.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  /// Whether it was begun just now.
  [[nodiscard]] bool is_new() const { return is_new_; }
  /// A failed run is not done: it is tried again.
  [[nodiscard]] bool is_done(uint64_t run) const { return done_[run]; }
  [[nodiscard]] uint64_t done_count() const;

  void append(const RunResult& result);
  /// Flushes to the disk, which append also does every second or so.
  void sync();
  /// The latest result of a run that has one. Its series can be read while the journal lives.
  [[nodiscard]] RunResult read(uint64_t run) const;

 private:
  explicit Journal(std::filesystem::path file);

  [[nodiscard]] Error refusal(const std::string& cause) const;
  /// Gives where the runs begin, or none if the file ends before that.
  std::optional<uint64_t> read_identity();
  bool take_up(const std::string& identity);
  void begin(const std::string& identity);
  /// The size of the record's contents; none if it is cut short or damaged.
  [[nodiscard]] std::optional<uint64_t> whole_record_at(uint64_t offset) const;
  [[nodiscard]] RunResult result_at(uint64_t offset) const;
  void append_record(const std::function<void(const ByteSink&)>& produce);
  void write_bytes(uint64_t offset, std::span<const std::byte> bytes) const;
  void read_bytes(uint64_t offset, std::span<std::byte> bytes) const;
  void cut_at(uint64_t size);
  [[nodiscard]] Error write_failure() const;

  std::filesystem::path file_;
  FileHandle handle_;
  uint64_t size_ = 0;
  std::string identity_;
  bool is_new_ = false;
  std::vector<uint64_t> offsets_;
  std::vector<bool> done_;
  Stopwatch since_sync_;
};

}  // namespace tessera::host
