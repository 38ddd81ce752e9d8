// Fires that are drawn at random, or named on the map.
#include <gmock/gmock.h>

#include "fixture.hpp"
#include "host/formats/rasters/raster.hpp"

namespace tessera::test::wildfire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Six cells, of which the second is a lake.
class WildfireIgnitions : public testing::Test {
 protected:
  RunOptions weighted(const std::vector<double>& weights) {
    return {
        .inputs = {{"ignition_weight", maps_.folder.write("w.asc", esri_ascii(land_, weights))}}};
  }

  void expect_shares(const Settings& settings, RunOptions options,
                     const std::vector<double>& shares) {
    constexpr int replicas = 600;
    std::vector<double> lit(6);
    for (options.replica = 0; options.replica < replicas; ++options.replica) {
      const std::vector<double> state = maps_.run(settings, options).field("state");
      for (int cell = 0; cell < 6; ++cell) lit[cell] += state[cell] == fire;
    }
    for (int cell = 0; cell < 6; ++cell) {
      const double p = shares[cell];
      EXPECT_NEAR(lit[cell], replicas * p, 4 * std::sqrt(replicas * p * (1 - p))) << cell;
    }
  }

  const Land land_{3, 2, 20, 35, {31, 102, 31, 31, 31, 31}};
  const Maps maps_{land_};
};

TEST_F(WildfireIgnitions, FallEvenlyOnFuelThatIsNotLit) {
  expect_shares({{"ignitions", "2"}, {"ignite", "0,0"}}, {}, {1, 0, 0.5, 0.5, 0.5, 0.5});
  const ModelRun all = maps_.run({{"ignitions", "9"}});
  EXPECT_EQ(all.observe("burning"), 5);
  EXPECT_THAT(all.log(), HasSubstr("only 5 cells can be lit"));
}

TEST_F(WildfireIgnitions, FollowTheWeightsWithoutRepeats) {
  const RunOptions options = weighted({1, 50, 0, no_data, 2, 5});
  expect_shares({}, options, {1.0 / 8, 0, 0, 0, 2.0 / 8, 5.0 / 8});
  // Of two draws, a cell is missed if the other two come first.
  const auto drawn = [](double a, double b) { return 1 - a * b / 8 * (1 / (8 - a) + 1 / (8 - b)); };
  expect_shares({{"ignitions", "2"}}, options, {drawn(2, 5), 0, 0, 0, drawn(1, 5), drawn(1, 2)});
}

TEST_F(WildfireIgnitions, WeightsThatMakeNoSenseAreRefused) {
  EXPECT_THAT(refusal([&] {
                (void)maps_.run({}, weighted({1, 1, 1, 1, -2, 1}));
              }),
              HasSubstr("ignition_weight is -2 at 1,1"));
  EXPECT_THAT(refusal([&] {
                (void)maps_.run({}, weighted({0, 1, 0, 0, 0, 0}));
              }),
              HasSubstr("on no cell with fuel"));
}

TEST_F(WildfireIgnitions, WeightsWithoutDataLeaveNoHoleInTheBurnProbability) {
  (void)weighted({no_data, no_data, no_data, no_data, no_data, 1});
  const host::ProcessResult result =
      run_tessera({"sweep", "wildfire", "--input", "fuel=fuel.asc", "--input",
                   "ignition_weight=w.asc", "--set", "p0=1", "--replicas", "2", "--mean-field",
                   "state=fire,ash", "--backend", "cpu", "--out", "out"},
                  maps_.folder.path());
  ASSERT_TRUE(result.succeeded()) << result.errors;
  EXPECT_THAT(host::read_raster(maps_.folder / "out/mean_state_fire_ash.asc").values,
              ElementsAre(1, 0, 1, 1, 1, 1));
}

// The map runs east from 457900 to 457960, and north from 5716800 to 5716870.
TEST_F(WildfireIgnitions, AreNamedInMapCoordinates) {
  const auto state_after = [&](const char* places) {
    return maps_.run({{"ignite_at", places}}).field("state");
  };
  EXPECT_THAT(state_after("457919.9,5716835.1; (457940.1, 5.7168349e6)"),
              ElementsAre(fire, empty, tree, tree, tree, fire));
  EXPECT_THAT(state_after("457960 5716870;457900,5716800;"),
              ElementsAre(tree, empty, fire, fire, tree, tree));
  EXPECT_THAT(maps_.run({{"ignite_at", "457930,5716860"}}).log(), HasSubstr("1,0 holds no fuel"));
  for (const auto& wrong :
       {std::pair{"457899,5716810", "east is 457900 to 457960 and north is 5716800 to 5716870"},
        {"5716810,457910", "the longitude, comes first"},
        {"457910,5,5716810,5", "is not a place"},
        {"457910,nan", "is not a place"}}) {
    EXPECT_THAT(refusal([&] { state_after(wrong.first); }), HasSubstr(wrong.second));
  }
  EXPECT_THAT(refusal([] {
                ModelRun(model(), {{"ignite_at", "1,1"}});
              }),
              HasSubstr("needs an input that says where it lies"));
}

}  // namespace
}  // namespace tessera::test::wildfire
