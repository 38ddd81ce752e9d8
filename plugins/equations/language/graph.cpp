#include "graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>

#include "limits.hpp"

namespace tessera::equations {
namespace {

constexpr int kLargestPowerByProducts = 64;

bool is_comparison(Op op) { return op >= Op::less && op <= Op::not_equal; }

bool keeps_whole(Op op) {
  return op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::negate ||
         op == Op::abs || op == Op::min || op == Op::max || op == Op::mod || op == Op::fmod ||
         op == Op::fma;
}

bool rounds(Op op) {
  return op == Op::floor || op == Op::ceil || op == Op::trunc || op == Op::round;
}

class Relaxer {
 public:
  explicit Relaxer(Graph& graph) : graph_(graph), one_(graph.number(1)) {}

  Id joined(Id id) { return joined(split(id)); }

 private:
  struct Term {
    Id factor;  ///< uniform
    Id rest;    ///< 1, or not uniform
  };

  Id joined(const Term& term) { return graph_.multiply(term.factor, term.rest); }
  [[nodiscard]] bool is_sign(Id id) const { return id == one_ || graph_.is(id, -1); }
  Term negated(const Term& term) { return {graph_.negate(term.factor), term.rest}; }

  Term split(Id id) {
    if (graph_.is_uniform(id)) return {id, one_};
    if (const auto found = done_.find(id); found != done_.end()) return found->second;
    const Term term = split_anew(id);
    return done_[id] = term;
  }

  Term split_anew(Id id) {
    const Node node = graph_[id];
    const bool on_path = (node.op >= Op::add && node.op <= Op::negate) || node.op == Op::fma;
    if (!on_path) return {one_, id};
    const Term a = split(node.operands[0]);
    if (node.op == Op::negate) return negated(a);
    const Term b = split(node.operands[1]);
    if (node.op == Op::add) return sum(a, b);
    if (node.op == Op::subtract) return sum(a, negated(b));
    if (node.op == Op::multiply) return product(a, b);
    if (node.op == Op::fma) return sum(split(node.operands[2]), product(a, b));
    if (b.rest == one_) return {graph_.divide(a.factor, b.factor), a.rest};
    const Id dividend = joined(a);
    return {one_, graph_.divide(dividend, joined(b))};
  }

  /// Only signs leave a product of two fields: (k * n) * n may be in range where n * n is not.
  Term product(Term a, Term b) {
    if (a.rest != one_ && b.rest != one_) {
      if (!is_sign(a.factor)) a = {one_, joined(a)};
      if (!is_sign(b.factor)) b = {one_, joined(b)};
    }
    const Id factor = graph_.multiply(a.factor, b.factor);
    return {factor, graph_.multiply(a.rest, b.rest)};
  }

  [[nodiscard]] bool fuses(const Term& term) const {
    return term.rest != one_ && (!is_sign(term.factor) || graph_[term.rest].op == Op::multiply);
  }

  Term sum(Term a, Term b) {
    if (fuses(a) && !fuses(b)) std::swap(a, b);
    const Id addend = joined(a);
    if (!fuses(b)) return {one_, graph_.add(addend, joined(b))};
    if (is_sign(b.factor)) {
      const Node both = graph_[b.rest];
      b = {graph_.multiply(b.factor, both.operands[0]), both.operands[1]};
    }
    return {one_, graph_.make(Op::fma, b.factor, b.rest, addend)};
  }

