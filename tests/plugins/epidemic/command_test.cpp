// Through the `tessera` command: the user's own rates, and nodes.csv both ways.
#include <algorithm>
#include <sstream>

#include "tests/plugins/epidemic/fixture.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

class EpidemicCommand : public testing::Test {
 protected:
  /// The words are split at spaces.
  [[nodiscard]] host::ProcessResult attempt(const std::string& words) const {
    std::vector<std::string> arguments;
    std::istringstream stream(words + " --backend cpu");
    for (std::string word; stream >> word;) arguments.push_back(word);
    return run_tessera(arguments, folder_.path());
  }

  /// Gives a file that the command wrote to the folder `out`.
  [[nodiscard]] std::string written(const std::string& words, const std::string& file) const {
    const host::ProcessResult result = attempt(words + " --out out --force");
    EXPECT_TRUE(result.succeeded()) << result.errors;
    return file_contents(folder_ / "out" / file);
  }

  TempFolder folder_;
};

TEST_F(EpidemicCommand, OwnRatesAreSetVariedAndChangedLikeParameters) {
  const auto write_study = [&](const std::string& infect, const std::string& recover,
                               const std::string& definition) {
    folder_.write("rates.csv", "scenario," + recover + "\nslow,0.05\nusual,\n");
    folder_.write("study.toml", "model = 'epidemic'\nsteps = 20\n[parameters]\nnodes = 300\n" +
                                    infect + " = 0.3\ntransitions = 'S -> I by I " + infect +
                                    "; I -> R " + recover + definition +
                                    "'\n[[change]]\nstep = 4\nset = { " + infect + " = 0.01 }\n");
    const std::string runs = written(
        "sweep study.toml --scenarios rates.csv --vary " + infect + "=0.02:0.06:3", "runs.csv");
    EXPECT_THAT(runs, HasSubstr(recover + "," + infect));
    return runs.substr(runs.find('\n'));
  };
  const std::string expected = write_study("p_infect", "p_recover", "");
  EXPECT_EQ(write_study("beta", "gamma", "; gamma = 0.1"), expected);

  const std::string record = written("run study.toml --set gamma=0.25", "run.toml");
  EXPECT_THAT(record, HasSubstr("I -> R gamma; gamma = 0.25; beta = 0.3\""));
  EXPECT_TRUE(attempt("resume out --steps 30").succeeded());
  EXPECT_THAT(attempt("sweep study.toml --vary gama=0.1,0.2 --out typo").errors,
              HasSubstr("no parameter 'gama'; did you mean 'gamma'?"));
  EXPECT_THAT(attempt("run study.toml --set beta=2").errors, HasSubstr("beta = 2 is out of range"));
}

TEST_F(EpidemicCommand, NodesCsvNamesInfectorsAndStartsAnotherRun) {
  folder_.write("chain.csv", "source,target\n007,#tag\n\"#tag\",\"Lee, B\"\n\"Lee, B\",=1\n");
  folder_.write("people.csv", "id,group,state\n007,0-17,I\n#tag,65+,\n=1,65+,R\n");
  const std::string run =
      "run epidemic --set graph=chain.csv --set p_infect=1 --set p_recover=1 --set trace=true ";
  const std::string nodes = written(run + "--set attributes=people.csv --steps 2", "nodes.csv");
  EXPECT_EQ(nodes,
            "id,state,infected_at,group,degree,infected_by,offspring\n"
            "#tag,2,1,'65+,2,'007,1\n"
            "'007,2,0,'0-17,1,,1\n"
            "'=1,2,-1,'65+,1,,0\n"
            "\"Lee, B\",1,2,none,2,#tag,0\n");
  folder_.write("earlier.csv", nodes);
  EXPECT_EQ(written(run + "--set attributes=earlier.csv --steps 0", "nodes.csv"),
            "id,state,infected_at,group,degree,infected_by,offspring\n"
            "#tag,2,-1,'65+,2,,0\n"
            "'007,2,-1,'0-17,1,,0\n"
            "'=1,2,-1,'65+,1,,0\n"
            "\"Lee, B\",1,0,none,2,,0\n");
}

}  // namespace
}  // namespace tessera::test
