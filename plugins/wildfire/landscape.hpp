// The land that a run burns: from the user's maps, generated, or uniform and flat.
#pragma once

#include <vector>

#include "fuel_table.hpp"
#include "tessera/lattice/rule/prepare.hpp"

namespace wildfire {

/// What the layers hold where a map has no data.
inline constexpr double kNoData = -9999;
inline constexpr double kDefaultCellMetres = 30;

/// Metres of rise for each metre.
struct Gradient {
  float east;
  float south;
};

class Landscape {
 public:
  /// Fills the layers that have no input, and checks those that have.
  explicit Landscape(tessera::Prepare& grid);

  [[nodiscard]] Fuel fuel(int x, int y) const { return fuels_[index(x, y)]; }
  /// In metres; NaN where there is no data.
  [[nodiscard]] float elevation(int x, int y) const { return elevations_[index(x, y)]; }
  /// By central differences; 0 along an axis that meets a cell without data.
  [[nodiscard]] Gradient gradient(int x, int y) const;
  [[nodiscard]] float largest_factor() const;
  /// The same everywhere, and so held as one cell.
  [[nodiscard]] bool uniform() const { return uniform_; }

  int width;
  int height;
  double cell_width = kDefaultCellMetres;
  double cell_height = kDefaultCellMetres;

 private:
  [[nodiscard]] std::size_t index(int x, int y) const {
    return uniform_ ? 0 : static_cast<std::size_t>(y) * width + x;
  }
  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    for (int y = 0; y < (uniform_ ? 1 : height); ++y) {
      for (int x = 0; x < (uniform_ ? 1 : width); ++x) visit(x, y);
    }
  }
  void take_cell_size(tessera::Prepare& grid);
  void take_fuels(tessera::Prepare& grid, const FuelTable& table);
  void take_elevations(tessera::Prepare& grid);

  bool uniform_ = false;
  std::vector<Fuel> fuels_;
  std::vector<float> elevations_;
};

/// The fuels' colours, lit from the north-west.
tessera::Backdrop shaded_terrain(const Landscape& land);

}  // namespace wildfire
