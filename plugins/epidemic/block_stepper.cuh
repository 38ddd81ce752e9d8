// Small epidemics on the GPU. A step of one takes less time than a launch, so one block takes all
// the steps of a run, and one launch all the runs of a batch. Between calls the nodes lie in main
// memory, where making a run and reading it out cost no call to the GPU.
#pragma once

#include <cstddef>
#include <cstring>
#include <optional>

#include "cuda_kernels.cuh"
#include "epidemic.hpp"

namespace epidemic {

using tessera::network::SmallCudaNetwork;

/// Factors and a follower need their nodes on the GPU.
inline bool suits_a_block(const Design& design) {
  const tessera::network::Plan& plan = design.plan;
  constexpr std::uint32_t kMostNodes = 1U << 15;
  constexpr double kMostBytes = 4U << 20;
  return plan.nodes <= kMostNodes && plan.layout != tessera::network::Layout::matrix &&
         plan.bytes() <= kMostBytes && !design.attributes.weighs() && !design.followed();
}

namespace kernels {

template <class Count>
struct Errand {
  Step<Count> step;
  std::uint32_t* gains;  ///< for each step, those of each compartment
  std::uint32_t steps_done;
  std::uint32_t can_change;
};

template <class Count>
__device__ void spread_in_block(const Step<Count>& step) {
  __syncthreads();
  if (step.frontier.adjacency.layout == tessera::network::Layout::lists) {
    spread_over_lists(step);
  } else if constexpr (std::is_same_v<Count, std::uint32_t>) {
    spread_to_all(step);
  }
  __syncthreads();
}

/// Each row of the launch is a grid of one block, with an errand of its own. Counts start at zero.
template <class Count>
__global__ void __launch_bounds__(kBlockThreads)
    run_errands(Errand<Count>* errands, std::uint32_t steps) {
  __shared__ StepRecord record;
  __shared__ tessera::network::FrontierSize listed;
  Errand<Count>& errand = errands[blockIdx.y];
  Step<Count> step = errand.step;
  step.record = &record;
  step.frontier.size = &listed;
  const std::uint32_t compartments = step.rule->compartments;
  // The barrier that makes this seen is the ledger's.
  const auto clear = [] {
    if (threadIdx.x < kSlots) record.gained[threadIdx.x] = 0;
    if (threadIdx.x == 0) record.could_change = listed.heralds = listed.pieces = 0;
  };

  clear();
  wake_all(step);
  visit_nodes<Count, false>(step);
  spread_in_block(step);
  std::uint32_t done = 0;
  for (;; ++done, ++step.draws.step) {
    clear();
    sweep(step, done < steps);
    __syncthreads();
    if (done == steps || record.could_change == 0) break;
    if (threadIdx.x < compartments) {
      errand.gains[done * compartments + threadIdx.x] = record.gained[threadIdx.x];
    }
    spread_in_block(step);
  }
  if (threadIdx.x != 0) return;
  errand.steps_done = done;
  errand.can_change = record.could_change;
}

}  // namespace kernels

/// Lays arrays end to end. Without memory it only finds their length.
class Packer {
 public:
  explicit Packer(std::byte* memory = nullptr) : memory_(memory) {}

  template <class Element>
  Element* place(std::uint64_t count) {
    const std::size_t offset =
        std::exchange(bytes_, bytes_ + tessera::round_up(count * sizeof(Element), kAlignment));
    return memory_ == nullptr || count == 0 ? nullptr
                                            : reinterpret_cast<Element*>(memory_ + offset);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kAlignment = 128;

  std::byte* memory_;
  std::size_t bytes_ = 0;
};

template <class Count>
class BlockStepper final : public Stepper {
 public:
  BlockStepper(const SmallCudaNetwork& network, Population population, const Rule& rule,
               const Weighing& weighing, bool /*plain*/)
      : network_(network), population_(population), rule_(rule), weighing_(weighing) {}

  void set_rule(const Rule& /*rule*/) override { can_change_.reset(); }

  StepRecord recount() override {
    can_change_.reset();
    StepRecord sizes{};
    const std::uint8_t* const state = population_.state;
    for (std::uint32_t compartment = 0; compartment < rule_.compartments; ++compartment) {
      sizes.gained[compartment] = std::count(state, state + population_.nodes, compartment);
    }
    return sizes;
  }

  std::span<const StepRecord> advance(Draws first, std::uint64_t steps) override {
    const Leg leg{this, first,
                  [this](auto records) { records_.assign(records.begin(), records.end()); }};
    advance_together({&leg, 1}, steps);
    return records_;
  }

  [[nodiscard]] bool joins(const Stepper& other) const override {
    const auto* const same = dynamic_cast<const BlockStepper*>(&other);
    return same != nullptr && same->network_.device() == network_.device();
  }

  void advance_together(std::span<const Leg> legs, std::uint64_t steps) override {
    for (std::size_t first = 0; first < legs.size(); first += kMostLegs) {
      launch(legs.subspan(first, std::min(kMostLegs, legs.size() - first)),
             static_cast<std::uint32_t>(std::min(steps, kMostSteps)));
    }
  }

  bool can_change() override {
    if (!can_change_) advance({}, 0);
    return *can_change_;
  }

  [[nodiscard]] std::uint64_t bytes() const override {
    Packer packer;
    pack(packer, kMostSteps);
    errand({}, {}, packer);
    return packer.bytes();
  }

 private:
  using Errand = kernels::Errand<Count>;

