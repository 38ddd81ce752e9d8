// Queues the kernels of many steps at a time, and reads their records back together. Steps queued
// past the end of a run change nothing.
#include "block_stepper.cuh"

namespace epidemic {
namespace {

using tessera::cuda::Buffer;
using tessera::network::CudaNetwork;
using tessera::network::FrontierSize;
using tessera::network::Layout;

constexpr std::uint64_t kStepsABatch = 64;

template <class Count>
class CudaStepper final : public Stepper {
 public:
  CudaStepper(const CudaNetwork& network, Population population, const Rule& rule,
              const Weighing& weighing, bool plain)
      : network_(network),
        plain_(plain),
        rule_(network.allocate<Rule>(1)),
        counts_(network.allocate<Count>(population.padded() * rule.sources)),
        awake_(network.allocate<std::uint8_t>(population.padded() / kernels::kWarpNodes)),
        pages_(network.allocate<Page>(kStepsABatch + 1)),
        frontier_(network),
        common_{rule_.data(),
                rule.sources,
                rule.infected,
                population,
                {counts_.data(), population.padded(), 1, weighing},
                {awake_.data()},
                static_cast<std::uint32_t>(awake_.size())} {
    set_rule(rule);
  }

  void set_rule(const Rule& rule) override {
    network_.fill(awake_.data(), 1, awake_.bytes());
    network_.copy(rule_.data(), &rule, sizeof rule);
  }

  StepRecord recount() override {
    queue_recount();
    return read_records(kStepsABatch, 1)[0];
  }

  std::span<const StepRecord> advance(Draws first, std::uint64_t steps) override {
    steps = std::min(steps, kStepsABatch);
    clear_pages(0, steps);
    for (std::uint64_t page = 0; page < steps; ++page) {
      const kernels::Step<Count> step = step_on(page, {first.key, first.step + page});
      if (plain_) {
        queue<kernels::visit_nodes<Count, true>>(step.population.padded(), step);
        queue_recount();
      } else {
        queue_sweep(step, true);
        queue_spread(step);
      }
    }
    return read_records(0, steps);
  }

  bool can_change() override {
    clear_pages(0, 1);
    queue_sweep(step_on(0, {}), false);
    return read_records(0, 1)[0].could_change != 0;
  }

  [[nodiscard]] std::uint64_t bytes() const override {
    return rule_.bytes() + counts_.bytes() + awake_.bytes() + pages_.bytes() + frontier_.bytes();
  }

 private:
  /// What the kernels of one step add up. The last page is the recount's.
  struct Page {
    StepRecord record;
    FrontierSize listed;
  };

  [[nodiscard]] kernels::Step<Count> step_on(std::uint64_t page, Draws draws) const {
    kernels::Step<Count> step = common_;
    step.frontier = frontier_.view(&pages_.data()[page].listed);
    step.record = &pages_.data()[page].record;
    step.draws = draws;
    return step;
  }

  void clear_pages(std::uint64_t first, std::uint64_t count) const {
    network_.fill(pages_.data() + first, 0, count * sizeof(Page));
  }

  std::span<const StepRecord> read_records(std::uint64_t first, std::uint64_t count) {
    records_.clear();
    for (const Page& page : copy_from(network_, pages_.data() + first, count))
      records_.push_back(page.record);
    return records_;
  }

  template <void (*work)(const kernels::Step<Count>&)>
  void queue(std::uint64_t items, const kernels::Step<Count>& step) const {
    network_.launch(kernels::kernel<Count, work>, items, step);
  }

  void queue_recount() const {
    const kernels::Step<Count> step = step_on(kStepsABatch, {});
    clear_pages(kStepsABatch, 1);
    network_.fill(counts_.data(), 0, counts_.bytes());
    network_.fill(awake_.data(), 1, awake_.bytes());
    queue<kernels::visit_nodes<Count, false>>(step.population.padded(), step);
    if (plain_ && network_.plan().layout == Layout::lists) {
      queue<kernels::spread_plainly<Count>>(step.population.nodes, step);
    } else {
      queue_spread(step);
    }
  }

  void queue_sweep(const kernels::Step<Count>& step, bool moves) const {
    network_.launch(kernels::sweep_kernel<Count>, step.population.padded() / kNodesPerBlock, step,
                    moves);
  }

  void queue_spread(const kernels::Step<Count>& step) const {
    const Layout layout = network_.plan().layout;
    if (layout == Layout::lists) {
      constexpr std::uint64_t kArcsAThread = 8;
      queue<kernels::spread_over_lists<Count>>(network_.facts().arcs / kArcsAThread, step);
    } else if constexpr (sizeof(Count) > 1) {
      if (layout == Layout::complete)
        return queue<kernels::spread_to_all<Count>>(step.population.nodes, step);
      queue<kernels::spread_over_matrix<Count>>(step.population.nodes, step);
    }
  }

  const CudaNetwork& network_;
  bool plain_;
  Buffer<Rule> rule_;
  Buffer<Count> counts_;
  Buffer<std::uint8_t> awake_;
  Buffer<Page> pages_;
  tessera::network::CudaFrontier frontier_;
  kernels::Step<Count> common_;
  std::vector<StepRecord> records_;
};

}  // namespace

std::unique_ptr<tessera::Simulation> make_cuda_epidemic(const tessera::Setup& setup,
                                                        const Design& design) {
  if (!setup.plain && suits_a_block(design)) {
    return std::make_unique<Epidemic<SmallCudaNetwork, BlockStepperFor>>(setup, design);
  }
  return std::make_unique<Epidemic<CudaNetwork, CudaStepper>>(setup, design);
}

}  // namespace epidemic
