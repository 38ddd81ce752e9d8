#include "host/results/checkpoint/blob.hpp"

#include <zlib.h>

#include <algorithm>

namespace tessera::host {
namespace {

constexpr size_t blob_chunk_bytes = size_t{1} << 20;

}  // namespace

uint32_t add_to_checksum(uint32_t checksum, std::span<const std::byte> bytes) {
  if (bytes.empty()) return checksum;
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void BlobWriter::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const auto part = bytes.first(std::min(bytes.size(), blob_chunk_bytes - buffer_.size()));
    buffer_.insert(buffer_.end(), part.begin(), part.end());
    bytes = bytes.subspan(part.size());
    if (buffer_.size() == blob_chunk_bytes) flush();
  }
}

void BlobWriter::flush() {
  if (!dataset_) {  // made only now, so that a short blob gets a short chunk
    dataset_ = file_.create_dataset(name_, TESSERA_ELEMENT_U8, {0},
                                    {{std::max<uint64_t>(1, buffer_.size())}});
  }
  checksum_ = add_to_checksum(checksum_, buffer_);
  const uint64_t size = buffer_.size();
  const uint64_t start = std::exchange(length_, length_ + size);
  if (start > 0 && size > 0) buffer_.resize(blob_chunk_bytes);
  backlog_.add(
      size, [&dataset = *dataset_, this, start, end = length_, chunk = std::exchange(buffer_, {})] {
        dataset.resize(end);
        if (!chunk.empty()) dataset.write_chunk({start}, chunk);
        target_.start_flushing();
      });
}

void BlobWriter::close() {
  flush();
  backlog_.wait();
  if (!dataset_) return;
  dataset_->set_attribute("crc32", uint64_t{checksum_});
  dataset_->close();
}

BlobReader::BlobReader(const hdf5::File& file, const std::string& name)
    : dataset_(file.dataset(name)), size_(dataset_.shape().size() == 1 ? dataset_.shape()[0] : 0) {}

void BlobReader::fetch(uint64_t offset, std::vector<std::byte>& buffer) const {
  buffer.resize(std::min<uint64_t>(blob_chunk_bytes, size_ - offset));
  dataset_.read({offset}, {buffer.size()}, TESSERA_ELEMENT_U8, buffer.data());
}

bool BlobReader::matches_checksum(uint32_t salt) const {
  std::vector<std::byte> buffer;
  for (uint64_t offset = 0; offset < size_; offset += buffer.size()) {
    fetch(offset, buffer);
    salt = add_to_checksum(salt, buffer);
  }
  return dataset_.integer_attribute("crc32") == salt;
}

void BlobReader::read(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const size_t offset = position_ % blob_chunk_bytes;
    if (offset == 0) fetch(position_, buffer_);
    const size_t count = std::min(bytes.size(), buffer_.size() - offset);
    std::copy_n(&buffer_[offset], count, bytes.begin());
    bytes = bytes.subspan(count);
    position_ += count;
  }
}

}  // namespace tessera::host
