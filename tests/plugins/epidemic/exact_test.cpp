// Node-for-node agreement with the plain reference.
#include "tests/plugins/epidemic/fixture.hpp"

namespace tessera::test {
namespace {

struct Disease {
  Keys keys;
  std::vector<ReferenceExit> exits;
  std::vector<int> infected = {1};
  int seeded = 1;
};

Disease sir(const std::string& infect = "0.2", const std::string& recover = "0.1") {
  return {{"p_infect=" + infect, "p_recover=" + recover},
          {{0, 1, 1, std::stod(infect)}, {1, 2, -1, std::stod(recover)}}};
}

/// Two strains A and B with competing exits, one of them certain, and a contact that is no
/// infection.
Disease two_strains() {
  return {
      {"transitions=S -> A by A 0.1; S -> B by B 0.15; S -> B 0.002; A -> R 0.2; A -> B by B 0.3;"
       "B -> S 0.25; B -> R 0.05; R -> S by A 1; R -> A by B 1; R -> S 0.1"},
      {{0, 1, 1, 0.1},
       {0, 2, -1, 0.002},
       {0, 2, 2, 0.15},
       {1, 2, 2, 0.3},
       {1, 3, -1, 0.2},
       {2, 3, -1, 0.05},
       {2, 0, -1, 0.25},
       {3, 1, 2, 1},
       {3, 0, -1, 0.1},
       {3, 0, 1, 1}},
      {1, 2}};
}

std::vector<Disease> all_diseases() {
  return {sir(),
          sir("1", "0.003"),
          two_strains(),
          {{"scheme=sis"}, {{0, 1, 1, 0.2}, {1, 0, -1, 0.1}}},
          {{"scheme=sirs", "p_wane=0.3"}, {{0, 1, 1, 0.2}, {1, 2, -1, 0.1}, {2, 0, -1, 0.3}}},
          {{"scheme=seir"}, {{0, 1, 2, 0.2}, {1, 2, -1, 0.2}, {2, 3, -1, 0.1}}, {1, 2}, 2},
          {{"transitions=S -> I by I 0.3; I -> R by I 0.1; I -> R by R 0.2"},
           {{0, 1, 1, 0.3}, {1, 2, 1, 0.1}, {1, 2, 2, 0.2}},
           {1, 2}},
          {{"transitions=S -> I 0.05; I -> R 0.5"}, {{0, 1, -1, 0.05}, {1, 2, -1, 0.5}}}};
}

void expect_same_course(const NodeRun& run, ReferenceEpidemic& reference, int steps) {
  for (int step = 0; step < steps; ++step) {
    const bool stepped = reference.step();
    ASSERT_EQ(run->step(1).steps, stepped ? 1 : 0) << step;
    ASSERT_EQ(states(run), reference.state) << step;
  }
  EXPECT_EQ(infected_at(run), reference.infected_at);
  const std::vector<double> sizes = run->reduce(false).scalars;
  for (std::size_t index = 0; index < run->info().fields[0].categories.size(); ++index) {
    EXPECT_EQ(sizes[index], std::count(reference.state.begin(), reference.state.end(), index));
  }
}

ContactLists contacts_in(network::Plan plan) {
  plan.key = random_key(1, 0);
  ContactLists contacts;
  for (const auto& row : BuiltNetwork(plan).neighbours()) {
    contacts.emplace_back();
    for (const std::uint32_t other : row) contacts.back().push_back({other});
  }
  return contacts;
}

class EpidemicExact : public EpidemicTest {
 protected:
  void expect_exact(const Keys& network, const ContactLists& contacts, const Disease& disease,
                    int steps, const RunOptions& chosen = {}, bool per_node = false) {
    SCOPED_TRACE(testing::PrintToString(network + disease.keys) + (per_node ? " per node" : ""));
    ReferenceEpidemic reference{contacts, disease.exits, disease.infected, per_node};
    reference.seed(0.01, disease.seeded);
    const Keys exposure{per_node ? "exposure=per-node" : "exposure=per-contact"};
    expect_same_course(start(network + disease.keys + exposure, chosen), reference, steps);
  }

  void expect_exact_for_all(const SampleGraph& sample, const RunOptions& chosen = {}) {
    const Keys network = sample.keys() + Keys{graph(sample.text)};
    for (const Disease& disease : all_diseases()) {
      for (const bool per_node : {false, true})
        expect_exact(network, sample.contacts, disease, 25, chosen, per_node);
    }
  }

  /// Any difference between the back end's network and the CPU's would show in the course.
  void expect_exact_on(const Keys& keys, const network::Plan& plan, const Disease& disease) {
    expect_exact(keys + Keys{"nodes=" + std::to_string(plan.nodes)}, contacts_in(plan), disease,
                 15);
  }

