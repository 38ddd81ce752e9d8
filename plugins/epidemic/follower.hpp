// Looks at the moves of each step, for `trace` and for the sizes of groups, on either back end. It
// compares the states with a copy from before the step, so the kernels that step know nothing of
// it.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>
#include <vector>

#include "course.hpp"
#include "design.hpp"
#include "infectors.hpp"
#include "population.hpp"

namespace epidemic {

/// States are compared and copied a word at a time.
inline constexpr std::uint32_t kWordNodes = sizeof(std::uint64_t);

TESSERA_RULE void add_from_any_thread(std::uint32_t* counter, std::uint32_t amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(counter, amount);
#else
  std::atomic_ref<std::uint32_t>(*counter).fetch_add(amount, std::memory_order_relaxed);
#endif
}

struct RememberStates {
  const std::uint8_t* state;
  std::uint8_t* before;

  TESSERA_RULE void operator()(std::uint64_t word) const {
    reinterpret_cast<std::uint64_t*>(before)[word] =
        reinterpret_cast<const std::uint64_t*>(state)[word];
  }
};

struct FollowMoves {
  Population population;
  Suspects suspects;
  Draws draws;
  const std::uint8_t* group;   ///< null without groups
  std::uint32_t* infected_by;  ///< null without `trace`
  std::uint32_t* offspring;
  /// The infections by compartment, and then the gains of each group by compartment.
  std::uint32_t* counters;

  TESSERA_RULE void operator()(std::uint64_t word) const {
    if (reinterpret_cast<const std::uint64_t*>(suspects.before)[word] ==
        reinterpret_cast<const std::uint64_t*>(population.state)[word]) {
      return;
    }
    TESSERA_NO_UNROLL
    for (std::uint32_t index = 0; index < kWordNodes; ++index)
      follow(static_cast<std::uint32_t>(word * kWordNodes + index));
  }

  TESSERA_RULE void follow(std::uint32_t node) const {
    const std::uint8_t from = suspects.before[node];
    const std::uint8_t to = population.state[node];
    if (from == to) return;
    const Rule& rule = *suspects.rule;
    if (group != nullptr) {
      std::uint32_t* const gains = counters + (group[node] + 1) * rule.compartments;
      add_from_any_thread(gains + from, ~0U);
      add_from_any_thread(gains + to, 1);
    }
    const bool infects = (rule.infected >> from & 1U) == 0 && (rule.infected >> to & 1U) != 0;
    if (infected_by == nullptr || !infects) return;
    add_from_any_thread(counters + to, 1);
    const std::uint32_t infector = Infection{suspects, node, to}.infector(draws);
    if (infector == kNoNode) return;
    add_from_any_thread(offspring + infector, 1);
    if (static_cast<std::uint64_t>(population.infected_at[node]) == draws.step + 1)
      infected_by[node] = infector;
  }
};

struct WriteDegree {
  tessera::network::Adjacency adjacency;
  std::uint32_t* degrees;

  TESSERA_RULE void operator()(std::uint64_t node) const {
    degrees[node] = adjacency.degree(static_cast<std::uint32_t>(node));
  }
};

/// The network and the rule outlive it.
template <class Network>
class Follower {
 public:
  Follower(const tessera::Setup& setup, const Design& design, const Network& network,
           Population population, const Rule& rule, const Weighing& weighing)
      : network_(network),
        rule_(rule),
        traces_(design.trace),
        group_of_(design.attributes.group),
        group_sizes_(design.attributes.groups.size() * rule.compartments),
        rule_there_(network.template allocate<Rule>(1)),
        before_(network.template allocate<std::uint8_t>(population.padded())),
        counters_(
            network.template allocate<std::uint32_t>(rule.compartments + group_sizes_.size())),
        moves_{population, {rule_there_.data(), network.adjacency(), weighing, before_.data()}} {
    moves_.counters = counters_.data();
    if (!group_of_.empty()) {
      group_ = copy_to(network, group_of_);
      moves_.group = group_.data();
    }
    if (traces_) prepare_trace(setup);
    take_rule();
  }

  void take_rule() {
    network_.copy(rule_there_.data(), &rule_, sizeof rule_);
    if (traces_) infectious_steps_ = infectious_steps(rule_);
  }

  /// The states have changed other than by a step.
  void recount(std::span<const std::uint32_t> sizes, std::uint64_t step) {
    remember();
    course_.count(rule_, sizes, step);
    if (group_of_.empty()) return;
    const std::vector<std::uint8_t> state = copy_from(network_, before_.data(), group_of_.size());
    std::fill(group_sizes_.begin(), group_sizes_.end(), 0);
    for (std::size_t node = 0; node < state.size(); ++node)
      ++group_sizes_[group_of_[node] * rule_.compartments + state[node]];
  }

