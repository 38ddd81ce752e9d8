// A Program's totals, taken as a rule's `measure` would take them.
#pragma once

#include <vector>

#include "interpreter/code.hpp"

namespace tessera::equations {

/// Their names point into the Program.
std::vector<lattice::TotalLabel> labels_of(const Program& program);

/// Adds the job's counted cells to a partial sum. Its `out` holds the outputs of Program::measure.
void add_totals(const Program& program, std::span<const lattice::TotalLabel> labels,
                const lattice::RowJob& job, int pitch, std::uint64_t* partial);

}  // namespace tessera::equations