  Graph& graph_;
  Id one_;
  std::unordered_map<Id, Term> done_;
};

}  // namespace

void Graph::work() {
  if (++work_ > kMostWork)
    source_.refuse(place, "the model is too large: it expands to over ", kMostWork, " operations");
}

bool Graph::is(Id id, double number) const {
  return id != kNone && nodes_[id].op == Op::constant && nodes_[id].number == number;
}

Id Graph::number(double value) {
  Node node;
  node.number = value;
  node.whole = value == std::floor(value);
  node.truth = value == 0 || value == 1;
  return leaf(node);
}

Id Graph::leaf(const Node& node) {
  work();
  if (node.reach > kMostReach) {
    source_.refuse(place, "this reaches ", node.reach, " cells from its own; the limit is ",
                   kMostReach);
  }
  if (node.height > kMostHeight)
    source_.refuse(place, "this is a chain of over ", kMostHeight,
                   " operations; that is the limit");
  const Key key = {{static_cast<int>(node.op), node.operands[0], node.operands[1], node.operands[2],
                    node.index, node.kernel, node.offset[0], node.offset[1], node.offset[2]},
                   std::bit_cast<std::uint64_t>(node.number)};
  const auto [found, is_new] = known_.try_emplace(key, static_cast<Id>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return found->second;
}

Id Graph::make(Op op, Id a, Id b, Id c) {
  // A uniform factor comes first. Otherwise the order only lets equal expressions meet.
  const auto rank = [&](Id id) { return std::pair(nodes_[id].varies, id); };
  if ((op == Op::add || op == Op::multiply) && rank(b) < rank(a)) std::swap(a, b);
  if (const Id simpler = simplified(op, a, b, c); simpler != kNone) return work(), simpler;

  Node node;
  node.op = op;
  node.operands = {a, b, c};
  node.whole = keeps_whole(op) || op == Op::select;
  node.truth = op == Op::multiply || op == Op::select || op == Op::min || op == Op::max;
  std::array<double, 3> numbers = {};
  for (int each = 0; each < 3 && node.operands[each] != kNone; ++each) {
    const Node& operand = nodes_[node.operands[each]];
    numbers[each] = operand.number;
    node.varies = std::max(node.varies, operand.varies);
    node.traits |= operand.traits;
    node.reach = std::max(node.reach, operand.reach);
    node.phase = std::max(node.phase, operand.phase);
    node.height = std::max(node.height, operand.height + 1);
    if (op == Op::select && each == 0) continue;
    node.whole &= operand.whole;
    node.truth &= operand.truth;
  }
  node.truth |= is_comparison(op);
  node.whole |= node.truth || rounds(op) || op == Op::sign;
  if (node.varies == Varies::never) {
    const double value = arithmetic(op, numbers[0], numbers[1], numbers[2]);
    if (std::isfinite(value)) return number(value);
    node.varies = Varies::with_setting;
  }
  return leaf(node);
}

Id Graph::simplified(Op op, Id a, Id b, Id c) {
  const auto negated = [&](Id id) {
    return nodes_[id].op == Op::negate ? nodes_[id].operands[0] : kNone;
  };
  switch (op) {
    case Op::add:
      if (is(a, 0)) return b;
      if (negated(b) != kNone) return subtract(a, negated(b));
      return negated(a) != kNone ? subtract(b, negated(a)) : kNone;
    case Op::subtract:
      return is(b, 0) ? a : kNone;
    case Op::multiply:
      if (is(a, 1) || is(b, 1)) return is(a, 1) ? b : a;
      return is(a, -1) ? negate(b) : kNone;
    case Op::divide: {
      int exponent = 0;
      const bool power_of_two = nodes_[b].op == Op::constant &&
                                std::abs(std::frexp(nodes_[b].number, &exponent)) == 0.5 &&
                                std::abs(exponent) < 64;
      return power_of_two ? multiply(number(1 / nodes_[b].number), a) : kNone;
    }
    case Op::fma:
      return is(a, 1) ? add(b, c) : (is(c, 0) ? multiply(a, b) : kNone);
    case Op::negate:
      return is(a, 0) ? a : negated(a);
    case Op::not_equal:
      return nodes_[a].truth && is(b, 0) ? a : kNone;
    case Op::select:
      if (nodes_[a].op == Op::constant) return is(a, 0) ? c : b;
      return b == c ? b : kNone;
    default:
      return rounds(op) && nodes_[a].whole ? a : kNone;
  }
}

Id Graph::whole_power(Id base, int exponent) {
  if (exponent == 0) return number(1);
  const Id half = whole_power(base, exponent / 2);
  const Id square = multiply(half, half);
  return exponent % 2 == 0 ? square : multiply(square, base);
}

Id Graph::power(Id base, Id exponent) {
  const Node fixed = nodes_[exponent];
  const Id zero = number(0);
  const Id one = number(1);
  if (fixed.op == Op::constant && std::abs(fixed.number) <= kLargestPowerByProducts) {
    if (fixed.number == 0.5) return make(Op::sqrt, base);
    if (!fixed.whole) return make(Op::pow, base, exponent);
    const Id product = whole_power(base, static_cast<int>(std::abs(fixed.number)));
    return fixed.number < 0 ? divide(one, product) : product;
  }
  // The SDK's pow is a few units off, and in double takes no negative base. But 2^k must be exact
  // for floor(n / 2^k), and (-1)^k must work.
  const auto is_whole = [&](Id id) {
    return nodes_[id].whole ? one : make(Op::equal, make(Op::floor, id), id);
  };
  const Id whole_exponent = is_whole(exponent);
  const Id counts = multiply(whole_exponent, make(Op::less_equal, zero, exponent));
  const Id near = make(Op::pow, make(Op::abs, base), exponent);
  const Id exact = multiply(counts, is_whole(base));
  const Id size = select(exact, make(Op::round, near), near);
  const Id odd = make(Op::mod, exponent, number(2));
  const Id sign = subtract(one, add(odd, odd));
  const Id nan_unless_whole = make(Op::sqrt, subtract(whole_exponent, one));
  const Id negative = multiply(add(sign, nan_unless_whole), size);
  return select(make(Op::less, base, zero), negative, size);
}

Id Graph::shifted(Id id, const Offset& offset) {
  if (offset == Offset{}) return id;
  const auto moved = [&](Id part) {
    if (is_uniform(part)) return part;
    Node node = nodes_[part];
    if (node.op == Op::input) {
      shifted_inputs.insert(node.index);
      return shifted(node.operands[0], offset);
    }
    if (node.operands[0] != kNone) return kNone;
    const auto distance = [&] {
      return std::max(
          {std::abs(node.offset[0]), std::abs(node.offset[1]), std::abs(node.offset[2])});
    };
    const int own_reach = node.reach - distance();
    for (int axis = 0; axis < 3; ++axis) {
      if (node.op != Op::position || node.index == axis) node.offset[axis] += offset[axis];
    }
    if (node.op == Op::load || node.op == Op::convolve) node.reach = own_reach + distance();
    return leaf(node);
  };
  return rewritten(id, moved, shifts_[offset]);
}

Id Graph::rewritten(Id id, const std::function<Id(Id)>& replace, Done& done) {
  if (id == kNone) return id;
  if (const auto found = done.find(id); found != done.end()) return found->second;
  work();
  Id result = replace(id);
  if (result == kNone) {
    std::array<Id, 3> operands = nodes_[id].operands;
    for (Id& operand : operands) operand = rewritten(operand, replace, done);
    const bool same = operands == nodes_[id].operands;
    result = same ? id : make(nodes_[id].op, operands[0], operands[1], operands[2]);
  }
  return done[id] = result;
}

std::vector<Id> Graph::parts_of(const std::vector<Id>& roots) {
  std::vector<Id> parts;
  std::unordered_set<Id> met = {kNone};
  const auto meet = [&](Id id) {
    if (met.insert(id).second) parts.push_back(id);
  };
  std::ranges::for_each(roots, meet);
  for (std::size_t next = 0; next < parts.size(); ++next) {  // NOLINT(modernize-loop-convert)
    work();
    std::ranges::for_each(nodes_[parts[next]].operands, meet);
  }
  std::ranges::sort(parts);
  return parts;
}

Id relaxed(Graph& graph, Id id) { return Relaxer(graph).joined(id); }

}  // namespace tessera::equations