  /// Some nodes are immune, and some harmless.
  void expect_exact_with_factors(const Keys& network, const ContactLists& contacts,
                                 const Disease& disease) {
    const auto susceptibility = [](std::size_t node) { return node % 7 * 0.75; };
    const auto infectiousness = [](std::size_t node) { return node % 5 * 0.625; };
    for (const auto& [per_node, plain] : {std::pair{false, false}, {true, false}, {false, true}}) {
      SCOPED_TRACE(testing::PrintToString(network) + (per_node ? " per node" : ""));
      ReferenceEpidemic reference{contacts, disease.exits, disease.infected, per_node};
      std::string table = "id,susceptibility,infectiousness\n";
      for (std::size_t node = 0; node < contacts.size(); ++node) {
        reference.susceptibility[node] = susceptibility(node);
        for (Contact& contact : reference.contacts[node])
          contact.weight *= infectiousness(contact.from);
        table += std::to_string(node) + ',' + std::to_string(susceptibility(node)) + ',' +
                 std::to_string(infectiousness(node)) + '\n';
      }
      reference.seed(0.03, disease.seeded);
      const Keys more{attributes(table), "p_infected=0.03",
                      per_node ? "exposure=per-node" : "exposure=per-contact"};
      expect_same_course(start(network + disease.keys + more, {.plain = plain}), reference, 12);
    }
  }
};

TEST_P(EpidemicExact, EverySchemeAndExposure) { expect_exact_for_all(SampleGraph{}.build()); }
TEST_P(EpidemicExact, PlainPath) {
  expect_exact_for_all(SampleGraph{600, 900}.build(), {.plain = true});
}
TEST_P(EpidemicExact, Directed) {
  expect_exact_for_all(SampleGraph{.hub_edges = 700, .directed = true}.build());
}
TEST_P(EpidemicExact, Weighted) {
  expect_exact_for_all(SampleGraph{.hub_edges = 700, .weighted = true}.build());
}

TEST_P(EpidemicExact, HubsAtTheLimitOfAByteAndFarBeyond) {
  for (const std::uint32_t hub_edges : {63U, 64U, 254U, 255U, 20000U}) {
    const SampleGraph sample = SampleGraph{hub_edges + 300, 0, hub_edges}.build();
    const Disease flicker{{"transitions=S -> I 1; I -> S by I 0.004"},
                          {{0, 1, -1, 1}, {1, 0, 1, 0.004}}};
    expect_exact({graph(sample.text)}, sample.contacts, flicker, 12, {.threads = 2});
  }
}

TEST_P(EpidemicExact, GeneratedNetworks) {
  using network::Kind;
  using network::Layout;
  for (const Disease& disease : {sir(), two_strains()}) {
    expect_exact_on({"p_edge=0.001"}, random_plan(5003, 0.001), disease);
    expect_exact_on({"p_edge=0.3"}, random_plan(400, 0.3), disease);
    expect_exact_on({"network=barabasi-albert"}, linked_plan(Kind::barabasi_albert, 3000, 5),
                    disease);
    expect_exact_on({"network=watts-strogatz"}, linked_plan(Kind::watts_strogatz, 3000, 5, 0.1),
                    disease);
  }
  for (const Disease& disease : {sir("0.002", "0.2"), two_strains(), all_diseases()[6]}) {
    expect_exact_on({"p_edge=0.5"}, random_plan(545, 0.5, Layout::matrix), disease);
    expect_exact_on({"p_edge=1"}, random_plan(300, 1, Layout::complete), disease);
  }
  expect_exact_on({"p_edge=0.05"}, random_plan(4200, 0.05, Layout::matrix), sir("0.005", "0.2"));
}

TEST_P(EpidemicExact, SusceptibilityAndInfectiousness) {
  const SampleGraph simple = SampleGraph{600, 900}.build();
  const SampleGraph weighted = SampleGraph{600, 1500, 400, true, true}.build();
  const ContactLists dense = contacts_in(random_plan(290, 0.5, network::Layout::matrix));
  const ContactLists all = contacts_in(random_plan(270, 1, network::Layout::complete));
  for (const Disease& disease : {sir("0.01", "0.2"), two_strains()}) {
    expect_exact_with_factors({graph(simple.text)}, simple.contacts, disease);
    expect_exact_with_factors(weighted.keys() + Keys{graph(weighted.text)}, weighted.contacts,
                              disease);
    expect_exact_with_factors({"nodes=290", "p_edge=0.5"}, dense, disease);
    expect_exact_with_factors({"nodes=270", "p_edge=1"}, all, disease);
  }
}

TEST_P(EpidemicExact, SleepingNodesWakeForLiveChangesAndPaint) {
  const SampleGraph sample = SampleGraph{9000, 300}.build();
  ReferenceEpidemic reference{sample.contacts, sir("0", "0").exits, {1}};
  reference.set(4000, 1);
  const NodeRun run = start({graph(sample.text), "infected=4000", "p_infect=0", "p_recover=0"});
  EXPECT_TRUE(run->step(0).finished);

  run.change({"p_infect=0.9", "p_recover=0.3"});
  reference.exits = sir("0.9", "0.3").exits;
  expect_same_course(run, reference, 60);

  run.change({"exposure=per-node"});
  reference.per_node = true;
  const std::vector<std::int64_t> places = run.places();
  run->write({0, 5, 7, 2, 2, {1, NAN, 0, 1}});
  const std::uint64_t width = run->info().picture_width;
  reference.set(places[7 * width + 5], 1);
  reference.set(places[8 * width + 5], 0);
  reference.set(places[8 * width + 6], 1);
  expect_same_course(run, reference, 30);
}

TESSERA_ON_BOTH_BACKENDS(EpidemicExact);

}  // namespace
}  // namespace tessera::test
