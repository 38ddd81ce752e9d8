// A step on the CPU: sweep the groups of nodes that are awake, then spread the news of the moves.
#include "cpu_screen.hpp"
#include "epidemic.hpp"
#include "tessera/network/cpu_network.hpp"
#include "tessera/network/frontier.hpp"

namespace epidemic {
namespace {

using tessera::network::Adjacency;
using tessera::network::CpuNetwork;
using tessera::network::Herald;
using tessera::network::Layout;
using Awake = tessera::network::AwakeGroups<kGroupNodes>;

/// Less work than this is not worth waking another thread for.
constexpr std::uint64_t kGroupsATask = 128;
constexpr std::uint64_t kTasksAThread = 4;
/// Threads spread news into copies of the counts, as atomics cost several times more. The copies
/// may take this many bytes a node.
constexpr std::uint32_t kCopyBytes = 8;
/// The columns of a matrix whose counts stay in the first cache.
constexpr std::uint64_t kMatrixColumns = 4096;

/// What one task found in its range of groups.
struct alignas(128) Findings {
  StepRecord record;
  std::uint64_t active_groups;
};

template <class Count>
class CpuStepper final : public Stepper {
 public:
  CpuStepper(const CpuNetwork& network, Population population, const Rule& rule,
             const Weighing& weighing, bool plain)
      : network_(network),
        adjacency_(network.adjacency()),
        population_(population),
        rule_(rule),
        plain_(plain),
        isa_(tessera::cpu::chosen_isa()),
        awake_(population.padded() / kGroupNodes, 1),
        findings_(std::clamp<std::uint64_t>(awake_.size() / kGroupsATask, 1,
                                            kTasksAThread * network.host().threads())),
        frontier_(adjacency_, network.facts(), findings_.size()),
        contacts_{nullptr, population.padded(), count_copies(), weighing},
        counts_(network.allocate<Count>(contacts_.stride * contacts_.copies * rule.sources)) {
    contacts_.counts = counts_.data();
  }

  void set_rule(const Rule& rule) override {
    rule_ = rule;
    wake_all();
  }

  StepRecord recount() override {
    CpuNetwork::fill(counts_.data(), 0, counts_.bytes());
    wake_all();
    sweep([this](std::uint64_t group, Task& task) {
      for_each_node(
          group, [&](std::uint32_t node) { note(task, node, kNowhere, population_.state[node]); });
      return true;
    });
    if (plain_ && adjacency_.layout == Layout::lists) {
      spread_plainly();
    } else {
      spread();
    }
    return record_;
  }

  std::span<const StepRecord> advance(Draws draws, std::uint64_t /*steps*/) override {
    if (plain_) {
      sweep([&](std::uint64_t group, Task& task) { return decide_plainly(draws, group, task); });
      const StepRecord moves = record_;
      recount();
      record_ = moves;
    } else {
      sweep([&](std::uint64_t group, Task& task) { return decide(draws, group, task); });
      spread();
    }
    return {&record_, 1};
  }

  bool can_change() override {
    sweep([this](std::uint64_t group, Task& /*task*/) {
      Screen screen;
      return screen.find_bounds(rule_, contacts_, population_.state, group * kGroupNodes);
    });
    return record_.could_change != 0;
  }

  [[nodiscard]] std::uint64_t bytes() const override {
    return counts_.bytes() + awake_.size() + frontier_.bytes();
  }

 private:
  struct Task {
    StepRecord& record;
    std::vector<Herald>& heralds;
  };

  [[nodiscard]] std::uint32_t count_copies() const {
    if (plain_ || adjacency_.layout != Layout::lists || findings_.size() == 1) return 1;
    const std::uint32_t fitting = kCopyBytes / sizeof(Count) / std::max(1U, rule_.sources);
    return std::min(network_.host().threads(), std::max(2U, fitting));
  }

  void wake_all() {
    std::fill(awake_.begin(), awake_.end(), 1);
    busy_groups_ = awake_.size();
  }

  template <class Visit>
  void for_each_node(std::uint64_t group, const Visit& visit) const {
    const std::uint64_t end = std::min<std::uint64_t>(population_.nodes, (group + 1) * kGroupNodes);
    for (std::uint64_t node = group * kGroupNodes; node < end; ++node) visit(node);
  }

  /// Calls visit(group, task) for each group that is awake, and lets it sleep if that gives false.
  template <class Visit>
  void sweep(const Visit& visit) {
    frontier_.clear();
    const std::uint64_t groups = awake_.size();
    const std::uint64_t tasks = busy_groups_ < 2 * kGroupsATask ? 1 : findings_.size();
    network_.host().parallel_for(tasks, [&](std::uint64_t index) {
      Findings& findings = findings_[index] = {};
      Task task{findings.record, frontier_.list(index)};
      std::uint8_t* flag = awake_.data() + groups * index / tasks;
      std::uint8_t* const end = awake_.data() + groups * (index + 1) / tasks;
      for (; flag != end; ++flag) {
        if (*flag == 0) flag = static_cast<std::uint8_t*>(std::memchr(flag, 1, end - flag));
        if (flag == nullptr) break;
        *flag = visit(flag - awake_.data(), task) ? 1 : 0;
        findings.active_groups += *flag;
      }
    });
    record_ = {};
    busy_groups_ = 0;
    for (const Findings& findings : std::span(findings_).first(tasks)) {
      for (std::uint32_t slot = 0; slot < kSlots; ++slot)
        record_.gained[slot] += findings.record.gained[slot];
      busy_groups_ += findings.active_groups;
    }
    record_.could_change = busy_groups_ > 0 ? 1 : 0;
  }

