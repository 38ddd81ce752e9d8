#include "compiled/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "tessera/error.hpp"

namespace tessera::equations {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string Descriptor::read_all() const {
  std::string bytes;
  char piece[1 << 16];
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(number_, piece, sizeof piece))) > 0;)
    bytes.append(piece, count);
  return bytes;
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(number_, bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

WorkFolder::WorkFolder(const std::filesystem::path& parent) {
  std::string name = std::filesystem::absolute(parent) / text(kPrefix, "XXXXXX");
  if (mkdtemp(name.data()) == nullptr)
    throw failed("no folder can be made in ", parent.string(), ": ", std::strerror(errno));
  path_ = name;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void WorkFolder::write(const char* name, std::string_view bytes) const {
  const Descriptor file(open((path_ / name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (file.get() < 0 || !file.write_all(bytes))
    throw failed("nothing can be written in ", path_.string(), ": ", std::strerror(errno));
}

std::string WorkFolder::read(const char* name) const {
  return Descriptor(open((path_ / name).c_str(), O_RDONLY | O_CLOEXEC)).read_all();
}

}  // namespace tessera::equations
