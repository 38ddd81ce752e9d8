// What the names in an edge list's header say of its columns.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tessera::host {

using ColumnNames = std::vector<std::string>;
using ColumnPair = std::pair<std::size_t, std::size_t>;

/// In any letter case.
[[nodiscard]] std::optional<std::size_t> column_called(const ColumnNames& header,
                                                       std::string_view name);

/// Such as person, friend or source.
[[nodiscard]] bool names_a_node(std::string_view name);
[[nodiscard]] bool names_a_time(std::string_view name);
[[nodiscard]] std::optional<std::size_t> weight_column(const ColumnNames& header);

[[nodiscard]] std::optional<ColumnPair> source_and_target(const ColumnNames& header);
/// Those, or else a pair such as id1, id2 or i, j. `first` is the first column after row numbers.
[[nodiscard]] std::optional<ColumnPair> named_ends(const ColumnNames& header, std::size_t first);

}  // namespace tessera::host
