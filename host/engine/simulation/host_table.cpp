#include "host/engine/simulation/host_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "host/base/error.hpp"
#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/setting_tables.hpp"
#include "host/formats/text/unicode.hpp"
#include "host/formats/text/words.hpp"
#include "tessera/ext/map.h"

namespace tessera::host {
namespace {

HostTable& table_at(void* context) { return *static_cast<HostTable*>(context); }

int32_t place_on_map(void* context, tessera_map_place* place) {
  const std::optional<Georeference>& map = table_at(context).provenance().georeference;
  if (!map) return 0;
  *place = {sizeof *place, 0, map->left, map->top, map->cell_width, map->cell_height};
  return 1;
}

const void* host_extension(void* /*context*/, const char* name, uint32_t revision) {
  static constexpr tessera_ext_map map{sizeof map, 0, place_on_map};
  const bool is_map = name != nullptr && std::string_view(name) == TESSERA_EXT_MAP;
  return is_map && revision == TESSERA_EXT_MAP_REVISION ? &map : nullptr;
}

Error not_an_input(const std::string& model, const std::vector<Field>& fields,
                   const std::string& name) {
  std::vector<Field> inputs = fields;
  std::erase_if(inputs, [](const Field& field) { return !field.has(TESSERA_FIELD_INPUT); });
  if (index_of(inputs, name)) {
    return bad_input(
        fmt::format("{} does not read the input '{}' with these settings", model, name));
  }
  return bad_input(fmt::format("{} has no input field {}; {}", model, excerpt(name),
                               suggest(name, names_of(inputs))));
}

// Of the file that goes by this name, if that is no field's.
std::optional<InputKind> kind_of_file(const ModelDescriptor& model, const InputFile& input) {
  if (index_of(model.fields, input.field)) return std::nullopt;
  const auto index = index_of(model.parameters, input.field);
  if (!index || !model.parameters[*index].is_file()) {
    const bool is_table = input.field == changes_input || input.field == scenarios_input;
    return is_table && input.file.empty() ? std::optional(table_input) : std::nullopt;
  }
  const ParameterType type = model.parameters[*index].type;
  return type == ParameterType::graph   ? graph_input
         : type == ParameterType::image ? image_input
                                        : table_input;
}

// Such as "--band fuel=4"; empty if all that are given are for that kind of file.
std::string first_flag(const InputFile& input, unsigned unless_for = 0) {
  for (const InputOption& option : input_options) {
    if (!(input.*option.member).empty() && (option.kinds & unless_for) == 0)
      return input.flag(option.key, input.*option.member);
  }
  return "";
}

void check_input(const ModelDescriptor& model, const InputFile& input) {
  const std::optional<InputKind> kind = kind_of_file(model, input);
  if (kind && !input.file.empty()) {
    throw bad_input(
        fmt::format("'{0}' is a parameter, not a field; use --set {0}=FILE", input.field));
  }
  if (const std::string flag = first_flag(input, kind.value_or(field_input)); !flag.empty()) {
    std::vector<std::string> keys;
    for (const InputOption& option : input_options) {
      if ((option.kinds & kind.value_or(field_input)) != 0) keys.emplace_back(option.key);
    }
    const bool is_known = kind || !input.file.empty() || index_of(model.fields, input.field);
    throw bad_input(
        is_known ? fmt::format("{} does not apply: '{}' takes {}", flag, input.field, join(keys))
                 : fmt::format("{}: {} reads no file called {}", flag, model.name,
                               excerpt(input.field)));
  }
  check_input_options(input);
  // A field that the model does not list may still come with other parameters.
  const auto field = index_of(model.fields, input.field);
  if (field && !model.fields[*field].has(TESSERA_FIELD_INPUT))
    throw not_an_input(model.name, model.fields, input.field);
}

}  // namespace

Setup make_setup(const ModelDescriptor& model, const RunSpec& spec) {
  for (const InputFile& input : spec.inputs) check_input(model, input);
  return {resolve_values(model, spec.preset, spec.parameters), spec.inputs, spec.seed,
          spec.replica};
}

void compose_typed_ids(const ModelDescriptor& model, Values& values) {
  if (std::ranges::count(model.parameters, ParameterType::graph, &Parameter::type) == 0) return;
  for (size_t index = 0; index < values.size(); ++index) {
    std::string& text = values[index].text;
    if (model.parameters[index].type == ParameterType::text) text = composed(text);
  }
}

tessera_status status_of(const std::function<void()>& body, tessera_error* error,
                         std::exception_ptr& thrown) noexcept {
  const auto report = [&](tessera_status status, const char* message) {
    if (!thrown) thrown = std::current_exception();
    if (error != nullptr) std::snprintf(error->message, sizeof error->message, "%s", message);
    return status;
  };
  try {
    body();
    return TESSERA_OK;
  } catch (const Error& cause) {
    return report(cause.kind() == Error::Kind::bad_input ? TESSERA_INVALID : TESSERA_FAILED,
                  cause.what());
  } catch (const std::bad_alloc&) {
    return report(TESSERA_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& cause) {
    return report(TESSERA_FAILED, cause.what());
  }
}

HostTable::HostTable(const ModelDescriptor& model, const Setup& setup, Offer offer)
    : model_(model),
      setup_(setup),
      abi_{sizeof(tessera_host), setup.threads->size(), this},
      fields_(model, setup, offer) {
  abi_.log = [](void* context, uint32_t level, const char* message) {
    table_at(context).tell(level == TESSERA_LOG_WARNING ? LogLevel::warning : LogLevel::note,
                           message != nullptr ? message : "");
  };
  abi_.parallel_for = [](void* context, uint64_t count, tessera_task task, void* data) {
    table_at(context).setup_.threads->for_each(count, [=](uint64_t index) { task(data, index); });
  };
  abi_.cancelled = [](void* context) -> int32_t {
    const HostTable& table = table_at(context);
    return table.setup_.cancel != nullptr && *table.setup_.cancel && table.shields_ == 0;
  };
  abi_.free_memory = [](void* /*context*/) { return free_memory(); };
  abi_.extension = host_extension;
  serve_inputs();
}

template <typename Abi, typename Read>
tessera_status HostTable::serve(void* context, const char* name, const Abi** result,
                                tessera_error* error, Read read) {
  HostTable& table = table_at(context);
  *result = nullptr;
  return status_of([&] { *result = std::invoke(read, table, name != nullptr ? name : ""); }, error,
                   table.input_error_);
}

void HostTable::serve_inputs() {
  abi_.raster = [](void* context, const char* name, auto result, tessera_error* error) {
    return serve(context, name, result, error, &HostTable::raster);
  };
  abi_.image = [](void* context, const char* name, auto result, tessera_error* error) {
    return serve(context, name, result, error, &HostTable::image);
  };
  abi_.table = [](void* context, const char* name, auto result, tessera_error* error) {
    return serve(context, name, result, error, &HostTable::table);
  };
  abi_.graph = [](void* context, const char* name, uint32_t flags, const tessera_graph** result,
                  tessera_error* error) {
    return serve(context, name, result, error, [flags](HostTable& table, const char* parameter) {
      return table.graph(parameter, flags);
    });
  };
}

void HostTable::tell(LogLevel level, const std::string& message) const {
  if (setup_.log) return setup_.log(level, message);
  log(level, model_.name + ": " + message);
}

InputFile HostTable::file_of(const std::string& parameter, ParameterType type) {
  const auto index = index_of(model_.parameters, parameter);
  if (!index || model_.parameters[*index].type != type) {
    throw failure(fmt::format("{} asks for the {} {}, but has no such parameter", model_.name,
                              to_string(type), excerpt(parameter)));
  }
  parameters_read_.insert(parameter);
  return with_options(setup_.inputs, parameter, setup_.values.at(*index).text);
}

const tessera_raster* HostTable::raster(const std::string& field) {
  const tessera_raster* const raster = fields_.raster(field);
  provenance_.georeference = fields_.georeference();
  return raster;
}

const tessera_image* HostTable::image(const std::string& parameter) {
  const InputFile input = file_of(parameter, ParameterType::image);
  return input.file.empty() ? nullptr : &images_.emplace_back(setup_.cache->image(input)->abi());
}

const tessera_graph* HostTable::graph(const std::string& parameter, uint32_t flags) {
  InputFile input = file_of(parameter, ParameterType::graph);
  if (input.file.empty()) return nullptr;
  auto graph = setup_.cache->graph(input, flags);
  if (!graph->other_naming.empty() && fields_.may_fit()) {
    input.columns = graph->other_naming;
    graph = setup_.cache->graph(input, flags);
  }
  if (!provenance_.graph) provenance_.graph = graph;
  return &graphs_.emplace_back(graph->abi());
}

const tessera_table* HostTable::table(const std::string& parameter) {
  const InputFile input = file_of(parameter, ParameterType::table);
  if (input.file.empty()) return nullptr;
  const Graph* const network = provenance_.graph.get();
  const auto has_hash = [&](uint64_t offset) { return network->id_text[offset] == '#'; };
  const bool hashes = network != nullptr && std::ranges::any_of(network->id_offsets, has_hash);
  return &tables_.emplace_back(*setup_.cache->table(input, hashes)).abi();
}

void HostTable::rethrow_input_error() const {
  if (input_error_) std::rethrow_exception(input_error_);
}

void HostTable::check_all_read(const InstanceInfo& info) const {
  for (const InputFile& input : setup_.inputs) {
    if (fields_.was_read(input.field)) continue;
    if (!input.file.empty()) throw not_an_input(model_.name, info.fields, input.field);
    if (!kind_of_file(model_, input))
      throw bad_input(fmt::format("{} needs --input {}=FILE", first_flag(input), input.field));
    const auto index = index_of(model_.parameters, input.field);
    if (index && setup_.values[*index].text.empty()) {
      setup_.cache->tell_once(
          LogLevel::warning,
          fmt::format("{} has no effect without --set {}=FILE", first_flag(input), input.field));
    }
  }
  fields_.check_dimensions(info);
  fields_.tell(info);
  for (size_t index = 0; index < model_.parameters.size(); ++index) {
    const Parameter& parameter = model_.parameters[index];
    if (parameter.is_file() && !setup_.values[index].text.empty() &&
        !parameters_read_.contains(parameter.name)) {
      tell(LogLevel::warning, fmt::format("'{}' is not read with these settings", parameter.name));
    }
  }
}

}  // namespace tessera::host
