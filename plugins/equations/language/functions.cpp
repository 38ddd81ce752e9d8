// The functions of the language: the part of Translator that gives calls their meaning.
#include <algorithm>
#include <cmath>

#include "evaluate.hpp"
#include "language.hpp"
#include "limits.hpp"
#include "translator.hpp"
#include "vocabulary.hpp"

namespace tessera::equations {
namespace {

/// A value that holds totals, as a sum of uniform factors times values that hold none. A total of
/// it is then a sum of totals that one pass over the grid can take.
class Expansion {
 public:
  struct Term {
    Id factor;
    bool is_residue = false;  ///< what a square lost to rounding, and too small to multiply further
  };
  using Terms = std::map<Id, Term>;

  Expansion(Graph& graph, const Source& source, Place place)
      : graph_(graph), source_(source), place_(place), one_(graph.number(1)) {}

  Terms of(Id id) {
    const Node node = graph_[id];
    if (graph_.is_uniform(id)) return {{one_, {id}}};
    if ((node.traits & kReadsTotals) == 0) return {{id, {one_}}};
    if (const auto found = done_.find(id); found != done_.end()) return found->second;
    const auto [a, b, c] = node.operands;
    Terms terms;
    if (node.op == Op::add || node.op == Op::subtract) {
      terms = of(a);
      add_products(terms, of(graph_.number(node.op == Op::add ? 1 : -1)), b);
    } else if (node.op == Op::negate) {
      add_products(terms, of(graph_.number(-1)), a);
    } else if (node.op == Op::multiply || node.op == Op::fma) {
      if (c != kNone) terms = of(c);
      add_products(terms, of(a), b);
    } else if (node.op == Op::divide &&
               (graph_.is_uniform(b) || (graph_[b].traits & kReadsTotals) == 0)) {
      add_products(terms, of(graph_.divide(one_, b)), a);
    } else {
      source_.refuse(place_, "within a total, another total may only be added, subtracted, ",
                     "multiplied or divided by, as in mean((u - mean(u))^2)");
    }
    return done_[id] = terms;
  }

 private:
  void add_products(Terms& sum, const Terms& left, Id right) {
    for (const auto& [b, b_term] : of(right)) {
      for (const auto& [a, a_term] : left) {
        const bool is_residue = a_term.is_residue || b_term.is_residue;
        if (is_residue && a != one_ && b != one_) continue;
        const Id factor = graph_.multiply(a_term.factor, b_term.factor);
        const Id product = graph_.multiply(a, b);
        add(sum, product, {factor, is_residue});
        // Without it, the variance of a field that is nearly flat would be rounded away.
        if (a == b && a != one_)
          add(sum, graph_.make(Op::fma, a, a, graph_.negate(product)), {factor, true});
      }
    }
  }

  void add(Terms& sum, Id value, const Term& term) {
    const auto [found, is_new] = sum.try_emplace(value, term);
    if (!is_new) found->second.factor = graph_.add(found->second.factor, term.factor);
    if (sum.size() > kMostTotalsOfGrid)
      source_.refuse(place_, "this takes too many totals; the limit is ", kMostTotalsOfGrid);
  }