  /// After the step that these draws decided.
  void follow(Draws draws, std::span<const std::uint32_t> sizes) {
    network_.fill(counters_.data(), 0, counters_.bytes());
    if (moves_.suspects.sums != nullptr) {
      network_.for_each(sums_.size(), SumChunk{moves_.suspects});
      network_.for_each(rule_.sources, AccumulateChunks{moves_.suspects});
    }
    moves_.draws = draws;
    network_.for_each(before_.size() / kWordNodes, moves_);
    remember();
    const std::vector<std::uint32_t> counted =
        copy_from(network_, counters_.data(), counters_.size());
    course_.infect({counted.data(), rule_.compartments}, infectious_steps_);
    course_.count(rule_, sizes, draws.step + 1);
    for (std::size_t index = 0; index < group_sizes_.size(); ++index)
      group_sizes_[index] += counted[rule_.compartments + index];
  }

  /// Gives the end of what it wrote.
  double* write_observables(double* row) const {
    return std::copy(group_sizes_.begin(), group_sizes_.end(), traces_ ? course_.write(row) : row);
  }

  [[nodiscard]] const std::uint8_t* group() const { return group_.data(); }
  /// Of `degree`, `infected_by` or `offspring`.
  [[nodiscard]] const std::uint32_t* values(Column column) const {
    if (column == Column::degree) return degrees_.data();
    return column == Column::infected_by ? moves_.infected_by : moves_.offspring;
  }

  void save(const tessera::StateStream& stream) const {
    if (!traces_) return;
    stream.write(course_);
    stream.write(copy_from(network_, tree_.data(), tree_.size()).data(), tree_.bytes());
  }

  /// Changes nothing if it throws.
  void load(const tessera::StateStream& stream) {
    if (!traces_) return;
    const auto course = stream.read<Course>();
    network_.host().require_memory(static_cast<double>(tree_.bytes()));
    std::vector<std::uint32_t> tree(tree_.size());
    stream.read(tree.data(), tree_.bytes());
    network_.copy(tree_.data(), tree.data(), tree_.bytes());
    course_ = course;
  }

  [[nodiscard]] std::uint64_t bytes() const {
    return rule_there_.bytes() + before_.bytes() + counters_.bytes() + group_.bytes() +
           degrees_.bytes() + tree_.bytes() + sums_.bytes() + (reversed_ ? reversed_->bytes() : 0);
  }

 private:
  template <class Element>
  using Array = typename Network::template Array<Element>;

  void prepare_trace(const tessera::Setup& setup) {
    tessera::network::Plan plan = network_.plan();
    const std::uint64_t nodes = plan.nodes;
    degrees_ = network_.template allocate<std::uint32_t>(nodes);
    network_.for_each(nodes, WriteDegree{network_.adjacency(), degrees_.data()});
    tree_ = network_.template allocate<std::uint32_t>(2 * nodes);
    moves_.infected_by = tree_.data();
    moves_.offspring = tree_.data() + nodes;
    network_.fill(moves_.infected_by, 0xFF, tree_.bytes() / 2);
    network_.fill(moves_.offspring, 0, tree_.bytes() / 2);
    if (plan.directed()) {
      plan.incoming = true;
      moves_.suspects.incoming = reversed_.emplace(setup, plan, 0).adjacency();
    }
    if (plan.layout == tessera::network::Layout::complete && rule_.sources > 0) {
      sums_ = network_.template allocate<std::uint64_t>(rule_.sources * moves_.suspects.chunks());
      moves_.suspects.sums = sums_.data();
    }
  }

  void remember() const {
    network_.for_each(before_.size() / kWordNodes,
                      RememberStates{moves_.population.state, before_.data()});
  }

  const Network& network_;
  const Rule& rule_;
  bool traces_;
  std::vector<std::uint8_t> group_of_;
  std::vector<std::uint32_t> group_sizes_;
  Course course_;
  std::array<double, kSlots> infectious_steps_{};
  std::optional<Network> reversed_;
  Array<Rule> rule_there_;
  Array<std::uint8_t> before_;
  Array<std::uint32_t> counters_;
  Array<std::uint8_t> group_;
  Array<std::uint32_t> degrees_;
  Array<std::uint32_t> tree_;  ///< infected_by, then offspring
  Array<std::uint64_t> sums_;
  FollowMoves moves_;
};

}  // namespace epidemic
