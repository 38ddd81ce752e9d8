// Who infected whom, and the observables that follow.
#include "tests/plugins/epidemic/fixture.hpp"

namespace tessera::test {
namespace {

using EpidemicTrace = EpidemicTest;

constexpr const char* two_sources =
    "transitions=S -> E by I p_infect; S -> E by A 0.5 * p_infect; E -> I 0.3; E -> A 0.3;"
    "I -> R 0.2; A -> R 0.4; R -> S 0.2";

void expect_binomial(double count, double tries, double p) {
  EXPECT_NEAR(count, tries * p, 4 * std::sqrt(tries * p * (1 - p)));
}

TEST_P(EpidemicTrace, ChangesNoStepAndIsTheSameEverywhere) {
  for (const Keys& network : {Keys{"nodes=140001", "network=barabasi-albert"},
                              Keys{"nodes=700", "p_edge=0.5", "p_infect=0.01"},
                              Keys{"nodes=3000", "p_edge=1", "p_infect=0.001"}}) {
    const Keys keys = network + Keys{two_sources, "trace=true"};
    const NodeRun untraced = start(network + Keys{two_sources});
    const NodeRun first = start_on_cpu(keys);
    const NodeRun run = start(keys, {.threads = 3});
    untraced->step(12);
    first->step(5);
    run.load(first.save(), 5);
    EXPECT_EQ(run.record(7), first.record(7));
    EXPECT_GT(run["incidence"], 10);
    EXPECT_EQ(run->hash(), untraced->hash());
    EXPECT_TRUE(run.save() == first.save());
  }
}

TEST_P(EpidemicTrace, AgreesWithTheStatesOfEachStep) {
  const SampleGraph sample = SampleGraph{600, 2000, 300, true, true}.build();
  const NodeRun run = start(sample.keys() + Keys{graph(sample.text), two_sources, "trace=true"});
  const auto is_infectious = [](int state) { return state == 2 || state == 3; };
  std::vector<double> expected_by(600, -1);
  double infections = 0;
  double peak = run["I"];
  for (int step = 1; step <= 40; ++step) {
    const std::vector<int> before = states(run);
    run->step(1);
    const std::vector<int> after = states(run);
    const std::vector<int> first = infected_at(run);
    const std::vector<double> by = run.field("infected_by");
    double incidence = 0;
    for (int node = 0; node < 600; ++node) {
      incidence += before[node] == 0 && after[node] == 1;
      if (first[node] != step) continue;
      expected_by[node] = by[node];
      EXPECT_TRUE(std::ranges::any_of(sample.contacts[node], [&](const Contact& contact) {
        return contact.from == by[node] && contact.weight > 0 &&
               is_infectious(before[contact.from]);
      }));
    }
    ASSERT_EQ(by, expected_by);
    EXPECT_EQ(run["incidence"], incidence);
    EXPECT_EQ(run["infections"], infections += incidence);
    EXPECT_EQ(run["infectious"], run["I"] + run["A"]);
    EXPECT_EQ(run["peak_infectious"], peak = std::max(peak, run["I"] + run["A"]));
  }
  EXPECT_GT(infections, 600);
  const std::vector<double> offspring = run.field("offspring");
  EXPECT_EQ(std::accumulate(offspring.begin(), offspring.end(), 0.0), infections);
  std::vector<double> degree(600);
  for (const auto& row : sample.contacts) {
    for (const Contact& contact : row) ++degree[contact.from];
  }
  EXPECT_EQ(run.field("degree"), degree);
}

// Nodes 0 to 2 meet each of the others, who may also fall ill by themselves.
TEST_P(EpidemicTrace, EachCauseWinsInProportionToItsHazard) {
  constexpr int others = 6000;
  std::string edges;
  std::string table = "id,state,infectiousness,susceptibility\n0,I,1,\n1,I,3,\n2,A,1,\n";
  for (int node = 3; node < others + 3; ++node) {
    const std::string id = std::to_string(node);
    for (const char* source : {" 0 2\n", " 1 0.5\n", " 2 1\n"}) edges += id + source;
    table += id + ",S,,2\n";
  }
  const NodeRun run =
      start({graph(edges), "weighted=true", attributes(table), "trace=true",
             "transitions=S -> I by I 0.05; S -> I by A 0.2; S -> I 0.1; A -> I 0"});
  run->step(1);
  const std::vector<double> hazards{-2 * 2 * std::log(0.95), -2 * 1.5 * std::log(0.95),
                                    -2 * std::log(0.8), -std::log(0.9)};
  const double total = std::accumulate(hazards.begin(), hazards.end(), 0.0);
  std::vector<double> caused = run.field("offspring");
  caused[3] = run["incidence"] - caused[0] - caused[1] - caused[2];
  for (int cause = 0; cause < 4; ++cause)
    expect_binomial(caused[cause], others, (1 - std::exp(-total)) * hazards[cause] / total);
}

TEST_P(EpidemicTrace, WhereAllMeetEachCaseInfectsByItsInfectiousness) {
  const NodeRun run =
      start({"nodes=9000", "p_edge=1", "p_infect=0.1", "trace=true",
             attributes("id,state,infectiousness\n0,I,1\n255,I,0\n256,I,2\n300,I,3\n"
                        "8999,I,4\n")});
  run->step(1);
  const std::vector<double> caused = run.field("offspring");
  for (const auto& [node, factor] : {std::pair{0, 1}, {255, 0}, {256, 2}, {300, 3}, {8999, 4}})
    expect_binomial(caused[node], 8995, (1 - std::pow(0.9, 10)) * factor / 10);
}

// A case is infectious for 1/4 x 10 + 3/4 x (2 + 5) steps, whatever the stages around those.
TEST_P(EpidemicTrace, TheReproductionNumberIsThatOfKermackAndMcKendrick) {
  const std::string transitions =
      "transitions=S -> E by I p_infect; S -> E by P p_infect; S -> E by A p_infect;"
      "E -> A 1; E -> P 1; E -> P 1; E -> P 1; P -> I 0.5; I -> H 0.2; A -> R 0.1; H -> R 1";
  const NodeRun run = start(
      {"nodes=60000", "p_edge=1", "p_infect=5e-6", "p_infected=0.02", "trace=true", transitions});
  EXPECT_TRUE(std::isnan(run["reproduction"]));
  for (int step = 0; step < 40; ++step) {
    const double susceptible = run["S"];
    const double infectious = run["infectious"];
    const double expected = susceptible * (1 - std::pow(1 - 5e-6, infectious));
    run->step(1);
    EXPECT_NEAR(run["reproduction"], 7.75 * expected / infectious,
                4 * 7.75 * std::sqrt(expected) / infectious);
    EXPECT_DOUBLE_EQ(run["reproduction"], 7.75 * run["incidence"] / infectious);
  }
}

TESSERA_ON_BOTH_BACKENDS(EpidemicTrace);

}  // namespace
}  // namespace tessera::test
