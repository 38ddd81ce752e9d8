#include "tests/support/model_run.hpp"

#include <cstdlib>
#include <cstring>
#include <deque>

#include "host/catalog/model/values.hpp"

namespace tessera::test {
namespace {

std::vector<host::Setting> as_host_settings(const Settings& settings) {
  std::vector<host::Setting> list;
  for (const auto& [name, value] : settings) list.push_back({name, value});
  return list;
}

bool names_an_instruction_set(const Target& target) {
  return !target.empty() && target != "cpu" && target != "cuda";
}

template <class Element>
std::vector<double> render_as(host::Simulation& simulation, const host::View& view) {
  std::vector<Element> pixels(view.pixel_count());
  simulation.render(view, pixels.data());
  return {pixels.begin(), pixels.end()};
}

}  // namespace

Settings with(Settings settings, const Settings& more) {
  for (const auto& [name, value] : more) settings[name] = value;
  return settings;
}

const host::LoadedModel& load_test_model(const std::filesystem::path& plugin,
                                         const std::string& name) {
  static std::map<std::filesystem::path, std::vector<host::LoadedModel>> loaded;
  if (!loaded.contains(plugin)) loaded[plugin] = host::load_unprobed(plugin);
  for (const host::LoadedModel& model : loaded[plugin]) {
    if (name.empty() || model.descriptor().name == name) return model;
  }
  throw host::failure(plugin.string() + " has no model " + name);
}

ModelRun::ModelRun(const host::LoadedModel& model, const Settings& settings,
                   const RunOptions& options) {
  host::Setup setup;
  setup.values =
      host::resolve_values(model.descriptor(), options.preset, as_host_settings(settings));
  setup.inputs = options.inputs;
  setup.cancel = options.cancel;
  setup.seed = options.seed;
  setup.replica = options.replica;
  setup.backend = options.target == "cuda" ? host::Backend::cuda : host::Backend::cpu;
  setup.flags = options.plain ? TESSERA_SETUP_PLAIN : 0;
  setup.threads = std::make_shared<host::ThreadPool>(options.threads);
  setup.log = [log = log_](auto /*level*/, const auto& message) {
    *log += std::string(message) + "\n";
  };
  setenv("TESSERA_CPU_ISA", names_an_instruction_set(options.target) ? options.target.c_str() : "",
         1);
  simulation_ = std::make_unique<host::WholeSimulation>(model, setup);
}

size_t ModelRun::field_index(const std::string& name) const {
  const std::vector<host::Field>& fields = simulation_->info().fields;
  for (size_t index = 0; index < fields.size(); ++index) {
    if (fields[index].name == name) return index;
  }
  throw host::failure("no field " + name);
}

std::vector<double> ModelRun::field(const std::string& name) const {
  const host::InstanceInfo& info = simulation_->info();
  if (!info.is_network()) {
    return render({.field = field_index(name),
                   .width = info.picture_width,
                   .height = info.picture_height,
                   .depth = info.depth()});
  }
  return render({field_index(name), 0, 0, info.shape[0], 1, info.shape[0], 1, TESSERA_VIEW_NODES});
}

std::vector<double> ModelRun::render(const host::View& view) const {
  const auto element = static_cast<tessera_element>(simulation_->info().fields[view.field].element);
  if (view.mode == TESSERA_VIEW_PLACES || element == TESSERA_ELEMENT_I64) {
    return render_as<int64_t>(*simulation_, view);
  }
  if (element == TESSERA_ELEMENT_U8) return render_as<uint8_t>(*simulation_, view);
  if (element == TESSERA_ELEMENT_I32) return render_as<int32_t>(*simulation_, view);
  if (element == TESSERA_ELEMENT_F32) return render_as<float>(*simulation_, view);
  return render_as<double>(*simulation_, view);
}

double ModelRun::observe(const std::string& name) const {
  const std::vector<host::Observable> observables = simulation_->info().scalar_observables();
  for (size_t index = 0; index < observables.size(); ++index) {
    if (observables[index].name == name) return simulation_->reduce(false).scalars[index];
  }
  throw host::failure("no observable " + name);
}

std::map<std::string, std::vector<double>> ModelRun::record(uint64_t steps) const {
  const std::vector<host::Observable> observables = simulation_->info().scalar_observables();
  std::vector<double> rows;
  simulation_->step(steps, &rows);
  std::map<std::string, std::vector<double>> series;
  for (size_t index = 0; index < rows.size(); ++index) {
    series[observables[index % observables.size()].name].push_back(rows[index]);
  }
  return series;
}

void ModelRun::set_live(const Settings& settings) const {
  host::Values values = simulation_->info().values;
  host::apply_settings(simulation_->model(), as_host_settings(settings), values);
  simulation_->set_live(values);
}

void ModelRun::write(const std::string& name, std::vector<double> values) const {
  const host::InstanceInfo& info = simulation_->info();
  simulation_->write({field_index(name), 0, 0, info.picture_width, info.picture_height,
                      std::move(values), 0, info.depth()});
}

std::string ModelRun::save() const {
  std::string state;
  simulation_->save([&](std::span<const std::byte> bytes) {
    state.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  });
  return state;
}

void ModelRun::load(const std::string& state, uint64_t steps_done) const {
  size_t offset = 0;
  const auto source = [&](std::span<std::byte> bytes) {
    if (bytes.size() > state.size() - offset) throw host::bad_input("the state ends early");
    std::memcpy(bytes.data(), state.data() + offset, bytes.size());
    offset += bytes.size();
  };
  simulation_->load(source, steps_done);
}

std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const host::Error& error) {
    return error.what();
  }
  return "";
}

std::vector<std::pair<std::vector<double>, std::string>> step_batch(
    const std::vector<ModelRun>& runs, uint64_t steps) {
  std::vector<std::pair<std::vector<double>, std::string>> results(runs.size());
  std::vector<tessera_outcome> outcomes(runs.size(), {sizeof(tessera_outcome)});
  std::vector<tessera_error> errors(runs.size() + 1, host::blank_error());
  std::deque<tessera_batch_entry> entries;
  std::vector<tessera_batch_entry*> list;
  for (size_t index = 0; index < runs.size(); ++index) {
    results[index].first.resize(steps * runs[index]->info().scalar_observables().size());
    entries.push_back({sizeof(tessera_batch_entry), TESSERA_OK, runs[index]->instance().raw(),
                       results[index].first.data(), &outcomes[index], &errors[index]});
    list.push_back(&entries.back());
  }
  const auto* batch = runs[0]->instance().model().extension<tessera_ext_batch>();
  EXPECT_EQ(batch->step(list.data(), list.size(), steps, &errors.back()), TESSERA_OK);
  for (size_t index = 0; index < runs.size(); ++index)
    results[index].second = errors[index].message;
  return results;
}

void OnTarget::SetUp() {
  if (GetParam() == "cuda") TESSERA_NEEDS_GPU();
#ifdef __x86_64__
  const bool avx2 = __builtin_cpu_supports("avx2");
  const bool avx512 = __builtin_cpu_supports("avx512bw");
#else
  const bool avx2 = false;
  const bool avx512 = false;
#endif
  if ((GetParam() == "avx2" && !avx2) || (GetParam() == "avx512" && !avx512)) {
    GTEST_SKIP() << "this processor lacks " << GetParam();
  }
}

RunOptions OnTarget::options(RunOptions chosen) const {
  chosen.target = GetParam();
  return chosen;
}

}  // namespace tessera::test
