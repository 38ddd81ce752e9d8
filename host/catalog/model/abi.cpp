#include "host/catalog/model/abi.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t most_list_entries = uint64_t{1} << 16;
constexpr uint64_t most_array_entries = uint64_t{1} << 26;
constexpr uint64_t longest_side = uint64_t{1} << 40;
constexpr uint64_t most_cells = uint64_t{1} << 60;
constexpr uint64_t known_parameter_flags = 2 * TESSERA_PARAMETER_NAMES_NUMBERS - 1;
constexpr uint64_t known_field_flags = 2 * TESSERA_FIELD_NAMES_CATEGORIES - 1;

void insist(bool holds, const std::string& owner, std::string_view otherwise) {
  if (!holds) throw failure(fmt::format("{} {}", owner, otherwise));
}

// A struct's size in ABI 1.0. A member added later is read under TESSERA_HAS.
template <typename Struct>
constexpr size_t first_size = sizeof(Struct);
template <>
constexpr size_t first_size<tessera_model> = offsetof(tessera_model, about);
template <>
constexpr size_t first_size<tessera_field> = offsetof(tessera_field, vector);
template <>
constexpr size_t first_size<tessera_instance_info> = offsetof(tessera_instance_info, lattice);

template <typename Struct>
const Struct& whole_struct(const Struct* pointer, const std::string& owner) {
  insist(pointer != nullptr, owner, "is NULL");
  insist(pointer->struct_size >= first_size<Struct>, owner,
         fmt::format("has struct_size {}, where {} is needed", pointer->struct_size,
                     first_size<Struct>));
  return *pointer;
}

// Names are typed before an equals sign, and become the names of files and datasets.
std::string read_name(const char* name, const std::string& owner) {
  std::string text = text_or_empty(name);
  insist(!text.empty(), owner, "has no name");
  const bool plain = std::none_of(text.begin(), text.end(), [](unsigned char letter) {
    return letter < ' ' || letter == '/' || letter == '=';
  });
  insist(plain && text.size() <= 128 && trim(text) == text && text[0] != '.' && text[0] != '-',
         owner,
         fmt::format("is called {}; a name has at most 128 bytes, no '/' or '=', and no '.' or '-' "
                     "at its start",
                     excerpt(text)));
  return text;
}

template <typename Struct, typename Read>
auto read_list(const Struct* const* list, uint64_t count, const std::string& kind, Read read) {
  insist(count <= most_list_entries, kind, fmt::format("count is {}, which is too many", count));
  insist(count == 0 || list != nullptr, kind,
         fmt::format("count is {}, but the list is NULL", count));
  std::vector<decltype(read(**list, kind))> items;
  for (uint64_t index = 0; index < count; ++index) {
    const std::string owner = fmt::format("{} {}", kind, index);
    items.push_back(read(whole_struct(list[index], owner), owner));
  }
  return items;
}

template <typename Struct, typename Read>
auto read_named_list(const Struct* const* list, uint64_t count, const std::string& kind,
                     Read read) {
  auto items = read_list(list, count, kind, read);
  std::vector<std::string> names = names_of(items);
  std::sort(names.begin(), names.end());
  const auto twice = std::adjacent_find(names.begin(), names.end());
  if (twice != names.end()) throw failure(fmt::format("two {}s are called '{}'", kind, *twice));
  return items;
}

Value read_value(const tessera_value& abi, const Parameter& parameter, Origin origin) {
  Value value{origin};
  if (origin == Origin::unset) return value;
  if (parameter.type == ParameterType::real) {
    value.real = abi.real;
  } else if (parameter.type == ParameterType::text || parameter.is_file()) {
    value.text = text_or_empty(abi.text);
  } else {
    value.integer = abi.integer;
  }
  try {
    check_value(parameter, value);
  } catch (const Error& error) {
    throw failure(fmt::format("its own value {}", error.what()));
  }
  return value;
}

