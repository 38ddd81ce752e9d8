// Open files and folders that clean up after themselves.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace tessera::equations {

/// Every call on one that could not be opened fails harmlessly.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  /// As much as can be read.
  [[nodiscard]] std::string read_all() const;
  [[nodiscard]] bool write_all(std::string_view bytes) const;

 private:
  int number_ = -1;
};

/// A new folder that only the user can enter. It is removed with all that it holds.
class WorkFolder {
 public:
  static constexpr const char* kPrefix = "tessera-work-";

  explicit WorkFolder(const std::filesystem::path& parent);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void write(const char* name, std::string_view bytes) const;
  /// Empty if there is no such file.
  [[nodiscard]] std::string read(const char* name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace tessera::equations
