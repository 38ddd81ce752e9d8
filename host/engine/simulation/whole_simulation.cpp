#include "host/engine/simulation/whole_simulation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::host {
namespace {

struct ReductionBuffers {
  explicit ReductionBuffers(const InstanceInfo& info, bool with_arrays) {
    for (const Observable& observable : info.observables) {
      if (observable.length == 0) scalars.push_back(0);
      if (with_arrays) arrays.resize(arrays.size() + observable.length);
    }
    abi.scalars = scalars.data();
    abi.arrays = arrays.empty() ? nullptr : arrays.data();
  }

  std::vector<double> scalars;
  std::vector<double> arrays;
  tessera_reduction abi{sizeof(tessera_reduction)};
};

struct StreamContext {
  const ByteSink* sink = nullptr;
  const ByteSource* source = nullptr;
  std::exception_ptr thrown;
};

tessera_status write_stream(void* context, const void* bytes, uint64_t count,
                            tessera_error* error) {
  auto& stream = *static_cast<StreamContext*>(context);
  return status_of(
      [&] {
        (*stream.sink)({static_cast<const std::byte*>(bytes), count});
      },
      error, stream.thrown);
}

tessera_status read_stream(void* context, void* bytes, uint64_t count, tessera_error* error) {
  auto& stream = *static_cast<StreamContext*>(context);
  return status_of(
      [&] {
        (*stream.source)({static_cast<std::byte*>(bytes), count});
      },
      error, stream.thrown);
}

void move_state(const Instance& instance, decltype(tessera_ext_state::save) call,
                StreamContext context) {
  const tessera_stream stream{sizeof(tessera_stream), 0, &context,
                              context.sink != nullptr ? write_stream : nullptr,
                              context.source != nullptr ? read_stream : nullptr};
  try {
    instance.call_to_the_end(call, &stream);
  } catch (const PluginError&) {
    if (!context.thrown) throw;
  }
  if (context.thrown) std::rethrow_exception(context.thrown);
}

}  // namespace

WholeSimulation::WholeSimulation(const LoadedModel& model, const Setup& setup)
    : instance_(std::make_unique<Instance>(model, setup)),
      series_(model.extension<tessera_ext_series>()),
      scalar_count_(instance_->info().scalar_observables().size()) {}

// A model that can be cut into bands takes many steps in each pass over its grid.
uint64_t WholeSimulation::efficient_steps() const {
  if (!model().offers(TESSERA_EXT_BANDS)) return 1;
  return backend() == Backend::cuda ? 64 : 16;
}

StepOutcome WholeSimulation::step(uint64_t steps, std::vector<double>* series) {
  if (series != nullptr) series->clear();
  if (series == nullptr || steps == 0 || scalar_count_ == 0) return advance(steps, nullptr);
  if (series_ == nullptr) return advance_singly(steps, *series);
  series->resize(steps * scalar_count_);
  const StepOutcome outcome = advance(steps, series->data());
  series->resize(outcome.steps * scalar_count_);
  return outcome;
}

StepOutcome WholeSimulation::advance(uint64_t steps, double* series) {
  tessera_outcome outcome{sizeof(tessera_outcome)};
  tessera_error error = blank_error();
  const tessera_status status =
      series != nullptr ? series_->step(instance_->raw(), steps, series, &outcome, &error)
                        : instance_->model().abi().step(instance_->raw(), steps, &outcome, &error);
  return accept(steps, status, outcome, error);
}

StepOutcome WholeSimulation::accept(uint64_t steps, tessera_status status,
                                    const tessera_outcome& outcome, const tessera_error& error) {
  const bool cancelled = status == TESSERA_CANCELLED;
  if (!cancelled) check_status(status, error, model().name);
  if (outcome.steps_done > steps ||
      (outcome.steps_done < steps && outcome.finished == 0 && !cancelled)) {
    throw failure(fmt::format("{} was asked for {} steps, and reports steps_done = {}",
                              model().name, steps, outcome.steps_done));
  }
  steps_done_ += outcome.steps_done;
  return {outcome.steps_done, outcome.finished != 0, cancelled};
}

StepOutcome WholeSimulation::advance_singly(uint64_t steps, std::vector<double>& series) {
  StepOutcome total;
  while (total.steps < steps && !total.finished && !total.cancelled) {
    const StepOutcome one = advance(1, nullptr);
    total = {total.steps + one.steps, one.finished, one.cancelled};
    if (one.steps == 0) break;
    const std::vector<double> row = reduce(false).scalars;
    series.insert(series.end(), row.begin(), row.end());
  }
  return total;
}

void WholeSimulation::render(const View& view, void* pixels) {
  check_view(info(), view);
  const tessera_view abi = view.abi();
  instance_->call_to_the_end(instance_->model().abi().render, &abi, pixels);
}

Observation WholeSimulation::reduce(bool with_arrays) {
  return reduce_instance(*instance_, with_arrays);
}

uint64_t WholeSimulation::hash() {
  const std::optional<uint64_t> own = hash_instance(*instance_);
  return own ? *own : hash_of_fields(*this);
}

void WholeSimulation::write(const Patch& patch) {
  check_patch(info(), patch);
  const tessera_patch abi = patch.abi();
  instance_->call_to_the_end(instance_->require<tessera_ext_write>("be painted").write, &abi);
}

void WholeSimulation::save(const ByteSink& sink) { save_instance(*instance_, sink); }

void WholeSimulation::load(const ByteSource& source, uint64_t steps_done) {
  load_instance(*instance_, source);
  steps_done_ = steps_done;
}

Observation reduce_instance(const Instance& instance, bool with_arrays) {
  ReductionBuffers buffers(instance.info(), with_arrays);
  instance.call_to_the_end(instance.model().abi().reduce, &buffers.abi);
  Observation observation{std::move(buffers.scalars)};
  if (!with_arrays) return observation;
  const double* next = buffers.arrays.data();
  for (const Observable& array : instance.info().array_observables()) {
    observation.arrays.emplace_back(next, next + array.length);
    next += array.length;
  }
  return observation;
}

std::optional<uint64_t> hash_instance(const Instance& instance) {
  ReductionBuffers buffers(instance.info(), false);
  buffers.abi.wanted = TESSERA_REDUCE_HASH;
  instance.call_to_the_end(instance.model().abi().reduce, &buffers.abi);
  if ((buffers.abi.provided & TESSERA_REDUCE_HASH) == 0) return std::nullopt;
  return buffers.abi.hash;
}

void save_instance(const Instance& instance, const ByteSink& sink) {
  move_state(instance, instance.require<tessera_ext_state>("save its state").save, {.sink = &sink});
}

void load_instance(const Instance& instance, const ByteSource& source) {
  move_state(instance, instance.require<tessera_ext_state>("load a state").load,
             {.source = &source});
}

}  // namespace tessera::host
