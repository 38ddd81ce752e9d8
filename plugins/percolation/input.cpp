#include "input.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace percolation {
namespace {

const tessera_raster* picture_for(const tessera::Host& host, bool bonds) {
  const tessera_raster* const of_sites = host.raster("sites");
  const tessera_raster* const of_bonds = host.raster("bonds");
  if (bonds && of_sites != nullptr) {
    throw tessera::invalid(
        "the input 'sites' needs kind=site; with kind=bond every site is occupied, and the input "
        "is 'bonds'");
  }
  if (!bonds && of_bonds != nullptr) throw tessera::invalid("the input 'bonds' needs kind=bond");
  return bonds ? of_bonds : of_sites;
}

void take_side(tessera::Values& values, const char* name, std::uint64_t side) {
  if (side < 1 || side > kLongestSide) {
    throw tessera::invalid("the input's ", name, " is ", side, "; it can be 1 to ", kLongestSide);
  }
  values.resolve_integer(name, static_cast<std::int64_t>(side));
}

void fit_to_picture(tessera::Values& values, const tessera_raster& picture) {
  const std::uint64_t depth = TESSERA_HAS(tessera_raster, &picture, depth) ? picture.depth : 1;
  if (depth > 1 && values.text("lattice") != "cubic") {
    if (values.given("lattice")) {
      throw tessera::invalid("the input is a volume of ", depth,
                             " planes, which needs lattice=cubic, not ", values.text("lattice"));
    }
    values.resolve_integer("lattice", static_cast<std::int64_t>(Shape::cubic));
  }
  take_side(values, "width", picture.width);
  take_side(values, "height", picture.height);
  if (values.text("lattice") == "cubic") take_side(values, "depth", depth);
}

Lattice lattice_of(tessera::Values& values) {
  const auto shape = static_cast<Shape>(values.integer("lattice"));
  for (const char* name : {"width", "height", "depth"}) {
    if (shape == Shape::cubic && !values.given(name)) take_side(values, name, kDefaultVolumeSide);
  }
  const auto side = [&](const char* name) {
    return static_cast<std::uint32_t>(values.integer(name));
  };
  return {side("width"),
          side("height"),
          shape == Shape::cubic ? side("depth") : 1,
          shape,
          values.text("kind") == "bond",
          values.text("boundary") == "periodic"};
}

void check_size(const Lattice& lattice) {
  if (!lattice.cubic()) {
    if (lattice.sites() <= kMostSites) return;
    throw tessera::invalid("width x height is ", lattice.sites(), " sites; it can be 1 to ",
                           kMostSites, " (262144 x 262144)");
  }
  const std::uint64_t layer = std::uint64_t{lattice.row_words()} * kWordBits * lattice.height;
  if (layer <= kMostLayerSites && layer * lattice.depth <= kMostSites) return;
  throw tessera::invalid(
      "a volume of ", lattice.width, " x ", lattice.height, " x ", lattice.depth,
      " is too large: with the width rounded up to a multiple of 32, it can have ", kMostSites,
      " sites (4096 x 4096 x 4096), and ", kMostLayerSites, " of them at one z");
}

void check_periodic(const Lattice& lattice) {
  if (lattice.honeycomb() && (lattice.width % 2 != 0 || lattice.height % 2 != 0)) {
    throw tessera::invalid("a periodic honeycomb needs an even width and height, not ",
                           lattice.width, " x ", lattice.height);
  }
  const std::uint64_t on_sides =
      2 * (lattice.sites() / lattice.width + lattice.sites() / lattice.height +
           lattice.sites() / lattice.depth);
  if (lattice.cubic() && on_sides > kMostRimSites) {
    throw tessera::invalid("this volume has ", on_sides,
                           " sites on its sides; a periodic one can have ", kMostRimSites);
  }
}

/// A scan that is not segmented, or whose labels are 1 and 2, would be analysed as solid.
void tell_what_is_occupied(const tessera::Host& host, std::span<const double> sites) {
  std::uint64_t occupied = 0;
  bool has_zero = false;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const double value : sites) {
    has_zero = has_zero || value == 0;
    if (value == 0 || std::isnan(value)) continue;
    ++occupied;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (occupied == 0)
    return host.warn("the input 'sites' holds only 0 or no data, so no site is occupied");
  const std::string levels =
      least == most ? tessera::text(most) : tessera::text(least, " to ", most);
  const char* const advice = "; --threshold sites=VALUE or --label sites=VALUE says which are";
  const double percent = std::round(1000.0 * occupied / sites.size()) / 10;
  host.note(tessera::text("took as occupied the ", occupied, " of ", sites.size(), " sites (",
                          percent, "%) that are not 0; they hold ", levels));
  if (!has_zero) {
    host.warn(tessera::text("the input 'sites' holds no 0, so every site",
                            occupied < sites.size() ? " with data" : "", " is occupied", advice));
  } else if (least != most) {
    host.warn(tessera::text("the input 'sites' has several levels, ", levels,
                            ", and all of them count as occupied", advice));
  }
}

/// A bit for each plane.
std::uint32_t bits_of_cell(const Lattice& lattice, double value, std::uint32_t x,
                           std::uint32_t row) {
  constexpr double kAllBonds = 7;
  if (std::isnan(value)) return 0;
  if (!lattice.bonds) return value != 0 ? 1 : 0;
  if (value < 0 || value > kAllBonds || value != std::floor(value)) {
    throw tessera::invalid("the input 'bonds' holds ", value, " at ", x, ",", row % lattice.height,
                           lattice.cubic() ? tessera::text(",", row / lattice.height) : "",
                           "; it can hold 0 to 7, a sum of ", bond_codes(lattice));
  }
  return static_cast<std::uint32_t>(value);
}

std::vector<std::uint32_t> planes_of(const tessera_raster& picture, const Lattice& lattice) {
  std::vector<std::uint32_t> planes(lattice.words());
  const double* value = picture.values;
  for (std::uint32_t row = 0; row < lattice.rows(); ++row) {
    for (std::uint32_t x = 0; x < lattice.width; ++x) {
      const std::uint32_t bits = bits_of_cell(lattice, *value++, x, row);
      const std::uint64_t word = std::uint64_t{row} * lattice.row_words() + x / kWordBits;
      for (std::uint32_t plane = 0; plane < lattice.planes(); ++plane) {
        planes[plane * lattice.plane_words() + word] |= (bits >> plane & 1U) << x % kWordBits;
      }
    }
  }
  return planes;
}

}  // namespace

Input read_input(tessera::Setup& setup) {
  const tessera_raster* const picture =
      picture_for(setup.host, setup.values.text("kind") == "bond");
  if (picture != nullptr) fit_to_picture(setup.values, *picture);
  const Lattice lattice = lattice_of(setup.values);
  check_size(lattice);
  if (lattice.periodic) check_periodic(lattice);
  if (picture == nullptr) return {lattice, {}};
  if (!lattice.bonds) tell_what_is_occupied(setup.host, {picture->values, lattice.sites()});
  return {lattice, planes_of(*picture, lattice)};
}

std::string bond_codes(const Lattice& lattice) {
  return tessera::text("1 (left), 2 (up) and 4 (", lattice.cubic() ? "front" : "up and right", ")");
}

}  // namespace percolation
