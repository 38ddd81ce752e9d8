#include "compiled/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <vector>

#include "tessera/error.hpp"

namespace tessera::equations {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEntryEnding = ".kernels";

/// FNV-1a, which is the same in every build. It names entries and finds damage, no more.
std::uint64_t digest_of(std::string_view bytes) {
  std::uint64_t digest = 0xCBF29CE484222325;
  for (const char byte : bytes)
    digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return digest;
}

/// An entry is this line, the recipe and the bytes.
std::string heading_of(std::string_view recipe, std::string_view bytes) {
  return text(recipe.size(), " ", bytes.size(), " ", digest_of(bytes), "\n");
}

bool is_the_users_alone(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

fs::path KernelCache::usual_folder() {
  for (const auto& [variable, below] : {std::pair{"TESSERA_CACHE", "kernels"},
                                        {"XDG_CACHE_HOME", "tessera/kernels"},
                                        {"HOME", ".cache/tessera/kernels"}}) {
    const char* const value = std::getenv(variable);
    std::error_code ignored;
    if (value != nullptr && *value != '\0') return fs::absolute(fs::path(value) / below, ignored);
  }
  return {};
}

bool KernelCache::is_private() const {
  struct stat status {};
  return stat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         is_the_users_alone(status);
}

bool KernelCache::prepare() const {
  std::error_code ignored;
  fs::create_directories(folder_.parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);
  return is_private() && access(folder_.c_str(), W_OK) == 0;
}

fs::path KernelCache::file_of(std::string_view recipe) const {
  return folder_ / text(digest_of(recipe), kEntryEnding);
}

std::optional<std::string> KernelCache::find(std::string_view recipe) const {
  if (!is_private()) return std::nullopt;
  const Descriptor file(open(file_of(recipe).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) || !is_the_users_alone(status) ||
      static_cast<std::uintmax_t>(status.st_size) > most_bytes_)
    return std::nullopt;
  const std::string entry = file.read_all();
  const std::size_t recipe_at = entry.find('\n') + 1;
  if (entry.compare(recipe_at, recipe.size(), recipe) != 0) return std::nullopt;
  std::string bytes = entry.substr(recipe_at + recipe.size());
  if (!entry.starts_with(heading_of(recipe, bytes))) return std::nullopt;
  futimens(file.get(), nullptr);
  return bytes;
}

void KernelCache::store(std::string_view recipe, std::string_view bytes) const {
  if (!prepare()) return;
  std::string draft = folder_ / text(WorkFolder::kPrefix, "XXXXXX");
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.write_all(text(heading_of(recipe, bytes), recipe, bytes)) ||
      rename(draft.c_str(), file_of(recipe).c_str()) != 0)
    unlink(draft.c_str());
  trim();
}

void KernelCache::trim() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path file;
  };
  const auto abandoned = fs::file_time_type::clock::now() - std::chrono::hours(1);
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator each(folder_, error), end; each != end; each.increment(error)) {
    const fs::file_time_type used = each->last_write_time(error);
    if (error) continue;
    if (each->path().extension() == kEntryEnding) {
      const std::uintmax_t bytes = each->file_size(error);
      if (!error) entries.push_back({used, bytes, each->path()});
    } else if (used < abandoned &&
               each->path().filename().string().starts_with(WorkFolder::kPrefix)) {
      fs::remove_all(each->path(), error);
    }
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.used > b.used; });
  std::uintmax_t bytes = 0;
  for (const Entry& entry : entries) {
    bytes += entry.bytes;
    if (bytes > most_bytes_) fs::remove(entry.file, error);
  }
}

// Each recipe has a byte of one file to lock, so that no lock files pile up.
Descriptor KernelCache::claim(std::string_view recipe, const std::stop_token& stop) const {
  if (!prepare()) return {};
  Descriptor file(
      open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = static_cast<off_t>(digest_of(recipe) >> 33);
  lock.l_len = 1;
  // The other run may have been suspended.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (fcntl(file.get(), F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES) &&
         !stop.stop_requested() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return file;
}

WorkFolder KernelCache::make_work_folder() const {
  return WorkFolder(prepare() ? folder_ : fs::temp_directory_path());
}

}  // namespace tessera::equations
