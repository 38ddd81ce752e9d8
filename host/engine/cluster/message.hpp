#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "host/base/error.hpp"

namespace tessera::host {

using Bytes = std::vector<std::byte>;

/// Packs plain values, strings and vectors. MessageReader takes them out in the same order.
class Message {
 public:
  template <typename... Parts>
  explicit Message(const Parts&... parts) {
    add(parts...);
  }

  template <typename... Parts>
  Message& add(const Parts&... parts) {
    (put(parts), ...);
    return *this;
  }

  [[nodiscard]] const Bytes& bytes() const { return bytes_; }

 private:
  template <typename Part>
  void put(const Part& part) {
    if constexpr (std::is_trivially_copyable_v<Part>) {
      append(std::as_bytes(std::span(&part, 1)));
    } else {
      put(uint64_t{part.size()});
      if constexpr (std::is_trivially_copyable_v<typename Part::value_type>) {
        append(std::as_bytes(std::span(part)));
      } else {
        for (const auto& item : part) put(item);
      }
    }
  }

  void append(std::span<const std::byte> bytes) {
    const size_t before = bytes_.size();
    bytes_.resize(before + bytes.size());
    if (!bytes.empty()) std::memcpy(&bytes_[before], bytes.data(), bytes.size());
  }

  Bytes bytes_;
};

class MessageReader {
 public:
  explicit MessageReader(Bytes bytes) : bytes_(std::move(bytes)) {}

  template <typename... Parts>
  void read(Parts&... parts) {
    (get(parts), ...);
  }

  template <typename Part>
  [[nodiscard]] Part next() {
    Part part{};
    get(part);
    return part;
  }

 private:
  template <typename Part>
  void get(Part& part) {
    if constexpr (std::is_trivially_copyable_v<Part>) {
      take(std::as_writable_bytes(std::span(&part, 1)));
    } else {
      const auto count = next<uint64_t>();
      require(count);
      part.resize(count);
      if constexpr (std::is_trivially_copyable_v<typename Part::value_type>) {
        take(std::as_writable_bytes(std::span(part)));
      } else {
        for (auto& item : part) get(item);
      }
    }
  }

  void require(uint64_t count) const {
    if (count > bytes_.size() - position_) throw failure("a stored or sent record is cut short");
  }

  void take(std::span<std::byte> bytes) {
    require(bytes.size());
    if (!bytes.empty()) std::memcpy(bytes.data(), &bytes_[position_], bytes.size());
    position_ += bytes.size();
  }

  Bytes bytes_;
  size_t position_ = 0;
};

}  // namespace tessera::host
