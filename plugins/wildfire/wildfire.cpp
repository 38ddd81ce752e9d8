#include "by_chance.hpp"
#include "by_ellipse.hpp"

TESSERA_LATTICE_MODEL(wildfire::ByChance, wildfire::ByEllipse)
