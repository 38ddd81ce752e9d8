#include "stages.hpp"

#include <algorithm>
#include <numeric>

#include "limits.hpp"

namespace tessera::equations {
namespace {

/// A round of an explicit Runge-Kutta method, which starts from the rate of the one before.
struct Round {
  double time;  ///< in steps
  double weight;
};

std::vector<Round> rounds_of(Integrator integrator) {
  if (integrator == Integrator::rk4) return {{0, 1}, {0.5, 2}, {0.5, 2}, {1, 1}};
  if (integrator == Integrator::heun) return {{0, 1}, {1, 1}};
  return {{0, 1}};
}

/// Beyond every variable of the translator's, so that no load is taken for another.
constexpr int kFirstSlot = kMostWork;

/// A value that cells hold between stages.
struct Slot {
  Id value = kNone;
  int stage = -1;              ///< that works it out; a field is there before the first
  const Name* name = nullptr;  ///< whose conditions it meets at walls
  int round = 0;               ///< at whose time
};

class StepBuilder {
 public:
  explicit StepBuilder(const Workshop& shop)
      : shop_(shop), fields_(static_cast<int>(shop.file.program.fields.size())) {}

  std::vector<Stage> build() {
    if (!translate(Scope::Kind::staged) && !translate(Scope::Kind::lean)) {
      shop_.source.refuse(
          shop_.file.equations_place, "a step takes too many passes; the limit is ",
          kMostStagesOfStep, ". Each convolution of an expression takes one, as does ",
          "each definition with a wall's condition, in each round of the integrator");
    }
    graph_.place = shop_.file.equations_place;
    for (int field = 0; field < fields_; ++field)
      slots_[field].name = translator_.variables[field].name;
    return cut(integrate());
  }

 private:
  [[nodiscard]] const Statement* statement_of(int field) const {
    return translator_.variables[field].name->statement;
  }
  [[nodiscard]] bool is(int field, Statement::Kind kind) const {
    return statement_of(field) != nullptr && statement_of(field)->kind == kind;
  }
  [[nodiscard]] bool has_rate(int field) const { return is(field, Statement::Kind::rate); }

  /// False if that takes too many stages.
  bool translate(Scope::Kind kind) {
    Scope scope{kind};
    rights_.assign(fields_, kNone);
    rate_phases_ = first_phases_ = 0;
    for (int field = 0; field < fields_; ++field) {
      const Statement* statement = statement_of(field);
      if (statement == nullptr) continue;
      rights_[field] = translator_.scalar(statement->value, scope);
      const int phases = graph_[rights_[field]].phase + 1;
      first_phases_ = std::max(first_phases_, phases);
      if (has_rate(field)) {
        rate_phases_ = std::max(rate_phases_, phases);
      } else {
        translator_.forbid(rights_[field], kReadsNoise, statement->place, "next(...)");
        only_rates_ = false;
      }
    }
    rounds_ = rounds_of(rate_phases_ == 0 ? Integrator::euler : shop_.file.integrator);
    return first_stage_of(static_cast<int>(rounds_.size())) <= kMostStagesOfStep;
  }

  [[nodiscard]] int first_stage_of(int round) const {
    return round == 0 ? 0 : first_phases_ + (round - 1) * rate_phases_;
  }

  /// `read` is a load or a convolution.
  Id reading(Node read, int slot) {
    read.index = slot;
    return graph_.leaf(read);
  }
  Id load(int slot) {
    Node read = graph_[translator_.load(0)];
    read.whole = slot < fields_ && shop_.file.program.fields[slot].is_integer;
    return reading(read, slot);
  }
  int keep(const Slot& slot) {
    const int index = kFirstSlot + static_cast<int>(slots_.size());
    slots_[index] = slot;
    return index;
  }
  Id times_dt(double factor) {
    const Id number = graph_.number(factor);
    return graph_.multiply(number, translator_.dt());
  }

  /// The stored variables that the right sides of the equations need, by their values.
  std::map<Id, int> needed_by(std::vector<Id> roots) {
    std::map<Id, int> needed;
    while (!roots.empty()) {
      for (const Id part : graph_.parts_of(std::exchange(roots, {}))) {
        const Node node = graph_[part];
        if ((node.op != Op::load && node.op != Op::convolve) || node.index < fields_) continue;
        const Id value = translator_.variables[node.index].value;
        if (needed.try_emplace(value, node.index).second) roots.push_back(value);
      }
    }
    return needed;
  }

