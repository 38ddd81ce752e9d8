#include "host/engine/simulation/device_field.hpp"

namespace tessera::host {
namespace {

bool render_on_device(const Instance& instance, size_t field, std::byte* pixels) {
  const auto* device = instance.model().extension<tessera_ext_device>();
  if (device == nullptr) return false;
  try {
    for (const View& strip : strips_of(instance.info(), field)) {
      const tessera_view view = strip.abi();
      instance.call_to_the_end(device->render, &view, pixels);
      pixels += strip.pixel_count() * element_bytes(instance.info().fields[field].element);
    }
  } catch (const PluginError& error) {
    if (error.status() != TESSERA_UNSUPPORTED) throw;
    return false;
  }
  return true;
}

}  // namespace

DeviceField copy_to_device(Simulation& simulation, size_t field) {
  const InstanceInfo& info = simulation.info();
  const size_t element = element_bytes(info.fields.at(field).element);
  auto values = std::make_unique<GpuMemory>(simulation.instance().setup().device,
                                            info.cell_count() * element);
  if (render_on_device(simulation.instance(), field, values->data())) return {std::move(values)};
  uint64_t offset = 0;
  for_each_strip(simulation, field, [&](const View& strip, const void* pixels) {
    values->upload(offset, pixels, strip.pixel_count() * element);
    offset += strip.pixel_count() * element;
  });
  return {std::move(values), true};
}

}  // namespace tessera::host
