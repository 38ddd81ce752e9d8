#include "host/formats/graphs/node_ids.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "host/base/error.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

std::string_view magnitude_of(std::string_view id) {
  return id.substr(std::min(id.find_first_not_of("-0"), id.size()));
}

// Of any length. 007 and 7 are different ids, so their text breaks the tie.
bool is_smaller_integer(std::string_view a, std::string_view b) {
  const bool negative = a.starts_with('-');
  if (negative != b.starts_with('-')) return negative;
  const std::string_view x = magnitude_of(negative ? b : a);
  const std::string_view y = magnitude_of(negative ? a : b);
  return std::tuple(x.size(), x, a) < std::tuple(y.size(), y, b);
}

// Rises with the id, and settles most comparisons without a look at the text.
std::uint64_t sort_key(std::string_view id, bool numeric) {
  if (numeric) return id.starts_with('-') ? 0 : parse_count(id).value_or(~std::uint64_t{0});
  std::uint64_t key = 0;
  for (std::size_t i = 0; i < 8; ++i) {
    key = key << 8 | (i < id.size() ? static_cast<unsigned char>(id[i]) : 0);
  }
  return key;
}

}  // namespace

bool is_integer_id(std::string_view id) {
  if (id.starts_with('-')) id.remove_prefix(1);
  return !id.empty() && std::all_of(id.begin(), id.end(), is_digit);
}

std::optional<std::string> integer_behind(std::string_view id) {
  if (is_plain_integer(id)) return std::string(id);
  const auto number =
      id.find_first_of(".+", 1) != std::string_view::npos ? parse_number(id) : std::nullopt;
  if (!number || !(std::abs(*number) < 1e15) || *number != std::floor(*number)) return std::nullopt;
  return std::to_string(static_cast<std::int64_t>(*number));
}

std::uint32_t NodeIds::index_of(std::string_view id) {
  const auto number = id.starts_with('0') ? std::nullopt : parse_count(id);
  const std::uint64_t dense_enough = 8 * std::uint64_t{size()} + 65536;
  if (!number || *number >= dense_enough) return look_up(id);
  if (*number >= index_of_number_.size())
    index_of_number_.resize(std::bit_ceil(*number + 1), no_index);
  std::uint32_t& index = index_of_number_[*number];
  if (index == no_index) index = look_up(id);
  return index;
}

std::uint32_t NodeIds::look_up(std::string_view id) {
  if (table_.size() <= 2 * std::size_t{size()}) grow_table();
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(id));
  const std::size_t mask = table_.size() - 1;
  std::size_t place = hash & mask;
  for (; table_[place].index != no_index; place = (place + 1) & mask) {
    const Slot& slot = table_[place];
    if (slot.hash == hash && (*this)[slot.index] == id) return slot.index;
  }
  if (size() == most_nodes) throw bad_input("a graph must have fewer than 2^32 nodes");
  table_[place] = {hash, size()};
  starts_.push_back(text_.append(id).size());
  return table_[place].index;
}

void NodeIds::grow_table() {
  std::vector<Slot> larger(std::max<std::size_t>(2 * table_.size(), 64));
  const std::size_t mask = larger.size() - 1;
  for (const Slot& slot : table_) {
    if (slot.index == no_index) continue;
    std::size_t place = slot.hash & mask;
    while (larger[place].index != no_index) place = (place + 1) & mask;
    larger[place] = slot;
  }
  table_ = std::move(larger);
}

std::vector<std::uint32_t> NodeIds::sorted_indices() const {
  bool numeric = true;
  for (std::uint32_t i = 0; i < size() && numeric; ++i) numeric = is_integer_id((*this)[i]);
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed(size());
  for (std::uint32_t i = 0; i < size(); ++i) keyed[i] = {sort_key((*this)[i], numeric), i};
  std::sort(keyed.begin(), keyed.end(), [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    const std::string_view x = (*this)[a.second];
    const std::string_view y = (*this)[b.second];
    return numeric ? is_smaller_integer(x, y) : x < y;
  });
  std::vector<std::uint32_t> indices(size());
  for (std::uint32_t i = 0; i < size(); ++i) indices[i] = keyed[i].second;
  return indices;
}

}  // namespace tessera::host
