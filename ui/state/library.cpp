#include "ui/state/library.hpp"

#include <algorithm>
#include <utility>

#include "host/front/location.hpp"

namespace tessera::ui {
namespace {

constexpr double seconds_between_looks = 1;
constexpr std::chrono::milliseconds idle_pause{50};
// An editor saves at once, while a linker may write with pauses.
constexpr std::chrono::milliseconds model_file_pause{10};
constexpr std::chrono::milliseconds plugin_pause{400};

}  // namespace

PluginWatch::PluginWatch(std::vector<std::filesystem::path> folders)
    : folders_(std::move(folders)) {}

void PluginWatch::add_file(const std::filesystem::path& file) {
  std::erase(extra_files_, file);
  extra_files_.insert(extra_files_.begin(), file);
  unread_ = true;
}

bool PluginWatch::is_due() const {
  const auto has_changed = [this](const std::filesystem::path& file) {
    const auto seen = std::ranges::find(seen_, file, &decltype(seen_)::value_type::first);
    return host::stamp_of(file) != (seen == seen_.end() ? host::FileStamp{} : seen->second);
  };
  return unread_ || since_look_.seconds() > seconds_between_looks ||
         std::ranges::any_of(extra_files_, has_changed);
}

std::optional<host::Catalog> PluginWatch::look() {
  since_look_ = {};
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
  const bool plugin_is_changing = std::ranges::any_of(stamps, [this](const auto& now) {
    return !host::may_be_model_file(now.first) && std::ranges::find(seen_, now) == seen_.end();
  });
  const bool changing = std::exchange(seen_, stamps) != stamps && !first_look_;
  first_look_ = false;
  unread_ |= changing;
  pause_ = !changing ? idle_pause : plugin_is_changing ? plugin_pause : model_file_pause;
  if (changing || !std::exchange(unread_, false)) return std::nullopt;

  files.clear();
  for (const auto& seen : seen_) files.push_back(seen.first);
  const auto recall = [this](const std::filesystem::path& file) -> std::optional<host::PluginFile> {
    const auto known = std::ranges::find(probed_, file, &host::PluginFile::path);
    if (known == probed_.end() || known->stamp != host::stamp_of(file)) return std::nullopt;
    return *known;
  };
  probed_ = host::probe_unknown(files, recall, host::own_installation());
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
  std::unique_lock lock(mutex_);
  do {
    for (const auto& file : std::exchange(added_, {})) watch_.add_file(file);
    lock.unlock();
    std::optional<host::Catalog> catalog;
    try {
      if (watch_.is_due()) catalog = watch_.look();
    } catch (const std::exception& error) {
      catalog =
          host::Catalog{.failures = {{.path = "the plugin folders", .failure = error.what()}}};
    }
    lock.lock();
    if (catalog) {
      fresh_ = std::move(catalog);
      wake_();
    }
  } while (!closing_.wait_for(lock, watch_.pause(), [this] { return closed_; }));
}

}  // namespace tessera::ui
