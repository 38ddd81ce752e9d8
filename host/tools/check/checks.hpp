#pragma once

#include "host/tools/check/subject.hpp"

// What each of them claims is in all_checks.

namespace tessera::host {

/// Spare bytes after the pixels of every render, so that one that overruns harms nothing else.
inline constexpr size_t render_margin = 256;

Verdict check_descriptors(const Subject& subject);
Verdict check_ranges(const Subject& subject);
Verdict check_seeds(const Subject& subject);
Verdict check_steps(const Subject& subject);
Verdict check_looking(const Subject& subject);
Verdict check_state(const Subject& subject);
Verdict check_threads(const Subject& subject);
Verdict check_paths(const Subject& subject);
Verdict check_gpu(const Subject& subject);
Verdict check_bands(const Subject& subject);
Verdict check_volume(const Subject& subject);
Verdict check_instances(const Subject& subject);

}  // namespace tessera::host