Parameter read_parameter(const tessera_parameter& abi, const std::string& place) {
  Parameter parameter{read_name(abi.name, place), static_cast<ParameterType>(abi.type),
                      text_or_empty(abi.help), text_or_empty(abi.unit), text_or_empty(abi.group)};
  const std::string owner = fmt::format("parameter '{}'", parameter.name);
  insist(abi.type >= TESSERA_PARAMETER_BOOL && abi.type <= TESSERA_PARAMETER_TABLE, owner,
         fmt::format("has the unknown type {}", abi.type));
  parameter.flags = abi.flags & known_parameter_flags;
  if (parameter.is_number()) {
    insist(abi.minimum <= abi.maximum, owner, "has a minimum above its maximum");
    parameter.minimum = abi.minimum;
    parameter.maximum = abi.maximum;
  }
  if (parameter.type == ParameterType::choice) {
    insist(abi.choices != nullptr && abi.choice_count > 0 && abi.choice_count <= most_list_entries,
           owner, "is a choice without a list of choices");
    for (uint64_t index = 0; index < abi.choice_count; ++index) {
      parameter.choices.push_back(text_or_empty(abi.choices[index]));
      insist(!parameter.choices.back().empty(), owner, "has a choice without a name");
    }
  }
  if (abi.default_value != nullptr) {
    parameter.default_value = read_value(whole_struct(abi.default_value, "the default of " + owner),
                                         parameter, Origin::by_default);
  }
  return parameter;
}

Preset read_preset(const tessera_preset& abi, const std::string& place) {
  const std::string name = read_name(abi.name, place);
  return {name, text_or_empty(abi.help),
          read_settings(abi.settings, abi.setting_count, fmt::format("preset '{}'", name))};
}

Category read_category(const tessera_category& abi, const std::string& /*place*/) {
  return {text_or_empty(abi.name), abi.color & 0xffffffU, std::min(abi.backdrop_opacity, 255U)};
}

Field read_field(const tessera_field& abi, const std::string& place) {
  Field field{read_name(abi.name, place),
              abi.element,
              text_or_empty(abi.help),
              text_or_empty(abi.unit),
              text_or_empty(abi.palette),
              abi.minimum,
              abi.maximum};
  const std::string owner = fmt::format("field '{}'", field.name);
  insist(field.name != "step" && field.name != "observables", owner,
         "has a name that fields.h5 keeps for itself");
  insist(abi.element >= TESSERA_ELEMENT_U8 && abi.element <= TESSERA_ELEMENT_F64, owner,
         fmt::format("has the unknown element type {}", abi.element));
  insist(std::isfinite(abi.minimum) && std::isfinite(abi.maximum) && abi.minimum <= abi.maximum,
         owner, "has a colour range that is reversed or not finite");
  field.flags = abi.flags & known_field_flags;
  if (field.has(TESSERA_FIELD_HAS_MISSING)) field.missing = abi.missing;
  field.categories =
      read_list(abi.categories, abi.category_count, owner + ": category", read_category);
  if (TESSERA_HAS(tessera_field, &abi, axis) && abi.vector != nullptr) {
    field.vector = read_name(abi.vector, "the vector of " + owner);
    field.axis = abi.axis;
    insist(abi.axis <= 2, owner,
           fmt::format("has the axis {}; 0 is x, 1 is y and 2 is z", abi.axis));
  }
  return field;
}

Observable read_observable(const tessera_observable& abi, const std::string& place) {
  Observable observable{read_name(abi.name, place), text_or_empty(abi.help),
                        text_or_empty(abi.unit), abi.length};
  const std::string owner = fmt::format("observable '{}'", observable.name);
  insist(observable.name != "step", owner, "has a name that series.csv keeps for itself");
  insist(abi.length <= most_array_entries, owner, fmt::format("has {} entries", abi.length));
  observable.flags = abi.flags & (TESSERA_OBSERVABLE_INTEGER | TESSERA_OBSERVABLE_TIME);
  insist(!observable.is_time() || abi.length == 0, owner, "is the time, so it must be a scalar");
  if (abi.length > 0 && abi.bin_edges != nullptr) {
    observable.bin_edges.assign(abi.bin_edges, abi.bin_edges + abi.length + 1);
  }
  return observable;
}

template <typename Table, typename... Calls>
void note_extension(const tessera_model& abi, ModelDescriptor& model, Calls... calls) {
  const auto* table = find_extension<Table>(abi);
  if (table == nullptr) return;
  const std::string owner = fmt::format("the extension {}", ExtensionId<Table>::name);
  whole_struct(table, owner);
  insist(((table->*calls != nullptr) && ...), owner, "has a call that is NULL");
  model.extensions.emplace_back(ExtensionId<Table>::name);
}

