#include "host/formats/text/byte_reader.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>

namespace tessera::host {
namespace {

constexpr std::size_t largest_read = std::size_t{1} << 20;

gzFile open_unpacking(const std::filesystem::path& path) {
  readable_file_size(path);
  gzFile file = gzopen(path.c_str(), "rbe");
  if (file == nullptr) throw bad_file(path, std::strerror(errno));
  gzbuffer(file, 1 << 16);
  return file;
}

}  // namespace

Error bad_file(const std::filesystem::path& path, std::string_view cause) {
  return bad_input(fmt::format("{}: {}", path.string(), cause));
}

Error bad_line(const std::filesystem::path& path, std::uint64_t line, std::string_view cause) {
  return bad_input(fmt::format("{}, line {}: {}", path.string(), line, cause));
}

std::uint64_t readable_file_size(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
    throw bad_file(path, errno == ENOENT ? "no such file" : std::strerror(errno));
  }
  if (S_ISDIR(status.st_mode)) throw bad_file(path, "this is a folder, not a file");
  if (!S_ISREG(status.st_mode)) {
    throw bad_file(path, "this is a pipe or a device; save its content to a file first");
  }
  return static_cast<std::uint64_t>(status.st_size);
}

ByteReader::ByteReader(std::filesystem::path path, std::uint64_t limit)
    : path_(std::move(path)), limit_(limit), file_(open_unpacking(path_), gzclose) {
  check_limit(readable_file_size(path_));
}

void ByteReader::check_limit(std::uint64_t size) const {
  if (size <= limit_) return;
  const bool large = limit_ >= std::uint64_t{1} << 30;
  throw bad_file(path_, fmt::format("the content is larger than {:g} {}, the limit for such a file",
                                    static_cast<double>(limit_) / (large ? 0x1p30 : 0x1p20),
                                    large ? "GiB" : "MiB"));
}

std::size_t ByteReader::append_to(std::string& bytes, std::size_t count) {
  std::size_t appended = 0;
  while (appended < count) {
    const std::size_t wanted = std::min(count - appended, largest_read);
    const std::size_t old_size = bytes.size();
    bytes.resize(old_size + wanted);
    const int result = gzread(file_.get(), bytes.data() + old_size, static_cast<unsigned>(wanted));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw bad_file(path_, std::strerror(errno));
    if (status == Z_BUF_ERROR) throw bad_file(path_, "the gzip data is cut off");
    if (result < 0) throw bad_file(path_, "the gzip data is damaged");
    const auto got = static_cast<std::size_t>(result);
    bytes.resize(old_size + got);
    appended += got;
    total_ += got;
    check_limit(total_);
    if (got < wanted) break;
  }
  return appended;
}

std::string read_head(const std::filesystem::path& path, std::size_t count) {
  std::string bytes;
  ByteReader(path, std::numeric_limits<std::uint64_t>::max()).append_to(bytes, count);
  return bytes;
}

std::string read_bytes(const std::filesystem::path& path, std::uint64_t limit) {
  ByteReader reader(path, limit);
  std::string bytes;
  bytes.reserve(readable_file_size(path) + largest_read);
  reader.append_to(bytes, std::numeric_limits<std::size_t>::max());
  return bytes;
}

std::uint64_t most_unpacked_bytes(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(open_unpacking(path), gzclose);
  return readable_file_size(path) * (gzdirect(file.get()) != 0 ? 1 : best_deflate_ratio);
}

}  // namespace tessera::host
