// A running network rule, on either back end.
#pragma once

#include <algorithm>
#include <array>

#include "src/lattice/fields.hpp"
#include "tessera/abi/hash.h"
#include "tessera/lattice/rule/site.hpp"
#include "tessera/model/device_fields.hpp"
#include "tessera/network/node_views.hpp"
#include "tessera/network/rule/engine.hpp"
#include "tessera/network/state_marks.hpp"

namespace tessera::network {

template <class Value>
struct MemberReader {
  using Element = Value;

  lattice::FieldLayout field;
  const std::uint32_t* nodes;
  std::uint64_t words;

  [[nodiscard]] TESSERA_RULE std::uint32_t bits(std::uint32_t node) const {
    return nodes[node * words + field.plane];
  }
  [[nodiscard]] TESSERA_RULE Value value(std::uint32_t node) const {
    return static_cast<Value>(field.number(bits(node)));
  }
  [[nodiscard]] TESSERA_RULE double rank(std::uint32_t node) const {
    if (field.pooling == lattice::FieldLayout::Pooling::largest) return field.number(bits(node));
    return field.pooling == lattice::FieldLayout::Pooling::on_top && bits(node) == field.top_value;
  }
};

struct HashMembers {
  const std::uint32_t* nodes;
  std::uint64_t words;

  TESSERA_RULE std::uint64_t operator()(std::uint64_t node) const {
    std::uint64_t sum = 0;
    for (std::uint64_t word = 0; word < words; ++word)
      sum += tessera_hash_term(word, node, nodes[node * words + word]);
    return sum;
  }
};

/// Queues up to `batch` steps before it reads their totals.
template <class Network>
class RuleSimulation final : public Simulation, public DeviceFields {
 public:
  RuleSimulation(const NodeRuleType& type, NodeKernels<Network> kernels, Setup& setup,
                 std::uint64_t batch)
      : type_(type),
        kernels_(kernels),
        rule_(type.make_rule(setup.values, setup.host)),
        batch_(setup.plain ? 1 : batch),
        copies_(batch_ > 1 && type.finished != nullptr ? 3 : 2),
        network_(setup, plan_incoming(setup), 4.0 * type.words * copies_),
        views_(network_),
        nodes_(network_.plan().nodes),
        key_(setup.key()),
        tally_(type.plan->totals, static_cast<double>(nodes_)) {
    for (std::size_t copy = 0; copy < copies_; ++copy)
      states_[copy] = network_.template allocate<std::uint32_t>(nodes_ * type.words);
    sums_.format = type.plan->format;
    has_tallies_ = type.plan->has_tallies();
    partials_ = network_.template allocate<std::uint64_t>(batch_ * sums_.format.words);
    kernels_.start(network_, rule_.get(), pass(kStartStep, 1, 0));
    write_inputs();
    measure();
  }

