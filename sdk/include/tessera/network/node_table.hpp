// Tables that have a row for some or all of a network's nodes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tessera/network/plan.hpp"

namespace tessera::network {

/// The node that each row names in `column`, by the graph file's id or by its number from 0. An id
/// may be spelled as in nodes.csv, or as 7.0. Throws, with `file` and the line, for an id that is
/// unknown or comes twice.
std::vector<std::uint32_t> nodes_of_rows(const Plan& plan, const tessera_table& table,
                                         std::uint64_t column, const std::string& file);

}  // namespace tessera::network
