// Runs the phases of the GPU's fast path on the CPU, with the threads of each in a random order.
#include <gtest/gtest.h>

#include <memory>
#include <numeric>

#include "plugins/percolation/cuda/brick.hpp"
#include "plugins/percolation/cuda/patch.hpp"
#include "reference.hpp"

namespace percolation::test {
namespace {

class EmulatedTiles {
 public:
  EmulatedTiles(const Sampler& sampler, std::uint32_t samples)
      : tallies(samples), sampler_(sampler) {
    if (sampler.lattice.cubic()) {
      run_volumes();
    } else {
      run_flat();
    }
  }

  std::vector<Tally> tallies;
  Histogram histogram;

 private:
  void shuffled(std::uint32_t count, const std::function<void(std::uint32_t)>& work) {
    std::vector<std::uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random_);
    for (const std::uint32_t index : order) work(index);
  }

  SeamNodes make_nodes(std::uint32_t per_sample, std::uint32_t most_nodes) {
    const auto tiles = static_cast<std::uint32_t>(tallies.size() * per_sample);
    counts_.assign(tiles, ~0U);
    parents_.assign(tiles * most_nodes, ~0U);
    weights_.assign(parents_.size(), ~0U);
    windings_.assign(parents_.size(), ~0ULL);
    rim_ports_.assign(tallies.size() * rim().size(), Rim::kEmpty - 1);
    return {tiles,           per_sample,      most_nodes,      counts_.data(),
            parents_.data(), weights_.data(), windings_.data()};
  }

  Rim rim() { return {sampler_.lattice, rim_ports_.data()}; }

  void run_flat() {
    const Tiling tiling = choose_tiling(sampler_.lattice);
    const SeamNodes nodes = make_nodes(tiling.per_sample(), tiling.most_nodes);
    std::vector<std::uint16_t> ports(nodes.tiles * tiling.perimeter(), 0xFFFF);
    const Seams seams{tiling, nodes, rim(), ports.data()};
    with_patch_type(sampler_.lattice, [&](auto patch) {
      for (std::uint32_t block = 0; block * kBlockThreads < nodes.tiles * tiling.threads();
           ++block) {
        run_block<typename decltype(patch)::type>(seams, block);
      }
    });
    if (!tiling.has_seams() && !sampler_.lattice.periodic) return;
    shuffled(nodes.tiles * seams.opposite(), [&](std::uint32_t index) {
      const std::uint32_t tile = index / seams.opposite();
      seams.join(tile, tiling.place(tile), index % seams.opposite(), sampler_.lattice.triangular());
    });
    finish(nodes);
  }

  void run_volumes() {
    const Lattice& lattice = sampler_.lattice;
    const Bricking bricking = choose_bricking(lattice);
    const SeamNodes nodes = make_nodes(bricking.per_sample(), bricking.most_nodes());
    std::vector<std::uint32_t> words(tallies.size() * lattice.words(), ~0U);
    std::vector<std::uint16_t> ports(nodes.tiles * bricking.ports(), 0xFFFF);
    std::vector<Pair> links(ports.size(), {0xFFFF, 0xFFFF});
    std::vector<std::uint32_t> link_counts(nodes.tiles, ~0U);
    const Brickwork work{lattice,      bricking,     nodes,        rim(),
                         words.data(), ports.data(), links.data(), link_counts.data()};
    shuffled(tallies.size() * lattice.plane_words(),
             [&](auto word) { work.draw(sampler_, 0, word); });
    shuffled(nodes.tiles, [&](std::uint32_t brick) {
      lattice.bonds ? run_brick<Brick<true>>(work, brick) : run_brick<Brick<false>>(work, brick);
    });
    shuffled(nodes.tiles, [&](std::uint32_t brick) {
      ASSERT_LE(link_counts[brick], bricking.ports());
      shuffled(link_counts[brick], [&](auto link) { work.join(brick, link); });
    });
    finish(nodes);
  }

