#include "model/definition.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>

#include "language/language.hpp"
#include "model/text_rule.hpp"
#include "tessera/model/usage.hpp"

namespace tessera::equations {
namespace {

constexpr std::array<const char*, 3> kKernelChoices = {"auto", "interpreted", "compiled"};

Boundary boundary_of(Edge edge) {
  if (edge == Edge::periodic) return Boundary::periodic;
  return edge == Edge::no_flux ? Boundary::no_flux : Boundary::given;
}

lattice::FieldLayout field_layout_of(const lattice::MemberPlace& member) {
  using Kind = lattice::FieldLayout::Kind;
  if (member.kind == lattice::MemberKind::whole)
    return {Kind::integer, member.plane, 1, TESSERA_ELEMENT_I32};
  if (member.kind == lattice::MemberKind::twice)
    return {Kind::double_real, member.plane, 2, TESSERA_ELEMENT_F64};
  return {Kind::real, member.plane};
}

/// Roughly, for one cell and step.
double operations_of(const Program& program) {
  double operations = 0;
  for (const Stage& stage : program.stages) {
    for (const Instruction& each : stage.update.code) {
      operations += each.op == Op::convolve
                        ? std::pow(2 * program.kernels[each.kernel].radius + 1, program.dimensions)
                        : 1;
    }
  }
  return operations;
}

/// Parameters reach all other blocks as coefficients. The clock reads dt.
std::vector<std::string> unread_parameters(const Program& program) {
  std::vector<std::string> unread;
  for (int index = 0; index < std::ssize(program.parameters); ++index) {
    const auto reads = [index](const Block& block) {
      return std::ranges::any_of(block.code, [index](const Instruction& each) {
        return each.op == Op::setting && each.index == index;
      });
    };
    if (index == program.dt || reads(program.coefficients) ||
        std::ranges::any_of(program.kernels, reads, &Kernel::extent))
      continue;
    unread.push_back(program.parameters[index].name);
  }
  return unread;
}

}  // namespace

KernelChoice chosen_kernels(const Values& values) {
  const char* const forced = std::getenv("TESSERA_KERNELS");
  if (forced == nullptr || *forced == '\0')
    return static_cast<KernelChoice>(values.integer("kernels"));
  for (std::size_t choice = 0; choice < kKernelChoices.size(); ++choice) {
    if (std::strcmp(forced, kKernelChoices[choice]) == 0) return static_cast<KernelChoice>(choice);
  }
  throw invalid("TESSERA_KERNELS is '", forced, "', but must be auto, interpreted or compiled");
}

Definition::Definition(Program read)
    : program(std::make_shared<const Program>(std::move(read))),
      layout(*program),
      interpreter(*program),
      plan(&description, interpreter.labels()) {
  description.name(program->name, program->summary);
  description.about(program->about);
  description.version(std::to_string(kFormatVersion));
  description.default_steps(program->steps);
#ifdef TESSERA_HAS_CUDA
  description.offer_cuda();
#endif
  describe_parameters();
  describe_usage([unread = unread_parameters(*program)](Usage& run) {
    for (const std::string& name : unread) run.unused({name}, "no expression reads it");
    run.ends(false);
  });
  describe_fields(program->fields, false);
  describe_fields(program->derived, true);
  describe_grid();
  describe_observables();
  for (std::size_t kernel = 0; kernel < program->kernels.size(); ++kernel)
    program->is_double ? describe_weights<double>(kernel) : describe_weights<float>(kernel);
  plan.complete();
  description.group("Speed");
  description.choice("kernels", {kKernelChoices.begin(), kKernelChoices.end()},
                     "On the CPU: interpret until compiled kernels are ready, never compile, or "
                     "wait for the compiler. The results are the same");
  describe_benchmarks();
}

Tuning& Definition::tuning_for(const Setup& setup) {
  const cpu::Isa isa = cpu::chosen_isa();
  const bool on_gpu = setup.backend == TESSERA_BACKEND_CUDA;
  const std::scoped_lock lock(making_);
  auto& tuning = tunings_[{setup.backend, on_gpu ? setup.device : static_cast<int>(isa)}];
#ifdef TESSERA_HAS_CUDA
  if (!tuning && on_gpu) tuning = tune_for_cuda(program, setup.device);
#endif
  if (!tuning) tuning = tune_for_cpu(program, isa);
  return *tuning;
}

void Definition::describe_parameters() {
  for (const Parameter& each : program->parameters) {
    const auto declare = [&]() -> tessera::Parameter& {
      if (each.kind == Parameter::Kind::boolean)
        return description.boolean(each.name, each.value != 0, each.help);
      if (each.kind == Parameter::Kind::integer)
        return description.integer(each.name, static_cast<std::int64_t>(each.value), each.help);
      return description.real(each.name, each.value, each.help);
    };
    tessera::Parameter& declared = declare().unit(each.unit).live();
    if (each.kind != Parameter::Kind::boolean) declared.range(each.low, each.high);
    if (each.logarithmic) declared.logarithmic();
  }
  for (const Preset& preset : program->presets)
    description.preset(preset.name, preset.help, preset.values);
}

void Definition::describe_fields(const std::vector<Field>& fields, bool derived) {
  const CellLayout cell(*program, fields);
  for (std::size_t member = 0; member < fields.size(); ++member) {
    const Field& each = fields[member];
    lattice::FieldPlan& added =
        plan.add_field(each.name, each.help, field_layout_of(cell.members[member]));
    added.derived = derived;
    added.member = static_cast<int>(member);
    tessera::Field& field = added.field->unit(each.unit).palette(each.palette);
    field.flags(each.shown ? TESSERA_FIELD_SHOWN : 0,
                derived ? TESSERA_FIELD_INPUT | TESSERA_FIELD_WRITABLE : 0);
    if (each.range) field.range((*each.range)[0], (*each.range)[1]);
    std::vector<tessera::Category> categories;
    for (const Category& category : each.categories)
      categories.push_back({category.name, category.color});
    if (!categories.empty()) field.categories(std::move(categories));
  }
}

void Definition::describe_grid() {
  plan.set_dimensions(program->dimensions);
  plan.default_width = program->size[0];
  plan.default_height = program->size[1];
  plan.default_depth = program->size[2];
  plan.radius = interpreter.stepping().radius;
  plan.gives_beyond = true;
  plan.derives = !program->derived.empty();
  plan.time_step = [this](const void* rule) { return parameter_in(rule, layout, program->dt); };

  std::array<Boundary, 6> sides{};
  std::ranges::transform(program->sides, sides.begin(), boundary_of);
  if (program->boundary_is_parameter) {
    plan.boundaries = {sides[0],
                       sides[0] == Boundary::periodic ? Boundary::no_flux : Boundary::periodic};
  } else {
    plan.sides = [sides](const void* /*rule*/) {
      return lattice::Sides{sides[0], sides[1], sides[2], sides[3], sides[4], sides[5]};
    };
  }
}

std::span<const double> Definition::coefficients_in(const void* rule) const {
  return {reinterpret_cast<const double*>(static_cast<const std::byte*>(rule) + layout.wide),
          program->coefficients.outputs.size()};
}

void Definition::describe_observables() {
  for (const Observable& each : program->observables) {
    const auto formula = [this, &each](const void* rule, const Tally& tally) {
      std::array<double, lattice::kMostTotals> totals{};
      for (const Instruction& instruction : each.formula.code) {
        if (instruction.op == Op::total) totals[instruction.index] = tally.now(instruction.index);
      }
      return observe(each, coefficients_in(rule), totals, tally.time(), tally.step());
    };
    plan.observables.push_back(
        {&description.add(tessera::Observable{each.name, each.help, each.unit}), formula});
  }
}

template <class Real>
void Definition::describe_weights(std::size_t kernel) {
  ++plan.weights;
  plan.tables.emplace_back([this, kernel](void* rule, lattice::TableStore& store) {
    const auto weight = [&](int dx, int dy, int dz) {
      return weight_of(program->kernels[kernel], coefficients_in(rule), {dx, dy, dz});
    };
    const auto weights = lattice::tabulate_weights<Real>(plan, store, weight, 1);
    std::memcpy(static_cast<std::byte*>(rule) + layout.weights + kernel * sizeof weights, &weights,
                sizeof weights);
  });
}

// As large as the SDK's own workloads, unless the cells are large or the steps costly.
void Definition::describe_benchmarks() {
  const double bytes = 2.0 * sizeof(std::uint32_t) * CellLayout(*program, program->fields).planes;
  const int dimensions = program->dimensions;
  const double cost = std::max({1.0, bytes / 32, operations_of(*program) / 64});
  const auto add = [&](tessera_backend backend, const char* kernels) {
    const bool on_gpu = backend == TESSERA_BACKEND_CUDA;
    const double log_cells = std::log2((on_gpu ? 0x1p28 : 0x1p24) / cost);
    const std::string side = std::to_string(1 << static_cast<int>(log_cells / dimensions));
    Settings settings{{"kernels", kernels}};
    for (int axis = 0; axis < dimensions; ++axis)
      settings.emplace_back(std::array{"width", "height", "depth"}[axis], side);
    Benchmark workload{side, backend, settings, 48, on_gpu ? 192U : 96U, bytes};
    if (kernels == std::string_view("interpreted")) {
      workload.name = "interpreted-" + side;
      workload.baseline = side;
    }
    description.benchmark(std::move(workload));
  };
#ifdef TESSERA_HAS_CUDA
  add(TESSERA_BACKEND_CUDA, "compiled");
#endif
  add(TESSERA_BACKEND_CPU, "compiled");
  add(TESSERA_BACKEND_CPU, "interpreted");
}

}  // namespace tessera::equations