  /// An expression of the translator's as it stands in a round, for a stage of that `phase`.
  Id in_round(Id root, int round, int phase) {
    const auto replace = [&](Id id) {
      const Node node = graph_[id];
      if (node.op == Op::time) return graph_.add(id, lead_of(round));
      if (is_kept(id, phase)) return load(slot_of(needed_[id], round));
      const bool reads = node.op == Op::load || node.op == Op::convolve;
      return reads ? reading(node, slot_of(node.index, round)) : kNone;
    };
    Graph::Done done;
    return graph_.rewritten(root, replace, done);
  }

  /// Whether an earlier stage has worked it out, and so spared a look at the neighbours.
  bool is_kept(Id id, int phase) {
    return graph_[id].reach > 0 && graph_[id].phase < phase && needed_.contains(id);
  }

  Id lead_of(int round) { return round == 0 ? graph_.number(0) : times_dt(rounds_[round].time); }

  int slot_of(int variable, int round) {
    const std::pair key(variable, round);
    if (const auto found = slot_of_.find(key); found != slot_of_.end()) return found->second;
    if (variable < fields_) return variable;
    const Variable stored = translator_.variables[variable];
    const int phase = graph_[stored.value].phase;
    Id value = in_round(stored.value, round, phase);
    if (only_rates_) value = relaxed(graph_, value);
    return slot_of_[key] = keep({value, first_stage_of(round) + phase, stored.name, round});
  }

  /// Each field's value after the step.
  std::vector<Id> integrate() {
    const auto rounds = static_cast<int>(rounds_.size());
    std::vector<Id> results(fields_);
    std::vector<Id> sums(fields_, graph_.number(0));
    double weights = 0;
    for (int round = 0; round < rounds; ++round) {
      const int stage = first_stage_of(round + 1) - 1;
      const int phase = stage - first_stage_of(round);
      const bool is_last = round + 1 == rounds;
      std::vector<Id> roots = rights_;
      for (int field = 0; field < fields_; ++field) {
        if (round == 0) results[field] = load(field);
        if (round > 0 && !has_rate(field)) roots[field] = kNone;
      }
      needed_ = needed_by(roots);
      weights += rounds_[round].weight;
      for (int field = 0; field < fields_; ++field) {
        if (roots[field] == kNone) continue;
        const Id right = in_round(roots[field], round, phase);
        if (!has_rate(field)) {
          const Id next = translator_.storable(right, shop_.file.program.fields[field]);
          results[field] = is_last ? next : load(keep({next, stage}));
          continue;
        }
        const Id rate = relaxed(graph_, right);
        const Id sum =
            graph_.make(Op::fma, graph_.number(rounds_[round].weight), rate, sums[field]);
        if (is_last) {
          results[field] = graph_.make(Op::fma, times_dt(1 / weights), sum, results[field]);
          continue;
        }
        const Id trial = graph_.make(Op::fma, lead_of(round + 1), rate, results[field]);
        slot_of_[{field, round + 1}] = keep({trial, stage, slots_[field].name, round + 1});
        sums[field] = load(keep({sum, stage}));
      }
    }
    return results;
  }

  /// What lies beyond a given side, from the slot's mirror image.
  Id beyond(int index, int side) {
    const Slot slot = slots_[index];
    const Id inside = load(index);
    const bool is_field = slot.name != nullptr && slot.name->kind == Name::Kind::field;
    if (shop_.file.sides[side].closed && is_field) return graph_.number(0);
    const Condition* condition =
        slot.name == nullptr ? nullptr : shop_.names.condition_of(*slot.name, side);
    if (condition == nullptr || condition->kind == Condition::Kind::no_flux) return inside;

    const Id amount = amount_at(*condition, side, slot.round);
    const Field* field = is_field ? &shop_.file.program.fields[slot.name->index] : nullptr;
    const bool is_integer = is_field && field->is_integer;
    const Id two = graph_.number(2);
    Id value = amount;
    if (condition->kind == Condition::Kind::gradient) {
      const Id twice = graph_.multiply(two, translator_.source_of(Op::depth));
      const Id cells = graph_.subtract(twice, graph_.number(1));
      value = graph_.add(inside, graph_.multiply(cells, graph_.multiply(amount, translator_.dx())));
    } else if (!is_integer) {
      value = graph_.subtract(graph_.multiply(two, amount), inside);
    }
    return is_integer ? translator_.storable(value, *field) : value;
  }

