#include "host/catalog/spec/toml_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/toml_text.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {

TomlReader::TomlReader(const std::filesystem::path& file)
    : name_(file.string()), folder_(typed_path(name_).parent_path()) {}

std::string TomlReader::place(const toml::node& node) const {
  return fmt::format("{}, line {}", name_, node.source().begin.line);
}

Error TomlReader::wrong(const toml::node& node, const std::string& cause) const {
  return bad_line(name_, node.source().begin.line, cause);
}

std::vector<TomlReader::Entry> TomlReader::entries(const toml::table& table) {
  std::vector<Entry> all;
  for (const auto& [key, node] : table) all.push_back({reveal_bytes(key.str()), &node});
  std::sort(all.begin(), all.end(), [](const Entry& a, const Entry& b) {
    return a.node->source().begin < b.node->source().begin;
  });
  return all;
}

void TomlReader::allow_keys(const toml::table& table, const std::vector<std::string>& keys,
                            const std::string& hint) const {
  for (const Entry& entry : entries(table)) {
    if (std::find(keys.begin(), keys.end(), entry.key) != keys.end()) continue;
    throw wrong(*entry.node,
                fmt::format("unknown key {}; {}{}", excerpt(entry.key), suggest(entry.key, keys),
                            nearest_name(entry.key, keys) ? "" : hint));
  }
}

void TomlReader::require_keys(const toml::table& table, const std::vector<std::string>& keys,
                              const std::string& owner) const {
  for (const std::string& key : keys) {
    if (!table.contains(key)) throw wrong(table, fmt::format("{} needs '{}'", owner, key));
  }
}

std::string TomlReader::typed(const Entry& entry) const {
  if (const auto* value = entry.node->as_string()) return reveal_bytes(value->get());
  if (const auto* value = entry.node->as_integer()) return std::to_string(value->get());
  if (const auto* value = entry.node->as_floating_point()) return format_number(value->get());
  if (const auto* value = entry.node->as_boolean()) return value->get() ? "true" : "false";
  throw wrong(*entry.node, entry.key + " must be a number, true or false, or text in quotes");
}

std::string TomlReader::text(const Entry& entry) const {
  if (!entry.node->is_string()) throw wrong(*entry.node, entry.key + " must be text in quotes");
  return typed(entry);
}

std::string TomlReader::text(const toml::table& table, const std::string& key) const {
  return table.contains(key) ? text({key, table.get(key)}) : "";
}

std::optional<uint64_t> TomlReader::count(const toml::table& table, const std::string& key,
                                          uint64_t minimum) const {
  const toml::node* node = table.get(key);
  if (node == nullptr) return std::nullopt;
  const std::string digits = typed({key, node});
  return at(*node, [&] { return parse_whole_number(digits, key, minimum); });
}

bool TomlReader::flag(const toml::table& table, const std::string& key) const {
  const toml::node* node = table.get(key);
  if (node != nullptr && !node->is_boolean()) throw wrong(*node, key + " must be true or false");
  return node != nullptr && node->as_boolean()->get();
}

std::filesystem::path TomlReader::file(const Entry& entry) const {
  const std::string name = text(entry);
  if (name.empty()) throw wrong(*entry.node, entry.key + " needs a file's name");
  return typed_path(name, folder_);
}

double TomlReader::number(const toml::table& table, const std::string& key, double absent) const {
  const toml::node* node = table.get(key);
  if (node == nullptr) return absent;
  const auto value = parse_number(typed({key, node}));
  if (!value || !std::isfinite(*value)) throw wrong(*node, key + " must be a finite number");
  return *value;
}

const toml::table& TomlReader::table(const toml::table& parent, const std::string& key) const {
  const toml::node* node = parent.get(key);
  if (node == nullptr) return no_table_;
  if (!node->is_table()) throw wrong(*node, key + " must be a table of key = value");
  return *node->as_table();
}

std::vector<const toml::table*> TomlReader::tables(const toml::table& parent,
                                                   const std::string& key) const {
  const toml::node* node = parent.get(key);
  if (node == nullptr) return {};
  if (!node->is_array()) return {&table(parent, key)};
  std::vector<const toml::table*> all;
  for (const toml::node& item : *node->as_array()) {
    if (!item.is_table()) throw wrong(item, "each " + key + " must be a table of key = value");
    all.push_back(item.as_table());
  }
  return all;
}

std::vector<std::string> TomlReader::list(const Entry& entry) const {
  if (!entry.node->is_array()) throw wrong(*entry.node, entry.key + " must be a list");
  std::vector<std::string> all;
  for (const toml::node& item : *entry.node->as_array()) {
    all.push_back(typed({"each value of " + entry.key, &item}));
  }
  return all;
}

std::vector<std::string> TomlReader::one_or_more(const toml::table& table,
                                                 const std::string& key) const {
  if (!table.contains(key)) return {};
  const Entry entry{key, table.get(key)};
  return entry.node->is_array() ? list(entry) : std::vector{text(entry)};
}

}  // namespace tessera::host
