#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::host {

inline constexpr std::uint64_t most_nodes = 0xFFFFFFFE;

/// Digits of any length, after an optional minus.
[[nodiscard]] bool is_integer_id(std::string_view id);
/// The integer that an id such as 7.0, 7.000e+00 or R's 1e+05 stands for.
[[nodiscard]] std::optional<std::string> integer_behind(std::string_view id);

/// Numbers ids in the order in which they first appear.
class NodeIds {
 public:
  std::uint32_t index_of(std::string_view id);

  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(starts_.size() - 1);
  }
  [[nodiscard]] std::string_view operator[](std::uint32_t index) const {
    return {text_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }
  [[nodiscard]] std::uint64_t text_bytes() const { return text_.size(); }

  /// The indices by rising id: by value if all ids are integers, otherwise by their bytes.
  [[nodiscard]] std::vector<std::uint32_t> sorted_indices() const;

 private:
  static constexpr std::uint32_t no_index = 0xFFFFFFFF;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t index = no_index;
  };

  std::uint32_t look_up(std::string_view id);
  void grow_table();

  std::string text_;
  std::vector<std::uint64_t> starts_{0};
  std::vector<Slot> table_;  ///< open addressing, at most half full
  /// Most files number their nodes from 0 or 1, and this spares them the hashing.
  std::vector<std::uint32_t> index_of_number_;
};

}  // namespace tessera::host
