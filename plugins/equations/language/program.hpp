// A model file, checked and lowered. It fixes the order of every operation, and so the bits: a back
// end does what each instruction says, one rounding each, and neither fuses nor reorders.
//
// A Program is an SDK rule with Features{dimensions, stages, reads_totals} and a time step.
// Operators, integrators and wall conditions have all become plain arithmetic.
#pragma once

#include <array>
#include <cmath>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tessera::equations {

/// Raised whenever the same text would be lowered to other bits.
inline constexpr int kFormatVersion = 1;

/// So that a rule can hold them all, as doubles and as floats.
inline constexpr int kMostCoefficients = 192;

/// X(name, operands) for each Op that is the SDK's function of that name: `tessera::single::name`
/// on floats, and `tessera::name` on doubles.
// clang-format off
#define TESSERA_EQUATIONS_FUNCTIONS(X)                                                        \
  X(abs, 1) X(sign, 1) X(floor, 1) X(ceil, 1) X(trunc, 1) X(round, 1) X(sqrt, 1) X(cbrt, 1)   \
  X(exp, 1) X(expm1, 1) X(log, 1) X(log1p, 1) X(log2, 1) X(log10, 1)                          \
  X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1)                              \
  X(sinh, 1) X(cosh, 1) X(tanh, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1)                        \
  X(min, 2) X(max, 2) X(mod, 2) X(fmod, 2) X(pow, 2) X(atan2, 2) X(hypot, 2) X(fma, 3)
// clang-format on

/// The operands are called a, b and c. Real is float, or double if Program::is_double.
enum class Op : std::uint8_t {
  // Either wide or Real.
  constant,     ///< `number`, which is finite, and which a Real holds exactly unless it is wide
  coefficient,  ///< `coefficients_of(...)[index]`, cast to Real unless it is wide

  // Always wide.
  time,     ///< `site.time()`: that at the start of the step, in every stage. Not in `start`
  step,     ///< `site.step`. Not in `start`
  total,    ///< Program::totals[index], of the state at the start of the step
  setting,  ///< only in the blocks that language.hpp evaluates

  // Always Real.
  narrow,    ///< the wide a, cast to Real
  position,  ///< the site's x, y or z, for `index` 0, 1 or 2
  load,      ///< member `index` of the cell at `offset`, cast to Real if it is an integer
  convolve,  ///< `cells.shifted(offset).convolve(member index, the weights of kernels[kernel])`
  uniform,   ///< of `random_of(offset, 0)`: `uniform()`, after `index` calls of `bits()`
  normal,    ///< likewise `normal()`, which uses up the words `index` and `index` + 1
  depth,     ///< in `beyond`: `wall.depth`
  input,     ///< in `start`: the user's input for field `index` at this cell, or a if there is none

  // Arithmetic, on operands that are wide if and only if the result is.
  add,
  subtract,
  multiply,
  divide,
  negate,
  less,        ///< a < b ? 1 : 0
  less_equal,  ///< a <= b ? 1 : 0
  equal,       ///< a == b ? 1 : 0
  not_equal,   ///< a != b ? 1 : 0
  select,      ///< a != 0 ? b : c
#define TESSERA_EQUATIONS_OP(name, operands) name,
  TESSERA_EQUATIONS_FUNCTIONS(TESSERA_EQUATIONS_OP)
#undef TESSERA_EQUATIONS_OP
};

/// To the right, down and to the back. It is 0 along axes that the model lacks.
using Offset = std::array<int, 3>;

/// The place of an instruction in its block, which stands for its result.
using Value = int;

struct Instruction {
  Op op = Op::constant;
  /// A double that is the same in all cells, such as sin(t). It may be worked out once a step.
  bool wide = false;
  std::array<Value, 3> operands = {-1, -1, -1};  ///< earlier instructions; -1 where there is none
  int index = 0;
  int kernel = 0;
  Offset offset = {};
  double number = 0;
};

/// Straight-line code, with no instruction twice and none unused.
struct Block {
  std::vector<Instruction> code;
  /// Real, except in the blocks that language.hpp evaluates. A value may be here more than once.
  /// One that goes to an integer field is whole and within an int, so a cast stores it.
  std::vector<Value> outputs;
};

