// A TOML document whose values know their places, and refuse to be of the wrong type.
#pragma once

#include <toml++/toml.h>

#include <map>
#include <optional>

#include "source.hpp"

namespace tessera::equations {

class Document;

/// A key and its value, or an item of an array.
class Entry {
 public:
  Entry(const Document& document, std::string key, Place key_place, const toml::node& node)
      : document_(&document), key_(std::move(key)), key_place_(key_place), node_(&node) {}

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] Place key_place() const { return key_place_; }
  [[nodiscard]] Place place() const;
  [[nodiscard]] const toml::node& node() const { return *node_; }

  [[nodiscard]] std::string string() const;
  [[nodiscard]] Snippet snippet() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer(std::int64_t low, std::int64_t high) const;
  [[nodiscard]] bool truth() const;
  /// The string's place among `words`. Case does not count, and _ and - are the same.
  [[nodiscard]] int choice(const std::vector<std::string>& words) const;
  /// Of an array.
  [[nodiscard]] std::vector<Entry> items() const;
  /// Of a table, in the order written.
  [[nodiscard]] std::vector<Entry> entries() const;
  [[nodiscard]] std::optional<Entry> find(std::string_view key) const;
  /// `if_number` is added to the message for an unknown key that holds one.
  void allow_keys(const std::vector<std::string>& keys, std::string_view if_number = "") const;

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    source().refuse(place(), parts...);
  }

 private:
  [[nodiscard]] const Source& source() const;
  [[nodiscard]] const toml::table& table() const;

  const Document* document_;
  std::string key_;
  Place key_place_;
  const toml::node* node_;
};

class Document {
 public:
  explicit Document(const Source& source);
  [[nodiscard]] Entry root() const { return {*this, "", 0, root_}; }

 private:
  friend class Entry;

  void mask_bare_words();
  [[nodiscard]] Place place_of(const toml::source_position& position) const;

  const Source& source_;
  /// TOML has no bare key such as α. Here each is an ASCII word of as many bytes.
  std::string masked_;
  std::map<std::string, std::string, std::less<>> unmasked_;
  std::vector<Place> letters_;      ///< where each letter of `masked_` begins
  std::vector<std::size_t> lines_;  ///< each line's first letter
  toml::table root_;
};

}  // namespace tessera::equations
