#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "host/catalog/model/descriptors.hpp"

// `Json json = model;` and `json.get<ModelDescriptor>()` work once <nlohmann/json.hpp> is included.

namespace tessera::host {

using Json = nlohmann::ordered_json;

void to_json(Json& json, const Value& value);
void to_json(Json& json, const Setting& setting);
void to_json(Json& json, const Parameter& parameter);
void to_json(Json& json, const Field& field);
void to_json(Json& json, const Observable& observable);
void to_json(Json& json, const ModelDescriptor& model);
/// Leaves out the backdrop, whose pixels are better sent as bytes.
void to_json(Json& json, const InstanceInfo& info);

void from_json(const Json& json, Value& value);
void from_json(const Json& json, Setting& setting);
void from_json(const Json& json, Parameter& parameter);
void from_json(const Json& json, Field& field);
void from_json(const Json& json, Observable& observable);
void from_json(const Json& json, ModelDescriptor& model);
void from_json(const Json& json, InstanceInfo& info);

/// As dump(), but bytes that are not UTF-8 are replaced rather than refused.
[[nodiscard]] std::string to_text(const Json& json, int indent = -1);

}  // namespace tessera::host
