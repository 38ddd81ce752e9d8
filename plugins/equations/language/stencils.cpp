#include "stencils.hpp"

#include <bit>

namespace tessera::equations {

Id Stencils::along(Id value, int axis, int cells) {
  Offset offset = {};
  offset[axis] = cells;
  return graph_.shifted(value, offset);
}

Id Stencils::plus(Id sum, double weight, Id value) {
  return graph_.make(Op::fma, graph_.number(weight), value, sum);
}

/// The sum over the neighbours that are off along just that many axes.
Id Stencils::shell(Id value, int axes) {
  Id sum = graph_.number(0);
  for (unsigned chosen = 1; chosen < 1U << dimensions_; ++chosen) {
    if (std::popcount(chosen) != axes) continue;
    Id part = value;
    for (int axis = 0; axis < dimensions_; ++axis) {
      if ((chosen >> axis & 1U) == 0) continue;
      const Id before = along(part, axis, -1);
      part = graph_.add(before, along(part, axis, 1));
    }
    sum = graph_.add(sum, part);
  }
  return sum;
}

std::pair<Id, Id> Stencils::factored(Id value) {
  const Node node = graph_[value];
  if (graph_.is_uniform(value)) return {value, graph_.number(1)};
  if (node.op != Op::multiply || !graph_.is_uniform(node.operands[0]))
    return {graph_.number(1), operand_(value)};
  const auto [factor, rest] = factored(node.operands[1]);
  return {graph_.multiply(node.operands[0], factor), rest};
}

Id Stencils::derivative(Id value, int order, const std::function<Id(Id)>& difference) {
  if (graph_.is_uniform(value)) return graph_.number(0);
  const auto [factor, rest] = factored(value);
  const Id scale = graph_.divide(factor, order == 1 ? dx_ : graph_.multiply(dx_, dx_));
  return graph_.multiply(scale, difference(rest));
}

Id Stencils::neighbours(Id value, int axes) {
  value = operand_(value);
  Id sum = shell(value, 1);
  for (int off = 2; off <= axes; ++off) sum = graph_.add(sum, shell(value, off));
  return sum;
}

Id Stencils::laplacian(Id value) {
  return derivative(value, 2, [&](Id u) { return plus(shell(u, 1), -2 * dimensions_, u); });
}

Id Stencils::isotropic_laplacian(Id value) {
  if (dimensions_ == 1) return laplacian(value);
  const bool flat = dimensions_ == 2;
  return derivative(value, 2, [&](Id u) {
    Id sum = shell(u, dimensions_);
    if (!flat) sum = plus(sum, 3, shell(u, 2));
    sum = plus(sum, flat ? 4 : 14, shell(u, 1));
    sum = plus(sum, flat ? -20 : -128, u);
    return graph_.multiply(graph_.number(1.0 / (flat ? 6 : 30)), sum);
  });
}

Id Stencils::slope(Id value, int axis) {
  return derivative(value, 1, [&](Id u) {
    const Id before = along(u, axis, -1);
    const Id rise = graph_.subtract(along(u, axis, 1), before);
    return graph_.multiply(graph_.number(0.5), rise);
  });
}

Id Stencils::curvature(Id value, int axis) {
  return derivative(value, 2, [&](Id u) {
    const Id before = along(u, axis, -1);
    return plus(graph_.add(before, along(u, axis, 1)), -2, u);
  });
}

Id Stencils::divergence(const Flux& flux) {
  if (graph_.is_uniform(flux.factor))
    return graph_.multiply(flux.factor, laplacian(flux.potential));
  const std::pair<Id, Id> factor = factored(flux.factor);
  const Id inflows = derivative(flux.potential, 2, [&](Id u) {
    const auto inflow = [&](int axis, int cells) {
      const Id on_face = graph_.add(factor.second, along(factor.second, axis, cells));
      return graph_.multiply(on_face, graph_.subtract(along(u, axis, cells), u));
    };
    Id sum = graph_.number(0);
    for (int axis = 0; axis < dimensions_; ++axis) {
      const Id from_before = inflow(axis, -1);
      sum = graph_.add(sum, graph_.add(from_before, inflow(axis, 1)));
    }
    return sum;
  });
  return graph_.multiply(graph_.multiply(graph_.number(0.5), factor.first), inflows);
}

Id Stencils::advection(Id value, std::span<const Id> velocity) {
  const Id zero = graph_.number(0);
  return derivative(value, 1, [&](Id u) {
    Id sum = zero;
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (graph_.is(velocity[axis], 0)) continue;
      const Id behind = graph_.subtract(u, along(u, axis, -1));
      const Id ahead = graph_.subtract(along(u, axis, 1), u);
      const Id upwind = graph_.select(graph_.make(Op::less, zero, velocity[axis]), behind, ahead);
      sum = graph_.add(sum, graph_.multiply(velocity[axis], upwind));
    }
    return sum;
  });
}

}  // namespace tessera::equations
