#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/base/error.hpp"

namespace tessera::host {

/// Takes values of the wanted types from one file's TOML. Any other is bad input at its line.
class TomlReader {
 public:
  struct Entry {
    std::string key;
    const toml::node* node;
  };

  explicit TomlReader(const std::filesystem::path& file);

  /// "FILE, line N"
  [[nodiscard]] std::string place(const toml::node& node) const;
  [[nodiscard]] Error wrong(const toml::node& node, const std::string& cause) const;

  /// Gives what `parse` gives, and adds the node's line to its refusal.
  template <typename Parse>
  std::invoke_result_t<Parse> at(const toml::node& node, const Parse& parse) const {
    try {
      return parse();
    } catch (const Error& error) {
      throw wrong(node, error.what());
    }
  }

  /// In the order written, which toml++ does not keep.
  static std::vector<Entry> entries(const toml::table& table);
  /// The hint is for a key that is like none of these.
  void allow_keys(const toml::table& table, const std::vector<std::string>& keys,
                  const std::string& hint = {}) const;
  void require_keys(const toml::table& table, const std::vector<std::string>& keys,
                    const std::string& owner) const;

  /// The value as it would be typed after --set.
  [[nodiscard]] std::string typed(const Entry& entry) const;
  [[nodiscard]] std::string text(const Entry& entry) const;
  [[nodiscard]] std::filesystem::path file(const Entry& entry) const;
  [[nodiscard]] std::vector<std::string> list(const Entry& entry) const;

  // These keys may be absent.
  [[nodiscard]] std::string text(const toml::table& table, const std::string& key) const;
  [[nodiscard]] std::optional<uint64_t> count(const toml::table& table, const std::string& key,
                                              uint64_t minimum = 0) const;
  [[nodiscard]] bool flag(const toml::table& table, const std::string& key) const;
  [[nodiscard]] double number(const toml::table& table, const std::string& key,
                              double absent) const;
  [[nodiscard]] std::vector<std::string> one_or_more(const toml::table& table,
                                                     const std::string& key) const;
  [[nodiscard]] const toml::table& table(const toml::table& parent, const std::string& key) const;
  /// A lone table counts as a list of one.
  [[nodiscard]] std::vector<const toml::table*> tables(const toml::table& parent,
                                                       const std::string& key) const;

 protected:
  std::string name_;
  std::filesystem::path folder_;  ///< where relative paths start
  toml::table no_table_;
};

}  // namespace tessera::host
