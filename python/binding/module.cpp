// tessera._core, whose types are in _core.pyi. Specifications come as a run file's text, and
// descriptors leave as JSON. Nothing here calls Python while work goes on.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <nlohmann/json.hpp>

#include "host/base/module.hpp"
#include "host/catalog/model/json.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/engine/simulation/device_field.hpp"
#include "host/engine/simulation/pictures.hpp"
#include "host/formats/pictures/palette.hpp"
#include "host/results/checkpoint/checkpoint.hpp"
#include "python/binding/session.hpp"
#include "ui/state/slider_scale.hpp"

namespace nb = nanobind;

namespace tessera::python {
namespace {

using std::filesystem::path;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Doubles = nb::ndarray<nb::numpy, double>;

nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

auto without_gil(const auto& work) {
  const nb::gil_scoped_release unlocked;
  return work();
}

template <typename Held>
nb::capsule owner_of(std::unique_ptr<Held> held) {
  return {held.release(), [](void* pointer) noexcept { delete static_cast<Held*>(pointer); }};
}

Doubles array_of(std::vector<double> values) {
  auto held = std::make_unique<std::vector<double>>(std::move(values));
  const std::span<double> all = *held;
  return Doubles(all.data(), {all.size()}, owner_of(std::move(held)));
}

void bind_messages(nb::module_& module) {
  struct Queue {
    std::mutex mutex;
    std::vector<std::pair<LogLevel, std::string>> messages;
  };
  static auto* const queue = new Queue;  // a thread may still log while the process ends
  set_log_sink([](LogLevel level, const std::string& message) {
    const std::lock_guard lock(queue->mutex);
    queue->messages.emplace_back(level, message);
  });
  module.def("take_messages", [] {
    std::unique_lock lock(queue->mutex);
    const auto messages = std::exchange(queue->messages, {});
    lock.unlock();
    nb::list taken;
    for (const auto& [level, text] : messages)
      taken.append(nb::make_tuple(level == LogLevel::warning, bytes_of(text)));
    return taken;
  });

  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    const auto raise = [](bool is_bad_input, const char* message) {
      const nb::object error =
          nb::module_::import_("tessera._errors").attr("error_of")(is_bad_input, bytes_of(message));
      PyErr_SetObject(error.type().ptr(), error.ptr());
    };
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise(error.kind() == Error::Kind::bad_input, error.what());
    } catch (const std::filesystem::filesystem_error& error) {
      raise(false, error.what());
    }
  });
}

Catalog catalog_of(const path& bin, const std::vector<path>& plugins, const std::string& wanted) {
  use_modules_of({bin});
  Catalog catalog = discover_plugins(plugins, {bin}, wanted);
  catalog.report_problems();
  return catalog;
}

void bind_models(nb::module_& module) {
  module.def("names_a_file", names_a_file);
  module.def("run_keys", [] {
    std::vector<std::string> keys;
    const RunSpec spec;
    RunSpec::for_each_member(spec, [&](const char* key, auto&&...) { keys.emplace_back(key); });
    return keys;
  });
  module.def("input_options", [] {
    std::vector<std::string> keys;
    for (const InputOption& option : input_options) keys.emplace_back(option.key);
    return keys;
  });
  nb::class_<RunSpec>(module, "Spec")
      .def_static("parse", [](const std::string& text,
                              const path& file) { return parse_run_file(text, file); })
      .def_static("read", read_run_file, Unlocked())
      .def("format", [](const RunSpec& spec, const LoadedModel& model) {
        return format_run_file(spec, model.descriptor());
      });
  nb::class_<Checkpoint>(module, "Checkpoint")
      .def(nb::init<path>(), Unlocked())
      .def("spec", &Checkpoint::spec, nb::rv_policy::copy);

  module.def(
      "list_models",
      [](const path& bin, const std::vector<path>& plugins) {
        std::vector<std::pair<std::string, std::string>> models;
        for (const CatalogEntry& entry : catalog_of(bin, plugins, {}).models)
          models.emplace_back(entry.model.name, entry.model.summary);
        return models;
      },
      Unlocked());
  nb::class_<LoadedModel>(module, "Model")
      .def_static(
          "load",
          [](const RunSpec& spec, const path& bin, const std::vector<path>& plugins) {
            const std::string wanted = spec.source.empty() ? spec.model : spec.source.file;
            return load_model(catalog_of(bin, plugins, wanted), spec, {bin});
          },
          Unlocked())
      .def("plugin", &LoadedModel::file)
      .def("describe", [](const LoadedModel& model) { return to_text(model.descriptor()); })
      .def("slider", [](const LoadedModel& model, size_t parameter, int notches) {
        std::vector<double> values;
        const auto scale = ui::slider_scale(model.descriptor().parameters.at(parameter));
        for (int notch = 0; scale && notch <= notches; ++notch)
          values.push_back(scale->value_at(static_cast<double>(notch) / notches));
        return values;
      });
}

