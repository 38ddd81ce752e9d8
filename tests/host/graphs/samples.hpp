#pragma once

#include "host/base/names.hpp"
#include "host/formats/graphs/graph.hpp"
#include "host/formats/text/words.hpp"
#include "tests/support/file_checks.hpp"

namespace tessera::host {

inline constexpr std::uint32_t directed = TESSERA_GRAPH_DIRECTED;
inline constexpr std::uint32_t weighted = TESSERA_GRAPH_WEIGHTED;

inline Graph graph_of(std::string_view text, std::uint32_t flags = 0, InputFile input = {}) {
  const test::TempFolder folder;
  input.field = "graph";
  input.file = folder.write("network", text);
  return read_graph(input, flags);
}

/// Each node with its arcs, as plugins see them: "a>b=2,c|b>|c>". A weight of 1 is left out.
inline std::string arcs_of(std::string_view text, std::uint32_t flags = 0,
                           const InputFile& options = {}) {
  const Graph owner = graph_of(text, flags, options);
  const tessera_graph graph = owner.abi();
  const auto id = [&](std::uint64_t node) {
    return std::string(graph.id_text + graph.id_offsets[node]);
  };
  std::string arcs;
  for (std::uint64_t node = 0; node < graph.node_count; ++node) {
    arcs += (node > 0 ? "|" : "") + id(node) + ">";
    for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      arcs += (arc > graph.offsets[node] ? "," : "") + id(graph.targets[arc]);
      if (graph.weights != nullptr && graph.weights[arc] != 1)
        arcs += "=" + format_number(graph.weights[arc]);
    }
  }
  return arcs;
}

inline std::string graph_refusal(std::string_view text, std::uint32_t flags = 0,
                                 const InputFile& options = {}) {
  return test::error_message([&] { return graph_of(text, flags, options); });
}

inline auto has_note(const std::string& part) {
  return testing::Field(
      &Graph::remarks,
      testing::Field(&Remarks::notes, testing::Contains(testing::HasSubstr(part))));
}

inline std::string warnings_of(std::string_view text, std::uint32_t flags = 0,
                               const InputFile& options = {}) {
  return join(graph_of(text, flags, options).remarks.warnings, "\n");
}

}  // namespace tessera::host
