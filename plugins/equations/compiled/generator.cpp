#include "compiled/generator.hpp"

#include <charconv>
#include <cmath>
#include <map>

#include "model/rule_layout.hpp"
#include "tessera/error.hpp"

namespace tessera::equations {
namespace {

/// Exact, and the same in any locale.
std::string hex_literal(double number) {
  char digits[32];
  char* const end =
      std::to_chars(digits, std::end(digits), std::fabs(number), std::chars_format::hex).ptr;
  return text(std::signbit(number) ? "-0x" : "0x", std::string(digits, end));
}

const char* function_name(Op op) {
  switch (op) {
#define TESSERA_EQUATIONS_OP(name, operands) \
  case Op::name:                             \
    return #name;
    TESSERA_EQUATIONS_FUNCTIONS(TESSERA_EQUATIONS_OP)
#undef TESSERA_EQUATIONS_OP
    default:
      throw failed("a rule cannot hold the operation ", static_cast<int>(op));
  }
}

std::string arguments_of(const Offset& offset) {
  return text(offset[0], ", ", offset[1], ", ", offset[2]);
}

/// A struct of the rule's, whose members are m0, m1 and so on.
struct CellType {
  std::string name;
  std::vector<bool> is_integer;

  [[nodiscard]] std::string definition() const {
    std::string source = text("struct ", name, " {");
    for (std::size_t member = 0; member < is_integer.size(); ++member)
      source += text(is_integer[member] ? " int m" : " Real m", member, ";");
    return source + " };\n";
  }
};

CellType type_of(const char* name, const std::vector<Field>& fields) {
  CellType type{name, {}};
  for (const Field& field : fields) type.is_integer.push_back(field.is_integer);
  return type;
}

/// What a function of the rule is given: `cells`, or one `cell` and perhaps its `site`.
enum class Sight { cells, one_cell };

/// Writes a block as statements that define v0, v1 and so on.
class BlockWriter {
 public:
  BlockWriter(const Program& program, const CellType& read, Sight sight)
      : program_(program), read_(read), sight_(sight) {}

  std::string statements(const Block& block) {
    for (std::size_t index = 0; index < block.code.size(); ++index) {
      const Instruction& instruction = block.code[index];
      const std::string value = expression(instruction);
      source_ += text("    const ", type_name(instruction), " v", index, " = ", value, ";\n");
    }
    return std::move(source_);
  }

  std::string returning(const Block& block, const CellType& result) {
    std::string source = statements(block) + "    return {";
    for (std::size_t member = 0; member < block.outputs.size(); ++member) {
      source += text(member > 0 ? ", " : "", result.is_integer[member] ? "int" : "Real", "(v",
                     block.outputs[member], ")");
    }
    return source + "};\n";
  }

 private:
  /// A cell's draws, of which this many words are used up.
  struct Draws {
    int number = 0;
    int used = 0;
  };

  static const char* type_name(const Instruction& instruction) {
    return instruction.wide ? "double" : "Real";
  }

  std::string expression(const Instruction& instruction) {
    const auto operand = [&](int which) { return text("v", instruction.operands[which]); };
    const auto infix = [&](const char* sign) { return text(operand(0), sign, operand(1)); };
    // By a mask, since GCC vectorises no loop with many branches.
    const auto pick = [&](const std::string& condition, const std::string& choices) {
      return text("detail::maths::pick<", type_name(instruction), ">(", condition, ", ", choices,
                  ")");
    };
    const char* const site = sight_ == Sight::cells ? "cells" : "site";
    const int index = instruction.index;
    switch (instruction.op) {
      case Op::constant:
        return hex_literal(instruction.number);
      case Op::coefficient:
        return text(instruction.wide ? "wide[" : "narrow[", index, "]");
      case Op::time:
        return text(site, ".time()");
      case Op::step:
        return text("double(std::int64_t(", site, ".step))");
      case Op::total:
        return text("cells.total(\"", index, "\")");
      case Op::narrow:
        return text("Real(", operand(0), ")");
      case Op::position:
        return text("Real(", site, ".", "xyz"[index], ")");
      case Op::load:
        if (sight_ == Sight::one_cell) return text("Real(cell.m", index, ")");
        return text("Real(", neighbour(instruction.offset), ".m", index, ")");
      case Op::convolve:
        return text("cells.shifted(", arguments_of(instruction.offset), ").convolve(&", read_.name,
                    "::m", index, ", weights[", instruction.kernel, "])");
      case Op::uniform:
        return text(draws(instruction, 1), ".uniform()");
      case Op::normal:
        return text(draws(instruction, 2), ".normal()");
      case Op::depth:
        return "Real(site.distance)";
      case Op::add:
        return infix(" + ");
      case Op::subtract:
        return infix(" - ");
      case Op::multiply:
        return infix(" * ");
      case Op::divide:
        return infix(" / ");
      case Op::negate:
        return "-" + operand(0);
      case Op::less:
        return pick(infix(" < "), "1, 0");
      case Op::less_equal:
        return pick(infix(" <= "), "1, 0");
      case Op::equal:
        return pick(infix(" == "), "1, 0");
      case Op::not_equal:
        return pick(infix(" != "), "1, 0");
      case Op::select:
        return pick(operand(0) + " != 0", text(operand(1), ", ", operand(2)));
      default:
        return call(instruction);
    }
  }

  [[nodiscard]] std::string call(const Instruction& instruction) const {
    const bool is_single = !instruction.wide && !program_.is_double;
    std::string source = text(is_single ? "single::" : "tessera::", function_name(instruction.op));
    const char* before = "(v";
    for (const Value operand : instruction.operands) {
      if (operand >= 0) source += text(std::exchange(before, ", v"), operand);
    }
    return source + ")";
  }