  bool decide(const Draws& draws, std::uint64_t group, Task& task) const {
    const std::uint64_t first = group * kGroupNodes;
    Screen screen;
    bool active = false;
    tessera::cpu::dispatch(isa_, [&](auto isa) {
      active = screen.find_bounds(rule_, contacts_, population_.state, first);
      if (active) screen.find_candidates<decltype(isa)::value>(draws, first);
    });
    if (!active) return false;
    for (std::uint32_t word = 0; word < kGroupNodes / 64; ++word) {
      for (std::uint64_t bits = screen.candidates[word]; bits != 0; bits &= bits - 1) {
        const std::uint32_t index = word * 64 + std::countr_zero(bits);
        const Choice<Count> choice = choice_of(first + index);
        move(task, choice, choice.next_quickly(draws, screen.leading[index]), draws);
      }
    }
    return true;
  }

  bool decide_plainly(const Draws& draws, std::uint64_t group, Task& task) const {
    bool active = false;
    for_each_node(group, [&](std::uint32_t node) {
      const Choice<Count> choice = choice_of(node);
      if (choice.total_hazard() == 0) return;
      active = true;
      move(task, choice, choice.next(draws, draws.leading_byte(node)), draws);
    });
    return active;
  }

  [[nodiscard]] Choice<Count> choice_of(std::uint32_t node) const {
    return {rule_, contacts_, node, population_.state[node]};
  }

  TESSERA_RULE void move(Task& task, const Choice<Count>& choice, std::uint8_t to,
                         const Draws& draws) const {
    if (to == choice.now) return;
    population_.move(choice.node, to, rule_.infected, draws.step + 1);
    note(task, choice.node, choice.now, to);
  }

  TESSERA_RULE void note(Task& task, std::uint32_t node, std::uint8_t from, std::uint8_t to) const {
    --task.record.gained[from];
    ++task.record.gained[to];
    const std::uint32_t news = News::of(rule_, from, to);
    if (news != News::kNone) task.heralds.push_back({node, news});
  }

  void spread() {
    const std::uint64_t heralds = frontier_.size();
    if (heralds == 0) return;
    if (adjacency_.layout == Layout::lists) return spread_over_lists(heralds);
    wake_all();
    if constexpr (sizeof(Count) > 1) {
      for (std::uint32_t source = 0; source < rule_.sources; ++source) {
        adjacency_.layout == Layout::matrix ? spread_over_matrix(source) : spread_to_all(source);
      }
    }
  }

  void spread_plainly() const {
    frontier_.for_each_herald([this](const Herald& herald) {
      Count* const counts = contacts_.array(News::joined(herald.news));
      for (auto arc = adjacency_.offsets[herald.node]; arc < adjacency_.offsets[herald.node + 1];
           ++arc) {
        counts[adjacency_.targets[arc]] += contacts_.amount(arc);
      }
    });
  }

  void spread_over_lists(std::uint64_t heralds) {
    const bool wakes_all = Awake::wakes_all(heralds, awake_.size());
    if (wakes_all) wake_all();
    const std::uint64_t shares = frontier_.share_out();
    const bool little = heralds * network_.facts().longest_row < kGroupsATask * kGroupNodes;
    const std::uint64_t workers = little ? 1 : std::min<std::uint64_t>(shares, contacts_.copies);
    network_.host().parallel_for(workers, [&](std::uint64_t copy) {
      // By value: a store of a byte might change anything that is reached through a pointer.
      frontier_.walk([copy, wakes_all, contacts = contacts_, lists = adjacency_,
                      awake = Awake{awake_.data()}](std::uint32_t news, std::uint64_t first,
                                                    std::uint64_t end) {
        if (News::left(news) != kNoSource) {
          add_along(contacts, contacts.array(News::left(news), copy), lists, first, end, Count(-1));
        }
        if (News::joined(news) == kNoSource) return;
        add_along(contacts, contacts.array(News::joined(news), copy), lists, first, end, 1);
        if (wakes_all) return;
        for (std::uint64_t arc = first; arc < end; ++arc) awake.wake(lists.targets[arc]);
      });
    });
  }

  static void add_along(const Contacts<Count>& contacts, Count* counts, const Adjacency& lists,
                        std::uint64_t first, std::uint64_t end, Count sign) {
    const std::uint32_t* const targets = lists.targets;
    for (std::uint64_t arc = first; arc < end; ++arc) {
      counts[targets[arc]] += sign * contacts.amount(arc);
    }
  }

