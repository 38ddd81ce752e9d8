#include "interpreter/calls.hpp"

#include "model/instance.hpp"
#include "tessera/cpu/words.hpp"
#include "tessera/lattice/cpu/row_cells.hpp"
#include "tessera/math.hpp"

namespace tessera::equations {
namespace {

/// results[cell] = of(cell), in a loop that the compiler vectorises with no remainder.
template <class Element, class Of>
void fill_strip(const Strip& strip, Element* results, const Of& of_cell) {
  cpu::dispatch(strip.job->isa, [&](auto /*isa*/) {
    const Of of = of_cell;
    Element* const to = results;
    const std::ptrdiff_t count = strip.count & -kShortStrip;
    TESSERA_INDEPENDENT
    for (std::ptrdiff_t cell = 0; cell < count; ++cell) to[cell] = of(cell);
  });
}

template <class Real, class Argument, class Function>
void apply_to_strips(const Call& call, const Strip& strip) {
  const auto* const a = strip.at<Argument>(call.operands[0]);
  const auto* const b = strip.at<Argument>(call.operands[1]);
  const auto* const c = strip.at<Argument>(call.operands[2]);
  fill_strip(strip, strip.at<Real>(call.results[0]), [=](std::ptrdiff_t cell) -> Real {
    if constexpr (std::is_invocable_v<Function, Argument>) {
      return Function()(a[cell]);
    } else if constexpr (std::is_invocable_v<Function, Argument, Argument>) {
      return Function()(a[cell], b[cell]);
    } else {
      return Function()(a[cell], b[cell], c[cell]);
    }
  });
}

template <class Real, class Argument = Real, class Function>
Call::Function on_strips(Function /*function*/) {
  return apply_to_strips<Real, Argument, Function>;
}

template <class Real>
void find_columns(const Call& call, const Strip& strip) {
  const std::uint32_t* const places = strip.job->places + strip.first;
  fill_strip(strip, strip.at<Real>(call.results[0]), [=](std::ptrdiff_t cell) {
    return static_cast<Real>(static_cast<int>(places[cell]));
  });
}

/// The coordinate that lies `by` further on an axis, which need not end there.
struct Move {
  Move(int by, int size, bool wraps) : by_(wraps ? by % size : by), period_(wraps ? size : 0) {}

  [[nodiscard]] TESSERA_RULE int from(int index) const {
    const int near = index + by_;
    return near + (near < 0 ? period_ : 0) - (near >= period_ ? period_ : 0);
  }

