// The names of the language's functions.
#pragma once

#include <string>
#include <string_view>

#include "program.hpp"

namespace tessera::equations {

struct SdkFunction {
  std::string_view name;
  Op op;
  int operands;
};

inline constexpr SdkFunction kSdkFunctions[] = {
#define TESSERA_EQUATIONS_ENTRY(name, operands) {#name, Op::name, operands},
    TESSERA_EQUATIONS_FUNCTIONS(TESSERA_EQUATIONS_ENTRY)
#undef TESSERA_EQUATIONS_ENTRY
        {"if", Op::select, 3}};

/// A sum over neighbours, and the lattice that has that many.
struct NeighbourSum {
  std::string_view name;
  int dimensions;
  int axes;
};

inline constexpr NeighbourSum kNeighbourSums[] = {{"sum2", 1, 1}, {"sum4", 2, 1},  {"sum8", 2, 2},
                                                  {"sum6", 3, 1}, {"sum18", 3, 2}, {"sum26", 3, 3}};

bool is_function(std::string_view name);

/// The function that `name` may be a slip for, or that other languages call so; or "".
std::string closest_function(std::string_view name);

}  // namespace tessera::equations
