#include <utility>

#include "fire.hpp"
#include "tessera/model/usage.hpp"

namespace fire {
namespace {

constexpr const char* kAbout =
    "Fire passes from a tree to those above, below and beside it. It crosses a random "
    "forest only above the density 0.5927. With slow growth and rare lightning, the forest "
    "finds a state in which there are fires of every size.\n\n"
    "  tree  -> fire   beside a fire, or by lightning\n"
    "  fire  -> ash\n"
    "  ash   -> empty  unless ash_stays\n"
    "  empty -> tree   with the chance growth\n\n"
    "Things to try: paint a firebreak. Choose a photograph as the map, pick the colour of "
    "its trees, and move tolerance until the forest is marked.\n\n"
    "The forest-fire automaton of CORMAS, as run on GPUs by Ahmed (Brest, 2013), with the "
    "growth and lightning of Drossel and Schwabl.";

double empty_cells(const Fire& /*rule*/, const tessera::Tally& totals) {
  return totals.cells() - totals["trees"] - totals["burning or ash"];
}

double ash_cells(const Fire& /*rule*/, const tessera::Tally& totals) {
  return totals["burning or ash"] - totals["burning"];
}

double burned_fraction(const Fire& rule, const tessera::Tally& totals) {
  const double trees_before = totals.at_start("trees") + totals.at_start("burning") -
                              static_cast<double>(rule.lit_without_tree);
  return trees_before > 0 ? totals.ever("burning") / trees_before : 0;
}

void usage(tessera::Usage& run) {
  const tessera::Values& values = run.values();
  if (run.has_input("state")) run.unused({"density", "fires"}, "the input gives the state");
  if (run.has_file("map")) {
    run.unused({"density"}, "the map gives the forest");
  } else {
    run.unused({"tree_color", "tolerance"}, "there is no map");
  }
  if (!values.text("ignite").empty()) run.unused({"fires"}, "ignite names the cells to light");
  run.ends(values.real("growth") == 0 && values.real("lightning") == 0);
}

/// Density 0.62 with one cell in 10^4 lit keeps the whole forest alight for the 64 steps.
tessera::Benchmark dense_fire(tessera_backend backend, std::uint64_t side) {
  const std::string size = std::to_string(side);
  const tessera::Settings settings = {{"width", size},
                                      {"height", size},
                                      {"density", "0.62"},
                                      {"fires", std::to_string(side * side / 10000)}};
  return {size, backend, settings, 0, 64, 0.5};
}

tessera::Benchmark dense_fire_with(const char* name, const tessera::Settings& more) {
  tessera::Benchmark workload = dense_fire(TESSERA_BACKEND_CUDA, 16384);
  workload.baseline = std::exchange(workload.name, name);
  workload.settings.insert(workload.settings.end(), more.begin(), more.end());
  return workload;
}

}  // namespace

void Fire::describe(tessera::Describe<Fire>& model) {
  model.name("fire", "A forest fire, in a random forest or on a map");
  model.about(kAbout);
  model.quiet_without([](const Fire& fire) -> const char* {
    if (!fire.shortcut()) return nullptr;
    return fire.ash_stays ? "burning" : "burning or ash";
  });
  model.default_steps(1000);
  tessera::describe_usage(usage);
  model.boundaries({tessera::Boundary::periodic, tessera::Boundary::closed});

  model.group("Forest");
  model.parameter(&Fire::density, "density", "Chance of a tree in a random forest");
  model.file("map", TESSERA_PARAMETER_IMAGE, "A picture whose tree-coloured pixels are the forest");
  model.color("tree_color", {0x414B41}, "The colour of trees on the map");
  model.real("tolerance", 30, "A pixel nearer than this to tree_color, in RGB, is a tree")
      .range(0, 442);
  model.group("Fire");
  model.integer("fires", 4, "Random trees lit at the start, unless ignite or a state is given")
      .range(0, 1e8)
      .logarithmic();
  model.text("ignite", "", "Cells lit at the start: x,y, several joined by ';', or left-edge");
  model.parameter(&Fire::ash_stays, "ash_stays", "Ash never clears").live();
  model.parameter(&Fire::growth, "growth", "Chance a step that an empty cell grows a tree")
      .logarithmic()
      .live();
  model.parameter(&Fire::lightning, "lightning", "Chance a step that a tree ignites by itself")
      .logarithmic()
      .live();

  // On a map only forest can be covered, so there `empty` is the scar that the fire left.
  model.field(0, 2, "state", "What each cell holds")
      .categories(
          {{"empty", 0x1C1714, 205}, {"tree", 0x3F8F4A, 0}, {"fire", 0xFFB020}, {"ash", 0x9A3B22}})
      .on_top(kFire);
  model.observable("trees", "Cells with a tree");
  model.observable("burning", "Cells on fire");
  model.observable("ash", "Cells with ash", ash_cells).integer = true;
  model.observable("empty", "Cells with nothing", empty_cells).integer = true;
  model.observable("burned_fraction", "Cells ever lit, over the trees before any was",
                   burned_fraction);

  model.preset("showcase", "Fronts curl through a forest that grows back",
               {{"growth", "0.006"}, {"lightning", "2e-6"}, {"fires", "12"}});
  model.preset("critical", "At the threshold, lit along one edge: will it cross?",
               {{"density", "0.592746"},
                {"ignite", "left-edge"},
                {"boundary", "closed"},
                {"ash_stays", "true"}});
  model.preset("dense", "Fronts sweep a thick forest", {{"density", "0.75"}});
  model.preset("drossel-schwabl", "Slow growth and rare lightning give fires of every size",
               {{"density", "0.4"}, {"growth", "0.002"}, {"lightning", "2e-7"}});
  model.preset("restless", "Fast growth and frequent lightning keep many fronts alight",
               {{"growth", "0.01"}, {"lightning", "1e-5"}});

  model.benchmark(dense_fire(TESSERA_BACKEND_CUDA, 16384));
  model.benchmark(dense_fire(TESSERA_BACKEND_CUDA, 65536));
  model.benchmark(dense_fire(TESSERA_BACKEND_CPU, 4096));
  model.benchmark(dense_fire_with("closed", {{"boundary", "closed"}}));
  model.benchmark(dense_fire_with("regrowth", {{"growth", "0.01"}, {"lightning", "1e-6"}}));
  model.benchmark({.name = "one-ignition",
                   .settings = {{"size", "8192"}, {"density", "0.62"}, {"fires", "1"}},
                   .steps = 1000000,
                   .baseline = "4096"});
}

}  // namespace fire
