#include "landscape.hpp"
#include "wildfire.hpp"

namespace wildfire {
namespace {

/// `burned_at` holds a step exactly where there is fire or ash.
void write_state(const Wildfire& /*rule*/, const tessera::CellWriter& writer, double value) {
  auto cell = writer.get<Wildfire::Cell>();
  cell.state = static_cast<State>(value);
  if (cell.state == kEmpty || cell.state == kTree) {
    cell.burned_at = kNever;
  } else if (cell.state == kFire || cell.burned_at == kNever) {
    cell.burned_at = static_cast<std::int32_t>(writer.step());
  }
  writer.set(cell);
}

double burned_hectares(const Wildfire& rule, const tessera::Tally& totals) {
  return totals["burned"] * rule.cell_width * rule.cell_height / 10000;
}

/// One front crosses generated hills.
tessera::Benchmark front(tessera_backend backend, int side) {
  const std::string size = std::to_string(side);
  const tessera::Settings settings = {{"width", size},
                                      {"height", size},
                                      {"terrain", "hills"},
                                      {"ignite", "left-edge"},
                                      {"wind_speed", "8"}};
  return {size, backend, settings, 0, 128, 2 * sizeof(Wildfire::Cell)};
}

void describe_parameters(tessera::Describe<Wildfire>& model) {
  model.group("Wind");
  model.parameter(&Wildfire::wind_speed, "wind_speed", "The wind's speed")
      .range(0, 50)
      .unit("m/s")
      .live();
  model
      .parameter(&Wildfire::wind_from, "wind_from",
                 "Where the wind comes from, clockwise from north: 225 is the south-west")
      .range(0, 360)
      .unit("degrees")
      .live();

  model.group("Fire");
  model.text("ignite", "",
             "Cells lit at the start: x,y, several joined by ';', or left-edge; else the centre");
  model.parameter(&Wildfire::p0, "p0", "Chance of spread in uniform fuel, on the level, in a calm")
      .range(0, 1)
      .live();
  model.parameter(&Wildfire::c1, "c1", "How much wind helps the spread along it")
      .range(0, 1)
      .unit("s/m")
      .live();
  model.parameter(&Wildfire::c2, "c2", "How much wind hinders the spread across and against it")
      .range(0, 1)
      .unit("s/m")
      .live();
  model.parameter(&Wildfire::a, "a", "How much a slope helps the spread uphill")
      .range(0, 1)
      .unit("1/degree")
      .live();

  model.group("Land");
  model.file("fuel_table", TESSERA_PARAMETER_TABLE,
             "A CSV file of code, vegetation and density, in place of the Canadian FBP codes");
  model.real("cell_size", kDefaultCellMetres, "A cell's side; by default the maps' own, or 30")
      .range(0.001, 100000)
      .unit("m")
      .logarithmic()
      .optional();
  model.choice("terrain", {"flat", "hills"},
               "What stands in for a missing map: uniform flat fuel, or hills with patchy fuel");
  model.integer("terrain_seed", 1, "Picks the hills; every replica has the same ones")
      .range(0, 1e9);
  model.real("relief", 1200, "The greatest height that the hills can have")
      .range(1, 10000)
      .unit("m")
      .logarithmic();
  model.real("hill_size", 110, "The width of a hill").range(4, 4096).unit("cells").logarithmic();
}

}  // namespace

void Wildfire::describe(tessera::Describe<Wildfire>& model) {
  model.name("wildfire", "A fire driven by wind, slope and fuel; an uncalibrated research model");
  model.quiet_without("burning");
  model.default_steps(240);
  model.boundaries({tessera::Boundary::closed});
  describe_parameters(model);

  // The backdrop shows the fuel, and covers `empty` except where fuel was cleared.
  model.field(&Cell::state, "state", "What each cell holds")
      .categories({{"empty", 0xE6DCC3, 230},
                   {"tree", 0x3F8F4A, 0},
                   {"fire", 0xFFB020},
                   {"ash", 0x2E120C, 185}})
      .on_top(kFire)
      .written_by(write_state);
  model.field(&Cell::burned_at, "burned_at", "The step at which a cell caught fire; -1 if never")
      .unit("steps")
      .palette("inferno")
      .missing(kNever)
      .read_only();
  model.layer("fuel", "The fuel's code").unit("code").missing(kNoData);
  model.layer("elevation", "The height of the ground").unit("m").missing(kNoData);

  model.observable("burning", "Cells on fire");
  model.observable("burned", "Cells that have caught fire, with those still burning");
  model.observable("burned_hectares", "Their area", burned_hectares).unit = "ha";

  model.preset("hills", "A south-westerly drives the fire over hills and patchy fuel",
               {{"terrain", "hills"}, {"wind_speed", "5"}, {"wind_from", "225"}});
  model.preset("gale", "A strong westerly draws the fire into a fan",
               {{"wind_speed", "15"}, {"wind_from", "270"}});
  model.preset("front", "A line of fire crosses the hills from the west",
               {{"terrain", "hills"}, {"ignite", "left-edge"}, {"wind_speed", "6"}});
  model.preset("smoulder", "Damp fuel, just above the threshold: a ragged fire that may die",
               {{"p0", "0.265"}});

  model.benchmark(front(TESSERA_BACKEND_CUDA, 4096));
  model.benchmark(front(TESSERA_BACKEND_CPU, 1024));
}

}  // namespace wildfire
