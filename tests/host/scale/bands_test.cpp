#include "host/engine/bands/banded_simulation.hpp"
#include "host/engine/bands/fitting.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

Setup stir_setup(const Words& assignments) {
  return make_setup(stir_model().descriptor(), {.parameters = settings_from(assignments)});
}

Bytes saved_state(Simulation& simulation) {
  Bytes state;
  simulation.save([&](auto bytes) { state.insert(state.end(), bytes.begin(), bytes.end()); });
  return state;
}

void load_state(Simulation& simulation, const Bytes& state, uint64_t step) {
  auto next = state.begin();
  simulation.load(
      [&](std::span<std::byte> bytes) {
        std::copy_n(next, bytes.size(), bytes.begin());
        next += std::ssize(bytes);
      },
      step);
  EXPECT_TRUE(next == state.end());
}

TEST(BandPlan, KeepsWithinTheLimitAndGhostsWithinTheNextSlice) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const uint64_t row_bytes = 1 + random() % (uint64_t{1} << random() % 20);
    const uint64_t reach = 1 + random() % 3;
    const uint64_t margin = random() % 3;
    const uint64_t most_steps = random() % 2;
    const BandNeeds needs{
        {0, 1, row_bytes, reach, 8, row_bytes * (1 + random() % 3), margin, most_steps},
        reach + margin + random() % (uint64_t{1} << random() % 20),
        random() % 2 == 0 ? Backend::cpu : Backend::cuda};
    const uint64_t limit = least_working_memory(needs) + random() % (uint64_t{1} << random() % 36);
    const BandPlan plan = plan_bands(needs, limit);
    const uint64_t longest = RowRange{0, needs.rows}.part(0, plan.slices).count;
    const uint64_t halo = plan.depth * reach + margin;
    const uint64_t buffers = needs.backend == Backend::cpu ? plan.spares * longest + 2 * halo : 0;
    ASSERT_LE(plan.lanes * (longest + 2 * halo) * needs.layout.working_bytes_per_row +
                  buffers * row_bytes,
              limit);
    ASSERT_GE(needs.rows / plan.slices, halo);
    ASSERT_TRUE(most_steps == 0 || plan.depth <= most_steps);
    ASSERT_GE(plan.spares, std::min<uint64_t>(3, plan.slices));
  }
}

TEST(BandPlan, ALargeFloatGridTakesHundredsOfStepsATripOnFourLanes) {
  const uint64_t row_bytes = 32768 * 8;
  const BandPlan plan =
      plan_bands({{0, 1, row_bytes, 1, 8, 2 * row_bytes}, 32768, Backend::cuda}, uint64_t{4} << 30);
  EXPECT_EQ(plan.lanes, 4);
  EXPECT_EQ(plan.depth, 256);
  EXPECT_EQ(plan.slices, 22);
}

void do_something_to_both(std::mt19937_64& random, Simulation& whole, Simulation& banded) {
  const uint64_t height = whole.info().picture_height;
  const uint64_t y = random() % height;
  const uint64_t rows = 1 + random() % (height - y);
  switch (random() % 5) {
    case 0: {
      std::array<std::vector<double>, 2> series;
      const uint64_t steps = random() % 30;
      const StepOutcome expected = whole.step(steps, series.data());
      const StepOutcome outcome = banded.step(steps, &series[1]);
      EXPECT_EQ(outcome.steps, expected.steps);
      EXPECT_EQ(outcome.finished, expected.finished);
      EXPECT_EQ(series[0], series[1]);
      break;
    }
    case 1: {
      const Patch patch{0, 1, y, 2, rows, std::vector<double>(2 * rows, 3)};
      whole.write(patch);
      banded.write(patch);
      break;
    }
    case 2: {
      Values values = whole.info().values;
      apply_settings(whole.model(), settings_from({"gain=" + std::to_string(y % 10)}), values);
      whole.set_live(values);
      banded.set_live(values);
      break;
    }
    case 3: {
      const View view{0, 0, y, 3, rows, 2, 1 + random() % (2 * rows)};
      std::vector<int32_t> expected(2 * view.pixels_y);
      std::vector<int32_t> pixels(expected.size(), -1);
      whole.render(view, expected.data());
      banded.render(view, pixels.data());
      EXPECT_EQ(pixels, expected);
      break;
    }
    default:
      EXPECT_EQ(saved_state(banded), saved_state(whole));
      whole.step(2);
      load_state(banded, saved_state(whole), whole.steps_done());
  }
}

