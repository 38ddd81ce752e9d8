#include "host/runs/sweep/identity.hpp"
#include "host/runs/sweep/journal.hpp"
#include "host/runs/sweep/runner.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

ModelDescriptor dials() {
  const Value given{Origin::by_default};
  return {.name = "dials",
          .parameters = {{"rate", ParameterType::real, "", "", "", given, -10, 10},
                         {"width", ParameterType::integer, "", "", "", given, 0, 4096},
                         {"height", ParameterType::integer, "", "", "", given, 0, 4096},
                         {"label", ParameterType::text, "", "", "", given}}};
}

Words varied(const std::string& key, const std::string& text) {
  return SweepGrid(dials(), {.sweep = {.vary = {{.name = key, .text = text, .source = "--vary"}}}})
      .axes()[0]
      .values;
}

TEST(SweepIdentity, OutlastsAGainedParameterAtItsDefault) {
  const auto identity = [](std::string_view more, std::string_view defaults) {
    return fmt::format("[parameters]\nwidth = 8\n{}p = 0.5\n[record]\ndefaults = [{}]\n", more,
                       defaults);
  };
  const std::string earlier = identity("", R"("p")");
  EXPECT_EQ(sweep_difference(earlier, identity("wall = 1\n", R"("wall", "p")")), "");
  EXPECT_THAT(sweep_difference(earlier, identity("wall = 2\n", R"("p")")), HasSubstr("wall = 2"));
  EXPECT_THAT(sweep_difference(earlier, identity("", R"("width", "p")")), HasSubstr("width"));
  const std::string deep = identity("depth = 8\n", R"("p")");
  EXPECT_EQ(sweep_difference(earlier, deep), "") << "`size` set no depth in 1.0";
  EXPECT_THAT(sweep_difference(earlier + "plugin_sha256 = \"a\"\n", deep), HasSubstr("depth = 8"));
}

TEST(SweepGrid, RangesHoldBothEndsAndTheNumbersThatOneWouldType) {
  EXPECT_THAT(varied("rate", "0.1:0.4:4"), ElementsAre("0.1", "0.2", "0.3", "0.4"));
  EXPECT_THAT(varied("rate", "0.2:-0.1:4"), ElementsAre("0.2", "0.1", "0", "-0.1"));
  EXPECT_THAT(varied("rate", "0.001:1:4:log"), ElementsAre("0.001", "0.01", "0.1", "1"));
  EXPECT_THAT(varied("size", "16:128:4:log"), ElementsAre("16", "32", "64", "128"));
  EXPECT_THAT(varied("width", " 3, 1e1 ,2"), ElementsAre("3", "10", "2"));
  EXPECT_THAT(varied("rate", "2:2:1"), ElementsAre("2"));
  EXPECT_THAT(varied("label", "a:b,c"), ElementsAre("a:b", "c"));
  for (int count = 2; count < 60; ++count) {
    const Words values = varied("rate", fmt::format("0.002:0.02:{}", count));
    for (int index = 0; index < count; ++index) {
      ASSERT_NEAR(std::stod(values.at(index)), 0.002 + 0.018 * index / (count - 1), 1e-15);
    }
  }
}

