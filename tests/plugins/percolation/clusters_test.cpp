// Labels and statistics, exactly against a flood fill.
#include <cmath>
#include <map>

#include "trial.hpp"

namespace percolation::test {
namespace {

using PercolationClusters = OnBackend;
TESSERA_ON_EVERY_TARGET(PercolationClusters);

std::map<std::string, double> observables_of(const Clusters& found, bool cubic) {
  const double right = found.right ? 1 : 0;
  const double down = found.down ? 1 : 0;
  const double back = found.back ? 1 : 0;
  const double directions = cubic ? 3 : 2;
  std::map<std::string, double> all = {{"r_right", right},
                                       {"r_down", down},
                                       {"r_or", std::max({right, down, back})},
                                       {"r_and", right + down + back == directions},
                                       {"r_avg", (right + down + back) / directions},
                                       {"clusters", found.sizes.size()},
                                       {"largest", found.largest()},
                                       {"mean_size", found.mean_size()}};
  if (cubic) all["r_back"] = back;
  return all;
}

void expect_means_of(const std::vector<Clusters>& samples, Trial& trial) {
  const auto count = static_cast<double>(samples.size());
  std::map<std::string, std::vector<double>> values;
  std::vector<double> histogram(samples[0].histogram().size());
  for (const Clusters& sample : samples) {
    for (const auto& [name, value] : observables_of(sample, trial->info().is_volume()))
      values[name].push_back(value);
    double* sum = histogram.data();
    for (const double bin : sample.histogram()) *sum++ += bin;
  }
  for (const auto& [name, each] : values) {
    double mean = 0;
    double squares = 0;
    for (const double value : each) mean += value / count;
    for (const double value : each) squares += (value - mean) * (value - mean);
    const double error = count > 1 ? std::sqrt(squares / (count - 1) / count) : 0;
    EXPECT_NEAR(trial[name], mean, 1e-11 * (1 + mean)) << name;
    EXPECT_NEAR(trial[name + "_stderr"], error, 1e-9 * (1 + error)) << name;
  }
  for (double& bin : histogram) bin /= count;
  EXPECT_EQ(trial.histogram(), histogram);
  EXPECT_EQ(trial["samples_done"], count);
}

TEST(PercolationReference, TheSpiralIsOneLongCluster) {
  const Picture spiral =
      picture_of({}, 41, 41, "spiral", [](int x, int y) { return on_spiral(x, y, 41, 41); });
  const Clusters found = flood_fill(spiral);
  EXPECT_EQ(found.sizes.size(), 1U);
  EXPECT_GT(found.largest(), 41U * 41U / 2);
}

void expect_clusters_of(const Picture& picture, Trial trial) {
  SCOPED_TRACE(picture.name());
  const Clusters expected = flood_fill(picture);
  ASSERT_TRUE(trial.field("clusters") == expected.labels);
  ASSERT_TRUE(trial.field("spanning") == expected.signed_labels);
  expect_means_of({expected}, trial);
}

void expect_clusters_of_its_samples(Trial trial, int steps) {
  std::vector<Clusters> samples;
  for (int step = 0; step < steps; ++step) {
    trial->step(1);
    const Picture picture = trial.latest_sample();
    SCOPED_TRACE(picture.name());
    samples.push_back(flood_fill(picture));
    ASSERT_TRUE(trial.field("clusters") == samples.back().labels);
    expect_means_of(samples, trial);
  }
}

TEST_P(PercolationClusters, OfHardPicturesMatchAFloodFill) {
  for (const Kind kind : kKinds) {
    for (const auto& [width, height] : kAwkwardSizes) {
      for (const Picture& picture : hard_pictures(kind, width, height)) {
        expect_clusters_of(picture, start(analysing(picture)));
      }
    }
  }
}

TEST_P(PercolationClusters, OfHardVolumesMatchAFloodFill) {
  for (const Kind kind : kCubicKinds) {
    for (const Point size : kAwkwardVolumes) {
      for (const Picture& volume : hard_volumes(kind, size)) {
        expect_clusters_of(volume, start(analysing(volume)));
      }
    }
  }
}

TEST_P(PercolationClusters, OfDrawnSamplesMatchAFloodFill) {
  std::mt19937 random(3);
  const auto side = [&random] { return static_cast<int>(1 + random() % 300); };
  for (int round = 0; round < 32; ++round) {
    const Kind kind = kKinds[round % 4];
    const double p = round < 16 ? kind.threshold() : (round - 16) / 15.0;
    expect_clusters_of_its_samples(start({.width = side(), .height = side(), .kind = kind, .p = p}),
                                   4);
  }
}

TEST_P(PercolationClusters, OfDrawnVolumesMatchAFloodFill) {
  std::mt19937 random(5);
  for (int round = 0; round < 32; ++round) {
    const Kind kind = kCubicKinds[round % 2];
    const double p = round < 16 ? kind.threshold() : (round - 16) / 15.0;
    const auto [width, height, depth] = random_volume_size(random);
    expect_clusters_of_its_samples(start({width, height, depth, kind, p}), 3);
  }
  // Enough small cubes for every set of spanned directions.
  for (const Kind kind : kCubicKinds)
    expect_clusters_of_its_samples(start({.width = 5, .kind = kind}), 80);
}

TEST_P(PercolationClusters, OfHoneycombsAndToriMatchAFloodFill) {
  for (const Picture& picture : hard_honeycombs_and_tori()) {
    expect_clusters_of(picture, start(analysing(picture)));
  }
  std::mt19937 random(7);
  for (const Kind kind : honeycomb_and_periodic_kinds()) {
    for (const Point wanted :
         {Point{4, 5, 3}, random_volume_size(random), random_volume_size(random)}) {
      const auto [width, height, depth] = fitted(kind, wanted);
      expect_clusters_of_its_samples(start({width, height, depth, kind}), wanted.x == 4 ? 40 : 3);
    }
  }
}

TEST_P(PercolationClusters, WrapOnlyByALoopRoundTheLattice) {
  const auto wraps = [this](int width, int height, const std::function<bool(int, int)>& covers) {
    const Trial trial = start(analysing(picture_of(Kind{}.wrapping(), width, height, "", covers)));
    EXPECT_EQ(trial["clusters"], 1);
    return std::pair{trial["r_right"], trial["r_down"]};
  };
  // A staircase that goes round 1,024 times along x, and once along y.
  EXPECT_EQ(wraps(4, 4096, [](int x, int y) { return (x + 4 - y % 4) % 4 < 2; }),
            std::pair(1.0, 1.0));
  // The same, cut: it spans and crosses the sides, but has no loop.
  EXPECT_EQ(wraps(4, 64, [](int x, int y) { return y != 9 && (x + 4 - y % 4) % 4 < 2; }),
            std::pair(0.0, 0.0));
  // A loop through all four sides that can be shrunk to a point.
  EXPECT_EQ(wraps(6, 6, [](int x, int y) { return x % 5 == 0 && y % 5 == 0; }),
            std::pair(0.0, 0.0));
  EXPECT_EQ(wraps(6, 6, [](int, int y) { return y == 2; }), std::pair(1.0, 0.0));
}

void expect_hash_of_the_plain_cpu(const tessera::test::Target& target, Kind kind, Point size) {
  SCOPED_TRACE(tessera::text(size.x, "x", size.y, "x", size.z, " ", kind.lattice(), " ",
                             kind.name(), " ", kind.boundary()));
  Options options{size.x, size.y, size.z, kind};
  options.threads = 2;
  options.samples = 1 + 20000 / (size.x * size.y * size.z);
  const std::uint64_t fast = Trial(target, options).hash_after(2);
  options.plain = true;
  const std::uint64_t plain = Trial("cpu", options).hash_after(2);
  EXPECT_EQ(fast, plain);
  if (target != "cuda") return;
  EXPECT_EQ(Trial(target, options).hash_after(2), plain);
}

TEST_P(PercolationClusters, HashAsThePlainPathOnTheCpuDoes) {
  const Point flat[] = {{1, 1, 1},     {7, 3, 1},     {64, 64, 1},
                        {300, 290, 1}, {70000, 3, 1}, {2, 9000, 1}};
  for (const Kind kind : kKinds) {
    for (const Point size : flat) expect_hash_of_the_plain_cpu(GetParam(), kind, size);
  }
  // The last has layers so large that a strip holds only one.
  const Point volumes[] = {{1, 1, 1}, {5, 4, 3}, {1, 1, 5000}, {97, 70, 45}, {3, 17000, 4}};
  for (const Kind kind : kCubicKinds) {
    for (const Point size : volumes) expect_hash_of_the_plain_cpu(GetParam(), kind, size);
  }
  for (const Kind kind : honeycomb_and_periodic_kinds()) {
    for (const Point size : {Point{6, 4, 3}, kind.cubic ? Point{70, 40, 37} : Point{300, 290, 1}}) {
      expect_hash_of_the_plain_cpu(GetParam(), kind, fitted(kind, size));
    }
  }
  // Strips this wide have 15 rows, so the second begins with an odd one.
  for (const Kind kind : kHoneycombKinds)
    expect_hash_of_the_plain_cpu(GetParam(), kind, {66000, 17, 1});
}

// Results are kept for ever: a change here needs a new version of the model.
TEST_P(PercolationClusters, KeepTheirHash) {
  EXPECT_EQ(start({.width = 200, .samples = 5}).hash_after(2), 0x479626A84C00769DU);
  EXPECT_EQ(start({.width = 40, .kind = kCubicKinds[0], .samples = 5}).hash_after(2),
            0xCF12280FA9A0C925U);
}

using PercolationPast32Bits = OnBackend;
TESSERA_INSTANTIATE_ON(PercolationPast32Bits, "cuda");
using SlowPercolationPast32Bits = OnBackend;
TESSERA_INSTANTIATE_ON(SlowPercolationPast32Bits, "cpu");

using Start = Trial (*)(const Options&);

void check_a_huge_batch(Start start) {
  constexpr int kSamples = 4200;
  constexpr double kClustersPerSite = 0.0275981;  // on an infinite lattice
  Options options{.width = 1024, .samples = kSamples, .threads = 0};
  Trial whole = start(options);
  const std::uint64_t hash = whole.hash_after(1);
  EXPECT_EQ(whole["samples_done"], kSamples);
  EXPECT_NEAR(whole["clusters"] / (1024 * 1024), kClustersPerSite, 0.5 / 1024);

  options.samples = kSamples - 1;
  Trial parts = start(options);
  parts->step(1);
  const double clusters = parts["clusters"] * (kSamples - 1);
  const double largest = parts["largest"] * (kSamples - 1);
  parts.set_live({{"samples", "1"}});
  EXPECT_EQ(parts.hash_after(1), hash);

  const Clusters last = flood_fill(whole.latest_sample());
  EXPECT_TRUE(whole.field("clusters") == last.labels);
  EXPECT_NEAR(whole["clusters"] * kSamples - clusters, last.sizes.size(), 1e-3);
  EXPECT_NEAR(whole["largest"] * kSamples - largest, last.largest(), 1e-3);
}

void check_a_huge_lattice(Start start) {
  constexpr int kSide = 65601;
  constexpr double kSites = double{kSide} * kSide;
  Trial full = start({.width = kSide, .p = 1});
  full->step(1);
  EXPECT_EQ(full["largest"], kSites);
  EXPECT_EQ(full["clusters"], 1);
  EXPECT_EQ(full["r_and"], 1);
  EXPECT_EQ(full.histogram().at(32), 1);

  Trial critical = start({.width = kSide});
  critical->step(1);
  const double p = Kind{}.threshold();
  const double lone_sites = kSites * p * std::pow(1 - p, 4);
  const double on_edges = 4 * kSide * p * p * std::pow(1 - p, 3);
  EXPECT_NEAR(critical.histogram().at(0), lone_sites + on_edges, 5 * std::sqrt(2 * lone_sites));
}

void check_a_huge_volume(Start start) {
  constexpr int kSide = 1633;
  constexpr double kInner = kSide - 2;
  const Kind kind = kCubicKinds[0];
  Trial full = start({.width = kSide, .kind = kind, .p = 1});
  full->step(1);
  EXPECT_EQ(full["largest"], std::pow(kSide, 3));
  EXPECT_EQ(full["r_and"], 1);
  EXPECT_EQ(full.histogram().at(32), 1);

  Trial critical = start({.width = kSide, .kind = kind});
  critical->step(1);
  const double p = kind.threshold();
  const double q = 1 - p;
  // Along each axis, a site has two neighbours, or at either end one.
  const double lone_sites = p * std::pow(kInner * q * q + 2 * q, 3);
  EXPECT_NEAR(critical.histogram().at(0), lone_sites, 5 * std::sqrt(2 * lone_sites));
}

TEST_P(PercolationPast32Bits, InOneVolume) { check_a_huge_volume(start); }
TEST_P(SlowPercolationPast32Bits, InOneVolume) { check_a_huge_volume(start); }
TEST_P(PercolationPast32Bits, InABatch) { check_a_huge_batch(start); }
TEST_P(PercolationPast32Bits, InOneLattice) { check_a_huge_lattice(start); }
TEST_P(SlowPercolationPast32Bits, InABatch) { check_a_huge_batch(start); }
TEST_P(SlowPercolationPast32Bits, InOneLattice) { check_a_huge_lattice(start); }

}  // namespace
}  // namespace percolation::test