/// In the order of Program::sides and Stage::beyond. Side 2k is the low end of axis k.
inline constexpr std::array<const char*, 6> kSideNames = {"left",   "right", "top",
                                                          "bottom", "front", "back"};

enum class Edge : std::uint8_t { periodic, no_flux, given };

/// One `update(cells, Stage<k>)`. The first reads the fields, and the last writes them. Between two
/// stages a cell has one Real member for each output of the earlier.
struct Stage {
  int radius = 1;  ///< at least 1. The first stage's also covers `measure` and `derive`
  /// Of the cells that this stage reads, only the first `seen` members are read at an offset or
  /// convolved. In the first stage, that is all of them.
  int seen = 0;
  Block update;
  /// For each `given` side: from the mirror image of a cell that this stage reads (loads at offset
  /// 0), all members of the cell beyond the wall. No draws, totals or convolutions. The first
  /// stage's also serve `measure` and `derive`.
  std::array<Block, 6> beyond;
};

/// The weights of a convolution: `weight_of(...)`, which the SDK then scales to add up to 1.
struct Kernel {
  int radius = 1;  ///< no weight lies further along an axis
  Block weight;
  Block extent;  ///< R, which `coefficients_of(...)` checks against the radius
};

/// One call in `measure`, without a third argument. Names are unique, and are not shown to users.
struct Total {
  enum class Kind : std::uint8_t { sum, mean, minimum, maximum, probe };
  Kind kind = Kind::mean;
  std::string name;     ///< letters, digits and underscores
  int value = 0;        ///< which of Program::measure's outputs
  int here = -1;        ///< for a probe: the output that is not 0 at its cell
  std::string wording;  ///< for messages, and never for a compiler: "mean(u)"
};

// Names and texts from here on are the file's, in UTF-8, and may hold anything.

struct Observable {
  std::string name;
  std::string help;
  std::string unit;
  Block formula;  ///< for `observe(...)`
};

struct Parameter {
  enum class Kind : std::uint8_t { real, integer, boolean };
  std::string name;
  std::string help;
  std::string unit;
  Kind kind = Kind::real;
  double value = 0;
  /// Infinite where the file gave no range. The window then makes a slider from the value.
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool logarithmic = false;
};

struct Preset {
  std::string name;
  std::string help;
  std::vector<std::pair<std::string, std::string>> values;  ///< as they are typed after --set
};

struct Category {
  std::string name;
  std::uint32_t color = 0;  ///< 0xRRGGBB
};

struct Field {
  std::string name;
  std::string help;
  std::string unit;
  std::string palette;  ///< empty for the default
  std::optional<std::array<double, 2>> range;
  std::vector<Category> categories;
  bool is_integer = false;  ///< an `int` member; otherwise a Real
  bool shown = false;
  bool takes_input = true;  ///< not if `start` looks at its neighbours
};

struct Program {
  std::string name;
  std::string summary;
  std::string about;
  int dimensions = 2;
  std::array<int, 3> size = {1, 1, 1};  ///< the default width, height and depth
  std::uint64_t steps = 1000;
  bool is_double = false;

  /// All live. `dx` and `dt` are among them, and the rule's time step is parameters[dt].
  std::vector<Parameter> parameters;
  int dt = 0;
  std::vector<Preset> presets;

  /// Periodic along axes that the model lacks.
  std::array<Edge, 6> sides = {};
  /// If true, all sides are as sides[0] by default, and the SDK's parameter `boundary` may choose
  /// between periodic and no_flux. If false, `model.sides(...)` sets them.
  bool boundary_is_parameter = true;

  std::vector<Field> fields;   ///< the members of Cell, in order
  std::vector<Field> derived;  ///< the members of Derived, which may be none

  Block coefficients;  ///< for `coefficients_of(...)`: all that depends on parameters alone
  std::vector<Kernel> kernels;

  Block start;  ///< an output for each field. No loads, totals or convolutions
  std::vector<Stage> stages;
  bool reads_totals = false;  ///< whether a stage has an Op::total

  Block derive;   ///< an output for each derived field. No draws or totals
  Block measure;  ///< no draws or totals
  std::vector<Total> totals;
  std::vector<Observable> observables;

  Block damping;  ///< for `instability(...)`
};

}  // namespace tessera::equations
