#include "translator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "limits.hpp"

namespace tessera::equations {
namespace {

constexpr std::size_t kMostFluxes = 64;

/// A name of each axis.
using AxisNames = std::array<std::string_view, 3>;
constexpr AxisNames kCoordinates = {"x", "y", "z"};
constexpr AxisNames kLengths = {"Lx", "Ly", "Lz"};
constexpr AxisNames kIndices = {"column", "row", "layer"};
constexpr AxisNames kExtents = {"width", "height", "depth"};
constexpr AxisNames kKernelOffsets = {"rx", "ry", "rz"};

}  // namespace

Translator::Translator(const ModelFile& file, const Names& names, Graph& graph,
                       const Source& source)
    : variables(file.program.fields.size()),
      file_(file),
      names_(names),
      graph_(graph),
      source_(source) {
  for (const auto& [spelt, name] : names.all()) {
    if (name.kind == Name::Kind::field) variables[name.index].name = &name;
  }
}

Id Translator::source_of(Op op, int index) {
  Node node;
  node.op = op;
  node.index = index;
  const bool uniform = op == Op::time || op == Op::step || op == Op::total;
  node.varies = uniform ? Varies::with_step : Varies::with_cell;
  node.whole = op == Op::step || op == Op::position || op == Op::depth;
  node.traits = op == Op::total ? kReadsTotals : (op == Op::position ? kReadsPosition : 0);
  return graph_.leaf(node);
}

Id Translator::setting(int index) {
  Node node;
  node.op = Op::setting;
  node.index = index;
  node.varies = Varies::with_setting;
  node.whole = index >= std::ssize(program_.parameters) ||
               program_.parameters[index].kind != Parameter::Kind::real;
  return graph_.leaf(node);
}

Id Translator::load(int variable) {
  Node node;
  node.op = Op::load;
  node.index = variable;
  node.varies = Varies::with_cell;
  if (variable < std::ssize(program_.fields)) {
    node.whole = program_.fields[variable].is_integer;
  } else {
    node.traits = kReadsStored | (graph_[variables[variable].value].traits & kReadsNoise);
    node.phase = graph_[variables[variable].value].phase + 1;
  }
  return graph_.leaf(node);
}

Id Translator::stored(Id value, const Name* name) {
  const auto found = std::ranges::find_if(
      variables, [&](const Variable& each) { return each.value == value && each.name == name; });
  const auto index = static_cast<int>(found - variables.begin());
  if (found == variables.end()) variables.push_back({value, name});
  return load(index);
}

Id Translator::storable(Id value, const Field& field) {
  if (!field.is_integer || graph_[value].truth) return value;
  const double largest = program_.is_double ? INT32_MAX : 1 << 24;
  const Id lowest = graph_.number(-largest);
  const Id whole = graph_.make(Op::round, value);
  const Id not_too_large = graph_.make(Op::min, whole, graph_.number(largest));
  return graph_.select(graph_.make(Op::less, lowest, whole), not_too_large, lowest);
}

void Translator::forbid(Id value, unsigned traits, Place place, std::string_view what) const {
  traits &= graph_[value].traits;
  if ((traits & kReadsNoise) != 0)
    source_.refuse(place, what, " cannot use noise(), which belongs in a d/dt");
  if ((traits & kReadsDraws) != 0)
    source_.refuse(place, what, " cannot use random numbers; keep them in a field, with next(...)");
  if ((traits & kReadsTotals) != 0)
    source_.refuse(place, what, " cannot use mean, sum, min, max or at over the grid");
  if ((traits & kReadsStored) != 0)
    source_.refuse(place, what, " can convolve only a field of reals, not an expression");
}

/// Whether its mirror image beyond a wall without flux is what its formula gives there.
bool Translator::is_even(Id value) {
  for (int axis = 0; axis < program_.dimensions; ++axis) {
    if (program_.sides[2 * axis] == Edge::given || program_.sides[2 * axis + 1] == Edge::given)
      return false;
    if (program_.sides[2 * axis] == Edge::periodic && !program_.boundary_is_parameter) continue;
    if ((graph_[value].traits & (kReadsDraws | kReadsPosition | kConvolves)) != 0) return false;
    const auto mirror = [&](Id id) {
      Node node = graph_[id];
      node.offset[axis] = -node.offset[axis];
      return node.op == Op::load ? graph_.leaf(node) : kNone;
    };
    Graph::Done done;
    if (graph_.rewritten(value, mirror, done) != value) return false;
  }
  return true;
}

Stencils Translator::stencils(const Scope& scope) {
  const bool stages = scope.kind == Scope::Kind::staged;
  return {graph_, program_.dimensions, dx(), [this, stages](Id value) {
            return stages && graph_[value].reach > 0 && is_even(value) ? stored(value) : value;
          }};
}

Id Translator::scalar(const Expression& expression, Scope& scope) {
  const Id value = meaning(expression, scope).scalar;
  if (value == kNone) {
    source_.refuse(expression.place,
                   "this is a vector; write div(...) of it, dot(a, b) or grad(u)^2, or use d_dx");
  }
  return value;
}

Translator::Meaning Translator::meaning(const Expression& expression, Scope& scope) {
  if (++recursion_ > kMostRecursion) {
    source_.refuse(expression.place, "definitions are nested too deeply here; the limit is ",
                   kMostRecursion, " levels of operators");
  }
  const Place outer = std::exchange(graph_.place, expression.place);
  graph_.work();
  Meaning result = meaning_anew(expression, scope);
  graph_.place = outer;
  --recursion_;
  return result;
}

Translator::Meaning Translator::meaning_anew(const Expression& expression, Scope& scope) {
  switch (expression.kind) {
    case Expression::Kind::number:
      return {graph_.number(expression.number)};
    case Expression::Kind::name:
      return named(expression, scope);
    case Expression::Kind::call:
      return call(expression, scope);
    case Expression::Kind::chain:
      return chain(expression, scope);
    case Expression::Kind::shift:
      return {shift(expression, scope)};
    case Expression::Kind::prefix:
      break;
  }
  if (expression.name == "not") {
    const Id operand = scalar(expression.operands[0], scope);
    return {graph_.make(Op::equal, operand, graph_.number(0))};
  }
  Meaning operand = meaning(expression.operands[0], scope);
  if (expression.name == "+") return operand;
  if (operand.scalar != kNone) return {graph_.negate(operand.scalar)};
  return scaled(std::move(operand), Op::multiply, graph_.number(-1));
}

Translator::Meaning Translator::named(const Expression& expression, Scope& scope) {
  const bool in_kernel = scope.kind == Scope::Kind::kernel;
  const Name* name = in_kernel && expression.name == "r" ? nullptr : names_.find(expression.name);
  if (name == nullptr) {
    if (const Id value = built_in(expression, scope); value != kNone) return {value};
    if (!in_observable_ || !file_.observables) refuse_unknown(expression);
    for (const ObservableText& other : *file_.observables) {
      if (other.observable.name == expression.name)
        return defined(&other, other.value, expression, scope);
    }
    refuse_unknown(expression);
  }
  used_.insert(name);
  if (name->kind == Name::Kind::parameter) return {setting(name->index)};
  if (name->kind == Name::Kind::definition) return definition(*name, expression, scope);
  if (scope.kind == Scope::Kind::start) return {in_start(*name, expression.place)};
  if (name->kind == Name::Kind::temporary) {
    source_.refuse(expression.place, in_quotes(name->text),
                   " exists only in start; without the _ it would be a fixed field");
  }
  if (in_kernel) source_.refuse(expression.place, "a kernel depends on r and parameters alone");
  return {load(name->index)};
}

Translator::Meaning Translator::defined(const void* key, const Expression& value,
                                        const Expression& use, Scope& scope) {
  if (const auto found = scope.known.find(key); found != scope.known.end()) return found->second;
  auto first = std::ranges::find(under_way_, key, [](const auto& each) { return each.first; });
  if (first != under_way_.end()) {
    std::string circle;
    for (; first != under_way_.end(); ++first) circle += first->second + " -> ";
    source_.refuse(use.place, in_quotes(use.name), " is defined by itself; for its value a step ",
                   "ago, make it a field with next(", use.name, "). The circle is ", circle,
                   use.name);
  }
  under_way_.emplace_back(key, use.name);
  const Meaning result = meaning(value, scope);
  under_way_.pop_back();
  return scope.known[key] = result;
}

Translator::Meaning Translator::definition(const Name& name, const Expression& use, Scope& scope) {
  Meaning result = defined(&name, name.statement->value, use, scope);
  for (int side = 0; side < 6; ++side) {
    const Condition* condition = names_.condition_of(name, side);
    if (condition == nullptr) continue;
    if (result.scalar == kNone)
      source_.refuse(condition->place, "a vector cannot have a condition at a wall");
    if (scope.kind <= Scope::Kind::lean) return {stored(result.scalar, &name)};
  }
  return result;
}

Id Translator::value_of(const Name& name, Scope& scope) {
  graph_.place = name.statement->place;
  return definition(name, {Expression::Kind::name, graph_.place, name.text}, scope).scalar;
}

Id Translator::observable(const ObservableText& observable) {
  in_observable_ = true;
  const Expression use{Expression::Kind::name, observable.place, observable.observable.name};
  const Id value = defined(&observable, observable.value, use, single_).scalar;
  in_observable_ = false;
  if (value == kNone || !graph_.is_uniform(value)) {
    source_.refuse(observable.value.place,
                   "an observable is one number, but this differs from cell to cell; take its "
                   "mean(...), sum(...), min(...), max(...) or at(...)");
  }
  return value;
}

void Translator::check_definitions() {
  for (const Statement& statement : file_.equations) {
    const Name& name = *names_.find(statement.name);
    if (name.kind == Name::Kind::definition && !kernel_.known.contains(&name))
      value_of(name, single_);
  }
}

bool Translator::is_of_cells(const Name& definition) const {
  return single_.known.contains(&definition);
}

std::vector<Id> Translator::start() {
  for (const Statement& statement : file_.start) ++to_assign_[names_.find(statement.name)];
  for (const Statement& statement : file_.start) {
    Scope scope{Scope::Kind::start};
    const Name* name = names_.find(statement.name);
    const Id value = scalar(statement.value, scope);
    const bool is_field = name->kind == Name::Kind::field;
    assigned_[name] = is_field ? storable(value, program_.fields[name->index]) : value;
    --to_assign_[name];
  }
  std::vector<Id> values;
  for (std::size_t field = 0; field < program_.fields.size(); ++field)
    values.push_back(assigned_.try_emplace(variables[field].name, graph_.number(0)).first->second);
  return values;
}

Id Translator::in_start(const Name& name, Place place) {
  const auto found = assigned_.find(&name);
  const Id value = found == assigned_.end() ? graph_.number(0) : found->second;
  if (name.kind == Name::Kind::temporary && found == assigned_.end())
    source_.refuse(place, in_quotes(name.text), " has not been assigned yet");
  if (name.kind == Name::Kind::temporary || to_assign_[&name] > 0) return value;
  Node node = graph_[value];
  static_cast<Instruction&>(node) = {Op::input, false, {value, kNone, kNone}, name.index};
  node.varies = Varies::with_cell;
  node.whole = program_.fields[name.index].is_integer;
  node.truth = false;
  ++node.height;
  return graph_.leaf(node);
}

Id Translator::built_in(const Expression& expression, const Scope& scope) {
  const std::string name = spelt_out(expression.name);
  const bool in_kernel = scope.kind == Scope::Kind::kernel;
  const auto axis_in = [&](const AxisNames& names) {
    const auto axis = static_cast<int>(std::ranges::find(names, name) - names.begin());
    if (axis < 3) expect_axis(expression, axis);
    return axis < 3 ? std::optional(axis) : std::nullopt;
  };
  if (name == "pi") return graph_.number(std::numbers::pi);
  if (name == "true" || name == "false") return graph_.number(name == "true" ? 1 : 0);
  if (const auto axis = axis_in(kExtents)) return size(*axis);
  if (const auto axis = axis_in(kLengths)) return graph_.multiply(size(*axis), dx());
  if (in_kernel && name == "r") {
    Id square = graph_.number(0);
    for (int axis = 0; axis < program_.dimensions; ++axis)
      square = graph_.add(square, graph_.power(source_of(Op::position, axis), graph_.number(2)));
    return graph_.make(Op::sqrt, square);
  }
  if (const auto axis = in_kernel ? axis_in(kKernelOffsets) : std::nullopt)
    return source_of(Op::position, *axis);

  Id value = kNone;
  if (name == "t" || name == "step") {
    value = scope.kind == Scope::Kind::start ? graph_.number(0)
                                             : source_of(name == "t" ? Op::time : Op::step);
  } else if (const auto index = axis_in(kIndices)) {
    value = source_of(Op::position, *index);
  } else if (const auto axis = axis_in(kCoordinates)) {
    const Id column = source_of(Op::position, *axis);
    const Id centre = graph_.add(column, graph_.number(0.5));
    value = graph_.multiply(centre, dx());
  }
  if (in_kernel && value != kNone)
    source_.refuse(expression.place, "a kernel depends on r, rx, ry, rz and parameters alone");
  return value;
}

Id Translator::comparisons(const Expression& expression, Scope& scope) {
  Id all = graph_.number(1);
  Id left = scalar(expression.operands[0], scope);
  for (std::size_t each = 0; each < expression.links.size(); ++each) {
    const std::string& link = expression.links[each].text;
    const Id right = scalar(expression.operands[each + 1], scope);
    Op op = link.size() == 1 ? Op::less : Op::less_equal;
    if (link == "==" || link == "!=") op = link == "==" ? Op::equal : Op::not_equal;
    const Id holds = link[0] == '>' ? graph_.make(op, right, left) : graph_.make(op, left, right);
    all = graph_.multiply(all, holds);
    left = right;
  }
  return all;
}

Translator::Meaning Translator::chain(const Expression& expression, Scope& scope) {
  if (expression.links[0].text.find_first_of("<>=") != std::string::npos)
    return {comparisons(expression, scope)};
  Meaning result = meaning(expression.operands[0], scope);
  for (std::size_t each = 0; each < expression.links.size(); ++each) {
    Meaning right = meaning(expression.operands[each + 1], scope);
    result = linked(std::move(result), expression.links[each], std::move(right), scope);
  }
  return result;
}

Translator::Meaning Translator::linked(Meaning left, const Token& link, Meaning right,
                                       Scope& scope) {
  const Id a = left.scalar;
  const Id b = right.scalar;
  const std::string& op = link.text;
  if (a != kNone && b != kNone) {
    if (op == "+") return {graph_.add(a, b)};
    if (op == "-") return {graph_.subtract(a, b)};
    if (op == "*") return {graph_.multiply(a, b)};
    if (op == "/") return {graph_.divide(a, b)};
    if (op == "%") return {graph_.make(Op::mod, a, b)};
    if (op == "^") return {graph_.power(a, b)};
    const Id first = graph_.truth(a);
    return {graph_.make(op == "and" ? Op::multiply : Op::max, first, graph_.truth(b))};
  }
  if (op == "*" && a != kNone) return scaled(std::move(right), Op::multiply, a);
  if (op == "*" && b != kNone) return scaled(std::move(left), Op::multiply, b);
  if (op == "*") return {dot(left, right, scope)};
  if (op == "/" && b != kNone) return scaled(std::move(left), Op::divide, b);
  if (op == "^" && graph_.is(b, 2)) return {dot(left, left, scope)};
  if ((op != "+" && op != "-") || a != b)
    source_.refuse(link.place, "a vector, such as grad(u), cannot be joined so by ", in_quotes(op));
  if (op == "-") right = scaled(std::move(right), Op::multiply, graph_.number(-1));
  left.fluxes.insert(left.fluxes.end(), right.fluxes.begin(), right.fluxes.end());
  if (left.fluxes.size() > kMostFluxes)
    source_.refuse(link.place, "a vector can be a sum of at most ", kMostFluxes, " gradients");
  return left;
}

Translator::Meaning Translator::scaled(Meaning vector, Op op, Id by) {
  for (Flux& flux : vector.fluxes) flux.factor = graph_.make(op, flux.factor, by);
  return vector;
}

Id Translator::dot(const Meaning& left, const Meaning& right, Scope& scope) {
  const auto component = [&](const Meaning& vector, int axis) {
    Id sum = graph_.number(0);
    for (const Flux& flux : vector.fluxes)
      sum = graph_.add(sum,
                       graph_.multiply(flux.factor, stencils(scope).slope(flux.potential, axis)));
    return sum;
  };
  Id sum = graph_.number(0);
  for (int axis = 0; axis < program_.dimensions; ++axis) {
    const Id first = component(left, axis);
    sum = graph_.add(sum, graph_.multiply(first, component(right, axis)));
  }
  return sum;
}

Id Translator::shift(const Expression& expression, Scope& scope) {
  constexpr const char* kForms[] = {"one number, as in u[-1]", "two numbers, as in u[1, 0]",
                                    "three numbers, as in u[1, 0, 0]"};
  if (scope.kind == Scope::Kind::kernel)
    source_.refuse(expression.place, "a kernel cannot look at neighbours");
  const Id value = scalar(expression.operands[0], scope);
  if (std::ssize(expression.operands) != 1 + program_.dimensions)
    source_.refuse(expression.place, "here an offset has ", kForms[program_.dimensions - 1]);
  Offset offset = {};
  for (int axis = 0; axis < program_.dimensions; ++axis) {
    const Expression& typed = expression.operands[1 + axis];
    const Node cells = graph_[scalar(typed, scope)];
    if (cells.op != Op::constant || !cells.whole)
      source_.refuse(typed.place, "an offset is a whole number, and cannot depend on anything");
    if (std::abs(cells.number) > kMostReach)
      source_.refuse(typed.place, "this offset reaches too far; the limit is ", kMostReach,
                     " cells");
    offset[axis] = static_cast<int>(cells.number);
  }
  return graph_.shifted(value, offset);
}

}  // namespace tessera::equations
