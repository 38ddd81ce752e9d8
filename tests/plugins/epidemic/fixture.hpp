#pragma once

#include <numeric>
#include <random>
#include <set>

#include "tests/plugins/epidemic/reference.hpp"
#include "tests/sdk/network/built_network.hpp"
#include "tests/sdk/network/node_run.hpp"

namespace tessera::test {

class EpidemicTest : public NodeRunTest {
 protected:
  [[nodiscard]] const host::LoadedModel& model() const override {
    return load_test_model(plugin_file("epidemic"), "epidemic");
  }

  /// The setting that names a new table.
  [[nodiscard]] std::string attributes(std::string_view contents) const {
    return "attributes=" + folder_.write("attributes.csv", contents).string();
  }
};

inline std::vector<int> states(const NodeRun& run) {
  const auto bytes = run.nodes<std::uint8_t>(0);
  return {bytes.begin(), bytes.end()};
}

inline std::vector<int> infected_at(const NodeRun& run) { return run.nodes<int>(1); }

/// A ring with random chords, as an edge list and as contacts. Node 0 may be made a hub.
struct SampleGraph {
  std::uint32_t nodes = 1500;
  std::uint32_t chords = 2500;
  std::uint32_t hub_edges = 0;
  bool directed = false;
  bool weighted = false;
  std::string text;
  ContactLists contacts;

  SampleGraph build() && {
    contacts.resize(nodes);
    std::mt19937 random(nodes + chords);
    std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
    const auto add = [&](std::uint32_t from, std::uint32_t to) {
      if (from == to || !seen.insert(std::minmax(from, to)).second) return;
      const double weight = weighted ? static_cast<double>(random() % 24) / 8 : 1;
      text += std::to_string(from) + ' ' + std::to_string(to);
      text += weighted ? ' ' + std::to_string(weight) + '\n' : "\n";
      contacts[to].push_back({from, weight});
      if (!directed) contacts[from].push_back({to, weight});
    };
    for (std::uint32_t node = 0; node < nodes; ++node) add(node, (node + 1) % nodes);
    for (std::uint32_t node = 1; node <= hub_edges; ++node)
      node % 2 == 0 ? add(0, node) : add(node, 0);
    for (std::uint32_t chord = 0; chord < chords; ++chord) {
      const std::uint32_t from = random() % nodes;
      add(from, random() % nodes);
    }
    return std::move(*this);
  }

  [[nodiscard]] Keys keys() const {
    return {directed ? "directed=true" : "directed=false",
            weighted ? "weighted=true" : "weighted=false"};
  }
};

}  // namespace tessera::test