  template <class ThisBrick>
  void run_brick(const Brickwork& work, std::uint32_t brick) {
    const std::uint32_t count = work.bricking.threads();
    std::vector<std::byte> shared(ThisBrick::shared_bytes(work.bricking), std::byte{0xAB});
    ASSERT_LE(count, ThisBrick::kMostThreads);
    ASSERT_LE(shared.size(), 48U << 10);
    std::vector<ThisBrick> threads;
    threads.reserve(count);
    for (std::uint32_t thread = 0; thread < count; ++thread) {
      threads.emplace_back(shared.data(), work, brick, thread);
    }
    shuffled(count, [&](auto thread) { threads[thread].plant(); });
    shuffled(count, [&](auto thread) { threads[thread].shorten_and_queue(); });
    shuffled(count, [&](auto thread) { threads[thread].unite(); });
    shuffled(count, [&](auto thread) { threads[thread].gather(); });
    shuffled(count, [&](auto thread) { threads[thread].settle(); });
    shuffled(count, [&](auto thread) { threads[thread].pass_on(); });
    shuffled(count, [&](auto thread) { threads[thread].publish(tallies.data(), histogram); });
  }

  template <class ThisPatch>
  void run_block(const Seams& seams, std::uint32_t block) {
    const auto shared = std::make_unique<typename ThisPatch::Shared>();
    std::fill_n(reinterpret_cast<char*>(shared.get()), sizeof *shared, 0xAB);
    std::vector<ThisPatch> patches;
    patches.reserve(kBlockThreads);
    for (std::uint32_t thread = 0; thread < kBlockThreads; ++thread) {
      patches.emplace_back(*shared, sampler_.lattice, seams, block, thread);
    }
    shuffled(kBlockThreads, [&](auto thread) { patches[thread].draw_and_label(sampler_, 0); });
    shuffled(kBlockThreads, [&](auto thread) { patches[thread].join_neighbours(); });
    shuffled(kBlockThreads, [&](auto thread) { patches[thread].gather(); });
    shuffled(kBlockThreads, [&](auto thread) {
      const Tally part = patches[thread].settle();
      if (part.clusters > 0) add_tally(tallies.at(patches[thread].sample()), part);
    });
    shuffled(kBlockThreads, [&](auto thread) { patches[thread].publish(histogram); });
  }

  void for_each_node(const SeamNodes& nodes, const std::function<void(std::uint32_t)>& work) {
    shuffled(nodes.tiles, [&](std::uint32_t tile) {
      ASSERT_LE(nodes.counts[tile], nodes.most_nodes);
      shuffled(nodes.counts[tile], [&](auto number) { work(nodes.node(tile, number)); });
    });
  }

  void finish(const SeamNodes& nodes) {
    for (std::uint32_t axis = 0; sampler_.lattice.periodic && axis < sampler_.lattice.axes();
         ++axis) {
      for_each_node(nodes, [&](auto node) { nodes.start_winding(node); });
      shuffled(rim_ports_.size(), [&](auto port) { rim().wind(sampler_, 0, port, nodes, axis); });
    }
    shuffled(rim_ports_.size(), [&](auto port) { rim().join(sampler_, 0, port, nodes); });
    for_each_node(nodes, [&](auto node) { nodes.gather(node); });
    for_each_node(nodes, [&](std::uint32_t node) {
      if (nodes.parents[node] != node) return;
      count_cluster(nodes.weights[node], tallies[node / nodes.most_nodes / nodes.tiles_per_sample],
                    histogram);
    });
  }