  Graph& graph_;
  const Source& source_;
  Place place_;
  Id one_;
  std::map<Id, Terms> done_;
};

}  // namespace

void Translator::expect_arguments(const Expression& call, int count) const {
  if (std::ssize(call.operands) == count) return;
  std::string form;
  if (call.name == "convolve") form = ": convolve(E, K, R)";
  if (call.name == "advect") form = ": what is carried, and a velocity for each axis";
  if (call.name == "if") form = ": if(condition, then, otherwise)";
  if (call.name == "clamp") form = ": clamp(E, low, high)";
  if (call.name == "uniform") form = "; from a to b is a + (b - a) * uniform()";
  if (call.name == "normal") form = "; write centre + spread * normal()";
  if (call.name == "at") form = ": a value, and a coordinate for each axis";
  source_.refuse(call.place, call.name, " takes ", count, count == 1 ? " argument" : " arguments",
                 ", not ", call.operands.size(), form);
}

std::vector<Id> Translator::arguments(const Expression& call, Scope& scope, int count) {
  expect_arguments(call, count);
  std::vector<Id> values;
  values.reserve(count);
  for (const Expression& operand : call.operands) values.push_back(scalar(operand, scope));
  return values;
}

void Translator::expect_axis(const Expression& expression, int axis) const {
  if (axis < program_.dimensions) return;
  source_.refuse(expression.place, expression.name, " needs dimensions = ", axis + 1,
                 " in [model]; this model has ", program_.dimensions);
}

Translator::Meaning Translator::call(const Expression& call, Scope& scope) {
  const std::string& name = call.name;
  const bool is_extreme = (name == "min" || name == "max") && call.operands.size() < 2;
  if (name == "abs" && call.operands.size() == 1) {
    const Meaning operand = meaning(call.operands[0], scope);
    if (operand.scalar != kNone) return {graph_.make(Op::abs, operand.scalar)};
    return {graph_.make(Op::sqrt, dot(operand, operand, scope))};
  }
  if (const Id value = is_extreme ? kNone : pointwise(call, scope); value != kNone) return {value};
  if (!is_function(name)) refuse_function(call);
  if (scope.kind == Scope::Kind::kernel)
    source_.refuse(call.place, "a kernel depends on r and parameters alone, by plain functions");

  if (is_extreme || name == "mean" || name == "sum" || name == "variance" || name == "std" ||
      name == "at")
    return {over_grid(call, scope)};
  if (name == "uniform" || name == "normal" || name == "noise") return {draw(call, scope)};
  if (name == "convolve") return {convolution(call, scope)};
  if (name == "grad") return {kNone, {{graph_.number(1), arguments(call, scope, 1)[0]}}};
  return {stencil(call, scope)};
}

/// kNone if it is no function of its arguments' values alone.
Id Translator::pointwise(const Expression& call, Scope& scope) {
  if (call.name == "clamp") {
    const std::vector<Id> given = arguments(call, scope, 3);
    return graph_.make(Op::min, graph_.make(Op::max, given[0], given[1]), given[2]);
  }
  if (call.name == "sech") {
    const Id cosh = graph_.make(Op::cosh, arguments(call, scope, 1)[0]);
    return graph_.divide(graph_.number(1), cosh);
  }
  const auto* function = std::ranges::find(kSdkFunctions, call.name, &SdkFunction::name);
  if (function == std::end(kSdkFunctions)) return kNone;
  const bool takes_many = function->op == Op::min || function->op == Op::max;
  std::vector<Id> given = arguments(
      call, scope, takes_many ? static_cast<int>(call.operands.size()) : function->operands);
  if (function->op == Op::pow) return graph_.power(given[0], given[1]);
  for (; takes_many && given.size() > 2; given.pop_back())
    given[1] = graph_.make(function->op, given[1], given.back());
  given.resize(3, kNone);
  return graph_.make(function->op, given[0], given[1], given[2]);
}

Id Translator::stencil(const Expression& call, Scope& scope) {
  const std::string& name = call.name;
  const int dimensions = program_.dimensions;
  const auto operand = [&] { return arguments(call, scope, 1)[0]; };
  const auto vector = [&](const Expression& argument) {
    Meaning result = meaning(argument, scope);
    if (result.scalar == kNone) return result;
    source_.refuse(argument.place, name, " needs a vector, such as D * grad(u)");
  };
  Stencils of = stencils(scope);
  if (name == "lap") return of.laplacian(operand());
  if (name == "lap_iso" || name == (dimensions == 2 ? "lap9" : (dimensions == 3 ? "lap27" : "")))
    return of.isotropic_laplacian(operand());
  if (name == "lap9" || name == "lap27")
    source_.refuse(call.place, name, " is not for ", dimensions, "D; lap_iso suits any dimension");
  for (int axis = 0; axis < 3; ++axis) {
    const bool first = name == text("d_d", "xyz"[axis]);
    if (!first && name != text("d2_d", "xyz"[axis], '2')) continue;
    expect_axis(call, axis);
    return first ? of.slope(operand(), axis) : of.curvature(operand(), axis);
  }
  if (const auto* sum = std::ranges::find(kNeighbourSums, name, &NeighbourSum::name);
      sum != std::end(kNeighbourSums)) {
    if (sum->dimensions == dimensions) return of.neighbours(operand(), sum->axes);
    constexpr const char* kOwn[] = {"sum2", "sum4 or sum8", "sum6, sum18 or sum26"};
    source_.refuse(call.place, name, " is not for ", dimensions, "D; use ", kOwn[dimensions - 1]);
  }
  if (name == "advect") {
    const std::vector<Id> given = arguments(call, scope, 1 + dimensions);
    return of.advection(given[0], std::span(given).subspan(1));
  }
  if (name == "dot") {
    expect_arguments(call, 2);
    const Meaning first = vector(call.operands[0]);
    return dot(first, vector(call.operands[1]), scope);
  }
  expect_arguments(call, 1);  // of div, the one that is left
  Id sum = graph_.number(0);
  for (const Flux& flux : vector(call.operands[0]).fluxes)
    sum = graph_.add(sum, of.divergence(flux));
  return sum;
}

Id Translator::total(Total::Kind kind, Id value, Id here) {
  const GridTotal wanted{kind, value, here};
  const auto index = std::ranges::find(totals, wanted) - totals.begin();
  if (index == std::ssize(totals)) {
    totals.push_back(wanted);
    total_places.push_back(graph_.place);
  }
  return source_of(Op::total, static_cast<int>(index));
}

Id Translator::linear_total(Total::Kind kind, Id value, Id here, Place place) {
  Id cells = graph_.number(1);
  for (int axis = 0; kind == Total::Kind::sum && axis < program_.dimensions; ++axis)
    cells = graph_.multiply(cells, size(axis));
  Id sum = graph_.number(0);
  for (const auto& [part, term] : Expansion(graph_, source_, place).of(value)) {
    const Id of_part = graph_.is(part, 1) ? cells : total(kind, part, here);
    sum = graph_.add(sum, graph_.multiply(term.factor, of_part));
  }
  const Node node = graph_[value];
  const bool expanded_square = (node.traits & kReadsTotals) != 0 && node.op == Op::multiply &&
                               node.operands[0] == node.operands[1];
  return expanded_square ? graph_.make(Op::abs, sum) : sum;
}

/// True in the cell that holds the point, or in the nearest.
Id Translator::probed_cell(const Expression& call) {
  Id here = graph_.number(1);
  for (int axis = 0; axis < program_.dimensions; ++axis) {
    const Expression& typed = call.operands[1 + axis];
    const Id coordinate = scalar(typed, single_);
    forbid(coordinate, kReadsTotals, typed.place, "the place of a probe");
    if (!graph_.is_uniform(coordinate))
      source_.refuse(typed.place, "the place of a probe cannot differ from cell to cell");
    Id index = graph_.make(Op::floor, graph_.divide(coordinate, dx()));
    index = graph_.make(Op::max, index, graph_.number(0));
    const Id count = size(axis);
    index = graph_.make(Op::min, index, graph_.subtract(count, graph_.number(1)));
    here = graph_.multiply(here, graph_.make(Op::equal, source_of(Op::position, axis), index));
  }
  return here;
}

Id Translator::over_grid(const Expression& call, const Scope& scope) {
  using Kind = Total::Kind;
  const std::string& name = call.name;
  const std::string what = name + " over the grid";
  if (scope.kind == Scope::Kind::start) source_.refuse(call.place, "start cannot use ", what);
  expect_arguments(call, name == "at" ? 1 + program_.dimensions : 1);
  const Id value = scalar(call.operands[0], single_);
  const bool is_extreme = name == "min" || name == "max";
  forbid(value, kReadsDraws | kReadsStored | (is_extreme ? kReadsTotals : 0), call.place, what);
  if (is_extreme) return total(name == "min" ? Kind::minimum : Kind::maximum, value);
  if (name == "at") return linear_total(Kind::probe, value, probed_cell(call), call.place);
  const Id first = linear_total(name == "sum" ? Kind::sum : Kind::mean, value, kNone, call.place);
  if (name == "sum" || name == "mean") return first;
  const Id deviation = graph_.subtract(value, first);
  const Id variance =
      linear_total(Kind::mean, graph_.multiply(deviation, deviation), kNone, call.place);
  return name == "std" ? graph_.make(Op::sqrt, variance) : variance;
}

Id Translator::draw(const Expression& call, const Scope& scope) {
  const bool in_start = scope.kind == Scope::Kind::start;
  const bool is_noise = call.name == "noise";
  expect_arguments(call, 0);
  if (in_start && is_noise) source_.refuse(call.place, "noise() belongs in a d/dt; use normal()");
  Node node;
  node.op = call.name == "uniform" ? Op::uniform : Op::normal;
  node.varies = Varies::with_cell;
  node.traits = kReadsDraws | (is_noise ? kReadsNoise : 0);
  Draws& draws = draws_[in_start ? 1 : 0];
  const auto [found, is_new] = draws.first_word.try_emplace(call.place, draws.words);
  if (is_new) draws.words += node.op == Op::uniform ? 1 : 2;
  if (draws.first_word.size() > kMostDraws)
    source_.refuse(call.place, "too many random numbers; the limit is ", kMostDraws);
  node.index = found->second;
  const Id drawn = graph_.leaf(node);
  if (!is_noise) return drawn;
  Id volume = dt();
  for (int axis = 0; axis < program_.dimensions; ++axis) volume = graph_.multiply(volume, dx());
  const Id root = graph_.make(Op::sqrt, volume);
  return graph_.multiply(graph_.divide(graph_.number(1), root), drawn);
}

/// Room for R as far as the sliders go, or within the limit.
int Translator::radius_for(Id extent, Place place) {
  if (graph_[extent].varies > Varies::with_setting)
    source_.refuse(place, "the radius of a convolution can depend on parameters alone");
  const Block block = host_block(graph_, {extent});
  Setting chosen = default_setting(program_);
  const auto cells = [&] { return std::floor(evaluate_with(block, chosen)[0]); };
  const double usual = cells();
  if (!(usual >= 0 && usual <= kMostReach))
    source_.refuse(place, "the radius is ", usual, " cells; it must be from 0 to ", kMostReach);
  double largest = std::max(usual, 1.0);
  for (const Instruction& instruction : block.code) {
    const int index = instruction.index;
    if (instruction.op != Op::setting || index >= std::ssize(program_.parameters)) continue;
    const Parameter& parameter = program_.parameters[index];
    const bool bounded = std::isfinite(parameter.high);
    if (index == file_.dx && !bounded) continue;
    double best = parameter.value;
    for (const double end : {parameter.low, parameter.high}) {
      chosen.parameters[index] = bounded ? end : 2 * parameter.value;
      if (!(cells() > largest)) continue;
      largest = cells();
      best = chosen.parameters[index];
    }
    chosen.parameters[index] = best;
  }
  return static_cast<int>(std::min<double>(largest, kMostReach));
}

Id Translator::convolution(const Expression& call, Scope& scope) {
  if (scope.kind == Scope::Kind::start) source_.refuse(call.place, "start cannot use convolve");
  expect_arguments(call, 3);
  const Id value = scalar(call.operands[0], scope);
  const Id shape = scalar(call.operands[1], kernel_);
  const Id extent = scalar(call.operands[2], single_);
  const int radius = radius_for(extent, call.operands[2].place);
  const Id distance = built_in({Expression::Kind::name, call.place, "r"}, kernel_);
  const Id within = graph_.make(Op::less_equal, distance, extent);
  const Id weight = graph_.select(within, shape, graph_.number(0));
  if (graph_.is_uniform(value)) return value;

  Node node = graph_[value];
  if (node.op != Op::load || node.offset != Offset{} || node.whole) node = graph_[stored(value)];
  node.op = Op::convolve;
  node.kernel =
      static_cast<int>(std::ranges::find(kernels, weight, &GridKernel::weight) - kernels.begin());
  if (node.kernel == kMostKernels)
    source_.refuse(call.place, "too many kernels; the limit is ", kMostKernels);
  if (node.kernel == std::ssize(kernels)) kernels.push_back({weight, extent, radius});
  node.reach = kernels[node.kernel].radius;
  node.traits |= kConvolves;
  return graph_.leaf(node);
}

}  // namespace tessera::equations
