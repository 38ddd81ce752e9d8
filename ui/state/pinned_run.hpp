#pragma once

#include "ui/state/session.hpp"

namespace tessera::ui {

/// A run's curves, kept to be seen under those of later runs.
struct PinnedRun {
  explicit PinnedRun(const Session& session);

  /// What it had that the session's run has not, such as "feed 0.03, seed 2".
  [[nodiscard]] std::string difference_from(const Session& session) const;

  host::RunSpec spec;  ///< with the values that it ended with
  std::vector<host::Observable> scalars;
  std::optional<size_t> time_column;
  SeriesStore series;
};

}  // namespace tessera::ui
