// The CPU back end. Each thread takes whole samples.
#include "../engine.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "../labels.hpp"
#include "strips.hpp"

namespace percolation {
namespace {

constexpr std::uint64_t kSitesPerThread = 1U << 27;
constexpr std::uint64_t kFewestSamplesPerThread = 8;
constexpr std::uint64_t kSitesPerTurn = 1U << 17;
constexpr std::uint64_t kPixelsPerTask = 1U << 16;

/// Holds one sample with its labels.
class CpuLabeller {
 public:
  CpuLabeller(const tessera::Host& host, const Lattice& lattice) : host_(host), lattice_(lattice) {}

  [[nodiscard]] Labels labels() const { return {lattice_, planes_.data(), entries_.data()}; }
  [[nodiscard]] std::uint64_t memory_bytes() const { return planes_.bytes() + entries_.bytes(); }

  void draw(const Sampler& sampler, std::uint64_t sample) {
    allocate(planes_, lattice_.words());
    for (std::size_t word = 0; word < planes_.size(); ++word) {
      planes_[word] = sampler.whole_word(sample, word);
    }
  }

  void label() {
    allocate(entries_, labels().entry_count());
    for_label_passes(lattice_, [this](Pass pass, std::uint32_t axis) { run(pass, axis); });
  }

  Tally measure(const Sampler& sampler, std::uint64_t sample, Histogram& histogram) {
    draw(sampler, sample);
    label();
    run(Pass::count_sites, 0);
    Tally tally;
    for (const std::uint64_t entry : std::span(entries_.data(), lattice_.sites())) {
      if ((entry & Labels::kRoot) != 0) count_cluster(entry, tally, histogram);
    }
    return tally;
  }

 private:
  /// Visits only the sites that the pass acts on, which spares an unpredictable branch for each.
  TESSERA_RULE void run(Pass pass, std::uint32_t axis) const {
    const Labels sample = labels();
    const std::uint32_t* occupied = sample.planes;
    for (std::uint32_t row = 0; row < lattice_.rows(); ++row) {
      const std::uint32_t y = row % lattice_.height;
      const std::uint32_t z = row / lattice_.height;
      for (std::uint32_t column = 0; column < lattice_.row_words(); ++column, ++occupied) {
        const bool all = pass == Pass::plant || lattice_.bonds;
        std::uint32_t sites = all ? bits_before(lattice_.width, column) : *occupied;
        for (; sites != 0; sites &= sites - 1) {
          sample.run(pass, axis, {column * kWordBits + std::countr_zero(sites), y, z});
        }
      }
    }
  }

  template <class Element>
  void allocate(tessera::cpu::Buffer<Element>& buffer, std::uint64_t count) const {
    if (buffer.size() == count) return;
    host_.require_memory(static_cast<double>(count) * sizeof(Element));
    buffer = tessera::cpu::Buffer<Element>(count);
  }

  tessera::Host host_;
  Lattice lattice_;
  tessera::cpu::Buffer<std::uint32_t> planes_;
  tessera::cpu::Buffer<std::uint64_t> entries_;
};

class CpuEngine final : public Engine {
 public:
  CpuEngine(const tessera::Setup& setup, const Lattice& lattice)
      : host_(setup.host), lattice_(lattice), plain_(setup.plain), shown_(host_, lattice) {
    hire(1);
  }

  [[nodiscard]] std::uint64_t batch_samples() const override {
    const std::uint64_t each =
        std::max(kSitesPerThread / lattice_.sites(), kFewestSamplesPerThread);
    return std::min(each * host_.threads(), Batch::kMostSamples);
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override {
    return workers() * worker_bytes() + shown_.memory_bytes();
  }

  bool measure(const Sampler& sampler, const Batch& batch, std::span<Sums> sums,
               Histogram& histogram) override {
    Job job{sampler, batch, sums, histogram, tessera::divide_up(kSitesPerTurn, lattice_.sites())};
    const std::uint64_t threads =
        std::min<std::uint64_t>(host_.threads(), tessera::divide_up(batch.count, job.turn));
    hire(threads);
    host_.parallel_for(threads, [&](std::uint64_t worker) {
      if (!work(worker, job)) job.cancelled = true;
    });
    return !job.cancelled;
  }

  void draw(const Sampler& sampler, std::uint64_t sample) override { shown_.draw(sampler, sample); }
  void label() override { shown_.label(); }

  void render(const tessera_view& view, void* pixels) override {
    const std::uint64_t count = pixel_count(view);
    host_.parallel_for(tessera::divide_up(count, kPixelsPerTask), [&](std::uint64_t task) {
      const Labels labels = shown_.labels();
      const std::uint64_t end = std::min(count, (task + 1) * kPixelsPerTask);
      for (std::uint64_t pixel = task * kPixelsPerTask; pixel < end; ++pixel) {
        labels.render(view, pixel, pixels);
      }
    });
  }

 private:
  struct Job {
    const Sampler& sampler;
    const Batch& batch;
    std::span<Sums> sums;
    Histogram& histogram;
    std::uint64_t turn;  ///< samples that a thread takes at a time
    std::atomic<std::uint64_t> taken{0};
    std::atomic<bool> cancelled{false};
    std::mutex adding{};
  };

  [[nodiscard]] std::uint64_t workers() const { return fast_.size() + slow_.size(); }

  [[nodiscard]] std::uint64_t worker_bytes() const {
    if (!plain_) return Strips::memory_bytes(lattice_);
    return lattice_.words() * sizeof(std::uint32_t) +
           Labels{lattice_}.entry_count() * sizeof(std::uint64_t);
  }

  void hire(std::uint64_t count) {
    if (count <= workers()) return;
    host_.require_memory(static_cast<double>((count - workers()) * worker_bytes()));
    while (workers() < count) {
      if (plain_) {
        slow_.emplace_back(host_, lattice_);
      } else {
        fast_.emplace_back(lattice_, isa_);
      }
    }
  }

  /// False if cancelled.
  bool work(std::uint64_t worker, Job& job) {
    const std::function<bool()> cancelled = [this] { return host_.cancelled(); };
    const double scale = mean_size_scale(lattice_);
    const Batch& batch = job.batch;
    Histogram histogram;
    for (std::uint64_t index = 0; (index = job.taken.fetch_add(job.turn)) < batch.count;) {
      if (cancelled()) return false;
      Sums sums;
      for (const std::uint64_t end = std::min(index + job.turn, batch.count); index < end;) {
        const std::uint64_t sample = batch.first + index++;
        const std::optional<Tally> tally =
            plain_ ? slow_[worker].measure(job.sampler, sample, histogram)
                   : fast_[worker].measure(job.sampler, sample, histogram, cancelled);
        if (!tally) return false;
        sums.add(*tally, scale);
        if (index < end && index % batch.group != 0) continue;
        const std::lock_guard lock(job.adding);
        job.sums[(index - 1) / batch.group].add(sums);
        sums = {};
      }
    }
    const std::lock_guard lock(job.adding);
    job.histogram.add(histogram);
    return true;
  }

  tessera::Host host_;
  Lattice lattice_;
  bool plain_;
  tessera::cpu::Isa isa_ = tessera::cpu::chosen_isa();
  std::deque<Strips> fast_;
  std::deque<CpuLabeller> slow_;
  CpuLabeller shown_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const tessera::Setup& setup, const Lattice& lattice) {
  return std::make_unique<CpuEngine>(setup, lattice);
}

}  // namespace percolation
