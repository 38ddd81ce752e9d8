// Puts a Program together.
#include <algorithm>
#include <numeric>

#include "evaluate.hpp"
#include "limits.hpp"
#include "stages.hpp"

namespace tessera::equations {
namespace {

/// Definitions that become derived fields without a [fields.NAME].
constexpr std::size_t kMostUnaskedFields = 8;

/// How far along the negative real axis an integrator is stable.
double stable_extent(Integrator integrator) {
  return integrator == Integrator::rk4 ? 2.785293563405282 : 2;
}

class Lowering {
 public:
  explicit Lowering(const Source& source) : source_(source), file_(read_model_file(source)) {}

  Program finish() && {
    std::iota(fields_.begin(), fields_.end(), 0);
    program_.stages = stages_of_step({source_, file_, names_, graph_, translator_, emitter_});
    program_.reads_totals = !emitter_.totals.empty();
    const std::vector<Id> start = translator_.start();
    graph_.place = file_.start.empty() ? file_.equations_place : file_.start[0].place;
    program_.start = emitter_.for_cells(start, {});
    for (const int field : graph_.shifted_inputs) program_.fields[field].takes_input = false;
    add_observables();
    add_totals();
    translator_.check_definitions();
    translator_.check_unused_names();
    add_derived_fields();
    graph_.place = file_.equations_place;
    add_kernels();
    add_damping();
    program_.coefficients = host_block(graph_, emitter_.coefficients);
    return std::move(program_);
  }

 private:
  /// Code that sees the fields, as far as the first stage does.
  Block around_fields(const std::vector<Id>& roots) {
    int& radius = program_.stages[0].radius;
    for (const Id root : roots) radius = std::max(radius, graph_[root].reach);
    return emitter_.for_cells(roots, fields_);
  }

  void add_observables() {
    if (file_.observables) {
      for (const ObservableText& each : *file_.observables) {
        graph_.place = each.place;
        program_.observables.emplace_back(each.observable).formula =
            emitter_.for_host(translator_.observable(each));
      }
      return;
    }
    for (const int field : fields_) {
      if (emitter_.totals.size() == kMostTotalsOfGrid) return;
      const Field& own = program_.fields[field];
      const Id mean = translator_.total(Total::Kind::mean, translator_.load(field));
      program_.observables.push_back(
          {"mean_" + own.name, "The mean of " + own.name, own.unit, emitter_.for_host(mean)});
    }
  }

  [[nodiscard]] std::string wording_of(int index) const {
    constexpr const char* kCalls[] = {"sum(", "mean(", "min(", "max(", "at("};
    const GridTotal& total = translator_.totals[index];
    const Node value = graph_[total.value];
    const char* const call = kCalls[static_cast<int>(total.kind)];
    if (value.op == Op::load) return text(call, program_.fields[value.index].name, ')');
    return text(call, "...) on line ", source_.line_of(translator_.total_places[index]));
  }

  void add_totals() {
    std::vector<Id> terms;
    const auto output = [&](Id id) {
      terms.push_back(id);
      return static_cast<int>(terms.size()) - 1;
    };
    for (const int index : emitter_.totals) {
      const GridTotal& total = translator_.totals[index];
      program_.totals.push_back({total.kind, text("total_", program_.totals.size()),
                                 output(total.value), total.here == kNone ? -1 : output(total.here),
                                 wording_of(index)});
    }
    graph_.place = file_.equations_place;
    program_.measure = around_fields(terms);
  }

  void add_derived_fields() {
    std::vector<Id> values;
    const auto add = [&](const Name& name, Id value, Field field) {
      field.name = name.text;
      values.push_back(translator_.storable(value, field));
      program_.derived.push_back(std::move(field));
    };
    constexpr unsigned kUnshowable = kReadsDraws | kReadsTotals | kReadsStored;
    for (const FieldText& options : file_.fields) {
      const Name& name = *names_.find(options.field.name);
      if (name.kind != Name::Kind::definition) continue;
      if (values.size() == kMostFields)
        source_.refuse(options.place, "too many definitions are shown; the limit is ", kMostFields);
      const Id value = translator_.value_of(name, translator_.single());
      if (value == kNone) source_.refuse(options.place, "a vector cannot be shown");
      translator_.forbid(value, kUnshowable, options.place, "a definition that is shown");
      add(name, value, options.field);
    }
    // The others, where it costs the step nothing.
    const std::size_t most = std::min<std::size_t>(values.size() + kMostUnaskedFields, kMostFields);
    for (const Statement& statement : file_.equations) {
      const Name& name = *names_.find(statement.name);
      if (name.kind != Name::Kind::definition || name.text[0] == '_' || values.size() == most ||
          is_kept_for_results(name.text) || names_.options_of(name) != nullptr ||
          !translator_.is_of_cells(name))
        continue;
      const Id value = translator_.value_of(name, translator_.single());
      if (value != kNone && !graph_.is_uniform(value) &&
          (graph_[value].traits & kUnshowable) == 0 &&
          graph_[value].reach <= program_.stages[0].radius)
        add(name, value, {});
    }
    program_.derive = around_fields(values);
  }

  void add_kernels() {
    for (const int index : emitter_.kernels) {
      const GridKernel& kernel = translator_.kernels[index];
      program_.kernels.push_back(
          {kernel.radius, emitter_.for_host(kernel.weight), host_block(graph_, {kernel.extent})});
    }
  }

  /// The terms of a value that are a field's own cells times parameters.
  Id linear_part(Id id, int field, Graph::Done& done) {
    if (const auto found = done.find(id); found != done.end()) return found->second;
    const Node node = graph_[id];
    const Id zero = graph_.number(0);
    const auto part = [&](int which) { return linear_part(node.operands[which], field, done); };
    const auto is_fixed = [&](int which) {
      return graph_[node.operands[which]].varies <= Varies::with_setting;
    };
    Id result = node.op == Op::load && node.index == field ? id : zero;
    if (node.op == Op::add || node.op == Op::subtract) {
      const Id first = part(0);
      result = graph_.make(node.op, first, part(1));
    } else if (node.op == Op::negate) {
      result = graph_.negate(part(0));
    } else if (node.op == Op::divide && is_fixed(1)) {
      result = graph_.divide(part(0), node.operands[1]);
    } else if (node.op == Op::multiply || node.op == Op::fma) {
      if (is_fixed(0)) result = graph_.multiply(node.operands[0], part(1));
      if (node.op == Op::fma) result = graph_.add(result, part(2));
    }
    return done[id] = result;
  }

  void add_damping() {
    std::vector<Id> rates;
    for (const int field : fields_) {
      const Statement* statement = translator_.variables[field].name->statement;
      Id rate = graph_.number(0);
      if (statement != nullptr && statement->kind == Statement::Kind::rate) {
        Graph::Done done;
        rate = linear_part(translator_.scalar(statement->value, translator_.single()), field, done);
      }
      rates.push_back(graph_.divide(rate, graph_.number(stable_extent(file_.integrator))));
    }
    program_.damping = host_block(graph_, rates);
  }

  const Source& source_;
  ModelFile file_;
  Program& program_ = file_.program;
  Names names_{file_, source_};
  Graph graph_{source_};
  Translator translator_{file_, names_, graph_, source_};
  Emitter emitter_{program_, graph_, translator_, source_};
  std::vector<int> fields_ = std::vector<int>(program_.fields.size());
};

}  // namespace

Program read_program(std::string_view text, std::string_view file) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  const Source source(text, file);
  return Lowering(source).finish();
}

}  // namespace tessera::equations
