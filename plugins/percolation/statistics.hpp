// The observables, from sums over samples.
#pragma once

#include <vector>

#include "tally.hpp"
#include "tessera/model/description.hpp"

namespace percolation {

/// Eight means or a volume's nine, each followed by its standard error, and the number of samples.
inline int scalar_count(const Lattice& lattice) { return lattice.cubic() ? 19 : 17; }

/// The scalars, then the histogram.
std::vector<tessera::Observable> observables(const Lattice& lattice);

void write_scalars(const Lattice& lattice, const Sums& sums, double* scalars);
void write_histogram(const Lattice& lattice, const Sums& sums, const Histogram& histogram,
                     double* bins);

}  // namespace percolation