void note_extensions(const tessera_model& abi, ModelDescriptor& model) {
  using Bands = tessera_ext_bands;
  note_extension<Bands>(abi, model, &Bands::layout, &Bands::allocate, &Bands::release,
                        &Bands::start, &Bands::advance, &Bands::measure, &Bands::merge,
                        &Bands::accept, &Bands::render, &Bands::write);
  note_extension<tessera_ext_batch>(abi, model, &tessera_ext_batch::step);
  note_extension<tessera_ext_benchmarks>(abi, model);
  note_extension<tessera_ext_device>(abi, model, &tessera_ext_device::render);
  note_extension<tessera_ext_live>(abi, model, &tessera_ext_live::set);
  using Resident = tessera_ext_resident;
  note_extension<Resident>(abi, model, &Resident::keep, &Resident::share_ghosts, &Resident::fetch,
                           &Resident::store);
  note_extension<tessera_ext_series>(abi, model, &tessera_ext_series::step);
  note_extension<tessera_ext_state>(abi, model, &tessera_ext_state::save, &tessera_ext_state::load);
  note_extension<tessera_ext_usage>(abi, model, &tessera_ext_usage::query);
  note_extension<tessera_ext_write>(abi, model, &tessera_ext_write::write);
}

// In any other place, and in ABI 1.0, it may be the depth of water or of a search.
bool has_depth(const tessera_model& abi, const std::vector<Parameter>& parameters) {
  const auto depth = index_of(parameters, "depth");
  return TESSERA_HAS(tessera_model, &abi, about) && depth > 0U &&
         parameters[*depth].type == ParameterType::integer &&
         parameters[*depth - 1].name == "height";
}

void read_model_body(const tessera_model& abi, ModelDescriptor& model) {
  for (const Backend backend : {Backend::cpu, Backend::cuda}) {
    if ((abi.backends & static_cast<uint32_t>(backend)) != 0) model.backends.push_back(backend);
  }
  insist(!model.backends.empty(), "it", "names no back end");
  insist(abi.init != nullptr && abi.destroy != nullptr && abi.info != nullptr &&
             abi.step != nullptr && abi.render != nullptr && abi.reduce != nullptr,
         "it", "lacks one of the calls init, destroy, info, step, render and reduce");
  model.default_steps = abi.default_steps;
  if (TESSERA_HAS(tessera_model, &abi, about)) model.about = text_or_empty(abi.about);
  model.parameters =
      read_named_list(abi.parameters, abi.parameter_count, "parameter", read_parameter);
  model.has_depth = has_depth(abi, model.parameters);
  model.presets = read_named_list(abi.presets, abi.preset_count, "preset", read_preset);
  model.fields = read_named_list(abi.fields, abi.field_count, "field", read_field);
  model.observables =
      read_named_list(abi.observables, abi.observable_count, "observable", read_observable);
  for (const Preset& preset : model.presets) (void)resolve_values(model, preset.name, {});
  note_extensions(abi, model);
}

Values read_resolved(const tessera_value* const* list, const ModelDescriptor& model) {
  size_t index = 0;
  return read_list(list, model.parameters.size(), "value",
                   [&](const tessera_value& abi, const std::string& owner) {
                     insist(abi.origin <= TESSERA_VALUE_GIVEN, owner, "has an unknown origin");
                     return read_value(abi, model.parameters[index++], Origin{abi.origin});
                   });
}

bool is_plausible_size(uint64_t width, uint64_t height) {
  return width > 0 && height > 0 && width <= longest_side && height <= longest_side &&
         width <= most_cells / height;
}

std::shared_ptr<const Backdrop> read_backdrop(const tessera_backdrop* pointer) {
  if (pointer == nullptr) return nullptr;
  const tessera_backdrop& abi = whole_struct(pointer, "the backdrop");
  insist(abi.pixels != nullptr && is_plausible_size(abi.width, abi.height), "the backdrop",
         "has no pixels");
  return std::make_shared<Backdrop>(
      Backdrop{abi.width, abi.height, {abi.pixels, abi.pixels + 4 * abi.width * abi.height}});
}

Lattice read_lattice(const tessera_instance_info& abi) {
  if (!TESSERA_HAS(tessera_instance_info, &abi, lattice)) return Lattice::square;
  insist(abi.lattice <= TESSERA_LATTICE_LINE, "it",
         fmt::format("has the unknown lattice {}", abi.lattice));
  const Lattice lattice{abi.lattice};
  insist(
      lattice == Lattice::square || abi.rank == 2, "it",
      abi.rank == 1 ? "is a network, and so has no lattice" : "is a volume, whose cells are cubes");
  insist(lattice != Lattice::line || abi.picture_height == 1, "it",
         "is a line, so its height must be 1");
  return lattice;
}

