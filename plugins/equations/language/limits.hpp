// What a model file may ask for. docs/equations.md lists them for users.
#pragma once

#include <cstddef>

namespace tessera::equations {

inline constexpr std::size_t kMostFileBytes = 256 << 10;
inline constexpr std::size_t kMostNameBytes = 64;
inline constexpr int kMostNesting = 64;  ///< brackets, signs and powers within each other
inline constexpr int kMostFields = 32;   ///< also of derived ones
inline constexpr int kMostParameters = 128;
inline constexpr int kMostDefinitions = 512;
inline constexpr int kMostEntries = 256;  ///< presets, observables, categories
inline constexpr int kMostReach = 32;     ///< in cells, of one stage
inline constexpr int kMostDraws = 256;
inline constexpr int kMostKernels = 16;
inline constexpr int kMostInstructions = 20'000;  ///< in all blocks together

// These bound the stack and the time that reading takes.
inline constexpr int kMostRecursion = 600;
inline constexpr int kMostHeight = 1000;  ///< operations, each waiting for the one before
inline constexpr int kMostWork = 400'000;

// The engine's.
inline constexpr int kMostStagesOfStep = 8;
inline constexpr int kMostTotalsOfGrid = 16;
inline constexpr int kMostCellBytes = 256;

}  // namespace tessera::equations
