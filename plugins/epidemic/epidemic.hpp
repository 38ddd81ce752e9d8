// A running epidemic, on either back end.
//
// Each node's count of infectious neighbours is kept from step to step, and only a node that enters
// or leaves an infectious compartment walks its arcs. A whole SIR run thus walks each arc twice.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "factors.hpp"
#include "follower.hpp"
#include "population.hpp"
#include "start.hpp"
#include "stepper.hpp"
#include "tessera/model/device_fields.hpp"
#include "tessera/model/simulation.hpp"
#include "tessera/network/cpu_network.hpp"
#include "tessera/network/node_views.hpp"
#include "tessera/network/state_marks.hpp"

namespace epidemic {

/// `Kernels<Count>` is a Stepper made from (network, population, rule, weighing, plain). The
/// network and the rule outlive it.
template <class Network, template <class> class Kernels>
class Epidemic final : public tessera::Simulation, public tessera::DeviceFields {
 public:
  Epidemic(const tessera::Setup& setup, const Design& design)
      : scheme_(design.scheme),
        rule_(make_rule(scheme_, per_node(setup.values))),
        key_(setup.key()),
        columns_(columns_of(design)),
        fields_(fields_of(design)),
        observables_(observables_of(design)),
        network_(setup, design.plan, kLeastBytesPerNode),
        views_(network_),
        population_{nullptr, nullptr, design.plan.nodes},
        state_(network_.template allocate<std::uint8_t>(population_.padded())),
        infected_at_(network_.template allocate<std::int32_t>(population_.nodes)),
        factors_(network_, design.attributes, population_.padded()) {
    population_.state = state_.data();
    population_.infected_at = infected_at_.data();
    stepper_ = make_stepper(design, setup.plain);
    if (design.followed()) {
      follower_ = std::make_unique<Follower<Network>>(setup, design, network_, population_, rule_,
                                                      factors_.weighing());
    }
    start(setup, design);
    recount();
    if (none_infected() && finished()) {
      setup.host.warn(
          "no node is infected at the start: raise p_infected, or name some with infected=ID");
    }
  }

