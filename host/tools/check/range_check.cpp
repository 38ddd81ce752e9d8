// Ranges end in sizes that no machine holds and counts that take days. So each value is tried with
// little memory and is soon cancelled, and a refusal that gives a reason is as good as a run.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <future>

#include "host/catalog/model/values.hpp"
#include "host/engine/loop/nan_watch.hpp"
#include "host/tools/check/checks.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t memory_for_a_value = uint64_t{192} << 20;
constexpr Seconds time_for_a_value{0.25};
constexpr uint64_t steps_for_a_value = 10;

// The host's `free_memory` heeds this limit, and allocations beyond it fail.
void limit_address_space() {
  uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur =
      std::min<rlim_t>(limit.rlim_max, pages * sysconf(_SC_PAGESIZE) + memory_for_a_value);
  setrlimit(RLIMIT_AS, &limit);
}

std::vector<Value> ends_of(const Parameter& parameter) {
  std::vector<Value> ends;
  if (!parameter.is_number()) return ends;
  for (const double end : {parameter.minimum, parameter.maximum}) {
    if (!std::isfinite(end)) continue;
    if (parameter.type == ParameterType::real) {
      ends.push_back({Origin::given, 0, end});
    } else {
      const double whole = ends.empty() ? std::ceil(end) : std::floor(end);
      ends.push_back({Origin::given, static_cast<int64_t>(std::clamp(whole, -0x1p62, 0x1p62))});
    }
  }
  return ends;
}

void step_and_look(Simulation& simulation) {
  NanWatch watch(simulation);
  watch.check(simulation.steps_done(), simulation.reduce(true).scalars);
  if (simulation.step(steps_for_a_value).cancelled) return;
  watch.check(simulation.steps_done(), simulation.reduce(true).scalars);
  const InstanceInfo& info = simulation.info();
  std::vector<double> pixels(size_t{16} * 16 + render_margin / sizeof(double));
  simulation.render({info.shown_field(), 0, 0, info.picture_width, info.picture_height, 16, 16},
                    pixels.data());
}

// Gives `work` a setup that is cancelled once its time has passed.
void try_briefly(const Subject& subject, const std::string& activity, Setup setup,
                 const std::function<void(const Setup&)>& work) {
  subject.announce(activity);
  std::atomic<bool> cancel = false;
  setup.cancel = &cancel;
  std::future<void> timer;
  std::promise<void> done;  // its destruction ends the timer's wait
  timer = std::async(std::launch::async, [&cancel, ended = done.get_future()] {
    cancel = ended.wait_for(time_for_a_value) == std::future_status::timeout;
  });
  if (setup.backend == Backend::cpu) limit_address_space();
  try {
    work(setup);
  } catch (const PluginError& error) {
    const bool refused = error.kind() == Error::Kind::bad_input;
    if (!refused && error.status() != TESSERA_CANCELLED) throw;
    if (refused && std::string_view(error.what()).ends_with("with no message")) throw;
  }
}

void try_value(const Subject& subject, const Trial& trial, size_t index, const Value& value) {
  const Parameter& parameter = subject.descriptor().parameters[index];
  const std::string setting = parameter.name + "=" + format_value(parameter, value);
  try_briefly(subject, fmt::format("with {} --set {}", trial.label, setting), trial.setup,
              [&](Setup setup) {
                setup.values[index] = value;
                WholeSimulation simulation(trial.model, setup);
                step_and_look(simulation);
              });
  if (!parameter.is_live()) return;
  try_briefly(subject, fmt::format("with {}, and {} set while it runs", trial.label, setting),
              trial.setup, [&](const Setup& setup) {
                WholeSimulation simulation(trial.model, setup);
                simulation.step(1);
                Values values = simulation.info().values;
                values[index] = value;
                simulation.set_live(values);
                step_and_look(simulation);
              });
}

}  // namespace

Verdict check_ranges(const Subject& subject) {
  const ModelDescriptor& model = subject.descriptor();
  // The driver is left alone where it can be, since it needs address space without bounds.
  const bool on_cpu = model.supports(Backend::cpu);
  if (!on_cpu && subject.backends().empty()) return skipped("it needs a GPU");
  const Trial trial = subject.trial(on_cpu ? Backend::cpu : Backend::cuda, Subject::Size::small);
  for (size_t index = 0; index < model.parameters.size(); ++index) {
    for (const Value& end : ends_of(model.parameters[index])) try_value(subject, trial, index, end);
  }
  return {};
}

}  // namespace tessera::host
