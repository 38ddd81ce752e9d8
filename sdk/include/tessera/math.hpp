// Mathematical functions that give the same bits on every back end, which libm's do not.
#pragma once

// Models rely on getting these from here. What is under math/ needs neither.
#ifndef __CUDACC_RTC__
#include <cmath>
#include <limits>
#endif

#include "tessera/math/functions.hpp"
