#include "host/tools/check/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/engine/simulation/gpu.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

struct Extent {
  int64_t width, height, depth, nodes;
};

// The second fits no word or tile, but is even, as a chessboard needs.
constexpr Extent extents[] = {{2, 2, 2, 2}, {150, 70, 26, 3001}, {128, 64, 32, 4096}};
constexpr Extent volume_extents[] = {{2, 2, 2, 2}, {38, 14, 26, 3001}, {32, 16, 32, 4096}};
constexpr Extent awkward_volumes[] = {{1, 1, 1, 2}, {1, 1, 37, 2}, {33, 17, 21, 2}};

// Nothing is made larger than the model would have it.
std::vector<Setting> shrinking(const ModelDescriptor& model, const Values& values, Extent extent) {
  std::vector<Setting> settings;
  for (const auto& [name, size] : {std::pair{"width", extent.width},
                                   {"height", extent.height},
                                   {model.has_depth ? "depth" : "", extent.depth},
                                   {"nodes", extent.nodes}}) {
    const auto index = index_of(model.parameters, name);
    if (!index || model.parameters[*index].type != ParameterType::integer) continue;
    const double allowed = std::max(static_cast<double>(size), model.parameters[*index].minimum);
    if (allowed < static_cast<double>(values[*index].integer)) {
      settings.push_back({name, format_number(allowed)});
    }
  }
  return settings;
}

std::vector<Setting> other_choices(const ModelDescriptor& model) {
  std::vector<Setting> settings;
  for (const Parameter& parameter : model.parameters) {
    const auto count = static_cast<int64_t>(parameter.type == ParameterType::boolean
                                                ? 2
                                                : std::min<size_t>(parameter.choices.size(), 8));
    for (int64_t choice = 0; choice < count; ++choice) {
      if (choice == parameter.default_value.integer) continue;
      settings.push_back({parameter.name, format_value(parameter, {Origin::given, choice})});
    }
  }
  return settings;
}

std::string observable_difference(const InstanceInfo& info, const Observation& first,
                                  const Observation& second) {
  for (size_t index = 0; index < first.scalars.size(); ++index) {
    if (same_bits({&first.scalars[index], 1}, {&second.scalars[index], 1})) continue;
    return fmt::format("{} is {} against {}", info.scalar_observables()[index].name,
                       format_number(second.scalars[index]), format_number(first.scalars[index]));
  }
  for (size_t index = 0; index < first.arrays.size(); ++index) {
    if (same_bits(first.arrays[index], second.arrays[index])) continue;
    return fmt::format("the observable {} differs", info.array_observables()[index].name);
  }
  return {};
}

// Steps enough to cross several passes of a kernel, or fewer where steps are costly.
uint64_t steps_to_try(const InstanceInfo& info) {
  return std::clamp<uint64_t>(2'000'000 / info.updates_per_step, 3, 45);
}

}  // namespace

bool same_bits(std::span<const double> first, std::span<const double> second) {
  // Processors differ in which NaN they make.
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](double a, double b) {
                      return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b) ||
                             (std::isnan(a) && std::isnan(b));
                    });
}

Imprint::Imprint(Simulation& simulation)
    : info(simulation.info()),
      steps(simulation.steps_done()),
      finished(simulation.step(0).finished),
      hash(simulation.hash()),
      fields_hash(hash_of_fields(simulation)),
      observation(simulation.reduce(true)) {}

std::string Imprint::difference(const Imprint& other) const {
  if (info.shape != other.info.shape || info.observables != other.info.observables) {
    return "the shape or the list of observables differs";
  }
  if (steps != other.steps) return fmt::format("it ends at step {} against {}", other.steps, steps);
  std::string what = observable_difference(info, observation, other.observation);
  if (what.empty() && fields_hash != other.fields_hash) what = "the fields differ";
  if (what.empty() && hash != other.hash) what = "the state hash differs";
  if (what.empty() && finished != other.finished) what = "only one has finished";
  return what.empty() ? what : fmt::format("{} at step {}", what, steps);
}

void Imprint::expect_same(const Imprint& other, const std::string& what) const {
  const std::string found = difference(other);
  if (!found.empty()) throw failure(fmt::format("{}, {}", what, found));
}

Imprint Trial::finish() const {
  WholeSimulation simulation = start();
  simulation.step(steps);
  return Imprint(simulation);
}