std::string read_kernels(const tessera_instance_info& abi) {
  return TESSERA_HAS(tessera_instance_info, &abi, kernels) ? text_or_empty(abi.kernels) : "";
}

void check_roles(const InstanceInfo& info) {
  const auto times = std::ranges::count_if(info.observables, &Observable::is_time);
  insist(times <= 1, "it", "marks more than one observable as the time");
  insist(times == 0 || !index_of(info.fields, "time"), "field 'time'",
         "has a name that fields.h5 keeps for the physical time");
  for (auto field = info.fields.begin(); field != info.fields.end(); ++field) {
    const auto same_component = [&](const Field& other) {
      return !other.vector.empty() && other.vector == field->vector && other.axis == field->axis;
    };
    insist(std::none_of(info.fields.begin(), field, same_component), "it",
           fmt::format("has two {} components of '{}'", field->axis_name(), field->vector));
  }
}

InstanceInfo read_info_body(const tessera_instance_info& abi, const ModelDescriptor& model,
                            const Values& given) {
  insist(abi.rank >= 1 && abi.rank <= 3 && abi.shape != nullptr, "it",
         fmt::format("has rank {} or no shape; ranks 1 to 3 are supported", abi.rank));
  InstanceInfo info{{abi.shape, abi.shape + abi.rank}, abi.picture_width, abi.picture_height};
  const uint64_t width = info.shape.back();
  const uint64_t height = info.is_network() ? 1 : info.shape[abi.rank - 2];
  insist(is_plausible_size(width, height) && info.depth() > 0 &&
             info.depth() <= std::min(longest_side, most_cells / (width * height)),
         "its shape", "is empty or impossibly large");
  insist(is_plausible_size(abi.picture_width, abi.picture_height), "its picture",
         "is empty or impossibly large");
  insist(info.is_network() || (width == abi.picture_width && height == abi.picture_height),
         "its picture", "must have the lattice's own size");
  info.fields = read_named_list(abi.fields, abi.field_count, "field", read_field);
  insist(!info.fields.empty(), "it", "has no field");
  info.observables =
      read_named_list(abi.observables, abi.observable_count, "observable", read_observable);
  info.values = abi.values != nullptr ? read_resolved(abi.values, model) : given;
  if (!info.is_volume()) info.backdrop = read_backdrop(abi.backdrop);
  info.updates_per_step = abi.updates_per_step != 0 ? abi.updates_per_step : info.cell_count();
  info.memory_bytes = abi.memory_bytes;
  info.lattice = read_lattice(abi);
  info.kernels = read_kernels(abi);
  check_roles(info);
  return info;
}

}  // namespace

ModelDescriptor read_model(const tessera_model* model) {
  const tessera_model& abi = whole_struct(model, "a model");
  ModelDescriptor descriptor{read_name(abi.name, "a model"), text_or_empty(abi.summary),
                             text_or_empty(abi.version)};
  try {
    read_model_body(abi, descriptor);
  } catch (const Error& error) {
    throw failure(fmt::format("model '{}': {}", descriptor.name, error.what()));
  }
  return descriptor;
}

InstanceInfo read_info(const tessera_instance_info* info, const ModelDescriptor& model,
                       const Values& given) {
  try {
    return read_info_body(whole_struct(info, "its info"), model, given);
  } catch (const Error& error) {
    throw failure(fmt::format("{} describes its instance wrongly: {}", model.name, error.what()));
  }
}

void update_info(const tessera_instance_info* abi, const ModelDescriptor& model,
                 InstanceInfo& info) {
  info.memory_bytes = whole_struct(abi, model.name + "'s info").memory_bytes;
  info.kernels = read_kernels(*abi);
  if (abi->values != nullptr) info.values = read_resolved(abi->values, model);
}

std::vector<Setting> read_settings(const tessera_setting* const* settings, uint64_t count,
                                   const std::string& owner) {
  return read_list(settings, count, owner + ": setting",
                   [&](const tessera_setting& abi, const std::string& place) {
                     return Setting{read_name(abi.name, place), text_or_empty(abi.value), owner};
                   });
}

AbiValues::AbiValues(Values values) : values_(std::move(values)) {
  structs_.reserve(values_.size());
  for (const Value& value : values_) {
    structs_.push_back({sizeof(tessera_value), static_cast<uint32_t>(value.origin), value.integer,
                        value.real, value.text.c_str()});
    pointers_.push_back(&structs_.back());
  }
}

}  // namespace tessera::host
