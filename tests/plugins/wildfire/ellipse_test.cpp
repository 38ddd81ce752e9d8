// Spread at a rate, against the ellipse and what Huygens' principle makes of it.
#include <gmock/gmock.h>

#include "fixture.hpp"

namespace tessera::test::wildfire {
namespace {

/// The default rate, in metres a minute.
constexpr double calm_rate = 2;

/// The fire after one minute, by its axes: it reaches `calm_rate` to either side, and its rear
/// focus is the point that was lit.
struct UnitEllipse {
  double drift;
  double from;

  [[nodiscard]] double long_axis() const { return calm_rate * std::hypot(1, drift); }
  [[nodiscard]] double centre() const { return calm_rate * drift; }
  [[nodiscard]] double along(double east, double south) const {
    return -east * std::sin(from * degree) + south * std::cos(from * degree);
  }

  /// Solves ((u - c t) / a)^2 + (v / b)^2 = t^2.
  [[nodiscard]] double minutes_to(double east, double south) const {
    const double u = along(east, south) / long_axis();
    const double v = along(south, -east) / calm_rate;
    const double e = centre() / long_axis();
    return (std::sqrt(u * u + (1 - e * e) * v * v) - u * e) / (1 - e * e);
  }

  /// How far it extends in a direction of length 1.
  [[nodiscard]] double extent(double east, double south) const {
    const double ahead = along(east, south);
    return centre() * ahead + std::hypot(long_axis() * ahead, calm_rate * along(south, -east));
  }
};

Settings ellipse(double speed, double from, double step_minutes, const std::string& ignite) {
  return {{"spread", "ellipse"},
          {"wind_speed", fmt::format("{}", speed)},
          {"wind_from", fmt::format("{}", from)},
          {"step_minutes", fmt::format("{}", step_minutes)},
          {"ignite", ignite}};
}

/// Each cell must have caught by its time and the tolerance, and none sooner than its time.
template <class Minutes>
void expect_arrivals(const ModelRun& run, double tolerance, const Minutes& minutes_to) {
  const std::vector<double> arrival = run.field("arrival");
  const double now = run.observe("time");
  ASSERT_GT(run.observe("burned"), 300);
  for (int cell = 0; cell < std::ssize(arrival); ++cell) {
    const double exact = minutes_to(cell % run.width(), cell / run.width());
    if (std::isnan(exact) || (arrival[cell] < 0 && exact * (1 + tolerance) > 0.98 * now)) continue;
    ASSERT_NEAR(arrival[cell], exact, tolerance * exact)
        << "at " << cell % run.width() << "," << cell / run.width();
  }
}

class WildfireEllipse : public OnTarget {};
TESSERA_ON_BOTH_BACKENDS(WildfireEllipse);

TEST_P(WildfireEllipse, IsTheAnalyticOneInAnyWind) {
  for (const auto& [speed, from] :
       {std::pair{0.0, 0.0}, {3, 180}, {5, 250}, {10, 113}, {15, 352}}) {
    SCOPED_TRACE(fmt::format("{} m/s from {}", speed, from));
    const UnitEllipse unit{0.4 * speed, from};
    const double step_minutes = 25 / (unit.long_axis() + unit.centre());
    const ModelRun run(
        model(), with(ellipse(speed, from, step_minutes, "90,90"), {{"size", "181"}}), options());
    run->step(100);
    EXPECT_DOUBLE_EQ(run.observe("time"), 100 * step_minutes);
    expect_arrivals(run, 0.01,
                    [&](int x, int y) { return unit.minutes_to((x - 90) * 30, (y - 90) * 30); });
    const double minutes = run.observe("time");
    const double hectares =
        std::numbers::pi * unit.long_axis() * calm_rate * minutes * minutes / 1e4;
    EXPECT_NEAR(run.observe("burned_hectares"), hectares, 0.02 * hectares);
    EXPECT_EQ(run.log(), "");
  }
}

TEST_P(WildfireEllipse, MoreWindMakesAFasterHeadAndALargerFire) {
  double last_head = 0;
  double last_area = 0;
  for (const double speed : {0, 1, 3, 6, 12}) {
    const ModelRun run(
        model(), with(ellipse(speed, 270, 1.5, "30,30"), {{"width", "200"}, {"height", "61"}}),
        options());
    run->step(160);
    const std::vector<double> arrival = run.field("arrival");
    const auto row = arrival.begin() + 30 * 200;
    const double head = std::find(row + 30, row + 200, -1) - row;
    EXPECT_GT(head, std::exchange(last_head, head)) << speed;
    EXPECT_GT(run.observe("burned"), last_area) << speed;
    last_area = run.observe("burned");
  }
}

TEST_P(WildfireEllipse, ASlopeAddsToTheWindAndFuelScalesIt) {
  Land land{120, 80, 20, 35};
  for (size_t cell = 0; cell < land.cells(); ++cell) {
    land.fuel[cell] = 2;
    land.elevation[cell] = 2000 - 0.25 * land.dy * static_cast<int>(cell / land.width);
  }
  // The wind drifts 1.6 to the east, and the slope 3 x 0.25 to the north.
  const UnitEllipse unit{std::hypot(1.6, 0.75), 270 - std::atan2(0.75, 1.6) / degree};
  const ModelRun run = Maps(land).run(ellipse(4, 270, 1.5, "15,60"), options());
  run->step(120);
  expect_arrivals(
      run, 0.01, [&](int x, int y) { return unit.minutes_to((x - 15) * 20, (y - 60) * 35) / 1.4; });
}

TEST_P(WildfireEllipse, BendsIntoAnotherFuelAsFermatSays) {
  Land land{90, 70};
  for (size_t cell = 0; cell < land.cells(); ++cell) land.fuel[cell] = cell % 90 < 30 ? 40 : 2;
  const UnitEllipse unit{1.2, 250};
  const ModelRun run = Maps(land).run(ellipse(3, 250, 2, "10,45"), options());
  run->step(220);
  expect_arrivals(run, 0.03, [&](int x, int y) {
    double least = x < 30 ? unit.minutes_to((x - 10) * 30, (y - 45) * 30) / 0.6 : INFINITY;
    for (double crossing = 0; x >= 30 && crossing < 70; crossing += 0.25) {
      least = std::min(least, unit.minutes_to(19.5 * 30, (crossing - 45) * 30) / 0.6 +
                                  unit.minutes_to((x - 29.5) * 30, (y - crossing) * 30) / 1.4);
    }
    return x > 20 && x < 30 ? NAN : least;  // where a way back from the faster fuel may win
  });
}

TEST_P(WildfireEllipse, GoesRoundALakeAndStopsAtAFirebreak) {
  Land land{90, 70};
  for (int y = 0; y < 40; ++y) land.fuel[land.at(30, y)] = 102;
  const UnitEllipse unit{0.8, 270};
  const ModelRun run = Maps(land).run(ellipse(2, 270, 6, "10,30"), options());
  std::vector<double> strokes(land.cells(), NAN);
  for (int y = 0; y < 70; ++y) strokes[land.at(80, y)] = empty;
  run.write("state", strokes);
  ASSERT_TRUE(run->step(2000).finished);
  EXPECT_EQ(run.observe("burned"), 80 * 70 - 40);
  expect_arrivals(run, 0.04, [&](int x, int y) {
    if (x < 40 || x >= 80 || y > 35) return double{NAN};
    return unit.minutes_to(20 * 30, 9.5 * 30) + unit.minutes_to((x - 30) * 30, (y - 39.5) * 30);
  });
}

// Under a wind that changes, the fire is the sum of the ellipses, and so are its extents.
TEST_P(WildfireEllipse, AddsUpTheEllipsesOfAChangingWind) {
  for (const int steps : {60, 6, 1}) {
    const ModelRun run(model(), with(ellipse(0, 0, 2, "30,60"), {{"size", "120"}}), options());
    std::vector<UnitEllipse> winds;
    for (int step = 0; step < 180; step += steps) {
      winds.push_back({1.6, 220 + 0.6 * step});
      run.set_live({{"wind_speed", "4"}, {"wind_from", fmt::format("{}", winds.back().from)}});
      run->step(steps);
    }
    std::vector<bool> inside(120 * 120, true);
    for (int angle = 0; angle < 360; angle += 3) {
      const double east = std::cos(angle * degree);
      const double south = std::sin(angle * degree);
      double cells = 0;
      for (const UnitEllipse& wind : winds) cells += wind.extent(east, south) * 2 * steps / 30;
      for (int cell = 0; cell < 120 * 120; ++cell) {
        const int row = cell / 120;
        if ((cell % 120 - 30) * east + (row - 60) * south > cells) inside[cell] = false;
      }
    }
    const std::vector<double> arrival = run.field("arrival");
    double wrong = 0;
    for (int cell = 0; cell < 120 * 120; ++cell) wrong += inside[cell] != (arrival[cell] >= 0);
    const double share = wrong / std::count(inside.begin(), inside.end(), true);
    RecordProperty(fmt::format("wrong_{}", steps), fmt::format("{:.4f}", share));
    EXPECT_LT(share, 0.015) << "a change every " << steps;
  }
}

TEST_P(WildfireEllipse, AWindThatWaversAtEveryStepIsNearlyASteadyOneOnRoughLand) {
  const Settings settings =
      with(ellipse(4, 250, 1.5, "20,50"),
           {{"size", "100"}, {"terrain", "hills"}, {"hill_size", "50"}, {"relief", "300"}});
  const ModelRun steady(model(), settings, options());
  const ModelRun wavering(model(), settings, options());
  steady->step(200);
  for (int step = 0; step < 200; ++step) {
    wavering.set_live({{"wind_from", step % 2 == 0 ? "249.5" : "250.5"}});
    wavering->step(1);
  }
  ASSERT_GT(steady.observe("burned"), 500);
  const double ratio = wavering.observe("burned") / steady.observe("burned");
  RecordProperty("wrong_ratio", fmt::format("{:.4f}", ratio));
  EXPECT_NEAR(ratio, 1, 0.08);
}

TEST_P(WildfireEllipse, AFireThatWasPutOutLeavesNothingBehind) {
  const Settings settings = with(ellipse(0, 0, 5, "0,0"), {{"width", "30"}, {"height", "1"}});
  const ModelRun run(model(), settings, options());
  run->step(31);
  std::vector<double> strokes(30, NAN);
  strokes[10] = ash;
  run.write("state", strokes);
  EXPECT_TRUE(run->step(5).finished);
  strokes[29] = fire;
  run.write("state", strokes);
  EXPECT_TRUE(run->step(500).finished);
  const std::vector<double> arrival = run.field("arrival");
  for (int x = 0; x < 30; ++x) EXPECT_FLOAT_EQ(arrival[x], x <= 10 ? 15 * x : 155 + 15 * (29 - x));
}

TEST_P(WildfireEllipse, WarnsOfAStepThatIsTooLong) {
  const ModelRun run(model(), with(ellipse(0, 0, 10, ""), {{"size", "9"}}), options());
  EXPECT_EQ(run.log(), "");
  run.set_live({{"rate", "4"}});
  EXPECT_THAT(run.log(), testing::HasSubstr("lower step_minutes to 7.5 or less"));
}

class WildfireEllipseBits : public OnTarget {};
TESSERA_ON_EVERY_TARGET(WildfireEllipseBits);

TEST_P(WildfireEllipseBits, EqualThePlainPathThroughAChangeAndAResume) {
  const Settings settings =
      with(ellipse(4, 250, 2, "left-edge"), {{"width", GetParam() == "cuda" ? "2100" : "150"},
                                             {"height", GetParam() == "cuda" ? "1100" : "90"},
                                             {"terrain", "hills"},
                                             {"ignitions", "3"}});
  const ModelRun plain(model(), settings, {.threads = 4, .plain = true});
  const ModelRun first(model(), settings, options({.threads = 3}));
  EXPECT_EQ(first.record(30), plain.record(30));
  const ModelRun second(model(), settings, options());
  second.load(first.save(), 30);
  for (const ModelRun* run : {&plain, &first, &second}) {
    run->set_live({{"wind_from", "310"}});
    for (const int steps : {1, 22, 7}) (*run)->step(steps);
  }
  EXPECT_GT(plain.observe("burning"), 50);
  EXPECT_EQ(first->hash(), plain->hash());
  EXPECT_EQ(second->hash(), plain->hash());
}

}  // namespace
}  // namespace tessera::test::wildfire
