#pragma once

#include "host/worker/protocol/protocol.hpp"

namespace tessera::host {

/// The field's own style with the user's choices: a palette unless it is empty, and a range or
/// none for an automatic one.
[[nodiscard]] FieldStyle chosen_style(const InstanceInfo& info, size_t field,
                                      const std::string& palette, std::optional<ColorRange> range);

[[nodiscard]] RenderedValues values_of(const event::Frame& frame);

[[nodiscard]] Picture color_frame(const InstanceInfo& info, const FieldStyle& style,
                                  const event::Frame& frame);

}  // namespace tessera::host
