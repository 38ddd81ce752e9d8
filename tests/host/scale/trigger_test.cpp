#include "host/catalog/spec/run_file.hpp"
#include "host/catalog/spec/triggers.hpp"
#include "host/engine/loop/lockstep.hpp"
#include "host/engine/simulation/changes.hpp"
#include "host/results/checkpoint/checkpoint.hpp"
#include "host/runs/run.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

// The sum of stir's cells is noise around 1647, with a deviation of 47.
RunSpec draw_triggered_run(std::mt19937_64& random) {
  RunSpec spec{.steps = 60, .seed = random() % 1000};
  const auto draw_change = [&](uint64_t step) {
    Change change{step, settings_from({fmt::format("gain={}", random() % 12)})};
    if (random() % 2 == 0) change.paint = {{"cell", 0, 0, 8, 20, 1, 6}};
    return change;
  };
  for (uint64_t step = random() % 9; step < 60; step += random() % 30)
    spec.changes.push_back(draw_change(step));
  for (uint64_t count = 1 + random() % 3; count > 0; --count) {
    const char sign = random() % 2 == 0 ? '<' : '>';
    const std::string when = fmt::format("sum {} {}", sign, 1580 + random() % 140);
    const uint64_t delay = random() % 2 == 0 ? 0 : random() % 20;
    spec.triggers.push_back({when, delay, random() % 2 == 0, draw_change(0)});
  }
  return spec;
}

// The rules of docs/run-files.md, a step at a time.
std::pair<uint64_t, TriggerLog::Steps> plain_triggered_run(const RunSpec& spec) {
  WholeSimulation simulation(stir_model(), make_setup(stir_model().descriptor(), spec));
  TriggerLog::Steps fired(spec.triggers.size());
  std::vector<bool> held(spec.triggers.size());
  for (uint64_t step = 0;; ++step, simulation.step(1, nullptr)) {
    for (const Change& change : spec.changes) {
      if (change.step == step) apply_change(simulation, change);
    }
    const double sum = simulation.reduce(false).scalars[0];
    for (size_t index = 0; index < fired.size(); ++index) {
      const Trigger& trigger = spec.triggers[index];
      const double limit = std::stod(trigger.when.substr(6));
      const bool holds = trigger.when[4] == '<' ? sum < limit : sum > limit;
      if (holds && !held[index] && (trigger.repeat || fired[index].empty()))
        fired[index].push_back(step);
      held[index] = holds;
      if (std::ranges::count(fired[index], step - trigger.delay) > 0)
        apply_change(simulation, trigger.change);
    }
    if (step == spec.steps) return {simulation.hash(), fired};
  }
}

TEST(Triggers, FireAsInAPlainLoopHoweverTheStepsAreGrouped) {
  std::mt19937_64 random(18);
  size_t firings = 0;
  for (int round = 0; round < 40; ++round) {
    const RunSpec spec = draw_triggered_run(random);
    const RunSpec other = draw_triggered_run(random);
    const auto expected = plain_triggered_run(spec);
    firings += expected.second[0].size();
    const auto ending = [](host::Run& run) {
      const RunOutcome outcome = run.finish();
      return std::pair(outcome.hash, outcome.fired);
    };
    const Machine whole{.backend = Backend::cpu, .threads = std::make_shared<ThreadPool>(1)};
    Machine sliced = whole;
    sliced.memory_limit = 2000;
    host::Run in_pieces(stir_model(), spec, round % 2 == 0 ? whole : sliced);
    while (in_pieces.steps_done() < 40) in_pieces.advance(random() % 20);
    ASSERT_EQ(ending(in_pieces), expected) << round;

    host::Run first(stir_model(), spec, whole);
    host::Run second(stir_model(), other, whole);
    (void)advance_in_lockstep(std::array{&first.loop(), &second.loop()});
    ASSERT_EQ(ending(first), expected) << round;
    ASSERT_EQ(ending(second), plain_triggered_run(other)) << round;
  }
  EXPECT_GT(firings, 100);
}

TEST(Triggers, OutlastACheckpointAndAChangeMadeOnTheWay) {
  std::mt19937_64 random(81);
  const TempFolder folder;
  const Machine machine{.backend = Backend::cpu, .threads = std::make_shared<ThreadPool>(1)};
  for (int round = 0; round < 25; ++round) {
    host::Run run(stir_model(), draw_triggered_run(random), machine);
    for (int edit = 0; edit < 4; ++edit) {
      run.advance(random() % 8);
      run.change(
          {0, settings_from({fmt::format("gain={}", 20 + edit)}), {{"cell", 0, 0, 8, 9, 2, 6}}});
    }
    run.advance(random() % 3);
    write_checkpoint(folder / "saved.h5", {run.steps_done(), run.simulation().hash()},
                     run.recorded_spec(), run.simulation(), {}, [](const ByteSink&) {});
    const RunOutcome expected = run.finish();

    const Checkpoint checkpoint(folder / "saved.h5");
    host::Run resumed(stir_model(), checkpoint.spec(), machine);
    resumed.restore(checkpoint);
    host::Run repeated(stir_model(), checkpoint.spec(), machine);
    for (host::Run* again : {&resumed, &repeated}) {
      const RunOutcome outcome = again->finish();
      ASSERT_EQ(outcome.fired, expected.fired) << round;
      ASSERT_EQ(outcome.hash, expected.hash) << round;
    }
  }
}