Subject::Subject(LoadedModel model, RunSpec spec, Announce announce)
    : model_(std::move(model)), spec_(std::move(spec)), announce_(std::move(announce)) {
  shared_.inputs = spec_.inputs;
  shared_.threads = std::make_shared<ThreadPool>(1);
  shared_.log = [](LogLevel, const std::string&) {};
}

std::vector<Backend> Subject::backends() const {
  std::vector<Backend> usable = descriptor().backends;
  if (descriptor().supports(Backend::cuda) && survey_gpus().names.empty()) {
    std::erase(usable, Backend::cuda);
  }
  return usable;
}

Trial Subject::sized_trial(Backend backend, const RunSpec& spec,
                           const std::vector<Setting>& sizes) const {
  std::vector<Setting> settings = spec.parameters;
  settings.insert(settings.end(), sizes.begin(), sizes.end());
  Trial made{"--backend " + to_string(backend), model_, shared_};
  if (!spec.preset.empty()) made.label += " --preset " + spec.preset;
  for (const Setting& setting : settings) {
    made.label += fmt::format(" --set {}={}", setting.name, setting.value);
  }
  made.setup.backend = backend;
  made.setup.values = resolve_values(descriptor(), spec.preset, settings);
  announce("with " + made.label);
  const InstanceInfo info = made.start().info();
  made.steps = steps_to_try(info);
  made.is_volume = info.is_volume();
  return made;
}

Trial Subject::trial(Backend backend, Size size, const std::string& preset,
                     const std::vector<Setting>& settings) const {
  RunSpec spec = spec_;
  spec.preset = preset;
  spec.parameters.insert(spec.parameters.end(), settings.begin(), settings.end());
  const Values values = resolve_values(descriptor(), preset, spec.parameters);
  const size_t first = size == Size::own ? std::size(extents) : static_cast<size_t>(size);
  for (size_t index = first; index < std::size(extents); ++index) {
    try {
      // Only an instance can tell whether these settings make a volume.
      Trial flat = sized_trial(backend, spec, shrinking(descriptor(), values, extents[index]));
      if (!flat.is_volume) return flat;
      return sized_trial(backend, spec, shrinking(descriptor(), values, volume_extents[index]));
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::bad_input) throw;
    }
  }
  return sized_trial(backend, spec, {});
}

std::vector<Trial> Subject::trials(Backend backend) const {
  std::vector<Trial> all = {trial(backend, Size::small)};
  const auto add = [&](Trial made) {
    const auto same = [&](const Trial& old) {
      return std::equal(old.setup.values.begin(), old.setup.values.end(), made.setup.values.begin(),
                        [](Value value, const Value& other) {
                          value.origin = other.origin;
                          return value == other;
                        });
    };
    if (std::none_of(all.begin(), all.end(), same)) all.push_back(std::move(made));
  };
  // A model may be a volume under one preset or choice alone.
  std::optional<std::pair<std::string, std::vector<Setting>>> first_volume;
  if (all.front().is_volume) first_volume.emplace();
  const auto attempt = [&](const std::string& preset, const std::vector<Setting>& settings) {
    try {
      add(trial(backend, Size::small, preset, settings));
      if (!first_volume && all.back().is_volume) first_volume.emplace(preset, settings);
    } catch (const Error& error) {
      // A choice may need another parameter with it, and a preset may not suit what the user gave.
      const bool must_run = settings.empty() && spec_.parameters.empty() && spec_.inputs.empty();
      if (must_run || error.kind() != Error::Kind::bad_input) throw;
    }
  };
  for (const Preset& preset : descriptor().presets) attempt(preset.name, {});
  for (const Setting& choice : other_choices(descriptor())) attempt("", {choice});
  if (!first_volume) return all;
  for (const Extent& extent : awkward_volumes) {
    auto [preset, settings] = *first_volume;
    std::ranges::copy(
        shrinking(descriptor(), resolve_values(descriptor(), preset, settings), extent),
        std::back_inserter(settings));
    if (settings.size() > first_volume->second.size()) attempt(preset, settings);
  }
  return all;
}

Verdict Subject::for_each_trial(const std::function<void(const Trial&)>& visit) const {
  if (backends().empty()) return skipped("it needs a GPU, and " + survey_gpus().why_none);
  for (const Backend backend : backends()) {
    for (const Trial& each : trials(backend)) {
      announce("with " + each.label);
      visit(each);
    }
  }
  return {};
}

}  // namespace tessera::host
