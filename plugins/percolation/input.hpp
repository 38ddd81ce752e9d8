// The lattice that the parameters and the input describe.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lattice.hpp"
#include "tessera/model/setup.hpp"

namespace percolation {

struct Input {
  Lattice lattice;
  std::vector<std::uint32_t> planes;  ///< of a given picture; empty if samples are drawn
};

inline constexpr std::uint32_t kDefaultVolumeSide = 64;

/// A picture's size becomes the setup's, and one with several planes makes the lattice cubic.
Input read_input(tessera::Setup& setup);

/// What the bits of the field `bonds` stand for, in words.
std::string bond_codes(const Lattice& lattice);

}  // namespace percolation
