// The language's operators, as arithmetic on shifted values. Each adds opposite neighbours first,
// so that a mirror image gives the same bits.
#pragma once

#include <span>

#include "graph.hpp"

namespace tessera::equations {

/// factor * grad(potential)
struct Flux {
  Id factor;
  Id potential;
};

class Stencils {
 public:
  /// `operand` gives what stands for a value whose neighbours are read.
  Stencils(Graph& graph, int dimensions, Id dx, std::function<Id(Id)> operand)
      : graph_(graph), dimensions_(dimensions), dx_(dx), operand_(std::move(operand)) {}

  /// Over the neighbours that are off along `axes` axes or fewer.
  Id neighbours(Id value, int axes);
  Id laplacian(Id value);
  Id isotropic_laplacian(Id value);
  Id slope(Id value, int axis);
  Id curvature(Id value, int axis);
  Id divergence(const Flux& flux);
  Id advection(Id value, std::span<const Id> velocity);

 private:
  /// A derivative: `difference` of the value, over dx to the power `order`.
  Id derivative(Id value, int order, const std::function<Id(Id)>& difference);
  /// A uniform factor and the rest, which has been through `operand`.
  std::pair<Id, Id> factored(Id value);
  Id along(Id value, int axis, int cells);
  Id shell(Id value, int axes);
  Id plus(Id sum, double weight, Id value);

  Graph& graph_;
  int dimensions_;
  Id dx_;
  std::function<Id(Id)> operand_;
};

}  // namespace tessera::equations