  void spread_over_matrix(std::uint32_t source) const {
    const auto spread_columns = [&](std::uint64_t first_word, std::uint64_t end_word) {
      tessera::cpu::dispatch(isa_, [&](auto isa) {
        frontier_.for_each_herald([&](const Herald& herald) {
          const Count gain = gain_from(herald, source);
          if (gain == 0) return;
          add_bits<decltype(isa)::value>(adjacency_.row(herald.node) + first_word,
                                         end_word - first_word, gain,
                                         contacts_.array(source) + first_word * 32);
        });
      });
    };
    tessera::network::for_each_range(network_.host(), adjacency_.row_words(), kMatrixColumns / 32,
                                     spread_columns);
  }

  template <tessera::cpu::Isa isa>
  static void add_bits(const std::uint32_t* words, std::uint64_t count, std::uint32_t gain,
                       std::uint32_t* counts) {
    using Words = tessera::cpu::Words<isa>;
    const Words lane_bits = single_bit(Words::counting_from(0));
    for (std::uint64_t bit = 0; bit < count * 32; bit += Words::kLanes) {
      const Words unset = mask_below(Words(words[bit / 32] >> (bit % 32)) & lane_bits, 1);
      (Words::load(counts + bit) + (~unset & gain)).store(counts + bit);
    }
  }

  template <tessera::cpu::Isa>
  static void add_bits(const std::uint32_t* words, std::uint64_t count, std::uint64_t gain,
                       std::uint64_t* counts) {
    for (std::uint64_t word = 0; word < count; ++word) {
      for (std::uint32_t bits = words[word]; bits != 0; bits &= bits - 1)
        counts[word * 32 + std::countr_zero(bits)] += gain;
    }
  }

  [[nodiscard]] Count gain_from(const Herald& herald, std::uint32_t source) const {
    return contacts_.amount(herald.node, News::gain(herald.news, source));
  }

  /// Every node hears of every move but its own.
  void spread_to_all(std::uint32_t source) const {
    Count* const counts = contacts_.array(source);
    Count gain = 0;
    frontier_.for_each_herald([&](const Herald& herald) {
      const Count own = gain_from(herald, source);
      counts[herald.node] -= own;
      gain += own;
    });
    network_.for_each(population_.nodes,
                      [counts, gain](std::uint64_t node) { counts[node] += gain; });
  }

  const CpuNetwork& network_;
  const Adjacency& adjacency_;
  Population population_;
  Rule rule_;
  bool plain_;
  tessera::cpu::Isa isa_;
  std::vector<std::uint8_t> awake_;
  std::uint64_t busy_groups_ = 0;  ///< a guess at the next sweep's work
  std::vector<Findings> findings_;
  tessera::network::CpuFrontier frontier_;
  Contacts<Count> contacts_;
  tessera::cpu::Buffer<Count> counts_;
  StepRecord record_{};
};

/// Calls kernel(isa, first, end) for ranges of nodes, compiled for the best instruction set.
template <class Kernel>
void for_node_ranges(const tessera::Host& host, std::uint32_t nodes, const Kernel& kernel) {
  const tessera::cpu::Isa best = tessera::cpu::chosen_isa();
  tessera::network::for_each_range(
      host, nodes, kGroupsATask * kGroupNodes, [&](std::uint64_t first, std::uint64_t end) {
        tessera::cpu::dispatch(best, [&](auto isa) { kernel(isa, first, end); });
      });
}

}  // namespace

void seed_on_cpu(const tessera::Host& host, const SeedAtRandom& seeding) {
  for_node_ranges(host, seeding.population.nodes,
                  [&](auto isa, std::uint64_t first, std::uint64_t end) {
                    using Words = tessera::cpu::Words<decltype(isa)::value>;
                    const SeedAtRandom local = seeding;  // which no store to a node can alias
                    for (std::uint64_t group = first; group < end; group += kGroupNodes) {
                      std::uint32_t drawn[kGroupNodes];
                      for (std::uint32_t index = 0; index < kGroupNodes; index += Words::kLanes) {
                        local.draw(Words::counting_from(group + index)).store(drawn + index);
                      }
                      const std::uint64_t count = std::min<std::uint64_t>(kGroupNodes, end - group);
                      for (std::uint32_t index = 0; index < count; ++index)
                        local.decide(group + index, drawn[index]);
                    }
                  });
}

std::uint64_t hash_on_cpu(const tessera::Host& host, Population population) {
  std::atomic<std::uint64_t> total = 0;
  for_node_ranges(host, population.nodes,
                  [&](auto /*isa*/, std::uint64_t first, std::uint64_t end) {
                    const HashNode term{population};
                    std::uint64_t part = 0;
                    for (std::uint64_t node = first; node < end; ++node) part += term(node);
                    total += part;
                  });
  return total;
}

std::unique_ptr<tessera::Simulation> make_cpu_epidemic(const tessera::Setup& setup,
                                                       const Design& design) {
  return std::make_unique<Epidemic<CpuNetwork, CpuStepper>>(setup, design);
}

}  // namespace epidemic
