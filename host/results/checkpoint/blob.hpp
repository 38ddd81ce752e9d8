#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/base/atomic_file.hpp"
#include "host/base/backlog.hpp"
#include "host/formats/hdf5/hdf5.hpp"

// A stream of bytes as a dataset with a CRC-32, passed through a buffer of bounded size.

namespace tessera::host {

class BlobWriter {
 public:
  /// The checksum starts from `salt`, which ties the bytes to what the file says about them.
  BlobWriter(hdf5::File& file, const AtomicFile& target, std::string name, uint32_t salt)
      : file_(file), target_(target), name_(std::move(name)), checksum_(salt) {}

  void write(std::span<const std::byte> bytes);
  void close();

 private:
  void flush();

  hdf5::File& file_;
  const AtomicFile& target_;
  std::string name_;
  uint32_t checksum_;
  std::optional<hdf5::Dataset> dataset_;
  std::vector<std::byte> buffer_;
  uint64_t length_ = 0;
  Backlog backlog_;
};

class BlobReader {
 public:
  BlobReader(const hdf5::File& file, const std::string& name);

  /// Reads it all, apart from read().
  [[nodiscard]] bool matches_checksum(uint32_t salt) const;
  [[nodiscard]] uint64_t remaining() const { return size_ - position_; }
  /// No more than remain.
  void read(std::span<std::byte> bytes);

 private:
  void fetch(uint64_t offset, std::vector<std::byte>& buffer) const;

  hdf5::Dataset dataset_;
  uint64_t size_;
  uint64_t position_ = 0;
  std::vector<std::byte> buffer_;
};

[[nodiscard]] uint32_t add_to_checksum(uint32_t checksum, std::span<const std::byte> bytes);

}  // namespace tessera::host
