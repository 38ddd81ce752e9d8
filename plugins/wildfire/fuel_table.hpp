// What each code of a fuel map means.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tessera/abi/input.h"

namespace wildfire {

/// Some codes of the Canadian Forest Fire Behavior Prediction (FBP) System.
enum FbpCode { kSpruce = 2, kAspen = 11, kGrass = 31, kMixedwood = 40, kRock = 101, kWater = 102 };

struct Fuel {
  float factor = 0;         ///< (1 + vegetation) (1 + density); 0 for no fuel
  std::uint32_t color = 0;  ///< on the backdrop
};

class FuelTable {
 public:
  struct Entry {
    double first;
    double last;
    Fuel fuel;
    std::string name;
    std::uint64_t line = 0;
  };

  /// Our own illustration, by FBP code.
  FuelTable();
  /// Columns `code`, `vegetation`, `density` and perhaps `name`. `file` is for messages.
  FuelTable(const tessera_table& table, const std::string& file);

  /// Null for a code that the table lacks.
  [[nodiscard]] const Entry* find(double code) const;
  /// Such as "the default fuel table knows 1-7, 11-13".
  [[nodiscard]] std::string known_codes() const;

 private:
  std::string name_;
  std::vector<Entry> entries_;  // in rising order, with no overlap
};

}  // namespace wildfire
