#include "host/formats/rasters/gdal/tiff_directory.hpp"

#include <algorithm>

#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {

TiffDirectory::TiffDirectory(const std::filesystem::path& path)
    : path_(path), file_(path, std::ios::binary) {
  const std::string header = bytes_at(0, 4);
  if (image_format(header) != ImageFormat::tiff) throw bad_file(path, "unpack this TIFF first");
  if (header.starts_with("MM")) order_ = ByteOrder::big;
  if (header.find('+') != std::string::npos) word_ = 8;
  go_to(unsigned_from(bytes_at(word_, word_), order_));
}

std::string TiffDirectory::bytes_at(std::uint64_t offset, std::uint64_t count) {
  std::string bytes(count, '\0');
  if (file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
    return bytes;
  throw bad_file(path_, "this TIFF is cut off or damaged");
}

void TiffDirectory::go_to(std::uint64_t offset) {
  const std::uint64_t count_size = word_ == 8 ? 8 : 2;
  const std::uint64_t count = unsigned_from(bytes_at(offset, count_size), order_);
  if (count > UINT16_MAX || !visited_.insert(offset).second)
    throw bad_file(path_, "this TIFF's list of pages is damaged");
  offset_ = offset;
  entries_ = bytes_at(offset + count_size, count * entry_size());
  next_at_ = offset + count_size + entries_.size();
}

bool TiffDirectory::turn_page() {
  constexpr std::uint64_t overview_or_mask = 1 | 4;
  do {
    const std::uint64_t next = unsigned_from(bytes_at(next_at_, word_), order_);
    if (next == 0) return false;
    go_to(next);
  } while ((number(TiffTag::subfile_type, 0) & overview_or_mask) != 0);
  return true;
}

// A tag, a type, a count, and the values or where they are.
std::string_view TiffDirectory::entry_of(TiffTag tag) const {
  for (std::string_view rest = entries_; !rest.empty(); rest.remove_prefix(entry_size())) {
    if (unsigned_from(rest.substr(0, 2), order_) == static_cast<std::uint64_t>(tag))
      return rest.substr(0, entry_size());
  }
  return {};
}

std::vector<std::uint64_t> TiffDirectory::numbers(TiffTag tag, std::uint64_t most) {
  const std::string_view entry = entry_of(tag);
  if (entry.empty()) return {};
  const std::uint64_t type = unsigned_from(entry.substr(2, 2), order_);
  const std::uint64_t size = type == 1 ? 1 : type == 3 || type == 8 ? 2 : type >= 16 ? 8 : 4;
  const std::uint64_t count = unsigned_from(entry.substr(4, word_), order_);
  std::vector<std::uint64_t> values(std::min(count, most));
  std::string bytes(entry.substr(4 + word_));
  if (count > word_ / size) bytes = bytes_at(unsigned_from(bytes, order_), values.size() * size);
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = unsigned_from(std::string_view(bytes).substr(index * size, size), order_);
  return values;
}

std::uint64_t TiffDirectory::number(TiffTag tag, std::uint64_t absent) {
  const std::vector<std::uint64_t> values = numbers(tag, 1);
  return values.empty() ? absent : values.front();
}

}  // namespace tessera::host