  static constexpr std::size_t kMostLegs = 256;
  static constexpr std::size_t kLegsATask = 16;
  static constexpr std::uint64_t kMostSteps = 1024;

  /// What travels to the GPU and back.
  struct Luggage {
    std::byte* rule;
    std::uint8_t* state;
    std::int32_t* infected_at;
    std::uint32_t* gains;
  };

  static BlockStepper& of(const Leg& leg) { return *static_cast<BlockStepper*>(leg.stepper); }

  /// Most of a rule is the thresholds of compartments that it does not have.
  [[nodiscard]] std::size_t rule_bytes() const {
    return offsetof(Rule, threshold) + rule_.compartments * sizeof rule_.threshold[0];
  }

  Luggage pack(Packer& packer, std::uint64_t steps) const {
    return {packer.place<std::byte>(rule_bytes()), packer.place<std::uint8_t>(population_.padded()),
            packer.place<std::int32_t>(population_.nodes),
            packer.place<std::uint32_t>(steps * rule_.compartments)};
  }

  Errand errand(const Luggage& luggage, Draws first, Packer& scratch) const {
    using tessera::network::CudaFrontier;
    const tessera::network::Adjacency& adjacency = network_.adjacency();
    const std::uint64_t padded = population_.padded();
    const auto groups = static_cast<std::uint32_t>(padded / kernels::kWarpNodes);
    return {{reinterpret_cast<const Rule*>(luggage.rule),
             rule_.sources,
             rule_.infected,
             {luggage.state, luggage.infected_at, population_.nodes},
             {scratch.place<Count>(padded * rule_.sources), padded, 1, weighing_},
             {scratch.place<std::uint8_t>(groups)},
             groups,
             {adjacency, scratch.place<kernels::Herald>(population_.nodes),
              scratch.place<tessera::network::Piece>(
                  CudaFrontier::most_pieces(adjacency, network_.facts()))},
             nullptr,
             first},
            luggage.gains};
  }

  void load(const Luggage& luggage) const {
    std::memcpy(luggage.rule, &rule_, rule_bytes());
    std::copy_n(population_.state, population_.padded(), luggage.state);
    std::copy_n(population_.infected_at, population_.nodes, luggage.infected_at);
  }

  /// A run that finished early gets a last record that says so.
  void unload(const Luggage& luggage, const Errand& done, std::uint32_t steps,
              std::vector<StepRecord>& records) {
    std::copy_n(luggage.state, population_.nodes, population_.state);
    std::copy_n(luggage.infected_at, population_.nodes, population_.infected_at);
    can_change_ = done.can_change != 0;
    records.resize(std::min(done.steps_done + 1, steps));
    for (std::uint32_t step = 0; step < records.size(); ++step) {
      records[step].could_change = step < done.steps_done ? 1 : 0;
      std::copy_n(luggage.gains + step * rule_.compartments, rule_.compartments,
                  records[step].gained);
    }
  }

  void launch(std::span<const Leg> legs, std::uint32_t steps) const {
    Packer travelling;
    Packer staying;
    travelling.place<Errand>(legs.size());
    for (const Leg& leg : legs) of(leg).errand(of(leg).pack(travelling, steps), {}, staying);

    const tessera::cuda::Stream stream(network_.device());
    const tessera::cuda::Staging staging(stream, travelling.bytes());
    const tessera::cuda::Buffer<std::byte> arrived(stream, travelling.bytes());
    const tessera::cuda::Buffer<std::byte> scratch(stream, staying.bytes());
    Packer here(staging.data());
    Packer there(arrived.data());
    Packer work(scratch.data());
    Errand* const errands = here.place<Errand>(legs.size());
    Errand* const errands_there = there.place<Errand>(legs.size());
    std::vector<Luggage> luggage;
    for (const Leg& leg : legs) {
      errands[luggage.size()] = of(leg).errand(of(leg).pack(there, steps), leg.first, work);
      luggage.push_back(of(leg).pack(here, steps));
    }
    const auto for_legs = [&](const auto& task) {
      tessera::network::for_each_range(network_.host(), legs.size(), kLegsATask, task);
    };
    for_legs([&](std::size_t first, std::size_t end) {
      for (std::size_t index = first; index < end; ++index) of(legs[index]).load(luggage[index]);
    });

    stream.copy(arrived.data(), staging.data(), here.bytes());
    stream.fill(scratch.data(), 0, work.bytes());
    const dim3 blocks(1, static_cast<unsigned>(legs.size()));
    kernels::run_errands<<<blocks, kernels::kBlockThreads, 0, stream.use()>>>(errands_there, steps);
    stream.copy(staging.data(), arrived.data(), here.bytes());
    stream.wait();

    for_legs([&](std::size_t first, std::size_t end) {
      std::vector<StepRecord> records;
      for (std::size_t index = first; index < end; ++index) {
        of(legs[index]).unload(luggage[index], errands[index], steps, records);
        legs[index].take(records);
      }
    });
  }

  const SmallCudaNetwork& network_;
  Population population_;
  const Rule& rule_;
  Weighing weighing_;
  std::optional<bool> can_change_;
  std::vector<StepRecord> records_;
};

/// Counts of one byte would gain nothing here, and would keep runs from joining.
template <class Count>
using BlockStepperFor =
    BlockStepper<std::conditional_t<Contacts<Count>::kWeighed, Count, std::uint32_t>>;

}  // namespace epidemic
