// A Block, translated for a machine with one accumulator that holds a strip of cells. A chain of
// arithmetic so stays in the processor's registers, and only values that are used again are stored.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "language/program.hpp"
#include "model/rule_layout.hpp"
#include "tessera/lattice/cpu/row_kernels.hpp"

namespace tessera::equations {

/// A strip is a whole number of these cells.
inline constexpr int kShortStrip = lattice::kTileGrain;
/// No strip takes more.
inline constexpr int kStripBytes = 512;

/// What an operand's offset is counted from. From `output` on, they move with the strip.
enum Base : int { kScratch, kRule, kConstants, kOutput, kConvolved, kFirstRow };

struct Operand {
  int base = kScratch;
  int offset = 0;  ///< in bytes
};

/// With the accumulator s, and the operands a and b.
enum class Action : std::uint8_t {
  load,           ///< s = a
  add,            ///< s = s + a
  subtract,       ///< s = s - a
  subtract_from,  ///< s = a - s
  multiply,       ///< s = s * a
  divide,         ///< s = s / a
  divide_into,    ///< s = a / s
  scale_and_add,  ///< s = fma(s, a, b)
  add_product,    ///< s = fma(a, b, s)
  negate,
  store,  ///< a = s
  call,   ///< Code::calls[b.offset], after which s is lost
};

/// An operand is either a strip or one number for all its cells.
constexpr int form_of(Action action, bool a_is_number = false, bool b_is_number = false) {
  return static_cast<int>(action) * 4 + (a_is_number ? 1 : 0) + (b_is_number ? 2 : 0);
}

struct Step {
  int form = 0;
  Operand a;
  Operand b;
};

/// How rows of cells lie in a RowJob.
struct RowShape {
  int pitch = 0;   ///< words from one plane of a row to the next
  int window = 0;  ///< rows from one z to the next

  [[nodiscard]] int row_at(const Offset& offset) const { return offset[2] * window + offset[1]; }
};

/// The cells of a row on which the machine is working.
struct Strip {
  const lattice::RowJob* job;
  const RowShape* shape;
  std::byte* const* bases;
  int first;
  int count;

  template <class Element>
  [[nodiscard]] Element* at(const Operand& operand) const {
    return reinterpret_cast<Element*>(bases[operand.base] + operand.offset);
  }
};

/// What is too rare or too long for the accumulator, and goes from memory to memory.
struct Call {
  using Function = void (*)(const Call& call, const Strip& strip);

  Function function = nullptr;
  std::array<Operand, 3> operands = {};
  std::array<Operand, 4> results = {};
  int index = 0;
  Offset offset = {};
};

/// A value that is the same along a row, and is worked out once for it.
struct RowValue {
  Instruction instruction;
  Call call;
};

struct Convolution {
  Instruction instruction;
  int plane = 0;
};

struct Code {
  bool is_double = false;
  RowShape shape;
  std::vector<double> constants;  ///< a float lies at the beginning of its double
  std::vector<Offset> rows;       ///< that are read, from kFirstRow on. The first part is 0
  std::vector<RowValue> row_values;
  std::vector<Convolution> convolutions;
  std::vector<Step> steps;
  std::vector<Call> calls;
  int scratch_bytes = 0;
};

/// How the members of a cell lie in planes.
struct CellLayout {
  /// Of that many reals.
  CellLayout(const Program& program, std::size_t reals);
  CellLayout(const Program& program, std::span<const Field> fields);

  std::vector<lattice::MemberPlace> members;
  int planes = 0;
};

Code translate(const Program& program, const Block& block, const CellLayout& reads,
               const CellLayout& writes, RowShape shape);

}  // namespace tessera::equations
