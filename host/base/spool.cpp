#include "host/base/spool.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "host/base/atomic_file.hpp"
#include "host/base/error.hpp"

namespace tessera::host {

Spool::~Spool() {
  if (!file_.empty() && !kept_) unlink(file_.c_str());
}

void Spool::append(std::span<const std::byte> bytes) {
  constexpr size_t most_in_memory = size_t{256} << 10;
  if (latest_.size() + bytes.size() > most_in_memory && !purpose_.empty()) store_latest();
  latest_.insert(latest_.end(), bytes.begin(), bytes.end());
}

void Spool::read(uint64_t offset, std::span<std::byte> bytes) const {
  if (offset < stored_) {
    const auto part = bytes.first(std::min<uint64_t>(bytes.size(), stored_ - offset));
    if (!read_all(FileHandle(open(file_.c_str(), O_RDONLY | O_CLOEXEC)), part, offset)) fail();
    bytes = bytes.subspan(part.size());
    offset += part.size();
  }
  if (!bytes.empty()) std::copy_n(&latest_[offset - stored_], bytes.size(), bytes.begin());
}

void Spool::keep_as(const std::filesystem::path& path) {
  store_latest();
  if (!sync_to_disk(file_) || rename(file_.c_str(), path.c_str()) != 0) fail();
  file_ = path;
  kept_ = true;
}

void Spool::store_latest() {
  const int if_new = file_.empty() ? O_CREAT | O_TRUNC : 0;
  if (file_.empty()) file_ = temporary_path_for(purpose_);
  const FileHandle file(open(file_.c_str(), O_WRONLY | O_CLOEXEC | if_new, 0666));
  if (!file || !write_all(file, latest_, stored_)) fail();
  stored_ += latest_.size();
  latest_.clear();
}

void Spool::fail() const { throw failure(cannot_write(purpose_, std::strerror(errno))); }

}  // namespace tessera::host