TEST(BandedSimulation, EqualsAWholeOneWhateverIsDoneToIt) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 60; ++trial) {
    const uint64_t limit = 504 + random() % (uint64_t{200} << random() % 8);
    const BandOptions options{limit, nullptr, static_cast<unsigned>(1 + random() % 4)};
    const host::Setup setup =
        stir_setup({"width=3", fmt::format("height={}", 2 + random() % 150),
                    fmt::format("wraps={}", trial % 2), fmt::format("lasts={}", random() % 120),
                    fmt::format("budget={}", limit)});
    SCOPED_TRACE(fmt::format("trial {}, limit {}, {} lanes", trial, limit, options.lanes));
    WholeSimulation whole(stir_model(), setup);
    BandedSimulation banded(make_banded_instance(stir_model(), setup, nullptr), setup, options);
    for (int action = 0; action < 12; ++action) {
      do_something_to_both(random, whole, banded);
      ASSERT_EQ(banded.steps_done(), whole.steps_done());
      ASSERT_EQ(banded.reduce(false).scalars, whole.reduce(false).scalars);
      ASSERT_EQ(banded.hash(), whole.hash());
    }
  }
}

TEST(BandPlan, ResidentRowsHaveAMiddleAndKeepWithinTheLimit) {
  const BandNeeds needs{{0, 1, 16384 * 8, 1, 8, 16384 * 16}, 8192, Backend::cuda};
  const uint64_t bytes = (8192 + 6 * 48) * needs.layout.working_bytes_per_row;
  EXPECT_EQ(plan_resident_bands(needs, bytes).value_or(BandPlan{}).depth, 48);
  EXPECT_FALSE(plan_resident_bands(needs, bytes - 1));
  EXPECT_EQ(plan_resident_bands({{0, 1, 8, 5, 8, 16}, 31}, bytes).value_or(BandPlan{}).depth, 2);
  EXPECT_FALSE(plan_resident_bands({{0, 1, 8, 5, 8, 16}, 14}, bytes));
}

class Resident : public testing::TestWithParam<Backend> {};

