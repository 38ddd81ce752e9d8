// The plugin's entry symbol and the core calls, over the models that it exports.
#include <deque>

#include "src/model/instance.hpp"
#include "src/model/usage_rules.hpp"

namespace tessera {
namespace {

std::vector<Model (*)()>& definitions() {
  static std::vector<Model (*)()> all;
  return all;
}

Model (*make_from_text)(std::string_view, const std::string&) = nullptr;

struct ExportedModel : tessera_model {
  explicit ExportedModel(const std::function<Model()>& define);

  Model model;
  UsageRules usage;
  Descriptors descriptors;
  tessera_ext_benchmarks benchmarks{};
};

tessera_status core_init(const tessera_model* exported, const tessera_setup* setup,
                         tessera_instance** instance, tessera_error* error) {
  return guard(error, [&] {
    *instance = new tessera_instance(static_cast<const ExportedModel*>(exported)->model, *setup);
  });
}

void core_destroy(tessera_instance* instance) { delete instance; }

tessera_status core_info(tessera_instance* instance, const tessera_instance_info** info,
                         tessera_error* error) {
  return guard(error, [&] { *info = instance->info(); });
}

tessera_status core_step(tessera_instance* instance, std::uint64_t steps, tessera_outcome* outcome,
                         tessera_error* error) {
  return guard(
      error, [&] { report_outcome(instance->simulation->step(steps, nullptr), steps, *outcome); });
}

tessera_status core_render(tessera_instance* instance, const tessera_view* view, void* pixels,
                           tessera_error* error) {
  return guard(error, [&] { instance->simulation->render(instance->checked(*view), pixels); });
}

tessera_status core_reduce(tessera_instance* instance, tessera_reduction* reduction,
                           tessera_error* error) {
  return guard(error, [&] {
    reduction->provided = reduction->wanted & TESSERA_REDUCE_HASH;
    if (reduction->provided != 0) reduction->hash = instance->simulation->hash();
    instance->simulation->reduce(reduction->scalars, reduction->arrays);
  });
}

constexpr tessera_ext_usage kUsage{
    sizeof kUsage, 0, [](const tessera_model* model, tessera_usage* query, tessera_error* error) {
      return guard(error, [&] {
        const auto& exported = *static_cast<const ExportedModel*>(model);
        Usage usage(exported.model.description, *query);
        for (const auto& rule : exported.usage) rule(usage);
      });
    }};

const void* core_extension(const tessera_model* model, const char* name, std::uint32_t revision) {
  const auto& exported = *static_cast<const ExportedModel*>(model);
  if (std::string_view(name) == TESSERA_EXT_USAGE) {
    return revision == TESSERA_EXT_USAGE_REVISION && !exported.usage.empty() ? &kUsage : nullptr;
  }
  if (std::string_view(name) != TESSERA_EXT_BENCHMARKS) {
    return find_extension(exported.model.description, name, revision);
  }
  const bool offered =
      revision == TESSERA_EXT_BENCHMARKS_REVISION && exported.benchmarks.benchmark_count > 0;
  return offered ? &exported.benchmarks : nullptr;
}

ExportedModel::ExportedModel(const std::function<Model()>& define) : tessera_model{} {
  usage = usage_rules_from([&] { model = define(); });
  const Description::Data& data = model.description.data();
  static_cast<tessera_model&>(*this) = {sizeof(tessera_model),
                                        data.backends,
                                        data.name.c_str(),
                                        data.summary.c_str(),
                                        data.version.c_str(),
                                        data.default_steps,
                                        descriptors.list(data.parameters),
                                        data.parameters.size(),
                                        descriptors.list(data.presets),
                                        data.presets.size(),
                                        descriptors.list(data.fields),
                                        data.fields.size(),
                                        descriptors.list(data.observables),
                                        data.observables.size(),
                                        core_init,
                                        core_destroy,
                                        core_info,
                                        core_step,
                                        core_render,
                                        core_reduce,
                                        core_extension,
                                        data.about.empty() ? nullptr : data.about.c_str()};
  benchmarks = {sizeof benchmarks, 0, descriptors.list(data.benchmarks), data.benchmarks.size()};
}

constexpr tessera_ext_language kLanguage{
    sizeof kLanguage, 0,
    [](const tessera_model_text* text, const tessera_model** model, tessera_error* error) {
      return guard(error, [&] {
        *model = new ExportedModel([&] {
          return make_from_text({text->text, text->bytes}, text->file);
        });
      });
    },
    [](const tessera_model* model) { delete static_cast<const ExportedModel*>(model); }};

const void* plugin_extension(const char* name, std::uint32_t revision) {
  const bool offered = make_from_text != nullptr &&
                       std::string_view(name) == TESSERA_EXT_LANGUAGE &&
                       revision == TESSERA_EXT_LANGUAGE_REVISION;
  return offered ? &kLanguage : nullptr;
}

struct ExportedPlugin : tessera_plugin {
  ExportedPlugin() : tessera_plugin{sizeof(tessera_plugin), TESSERA_ABI_MAJOR, TESSERA_ABI_MINOR} {
    const tessera_status status = guard(&error, [this] {
      for (const auto define : definitions()) pointers.push_back(&exported.emplace_back(define));
      models = pointers.data();
      model_count = pointers.size();
    });
    if (status != TESSERA_OK) failure = error.message;
    extension = plugin_extension;
  }

  std::deque<ExportedModel> exported;
  std::vector<const tessera_model*> pointers;
  tessera_error error{sizeof(tessera_error), {}};
};

}  // namespace

bool export_model(Model (*define)()) noexcept {
  definitions().push_back(define);
  return true;
}

bool export_language(Model (*make)(std::string_view, const std::string&)) noexcept {
  make_from_text = make;
  return true;
}

}  // namespace tessera

const tessera_plugin* tessera_plugin_entry(void) {
  static const tessera::ExportedPlugin plugin;
  return &plugin;
}