TEST(SweepGrid, MistakesNameTheirSourceAndCause) {
  const std::vector<std::array<std::string, 3>> mistakes{{"rat", "1,2", "did you mean 'rate'"},
                                                         {"rate", "1:2", "LO:HI:COUNT"},
                                                         {"rate", "1:2:1", "at least 2"},
                                                         {"rate", "1:20:3", "-10 to 10"},
                                                         {"rate", "0:1:3:log", "cross 0"},
                                                         {"rate", "1,,2", "empty value"},
                                                         {"rate", "1,1.0", "twice"},
                                                         {"width", "1:2:3", "whole number"},
                                                         {"rate", "0:1:1e9", "at most"},
                                                         {"rate", "", "empty value"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(refusal([&] { varied(mistake[0], mistake[1]); }),
                AllOf(HasSubstr("--vary: "), HasSubstr(mistake[2])));
  }
  EXPECT_THAT(refusal([] {
                SweepGrid(dials(), {.sweep = {.vary = {{"size", "1,2"}, {"width", "3"}}}});
              }),
              HasSubstr("width is varied twice"));
}

TEST(Journal, KeepsExactlyTheRecordsThatWereWhole) {
  const TempFolder folder;
  std::vector<uint64_t> ends;
  {
    Journal journal(folder / "whole", "a sweep", 3, false);
    for (const uint64_t run : {2, 0, 1}) {
      journal.append({.run = run, .hash = run + 7, .names = {"sum"}, .finals = {0.5}});
      ends.push_back(file_size(folder / "whole"));
    }
  }
  const std::string whole = file_contents(folder / "whole");
  for (size_t size = 0; size <= whole.size(); size += 3) {
    Journal journal(folder.write("cut", whole.substr(0, size)), "a sweep", 3, false);
    const auto expected = std::upper_bound(ends.begin(), ends.end(), size) - ends.begin();
    ASSERT_EQ(journal.done_count(), expected);
    journal.append({.run = 1, .hash = 99});
    ASSERT_EQ(Journal(folder / "cut", "a sweep", 3, false).read(1).hash, 99);
  }
  std::string damaged = whole;
  damaged[ends[0] + 30] ^= 1;
  EXPECT_EQ(Journal(folder.write("damaged", damaged), "a sweep", 3, false).done_count(), 1);
  const auto reason_for = [&](const std::string& bytes) {
    return refusal([&] { Journal(folder.write("other", bytes), "a sweep", 3, false); });
  };
  EXPECT_THAT(reason_for("tessera sweep journal, format 2\n"), HasSubstr("newer Tessera"));
  EXPECT_THAT(reason_for(std::string(99, 'x')), HasSubstr("not a sweep's journal"));
}

std::map<uint64_t, Bytes> results_of(const Sweep& sweep, RunnerOptions options, unsigned threads) {
  options.setup = make_setup(sweep.model().descriptor(), sweep.spec());
  options.setup.threads = std::make_shared<ThreadPool>(threads);
  std::map<uint64_t, Bytes> results;
  LocalQueue queue({.runs = sweep.runs(), .keep = [&](const RunResult& result) {
                      EXPECT_TRUE(results.emplace(result.run, result.packed()).second);
                    }});
  work_through(queue, sweep, options);
  EXPECT_EQ(results.size(), sweep.runs());
  return results;
}

TEST(SweepRunner, BatchesThreadsAndSlicesChangeNoResult) {
  const LogSink before = set_log_sink([](LogLevel, const std::string&) {});
  for (const uint64_t every : {1, 4, 9, 100}) {
    RunSpec spec{.parameters = settings_from({"lasts=0"}), .steps = 18, .every = every};
    if (every != 9) spec.average_from = every % 7;
    spec.changes = {{0, settings_from({"gain=3"})}, {9, {}, {{"cell", 2, 2, 5, 5, 1, 4}}}};
    spec.sweep = {8, {{"gain", "12:14:3"}, {"height", "9,40"}}, {"cell=1,2"}};
    const Sweep sweep(stir_model(), spec);
    const auto expected = results_of(sweep, {}, 1);
    EXPECT_TRUE(results_of(sweep, {}, 3) == expected);
    EXPECT_TRUE(results_of(sweep, {.batched = true}, 2) == expected);
    EXPECT_TRUE(results_of(sweep, {.memory_limit = 2000, .batched = true}, 2) == expected);
  }
  set_log_sink(before);
}

TEST(SweepRunner, AFailureInABatchSpoilsNoOtherRun) {
  RunSpec spec{.parameters = settings_from({"bad_replica=3"}), .every = 1};
  spec.sweep.replicas = 20;
  const Sweep sweep(stir_model(), spec);
  const auto results = results_of(sweep, {.batched = true}, 1);
  EXPECT_TRUE(results == results_of(sweep, {}, 1));
  for (const auto& [run, bytes] : results) EXPECT_EQ(RunResult::unpacked(bytes).failed(), run == 3);
}

}  // namespace
}  // namespace tessera::host
