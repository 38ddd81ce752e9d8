// Expressions of which each exists once. Building one changes no result: it only works out what is
// constant and drops what does nothing.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "program.hpp"
#include "source.hpp"

namespace tessera::equations {

/// A node of a Graph.
using Id = int;
inline constexpr Id kNone = -1;

/// With what a value changes.
enum class Varies : std::uint8_t { never, with_setting, with_step, with_cell };

/// What a value is made from.
enum Trait : std::uint8_t {
  kReadsDraws = 1,
  kReadsNoise = 2,
  kReadsTotals = 4,
  kReadsStored = 8,  ///< a variable that is no field
  kReadsPosition = 16,
  kConvolves = 32,
};

/// Instruction::operands are nodes here, and the `index` of a load is that of a variable: a field,
/// or a value that one stage stores for a later one. A position may have an offset.
struct Node : Instruction {
  Varies varies = Varies::never;
  std::uint8_t traits = 0;
  bool whole = false;
  bool truth = false;  ///< 0 or 1
  int reach = 0;       ///< in cells
  int phase = 0;       ///< stages that must come before
  int height = 0;
};

/// What the operation gives in double precision.
double arithmetic(Op op, double a, double b, double c);

class Graph {
 public:
  explicit Graph(const Source& source) : source_(source) {}

  /// What is blamed if a limit is passed.
  Place place = 0;
  /// The fields whose Op::input gave way to its formula, since it is known only at the cell itself.
  std::set<int> shifted_inputs;

  Node operator[](Id id) const { return nodes_[id]; }
  [[nodiscard]] bool is(Id id, double number) const;
  [[nodiscard]] bool is_uniform(Id id) const { return nodes_[id].varies < Varies::with_cell; }

  Id number(double value);
  Id leaf(const Node& node);
  Id make(Op op, Id a, Id b = kNone, Id c = kNone);

  Id add(Id a, Id b) { return make(Op::add, a, b); }
  Id subtract(Id a, Id b) { return make(Op::subtract, a, b); }
  Id multiply(Id a, Id b) { return make(Op::multiply, a, b); }
  Id divide(Id a, Id b) { return make(Op::divide, a, b); }
  Id negate(Id a) { return make(Op::negate, a); }
  Id select(Id condition, Id a, Id b) { return make(Op::select, condition, a, b); }
  Id truth(Id a) { return make(Op::not_equal, a, number(0)); }
  Id power(Id base, Id exponent);

  /// As the cell at that offset sees it.
  Id shifted(Id id, const Offset& offset);

  /// Rebuilds an expression with `replace(node)` in place of each node for which it is not kNone.
  /// `done` remembers the answers.
  using Done = std::unordered_map<Id, Id>;
  Id rewritten(Id id, const std::function<Id(Id)>& replace, Done& done);

  /// Each node that the roots are made from, operands first.
  [[nodiscard]] std::vector<Id> parts_of(const std::vector<Id>& roots);

  /// Counts towards kMostWork.
  void work();

 private:
  using Key = std::pair<std::array<int, 9>, std::uint64_t>;

  Id simplified(Op op, Id a, Id b, Id c);
  Id whole_power(Id base, int exponent);

  const Source& source_;
  std::vector<Node> nodes_;
  std::map<Key, Id> known_;
  std::map<Offset, Done> shifts_;
  int work_ = 0;
};

/// The same value within rounding, in fewer operations: along its sums and products, uniform
/// factors are joined and never divide, and a product that is added is fused.
Id relaxed(Graph& graph, Id id);

}  // namespace tessera::equations