void bind_jobs(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def(nb::init<const std::string&, uint32_t, unsigned, std::optional<uint64_t>>(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg().none())
      .def("interrupt", [](Job& job, bool wanted) { job.interrupt = wanted; })
      .def("progress", [](const Job& job) { return std::pair(job.done.load(), job.total.load()); });
  module.def("run_into", run_into, Unlocked(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none());
  module.def("sweep_into", sweep_into, Unlocked());
}

// A method of Session from a function of its run, which is called without the GIL.
template <typename... Arguments>
auto on_run(auto function) {
  return [function](Session& session, Arguments... arguments) {
    const nb::gil_scoped_release unlocked;
    return session.use([&](Run& run, Series&) { return function(run, arguments...); });
  };
}

/// As on_run, for a change of the state. It may mend a divergence, and a row shows its effect.
template <class... Arguments>
auto as_change(auto function) {
  return [function](Session& session, Arguments... arguments) {
    const nb::gil_scoped_release unlocked;
    session.use([&](Run& run, Series& series) {
      function(run, arguments...);
      if (run.loop().divergence()) run.loop().forgive();
      const size_t width = 1 + run.simulation().info().scalar_observables().size();
      if (series.ends_at(run.steps_done(), width))
        series.take_row(run.steps_done(), run.observe(false).scalars);
    });
  };
}

std::string describe_run(Run& run) {
  Json json = run.simulation().instance().refresh_info();
  const std::vector<Parameter>& parameters = run.simulation().model().parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Value& value = run.simulation().info().values[index];
    json["values"][index] = value.is_set() ? Json(format_value(parameters[index], value)) : Json();
  }
  json["backend"] = to_string(run.simulation().backend());
  json["last_step"] = run.last_step();
  json["shown"] = run.simulation().info().shown_field();
  return to_text(json);
}

std::vector<std::string> node_ids(Run& run) {
  std::vector<std::string> ids;
  const Graph* graph = run.simulation().instance().provenance().graph.get();
  if (graph == nullptr || graph->node_count() != run.simulation().info().cell_count()) return ids;
  for (uint64_t node = 0; node < graph->node_count(); ++node) ids.emplace_back(graph->id(node));
  return ids;
}

using Pixels = nb::ndarray<nb::c_contig, nb::device::cpu>;

void read_field(Run& run, size_t field, const Pixels& array) {
  const InstanceInfo& info = run.simulation().info();
  const size_t element = element_bytes(info.fields.at(field).element);
  if (array.nbytes() != info.cell_count() * element) throw failure("the array has another size");
  auto* pixels = static_cast<std::byte*>(array.data());
  for (const View& strip : strips_of(info, field)) {
    run.simulation().render(strip, pixels);
    pixels += strip.pixel_count() * element;
  }
}

// `like` is an empty array of the field's type.
auto device_array(Session& session, size_t field, const Pixels& like) {
  std::vector<size_t> shape;
  int device = 0;
  DeviceField copy = on_run<>([&](Run& run) {
    shape = run.simulation().info().shape;
    device = static_cast<int>(run.simulation().instance().setup().device);
    return copy_to_device(run.simulation(), field);
  })(session);
  std::byte* const values = copy.values->data();
  return std::pair(nb::ndarray<nb::array_api>(values, shape.size(), shape.data(),
                                              owner_of(std::move(copy.values)), nullptr,
                                              like.dtype(), nb::device::cuda::value, device),
                   copy.was_uploaded);
}

nb::tuple draw_field(Session& session, size_t field, const std::string& slice_text,
                     const std::string& palette, std::optional<std::pair<double, double>> range,
                     uint64_t longest_side) {
  const Picture picture = on_run<>([&](Run& run) {
    Simulation& simulation = run.simulation();
    const Slice slice = Slice::parse(slice_text, simulation.info());
    FieldStyle style = style_of(simulation.info(), field);
    if (!palette.empty()) style.palette = palette;
    if (range) style.range = ColorRange{range->first, range->second};
    return picture_of(simulation, whole_view(simulation, field, run.steps_done(), slice), style,
                      longest_side, slice);
  })(session);
  return nb::make_tuple(picture.height, picture.width,
                        nb::bytes(picture.rgb.data(), picture.rgb.size()));
}

void bind_pictures(nb::module_& module) {
  module.def("palettes", [] {
    std::vector<std::string> names;
    for (const Palette& palette : palettes()) names.emplace_back(palette.name);
    return names;
  });
  module.def("encode_png", [](const nb::ndarray<const uint8_t, nb::shape<-1, -1, 3>, nb::c_contig,
                                                nb::device::cpu>& rgb) {
    return bytes_of(without_gil([&] {
      return encode_png({rgb.shape(1), rgb.shape(0), {rgb.data(), rgb.data() + rgb.size()}});
    }));
  });
}

void bind_sessions(nb::module_& module) {
  using Values = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
  nb::class_<Session>(module, "Session")
      .def(nb::init<const LoadedModel&, const RunSpec&, Job&>(), nb::keep_alive<1, 4>(), Unlocked())
      .def(nb::init<const LoadedModel&, const Checkpoint&, Job&, bool>(), nb::keep_alive<1, 4>(),
           Unlocked())
      .def("steps_done", &Session::steps_done, Unlocked())
      .def("advance", &Session::advance, Unlocked())
      .def("finished", on_run<>([](Run& run) { return run.finished(); }))
      .def("warn_if_cut_off", on_run<>([](Run& run) { run.warn_if_cut_off(); }))
      .def("hash", on_run<>([](Run& run) { return format_hash(run.simulation().hash()); }))
      .def("describe", on_run<>(describe_run))
      .def("node_ids", on_run<>(node_ids))
      .def("field_named",
           on_run<const std::string&>([](Run& run, auto& name) { return run.field_named(name); }))
      .def("read", on_run<size_t, const Pixels&>(read_field))
      .def("device_array", device_array)
      .def("write",
           as_change<const std::string&, const Values&>([](Run& run, auto& name, auto& all) {
             run.write(name, {all.data(), all.data() + all.size()});
           }))
      .def("change", as_change<const RunSpec&>(
                         [](Run& run, const RunSpec& spec) { run.change(spec.changes.at(0)); }))
      .def("observe", on_run<>([](Run& run) {
             Observation observation = run.observe();
             return std::pair(std::move(observation.scalars), std::move(observation.arrays));
           }))
      .def("averages", on_run<>([](Run& run) {
             std::vector<std::vector<double>> rows;
             if (run.average() == nullptr) return rows;
             for (const Moments& each : run.average()->moments())
               rows.push_back({each.mean(), each.variance(), static_cast<double>(each.count)});
             return rows;
           }))
      .def("draw", draw_field, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      // Takes a row now, and from now on at multiples of `every`. Gives where that row begins.
      .def(
          "take_rows",
          [](Session& session, std::optional<uint64_t> every) {
            return session.use([&](Run& run, Series& series) {
              series.every = every;
              const std::vector<double> scalars = run.observe(false).scalars;
              series.take_row(run.steps_done(), scalars);
              return series.rows.size() - 1 - scalars.size();
            });
          },
          Unlocked(), nb::arg().none())
      .def("rows",
           [](Session& session, size_t first) {
             return array_of(without_gil([&] { return session.rows_from(first); }));
           })
      .def(
          "save",
          [](Session& session, const path& folder, bool overwrite) {
            session.use([&](Run& run, Series& taken) { run.save(folder, overwrite, taken.rows); });
          },
          Unlocked())
      .def(
          "save_checkpoint",
          [](Session& session, const path& file) {
            session.use([&](Run& run, Series& taken) { run.save_checkpoint(file, taken.rows); });
          },
          Unlocked());
}

}  // namespace
}  // namespace tessera::python

NB_MODULE(_core, module) {
  using namespace tessera::python;
  nb::set_leak_warnings(false);
  module.attr("version") = TESSERA_VERSION;
  bind_messages(module);
  bind_models(module);
  bind_jobs(module);
  bind_pictures(module);
  bind_sessions(module);
}
