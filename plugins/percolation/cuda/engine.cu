// The CUDA back end. Samples are drawn, labelled and summed on the GPU, and only the sums return.
#include <algorithm>
#include <memory>
#include <vector>

#include "labeller.cuh"
#include "measurer.cuh"
#include "warp.cuh"

namespace percolation {
namespace {

constexpr std::uint64_t kSamplesPerWarp = 256;

/// The histogram and the sums lie in one array of words, so that one copy fetches them.
constexpr std::uint64_t result_words(std::uint64_t groups) {
  return Histogram::kBins + groups * Sums::kWords;
}

__global__ void sum_groups(const Tally* tallies, const Batch batch, std::uint64_t pieces,
                           double scale, std::uint64_t* sums) {
  for_each_warp(batch.count / batch.group * pieces, [&](std::uint64_t piece, unsigned lane) {
    const std::uint64_t group = piece / pieces;
    const std::uint64_t first = piece % pieces * kSamplesPerWarp;
    const std::uint64_t end = min(first + kSamplesPerWarp, batch.group);
    Sums part;
    for (std::uint64_t sample = first + lane; sample < end; sample += kWarpLanes) {
      part.add(tallies[group * batch.group + sample], scale);
    }
    static_assert(Sums::kWords <= kWarpLanes);
    std::uint64_t of_lane = 0;
    TESSERA_UNROLL
    for (unsigned word = 0; word < Sums::kWords; ++word) {
      std::uint64_t sum = part.words[word];
      for (int distance = 1; distance < kWarpLanes; distance *= 2) {
        sum += __shfl_xor_sync(kWholeWarp, sum, distance);
      }
      if (word == lane) of_lane = sum;
    }
    if (of_lane != 0) fetch_add(sums[group * Sums::kWords + lane], of_lane);
  });
}

class CudaEngine final : public Engine {
 public:
  CudaEngine(const tessera::Setup& setup, const Lattice& lattice,
             std::span<const std::uint32_t> given)
      : stream_(setup.device),
        given_(stream_, given.size()),
        measurer_(setup.plain ? std::make_unique<CudaLabeller>(stream_, lattice)
                              : make_tiler(stream_, lattice)),
        shown_(stream_, lattice) {
    stream_.copy(given_.data(), given.data(), given_.bytes());
    stream_.wait();
  }

  [[nodiscard]] std::uint64_t batch_samples() const override {
    return std::clamp<std::uint64_t>(measurer_->batch_samples(), 1, Batch::kMostSamples);
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override {
    return given_.bytes() + tallies_.bytes() + results_.bytes() + measurer_->memory_bytes() +
           shown_.memory_bytes();
  }

  bool measure(const Sampler& sampler, const Batch& batch, std::span<Sums> sums,
               Histogram& histogram) override {
    const std::uint64_t words = result_words(sums.size());
    tallies_.reserve(stream_, batch.count);
    results_.reserve(stream_, words);
    stream_.fill(tallies_.data(), 0, batch.count * sizeof(Tally));
    stream_.fill(results_.data(), 0, words * sizeof(std::uint64_t));

    auto* const bins = reinterpret_cast<Histogram*>(results_.data());
    measurer_->measure(on_device(sampler), batch, tallies_.data(), bins);
    const std::uint64_t pieces = tessera::divide_up(batch.group, kSamplesPerWarp);
    sum_groups<<<loop_blocks(sums.size() * pieces * kWarpLanes), kLoopThreads, 0, stream_.use()>>>(
        tallies_.data(), batch, pieces, mean_size_scale(sampler.lattice),
        results_.data() + result_words(0));
    fetch_results(sums, histogram);
    return true;
  }

  void draw(const Sampler& sampler, std::uint64_t sample) override {
    shown_.draw(on_device(sampler), {sample});
  }
  void label() override { shown_.label(); }
  void render(const tessera_view& view, void* pixels) override { shown_.render(view, pixels); }

 private:
  [[nodiscard]] Sampler on_device(Sampler sampler) const {
    sampler.given = given_.data();
    return sampler;
  }

  void fetch_results(std::span<Sums> sums, Histogram& histogram) const {
    std::vector<std::uint64_t> words(result_words(sums.size()));
    stream_.copy(words.data(), results_.data(), words.size() * sizeof(std::uint64_t));
    stream_.wait();
    Histogram bins;
    std::copy_n(words.data(), Histogram::kBins, bins.counts);
    histogram.add(bins);
    for (std::size_t group = 0; group < sums.size(); ++group) {
      Sums part;
      std::copy_n(words.data() + result_words(group), Sums::kWords, part.words);
      sums[group].add(part);
    }
  }

  tessera::cuda::Stream stream_;
  tessera::cuda::Buffer<std::uint32_t> given_;
  tessera::cuda::Buffer<Tally> tallies_;
  tessera::cuda::Buffer<std::uint64_t> results_;
  std::unique_ptr<Measurer> measurer_;
  CudaLabeller shown_;
};

}  // namespace

std::unique_ptr<Engine> make_cuda_engine(const tessera::Setup& setup, const Lattice& lattice,
                                         std::span<const std::uint32_t> given) {
  return std::make_unique<CudaEngine>(setup, lattice, given);
}

}  // namespace percolation