 private:
  int by_;
  int period_;
};

std::array<Move, 3> moves_of(const Offset& offset, const lattice::Geometry& geometry) {
  return {Move(offset[0], geometry.width, geometry.wraps_x()),
          Move(offset[1], geometry.height, geometry.wraps_y()),
          Move(offset[2], geometry.depth, geometry.wraps_z())};
}

template <class Real>
void read_input(const Call& call, const Strip& strip) {
  const lattice::RowJob& job = *strip.job;
  Real* const results = strip.at<Real>(call.results[0]);
  const tessera_raster* const raster = instance_of(job.rule).inputs[call.index];
  if (raster == nullptr) {
    std::copy_n(strip.at<Real>(call.operands[0]), strip.count, results);
    return;
  }
  const double* const row = raster->values + (job.z * raster->height + job.place) * raster->width;
  for (int cell = 0; cell < strip.count; ++cell) {
    // The engine lets a value be missing only in a field of categories, where it is the first.
    const double value = row[job.places[strip.first + cell]];
    results[cell] = value == value ? static_cast<Real>(value) : 0;
  }
}

#define TESSERA_OPERANDS_1(Real) (Real a)
#define TESSERA_OPERANDS_2(Real) (Real a, Real b)
#define TESSERA_OPERANDS_3(Real) (Real a, Real b, Real c)
#define TESSERA_ARGUMENTS_1 (a)
#define TESSERA_ARGUMENTS_2 (a, b)
#define TESSERA_ARGUMENTS_3 (a, b, c)
#define TESSERA_SDK_FUNCTION(name, operands)                       \
  case Op::name:                                                   \
    return on_strips<Real>([] TESSERA_OPERANDS_##operands(Real) {  \
      if constexpr (std::is_same_v<Real, float>) {                 \
        return tessera::single::name TESSERA_ARGUMENTS_##operands; \
      } else {                                                     \
        return tessera::name TESSERA_ARGUMENTS_##operands;         \
      }                                                            \
    });

template <class Real>
Call::Function function_in(Op op) {
  using Word = std::uint32_t;
  switch (op) {
    case Op::position:
      return find_columns<Real>;
    case Op::input:
      return read_input<Real>;
    case Op::uniform:
      return on_strips<Real, Word>([](Word a) { return Random::uniform_of(a); });
    case Op::normal:
      return on_strips<Real, Word>([](Word a, Word b) { return Random::normal_of(a, b); });
    case Op::add:
      return on_strips<Real>([](Real a, Real b) { return a + b; });
    case Op::subtract:
      return on_strips<Real>([](Real a, Real b) { return a - b; });
    case Op::multiply:
      return on_strips<Real>([](Real a, Real b) { return a * b; });
    case Op::divide:
      return on_strips<Real>([](Real a, Real b) { return a / b; });
    case Op::negate:
      return on_strips<Real>([](Real a) { return -a; });
    case Op::less:
      return on_strips<Real>([](Real a, Real b) { return a < b ? Real{1} : Real{0}; });
    case Op::less_equal:
      return on_strips<Real>([](Real a, Real b) { return a <= b ? Real{1} : Real{0}; });
    case Op::equal:
      return on_strips<Real>([](Real a, Real b) { return a == b ? Real{1} : Real{0}; });
    case Op::not_equal:
      return on_strips<Real>([](Real a, Real b) { return a != b ? Real{1} : Real{0}; });
    case Op::select:
      return on_strips<Real>([](Real a, Real b, Real c) { return a != 0 ? b : c; });
      TESSERA_EQUATIONS_FUNCTIONS(TESSERA_SDK_FUNCTION)
    default:
      return nullptr;
  }
}

template <class Real>
void load_integers_as(const Call& call, const Strip& strip) {
  const std::uint32_t* const words =
      strip.job->rows[strip.shape->row_at(call.offset)] + call.index + call.offset[0] + strip.first;
  fill_strip(strip, strip.at<Real>(call.results[0]), [=](std::ptrdiff_t cell) {
    return static_cast<Real>(static_cast<std::int32_t>(words[cell]));
  });
}

template <class Real>
void store_integers_of(const Call& call, const Strip& strip) {
  const Real* const values = strip.at<Real>(call.operands[0]);
  fill_strip(strip, strip.job->out + call.index + strip.first, [=](std::ptrdiff_t cell) {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(values[cell]));
  });
}

}  // namespace

Call::Function function_of(Op op, bool is_double) {
  return is_double ? function_in<double>(op) : function_in<float>(op);
}

Call::Function load_integers(bool is_double) {
  return is_double ? load_integers_as<double> : load_integers_as<float>;
}

Call::Function store_integers(bool is_double) {
  return is_double ? store_integers_of<double> : store_integers_of<float>;
}

void draw_words(const Call& call, const Strip& strip) {
  const lattice::RowJob& job = *strip.job;
  const lattice::Pass& pass = *job.pass;
  const auto [along, down, back] = moves_of(call.offset, pass.geometry);
  const std::uint32_t row = back.from(job.z) * pass.geometry.height + down.from(job.place);
  auto* const columns = strip.at<std::uint32_t>(call.results[0]);
  fill_strip(strip, columns,
             [along = along, places = job.places + strip.first](std::ptrdiff_t cell) {
               return static_cast<std::uint32_t>(along.from(static_cast<int>(places[cell])));
             });
  cpu::dispatch(job.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
    using Words = cpu::Words<isa>;
    for (int cell = 0; cell < strip.count; cell += Words::kLanes) {
      const RandomBlock<Words> block =
          RandomSource<Words, const RoundKeys&>{pass.key, Words::load(columns + cell), Words(row),
                                                pass.step + job.level, 0}
              .block(call.index);
      for (int word = 0; word < 4; ++word)
        block.word[word].store(strip.at<std::uint32_t>(call.results[word]) + cell);
    }
  });
}

}  // namespace tessera::equations
