#pragma once

#include "host/catalog/model/descriptors.hpp"
#include "host/formats/pictures/coloring.hpp"

namespace tessera::host {

/// How to colour one of the instance's fields.
[[nodiscard]] FieldStyle style_of(const InstanceInfo& info, size_t field);

}  // namespace tessera::host
