#include "host/engine/bands/banded_simulation.hpp"

#include <algorithm>

#include "host/engine/cluster/assignment.hpp"
#include "host/engine/simulation/whole_simulation.hpp"

namespace tessera::host {
namespace {

enum class BandOrder : uint32_t { end, trip, measure, render, set_live, write, save, load };

void follow_write(BandShare& share, MessageReader& order) {
  Patch patch;
  order.read(patch.field, patch.x, patch.y, patch.width, patch.height, patch.values, patch.z,
             patch.depth);
  share.write(patch);
}

void follow_load(BandShare& share, MessageReader& order) {
  const auto header = order.next<Bytes>();
  auto next = header.begin();
  load_instance(share.instance(), [&](std::span<std::byte> bytes) {
    if (std::ssize(bytes) > header.end() - next) throw failure("the state's header is cut short");
    std::copy_n(next, bytes.size(), bytes.begin());
    next += std::ssize(bytes);
  });
  share.load_rows({});
}

// False once the simulation has ended.
bool follow_order(BandShare& share, MessageReader order) {
  switch (order.next<BandOrder>()) {
    case BandOrder::end:
      return false;
    case BandOrder::trip: {
      const auto steps = order.next<uint64_t>();
      share.trip(steps, order.next<bool>(), nullptr);
      break;
    }
    case BandOrder::measure:
      share.measure();
      break;
    case BandOrder::render:
      share.render(order.next<View>(), nullptr);
      break;
    case BandOrder::set_live:
      share.instance().set_live(read_values(order));
      break;
    case BandOrder::write:
      follow_write(share, order);
      break;
    case BandOrder::save:
      share.save_rows({});
      break;
    case BandOrder::load:
      follow_load(share, order);
      break;
  }
  return true;
}

}  // namespace

std::unique_ptr<Instance> make_banded_instance(const LoadedModel& model, Setup setup,
                                               const Cluster* cluster) {
  setup.flags |= TESSERA_SETUP_BANDED;
  setup.cancel = nullptr;
  if (cluster != nullptr) setup = place_on_rank(std::move(setup), cluster->place());
  return std::make_unique<Instance>(model, std::move(setup));
}

void follow_bands(Cluster& cluster, MessageReader& job) {
  const Assignment assignment = read_assignment(job);
  BandOptions options{.cluster = &cluster};
  job.read(options.memory_limit, options.lanes);
  BandShare share(make_banded_instance(assignment.model, assignment.setup, &cluster), options);
  share.start();
  while (follow_order(share, cluster.await_order())) {
  }
}

BandedSimulation::BandedSimulation(std::unique_ptr<Instance> instance, const Setup& setup,
                                   const BandOptions& options)
    : share_(std::move(instance), options), cluster_(options.cluster), cancel_(setup.cancel) {
  Message job(Job::bands);
  if (cluster_ != nullptr) add_assignment(job, share_.instance().model(), setup);
  on_all_ranks(job.add(options.memory_limit, options.lanes), [&] { share_.start(); });
}

BandedSimulation::~BandedSimulation() {
  if (cluster_ != nullptr && !cluster_->broken()) cluster_->announce(Message(BandOrder::end));
}

uint64_t BandedSimulation::ranks() const {
  return cluster_ != nullptr ? cluster_->place().size : 1;
}

void BandedSimulation::on_all_ranks(const Message& order, const std::function<void()>& own_part) {
  if (cluster_ == nullptr) return own_part();
  if (cluster_->broken()) throw failure("the ranks are out of step after an earlier error");
  cluster_->announce(order);
  cluster_->together(own_part);
}

void BandedSimulation::measure() {
  if (measured_) return;
  on_all_ranks(Message(BandOrder::measure), [&] { finished_ = share_.measure(); });
  measured_ = true;
}

void BandedSimulation::forget_sums() {
  measured_ = false;
  finished_.reset();
}

StepOutcome BandedSimulation::step(uint64_t steps, std::vector<double>* series) {
  if (!finished_) measure();
  const size_t columns = info().scalar_observables().size();
  StepOutcome total{.finished = finished_.value_or(false)};
  while (total.steps < steps && !total.finished) {
    total.cancelled = cancel_ != nullptr && *cancel_;
    if (total.cancelled) break;
    const uint64_t count = std::min(steps - total.steps, share_.plan().depth);
    const bool every_step = series != nullptr;
    if (every_step) series->resize((total.steps + count) * columns);
    on_all_ranks(Message(BandOrder::trip, count, every_step), [&] {
      const StepOutcome trip = share_.trip(
          count, every_step, every_step ? series->data() + total.steps * columns : nullptr);
      total.steps += trip.steps;
      total.finished = trip.finished;
      steps_done_ += trip.steps;
    });
    measured_ = false;
    finished_ = total.finished;
  }
  if (series != nullptr) series->resize(total.steps * columns);
  return total;
}

void BandedSimulation::render(const View& view, void* pixels) {
  check_view(info(), view);
  on_all_ranks(Message(BandOrder::render, view), [&] { share_.render(view, pixels); });
}

Observation BandedSimulation::reduce(bool with_arrays) {
  measure();
  return reduce_instance(instance(), with_arrays);
}

uint64_t BandedSimulation::hash() {
  measure();
  const std::optional<uint64_t> provided = hash_instance(instance());
  return provided ? *provided : hash_of_fields(*this);
}

void BandedSimulation::set_live(const Values& values) {
  instance().set_live(values);  // first, so that a refusal reaches no other rank
  Message order(BandOrder::set_live);
  add_values(order, values);
  on_all_ranks(order, [&] { forget_sums(); });
}

void BandedSimulation::write(const Patch& patch) {
  check_patch(info(), patch);
  forget_sums();
  on_all_ranks(Message(BandOrder::write, patch.field, patch.x, patch.y, patch.width, patch.height,
                       patch.values, patch.z, patch.depth),
               [&] { share_.write(patch); });
}

void BandedSimulation::save(const ByteSink& sink) {
  if (!finished_) measure();
  save_instance(instance(), sink);
  on_all_ranks(Message(BandOrder::save), [&] { share_.save_rows(sink); });
}

void BandedSimulation::load(const ByteSource& source, uint64_t steps_done) {
  Bytes header;
  load_instance(instance(), [&](std::span<std::byte> bytes) {
    source(bytes);
    header.insert(header.end(), bytes.begin(), bytes.end());
  });
  forget_sums();
  on_all_ranks(Message(BandOrder::load, header), [&] { share_.load_rows(source); });
  steps_done_ = steps_done;
}

}  // namespace tessera::host
