#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "host/base/timing.hpp"
#include "host/catalog/discovery/catalog.hpp"

namespace tessera::ui {

/// Follows the plugin folders from one look to the next, and probes only what has changed.
class PluginWatch {
 public:
  explicit PluginWatch(std::vector<std::filesystem::path> folders);

  /// A file outside the folders, which wins over those in them.
  void add_file(const std::filesystem::path& file);
  /// None if nothing has changed. A file is read only once it has stopped changing.
  [[nodiscard]] std::optional<host::Catalog> look();
  /// The folders are looked at seldom, since a paused window should cost nothing, but an added
  /// file as soon as it changes.
  [[nodiscard]] bool is_due() const;
  /// How long to wait before asking that again.
  [[nodiscard]] std::chrono::milliseconds pause() const { return pause_; }

 private:
  std::vector<std::filesystem::path> folders_;
  std::vector<std::filesystem::path> extra_files_;
  std::vector<std::pair<std::filesystem::path, host::FileStamp>> seen_;
  std::vector<host::PluginFile> probed_;
  std::chrono::milliseconds pause_{50};
  host::Stopwatch since_look_;
  bool first_look_ = true;
  bool unread_ = true;
};

/// Runs a PluginWatch on a thread of its own.
class Library {
 public:
  /// `wake` is called whenever there is a new catalog.
  Library(std::vector<std::filesystem::path> folders, std::function<void()> wake);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  [[nodiscard]] std::optional<host::Catalog> take_catalog();
  void add_file(const std::filesystem::path& file);

 private:
  void keep_watching();

  PluginWatch watch_;
  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable closing_;
  bool closed_ = false;
  std::vector<std::filesystem::path> added_;
  std::optional<host::Catalog> fresh_;
  std::thread thread_;
};

}  // namespace tessera::ui