  Id amount_at(const Condition& condition, int side, int round) {
    const Place place = condition.amount.place;
    const Id amount = translator_.scalar(condition.amount, translator_.single());
    translator_.forbid(amount, kReadsDraws | kReadsTotals, place, "a wall's condition");
    if (graph_[amount].reach > 0)
      shop_.source.refuse(place, "a wall's condition cannot look at neighbours");
    const Id cells = side % 2 == 0 ? graph_.number(0) : translator_.size(side / 2);
    const Id on_wall = graph_.subtract(cells, graph_.number(0.5));
    const auto onto_wall = [&](Id id) {
      return graph_[id].op == Op::position && graph_[id].index == side / 2 ? on_wall : kNone;
    };
    Graph::Done done;
    return in_round(graph_.rewritten(amount, onto_wall, done), round, 0);
  }

  [[nodiscard]] std::vector<int> given_sides() const {
    std::vector<int> given;
    for (int side = 0; side < 6; ++side) {
      if (shop_.file.program.sides[side] == Edge::given) given.push_back(side);
    }
    return given;
  }

  /// The slots that the roots read, each with whether it is read beyond the cell's own.
  void add_reads(const std::vector<Id>& roots, std::map<int, bool>& reads) {
    for (const Id part : graph_.parts_of(roots)) {
      const Node node = graph_[part];
      if (node.op == Op::load || node.op == Op::convolve) reads[node.index] |= node.reach > 0;
    }
  }

  /// What the cells must hold for a stage with these outputs; neighbours see the first `seen`.
  std::vector<int> members_for(const std::vector<Id>& outputs, int& seen) {
    std::map<int, bool> reads;
    add_reads(outputs, reads);
    std::vector<int> members;
    for (const auto& [slot, by_neighbours] : reads) {
      if (by_neighbours) members.push_back(slot);
    }
    if (members.empty()) {  // the engine's stages see at least one member
      members.push_back(reads.empty() ? 0 : reads.begin()->first);
      reads[members[0]] = true;
    }
    // What a wall's condition reads is seen too: in a corner it lies beyond another wall.
    for (std::size_t each = 0; each < members.size(); ++each) {
      std::map<int, bool> at_walls;
      for (const int side : given_sides()) add_reads({beyond(members[each], side)}, at_walls);
      for (const auto& [slot, unused] : at_walls) {
        if (!std::exchange(reads[slot], true)) members.push_back(slot);
      }
    }
    seen = static_cast<int>(members.size());
    for (const auto& [slot, by_neighbours] : reads) {
      if (!by_neighbours) members.push_back(slot);
    }
    return members;
  }

  /// From the last stage back, so that each stores only what a later one reads.
  std::vector<Stage> cut(std::vector<Id> outputs) {
    std::vector<Stage> stages(first_stage_of(static_cast<int>(rounds_.size())));
    for (int index = static_cast<int>(stages.size()) - 1; index >= 0; --index) {
      Stage& stage = stages[index];
      std::vector<int> members(stage.seen = fields_);
      std::iota(members.begin(), members.end(), 0);
      if (index > 0) members = members_for(outputs, stage.seen);
      if (members.size() * (shop_.file.program.is_double ? 8 : 4) > kMostCellBytes) {
        shop_.source.refuse(graph_.place, "within a step a cell would hold ", members.size(),
                            " numbers, which is over ", kMostCellBytes,
                            " bytes; use fewer fields, single precision or the integrator euler");
      }
      for (const Id output : outputs) stage.radius = std::max(stage.radius, graph_[output].reach);
      stage.update = shop_.emitter.for_cells(outputs, members);
      for (const int side : given_sides()) {
        std::vector<Id> outside;
        for (int member = 0; member < std::ssize(members); ++member)
          outside.push_back(member < stage.seen ? beyond(members[member], side)
                                                : load(members[member]));
        stage.beyond[side] = shop_.emitter.for_cells(outside, members);
      }
      outputs.clear();
      for (const int member : members)
        outputs.push_back(slots_[member].stage == index - 1 ? slots_[member].value : load(member));
    }
    return stages;
  }

  const Workshop& shop_;
  Graph& graph_ = shop_.graph;
  Translator& translator_ = shop_.translator;
  int fields_;

  std::vector<Id> rights_;  ///< the right side of each field's equation
  bool only_rates_ = true;
  int first_phases_ = 0;  ///< stages of the first round, in which next(...) is worked out too
  int rate_phases_ = 0;   ///< of each later one
  std::vector<Round> rounds_;

  std::map<Id, int> needed_;
  std::map<int, Slot> slots_;
  std::map<std::pair<int, int>, int> slot_of_;  ///< by variable and round
};

}  // namespace

std::vector<Stage> stages_of_step(const Workshop& shop) { return StepBuilder(shop).build(); }

}  // namespace tessera::equations