  const Sampler& sampler_;
  std::vector<std::uint32_t> counts_, parents_, rim_ports_;
  std::vector<std::uint64_t> weights_, windings_;
  std::mt19937 random_{1};
};

void expect_tiles_match_flood_fill(const Picture& picture) {
  SCOPED_TRACE(picture.name());
  Lattice lattice{static_cast<std::uint32_t>(picture.width),
                  static_cast<std::uint32_t>(picture.height),
                  static_cast<std::uint32_t>(picture.depth),
                  Shape::square,
                  picture.kind.bonds,
                  picture.kind.periodic};
  if (picture.kind.triangular) lattice.shape = Shape::triangular;
  if (picture.kind.honeycomb) lattice.shape = Shape::honeycomb;
  if (picture.kind.cubic) lattice.shape = Shape::cubic;
  std::vector<std::uint32_t> planes;
  for (std::uint32_t plane = 0; plane < lattice.planes(); ++plane) {
    for (int site = 0; site < picture.sites(); ++site) {
      const std::uint32_t bit = site % picture.width % kWordBits;
      if (bit == 0) planes.push_back(0);
      planes.back() |= (picture.cells[site] >> plane & 1U) << bit;
    }
  }
  constexpr std::uint32_t kCopies = 2;
  const Sampler sampler{lattice, 0, {}, planes.data()};
  const EmulatedTiles tiles(sampler, kCopies);
  const Clusters expected = flood_fill(picture);
  for (const Tally& tally : tiles.tallies) {
    EXPECT_EQ(tally.clusters, expected.sizes.size());
    EXPECT_EQ(tally.largest, expected.largest());
    EXPECT_EQ(tally.mean_size(), expected.mean_size());
    EXPECT_EQ((tally.spans & kSpansRight) != 0, expected.right);
    EXPECT_EQ((tally.spans & kSpansDown) != 0, expected.down);
    EXPECT_EQ((tally.spans & kSpansBack) != 0, expected.back);
  }
  const std::uint64_t* count = tiles.histogram.counts;
  for (const double bin : expected.histogram()) EXPECT_EQ(*count++, kCopies * bin);
}

TEST(PercolationTiles, MatchAFloodFillOnHardPictures) {
  for (const Kind kind : kKinds) {
    for (const auto& [width, height] : kAwkwardSizes) {
      for (const Picture& picture : hard_pictures(kind, width, height)) {
        expect_tiles_match_flood_fill(picture);
      }
    }
  }
}

TEST(PercolationTiles, MatchAFloodFillOnRandomPictures) {
  std::mt19937 random(2);
  const auto side = [&random] {
    const unsigned limit = 2U << random() % 9;
    return static_cast<int>(1 + random() % limit);
  };
  for (int trial = 0; trial < 400; ++trial) {
    const Kind kind = kKinds[trial % 4];
    const double p = trial % 3 == 0 ? static_cast<double>(random() % 21) / 20 : kind.threshold();
    expect_tiles_match_flood_fill(random_picture(kind, {side(), side(), 1}, p, random));
  }
}

TEST(PercolationTiles, MatchAFloodFillOnHardVolumes) {
  for (const Kind kind : kCubicKinds) {
    for (const Point size : kAwkwardVolumes) {
      for (const Picture& volume : hard_volumes(kind, size)) expect_tiles_match_flood_fill(volume);
    }
  }
}

TEST(PercolationTiles, MatchAFloodFillOnRandomVolumes) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 120; ++trial) {
    const Kind kind = kCubicKinds[trial % 2];
    const double p = trial % 3 == 0 ? static_cast<double>(random() % 21) / 20 : kind.threshold();
    expect_tiles_match_flood_fill(random_picture(kind, random_volume_size(random), p, random));
  }
}

TEST(PercolationTiles, MatchAFloodFillOnHoneycombsAndTori) {
  for (const Picture& picture : hard_honeycombs_and_tori()) expect_tiles_match_flood_fill(picture);
  std::mt19937 random(6);
  for (const Kind kind : honeycomb_and_periodic_kinds()) {
    for (int trial = 0; trial < 20; ++trial) {
      const Point size = random_volume_size(random);
      const int scale = kind.cubic ? 1 : 3;
      const Point scaled = fitted(kind, {scale * size.x, scale * size.y, 1 + size.z / 2});
      expect_tiles_match_flood_fill(random_picture(kind, scaled, kind.threshold(), random));
    }
  }
}

TEST(PercolationTiles, AreSquareOnLargeLatticesAndWholeOnSmallOnes) {
  const Tiling large = choose_tiling({1024, 1024});
  EXPECT_EQ(large.width, large.height);
  EXPECT_EQ(large.threads(), kBlockThreads);
  const Tiling small = choose_tiling({64, 64});
  EXPECT_FALSE(small.has_seams());
  EXPECT_EQ(small.width * small.height, 64U * 64U);
}

}  // namespace
}  // namespace percolation::test
