#include "by_chance.hpp"
#include "by_ellipse.hpp"
#include "landscape.hpp"
#include "tessera/model/usage.hpp"

namespace wildfire {
namespace {

constexpr const char* kAbout =
    "A cell burns for one step. Each burning neighbour lights it with a chance that rises "
    "with its fuel, with the wind behind the fire, and uphill. With spread = ellipse the "
    "front moves at a rate instead. Do not use either to predict a real fire.\n\n"
    "  p0 (1 + vegetation) (1 + density)\n"
    "    exp(wind_speed (c1 + c2 (cos(theta) - 1)))\n"
    "    exp(a slope)\n\n"
    "Things to try: turn the wind while it burns. Paint a firebreak of empty cells. Show "
    "burned_at, which maps the fire's arrival.\n\n"
    "The probabilistic automaton of Alexandridis, Vakalis, Siettos and Bafas (2008).";

/// `burned_at` holds a step exactly where there is fire or ash.
template <class Cell>
Cell painted(const tessera::CellWriter& writer, double value) {
  auto cell = writer.get<Cell>();
  cell.state = static_cast<State>(value);
  if (cell.state == kEmpty || cell.state == kTree) {
    cell.burned_at = kNever;
  } else if (cell.state == kFire || cell.burned_at == kNever) {
    cell.burned_at = static_cast<std::int32_t>(writer.step());
  }
  return cell;
}

void write_state(const ByChance& /*rule*/, const tessera::CellWriter& writer, double value) {
  writer.set(painted<ByChance::Cell>(writer, value));
}

/// So does `arrival` a time. A fire is the origin of a wavelet, of which its neighbours must hear.
void write_state(const ByEllipse& rule, const tessera::CellWriter& writer, double value) {
  const auto old = writer.get<FrontCell>();
  if (value == double{kTree} && old.state == kTree) return;
  const auto stamped = painted<FrontCell>(writer, value);
  const float now = rule.minutes_at(writer.step());
  FrontCell cell{stamped.state, stamped.burned_at};
  if (cell.state == kAsh) cell.arrival = old.burned_at == kNever ? now : old.arrival;
  if (cell.state == kFire) {
    cell.arrival = now;
    cell.hold({{}, now, now}, rule.weather);
    cell.stamp = stamp_of(writer.step()) + 1;
  }
  writer.set(cell);
}

double burned_hectares(const Common& rule, const tessera::Tally& totals) {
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
  return {size, backend, settings, 0, 128, 2 * sizeof(ByChance::Cell)};
}

void usage(tessera::Usage& run) {
  const tessera::Values& values = run.values();
  run.ends(true);
  if (values.text("spread") == "ellipse") {
    run.unused({"p0", "c1", "c2", "a"}, "spread is ellipse");
  } else {
    run.unused({"rate", "step_minutes", "wind_gain", "slope_gain"}, "spread is not ellipse");
  }
  const bool hills = values.text("terrain") == "hills";
  if (run.has_input("fuel") && run.has_input("elevation"))
    run.unused({"terrain", "terrain_seed", "relief", "hill_size"}, "both maps are given");
  if (!hills) run.unused({"terrain_seed", "relief", "hill_size"}, "the terrain is flat");
  if (!hills && !run.has_input("elevation")) run.unused({"a", "slope_gain"}, "the ground is level");
}

template <class Rule>
void describe_fire(tessera::Describe<Rule>& model) {
  model.group("Wind");
  model.parameter(&Common::wind_speed, "wind_speed", "The wind's speed")
      .range(0, 50)
      .unit("m/s")
      .live();
  model
      .parameter(&Common::wind_from, "wind_from",
                 "Where the wind comes from, clockwise from north: 225 is the south-west")
      .range(0, 360)
      .unit("degrees")
      .live();

  model.group("Fire");
  model
      .parameter(&Common::spread, "spread",
                 "By a chance for each neighbour, or at a rate on an ellipse")
      .choices({"chance", "ellipse"});
  model.text("ignite", "",
             "Cells lit at the start: x,y, several joined by ';', or left-edge; else the centre");
  model.text(
      "ignite_at", "",
      "Places lit at the start, in the maps' coordinates: east,north, several joined by ';'");
  model
      .integer("ignitions", 0,
               "Cells with fuel lit at random, by the input ignition_weight if given")
      .range(0, 1e6);

  model.group("Spread by chance");
  model.parameter(&Common::p0, "p0", "Chance of spread in uniform fuel, on the level, in a calm")
      .range(0, 1)
      .live();
  model.parameter(&Common::c1, "c1", "How much wind helps the spread along it")
      .range(0, 1)
      .unit("s/m")
      .live();
  model.parameter(&Common::c2, "c2", "How much wind hinders the spread across and against it")
      .range(0, 1)
      .unit("s/m")
      .live();
  model.parameter(&Common::a, "a", "How much a slope helps the spread uphill")
      .range(0, 1)
      .unit("1/degree")
      .live();

  model.group("Spread on an ellipse");
  model
      .parameter(&Common::rate, "rate",
                 "The rate of spread in uniform fuel, on the level, in a calm")
      .range(0.001, 1000)
      .unit("m/min")
      .logarithmic()
      .live();
  model.parameter(&Common::step_minutes, "step_minutes", "The length of a step")
      .range(0.001, 1000)
      .unit("min")
      .logarithmic();
  model.parameter(&Common::wind_gain, "wind_gain", "How much wind draws out the ellipse")
      .range(0, 1)
      .unit("s/m")
      .live();
  model.parameter(&Common::slope_gain, "slope_gain", "How much a slope draws it out uphill")
      .range(0, 20)
      .live();
}

void describe_land(tessera::Description& model) {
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

template <class Rule>
void describe_either(tessera::Describe<Rule>& model) {
  using Cell = typename Rule::Cell;
  model.name("wildfire", "A fire driven by wind, slope and fuel; an uncalibrated research model");
  model.about(kAbout);
  model.quiet_without("burning");
  model.default_steps(240);
  model.boundaries({tessera::Boundary::closed});
  describe_fire(model);
  describe_land(model);

  // The backdrop shows the fuel, and covers `empty` except where fuel was cleared.
  model.field(&Cell::state, "state", "What each cell holds")
      .categories({{"empty", 0xE6DCC3, 230},
                   {"tree", 0x3F8F4A, 0},
                   {"fire", 0xFFB020},
                   {"ash", 0x2E120C, 185}})
      .on_top(kFire)
      .written_by([](const Rule& rule, const tessera::CellWriter& writer, double value) {
        write_state(rule, writer, value);
      });
  model.field(&Cell::burned_at, "burned_at", "The step at which a cell caught fire; -1 if never")
      .unit("steps")
      .palette("inferno")
      .missing(kNever)
      .read_only();
  model.layer("fuel", "The fuel's code").unit("code").missing(kNoData);
  model.layer("elevation", "The height of the ground").unit("m").missing(kNoData);
  model.layer("ignition_weight", "How likely a random ignition is here, relative to other cells")
      .missing(kNoData);
  model.plan().fields.back().field->flags(TESSERA_FIELD_DISPLAY_ONLY);

  model.observable("burning", "Cells on fire");
  model.observable("burned", "Cells that have caught fire, with those still burning");
  model.observable("burned_hectares", "Their area", burned_hectares).unit = "ha";
}

}  // namespace

void ByEllipse::describe(tessera::Describe<ByEllipse>& model) {
  describe_either(model);
  model.field(&Cell::arrival, "arrival", "When the fire reached the cell's centre; -1 if never")
      .unit("min")
      .palette("inferno")
      .missing(kNever)
      .read_only();
  tessera::Observable& time = model.observable(
      "time", "Minutes since the start", [](const ByEllipse& rule, const tessera::Tally& totals) {
        return static_cast<double>(totals.step()) * rule.step_minutes;
      });
  time.unit = "min";
  time.time = true;
}

/// The first rule speaks for the model.
void ByChance::describe(tessera::Describe<ByChance>& model) {
  describe_either(model);
  tessera::describe_usage(usage);

  model.preset("showcase", "A fire runs before the wind across hills, woods and lakes",
               {{"terrain", "hills"}, {"wind_speed", "4"}, {"wind_from", "235"}});
  model.preset("hills", "A south-westerly drives the fire over hills and patchy fuel",
               {{"terrain", "hills"}, {"wind_speed", "5"}, {"wind_from", "225"}});
  model.preset("gale", "A strong westerly draws the fire into a fan",
               {{"wind_speed", "15"}, {"wind_from", "270"}});
  model.preset("front", "A line of fire crosses the hills from the west",
               {{"terrain", "hills"}, {"ignite", "left-edge"}, {"wind_speed", "6"}});
  model.preset("smoulder", "Damp fuel, just above the threshold: a ragged fire that may die",
               {{"p0", "0.265"}});
  model.preset(
      "ellipse", "Eight hours of spread at a rate: more wind makes a faster, longer fire",
      {{"spread", "ellipse"}, {"step_minutes", "2"}, {"wind_speed", "5"}, {"wind_from", "240"}});

  model.benchmark(front(TESSERA_BACKEND_CUDA, 4096));
  model.benchmark(front(TESSERA_BACKEND_CPU, 1024));
}

}  // namespace wildfire
