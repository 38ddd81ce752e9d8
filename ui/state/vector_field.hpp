#pragma once

#include "host/catalog/model/cell_layout.hpp"
#include "host/worker/protocol/protocol.hpp"

// Places here are shares of the frame's width and height.

namespace tessera::ui {

struct VectorField {
  std::string name;
  size_t across = 0;  ///< the fields of its components
  size_t down = 0;
};

/// The first vector that lies in the slice: one that the model declares, or else fields such as
/// `ux` and `uy`.
[[nodiscard]] std::optional<VectorField> vector_in(const host::InstanceInfo& info,
                                                   const host::Slice& slice);

/// Between the samples; 0 where they are not finite.
[[nodiscard]] host::Point vector_at(const host::event::Vectors& vectors, host::Point place);
[[nodiscard]] double longest_vector(const host::event::Vectors& vectors);

using Streamline = std::vector<host::Point>;

/// Each runs with the flow, and ends where it would come too near another. `size` is the frame's,
/// in units of that distance.
[[nodiscard]] std::vector<Streamline> streamlines(const host::event::Vectors& vectors,
                                                  host::Point size);

}  // namespace tessera::ui
