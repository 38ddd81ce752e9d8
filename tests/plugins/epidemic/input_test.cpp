// What users type and hand in.
#include "tests/plugins/epidemic/fixture.hpp"

namespace tessera::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using EpidemicInput = EpidemicTest;

TEST_P(EpidemicInput, ErrorsInTransitionsPointAtTheWord) {
  std::string chain;
  for (int index = 0; index < 63; ++index)
    chain += "C" + std::to_string(index) + " -> C" + std::to_string(index + 1) + " 1;";
  const std::pair<std::string, std::string> cases[] = {
      {"S -> I by I 0.1; I => R 0.1", "character 20, at '=>': expected '->' (in \"I [=>]\")"},
      {"S -> I bye I 0.1", "at 'bye': expected 'by' or a chance"},
      {"S -> I by J 0.1",
       "at 'J': no transition leads to or from this compartment; there are S, I"},
      {"S -> I by 0.1", "at '0.1': expected a compartment after 'by'"},
      {"S -> I by I 1.5", "at '1.5': a chance must lie between 0 and 1"},
      {"S -> I nan", "at 'nan': a chance must"},
      {"S -> I 1e999", "at '1e999': a chance must"},
      {"S -> I 0,5", "at '0,5': expected"},
      {"S -> I by I; I -> R 1", "character 12, at the end: expected a chance"},
      {"S -> I 0.1 I -> R 0.1", "character 12, at 'I': expected ';'"},
      {"S -> S 0.1", "character 6, at 'S': a transition must lead to another"},
      {"S -> 0.1", "at '0.1': expected a compartment"},
      {"S ->", "at the end: expected a compartment"},
      {"S -> peak 0.1", "at 'peak': the results use this name"},
      {"S -> I by I beta", "at 'beta': expected a chance: a number such as"},
      {"S -> I 0.5 * 3", "at '3': a chance must"},
      {"S -> I 0.5 *", "at the end: expected a chance"},
      {"S -> I b; b = 2", "at '2': expected a number from 0 to 1"},
      {"S -> I b; b = 1; b = 0", "character 18, at 'b': this rate has a value already"},
      {"S -> I 1; b = 1", "at 'b': no transition has this rate"},
      {"S -> I I; I = 1", "at 'I': this is a compartment"},
      {"S -> I p_edge; p_edge = 1", "at 'p_edge': this is a parameter"},
      {chain, "at 'C63': there can be at most 63 compartments"},
      {";", "needs transitions"}};
  for (const auto& wrong : cases) {
    expect_refusal([&] { return start({"transitions=" + wrong.first}); }, wrong.second);
  }
}

TEST_P(EpidemicInput, AnySpellingOfASchemeGivesTheSameRun) {
  const auto hash_of = [this](const Keys& keys) {
    const NodeRun run = start(keys + Keys{"nodes=2000"});
    run->step(10);
    return run->hash();
  };
  for (const char* spelling :
       {"S->I by I .2;I->R 1e-1;", "\tS \xE2\x86\x92 I  BY I p_infect\r\nI -> R p_recover\r\n",
        "beta=0.4; S -> I by I half*beta; I -> R 2 * gamma; gamma = 5e-2; half = .5",
        "Sain -> Malade by Malade 0.2;; Malade -> Gu\xC3\xA9ri 0.1"}) {
    EXPECT_EQ(hash_of({std::string("transitions=") + spelling}), hash_of({})) << spelling;
  }
}

TEST_P(EpidemicInput, RandomTextIsRunOrRefusedCleanly) {
  const char* const words[] = {"S", "I",  "R",      "->", "->", "by", "0.5", "1",
                               ";", "\n", "p_wane", "-",  "=",  "*",  "\xE2"};
  std::mt19937 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = "transitions=S -> I 0.1;";
    for (auto count = random() % 8; count > 0; --count)
      text += words[random() % std::size(words)] + std::string(random() % 2, ' ');
    try {
      const NodeRun run = start({text, "nodes=10"});
      EXPECT_EQ(run["nodes"], 10);
    } catch (const host::Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("transitions, character")) << text;
    }
  }
}

TEST_P(EpidemicInput, OnlyTheChancesOfTransitionsAreLive) {
  const NodeRun run = start({"nodes=50", "p_infected=1", "transitions=S -> I by I 0; I -> R 0"});
  expect_refusal([&] { run.change({"transitions=S -> I by I 0; I -> S 1"}); }, "only the chances");
  EXPECT_TRUE(run->step(0).finished);
  run.change({"transitions=S -> I by I 0; I -> R 1"});
  run->step(1);
  EXPECT_EQ(run["R"], 50);
}

