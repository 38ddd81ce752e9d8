// The one function that a compiled rule exports to the plugin.
#pragma once

#include "tessera/lattice/cpu/row_kernels.hpp"

namespace tessera::equations {

/// The plugin's `convolve_row`.
struct Convolvers {
  void (*singles)(lattice::RowJob job, int first, lattice::Weights<float> weights, float* sums);
  void (*doubles)(lattice::RowJob job, int first, lattice::Weights<double> weights, double* sums);
};

/// `rows` has room for each stage. Returns the steps that a pass should take.
using FillRows = int(lattice::RowKernels& rows, const Convolvers& convolvers);

}  // namespace tessera::equations