  tessera::Outputs outputs() override {
    tessera::Outputs outputs = views_.outputs();
    outputs.fields = fields_;
    outputs.observables = observables_;
    return outputs;
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override {
    return network_.bytes() + views_.bytes() + state_.bytes() + infected_at_.bytes() +
           factors_.bytes() + stepper_->bytes() + (follower_ ? follower_->bytes() : 0);
  }

  tessera::Outcome step(std::uint64_t steps, double* series) override {
    tessera::Outcome outcome;
    while (goes_on(outcome, steps)) {
      const std::uint64_t at_once = follower_ ? 1 : steps - outcome.steps_done;
      take(stepper_->advance(next_draws(), at_once), series, outcome);
    }
    return {outcome.steps_done, outcome.finished || finished()};
  }

  void step_together(std::span<tessera::BatchEntry> entries, std::uint64_t steps) override {
    std::vector<tessera::BatchEntry*> joined;
    for (tessera::BatchEntry& entry : entries) {
      const auto* const other = dynamic_cast<Epidemic*>(entry.simulation);
      if (other != nullptr && stepper_->joins(*other->stepper_)) {
        joined.push_back(&entry);
      } else {
        Simulation::step_together({&entry, 1}, steps);
      }
    }
    while (advance_together(joined, steps)) {
    }
    for (tessera::BatchEntry* entry : joined) {
      entry->outcome.finished = entry->outcome.finished || of(*entry).finished();
    }
  }

  void render(const tessera_view& view, void* pixels) override {
    const auto show = [&]<class Value>(const Value* values) {
      views_.render(view, FieldReader<Value>{values, state_.data(), rule_.infected}, pixels);
    };
    switch (const Column column = columns_[view.field]) {
      case Column::state:
        return show(state_.data());
      case Column::infected_at:
        return show(infected_at_.data());
      case Column::group:
        return show(follower_->group());
      case Column::susceptibility:
        return show(factors_.weighing().susceptibility);
      case Column::infectiousness:
        return show(factors_.weighing().infectiousness);
      default:
        return show(follower_->values(column));
    }
  }

  [[nodiscard]] bool is_on_device(std::size_t /*field*/) const override { return !kNodesOnCpu; }

  void reduce(double* scalars, double* /*arrays*/) override { write_observables(scalars); }

  std::uint64_t hash() override {
    const std::uint64_t of_nodes = kNodesOnCpu
                                       ? hash_on_cpu(network_.host(), population_)
                                       : network_.sum(population_.nodes, HashNode{population_});
    return of_nodes + tessera_hash_term(2, 0, clock_.peak) +
           tessera_hash_term(3, 0, clock_.peak_step);
  }

  void save(const tessera::StateStream& stream) override {
    marks().write(stream);
    stream.write(clock_);
    const std::uint64_t nodes = population_.nodes;
    stream.write(copy_from(network_, state_.data(), nodes).data(), nodes);
    stream.write(copy_from(network_, infected_at_.data(), nodes).data(), infected_at_.bytes());
    if (follower_) follower_->save(stream);
  }

  void load(const tessera::StateStream& stream) override {
    marks().expect(stream);
    const auto clock = stream.read<Clock>();
    network_.host().require_memory(5.0 * population_.nodes);
    std::vector<std::uint8_t> state(population_.nodes);
    std::vector<std::int32_t> infected_at(population_.nodes);
    stream.read(state.data(), state.size());
    stream.read(infected_at.data(), infected_at_.bytes());
    const auto largest = std::max_element(state.begin(), state.end());
    check_compartment(scheme_, *largest, "the saved state", largest - state.begin());
    if (follower_) follower_->load(stream);

    network_.copy(state_.data(), state.data(), state.size());
    network_.copy(infected_at_.data(), infected_at.data(), infected_at_.bytes());
    clock_ = clock;
    recount();
  }

  void set_live(const tessera::Values& values) override {
    Scheme changed = read_scheme(values);
    if (scheme_.compartments.back() == kVaccinated) changed.vaccinated();
    if (!changed.same_shape(scheme_)) {
      throw tessera::invalid("transitions: only the chances can change while the model runs");
    }
    scheme_ = changed;
    rule_ = make_rule(scheme_, per_node(values));
    stepper_->set_rule(rule_);
    if (follower_) follower_->take_rule();
  }

  void write(const tessera_patch& patch) override {
    apply(views_.dabs(patch), "the brush");
    recount();
  }

 private:
  static constexpr bool kNodesOnCpu = std::is_base_of_v<tessera::network::CpuArrays, Network>;
  static constexpr double kLeastBytesPerNode = 14;

  struct Clock {
    std::uint64_t step = 0;
    std::uint64_t peak = 0;
    std::uint64_t peak_step = 0;
  };

  static bool per_node(const tessera::Values& values) {
    return values.text("exposure") == "per-node";
  }

  static Epidemic& of(const tessera::BatchEntry& entry) {
    return *static_cast<Epidemic*>(entry.simulation);
  }

  [[nodiscard]] Draws next_draws() const { return {key_, clock_.step}; }

  [[nodiscard]] bool goes_on(const tessera::Outcome& outcome, std::uint64_t steps) const {
    return outcome.steps_done < steps && !outcome.finished && !network_.host().cancelled();
  }

  void take(std::span<const StepRecord> records, double* series, tessera::Outcome& outcome) {
    if (series != nullptr) series += outcome.steps_done * observables_.size();
    for (const StepRecord& record : records) {
      outcome.finished = record.could_change == 0;
      if (outcome.finished) return;
      ++clock_.step;
      ++outcome.steps_done;
      add_to_sizes(record);
      if (follower_) follower_->follow({key_, clock_.step - 1}, sizes_);
      if (series != nullptr) series = write_observables(series);
    }
  }

  /// Takes some of the steps that are left. False if no run had any.
  bool advance_together(std::span<tessera::BatchEntry* const> entries, std::uint64_t steps) {
    std::vector<Leg> legs;
    std::uint64_t left = steps;
    for (tessera::BatchEntry* entry : entries) {
      Epidemic& run = of(*entry);
      if (!run.goes_on(entry->outcome, steps)) continue;
      left = std::min(left, steps - entry->outcome.steps_done);
      legs.push_back({run.stepper_.get(), run.next_draws(), [&run, entry](auto records) {
                        run.take(records, entry->series, entry->outcome);
                      }});
    }
    stepper_->advance_together(legs, left);
    return !legs.empty();
  }

  /// Counts of one byte, where they suffice, stay in the cache while arcs are walked.
  std::unique_ptr<Stepper> make_stepper(const Design& design, bool plain) {
    const Weighing& weighing = factors_.weighing();
    if (design.plan.weighted() || design.attributes.weighs()) {
      return std::make_unique<Kernels<std::uint64_t>>(network_, population_, rule_, weighing,
                                                      plain);
    }
    if (!plain && design.plan.layout == tessera::network::Layout::lists &&
        network_.facts().most_arcs_in <= 255) {
      return std::make_unique<Kernels<std::uint8_t>>(network_, population_, rule_, weighing, plain);
    }
    return std::make_unique<Kernels<std::uint32_t>>(network_, population_, rule_, weighing, plain);
  }

  void start(const tessera::Setup& setup, const Design& design) {
    network_.fill(state_.data(), kNowhere, state_.bytes());
    network_.fill(state_.data(), scheme_.healthy, population_.nodes);
    network_.fill(infected_at_.data(), 0xFF, infected_at_.bytes());
    apply(given_states(setup, design), "the input for 'state'");
    if (setup.values.has("vaccinate")) {
      apply(choose_vaccinees(setup, scheme_, copy_from(network_, state_.data(), population_.nodes),
                             offsets_to_vaccinate_by(setup)),
            "vaccinate");
    }
    if (setup.host.raster("state") != nullptr || !setup.values.text("infected").empty()) return;
    const SeedAtRandom seeding{
        population_,     rule_.infected, key_, setup.values.real("p_infected"),
        scheme_.healthy, scheme_.seeded};
    kNodesOnCpu ? seed_on_cpu(setup.host, seeding) : network_.for_each(population_.nodes, seeding);
  }

  /// Empty where degrees do not matter or do not differ.
  [[nodiscard]] std::vector<std::uint64_t> offsets_to_vaccinate_by(
      const tessera::Setup& setup) const {
    using tessera::network::CpuNetwork;
    const tessera::network::Plan& plan = network_.plan();
    if (setup.values.text("vaccinate_by") != "degree" ||
        plan.layout == tessera::network::Layout::complete) {
      return {};
    }
    const std::uint64_t count = plan.nodes + std::uint64_t{1};
    if constexpr (kNodesOnCpu && !std::is_same_v<Network, CpuNetwork>) {
      const CpuNetwork same(setup, plan, 0);  // a small network's own rows lie on the GPU
      return copy_from(same, same.adjacency().offsets, count);
    } else {
      return copy_from(network_, network_.adjacency().offsets, count);
    }
  }

  void apply(const std::vector<tessera::network::Dab>& dabs, const char* what) {
    for (const tessera::network::Dab& dab : dabs)
      check_compartment(scheme_, dab.value, what, dab.node);
    const auto copied = copy_to(network_, dabs);
    network_.for_each(dabs.size(),
                      ApplyDab{population_, rule_.infected, clock_.step, copied.data()});
    network_.wait();
  }

  void recount() {
    sizes_.assign(rule_.compartments, 0);
    add_to_sizes(stepper_->recount());
    if (follower_) follower_->recount(sizes_, clock_.step);
  }

  void add_to_sizes(const StepRecord& record) {
    for (std::size_t index = 0; index < sizes_.size(); ++index)
      sizes_[index] += record.gained[index];
    if (sizes_[scheme_.seeded] <= clock_.peak) return;
    clock_.peak = sizes_[scheme_.seeded];
    clock_.peak_step = clock_.step;
  }

  [[nodiscard]] bool none_infected() const {
    for (std::size_t compartment = 0; compartment < sizes_.size(); ++compartment) {
      if (sizes_[compartment] > 0 && scheme_.infected(compartment)) return false;
    }
    return true;
  }

  bool finished() {
    for (std::size_t compartment = 0; compartment < sizes_.size(); ++compartment) {
      if (sizes_[compartment] > 0 && rule_.base[compartment] > 0) return false;
    }
    return !stepper_->can_change();
  }

  double* write_observables(double* row) const {
    row = std::copy(sizes_.begin(), sizes_.end(), row);
    const std::array<std::uint64_t, 4> further{population_.nodes, network_.facts().edges,
                                               clock_.peak, clock_.peak_step};
    row = std::copy(further.begin(), further.end(), row);
    return follower_ ? follower_->write_observables(row) : row;
  }

  [[nodiscard]] tessera::network::StateMarks marks() const {
    return {population_.nodes,
            network_.facts().edges,
            {{rule_.compartments, "number of compartments"}}};
  }

  Scheme scheme_;
  Rule rule_;
  tessera::RandomKey key_;
  std::vector<Column> columns_;
  std::vector<tessera::Field> fields_;
  std::vector<tessera::Observable> observables_;
  Network network_;
  tessera::network::NodeViews<Network> views_;
  Population population_;
  typename Network::template Array<std::uint8_t> state_;
  typename Network::template Array<std::int32_t> infected_at_;
  Factors<Network> factors_;
  std::unique_ptr<Stepper> stepper_;
  std::unique_ptr<Follower<Network>> follower_;
  Clock clock_;
  std::vector<std::uint32_t> sizes_;
};

}  // namespace epidemic