TEST_P(Resident, EqualsAWholeGridWhateverIsDoneToIt) {
  if (GetParam() == Backend::cuda) TESSERA_NEEDS_GPU();
  std::mt19937_64 random(3);
  for (const char* line : {"gray-scott start=scattered", "gray-scott boundary=no-flux",
                           "gray-scott boundary=fixed", "fire density=0.7 growth=0.05",
                           "fire density=0.6 boundary=closed", "laser pump=0.05 noise=0.01"}) {
    const Words words = words_of(line);
    const LoadedModel model = load_unprobed(test::plugin_file(words[0])).front();
    for (const uint64_t height : {3, 17, 100, 331}) {
      SCOPED_TRACE(fmt::format("{}, {} rows", line, height));
      const Words settings = Words(words.begin() + 1, words.end()) +
                             Words{"width=70", fmt::format("height={}", height)};
      host::Setup setup = make_setup(model.descriptor(), {.parameters = settings_from(settings)});
      WholeSimulation whole(model, setup);
      setup.backend = GetParam();
      BandedSimulation banded(make_banded_instance(model, setup, nullptr), setup, {});
      ASSERT_TRUE(banded.is_resident());
      for (int round = 0; round < 4; ++round) {
        std::array<std::vector<double>, 2> series;
        const uint64_t steps = random() % 150;
        EXPECT_EQ(banded.step(steps, series.data()).steps, whole.step(steps, &series[1]).steps);
        EXPECT_EQ(series[0], series[1]);
        EXPECT_EQ(hash_of_fields(banded), hash_of_fields(whole));
        EXPECT_EQ(saved_state(banded), saved_state(whole));
        whole.step(3);
        load_state(banded, saved_state(whole), whole.steps_done());
        if (whole.info().fields[0].has(TESSERA_FIELD_WRITABLE)) {
          const Patch patch{0, random() % 70, 1, 1, height - 1, std::vector<double>(height - 1, 1)};
          whole.write(patch);
          banded.write(patch);
        }
        ASSERT_EQ(banded.reduce(false).scalars, whole.reduce(false).scalars);
        ASSERT_EQ(banded.hash(), whole.hash());
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, Resident, testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& backend) { return to_string(backend.param); });

void expect_same_sights(Simulation& whole, Simulation& banded, std::mt19937_64& random) {
  const Observation expected = whole.reduce(true);
  const Observation found = banded.reduce(true);
  EXPECT_EQ(found.scalars, expected.scalars);
  EXPECT_EQ(found.arrays, expected.arrays);
  EXPECT_EQ(banded.hash(), whole.hash());
  EXPECT_EQ(hash_of_fields(banded), hash_of_fields(whole));
  const InstanceInfo& info = whole.info();
  for (size_t field = 0; field < info.fields.size(); ++field) {
    const uint64_t y = random() % info.picture_height;
    const uint64_t rows = 1 + random() % (info.picture_height - y);
    const View view{field, 0, y, info.picture_width, rows, 3, rows};
    std::array pixels{Bytes(3 * rows * sizeof(double)), Bytes(3 * rows * sizeof(double))};
    whole.render(view, pixels[0].data());
    banded.render(view, pixels[1].data());
    EXPECT_TRUE(pixels[0] == pixels[1]) << info.fields[field].name;
  }
}

using FeatureBands = testing::TestWithParam<FeatureCase>;

TEST_P(FeatureBands, EqualAWholeGridSlicedOrKept) {
  const FeatureCase& rule = GetParam();
  if (rule.backend == Backend::cuda) TESSERA_NEEDS_GPU();
  const LoadedModel model = rule.load();
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 16; ++trial) {
    const Words settings = rule.draw_settings(random);
    SCOPED_TRACE(testing::PrintToString(settings));
    host::Setup setup = make_setup(model.descriptor(), {.parameters = settings_from(settings)});
    WholeSimulation whole(model, setup);
    setup.backend = rule.backend;
    if (trial % 8 > 5) setup.flags |= TESSERA_SETUP_PLAIN;
    auto instance = make_banded_instance(model, setup, nullptr);
    const bool kept = trial % 2 == 0;
    BandOptions options{.lanes = static_cast<unsigned>(1 + random() % 3)};
    const BandNeeds needs{band_layout(*instance), whole.info().picture_height, rule.backend};
    const uint64_t least = least_working_memory(needs);
    const uint64_t unsliced = needs.rows * needs.layout.working_bytes_per_row;
    if (!kept) options.memory_limit = std::max(least, trial % 4 == 1 ? 0 : unsliced);
    BandedSimulation banded(std::move(instance), setup, options);
    ASSERT_TRUE(!kept || banded.is_resident());
    ASSERT_TRUE(trial % 4 != 1 || banded.slices() > 1);

    for (uint64_t round = 0; round < 4 && !HasFailure(); ++round) {
      std::array<std::vector<double>, 2> series;
      const uint64_t steps = 1 + random() % 9;
      whole.step(steps, round % 2 == 0 ? series.data() : nullptr);
      banded.step(steps, round % 2 == 0 ? &series[1] : nullptr);
      EXPECT_EQ(series[0], series[1]);
      if (round != 1) expect_same_sights(whole, banded, random);
      if (round == 0) {
        const Patch patch{0, 0, 0, 1, needs.rows, std::vector<double>(needs.rows, 1)};
        whole.write(patch);
        banded.write(patch);
      }
      if (round != 2) continue;
      EXPECT_EQ(saved_state(banded), saved_state(whole));
      whole.step(3);
      load_state(banded, saved_state(whole), whole.steps_done());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Rules, FeatureBands, testing::ValuesIn(feature_cases()),
                         testing::PrintToStringParamName());

TEST(BandedSimulation, IsSlicedIfThePluginKeepsNoRowsOrTheyPassTheLimit) {
  const host::Setup stir = stir_setup({"height=600"});
  EXPECT_FALSE(
      BandedSimulation(make_banded_instance(stir_model(), stir, nullptr), stir, {}).is_resident());
  const LoadedModel model = load_unprobed(test::plugin_file("gray-scott")).front();
  const host::Setup setup = make_setup(model.descriptor(), {});
  EXPECT_FALSE(BandedSimulation(make_banded_instance(model, setup, nullptr), setup, {4 << 20})
                   .is_resident());
}

TEST(BandedSimulation, AFailingSliceEndsTheTripOnAllLanes) {
  for (const char* row : {"bad_row=0", "bad_row=300", "bad_row=599"}) {
    const host::Setup setup = stir_setup({"height=600", row});
    BandedSimulation banded(make_banded_instance(stir_model(), setup, nullptr), setup,
                            {20000, nullptr, 4});
    EXPECT_THAT(refusal([&] { banded.step(9); }, Error::Kind::failure), HasSubstr("doomed"));
  }
}

TEST(Fitting, SlicesOnlyWhatPassesTheLimit) {
  const host::Setup setup = stir_setup({"size=100"});
  EXPECT_EQ(make_fitting_simulation(stir_model(), setup, {})->slices(), 1);
  EXPECT_EQ(make_fitting_simulation(stir_model(), setup, {80000})->slices(), 1);
  EXPECT_GT(make_fitting_simulation(stir_model(), setup, {79999})->slices(), 1);
}

using MemoryLimit = ScaleTest;

TEST_F(MemoryLimit, TooSmallALimitIsRefusedWithTheLeastThatWorks) {
  const std::string message = complaint(words_of("run stir --memory-limit 100"));
  const std::string marker = "the least that works is ";
  ASSERT_THAT(message, HasSubstr(marker));
  const uint64_t least = std::stoull(message.substr(message.find(marker) + marker.size()));
  expect_same_outcome(json_of({"run", "stir", "--memory-limit", std::to_string(least)}),
                      json_of({"run", "stir"}));
  EXPECT_THAT(complaint({"run", "stir", "--memory-limit", std::to_string(least - 1)}),
              HasSubstr(marker));
}

TEST_F(MemoryLimit, ALineRunsIfItFitsAndOtherwiseSaysWhatItNeeds) {
  add_plugin("feature_rules");
  const Words run = words_of("run rod-4 --set width=4096 --steps 3 --memory-limit");
  expect_same_outcome(json_of(run + Words{"1G"}), json_of(Words(run.begin(), run.end() - 1)));
  const std::string message = complaint(run + Words{"1K"});
  const std::string marker = "a grid of 1 row is too low to slice, and whole it needs ";
  ASSERT_THAT(message, HasSubstr(marker));
  const uint64_t needed = std::stoull(message.substr(message.find(marker) + marker.size()));
  EXPECT_EQ(json_of(run + Words{std::to_string(needed)})["slices"], 1);
}

TEST_F(MemoryLimit, SizesAreReadInTheirUsualSpellings) {
  const Json expected = json_of(words_of("run stir --memory-limit 2048"));
  for (const char* size : {"2K", "2k", "2KiB", "2 KB", "0.001953125M"}) {
    EXPECT_EQ(json_of({"run", "stir", "--memory-limit", size})["slices"], expected["slices"]);
  }
  for (const char* size : {"", "G", "0", "lots", "1X", "nan", "1e30T"}) {
    EXPECT_THAT(complaint({"run", "stir", "--memory-limit", size}), HasSubstr("such as 512M"));
  }
}

TEST_F(MemoryLimit, AModelWithoutBandsRunsIfItFitsAndOtherwiseSaysWhy) {
  EXPECT_EQ(json_of(words_of("run epidemic --set nodes=2000 --memory-limit 64M"))["slices"], 1);
  EXPECT_THAT(complaint(words_of("run epidemic --set nodes=2000 --backend cpu --memory-limit 1K")),
              AllOf(HasSubstr("cannot be sliced"), HasSubstr("tessera.bands")));
}

TEST_F(MemoryLimit, BenchComparesSlicesAndSweepsWithTheirBaselines) {
  const Json rows = json_of(words_of("bench stir --threads 2 --only sliced --only sweep"))["rows"];
  ASSERT_EQ(rows.size(), 2);
  for (const Json& row : rows) {
    EXPECT_EQ(row["equals_plain"], true);
    EXPECT_GT(row["share_of_baseline"], 0);
  }
  EXPECT_EQ(rows[1]["updates_per_step"], 5 * 9 * 61);
}

using BenchedCommand = ScaleTest;

TEST_F(BenchedCommand, WritesResultsElsewhereAndSkipsRanksWithoutMpirun) {
  create_directory(folder_ / "temporary");
  environment_.push_back("TMPDIR=" + (folder_ / "temporary").string());
  const Json rows =
      json_of(words_of("bench stir --threads 1 --timings 1 --only command-*"))["rows"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["state_hash"],
            json_of(words_of("run stir --set size=64 --steps 6"))["state_hash"]);
  EXPECT_EQ(rows[0]["steps"], 6);
  EXPECT_EQ(rows[0]["equals_plain"], true);
  EXPECT_GT(rows[0]["share_of_baseline"], 0);
  EXPECT_TRUE(is_empty(folder_ / "temporary"));
  EXPECT_EQ(rows[1]["remark"], "mpirun is not installed");
}

using Sliced = ModelCaseTest;

TEST_P(Sliced, GivesTheSameResultsAsTheWholeGrid) {
  const Words run = words_of("run model.toml --every 1 --frames 30 --average-from 10 --out");
  const Json whole = json_of(run + Words{"whole", "--backend", "cpu"});
  const Json in_slices = json_of(run + Words{"sliced"} + backend() + sliced());
  EXPECT_GT(in_slices["slices"], 2);
  expect_same_outcome(whole, in_slices);
  expect_same_files("whole", "sliced", run_results);
  EXPECT_EQ(json_of(words_of("run model.toml") + backend() + sliced())["state_hash"],
            whole["state_hash"]);
}

INSTANTIATE_TEST_SUITE_P(Models, Sliced, testing::ValuesIn(model_cases(true)),
                         testing::PrintToStringParamName());

// Large enough for deep trips on all lanes.
TEST_F(MemoryLimit, CudaPipelineGivesTheSameHash) {
  TESSERA_NEEDS_GPU();
  for (const char* model :
       {"gray-scott --set start=scattered --memory-limit 96M",
        "fire --set density=0.62 --set fires=500 --memory-limit 4M", "laser --memory-limit 16M"}) {
    const Words words = words_of(model);
    const Words common = words_of("--set width=4000 --set height=9001 --steps 300 --backend cuda");
    const Json in_slices = json_of(Words{"run"} + words + common);
    EXPECT_GT(in_slices["slices"], 4);
    expect_same_outcome(in_slices,
                        json_of(Words{"run"} + Words(words.begin(), words.end() - 2) + common));
  }
}

}  // namespace
}  // namespace tessera::host
