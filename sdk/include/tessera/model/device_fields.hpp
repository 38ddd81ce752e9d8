// See ext/device.h.
#pragma once

#include <cstddef>

namespace tessera {

/// A second base for a Simulation whose `render` can also write to the memory of its GPU.
class DeviceFields {
 public:
  virtual ~DeviceFields() = default;
  /// Asked on the CUDA back end only. `render` must then leave its pixels to cuda::Stream::copy.
  [[nodiscard]] virtual bool is_on_device(std::size_t /*field*/) const { return true; }
};

}  // namespace tessera
