// The same bits however a run is carried out, and what it shows on the way.
#include "tests/plugins/epidemic/fixture.hpp"

namespace tessera::test {
namespace {

using EpidemicRunning = EpidemicTest;

std::vector<Keys> large_cases() {
  return {{"nodes=150001", "p_infect=0.05"},
          {"nodes=150001", "network=barabasi-albert", "scheme=sirs", "infected=77"},
          {"nodes=150001", "network=watts-strogatz", "p_rewire=0.01", "scheme=seir", "infected=5"},
          {"nodes=5000", "p_edge=0.2", "p_infect=0.0005"},
          {"nodes=150001", "p_edge=1", "p_infect=3e-6"}};
}

std::uint64_t hash_after(const NodeRun& run, std::uint64_t steps) {
  run->step(steps);
  return run->hash();
}

TEST_P(EpidemicRunning, ThreadsBackEndsAndThePlainPathAgree) {
  for (const Keys& keys : large_cases()) {
    SCOPED_TRACE(testing::PrintToString(keys));
    const std::uint64_t expected = hash_after(start_on_cpu(keys), 30);
    EXPECT_EQ(hash_after(start(keys, {.threads = 3}), 30), expected);
    EXPECT_EQ(hash_after(start(keys, {.plain = true}), 30), expected);
  }
}

using EpidemicKernels = EpidemicTest;

TEST_P(EpidemicKernels, AgreeWithThePlainPath) {
  for (const Keys& keys :
       {Keys{"nodes=20000"}, Keys{"nodes=999", "p_edge=0.5", "p_infect=0.001"}}) {
    EXPECT_EQ(hash_after(start(keys), 20), hash_after(start_on_cpu(keys, {.plain = true}), 20));
  }
}

TESSERA_ON_EVERY_TARGET(EpidemicKernels);

TEST_P(EpidemicRunning, FinishesAtTheSameStepHoweverStepsAreGrouped) {
  for (const char* recovery : {"p_recover=0.1", "p_recover=0"}) {
    const Keys keys{"nodes=3000", "mean_degree=3", "p_infect=0.1", recovery};
    const NodeRun whole = start(keys);
    const std::uint64_t last = whole->step(100000).steps;
    for (const std::uint64_t group : {std::uint64_t{1}, std::uint64_t{7}, last - 1, last}) {
      const NodeRun run = start(keys);
      while (!run->step(group).finished) ASSERT_LT(run->steps_done(), last);
      EXPECT_EQ(run->steps_done(), last);
      EXPECT_EQ(run->hash(), whole->hash());
      EXPECT_EQ(run->step(5).steps, 0);
    }
  }
}

TEST_P(EpidemicRunning, SeriesHoldsWhatReduceWouldGive) {
  const NodeRun run = start({"nodes=2000", "scheme=sirs"});
  const NodeRun single = start({"nodes=2000", "scheme=sirs"});
  std::vector<double> series;
  ASSERT_EQ(run->step(150, &series).steps, 150);
  std::vector<double> expected;
  std::vector<double> infected{single["I"]};
  for (int step = 0; step < 150; ++step) {
    single->step(1);
    for (const double value : single->reduce(false).scalars) expected.push_back(value);
    infected.push_back(single["I"]);
  }
  EXPECT_EQ(series, expected);
  const auto peak = std::max_element(infected.begin(), infected.end());
  EXPECT_EQ(run["peak"], *peak);
  EXPECT_EQ(run["peak_step"], peak - infected.begin());
}

TEST_P(EpidemicRunning, ABatchEqualsItsRunsAlone) {
  constexpr std::uint64_t steps = 1100;
  const SampleGraph weighted = SampleGraph{.hub_edges = 700, .weighted = true}.build();
  const Keys from_file = weighted.keys() + Keys{graph(weighted.text)};
  std::vector<Keys> cases{{"nodes=900", "graph_seed=1"},
                          {"nodes=900", "graph_seed=1", "scheme=sirs"},
                          {"nodes=900", "graph_seed=2", "scheme=seir"},
                          {"nodes=12001", "p_recover=0"},
                          {"nodes=1", "p_infected=1"},
                          {"nodes=700", "p_infected=0"},
                          {"nodes=2000", "network=barabasi-albert", "scheme=sis"},
                          {"nodes=600", "p_edge=1", "p_infect=0.001"},
                          {"nodes=40000"},
                          from_file};
  cases.resize(300, {"nodes=50"});
  std::vector<ModelRun> together;
  std::vector<ModelRun> alone;
  for (std::uint64_t index = 0; index < cases.size(); ++index) {
    together.push_back(start(cases[index], {.replica = index}));
    alone.push_back(start_on_cpu(cases[index], {.replica = index}));
    together.back()->step(index % 7);
    alone.back()->step(index % 7);
  }
  const auto results = step_batch(together, steps);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    std::vector<double> series;
    const bool finished = alone[index]->step(steps, &series).finished;
    series.resize(results[index].first.size());
    EXPECT_EQ(results[index].first, series) << index;
    EXPECT_EQ(together[index]->hash(), alone[index]->hash()) << index;
    EXPECT_EQ(together[index]->step(0).finished, finished) << index;
  }
}

TEST_P(EpidemicRunning, ASharedNetworkOutlivesTheRunThatBuiltIt) {
  const Keys network{"nodes=800", "graph_seed=3"};
  auto builder = std::make_unique<NodeRun>(start(network));
  const NodeRun heir = start(network, {.replica = 1});
  builder.reset();
  const NodeRun expected = start_on_cpu(network, {.replica = 1});
  EXPECT_EQ(hash_after(heir, 30), hash_after(expected, 30));
  EXPECT_EQ(heir.places(), expected.places());
}

TEST_P(EpidemicRunning, ALargeWeightedNetworkAgreesWithThePlainPath) {
  const SampleGraph sample = SampleGraph{33000, 20000, 700, true, true}.build();
  const Keys keys = sample.keys() + Keys{graph(sample.text), "scheme=sirs"};
  EXPECT_EQ(hash_after(start(keys), 30), hash_after(start_on_cpu(keys, {.plain = true}), 30));
}

TEST_P(EpidemicRunning, ResumesFromAStateSavedOnAnyBackEnd) {
  const Keys keys{"nodes=5000", "scheme=seir"};
  const NodeRun original = start_on_cpu(keys);
  original->step(25);
  const NodeRun resumed = start(keys);
  resumed->step(300);
  resumed.load(original.save(), 0);
  EXPECT_EQ(resumed.save(), original.save());
  EXPECT_EQ(hash_after(resumed, 20), hash_after(original, 20));
}

TEST_P(EpidemicRunning, RefusesAStateThatDoesNotFit) {
  const NodeRun run = start({"nodes=100"});
  const std::uint64_t before = hash_after(run, 3);
  std::string damaged = start({"nodes=100"}).save();
  expect_refusal([&] { run.load(damaged.substr(0, damaged.size() - 1), 0); }, "ends early");
  damaged[damaged.size() - 401] = 9;
  expect_refusal([&] { run.load(damaged, 0); }, "node number 99 the value 9");
  expect_refusal([&] { run.load(start({"nodes=101"}).save(), 0); }, "number of nodes is 101");
  expect_refusal([&] { run.load(start({"nodes=100", "scheme=sis"}).save(), 0); }, "compartments");
  EXPECT_EQ(run->hash(), before);
}

TEST_P(EpidemicRunning, ReplicasShareANetworkOnlyUnderGraphSeed) {
  const auto places = [this](const Keys& keys, std::uint64_t replica) {
    return start(keys + Keys{"nodes=3000"}, {.seed = 4, .replica = replica}).places();
  };
  EXPECT_NE(places({}, 0), places({}, 1));
  EXPECT_EQ(places({"graph_seed=4"}, 1), places({}, 0));
  EXPECT_NE(start({"graph_seed=4"}, {.replica = 1})->hash(), start({"graph_seed=4"})->hash());
}

TEST_P(EpidemicRunning, ThePictureShowsEachNodeAtItsPlace) {
  const NodeRun run = start({"nodes=2001"});
  run->step(6);
  const std::vector<std::int64_t> places = run.places();
  EXPECT_EQ(places, start_on_cpu({"nodes=2001"}).places());
  host::View view = run.picture();
  const auto shown = run.view<std::uint8_t>(view);
  view.field = 1;
  const auto times = run.view<int>(view);
  const std::vector<int> state = states(run);
  const std::vector<int> first = infected_at(run);
  for (std::size_t place = 0; place < places.size(); ++place) {
    ASSERT_EQ(shown[place], places[place] < 0 ? 255 : state[places[place]]);
    ASSERT_EQ(times[place], places[place] < 0 ? -1 : first[places[place]]);
  }
}

TEST_P(EpidemicRunning, OneInfectedNodeSurvivesZoomingOut) {
  const NodeRun run = start({"nodes=40000", "infected=12345"});
  host::View view = run.picture();
  view.pixels_x = 7;
  view.pixels_y = 5;
  const auto shown = run.view<std::uint8_t>(view);
  ASSERT_EQ(std::count(shown.begin(), shown.end(), 1), 1);
  view.mode = TESSERA_VIEW_PLACES;
  EXPECT_EQ(run.view<std::int64_t>(view)[std::find(shown.begin(), shown.end(), 1) - shown.begin()],
            12345);
}

TEST_P(EpidemicRunning, StaysWithinTenBytesAnEdgeAnd24ANode) {
  const NodeRun run = start({"nodes=200000", "p_infect=1", "p_recover=1"}, {.threads = 2});
  run->step(20);
  EXPECT_EQ(run.places().size(), 448 * 447);
  EXPECT_LT(run->instance().refresh_info().memory_bytes, 10 * run["edges"] + 24 * run["nodes"]);
}

TESSERA_ON_BOTH_BACKENDS(EpidemicRunning);

}  // namespace
}  // namespace tessera::test
