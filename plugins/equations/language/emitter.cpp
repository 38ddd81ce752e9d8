#include "emitter.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "limits.hpp"

namespace tessera::equations {
namespace {

/// Adds it if it is new.
int place_in(std::vector<int>& all, int one) {
  const auto place = std::ranges::find(all, one) - all.begin();
  if (place == std::ssize(all)) all.push_back(one);
  return static_cast<int>(place);
}

}  // namespace

Block Emitter::for_cells(const std::vector<Id>& roots, const std::vector<int>& members) {
  members_ = members;
  emitted_.clear();
  for (const Id root : roots) block_.outputs.push_back(emit(root, false));
  return std::exchange(block_, {});
}

Block Emitter::for_host(Id root) {
  emitted_.clear();
  block_.outputs.push_back(emit(root, true));
  return std::exchange(block_, {});
}

/// A neighbour's position, which goes on beyond a wall.
Id Emitter::wrapped(const Node& position) {
  const int axis = position.index;
  const Id zero = graph_.number(0);
  const Id size = translator_.size(axis);
  const Id wraps = translator_.setting(wrap_setting(program_, axis));
  const Id period = graph_.multiply(wraps, size);
  Id by = graph_.number(position.offset[axis]);
  if (std::abs(position.offset[axis]) > 1)
    by = graph_.select(wraps, graph_.make(Op::fmod, by, size), by);
  const Id near = graph_.add(translator_.source_of(Op::position, axis), by);
  if (position.offset[axis] < 0)
    return graph_.add(near, graph_.select(graph_.make(Op::less, near, zero), period, zero));
  return graph_.subtract(near, graph_.select(graph_.make(Op::less, near, size), zero, period));
}

Value Emitter::emit(Id id, bool wide) {
  if (id == kNone) return -1;
  const std::pair key(id, wide);
  if (const auto found = emitted_.find(key); found != emitted_.end()) return found->second;
  if (graph_[id].op == Op::position && graph_[id].offset != Offset{}) {
    const Value value = emit(wrapped(graph_[id]), wide);
    return emitted_[key] = value;
  }
  const Instruction instruction = instruction_for(id, wide);
  if (++instructions_ > kMostInstructions) {
    source_.refuse(graph_.place, "the model is too large: it takes over ", kMostInstructions,
                   " operations for a cell");
  }
  block_.code.push_back(instruction);
  return emitted_[key] = static_cast<Value>(block_.code.size()) - 1;
}

Instruction Emitter::instruction_for(Id id, bool wide) {
  const Node node = graph_[id];
  const bool to_float = !wide && !program_.is_double;
  const double size = std::abs(node.number);
  if (node.op == Op::constant && !(to_float && size > FLT_MAX)) {
    // The back ends flush denormals, but a compiler that folds constants would not.
    const double number = size < (to_float ? FLT_MIN : DBL_MIN) ? 0 : node.number;
    return {.wide = wide, .number = to_float ? static_cast<float>(number) : number};
  }
  if (node.varies <= Varies::with_setting) {
    const int index = place_in(coefficients, id);
    if (index == kMostCoefficients) {
      source_.refuse(graph_.place, "the model is too large: it uses over ", kMostCoefficients,
                     " values that depend on parameters alone");
    }
    return {.op = Op::coefficient, .wide = wide, .index = index};
  }
  if (node.varies == Varies::with_step && !wide)
    return {.op = Op::narrow, .operands = {emit(id, true), -1, -1}};

  Instruction instruction = static_cast<const Instruction&>(node);
  instruction.wide = wide;
  for (Value& operand : instruction.operands) operand = emit(operand, wide);
  if (node.op == Op::load || node.op == Op::convolve)
    instruction.index =
        static_cast<int>(std::ranges::find(members_, node.index) - members_.begin());
  if (node.op == Op::convolve) instruction.kernel = place_in(kernels, node.kernel);
  if (node.op == Op::total) {
    instruction.index = place_in(totals, node.index);
    if (instruction.index == kMostTotalsOfGrid) {
      source_.refuse(translator_.total_places[node.index],
                     "too many totals over the grid; the limit is ", kMostTotalsOfGrid);
    }
  }
  return instruction;
}

}  // namespace tessera::equations
