// Lets an instance say what the window can draw besides its fields.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "tessera/ext/scene.h"
#include "tessera/model/setup.hpp"

namespace tessera {

/// See ext/scene.h.
class Scene {
 public:
  Scene(const Setup& setup, const tessera_scene& host) : setup_(setup), host_(host) {}

  /// With the present values.
  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] std::uint64_t most_arcs() const { return host_.most_arcs; }

  void scale(double cell_width, const std::string& unit) const {
    host_.scale(host_.context, cell_width, unit.c_str());
  }
  void arrow(const std::string& name, double x, double y, const std::string& unit) const {
    host_.arrow(host_.context, name.c_str(), x, y, unit.c_str());
  }
  void code(const std::string& field, double first, double last, const std::string& name,
            Color color) const {
    host_.code(host_.context, field.c_str(), first, last, name.c_str(), color.rgb);
  }
  void neighbours(std::span<const std::uint32_t> nodes) const {
    host_.neighbours(host_.context, nodes.data(), nodes.size());
  }

 private:
  const Setup& setup_;
  const tessera_scene& host_;
};

using ScenePart = std::function<void(const Scene&)>;

/// Adds a part to the scene of the instance that is being made on this thread, as in `prepare`.
void describe_scene(ScenePart part);

}  // namespace tessera
