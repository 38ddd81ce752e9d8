#include "labeller.cuh"

#include "warp.cuh"

namespace percolation {
namespace {

constexpr std::uint64_t kLabelledSites = 1U << 25;
constexpr std::uint64_t kSitesPerWarp = 4096;

__global__ void draw_planes(const Sampler sampler, const Batch batch, std::uint32_t* planes) {
  const std::uint64_t words = sampler.lattice.words();
  for_each_thread(batch.count * words, [&](std::uint64_t word) {
    planes[word] = sampler.whole_word(batch.first + word / words, word % words);
  });
}

__global__ void run_pass(const Labels labels, std::uint64_t samples, Pass pass,
                         std::uint32_t axis) {
  const Lattice& lattice = labels.lattice;
  for_each_thread(samples * lattice.sites(), [&](std::uint64_t site) {
    const std::uint64_t row = site / lattice.width;
    const auto x = static_cast<std::uint32_t>(site % lattice.width);
    const auto in_sample = static_cast<std::uint32_t>(row % lattice.rows());
    labels.later(row / lattice.rows())
        .run(pass, axis, {x, in_sample % lattice.height, in_sample / lattice.height});
  });
}

__global__ void tally_roots(const Labels labels, std::uint64_t samples, std::uint64_t pieces,
                            Tally* tallies, Histogram* histogram) {
  with_histogram(*histogram, [&](const auto& count) {
    for_each_warp(samples * pieces, [&](std::uint64_t piece, unsigned lane) {
      const std::uint64_t* const entries = labels.later(piece / pieces).entries;
      const std::uint64_t first = piece % pieces * kSitesPerWarp;
      const std::uint64_t end = min(first + kSitesPerWarp, labels.lattice.sites());
      Tally part;
      for (std::uint64_t site = first + lane; site < end; site += kWarpLanes) {
        if ((entries[site] & Labels::kRoot) != 0) count(part, entries[site]);
      }
      add_over_lanes<std::uint64_t>(tallies + piece / pieces, part, kWarpLanes);
    });
  });
}

__global__ void render_pixels(const Labels labels, const tessera_view view, void* pixels) {
  for_each_thread(pixel_count(view),
                  [&](std::uint64_t pixel) { labels.render(view, pixel, pixels); });
}

}  // namespace

std::uint64_t CudaLabeller::batch_samples() const { return kLabelledSites / lattice_.sites(); }

void CudaLabeller::draw(const Sampler& sampler, const Batch& batch) {
  const std::uint64_t words = batch.count * lattice_.words();
  planes_.reserve(stream_, words);
  samples_ = batch.count;
  draw_planes<<<loop_blocks(words), kLoopThreads, 0, stream_.use()>>>(sampler, batch,
                                                                      planes_.data());
}

void CudaLabeller::label() {
  entries_.reserve(stream_, samples_ * labels().entry_count());
  for_label_passes(lattice_, [this](Pass pass, std::uint32_t axis) { run(pass, axis); });
}

void CudaLabeller::run(Pass pass, std::uint32_t axis) const {
  const unsigned blocks = loop_blocks(samples_ * lattice_.sites());
  run_pass<<<blocks, kLoopThreads, 0, stream_.use()>>>(labels(), samples_, pass, axis);
}

void CudaLabeller::measure(const Sampler& sampler, const Batch& batch, Tally* tallies,
                           Histogram* histogram) {
  draw(sampler, batch);
  label();
  run(Pass::count_sites, 0);
  const std::uint64_t pieces = tessera::divide_up(lattice_.sites(), kSitesPerWarp);
  tally_roots<<<loop_blocks(samples_ * pieces * kWarpLanes), kLoopThreads, 0, stream_.use()>>>(
      labels(), samples_, pieces, tallies, histogram);
}

void CudaLabeller::render(const tessera_view& view, void* pixels) {
  const std::uint64_t count = pixel_count(view);
  const std::uint64_t bytes = count * (shows_labels(view.field) ? sizeof(std::int64_t) : 1);
  pixels_.reserve(stream_, bytes);
  render_pixels<<<loop_blocks(count), kLoopThreads, 0, stream_.use()>>>(labels(), view,
                                                                        pixels_.data());
  stream_.copy(pixels, pixels_.data(), bytes);
  stream_.wait();
}

}  // namespace percolation
