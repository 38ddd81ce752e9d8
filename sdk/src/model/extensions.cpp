// The ABI's extensions, over tessera::Simulation.
#include <algorithm>

#include "src/model/clocked.hpp"
#include "src/model/instance.hpp"
#include "tessera/ext/clock.h"
#include "tessera/ext/device.h"
#include "tessera/model/device_fields.hpp"

namespace tessera {
namespace {

tessera_status live_set(tessera_instance* instance, const tessera_value* const* values,
                        std::uint64_t count, tessera_error* error) {
  return guard(error, [&] {
    Values changed = instance->setup.values.with_live({instance->description, {values, count}});
    instance->simulation->set_live(changed);
    instance->setup.values = std::move(changed);
  });
}

tessera_status write_patch(tessera_instance* instance, const tessera_patch* patch,
                           tessera_error* error) {
  return guard(error, [&] { instance->simulation->write(instance->checked(*patch)); });
}

tessera_status state_save(tessera_instance* instance, const tessera_stream* stream,
                          tessera_error* error) {
  return guard(error, [&] { instance->simulation->save(StateStream(*stream)); });
}

tessera_status state_load(tessera_instance* instance, const tessera_stream* stream,
                          tessera_error* error) {
  return guard(error, [&] { instance->simulation->load(StateStream(*stream)); });
}

tessera_status series_step(tessera_instance* instance, std::uint64_t steps, double* series,
                           tessera_outcome* outcome, tessera_error* error) {
  return guard(error,
               [&] { report_outcome(instance->simulation->step(steps, series), steps, *outcome); });
}

tessera_status batch_step(tessera_batch_entry* const* given, std::uint64_t count,
                          std::uint64_t steps, tessera_error* error) {
  return guard(error, [&] {
    std::vector<BatchEntry> entries;
    for (const tessera_batch_entry* entry : std::span(given, count)) {
      entries.push_back({entry->instance->simulation.get(), entry->series});
    }
    if (count > 0) entries[0].simulation->step_together(entries, steps);
    for (std::size_t index = 0; index < count; ++index) {
      given[index]->status = guard(given[index]->error, [&] {
        if (entries[index].failure) std::rethrow_exception(entries[index].failure);
        report_outcome(entries[index].outcome, steps, *given[index]->outcome);
      });
    }
  });
}

tessera_status device_render(tessera_instance* instance, const tessera_view* given, void* pixels,
                             tessera_error* error) {
  return guard(error, [&] {
    const tessera_view view = instance->checked(*given);
    const auto* fields = dynamic_cast<const DeviceFields*>(instance->simulation.get());
    if (instance->setup.backend != TESSERA_BACKEND_CUDA || fields == nullptr ||
        !fields->is_on_device(view.field)) {
      throw Error(TESSERA_UNSUPPORTED, "this field is not held on a GPU");
    }
    instance->simulation->render(view, pixels);
  });
}

tessera_status scene_describe(tessera_instance* instance, const tessera_scene* host,
                              tessera_error* error) {
  return guard(error, [&] {
    for (const ScenePart& part : instance->scene) part(Scene(instance->setup, *host));
  });
}

tessera_status clock_set(tessera_instance* instance, std::uint64_t step, double time,
                         tessera_error* error) {
  return guard(error, [&] {
    auto* const clocked = dynamic_cast<Clocked*>(instance->simulation.get());
    if (clocked == nullptr) throw Error(TESSERA_UNSUPPORTED, "this model's clock cannot be set");
    clocked->go_on_from(step, time);
  });
}

template <class Call>
tessera_status with_bands(tessera_instance* instance, tessera_error* error, const Call& call) {
  return guard(error, [&] { call(instance->simulation->bands()); });
}

constexpr tessera_ext_live kLive{sizeof kLive, 0, live_set};
constexpr tessera_ext_write kWrite{sizeof kWrite, 0, write_patch};
constexpr tessera_ext_state kState{sizeof kState, 0, state_save, state_load};
constexpr tessera_ext_series kSeries{sizeof kSeries, 0, series_step};
constexpr tessera_ext_batch kBatch{sizeof kBatch, 0, batch_step};
constexpr tessera_ext_device kDevice{sizeof kDevice, 0, device_render};
constexpr tessera_ext_scene kScene{sizeof kScene, 0, scene_describe};
constexpr tessera_ext_clock kClock{sizeof kClock, 0, clock_set};
constexpr tessera_ext_bands kBands{
    .struct_size = sizeof kBands,
    .reserved = 0,
    .layout =
        [](tessera_instance* instance, tessera_band_layout* layout, tessera_error* error) {
          return with_bands(instance, error, [&](Bands& bands) { *layout = bands.layout(); });
        },
    .allocate =
        [](tessera_instance* instance, std::uint64_t bytes, void** buffer, tessera_error* error) {
          return with_bands(instance, error,
                            [&](Bands& bands) { *buffer = bands.allocate(bytes); });
        },
    .release =
        [](tessera_instance* instance, void* buffer) {
          with_bands(instance, nullptr, [&](Bands& bands) { bands.release(buffer); });
        },
    .start =
        [](tessera_instance* instance, const tessera_band* band, tessera_error* error) {
          return with_bands(instance, error, [&](Bands& bands) { bands.start(*band); });
        },
    .advance =
        [](tessera_instance* instance, const tessera_band_trip* trip, tessera_error* error) {
          return with_bands(instance, error, [&](Bands& bands) { bands.advance(*trip); });
        },
    .measure =
        [](tessera_instance* instance, const tessera_band* band, void* partial,
           tessera_error* error) {
          return with_bands(instance, error, [&](Bands& bands) { bands.measure(*band, partial); });
        },
    .merge =
        [](tessera_instance* instance, void* into, const void* from, std::uint64_t count,
           tessera_error* error) {
          return with_bands(instance, error, [&](Bands& bands) { bands.merge(into, from, count); });
        },
    .accept =
        [](tessera_instance* instance, const void* partials, std::uint64_t steps, double* series,
           tessera_outcome* outcome, tessera_error* error) {
          return with_bands(instance, error, [&](Bands& bands) {
            report_outcome(bands.accept(partials, steps, series), steps, *outcome);
          });
        },
    .render =
        [](tessera_instance* instance, const tessera_band* band, const tessera_view* view,
           void* pixels, tessera_error* error) {
          return with_bands(instance, error, [&](Bands& bands) {
            bands.render(*band, instance->checked(*view), pixels);
          });
        },
    .write =
        [](tessera_instance* instance, const tessera_band* band, const tessera_patch* patch,
           tessera_error* error) {
          return with_bands(instance, error,
                            [&](Bands& bands) { bands.write(*band, instance->checked(*patch)); });
        }};

constexpr tessera_ext_resident kResident{
    .struct_size = sizeof kResident,
    .reserved = 0,
    .keep =
        [](tessera_instance* instance, const tessera_band* const* bands, std::uint64_t count,
           std::uint64_t ghost_rows, tessera_error* error) {
          return guard(error, [&] {
            instance->simulation->resident_bands().keep({bands, count}, ghost_rows);
          });
        },
    .share_ghosts =
        [](tessera_instance* instance, std::uint64_t steps, tessera_error* error) {
          return guard(error, [&] { instance->simulation->resident_bands().share_ghosts(steps); });
        },
    .fetch =
        [](tessera_instance* instance, const tessera_band* rows, tessera_error* error) {
          return guard(error, [&] { instance->simulation->resident_bands().fetch(*rows); });
        },
    .store =
        [](tessera_instance* instance, const tessera_band* rows, tessera_error* error) {
          return guard(error, [&] { instance->simulation->resident_bands().store(*rows); });
        }};

template <class Items>
bool any_has_flag(const Items& items, std::uint64_t flag) {
  return std::any_of(items.begin(), items.end(),
                     [flag](const auto& item) { return (item.data().flags & flag) != 0; });
}

}  // namespace

const void* find_extension(const Description& description, std::string_view name,
                           std::uint32_t revision) {
  struct Offer {
    std::string_view name;
    std::uint32_t revision;
    const void* table;
    bool offered;
  };
  const Description::Data& data = description.data();
  const Offer offers[] = {
      {TESSERA_EXT_LIVE, TESSERA_EXT_LIVE_REVISION, &kLive,
       any_has_flag(data.parameters, TESSERA_PARAMETER_LIVE)},
      {TESSERA_EXT_WRITE, TESSERA_EXT_WRITE_REVISION, &kWrite,
       any_has_flag(data.fields, TESSERA_FIELD_WRITABLE)},
      {TESSERA_EXT_STATE, TESSERA_EXT_STATE_REVISION, &kState, true},
      {TESSERA_EXT_SERIES, TESSERA_EXT_SERIES_REVISION, &kSeries, true},
      {TESSERA_EXT_BATCH, TESSERA_EXT_BATCH_REVISION, &kBatch, true},
      {TESSERA_EXT_DEVICE, TESSERA_EXT_DEVICE_REVISION, &kDevice, true},
      {TESSERA_EXT_SCENE, TESSERA_EXT_SCENE_REVISION, &kScene, true},
      {TESSERA_EXT_CLOCK, TESSERA_EXT_CLOCK_REVISION, &kClock, true},
      {TESSERA_EXT_BANDS, TESSERA_EXT_BANDS_REVISION, &kBands, data.bands},
      {TESSERA_EXT_RESIDENT, TESSERA_EXT_RESIDENT_REVISION, &kResident, data.bands}};
  for (const Offer& offer : offers) {
    if (offer.offered && offer.name == name && offer.revision == revision) return offer.table;
  }
  return nullptr;
}

}  // namespace tessera
