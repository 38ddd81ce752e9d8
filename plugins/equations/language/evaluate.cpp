#include "evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "tessera/math.hpp"

namespace tessera::equations {
namespace {

/// `source(instruction)` gives the value of each that is neither a constant nor arithmetic.
std::vector<double> evaluate(const Block& block,
                             const std::function<double(const Instruction&)>& source) {
  std::vector<double> values;
  values.reserve(block.code.size());
  for (const Instruction& each : block.code) {
    const auto operand = [&](int which) {
      return each.operands[which] < 0 ? 0 : values[each.operands[which]];
    };
    if (each.op >= Op::add) {
      values.push_back(arithmetic(each.op, operand(0), operand(1), operand(2)));
    } else {
      values.push_back(each.op == Op::constant ? each.number : source(each));
    }
  }
  std::vector<double> outputs;
  outputs.reserve(block.outputs.size());
  for (const Value output : block.outputs) outputs.push_back(values[output]);
  return outputs;
}

double setting_at(const Setting& setting, int index) {
  const int beyond = index - static_cast<int>(setting.parameters.size());
  if (beyond < 0) return setting.parameters[index];
  return beyond < 3 ? setting.size[beyond] : static_cast<int>(setting.wraps[beyond - 3]);
}

}  // namespace

double arithmetic(Op op, double a, double b, double c) {
  switch (op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::negate:
      return -a;
    case Op::less:
      return a < b ? 1 : 0;
    case Op::less_equal:
      return a <= b ? 1 : 0;
    case Op::equal:
      return a == b ? 1 : 0;
    case Op::not_equal:
      return a != b ? 1 : 0;
    case Op::select:
      return a != 0 ? b : c;
#define TESSERA_EQUATIONS_GIVEN_1 a
#define TESSERA_EQUATIONS_GIVEN_2 a, b
#define TESSERA_EQUATIONS_GIVEN_3 a, b, c
#define TESSERA_EQUATIONS_CASE(name, operands) \
  case Op::name:                               \
    return tessera::name(TESSERA_EQUATIONS_GIVEN_##operands);
      TESSERA_EQUATIONS_FUNCTIONS(TESSERA_EQUATIONS_CASE)
    default:
      throw failed("an instruction is no arithmetic");
  }
}

Block host_block(Graph& graph, const std::vector<Id>& roots) {
  const std::vector<Id> parts = graph.parts_of(roots);
  const auto value_of = [&](Id id) {
    return id == kNone ? -1
                       : static_cast<Value>(std::ranges::lower_bound(parts, id) - parts.begin());
  };
  Block block;
  for (const Id part : parts) {
    const Node node = graph[part];
    Instruction& instruction = block.code.emplace_back(static_cast<const Instruction&>(node));
    instruction.wide = true;
    for (Value& operand : instruction.operands) operand = value_of(operand);
  }
  for (const Id root : roots) block.outputs.push_back(value_of(root));
  return block;
}

std::vector<double> evaluate_with(const Block& block, const Setting& setting) {
  return evaluate(block, [&](const Instruction& each) { return setting_at(setting, each.index); });
}

Setting default_setting(const Program& program) {
  Setting setting{.size = program.size};
  for (const Parameter& parameter : program.parameters)
    setting.parameters.push_back(parameter.value);
  for (int axis = 0; axis < 3; ++axis)
    setting.wraps[axis] = program.sides[2 * axis] == Edge::periodic;
  return setting;
}

std::vector<double> coefficients_of(const Program& program, const Setting& setting) {
  for (std::size_t index = 0; index < program.parameters.size(); ++index) {
    const std::string& name = program.parameters[index].name;
    if ((name == "dx" || name == "dt") && !(setting.parameters[index] > 0))
      throw invalid(name, " is ", setting.parameters[index], "; it must be above 0");
  }
  for (const Kernel& kernel : program.kernels) {
    const double extent = evaluate_with(kernel.extent, setting)[0];
    if (extent < kernel.radius + 1) continue;
    throw invalid("a convolution reaches ", extent, " cells, but the model has room for ",
                  kernel.radius, "; in its file, give the radius a range that goes as far");
  }
  return evaluate_with(program.coefficients, setting);
}

double weight_of(const Kernel& kernel, std::span<const double> coefficients, const Offset& offset) {
  for (const int cells : offset) {
    if (std::abs(cells) > kernel.radius) return 0;
  }
  return evaluate(kernel.weight, [&](const Instruction& each) {
    return each.op == Op::position ? offset[each.index] : coefficients[each.index];
  })[0];
}

double observe(const Observable& observable, std::span<const double> coefficients,
               std::span<const double> totals, double time, std::uint64_t step) {
  return evaluate(observable.formula, [&](const Instruction& each) {
    if (each.op == Op::time || each.op == Op::step)
      return each.op == Op::time ? time : static_cast<double>(step);
    return (each.op == Op::total ? totals : coefficients)[each.index];
  })[0];
}

// Von Neumann's test, with the waves of 2 and 4 cells along each axis, which are damped fastest.
std::optional<std::string> instability(const Program& program, const Setting& setting) {
  double fastest = 0;
  std::size_t field = 0;
  for (int wave = 1; wave < 27; ++wave) {
    const std::array quarter_turns = {wave % 3, wave / 3 % 3, wave / 9};
    bool fits = true;
    for (int axis = 0; axis < 3; ++axis) fits &= quarter_turns[axis] == 0 || setting.size[axis] > 1;
    if (!fits) continue;
    const std::vector<double> growth = evaluate(program.damping, [&](const Instruction& each) {
      if (each.op == Op::setting) return setting_at(setting, each.index);
      int turns = 0;
      for (int axis = 0; axis < 3; ++axis) turns += quarter_turns[axis] * each.offset[axis];
      return turns % 4 == 0 ? 0.0 : (turns % 2 == 0 ? -2.0 : -1.0);  // the cosine, less 1
    });
    for (std::size_t each = 0; each < growth.size(); ++each) {
      if (-growth[each] > fastest) fastest = -growth[field = each];
    }
  }
  const double dt = setting.parameters[program.dt];
  if (dt * fastest <= 1 + 1e-9) return std::nullopt;
  // Rounded down, so that the limit can be typed as it is shown.
  const double grain = std::pow(10.0, std::floor(std::log10(1 / fastest)) - 3);
  const double limit = std::floor((1 + 1e-10) / fastest / grain) * grain;
  return text("dt = ", dt, " is unstable: the diffusion of ", program.fields[field].name,
              " needs dt <= ", std::isfinite(limit) ? limit : 0, ". Lower dt, or raise dx");
}

}  // namespace tessera::equations
