// Nodes that differ: by a table, and by vaccination.
#include "tests/plugins/epidemic/fixture.hpp"

namespace tessera::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class EpidemicAttributes : public EpidemicTest {
 protected:
  [[nodiscard]] NodeRun named(const std::string& table, const Keys& keys = {}) const {
    return start(keys +
                 Keys{graph("007,ann\nann,Zo\xC3\xAB\n\"Lee, B\",007\n"), attributes(table)});
  }
};

TEST_P(EpidemicAttributes, AnyUsualSpellingGivesTheSameNodes) {
  for (const char* table :
       {"id,state,susceptibility\n007,I,1\n\"Lee, B\",R,0.5\nZo\xC3\xAB,S,2\n",
        "\xEF\xBB\xBFID;Susceptibility;State\r\nZo\xC3\xAB;2;\r\nLee, B;0,5;r\r\n'007;;i\r\n",
        "Class 3\n\nname\tstate\tsusceptibility\nZo\xEB\t0\t2\n007\t1.0\tNA\nLee, B\t2\t.5\n",
        "\"\",\"state\",\"susceptibility\"\n\"007\",\"I\",NA\n\"Lee, "
        "B\",\"R\",5e-1\nZo\xC3\xAB,NA,2"}) {
    const NodeRun run = named(table);
    EXPECT_THAT(states(run), ElementsAre(1, 2, 0, 0)) << table;
    EXPECT_THAT(run.field("susceptibility"), ElementsAre(1, 0.5, 2, 1)) << table;
    EXPECT_EQ(run.log(), "");
  }
  EXPECT_THAT(states(start({"nodes=3", attributes("id,state\n2.0,I\n")})), ElementsAre(0, 0, 1));
  EXPECT_THAT(named("id,state,susceptability\nann,I,2\n").log(),
              HasSubstr("ignored the columns susceptability"));
}

TEST_P(EpidemicAttributes, MistakesAreNamedWithTheirLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"id,state\nann,I\n7,I\n", "line 3: the id '7' is not in the network"},
      {"id,state\nann,I\n007,S\nann,R\n", "line 4: the id 'ann' is on line 2 too"},
      {"id,state\nann,E\n", "line 2: state is 'E'; it must be a compartment: S (0), I (1), R (2)"},
      {"id,state\nann,3\n", "state is '3'"},
      {"id,infectiousness\nann,-1\n", "line 2: infectiousness is '-1'"},
      {"id,susceptibility\nann,50%\n", "such as 0.5 for half"},
      {"who,state\nann,I\n", "no column id; it has who, state"},
      {"id,age\nann,7\n", "no column state, group"},
      {"id,group\nann,a b\n007,a-b\n", "two observables would be called 'S_a_b'"}};
  for (const auto& wrong : cases) expect_refusal([&] { return named(wrong.first); }, wrong.second);
}

TEST_P(EpidemicAttributes, VaccineesTakeTheirPlacesAmongTheSameRandomSeeds) {
  const Keys keys{"nodes=600", "p_infected=0.3"};
  std::vector<int> expected = states(start(keys));
  std::string table = "id,state\n";
  for (int node = 0; node < 600; node += 3) {
    table += std::to_string(node) + ",V\n";
    expected[node] = 3;
  }
  const NodeRun run = start(keys + Keys{attributes(table)});
  EXPECT_EQ(states(run), expected);
  run.change({"p_infect=1"});
  EXPECT_TRUE(run->step(1000).finished);
  EXPECT_EQ(run["V"], 200);
}

TEST_P(EpidemicAttributes, FirstCasesInTheTableReplaceTheDefaultSeedsOnly) {
  const Keys keys{"nodes=2000", attributes("id,state\n5,I\n6,R\n")};
  EXPECT_EQ(start(keys)["I"], 1);
  EXPECT_EQ(start(keys + Keys{"p_infected=1"})["I"], 1999);
  EXPECT_EQ(start(keys + Keys{"infected=6,7"})["I"], 3);
}

TEST_P(EpidemicAttributes, VaccinationByDegreeTakesTheHubs) {
  for (const char* nodes : {"nodes=1000", "nodes=40000"}) {
    const Keys keys{nodes, "network=barabasi-albert", "vaccinate=0.1", "infected=0"};
    const std::vector<double> degree = start(keys + Keys{"trace=true"}).field("degree");
    const std::vector<int> state = states(start(keys + Keys{"vaccinate_by=degree"}));
    EXPECT_EQ(std::count(state.begin(), state.end(), 3), state.size() / 10);
    EXPECT_EQ(state[0], 1);
    double least_taken = INFINITY;
    double most_left = 0;
    for (std::size_t node = 1; node < state.size(); ++node) {
      if (state[node] == 3) least_taken = std::min(least_taken, degree[node]);
      if (state[node] == 0) most_left = std::max(most_left, degree[node]);
    }
    EXPECT_GE(least_taken, most_left);

    const std::vector<int> drawn = states(start(keys));
    const double tenth = static_cast<double>(drawn.size()) / 10;
    EXPECT_NEAR(std::count(drawn.begin(), drawn.begin() + drawn.size() / 10, 3), tenth / 10,
                4 * std::sqrt(tenth * 0.09));
  }
  EXPECT_EQ(start({"nodes=9", "vaccinate=0"})["V"], 0);
  EXPECT_THAT(start({"nodes=9", "vaccinate=1", "infected=1"}).log(),
              HasSubstr("only 8 start in S"));
}

TEST_P(EpidemicAttributes, GroupsAreCountedThroughStepsPaintAndAResume) {
  std::string table = "id,group\n";
  for (int node = 0; node < 900; ++node)
    table += std::to_string(node) + (node % 3 == 0 ? ",65+\n" : ",0-17\n");
  const Keys keys{"nodes=1001", "scheme=sirs", "p_wane=0.2", attributes(table)};
  const auto expect_counts = [](const NodeRun& run) {
    const std::vector<int> state = states(run);
    std::map<std::string, double> counts;
    for (int node = 0; node < 1001; ++node)
      ++counts["SIR"[state[node]] +
               std::string(node >= 900 ? "_none" : (node % 3 == 0 ? "_65plus" : "_0_17"))];
    EXPECT_EQ(counts.size(), 9);
    for (const auto& [name, count] : counts) EXPECT_EQ(run[name], count) << name;
  };
  const NodeRun run = start(keys);
  run->step(12);
  expect_counts(run);
  run->write({0, 5, 7, 2, 2, {1, 2, 0, 1}});
  run->step(3);
  expect_counts(run);
  const NodeRun resumed = start(keys);
  resumed.load(run.save(), 15);
  EXPECT_EQ(resumed.record(5), run.record(5));
}

TESSERA_ON_BOTH_BACKENDS(EpidemicAttributes);

}  // namespace
}  // namespace tessera::test
