// The ways in which a state leaves an instance: as pixels and sums, as a stream, and as bands.
#include <fmt/format.h>

#include <algorithm>

#include "host/engine/bands/banded_simulation.hpp"
#include "host/tools/check/checks.hpp"

namespace tessera::host {
namespace {

using StateBytes = std::vector<std::byte>;

StateBytes render_over(Simulation& simulation, const View& view, std::byte filler) {
  const Field& field = simulation.info().fields[view.field];
  const size_t bytes = view.pixel_count() * element_bytes(field.element);
  StateBytes pixels(bytes + render_margin, filler);
  simulation.render(view, pixels.data());
  if (std::count(pixels.end() - render_margin, pixels.end(), filler) != render_margin) {
    throw failure(fmt::format("render writes past the last pixel of '{}'", field.name));
  }
  pixels.resize(bytes);
  return pixels;
}

// Zoomed out, and zoomed in on the last corner.
void look_at_everything(Simulation& simulation) {
  const InstanceInfo& info = simulation.info();
  const uint64_t x = info.picture_width - std::min<uint64_t>(info.picture_width, 5);
  const uint64_t y = info.picture_height - std::min<uint64_t>(info.picture_height, 3);
  const uint64_t z = info.depth() - std::min<uint64_t>(info.depth(), 2);
  const uint64_t planes = info.is_volume() ? 5 : 1;
  constexpr uint32_t mode = TESSERA_VIEW_PICTURE;
  for (size_t field = 0; field < info.fields.size(); ++field) {
    for (const View& view : {View{field, 0, 0, info.picture_width, info.picture_height, 13, 7, mode,
                                  0, info.depth(), planes},
                             View{field, x, y, info.picture_width - x, info.picture_height - y, 17,
                                  11, mode, z, info.depth() - z, planes}}) {
      if (render_over(simulation, view, std::byte{0x5A}) ==
          render_over(simulation, view, std::byte{0xA5})) {
        continue;
      }
      throw failure(fmt::format("two renders of '{}' at {} x {} pixels differ, or leave pixels out",
                                info.fields[field].name, view.pixels_x, view.pixels_y));
    }
  }
  (void)Imprint(simulation);
}

StateBytes saved_state(Simulation& simulation) {
  StateBytes state;
  simulation.save([&](std::span<const std::byte> bytes) {
    state.insert(state.end(), bytes.begin(), bytes.end());
  });
  return state;
}

void load_state(Simulation& simulation, std::span<const std::byte> state, uint64_t steps_done) {
  simulation.load(
      [&](std::span<std::byte> bytes) {
        if (bytes.size() > state.size()) throw bad_input("load reads more than save wrote");
        std::copy_n(state.begin(), bytes.size(), bytes.begin());
        state = state.subspan(bytes.size());
      },
      steps_done);
  if (!state.empty()) throw failure("load reads less than save wrote");
}

void examine_state(const Subject& subject, const Trial& trial) {
  const uint64_t before = trial.steps / 2;
  const uint64_t after = trial.steps - before;
  const auto straight = [&](uint64_t more_steps, StateBytes* state) {
    WholeSimulation simulation = trial.start();
    simulation.step(before);
    if (state != nullptr) *state = saved_state(simulation);
    simulation.step(more_steps);
    return Imprint(simulation);
  };
  StateBytes state;
  const Imprint halfway = straight(0, nullptr);
  const Imprint expected = straight(after, nullptr);
  expected.expect_same(straight(after, &state), "after saving");

  const auto resumed = [&](const Trial& target, uint64_t steps_before, uint64_t more_steps) {
    WholeSimulation simulation = target.start();
    simulation.step(steps_before);
    load_state(simulation, state, halfway.steps);
    simulation.step(more_steps);
    return Imprint(simulation);
  };
  halfway.expect_same(resumed(trial, 0, 0), "just after loading");
  expected.expect_same(resumed(trial, 0, after), "going on from a loaded state");
  expected.expect_same(resumed(trial, trial.steps, after), "after loading into a used instance");
  if (trial.setup.backend == Backend::cuda && subject.descriptor().supports(Backend::cpu)) {
    Trial on_cpu = trial;
    on_cpu.setup.backend = Backend::cpu;
    halfway.expect_same(resumed(on_cpu, 0, 0), "after loading on the CPU");
  }
}

void examine_bands(const Trial& trial) {
  const bool saves = trial.model.descriptor().offers(TESSERA_EXT_STATE);
  const auto finish = [&](Simulation&& simulation) {
    simulation.step(trial.steps);
    const StateBytes state = saves ? saved_state(simulation) : StateBytes{};
    return std::pair(Imprint(simulation), state);
  };
  const auto [expected, expected_state] = finish(trial.start());
  // Thin slices that take a step a trip, and thicker ones that take several.
  for (const uint64_t room : {2, 10}) {
    std::unique_ptr<Instance> instance = make_banded_instance(trial.model, trial.setup, nullptr);
    if (expected.info.shape[0] < ghost_rows(band_layout(*instance), 1)) return;
    const uint64_t limit =
        room *
        least_working_memory({band_layout(*instance), expected.info.shape[0], trial.setup.backend});
    const auto [found, state] = finish(BandedSimulation(std::move(instance), trial.setup, {limit}));
    expected.expect_same(found, fmt::format("in slices (--memory-limit {})", limit));
    if (state != expected_state) throw failure("in slices it saves other bytes than as a whole");
  }
}

Verdict lacks(const char* extension) {
  return skipped(fmt::format("it does not offer {}", extension));
}

}  // namespace

Verdict check_looking(const Subject& subject) {
  return subject.for_each_trial([](const Trial& trial) {
    const auto run = [&](bool watched) {
      WholeSimulation simulation = trial.start();
      for (int part = 0; part < 3; ++part) {
        if (watched) look_at_everything(simulation);
        simulation.step(trial.steps / 3);
      }
      return Imprint(simulation);
    };
    const Imprint unwatched = run(false);
    unwatched.expect_same(run(true), "when it is watched");
  });
}

Verdict check_state(const Subject& subject) {
  if (!subject.descriptor().offers(TESSERA_EXT_STATE)) return lacks(TESSERA_EXT_STATE);
  return subject.for_each_trial([&](const Trial& trial) { examine_state(subject, trial); });
}

Verdict check_bands(const Subject& subject) {
  if (!subject.descriptor().offers(TESSERA_EXT_BANDS)) return lacks(TESSERA_EXT_BANDS);
  return subject.for_each_trial(examine_bands);
}

}  // namespace tessera::host