  /// Each is fetched once, which spares the compiler much inlining.
  std::string neighbour(const Offset& offset) {
    const auto [found, is_new] = neighbours_.try_emplace(offset, neighbours_.size());
    const std::string name = text("c", found->second);
    if (is_new)
      source_ += text("    const auto ", name, " = cells.at(", arguments_of(offset), ");\n");
    return name;
  }

  /// A Random whose next words are the instruction's.
  std::string draws(const Instruction& instruction, int words) {
    const auto [found, is_new] = draws_.try_emplace(instruction.offset);
    Draws& own = found->second;
    if (is_new || own.used > instruction.index) {
      own = {randoms_++, 0};
      source_ += text("    Random r", own.number, " = cells.random_of(",
                      arguments_of(instruction.offset), ", 0);\n");
    }
    for (; own.used < instruction.index; ++own.used)
      source_ += text("    r", own.number, ".bits();\n");
    own.used += words;
    return text("r", own.number);
  }

  const Program& program_;
  const CellType& read_;
  const Sight sight_;
  std::string source_;
  std::map<Offset, std::size_t> neighbours_;
  std::map<Offset, Draws> draws_;
  int randoms_ = 0;
};

/// The cells that each stage reads.
std::vector<CellType> stage_inputs(const Program& program) {
  std::vector<CellType> types{type_of("Fields", program.fields)};
  for (std::size_t stage = 1; stage < program.stages.size(); ++stage) {
    types.push_back({text("Between", stage),
                     std::vector<bool>(program.stages[stage - 1].update.outputs.size())});
  }
  return types;
}

std::string data_members(const Program& program) {
  std::string radii;
  for (const Stage& stage : program.stages) radii += text(stage.radius, ", ");
  const std::size_t coefficients = std::max<std::size_t>(program.coefficients.outputs.size(), 1);
  return text("  static constexpr lattice::Features features{.dimensions = ", program.dimensions,
              ", .stages = {", radii, "}, .reads_totals = ", program.reads_totals, "};\n",
              "  const void* instance;\n  const void* tuning;\n  lattice::Weights<Real> weights[",
              std::max<std::size_t>(program.kernels.size(), 1), "];\n  double wide[", coefficients,
              "];\n  Real narrow[", coefficients, "];\n");
}

std::string beyond_function(const Program& program, const Stage& stage, const CellType& type) {
  std::string body;
  for (std::size_t side = 0; side < kSideNames.size(); ++side) {
    if (program.sides[side] != Edge::given) continue;
    body += text("    if (site.side == lattice::Side::", kSideNames[side], ") {\n",
                 BlockWriter(program, type, Sight::one_cell).returning(stage.beyond[side], type),
                 "    }\n");
  }
  if (body.empty()) return "";
  return text("  TESSERA_RULE ", type.name, " beyond(lattice::Wall site, ", type.name,
              " cell) const {\n", body, "    return cell;\n  }\n");
}

std::string measure_function(const Program& program, const CellType& fields) {
  constexpr const char* kCalls[] = {"sum", "mean", "minimum", "maximum", "probe"};
  const bool around = measures_around(program);
  std::string source = text("  TESSERA_RULE void measure(Cell cell, ", around ? "auto cells, " : "",
                            "auto& totals) const {\n",
                            BlockWriter(program, fields, around ? Sight::cells : Sight::one_cell)
                                .statements(program.measure));
  for (std::size_t index = 0; index < program.totals.size(); ++index) {
    const Total& total = program.totals[index];
    source += text("    totals.", kCalls[static_cast<int>(total.kind)], "(\"", index, "\", ");
    if (total.kind == Total::Kind::probe)
      source += text("v", program.measure.outputs[total.here], " != 0, ");
    source += text("v", program.measure.outputs[total.value], ");\n");
  }
  return source + "  }\n";
}

}  // namespace

std::string rule_source(const Program& program) {
  const std::vector<CellType> inputs = stage_inputs(program);
  std::string source =
      text("namespace tessera::generated {\nusing Real = ", program.is_double ? "double" : "float",
           ";\n");
  for (const CellType& type : inputs) source += type.definition();
  source += "}\nnamespace tessera::lattice {\n";
  for (std::size_t stage = 1; stage < inputs.size(); ++stage) {
    source +=
        text("template <> inline constexpr int kSeenPlanes<generated::", inputs[stage].name,
             "> = ", std::max(program.stages[stage].seen, 1) * (program.is_double ? 2 : 1), ";\n");
  }

  source += "}\nnamespace tessera::generated {\nstruct Rule {\n  using Cell = Fields;\n";
  source += data_members(program);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Stage& stage = program.stages[index];
    const CellType& result = inputs[(index + 1) % inputs.size()];
    source +=
        text("  TESSERA_RULE ", result.name, " update(auto cells, lattice::Stage<", index,
             ">) const {\n",
             BlockWriter(program, inputs[index], Sight::cells).returning(stage.update, result),
             "  }\n", beyond_function(program, stage, inputs[index]));
  }
  source += measure_function(program, inputs[0]);
  if (!program.derived.empty()) {
    const CellType derived = type_of("Derived", program.derived);
    source += text(
        "  ", derived.definition(), "  TESSERA_RULE Derived derive(auto cells) const {\n",
        BlockWriter(program, inputs[0], Sight::cells).returning(program.derive, derived), "  }\n");
  }
  return source + text("};\nstatic_assert(sizeof(Rule) == ", RuleLayout(program).size, ");\n}\n");
}

}  // namespace tessera::equations
