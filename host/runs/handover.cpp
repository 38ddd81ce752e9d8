#include "host/runs/handover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/catalog/model/abi.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/engine/simulation/launch.hpp"
#include "host/engine/simulation/space_time.hpp"
#include "host/runs/run.hpp"

namespace tessera::host {
namespace {

// NaN leaves a cell as it is.
double fitted_to(const Field& field, double value) {
  if (!std::isfinite(field.element == TESSERA_ELEMENT_F32 ? static_cast<float>(value) : value))
    return NAN;
  if (field.is_real()) return value;
  if (field.categories.empty()) return std::clamp<double>(std::round(value), -INT32_MAX, INT32_MAX);
  return std::clamp(std::round(value), 0.0, field.categories.size() - 1.0);
}

void copy_fields(Simulation& former, Simulation& next) {
  const std::vector<Field>& fields = next.info().fields;
  for (size_t index = 0; index < fields.size(); ++index) {
    const std::optional<size_t> old = index_of(former.info().fields, fields[index].name);
    if (!old || !fields[index].has(TESSERA_FIELD_WRITABLE)) continue;
    const tessera_element element = former.info().fields[*old].element;
    for_each_strip(former, *old, [&](const View& strip, const void* values) {
      Patch patch{index, strip.x, strip.y, strip.width, strip.height, {}, strip.z, strip.depth};
      patch.values.resize(strip.pixel_count());
      for (size_t cell = 0; cell < patch.values.size(); ++cell)
        patch.values[cell] = fitted_to(fields[index], element_at(element, values, cell));
      next.write(patch);
    });
  }
}

// The host's own count of steps, and a line's past, change only by loading a state.
void reload_at_step_of(Simulation& former, Simulation& next) {
  std::vector<std::byte> state;
  const ByteSink append = [&](std::span<const std::byte> bytes) {
    state.insert(state.end(), bytes.begin(), bytes.end());
  };
  next.save(append);
  if (const SpaceTime* past = next.space_time()) {
    past->save(
        [&](std::span<const std::byte> bytes) { state.resize(state.size() - bytes.size()); });
    SpaceTime(next.info(), former).save(append);
  }
  auto unread = state.cbegin();
  next.load(
      [&](std::span<std::byte> bytes) {
        std::copy_n(unread, bytes.size(), bytes.begin());
        unread += std::ssize(bytes);
      },
      former.steps_done());
}

}  // namespace

bool has_same_grid(const InstanceInfo& first, const InstanceInfo& second) {
  return first.shape == second.shape && first.lattice == second.lattice;
}

void hand_over(Simulation& former, Simulation& next) {
  if (!has_same_grid(former.info(), next.info()))
    throw bad_input("the grid is not that of the run's `earlier` parts");
  const std::optional<size_t> time = former.info().time_column();
  next.instance().call(next.instance().require<tessera_ext_clock>("take over a run").set,
                       former.steps_done(), time ? former.reduce(false).scalars[*time] : 0.0);
  copy_fields(former, next);
  reload_at_step_of(former, next);
}

void replay_earlier_parts(const RunSpec& spec, Simulation& simulation) {
  const Instance& last = simulation.instance();
  std::unique_ptr<Run> run;
  for (const std::string& text : spec.earlier) {
    const RunSpec part = parse_run_file(text, "an `earlier` part of the run file");
    const LoadedModel model = load_unprobed(last.model().file(), part);
    const Setup own = make_setup(model.descriptor(), part);
    Setup setup = last.setup();
    std::tie(setup.values, setup.inputs, setup.seed, setup.replica) =
        std::tie(own.values, own.inputs, own.seed, own.replica);
    setup.flags = 0;
    setup.pictured = simulation.space_time() != nullptr;
    setup.log = [](LogLevel, const std::string&) {};
    std::unique_ptr<Simulation> next = launch(model, setup, setup.backend);
    if (run) hand_over(run->simulation(), *next);
    run = std::make_unique<Run>(part, std::move(next), setup.cancel);
    run->advance(run->last_step() - std::min(run->last_step(), run->steps_done()));
    if (run->steps_done() != run->last_step()) {
      throw failure(fmt::format("an `earlier` part of the run ended at step {}, and not at {}",
                                run->steps_done(), run->last_step()));
    }
  }
  if (run) hand_over(run->simulation(), simulation);
}

}  // namespace tessera::host