TEST(Triggers, CompareAsWritten) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a < 1e3", "y--"},    {"a<=1000", "yy-"},     {" a  > 1_000 ", "--y"},
      {"a >= +1000", "-yy"}, {"a == 1000.0", "-y-"}, {"a != 1000", "y-y"}};
  for (const auto& [text, expected] : cases) {
    const Condition condition = Condition::parse(text);
    std::string found;
    for (const double value : {999, 1000, 1001}) found += condition.holds(value) ? 'y' : '-';
    EXPECT_EQ(found, expected) << text;
    EXPECT_EQ(condition.observable, "a");
    EXPECT_FALSE(condition.holds(NAN));
  }
}

TEST(Triggers, MistakesNameTheirLine) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"when = 'sum'", "I > 500"},
      {"when = 'sum = 5'", "I > 500"},
      {"when = 'sum > 1,5'", "I > 500"},
      {"when = '5 < sum'", "I > 500"},
      {"when = 'sum > 1 and sum < 9'", "I > 500"},
      {"when = 'summ > 1'", "did you mean 'sum'"},
      {"when = 'sum > 1', step = 4", "has no step"},
      {"when = 'sum > 1', delay = -1", "at least 0"},
      {"when = 'sum > 1', repeat = 'yes'", "true or false"},
      {"when = 'sum < 0', set = { width = 4 }", "cannot change during a run"},
      {"step = 4, delay = 1", "needs 'when'"},
      {"step = 4, table = 'a.csv'", "no other key"}};
  for (const auto& mistake : mistakes) {
    const std::string text = "model = 'stir'\nchange = [{ " + mistake.first + " }]\n";
    EXPECT_THAT(refusal([&] {
                  host::Run(stir_model(), parse_run_file(text, "a.toml"),
                            {.backend = Backend::cpu});
                }),
                AllOf(HasSubstr("a.toml, line 2"), HasSubstr(mistake.second)));
  }
}

class TriggeredModel : public ScaleTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda") TESSERA_NEEDS_GPU();
  }
};

TEST_P(TriggeredModel, ALockdownEqualsATimedChangeAtTheStepThatItsSeriesShows) {
  const std::string head = "model = 'epidemic'\nsteps = 30\nparameters = { nodes = 2000 }\n";
  const std::string tail = "\nset = { p_infect = 0.01 }\n";
  folder_.write("triggered.toml", head + "[[change]]\nwhen = 'I > 100'\ndelay = 1" + tail);
  const Words backend{"--backend", GetParam()};
  const Json triggered = json_of(words_of("run triggered.toml --out whole") + backend);
  const std::vector<double> infected = column_of(read_table(folder_ / "whole/series.csv"), "i");
  const auto first = std::ranges::find_if(infected, [](double count) { return count > 100; });
  const int64_t step = first - infected.begin();
  EXPECT_EQ(triggered["triggers"][0]["fired"], Json::array({step}));
  folder_.write("timed.toml", fmt::format("{}[[change]]\nstep = {}{}", head, step + 1, tail));
  expect_same_outcome(triggered, json_of(words_of("run timed.toml --backend cpu")));

  (void)json_of(words_of(fmt::format("run triggered.toml --out parts --steps {}", step)) + backend);
  expect_same_outcome(triggered, json_of(words_of("resume parts --steps 30") + backend));
  expect_same_files("whole", "parts", {"series.csv", "run.toml"});

  const Words sweep = words_of("sweep triggered.toml --replicas 12 --keep-series --out");
  (void)json_of(sweep + words_of("plain --backend cpu --threads 1"));
  (void)json_of(sweep + words_of("side_by_side --threads 3") + backend);
  expect_same_files("plain", "side_by_side", {"runs.csv", "run_series.csv"});
  EXPECT_EQ(column_of(read_table(folder_ / "plain/runs.csv"), "trigger_1_step")[0], step);
}

INSTANTIATE_TEST_SUITE_P(On, TriggeredModel, testing::Values("cpu", "cuda"),
                         [](const auto& backend) { return backend.param; });

}  // namespace
}  // namespace tessera::host