TEST_P(EpidemicInput, EveryFormatGivesTheSameRun) {
  const std::pair<const char*, const char*> files[] = {
      {"a.txt", "# a triangle with a tail\n1 2\n2 3\n3 1\n3 4\n4 5\n"},
      {"b.csv", "\xEF\xBB\xBFsource;target\r\n\"5\";\"4\"\r\n3;4\r\n1;3\r\n2;3\r\n2;1\r\n1;2\r\n"},
      {"c.mtx",
       "%%MatrixMarket matrix coordinate pattern symmetric\n5 5 5\n2 1\n3 2\n3 1\n4 3\n5 4\n"},
      {"d.net", "*Vertices 5\n*Edges\n1 2\n2 3\n3 1\n3 4\n4 5\n"},
      {"e.gml",
       "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] node [ id 4 ] node [ id 5 ]\n"
       "edge [ source 1 target 2 ] edge [ source 2 target 3 ] edge [ source 3 target 1 ]\n"
       "edge [ source 3 target 4 ] edge [ source 4 target 5 ] ]\n"},
      {"f.graphml",
       "<graphml><graph edgedefault='undirected'><node id='5'/><node id='4'/><node id='3'/>"
       "<node id='2'/><node id='1'/><edge source='1' target='2'/><edge source='2' target='3'/>"
       "<edge source='3' target='1'/><edge source='3' target='4'/><edge source='4' target='5'/>"
       "</graph></graphml>"}};
  std::set<std::uint64_t> hashes;
  for (const auto& [name, contents] : files) {
    const NodeRun run = start({graph(contents, name), "infected=3", "scheme=sis", "p_infect=0.5"});
    EXPECT_EQ(run->step(30).steps, 30) << name;
    EXPECT_EQ(run["edges"], 5) << name;
    hashes.insert(run->hash());
  }
  EXPECT_EQ(hashes.size(), 1);
}

TEST_P(EpidemicInput, AnInputGivesTheStartAndTheSize) {
  const NodeRun run = start({"scheme=seir", "p_infected=1"}, input("state", {0, 1, 2, 3, -9}));
  EXPECT_THAT(states(run), ElementsAre(0, 1, 2, 3, 0));
  EXPECT_THAT(infected_at(run), ElementsAre(-1, 0, 0, -1, -1));
  expect_refusal(
      [&] {
        return start({"nodes=4"}, input("state", {0, 1}));
      },
      "has 2 values, but the network has 4 nodes");
  for (const double wrong : {3.0, -1.0, 0.5}) {
    expect_refusal([&] { return start({}, input("state", {0, wrong})); }, "from 0 (S) to 2 (R)");
  }
}

TEST_P(EpidemicInput, WrongSettingsAreNamed) {
  expect_refusal(
      [&] {
        return start({"nodes=10", "infected=3,10"});
      },
      "infected: there is no node '10'");
  expect_refusal([&] { return start({"seed_in=E"}); }, "seed_in: there is no compartment 'E'");
  expect_refusal([&] { return start({"directed=true"}); }, "directed applies to a file");
  expect_refusal([&] { return start({"nodes=4000000000", "p_edge=0.5"}); }, "memory");
  EXPECT_THAT(start({"nodes=9", "p_infected=0"}).log(), HasSubstr("no node is infected"));
}

TEST_P(EpidemicInput, TheSmallestNetworksRun) {
  for (const char* kind : {"network=er", "network=barabasi-albert", "network=watts-strogatz"}) {
    for (const int nodes : {1, 2, 3}) {
      const Keys keys{kind, "nodes=" + std::to_string(nodes), "infected=0", "p_infect=1"};
      const NodeRun joined = start(keys);
      const NodeRun apart = start(keys + Keys{"mean_degree=0"});
      EXPECT_TRUE(joined->step(1000).finished && apart->step(1000).finished);
      EXPECT_EQ(joined["R"], nodes);
      EXPECT_EQ(apart["R"], 1);
      EXPECT_THAT(apart.places(), testing::Contains(nodes - 1));
    }
  }
}

TEST_P(EpidemicInput, EveryPresetSpreads) {
  for (const host::Preset& preset : model().descriptor().presets) {
    Keys keys;
    for (const host::Setting& setting : preset.settings)
      keys.push_back(setting.name + "=" + setting.value);
    const NodeRun run = start(keys);
    const double first = run["I"];
    run->step(60);
    EXPECT_GT(run["peak"], 3 * first) << preset.name;
  }
}

TESSERA_ON_BOTH_BACKENDS(EpidemicInput);

}  // namespace
}  // namespace tessera::test
