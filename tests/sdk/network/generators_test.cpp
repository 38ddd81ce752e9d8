#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "tests/sdk/network/built_network.hpp"

namespace tessera::test {
namespace {

using network::Kind;
using network::Layout;

/// Rows rise, hold no self-loop, agree with each other, and agree with the facts.
void expect_simple_graph(const BuiltNetwork& built) {
  const Neighbours all = built.neighbours();
  std::uint64_t arcs = 0;
  std::size_t longest = 0;
  for (std::uint32_t node = 0; node < all.size(); ++node) {
    const auto& row = all[node];
    ASSERT_EQ(std::adjacent_find(row.begin(), row.end(), std::greater_equal()), row.end());
    ASSERT_EQ(built->adjacency().degree(node), row.size());
    for (std::uint32_t index = 0; index < row.size(); ++index) {
      ASSERT_NE(row[index], node);
      ASSERT_EQ(built->adjacency().neighbour(node, index), row[index]);
      ASSERT_TRUE(std::binary_search(all.at(row[index]).begin(), all[row[index]].end(), node));
    }
    arcs += row.size();
    longest = std::max(longest, row.size());
  }
  EXPECT_EQ(built->facts().edges * 2, arcs);
  EXPECT_EQ(built->facts().longest_row, longest);
}

std::map<std::uint32_t, double> count_degrees(const BuiltNetwork& built) {
  std::map<std::uint32_t, double> counts;
  for (std::uint32_t node = 0; node < built->plan().nodes; ++node)
    ++counts[built->adjacency().degree(node)];
  return counts;
}

void expect_binomial_edges(const BuiltNetwork& built) {
  const double nodes = built->plan().nodes;
  const double p = built->plan().p_edge;
  const double mean = p * nodes * (nodes - 1) / 2;
  EXPECT_NEAR(built->facts().edges, mean, 4.5 * std::sqrt(mean * (1 - p)));
}

TEST(Generators, MakeSimpleGraphsOfAnySize) {
  for (const std::uint32_t nodes : {1U, 2U, 5U, 31U, 32U, 33U, 100U, 545U}) {
    SCOPED_TRACE(nodes);
    for (const double p : {0.0, 0.05, 0.6}) {
      expect_simple_graph(BuiltNetwork(random_plan(nodes, p)));
      expect_simple_graph(BuiltNetwork(random_plan(nodes, p, Layout::matrix)));
    }
    expect_simple_graph(BuiltNetwork(random_plan(nodes, 1, Layout::complete)));
    for (const std::uint32_t links : {0U, 1U, 3U, 15U}) {
      if (2 * links >= nodes) continue;
      expect_simple_graph(BuiltNetwork(linked_plan(Kind::barabasi_albert, nodes, links)));
      expect_simple_graph(BuiltNetwork(linked_plan(Kind::watts_strogatz, nodes, links, 0.7)));
    }
  }
}

TEST(Generators, ThreadsChangeNothing) {
  for (const network::Plan& plan :
       {random_plan(30000, 2e-4), linked_plan(Kind::barabasi_albert, 30000, 2),
        linked_plan(Kind::watts_strogatz, 30000, 2, 0.3)}) {
    EXPECT_EQ(BuiltNetwork(plan, 1).neighbours(), BuiltNetwork(plan, 3).neighbours());
  }
}

TEST(Generators, SparseRandomDegreesArePoisson) {
  constexpr std::uint32_t kNodes = 200000;
  const BuiltNetwork built(random_plan(kNodes, 10.0 / (kNodes - 1)));
  expect_binomial_edges(built);
  auto counts = count_degrees(built);
  for (std::uint32_t degree = 0; degree <= 24; ++degree) {
    const double mean = kNodes * std::exp(degree * std::log(10.0) - 10 - std::lgamma(degree + 1));
    EXPECT_NEAR(counts[degree], mean, 5 * std::sqrt(mean)) << degree;
  }
}

TEST(Generators, TinyChancesKeepTheirDigits) {
  expect_binomial_edges(BuiltNetwork(random_plan(300000, 1e-7)));
}

TEST(Generators, DenseRandomDegreesAreBinomial) {
  constexpr std::uint32_t kNodes = 3001;
  for (const double p : {0.05, 0.5, 0.97}) {
    const BuiltNetwork built(random_plan(kNodes, p, Layout::matrix));
    expect_binomial_edges(built);
    double squares = 0;
    for (const auto& [degree, count] : count_degrees(built))
      squares += count * std::pow(degree - p * (kNodes - 1), 2);
    EXPECT_NEAR(squares / kNodes / ((kNodes - 1) * p * (1 - p)), 1, 5 * std::sqrt(2.0 / kNodes));
    EXPECT_LT(built->bytes(), kNodes * (kNodes / 8 + 16));
  }
}

TEST(Generators, CompleteGraphStoresNothing) {
  const BuiltNetwork built(random_plan(4000000000U, 1, Layout::complete));
  EXPECT_EQ(built->bytes(), 0);
  EXPECT_EQ(built->facts().edges, 7999999998000000000U);
}

// The share of degree k tends to 2m(m+1) / (k(k+1)(k+2)) (Dorogovtsev, Mendes and Samukhin, 2000).
TEST(Generators, BarabasiAlbertDegreesFollowThePowerLaw) {
  constexpr std::uint32_t kNodes = 200000;
  constexpr std::uint32_t kLinks = 3;
  const BuiltNetwork built(linked_plan(Kind::barabasi_albert, kNodes, kLinks));
  EXPECT_EQ(built->facts().edges, kNodes * kLinks - kLinks * (kLinks + 1) / 2);
  auto counts = count_degrees(built);
  EXPECT_EQ(counts.begin()->first, kLinks);
  for (std::uint32_t k = kLinks; k <= 50; ++k) {
    const double mean = 2.0 * kNodes * kLinks * (kLinks + 1) / (k * (k + 1) * (k + 2));
    EXPECT_NEAR(counts[k], mean, 5 * std::sqrt(mean)) << k;
  }
}

// A degree is m + Binomial(m, 1 - p) + Poisson(m p) (Barrat and Weigt, 2000).
TEST(Generators, WattsStrogatzDegreesFollowTheirLaw) {
  constexpr std::uint32_t kNodes = 100000;
  constexpr double kMoved = 0.3;
  const BuiltNetwork built(linked_plan(Kind::watts_strogatz, kNodes, 2, kMoved));
  EXPECT_EQ(built->facts().edges, 2 * kNodes);
  auto counts = count_degrees(built);
  const double kept[] = {kMoved * kMoved, 2 * kMoved * (1 - kMoved), (1 - kMoved) * (1 - kMoved)};
  for (int extra = 0; extra <= 6; ++extra) {
    double mean = 0;
    for (int old = 0; old <= std::min(extra, 2); ++old) {
      mean += kNodes * kept[old] * std::pow(2 * kMoved, extra - old) * std::exp(-2 * kMoved) /
              std::tgamma(extra - old + 1);
    }
    EXPECT_NEAR(counts[2 + extra], mean, 5 * std::sqrt(mean)) << extra;
  }
}

TEST(Generators, WattsStrogatzStartsFromARing) {
  const Neighbours ring = BuiltNetwork(linked_plan(Kind::watts_strogatz, 9, 2)).neighbours();
  EXPECT_EQ(ring[0], (std::vector<std::uint32_t>{1, 2, 7, 8}));
  EXPECT_EQ(ring[4], (std::vector<std::uint32_t>{2, 3, 5, 6}));
}

/// By the definition, with a set of all edges. The draws are those that release 1.0 made.
Neighbours plain_watts_strogatz(const network::Plan& plan) {
  std::vector<std::set<std::uint32_t>> joined(plan.nodes);
  const auto join = [&](std::uint32_t a, std::uint32_t b) {
    joined[a].insert(b);
    joined[b].insert(a);
  };
  for (std::uint32_t node = 0; node < plan.nodes; ++node) {
    for (std::uint32_t link = 1; link <= plan.links; ++link) join(node, (node + link) % plan.nodes);
  }
  for (std::uint32_t node = 0; node < plan.nodes; ++node) {
    std::uint64_t drawn = 0;
    const auto draw = [&]() -> std::uint64_t {
      const auto block = RandomSource<std::uint32_t>{plan.key, node, 0, drawn / 4, 255}.block(0);
      return block.word[drawn++ % 4];
    };
    for (std::uint32_t link = 1; link <= plan.links; ++link) {
      if (!Chance(plan.p_rewire).hit(draw())) continue;
      for (int tries = 0; tries < 64; ++tries) {
        const std::uint64_t high = draw();
        const std::uint32_t other = (high << 32 | draw()) % plan.nodes;
        if (other == node || joined[node].contains(other)) continue;
        joined[node].erase((node + link) % plan.nodes);
        joined[(node + link) % plan.nodes].erase(node);
        join(node, other);
        break;
      }
    }
  }
  Neighbours rows;
  for (const auto& row : joined) rows.emplace_back(row.begin(), row.end());
  return rows;
}

TEST(Generators, WattsStrogatzEqualsThePlainOne) {
  for (const auto& [nodes, links] :
       {std::pair{3U, 1U}, {8, 3}, {9, 4}, {40, 19}, {101, 20}, {600, 3}}) {
    for (const double p : {0.02, 0.3, 1.0}) {
      const network::Plan plan = linked_plan(Kind::watts_strogatz, nodes, links, p);
      EXPECT_EQ(BuiltNetwork(plan).neighbours(), plain_watts_strogatz(plan)) << nodes << " " << p;
    }
  }
}

TEST(Generators, DirectedRowsCanBeReversed) {
  const GraphInput input({{1, 2, 3}, {3}, {}, {0}}, TESSERA_GRAPH_DIRECTED);
  network::Plan plan = input.plan();
  EXPECT_EQ(BuiltNetwork(plan)->facts().most_arcs_in, 2);
  plan.incoming = true;
  EXPECT_EQ(BuiltNetwork(plan).neighbours(), (Neighbours{{3}, {0}, {0}, {0, 1}}));
  EXPECT_EQ(BuiltNetwork(plan)->facts().edges, 5);
}

}  // namespace
}  // namespace tessera::test
