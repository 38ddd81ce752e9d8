#include "host/worker/protocol/protocol.hpp"

#include <nlohmann/json.hpp>

#include "host/catalog/model/json.hpp"

// Messages travel as CBOR, which keeps NaN and any bytes in a path.

template <typename Held>
struct nlohmann::adl_serializer<std::optional<Held>> {
  static void to_json(ordered_json& json, const std::optional<Held>& value) {
    json = value ? ordered_json(*value) : ordered_json();
  }
  static void from_json(const ordered_json& json, std::optional<Held>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<Held>());
  }
};

#define TESSERA_ON_THE_WIRE(Type, ...)                                              \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {                \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))        \
  }                                                                                 \
  void from_json(const Json& nlohmann_json_j, decltype(Type{}) & nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))      \
  }

namespace tessera::host {

void to_json(Json& json, const InputFile& input) {
  json = {{"field", input.field}, {"file", input.file}};
  for (const InputOption& option : input_options) json[option.key] = input.*option.member;
}

void from_json(const Json& json, InputFile& input) {
  json.at("field").get_to(input.field);
  json.at("file").get_to(input.file);
  for (const InputOption& option : input_options) json.at(option.key).get_to(input.*option.member);
}

TESSERA_ON_THE_WIRE(Stroke, field, x, y, to_x, to_y, radius, value, category, z, to_z)
TESSERA_ON_THE_WIRE(Change, step, set, paint, source, after_triggers)
TESSERA_ON_THE_WIRE(Trigger, when, delay, repeat, change)
TESSERA_ON_THE_WIRE(TriggerLog, fired, rearmed)

TESSERA_ON_THE_WIRE(Scenario, name, weight, set, inputs, source)
TESSERA_ON_THE_WIRE(SweepAxis, name, text, values, source, folder)
TESSERA_ON_THE_WIRE(SweepFigure, plot, kind)
TESSERA_ON_THE_WIRE(SweepSpec, replicas, vary, mean_fields, figure, scenario_file, scenarios,
                    quantiles, keep_series, pool)

template <typename Whole>
concept ListsItsMembers = std::same_as<Whole, RunSpec> || std::same_as<Whole, RunRecord>;

template <ListsItsMembers Whole>
void to_json(Json& json, const Whole& whole) {
  Whole::for_each_member(whole, [&](const char* /*key*/, const auto& member, auto...) {
    json.push_back(Json(member));
  });
}

template <ListsItsMembers Whole>
void from_json(const Json& json, Whole& whole) {
  size_t index = 0;
  Whole::for_each_member(
      whole, [&](const char* /*key*/, auto& member, auto...) { json.at(index++).get_to(member); });
}

TESSERA_ON_THE_WIRE(View, field, x, y, width, height, pixels_x, pixels_y, mode, z, depth, pixels_z)
TESSERA_ON_THE_WIRE(Slice, axis, index)
TESSERA_ON_THE_WIRE(Picture, width, height)
TESSERA_ON_THE_WIRE(ColorRange, minimum, maximum)
TESSERA_ON_THE_WIRE(Snapshot, step, changes, bytes, is_origin, triggers)
TESSERA_ON_THE_WIRE(WorkerOptions, backend, device, threads, memory_limit, snapshot_budget)
TESSERA_ON_THE_WIRE(WindowLaunch, spec, result_folder, plugin_folders, worker, paused, speed, width,
                    height, scale, has_only_a_name)

namespace request {
TESSERA_ON_THE_WIRE(Open, plugin, spec, options, step, result_folder, former, takes_over)
TESSERA_ON_THE_WIRE(Pace, running, speed)
TESSERA_ON_THE_WIRE(Seek, step, backwards)
TESSERA_ON_THE_WIRE(Cell, x, y)
TESSERA_ON_THE_WIRE(Probe, cell, slice)
TESSERA_ON_THE_WIRE(Look, view, slice, overlays, vector, pinned)
TESSERA_ON_THE_WIRE(Consider, values, inputs, with_preview)
TESSERA_ON_THE_WIRE(Sweep, plugin, spec, options, folder)
TESSERA_ON_THE_WIRE(Edit, change)
TESSERA_ON_THE_WIRE(SwitchBackend, backend)
TESSERA_ON_THE_WIRE(Save, kind, file, region, palette, range, slice)
}  // namespace request

namespace event {
TESSERA_ON_THE_WIRE(Network, offsets, targets, places, ids)
TESSERA_ON_THE_WIRE(Opened, info, network, backdrop_width, backdrop_height)
TESSERA_ON_THE_WIRE(Refused, what, message, parameter)
TESSERA_ON_THE_WIRE(Failed, message)
TESSERA_ON_THE_WIRE(Reading, cell, values, node)
TESSERA_ON_THE_WIRE(Status, handled, idle, step, target, filming, finished, backend, rate, values,
                    scalars, arrays, hash, reading, kernels)
TESSERA_ON_THE_WIRE(Rows, steps, scalars)
TESSERA_ON_THE_WIRE(Vectors, columns, rows, across, down)
TESSERA_ON_THE_WIRE(Frame, step, view, look, scalars, arrays, pinned, line, vectors)
TESSERA_ON_THE_WIRE(Scene::Arrow, name, x, y, unit)
TESSERA_ON_THE_WIRE(Scene::Code, field, first, last, name, color)
TESSERA_ON_THE_WIRE(Scene, cell_width, unit, arrows, codes)
TESSERA_ON_THE_WIRE(Considered, unused, preview, remark)
TESSERA_ON_THE_WIRE(SweptRun, run, steps, hash, error, names, values)
TESSERA_ON_THE_WIRE(Edited, change)
TESSERA_ON_THE_WIRE(Forgot, step)
TESSERA_ON_THE_WIRE(Saved, file)
TESSERA_ON_THE_WIRE(Logged, level, message)
}  // namespace event

namespace {

// What travels beside the encoded part is moved between the message and the packet.
void take_cargo(auto& /*message*/, Packet& /*packet*/) {}
void take_cargo(Snapshot& snapshot, Packet& packet) { packet.file = std::move(snapshot.file); }
void take_cargo(event::Frame& frame, Packet& packet) { packet.pixels = std::move(frame.values); }
void take_cargo(event::Considered& answer, Packet& packet) {
  packet.pixels = std::move(answer.preview.rgb);
}
void take_cargo(event::Opened& opened, Packet& packet) {
  if (opened.info.backdrop) packet.pixels = opened.info.backdrop->pixels;
}

void give_cargo(auto& /*message*/, Packet& /*packet*/) {}
void give_cargo(Snapshot& snapshot, Packet& packet) {
  if (!packet.file) throw failure("a snapshot came without its file");
  snapshot.file = std::move(packet.file);
}
void give_cargo(event::Frame& frame, Packet& packet) { frame.values = std::move(packet.pixels); }
void give_cargo(event::Considered& answer, Packet& packet) {
  answer.preview.rgb = std::move(packet.pixels);
}
void give_cargo(event::Opened& opened, Packet& packet) {
  if (packet.pixels.empty()) return;
  opened.info.backdrop = std::make_shared<Backdrop>(
      Backdrop{opened.backdrop_width, opened.backdrop_height, std::move(packet.pixels)});
}

template <typename Variant>
Packet encode_variant(Variant& variant) {
  Packet packet;
  Json json = Json::array({variant.index(), nullptr});
  std::visit(
      [&]<typename Message>(Message& message) {
        if constexpr (!std::is_empty_v<Message>) json[1] = message;
        take_cargo(message, packet);
      },
      variant);
  packet.body = Json::to_cbor(json);
  return packet;
}

template <typename Variant, size_t index = 0>
Variant decode_variant(const Json& json, Packet& packet) {
  if constexpr (index == std::variant_size_v<Variant>) {
    throw failure("unknown kind of message");
  } else {
    if (json.at(0).get<size_t>() != index) return decode_variant<Variant, index + 1>(json, packet);
    std::variant_alternative_t<index, Variant> message;
    if constexpr (!std::is_empty_v<decltype(message)>) json.at(1).get_to(message);
    give_cargo(message, packet);
    return message;
  }
}

}  // namespace

InstanceInfo with_overlays(InstanceInfo info, const std::vector<size_t>& overlays) {
  for (Field& field : info.fields) field.flags &= ~uint64_t{TESSERA_FIELD_OVERLAY};
  for (const size_t index : overlays) info.fields.at(index).flags |= TESSERA_FIELD_OVERLAY;
  return info;
}

Packet encode(Request message) { return encode_variant(message); }

Packet encode(Event message) { return encode_variant(message); }

Request decode_request(Packet packet) {
  return decode_variant<Request>(Json::from_cbor(packet.body), packet);
}

Event decode_event(Packet packet) {
  return decode_variant<Event>(Json::from_cbor(packet.body), packet);
}

std::vector<uint8_t> encode_launch(const WindowLaunch& launch) {
  return Json::to_cbor(Json(launch));
}

WindowLaunch decode_launch(const std::vector<uint8_t>& bytes) {
  return Json::from_cbor(bytes).get<WindowLaunch>();
}

}  // namespace tessera::host
