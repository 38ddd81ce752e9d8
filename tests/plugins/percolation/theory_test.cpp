// Means against exact counts and known values. Tolerances are four standard errors, and a bound on
// the finite-size correction where the value is a limit.
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "trial.hpp"

namespace percolation::test {
namespace {

using PercolationTheory = OnBackend;
TESSERA_ON_BOTH_BACKENDS(PercolationTheory);

using Counts = std::map<std::string, std::vector<double>>;

Counts exact_counts(Kind kind, int side) {
  const auto file = tessera::test::build_folder() / "bin" / "exact_spanning.json";
  const auto all = nlohmann::json::parse(tessera::test::file_contents(file));
  return all.at(kind.lattice()).at(std::to_string(side)).get<Counts>();
}

/// Every configuration of `side` x `side` sites, in rows of 256, with empty sites between them.
Picture all_configurations(Kind kind, int side) {
  const int cell = side + 1;
  const int count = 1 << side * side;
  return picture_of(kind, 256 * cell, (count + 255) / 256 * cell, "all", [=](int x, int y) {
    const int configuration = y / cell * 256 + x / cell;
    return configuration < count && x % cell < side && y % cell < side &&
           (configuration >> (y % cell * side + x % cell) & 1) != 0;
  });
}

void count_configuration(const double* labels, int pitch, int side, Counts& counts) {
  struct Extent {
    int size = 0, columns = 0, rows = 0;
  };
  std::map<double, Extent> clusters;
  int sites = 0;
  for (int site = 0; site < side * side; ++site) {
    const double label = labels[site / side * pitch + site % side];
    if (label == 0) continue;
    ++sites;
    ++clusters[label].size;
    clusters[label].columns |= 1 << site % side;
    clusters[label].rows |= 1 << site / side;
  }
  bool right = false;
  bool down = false;
  bool same = false;
  int largest = 0;
  for (const auto& [label, extent] : clusters) {
    const int all = (1 << side) - 1;
    right = right || extent.columns == all;
    down = down || extent.rows == all;
    same = same || (extent.columns & extent.rows) == all;
    largest = std::max(largest, extent.size);
  }
  const std::pair<const char*, double> found[] = {{"right", right},
                                                  {"down", down},
                                                  {"either", right || down},
                                                  {"both", right && down},
                                                  {"both_same_cluster", same},
                                                  {"clusters_total", clusters.size()},
                                                  {"largest_total", largest}};
  for (const auto& [name, value] : found) {
    counts[name].resize(side * side + 1);
    counts[name][sites] += value;
  }
}

TEST_P(PercolationTheory, AllSmallConfigurationsGiveTheExactCounts) {
  for (const Kind kind : {kKinds[0], kKinds[1]}) {
    for (int side = 2; side <= 4; ++side) {
      const Picture mosaic = all_configurations(kind, side);
      Trial trial = start(analysing(mosaic));
      const std::vector<double> labels = trial.field("clusters");
      Counts counts;
      for (int index = 0; index < 1 << side * side; ++index) {
        const int corner = (index / 256 * mosaic.width + index % 256) * (side + 1);
        count_configuration(&labels[corner], mosaic.width, side, counts);
      }
      EXPECT_EQ(counts, exact_counts(kind, side));
      double clusters = 0;
      for (const double count : counts["clusters_total"]) clusters += count;
      EXPECT_EQ(trial["clusters"], clusters);
    }
  }
}

void expect_mean(Trial& trial, const std::string& name, double expected, double allowance = 0) {
  EXPECT_NEAR(trial[name], expected, 4 * trial[name + "_stderr"] + allowance) << name;
}

TEST_P(PercolationTheory, SmallSamplesFollowTheExactPolynomials) {
  const std::pair<const char*, const char*> names[] = {{"r_right", "right"},
                                                       {"r_down", "down"},
                                                       {"r_or", "either"},
                                                       {"r_and", "both"},
                                                       {"clusters", "clusters_total"},
                                                       {"largest", "largest_total"}};
  for (const Kind kind : {kKinds[0], kKinds[1]}) {
    for (int side = 2; side <= 4; ++side) {
      Counts counts = exact_counts(kind, side);
      for (const double p : {0.06, 0.4, kind.threshold()}) {
        constexpr int kSamples = 100000;
        Trial trial = start({.width = side, .kind = kind, .p = p, .samples = kSamples});
        trial->step(1);
        for (const auto& [observable, key] : names) {
          double exact = 0;
          for (int sites = 0; sites <= side * side; ++sites) {
            exact += counts[key][sites] * std::pow(p, sites) * std::pow(1 - p, side * side - sites);
          }
          expect_mean(trial, observable, exact, 4.0 / kSamples);  // rare events may not occur
        }
      }
    }
  }
}

TEST_P(PercolationTheory, TriangularSitesSpanHalfTheTimeAtEverySize) {
  for (const int side : {1, 5, 16, 33, 150}) {
    const int samples = std::min(100000, 200000000 / (side * side));
    Trial trial = start({.width = side, .kind = {true, false}, .samples = samples});
    trial->step(1);
    expect_mean(trial, "r_right", 0.5);
  }
}

TEST_P(PercolationTheory, SquareSitesAtTheThresholdGiveTheSimulatedValues) {
  constexpr double kTheirError = 2 * 0.0005;
  Trial trial = start({.width = 32, .samples = 400000});
  trial->step(1);
  expect_mean(trial, "r_avg", 0.5098, kTheirError);
  expect_mean(trial, "r_and", 0.3327, kTheirError);
  expect_mean(trial, "r_or", 0.6869, kTheirError);
  expect_mean(trial, "r_avg", 0.5 + 0.320 / 32, 1.0 / (32 * 32));
}

TEST_P(PercolationTheory, SpanningBothWaysTendsToItsLimit) {
  Trial trial = start({.width = 128, .samples = 30000});
  trial->step(1);
  expect_mean(trial, "r_and", 0.32212, 0.4 / 128);
  expect_mean(trial, "r_avg", 0.5 + 0.320 / 128, 1.0 / (128 * 128));
}

TEST_P(PercolationTheory, ALongRectangleFollowsCardysFormula) {
  Trial trial = start({.width = 128, .height = 64, .samples = 60000});
  trial->step(1);
  expect_mean(trial, "r_right", 0.17565, 0.3 / 64);
  expect_mean(trial, "r_down", 1 - 0.17565, 0.3 / 64);
}

TEST_P(PercolationTheory, SquareBondsAtOneHalfAreSelfDual) {
  for (const int side : {1, 8, 40}) {
    Trial trial =
        start({.width = side + 1, .height = side, .kind = {false, true}, .samples = 50000});
    trial->step(1);
    expect_mean(trial, "r_right", 0.5);
  }
}

TEST_P(PercolationTheory, BondsBeginToSpanAtTheirThresholds) {
  constexpr int kSide = 96;
  for (const Kind kind : {kKinds[2], kKinds[3]}) {
    const auto spanning = [kind](double offset, int samples) {
      Trial trial =
          start({.width = kSide, .kind = kind, .p = kind.threshold() + offset, .samples = samples});
      trial->step(1);
      return trial["r_avg"];
    };
    EXPECT_NEAR(spanning(0, 8000), 0.5, 4 * 0.5 / std::sqrt(8000) + 0.5 / kSide);
    EXPECT_LT(spanning(-0.03, 500), 0.1);
    EXPECT_GT(spanning(0.03, 500), 0.9);
  }
}

void expect_wrapping_of_a_square_torus(Trial trial, double allowance) {
  trial->step(1);
  expect_mean(trial, "r_right", 0.521058, allowance);
  expect_mean(trial, "r_down", 0.521058, allowance);
  expect_mean(trial, "r_or", 0.690474, allowance);
  expect_mean(trial, "r_and", 0.351643, allowance);
}

// The corrections fall as 1 / L^2. A honeycomb's rows lie sqrt(3) times as far apart as its
// columns.
TEST_P(PercolationTheory, ToriWrapAsPinsonFound) {
  constexpr double kAllowance = 2.0 / (30 * 30);
  for (const Kind kind : {kKinds[0], kKinds[2]}) {
    expect_wrapping_of_a_square_torus(
        start({.width = 30, .kind = kind.wrapping(), .samples = 30000}), kAllowance);
  }
  for (const Kind kind : kHoneycombKinds) {
    expect_wrapping_of_a_square_torus(
        start({.width = 52, .height = 30, .kind = kind.wrapping(), .samples = 30000}), kAllowance);
  }
}

TEST_P(PercolationTheory, VolumesHoldTheExactNumberOfLoneSites) {
  constexpr int kSamples = 200;
  for (const Kind kind : kCubicKinds) {
    Trial trial =
        start({.width = 45, .height = 20, .depth = 37, .kind = kind, .samples = kSamples});
    trial->step(1);
    const double q = 1 - kind.threshold();
    double lone = kind.bonds ? 1 : kind.threshold();
    for (const int side : {45, 20, 37}) lone *= (side - 2) * q * q + 2 * q;
    // The variance of the count is below twice its mean.
    EXPECT_NEAR(trial.histogram().at(0), lone, 4 * std::sqrt(2 * lone / kSamples));
  }
}

using SlowPercolationTheory = OnBackend;
TESSERA_ON_BOTH_BACKENDS(SlowPercolationTheory);

/// Below the threshold a larger cube spans less often than a smaller, and above it more often.
void expect_crossing_within(Trial (*start)(const Options&), double distance, int side,
                            int samples) {
  for (const Kind kind : kCubicKinds) {
    for (const int sign : {-1, 1}) {
      const double p = kind.threshold() + sign * distance;
      Trial small =
          start({.width = side / 2, .kind = kind, .p = p, .samples = 4 * samples, .threads = 0});
      Trial large = start({.width = side, .kind = kind, .p = p, .samples = samples, .threads = 0});
      small->step(1);
      large->step(1);
      const double error = std::hypot(small["r_avg_stderr"], large["r_avg_stderr"]);
      EXPECT_GT(sign * (large["r_avg"] - small["r_avg"]), 4 * error) << kind.name() << " " << p;
    }
  }
}

TEST_P(PercolationTheory, CubesBeginToSpanAtTheirThresholds) {
  expect_crossing_within(start, 0.012, 32, 800);
}

TEST_P(SlowPercolationTheory, CubesBeginToSpanAtTheirThresholds) {
  expect_crossing_within(start, 0.0015, 96, 1500);
}

}  // namespace
}  // namespace percolation::test
