#include "host/results/room.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/memory.hpp"
#include "host/results/exports.hpp"

namespace tessera::host {
namespace {

// A model may take memory for a field only when it is first asked for it.
void try_each_field(Simulation& simulation) {
  const InstanceInfo& info = simulation.info();
  for (size_t field = 0; field < info.fields.size(); ++field) {
    if (info.fields[field].has(TESSERA_FIELD_DISPLAY_ONLY) && field != info.shown_field()) continue;
    double pixel = 0;
    try {
      simulation.render({field, 0, 0, 1, 1}, &pixel);
    } catch (const PluginError& error) {
      throw PluginError(error.status(), fmt::format("--out cannot store {}: {}",
                                                    info.fields[field].name, error.what()));
    }
  }
}

// Lower bounds. Integer fields are compressed, and may shrink to nothing.
struct DiskNeeds {
  DiskNeeds(const Simulation& simulation, const RunSpec& spec) {
    const InstanceInfo& info = simulation.info();
    const auto cells = static_cast<double>(info.cell_count());
    for (const Field& field : info.fields) {
      if (field.has(TESSERA_FIELD_DISPLAY_ONLY)) continue;
      if (field.is_real()) frame += cells * static_cast<double>(element_bytes(field.element));
      may_finish = may_finish || !field.is_real();
    }
    if (simulation.model().offers(TESSERA_EXT_STATE) &&
        simulation.model().offers(TESSERA_EXT_BANDS)) {
      state = std::max(cells / 8, std::min(frame, static_cast<double>(info.memory_bytes) / 2));
    }
    const auto steps =
        spec.steps == until_finished ? 0 : static_cast<double>(spec.steps.value_or(0));
    if (spec.frames) earlier_frames = frame * steps / static_cast<double>(*spec.frames);
    constexpr double least_bytes_a_number = 2 + sizeof(double);  // in the table and the checkpoint
    series = least_bytes_a_number * static_cast<double>(1 + info.scalar_observables().size()) *
             steps / static_cast<double>(spec.every.value_or(1));
  }

  double frame = 0;
  double earlier_frames = 0;
  double state = 0;
  double series = 0;
  bool may_finish = false;  ///< as a fire does, long before its last step; real numbers go on
};

std::string bytes_text(double bytes) {
  return format_bytes(static_cast<uint64_t>(std::min(bytes, 0x1p63)));
}

}  // namespace

void require_room(const std::filesystem::path& folder, Simulation& simulation,
                  const RunSpec& spec) {
  std::error_code unknown;
  const auto free = static_cast<double>(space(folder, unknown).available);
  const DiskNeeds needs(simulation, spec);
  const double least = needs.frame + needs.state + (needs.may_finish ? 0 : needs.earlier_frames);
  const double planned = needs.frame + needs.state + needs.earlier_frames + needs.series;
  if (!unknown && least > free) {
    throw failure(fmt::format(
        "cannot write results to {}: No space left: they need at least {}, and {} is free{}",
        folder.string(), bytes_text(least), bytes_text(free),
        spec.frames ? "; a larger --frames stores fewer" : ""));
  }
  if (!unknown && planned > free) {
    warn(fmt::format(
        "if the run takes all its steps, its results need at least {}, but {} has {} free",
        bytes_text(planned), folder.string(), bytes_text(free)));
  }
  try_each_field(simulation);
  if (!mapped_fields(simulation).empty()) {
    require_memory(simulation.info().cell_count() * sizeof(double), "writing the maps");
  }
}

}  // namespace tessera::host
