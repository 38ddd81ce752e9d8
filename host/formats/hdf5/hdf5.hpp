#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tessera/abi/base.h"

// The little of HDF5 that results need. Errors are thrown with the file's name, and HDF5 itself
// prints nothing. Threads may use different objects at once.

namespace tessera::host::hdf5 {

using Shape = std::vector<uint64_t>;

/// Owns any HDF5 identifier.
class Handle {
 public:
  explicit Handle(int64_t id = -1) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  [[nodiscard]] int64_t id() const { return id_; }
  int64_t release() { return std::exchange(id_, -1); }

 private:
  int64_t id_;
};

/// What files and datasets share.
class Object {
 public:
  void set_attribute(const std::string& name, const std::string& text);
  void set_attribute(const std::string& name, uint64_t number);
  void set_attribute(const std::string& name, const std::vector<double>& numbers);
  [[nodiscard]] std::optional<std::string> text_attribute(const std::string& name) const;
  [[nodiscard]] std::optional<uint64_t> integer_attribute(const std::string& name) const;
  /// Empty if there is no such attribute.
  [[nodiscard]] std::vector<double> real_attribute(const std::string& name) const;

 protected:
  /// The file as the user knows it. Trouble in reading is bad input; in writing, a failure.
  struct Context {
    std::string file_name;
    bool writing = false;
  };

  Object(Handle handle, Context context)
      : handle_(std::move(handle)), context_(std::move(context)) {}
  /// Passes on the result of an HDF5 call, unless it is negative.
  static int64_t checked(int64_t result, const Context& context);
  int64_t check(int64_t result) const { return checked(result, context_); }
  [[nodiscard]] Handle space_of(const Shape& shape) const;

  Handle handle_;
  Context context_;

 private:
  void write_attribute(const std::string& name, int64_t type, const Shape& shape, const void* data);
  [[nodiscard]] std::optional<Handle> open_attribute(const std::string& name) const;
};

class Dataset : public Object {
 public:
  [[nodiscard]] Shape shape() const;
  /// Sets the length of the first axis.
  void resize(uint64_t length);
  /// `element` is the type in memory; HDF5 converts.
  void write(const Shape& start, const Shape& count, tessera_element element, const void* data);
  /// A whole chunk as the file is to hold it, even where it juts out of the dataset.
  void write_chunk(const Shape& start, std::span<const std::byte> stored);
  void read(const Shape& start, const Shape& count, tessera_element element, void* data) const;
  /// Adds `length` entries along the first axis.
  void append(uint64_t length, tessera_element element, const void* data);
  /// Writes out what is cached. Unlike the destructor, it throws if the disk is full.
  void close();

 private:
  friend class File;
  using Object::Object;
  [[nodiscard]] Handle selection(const Shape& start, const Shape& count) const;
};

struct Storage {
  Shape chunk;              ///< one length for each axis
  bool compressed = false;  ///< deflate, at its fastest level
  bool checksummed = false;
};

/// Checksums on its own structures need HDF5 1.10 to read the file.
enum class Metadata { plain, checksummed };

class File : public Object {
 public:
  /// `shown_as` is the name for messages, where `path` is a temporary one.
  [[nodiscard]] static File create(const std::filesystem::path& path,
                                   const std::filesystem::path& shown_as,
                                   Metadata metadata = Metadata::plain);
  [[nodiscard]] static File open(const std::filesystem::path& path);

  /// Its first axis can grow. Groups in the name ("observables/sizes") are made as needed.
  Dataset create_dataset(const std::string& name, tessera_element element, const Shape& shape,
                         const Storage& storage);
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] Dataset dataset(const std::string& name) const;
  /// The datasets at the top level.
  [[nodiscard]] std::vector<std::string> dataset_names() const;

  /// Writes everything out, and throws if the disk is full. Close the datasets first.
  void close();

 private:
  using Object::Object;
};

/// What write_chunk takes if the storage is compressed. Any number of threads may call it at once.
[[nodiscard]] std::vector<std::byte> compressed_chunk(std::span<const std::byte> values);

/// Whether the file begins as HDF5 does.
[[nodiscard]] bool is_hdf5(const std::filesystem::path& path);

}  // namespace tessera::host::hdf5
