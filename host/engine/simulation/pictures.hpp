#pragma once

#include "host/catalog/model/drawing.hpp"
#include "host/catalog/model/slice.hpp"
#include "host/engine/simulation/simulation.hpp"

// Views here are of the picture, which for a volume is a slice.

namespace tessera::host {

inline constexpr uint64_t longest_picture_side = 4096;

/// The view's field and the overlays on it. Of a line with a SpaceTime the view's rows are steps,
/// and the frame ends at the present one.
[[nodiscard]] Frame render_frame(Simulation& simulation, const View& view, const Slice& slice = {});

/// All cells of a field, and for a line with a SpaceTime all steps up to that one.
[[nodiscard]] View whole_view(Simulation& simulation, size_t field, uint64_t last_step,
                              const Slice& slice = {});

/// With one pixel a cell, or if a side would pass `longest_side`, one for each n x n cells. A
/// line's steps are thinned by themselves, as its SpaceTime's are.
[[nodiscard]] View thinned_view(const InstanceInfo& info, View cells, uint64_t longest_side);

/// The cells, so thinned and drawn. Steps that are still to come are blank.
[[nodiscard]] Picture picture_of(Simulation& simulation, const View& cells, const FieldStyle& style,
                                 uint64_t longest_side, const Slice& slice = {});

/// The whole field so far, in its own style.
[[nodiscard]] Picture picture_of(Simulation& simulation, size_t field, const Slice& slice = {});

}  // namespace tessera::host
