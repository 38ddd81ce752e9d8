#include "laser.hpp"

#include "tessera/model/usage.hpp"

namespace laser {
namespace {

constexpr const char* kAbout =
    "A cell holds one electron and some photons. The pump excites electrons, and nearby "
    "light makes them emit more of it. Long-lived electrons give damped spikes, and short- "
    "lived ones steady light.\n\n"
    "  1. excited, and more than threshold photons\n"
    "     in the 3 x 3 block: emit one, and drop\n"
    "  2. photons and excited electrons age\n"
    "  3. ground -> excited  with the chance pump\n"
    "  4. a photon appears   with the chance noise\n\n"
    "Things to try: sweep pump, to find the threshold at which it lases. Watch photons "
    "against excited spiral in.\n\n"
    "Guisado, Jiménez-Morales and Guerra, Phys. Rev. E 67, 066708 (2003), with the rules in "
    "the order of López-Torres et al. (2012).";

/// Written photons are as young as they can be: two of each life, from the longest down.
template <class Rule>
void write_photons(const Rule& rule, const tessera::CellWriter& cell, double value) {
  const int count =
      tessera::min(static_cast<int>(value), tessera::min(rule.max_photons, 2 * rule.photon_life));
  cell.set_planes(Rule::kPhotons, Rule::kElectron - Rule::kPhotons, count);
  cell.set_planes(Rule::kEmitted, Rule::planes - Rule::kEmitted, 0);
  for (int photon = 0; photon < count; ++photon) {
    const int flags = photon % 2 == 0 ? Rule::kEmitted : Rule::kFromNoise;
    cell.set_planes(flags + rule.photon_life - 1 - photon / 2, 1, 1);
  }
}

template <class Rule>
void write_excited(const Rule& rule, const tessera::CellWriter& cell, double value) {
  cell.set_planes(Rule::kElectron, Rule::kEmitted - Rule::kElectron,
                  value != 0 ? rule.electron_life : 0);
}

void usage(tessera::Usage& run) {
  if (run.values().integer("pulse_period") == 0) run.unused({"pulse_width"}, "pulse_period is 0");
  run.ends(false);
}

tessera::Benchmark spiking(tessera_backend backend, const std::string& side, std::uint64_t steps) {
  return {side, backend, {{"width", side}, {"height", side}}, 200, steps, 0, true};
}

}  // namespace

template <int kLives, int kElectronDigits, int kCountDigits>
void Laser<kLives, kElectronDigits, kCountDigits>::describe(tessera::Describe<Laser>& model) {
  model.name("laser", "Photons and excited electrons in a laser cavity: spiking and steady light");
  model.about(kAbout);
  model.default_steps(1000);
  tessera::describe_usage(usage);
  model.boundaries({tessera::Boundary::periodic});

  model.group("Pump");
  model.parameter(&Laser::pump, "pump", "Chance a step that a ground electron is excited")
      .logarithmic()
      .live();
  model
      .parameter(&Laser::pulse_period, "pulse_period",
                 "Steps from one pulse of the pump to the next; 0 for a steady pump")
      .range(0, 1e9)
      .unit("steps")
      .logarithmic()
      .live();
  model.parameter(&Laser::pulse_width, "pulse_width", "Steps for which each pulse lasts")
      .range(0, 1e9)
      .unit("steps")
      .logarithmic()
      .live();
  model.group("Cavity");
  model
      .parameter(&Laser::electron_life, "electron_life",
                 "Steps for which an electron stays excited")
      .range(1, kLongestElectronLife)
      .unit("steps")
      .logarithmic();
  model.parameter(&Laser::photon_life, "photon_life", "Steps for which a photon stays")
      .range(1, kLongestPhotonLife)
      .unit("steps");
  model.parameter(&Laser::max_photons, "max_photons", "The most photons that a cell can hold")
      .range(1, kMostPhotons);
  model
      .parameter(&Laser::threshold, "threshold",
                 "Emission needs more photons than this in the 3x3 block")
      .range(0, 9 * kMostPhotons)
      .logarithmic()
      .live();
  model.parameter(&Laser::noise, "noise", "Chance a step that a cell gains a photon from nowhere")
      .logarithmic()
      .live();

  model.field(kPhotons, kCountDigits, "photons", "Photons in the cell")
      .palette("inferno")
      .range(0, 3)
      .written_by(write_photons<Laser>);
  model.flag(kElectron, kElectronDigits, "excited", "Whether the cell's electron is excited")
      .categories({{"ground", 0x14162B}, {"excited", 0x5EC8E5}})
      .written_by(write_excited<Laser>);
  model.observable("photons", "Photons in the whole cavity");
  model.observable("excited", "Excited electrons: the population inversion");

  model.preset("spiking", "Damped spikes, as in Guisado et al. (2003)",
               {{"pump", "0.0125"}, {"electron_life", "180"}, {"photon_life", "10"}});
  model.preset("steady", "Constant light, as in Guisado et al. (2003)",
               {{"pump", "0.192"}, {"electron_life", "30"}, {"photon_life", "10"}});
  model.preset("pulsed", "A pump that is on for 20 steps in 200",
               {{"pump", "0.1"}, {"pulse_period", "200"}, {"pulse_width", "20"}});

  model.benchmark(spiking(TESSERA_BACKEND_CUDA, "16384", 64));
  model.benchmark({.name = "sweep",
                   .backend = TESSERA_BACKEND_CUDA,
                   .settings = {{"width", "400"}, {"height", "400"}},
                   .steps = 1000,
                   .runs = 1000,
                   .baseline = "16384"});
  model.benchmark(spiking(TESSERA_BACKEND_CPU, "400", 4000));
}

// A cell takes 32, 56 or 148 bits. The first two fit the GPU's registers several steps deep.
using Usual = Laser<10, 8, 4>;
using Longer = Laser<20, 12, 4>;
using Longest = Laser<kLongestPhotonLife, 12, 8>;

}  // namespace laser

TESSERA_LATTICE_MODEL(laser::Usual, laser::Longer, laser::Longest)
