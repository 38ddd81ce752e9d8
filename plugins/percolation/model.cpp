// Monte Carlo percolation with many samples at once: what the host is told of it.
#include <string>

#include "input.hpp"
#include "simulation.hpp"
#include "statistics.hpp"
#include "tessera/model/usage.hpp"

namespace percolation {
namespace {

constexpr Lattice kDefaultLattice{256, 256};
constexpr double kMostSamplesPerStep = 1e8;

constexpr const char* kAbout =
    "Sites or bonds are open at random, and open neighbours form clusters. Above a sharp "
    "threshold one cluster spans the lattice. The picture is one sample; the plots are "
    "means over all so far.\n\n"
    "  each step, for each of the samples:\n"
    "    open each site or bond with the chance p\n"
    "    label the clusters\n"
    "    add their sizes to the means\n\n"
    "Things to try: drag p through the threshold. Sweep p for two sizes: the curves cross "
    "there.\n\n"
    "S. R. Broadbent and J. M. Hammersley, Percolation processes I, Proc. Camb. Phil. Soc. "
    "53, 629 (1957).";

void describe_parameters(tessera::Description& model) {
  model.group("Lattice");
  model.integer("width", kDefaultLattice.width, "Sites in a row").range(1, kLongestSide);
  model.integer("height", kDefaultLattice.height, "Rows").range(1, kLongestSide);
  model
      .integer("depth", kDefaultVolumeSide,
               tessera::text("Planes of a cubic lattice, whose sides are ", kDefaultVolumeSide,
                             " unless given"))
      .range(1, kLongestSide)
      .optional();
  model.choice("lattice", {"square", "triangular", "cubic", "honeycomb"},
               "Triangular adds the neighbours (x-1, y+1) and (x+1, y-1); cubic is a volume; "
               "honeycomb keeps the link to (x, y-1) only where x + y is even");
  model.choice("boundary", {"open", "periodic"},
               "Periodic joins opposite sides, and counts wrapping in place of spanning");
  model.choice("kind", {"site", "bond"}, "What is drawn at random");
  model.group("Sampling");
  model.real("p", 0.592746, "Chance of a site or bond; a change starts the means afresh")
      .range(0, 1)
      .live();
  model.integer("samples", 64, "New lattices in each step")
      .range(1, kMostSamplesPerStep)
      .logarithmic()
      .live();
}

void usage(tessera::Usage& run) {
  const bool has_picture = run.has_input("sites") || run.has_input("bonds");
  if (has_picture) {
    run.unused({"p", "samples"}, "the input is the only sample");
  } else if (run.values().text("lattice") != "cubic") {
    run.unused({"depth"}, "the lattice is not cubic");
  }
  run.ends(has_picture);
}

void describe_presets(tessera::Description& model) {
  const auto preset = [&model](const char* name, const char* help, const char* lattice,
                               const char* kind, const char* p) {
    model.preset(name, help, {{"lattice", lattice}, {"kind", kind}, {"p", p}});
  };
  preset("square-site", "Square sites at their threshold", "square", "site", "0.5927460508");
  preset("square-bond", "Square bonds at their threshold, 1/2", "square", "bond", "0.5");
  preset("triangular-site", "Triangular sites at their threshold, 1/2", "triangular", "site",
         "0.5");
  preset("triangular-bond", "Triangular bonds at their threshold, 2 sin(pi/18)", "triangular",
         "bond", "0.3472963553");
  preset("honeycomb-site", "Honeycomb sites at their threshold", "honeycomb", "site", "0.69704");
  preset("honeycomb-bond", "Honeycomb bonds at their threshold, 1 - 2 sin(pi/18)", "honeycomb",
         "bond", "0.6527036447");
  preset("cubic-site", "Cubic sites at their threshold", "cubic", "site", "0.3116077");
  preset("cubic-bond", "Cubic bonds at their threshold", "cubic", "bond", "0.24881182");
  preset("subcritical", "Square sites below the threshold: islands", "square", "site", "0.55");
  preset("supercritical", "Square sites above the threshold: one cluster with holes", "square",
         "site", "0.63");
}

void describe_benchmarks(tessera::Description& model) {
  const auto benchmark = [&model](tessera_backend backend, int side, int samples,
                                  std::uint64_t steps, const char* baseline = "") {
    model.benchmark({.name = tessera::text(side, "x", side),
                     .backend = backend,
                     .settings = {{"width", std::to_string(side)},
                                  {"height", std::to_string(side)},
                                  {"samples", std::to_string(samples)}},
                     .lead_steps = 1,
                     .steps = steps,
                     .baseline = baseline});
  };
  benchmark(TESSERA_BACKEND_CUDA, 1024, 1024, 8);
  benchmark(TESSERA_BACKEND_CUDA, 64, 262144, 8, "1024x1024");
  benchmark(TESSERA_BACKEND_CUDA, 8192, 16, 8, "1024x1024");
  benchmark(TESSERA_BACKEND_CPU, 2048, 8, 6);

  const auto cubic = [&model](tessera_backend backend, int samples, std::uint64_t steps) {
    model.benchmark({.name = "cubic-256",
                     .backend = backend,
                     .settings = {{"lattice", "cubic"},
                                  {"width", "256"},
                                  {"height", "256"},
                                  {"depth", "256"},
                                  {"p", "0.3116077"},
                                  {"samples", std::to_string(samples)}},
                     .lead_steps = 1,
                     .steps = steps});
  };
  cubic(TESSERA_BACKEND_CUDA, 64, 4);
  cubic(TESSERA_BACKEND_CPU, 2, 2);
}

tessera::Model define() {
  tessera::Description model;
  model.name("percolation", "Site and bond percolation, with many samples at once");
  model.about(kAbout);
  model.default_steps(100);
#ifdef TESSERA_HAS_CUDA
  model.offer_cuda();
#endif
  describe_parameters(model);
  tessera::describe_usage(usage);
  describe_presets(model);
  describe_benchmarks(model);
  for (const tessera::Field& field : fields(kDefaultLattice)) model.add(field);
  for (const tessera::Observable& observable : observables(kDefaultLattice)) model.add(observable);
  return {model, make_simulation};
}

}  // namespace
}  // namespace percolation

TESSERA_MODEL(percolation::define)
