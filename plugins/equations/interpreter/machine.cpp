#include "interpreter/machine.hpp"

#include <algorithm>
#include <cstring>

#include "tessera/cpu/buffer.hpp"
#include "tessera/cpu/words.hpp"

namespace tessera::equations {
namespace {

using lattice::RowJob;

template <class Real, cpu::Isa isa>
struct Lanes {
  static constexpr int kCount = cpu::lanes_of(isa) * 4 / sizeof(Real);
  // Typedefs, because GCC drops a dependent vector_size from an alias.
  typedef Real Vector __attribute__((vector_size(kCount * sizeof(Real))));
  typedef Vector InMemory __attribute__((aligned(4), may_alias));
  Vector all;
};

template <class Real, cpu::Isa isa>
void spread(Lanes<Real, isa>& lanes, Real number) {
  for (int lane = 0; lane < lanes.kCount; ++lane) lanes.all[lane] = number;
}

template <class Real, cpu::Isa isa>
void fuse(Lanes<Real, isa>& result, const Lanes<Real, isa>& a, const Lanes<Real, isa>& b,
          const Lanes<Real, isa>& c) {
  for (int lane = 0; lane < result.kCount; ++lane)
    result.all[lane] = tessera::fma(a.all[lane], b.all[lane], c.all[lane]);
}

#ifdef __x86_64__
// NOLINTBEGIN(bugprone-macro-parentheses): `target` is an attribute
#define TESSERA_LANES(target, isa, prefix, Real, suffix)                                           \
  target void spread(Lanes<Real, isa>& lanes, Real number) {                                       \
    lanes.all = prefix##_set1_##suffix(number);                                                    \
  }                                                                                                \
  target void fuse(Lanes<Real, isa>& result, const Lanes<Real, isa>& a, const Lanes<Real, isa>& b, \
                   const Lanes<Real, isa>& c) {                                                    \
    result.all = prefix##_fmadd_##suffix(a.all, b.all, c.all);                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
TESSERA_LANES(TESSERA_TARGET_AVX2, cpu::Isa::avx2, _mm256, float, ps)
TESSERA_LANES(TESSERA_TARGET_AVX2, cpu::Isa::avx2, _mm256, double, pd)
TESSERA_LANES(TESSERA_TARGET_AVX512, cpu::Isa::avx512, _mm512, float, ps)
TESSERA_LANES(TESSERA_TARGET_AVX512, cpu::Isa::avx512, _mm512, double, pd)
#endif

/// The accumulator. Each vector has a constant index, or the compiler would keep them in memory.
template <class Real, cpu::Isa isa, int kCells>
class StripMachine {
  using Vector = Lanes<Real, isa>;
  static constexpr int kVectors = kCells / Vector::kCount;

 public:
  TESSERA_RULE static void run(const Code& code, const Strip& strip) {
    StripMachine machine;
    std::byte* const* const bases = strip.bases;
    for (const Step& step : code.steps) {
      std::byte* const a = bases[step.a.base] + step.a.offset;
      const auto b = [&] { return bases[step.b.base] + step.b.offset; };
#define TESSERA_FORM(action, a_is_number, b_is_number)              \
  case form_of(Action::action, a_is_number, b_is_number):           \
    machine.take<Action::action, a_is_number, b_is_number>(a, b()); \
    break;
#define TESSERA_FORMS(action, b_is_number) \
  TESSERA_FORM(action, false, b_is_number) TESSERA_FORM(action, true, b_is_number)
      switch (step.form) {
        TESSERA_FORMS(load, false)
        TESSERA_FORMS(add, false)
        TESSERA_FORMS(subtract, false)
        TESSERA_FORMS(subtract_from, false)
        TESSERA_FORMS(multiply, false)
        TESSERA_FORMS(divide, false)
        TESSERA_FORMS(divide_into, false)
        TESSERA_FORMS(scale_and_add, false)
        TESSERA_FORMS(scale_and_add, true)
        TESSERA_FORMS(add_product, false)
        TESSERA_FORMS(add_product, true)
        TESSERA_FORM(negate, false, false)
        TESSERA_FORM(store, false, false)
        case form_of(Action::call):
          code.calls[step.b.offset].function(code.calls[step.b.offset], strip);
          machine = {};  // so that no register need outlive the call
          break;
        default:
          __builtin_unreachable();
      }
    }
  }

 private:
  template <bool kIsNumber>
  TESSERA_RULE static void fetch(Vector& vector, const std::byte* operand, std::size_t index) {
    if constexpr (kIsNumber) {
      Real number = 0;
      std::memcpy(&number, operand, sizeof number);
      spread(vector, number);
    } else {
      vector.all = reinterpret_cast<const typename Vector::InMemory*>(operand)[index];
    }
  }

  template <Action kAction, bool kFirstIsNumber, bool kSecondIsNumber>
  TESSERA_RULE void take(std::byte* first, const std::byte* second) {
    lattice::for_each_index(std::make_index_sequence<kVectors>(), [&](auto index) {
      Vector& sum = sums_[index];
      Vector a{};
      Vector b{};
      if (kAction < Action::negate) fetch<kFirstIsNumber>(a, first, index);
      if (kAction == Action::scale_and_add || kAction == Action::add_product)
        fetch<kSecondIsNumber>(b, second, index);
      if (kAction == Action::load) sum.all = a.all;
      if (kAction == Action::add) sum.all = sum.all + a.all;
      if (kAction == Action::subtract) sum.all = sum.all - a.all;
      if (kAction == Action::subtract_from) sum.all = a.all - sum.all;
      if (kAction == Action::multiply) sum.all = sum.all * a.all;
      if (kAction == Action::divide) sum.all = sum.all / a.all;
      if (kAction == Action::divide_into) sum.all = a.all / sum.all;
      if (kAction == Action::scale_and_add) fuse(sum, sum, a, b);
      if (kAction == Action::add_product) fuse(sum, a, b, sum);
      if (kAction == Action::negate) sum.all = -sum.all;
      if (kAction == Action::store)
        reinterpret_cast<typename Vector::InMemory*>(first)[index] = sum.all;
    });
  }

  Vector sums_[kVectors] = {};
};

/// A thread's memory.
struct Workspace {
  cpu::Buffer<std::byte> scratch;
  cpu::Buffer<std::byte> convolved;
  std::vector<std::byte*> bases;

  static std::byte* at_least(cpu::Buffer<std::byte>& buffer, std::size_t bytes) {
    if (buffer.size() < bytes) {
      buffer = cpu::Buffer<std::byte>(bytes);
      std::memset(buffer.data(), 0, bytes);
    }
    return buffer.data();
  }
};

template <class Element>
std::byte* as_base(const Element* pointer) {
  return const_cast<std::byte*>(reinterpret_cast<const std::byte*>(pointer));
}

/// By the same code as a strip's, on a short one whose cells are all alike.
template <class Real>
Real call_on_numbers(const RowValue& value, const Strip& row) {
  alignas(64) Real cells[4][kShortStrip];
  Call call{value.call.function};
  for (int operand = 0; operand < 3 && value.instruction.operands[operand] >= 0; ++operand) {
    Real number = 0;
    std::memcpy(&number, row.at<std::byte>(value.call.operands[operand]), sizeof number);
    std::ranges::fill(cells[operand + 1], number);
    call.operands[operand].offset = (operand + 1) * static_cast<int>(sizeof cells[0]);
  }
  std::byte* const base = as_base(cells);
  call.function(call, {row.job, row.shape, &base, 0, kShortStrip});
  return cells[0][0];
}

template <class Real>
void work_out(const RowValue& value, const Strip& row, int wall_depth) {
  const RowJob& job = *row.job;
  const std::uint64_t step = job.pass->step + job.level;
  const auto keep = [&](auto number) {
    std::memcpy(row.at<std::byte>(value.call.results[0]), &number, sizeof number);
  };
  switch (value.instruction.op) {
    case Op::time:
      return keep(job.pass->clock.at(step));
    case Op::step:
      return keep(static_cast<double>(step));
    case Op::total:
      return keep(job.pass->totals[value.instruction.index]);
    case Op::narrow:
      return keep(static_cast<Real>(*row.at<double>(value.call.operands[0])));
    case Op::position:
      return keep(static_cast<Real>(value.instruction.index == 1 ? job.place : job.z));
    case Op::depth:
      return keep(static_cast<Real>(wall_depth));
    default:
      if (value.instruction.wide) return keep(call_on_numbers<double>(value, row));
      return keep(call_on_numbers<Real>(value, row));
  }
}

template <class Real>
void convolve(const Code& code, const Convolution& convolution, RowJob job, Real* sums) {
  const Instruction& instruction = convolution.instruction;
  lattice::Weights<Real> weights;
  std::memcpy(&weights, as_base(job.rule) + sizeof(RuleHead) + instruction.kernel * sizeof weights,
              sizeof weights);
  job.rows += code.shape.row_at(instruction.offset);
  constexpr int kWordsACell = sizeof(Real) / 4;
  convolve_row(job, convolution.plane * code.shape.pitch + instruction.offset[0] * kWordsACell,
               weights, sums);
}

template <class Real>
void run_row(const Code& code, const RowJob& job, int wall_depth) {
  thread_local Workspace workspace;
  const int base_count = kFirstRow + static_cast<int>(code.rows.size());
  if (workspace.bases.size() < static_cast<std::size_t>(base_count))
    workspace.bases.resize(base_count);
  std::byte** const bases = workspace.bases.data();
  bases[kScratch] = Workspace::at_least(workspace.scratch, code.scratch_bytes + 1);
  bases[kRule] = as_base(job.rule);
  bases[kConstants] = as_base(code.constants.data());
  bases[kOutput] = as_base(job.out);
  bases[kConvolved] = Workspace::at_least(
      workspace.convolved, (code.convolutions.size() + 1) * code.shape.pitch * sizeof(Real));
  for (int base = kFirstRow; base < base_count; ++base)
    bases[base] = as_base(job.rows[code.shape.row_at(code.rows[base - kFirstRow])]);

  Strip strip{&job, &code.shape, bases, 0, 0};
  for (const RowValue& value : code.row_values) work_out<Real>(value, strip, wall_depth);
  Real* sums = strip.at<Real>({kConvolved});
  for (const Convolution& convolution : code.convolutions)
    convolve(code, convolution, job, std::exchange(sums, sums + code.shape.pitch));

  cpu::dispatch(job.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
    constexpr int kLongStrip = 8 * Lanes<Real, isa>::kCount;
    const int span = job.span;
    for (int done = 0; done < span; done = strip.first + strip.count) {
      // A long strip that goes over some cells again is quicker than several short ones.
      const bool is_long = span >= kLongStrip && span - done >= kLongStrip / 4;
      strip.count = is_long ? kLongStrip : kShortStrip;
      const int first = std::min(done, span - strip.count);
      const std::ptrdiff_t moved = (first - strip.first) * static_cast<int>(sizeof(Real));
      for (int base = kOutput; base < base_count; ++base) bases[base] += moved;
      strip.first = first;
      if (is_long) {
        StripMachine<Real, isa, kLongStrip>::run(code, strip);
      } else {
        StripMachine<Real, isa, kShortStrip>::run(code, strip);
      }
    }
  });
}

}  // namespace

void run_code(const Code& code, const RowJob& job, int wall_depth) {
  (code.is_double ? run_row<double> : run_row<float>)(code, job, wall_depth);
}

}  // namespace tessera::equations
