// All of lattice.hpp, and the names for stages, integrators, walls and tables. They have a header
// of their own, so that they cannot clash with those of a rule that does without them.
#pragma once

#include "tessera/lattice.hpp"
#include "tessera/lattice/rule/integrators.hpp"

namespace tessera {

using lattice::Features;
using lattice::Side;
using lattice::Sides;
using lattice::Stage;
using lattice::Table;
using lattice::Wall;
using lattice::Weights;

template <class Equation>
using Euler = lattice::Integrator<Equation, lattice::EulerScheme>;
template <class Equation>
using Heun = lattice::Integrator<Equation, lattice::HeunScheme>;
template <class Equation>
using RungeKutta4 = lattice::Integrator<Equation, lattice::RungeKutta4Scheme>;

}  // namespace tessera