  Outputs outputs() override {
    const Description::Data& described = type_.plan->description->data();
    Outputs outputs = views_.outputs();
    outputs.fields.assign(described.fields.begin(), described.fields.end());
    outputs.observables.assign(described.observables.begin(), described.observables.end());
    return outputs;
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override {
    return network_.bytes() + views_.bytes() + copies_ * states_[0].bytes() + partials_.bytes();
  }

  Outcome step(std::uint64_t steps, double* series) override {
    Outcome outcome{0, finished()};
    while (outcome.steps_done < steps && !outcome.finished && !network_.host().cancelled()) {
      const std::uint64_t first = tally_.step();
      const std::uint64_t queued = std::min(batch_, steps - outcome.steps_done);
      const bool record = series != nullptr;
      std::size_t last =
          queue_steps(first, queued, record || has_tallies_ || type_.has_floats, record);
      const auto partials = copy_from(network_, partials_.data(), queued * sums_.format.words);
      std::uint64_t taken = 0;
      for (; taken < queued && !outcome.finished; ++taken) {
        const std::uint64_t* const partial = partials.data() + taken * sums_.format.words;
        tally_.stepped(partial, record);
        check_for_nan(partial);
        if (record) series = write_observables(series);
        outcome.finished = finished();
      }
      if (taken < queued) last = queue_steps(first, taken, false, false);
      std::swap(states_[0], states_[last]);
      outcome.steps_done += taken;
    }
    network_.wait();
    return outcome;
  }

  void render(const tessera_view& view, void* pixels) override {
    const lattice::FieldLayout& field = type_.plan->fields[view.field].layout;
    const std::uint32_t* const nodes = states_[0].data();
    if (field.element == TESSERA_ELEMENT_F32) {
      views_.render(view, MemberReader<float>{field, nodes, type_.words}, pixels);
    } else if (field.element == TESSERA_ELEMENT_I32) {
      views_.render(view, MemberReader<std::int32_t>{field, nodes, type_.words}, pixels);
    } else {
      views_.render(view, MemberReader<std::int64_t>{field, nodes, type_.words}, pixels);
    }
  }

  void reduce(double* scalars, double* /*arrays*/) override {
    if (!tally_.knows_all()) measure();
    write_observables(scalars);
  }

  std::uint64_t hash() override {
    return network_.sum(nodes_, HashMembers{states_[0].data(), type_.words});
  }

  void save(const StateStream& stream) override {
    marks().write(stream);
    tally_.save(stream);
    stream.write(download().data(), states_[0].bytes());
  }

  void load(const StateStream& stream) override {
    marks().expect(stream);
    Tally loaded = tally_;
    loaded.load(stream);
    network_.host().require_memory(static_cast<double>(states_[0].bytes()));
    std::vector<std::uint32_t> words(states_[0].size());
    stream.read(words.data(), states_[0].bytes());
    upload(words);
    tally_ = loaded;
    measure();
  }

  void set_live(const Values& values) override {
    rule_ = type_.make_rule(values, network_.host());
    measure();
  }

  void write(const tessera_patch& patch) override {
    const lattice::FieldPlan& field = type_.plan->fields[patch.field];
    lattice::check_patch(field, patch);
    std::vector<std::uint32_t> words = download();
    for (const Dab& dab : views_.dabs(patch)) write_member(field, dab, words);
    upload(words);
    measure();
  }

 private:
  [[nodiscard]] Plan plan_incoming(Setup& setup) const {
    Plan plan = plan_network(setup, *type_.plan->description);
    plan.incoming = true;
    return plan;
  }

  [[nodiscard]] NodePass pass(std::uint64_t step, std::size_t source, std::size_t target) const {
    const double mean_degree =
        static_cast<double>(network_.facts().arcs) / static_cast<double>(nodes_);
    return {network_.adjacency(),   static_cast<float>(mean_degree), key_, step,
            states_[source].data(), states_[target].data()};
  }

  /// Gives the copy that holds the result. With three copies the first is left as it is, so that
  /// a run that finishes within a batch can go back and stop there.
  std::size_t queue_steps(std::uint64_t first, std::uint64_t steps, bool measured, bool record) {
    network_.fill(partials_.data(), 0, partials_.bytes());
    std::size_t source = 0;
    for (std::uint64_t index = 0; index < steps; ++index) {
      const std::size_t target = source != 1 ? 1 : 2 % copies_;
      kernels_.update(network_, rule_.get(), pass(first + index, source, target));
      source = target;
      if (measured) queue_measure(pass(first + index + 1, source, source), index, record);
    }
    return source;
  }

  void queue_measure(const NodePass& nodes, std::uint64_t partial, bool record) {
    sums_.partials = partials_.data() + partial * sums_.format.words;
    sums_.record = record;
    kernels_.measure(network_, rule_.get(), nodes, sums_);
  }

  void measure() {
    network_.fill(partials_.data(), 0, partials_.bytes());
    queue_measure(pass(tally_.step(), 0, 0), 0, true);
    const auto partial = copy_from(network_, partials_.data(), sums_.format.words);
    tally_.measured(partial.data());
    warn_of_rounding(*type_.plan, tally_, partial.data(), network_.host(), warned_totals_);
    check_for_nan(partial.data());
  }

  void check_for_nan(const std::uint64_t* partial) const {
    if ((partial[lattice::kFaultWord] & lattice::kNanFault) == 0) return;
    throw failed("a node's value became NaN at step ", tally_.step());
  }

  [[nodiscard]] bool finished() const {
    return type_.finished != nullptr && type_.finished(rule_.get(), tally_);
  }

  double* write_observables(double* row) const {
    for (const lattice::ObservablePlan& observable : type_.plan->observables)
      *row++ = observable.formula(rule_.get(), tally_);
    *row++ = static_cast<double>(nodes_);
    *row++ = static_cast<double>(network_.facts().edges);
    return row;
  }

  void write_inputs() {
    for (const lattice::FieldPlan& field : type_.plan->fields) {
      if ((field.field->data().flags & TESSERA_FIELD_INPUT) == 0) continue;
      const tessera_raster* const input = network_.host().raster(field.field->data().name);
      if (input == nullptr) continue;
      std::vector<std::uint32_t> words = download();
      for (std::uint32_t node = 0; node < nodes_; ++node) {
        if (std::isnan(input->values[node])) continue;
        lattice::check_value(
            field, input->values[node],
            {static_cast<int>(node % input->width), static_cast<int>(node / input->width)});
        write_member(field, {node, input->values[node]}, words);
      }
      upload(words);
    }
  }

  void write_member(const lattice::FieldPlan& field, Dab dab,
                    std::vector<std::uint32_t>& words) const {
    const CellWriter node(words.data() + std::uint64_t{dab.node} * type_.words, 1, 0,
                          tally_.step());
    lattice::write_value(field, rule_.get(), node, dab.value);
  }

  [[nodiscard]] std::vector<std::uint32_t> download() const {
    return copy_from(network_, states_[0].data(), states_[0].size());
  }
  void upload(const std::vector<std::uint32_t>& words) {
    network_.copy(states_[0].data(), words.data(), states_[0].bytes());
  }

  [[nodiscard]] StateMarks marks() const {
    return {nodes_,
            network_.facts().edges,
            {{type_.words, "number of members"}, {type_.plan->totals.size(), "number of totals"}}};
  }

  const NodeRuleType& type_;
  NodeKernels<Network> kernels_;
  std::shared_ptr<const void> rule_;
  std::uint64_t batch_;
  std::size_t copies_;
  Network network_;
  NodeViews<Network> views_;
  std::uint64_t nodes_;
  RandomKey key_;
  Tally tally_;
  bool has_tallies_ = false;
  lattice::Pass sums_;
  std::uint32_t warned_totals_ = 0;
  std::array<typename Network::template Array<std::uint32_t>, 3> states_;  ///< the first is current
  typename Network::template Array<std::uint64_t> partials_;
};

}  // namespace tessera::network
