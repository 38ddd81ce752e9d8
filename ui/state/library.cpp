#include "ui/state/library.hpp"
#include "host/front/location.hpp"

#include <algorithm>
#include <utility>

namespace tessera::ui {

PluginWatch::PluginWatch(std::vector<std::filesystem::path> folders)
    : folders_(std::move(folders)) {}

void PluginWatch::add_file(const std::filesystem::path& file) {
  std::erase(extra_files_, file);
  extra_files_.insert(extra_files_.begin(), file);
  unread_ = true;
}

std::optional<host::Catalog> PluginWatch::look() {
  std::vector<std::filesystem::path> files = extra_files_;
  for (const std::filesystem::path& file : host::plugin_files_in(folders_)) {
    if (std::find(files.begin(), files.end(), file) == files.end()) files.push_back(file);
  }
  decltype(seen_) stamps;
  for (const std::filesystem::path& file : files) {
    if (const host::FileStamp stamp = host::stamp_of(file); stamp != host::FileStamp{}) {
      stamps.emplace_back(file, stamp);
    }
  }
  const bool changing = std::exchange(seen_, stamps) != stamps && !first_look_;
  first_look_ = false;
  unread_ |= changing;
  if (changing || !std::exchange(unread_, false)) return std::nullopt;

  const auto find_probed = [this](const auto& seen) {
    return std::find_if(probed_.rbegin(), probed_.rend(),
                        [&](const host::PluginFile& file) { return file.path == seen.first; });
  };
  std::vector<std::filesystem::path> changed;
  for (const auto& seen : seen_) {
    const auto known = find_probed(seen);
    if (known == probed_.rend() || known->stamp != seen.second) changed.push_back(seen.first);
  }
  for (host::PluginFile& file : host::probe_plugins(changed, host::own_installation())) {
    probed_.push_back(std::move(file));
  }
  std::vector<host::PluginFile> present;
  present.reserve(seen_.size());
  for (const auto& seen : seen_) present.push_back(*find_probed(seen));
  probed_ = std::move(present);
  return host::make_catalog(folders_, probed_);
}

Library::Library(std::vector<std::filesystem::path> folders, std::function<void()> wake)
    : watch_(std::move(folders)), wake_(std::move(wake)), thread_([this] { keep_watching(); }) {}

Library::~Library() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  closing_.notify_all();
  thread_.join();
}

std::optional<host::Catalog> Library::take_catalog() {
  const std::lock_guard lock(mutex_);
  return std::exchange(fresh_, std::nullopt);
}

void Library::add_file(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  added_.push_back(file);
}

void Library::keep_watching() {
  constexpr std::chrono::milliseconds interval{400};
  std::unique_lock lock(mutex_);
  do {
    for (const auto& file : std::exchange(added_, {})) watch_.add_file(file);
    lock.unlock();
    std::optional<host::Catalog> catalog;
    try {
      catalog = watch_.look();
    } catch (const std::exception& error) {
      catalog =
          host::Catalog{.failures = {{.path = "the plugin folders", .failure = error.what()}}};
    }
    lock.lock();
    if (catalog) {
      fresh_ = std::move(catalog);
      wake_();
    }
  } while (!closing_.wait_for(lock, interval, [this] { return closed_; }));
}

}  // namespace tessera::ui
