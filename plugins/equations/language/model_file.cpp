#include "model_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "document.hpp"
#include "limits.hpp"

namespace tessera::equations {
namespace {

constexpr int kMostCellsAlongAxis = 1 << 30;
constexpr int kUsualSide[] = {512, 256, 64};
constexpr std::uint32_t kCategoryColors[] = {0x14161C, 0xF2C14E, 0x4C9BE8, 0xE4572E,
                                             0x5FBF77, 0xB07CE8, 0x4DD0CB, 0xF08CB4};

/// Time, and the parameters that every model has.
bool is_reserved(std::string_view name) {
  constexpr std::string_view kTaken[] = {"t",      "step",  "size",     "width",
                                         "height", "depth", "boundary", "kernels"};
  return std::ranges::find(kTaken, name) != std::end(kTaken);
}

std::vector<std::string> model_keys() {
  return {"equations", "name", "summary", "about",      "start",     "dimensions", "size",
          "dx",        "dt",   "steps",   "integrator", "precision", "boundary"};
}

/// As the host takes it, for a model, a preset or an observable.
bool is_plain_name(std::string_view name) {
  const auto is_odd = [](unsigned char byte) { return byte < ' ' || byte == '/' || byte == '='; };
  return !name.empty() && name.size() <= kMostNameBytes && std::ranges::none_of(name, is_odd) &&
         name.find_first_of(" .-") != 0 && name.back() != ' ';
}

std::string as_typed(double number) {
  char digits[32];
  const bool whole = number == std::floor(number) && std::abs(number) < 1e15;
  if (whole) return text(static_cast<std::int64_t>(number));
  return {digits, std::to_chars(digits, std::end(digits), number).ptr};
}

std::array<double, 2> range_of(const Entry& entry) {
  const std::vector<Entry> ends = entry.items();
  if (ends.size() != 2 || ends[0].number() >= ends[1].number())
    entry.refuse("a range is [low, high], with low below high");
  return {ends[0].number(), ends[1].number()};
}

std::string string_or(const Entry& table, std::string_view key, std::string otherwise = "") {
  const std::optional<Entry> entry = table.find(key);
  return entry ? entry->string() : std::move(otherwise);
}

std::uint32_t color_of(const Entry& entry) {
  const std::string typed = entry.string();
  std::uint32_t color = 0;
  if (typed.size() != 7 || typed[0] != '#' ||
      std::from_chars(typed.data() + 1, typed.data() + 7, color, 16).ptr != typed.data() + 7)
    entry.refuse("a colour is written \"#RRGGBB\"");
  return color;
}

/// A table of colours by name, or a list of names, [name, colour] or {name, color}.
std::vector<Category> categories_of(const Entry& entry) {
  std::vector<Category> all;
  const bool by_name = entry.node().is_table();
  for (const Entry& item : by_name ? entry.entries() : entry.items()) {
    if (all.size() == kMostEntries) item.refuse("there can be ", kMostEntries, " categories");
    Category category{"", kCategoryColors[all.size() % std::size(kCategoryColors)]};
    if (by_name) {
      category = {item.key(), color_of(item)};
    } else if (item.node().is_table()) {
      item.allow_keys({"name", "color"});
      category.name = string_or(item, "name");
      if (const auto color = item.find("color")) category.color = color_of(*color);
    } else if (item.node().is_array() && item.items().size() == 2) {
      category = {item.items()[0].string(), color_of(item.items()[1])};
    } else {
      category.name = item.string();
    }
    if (category.name.empty() || category.name[0] == '\0') item.refuse("a category needs a name");
    all.push_back(std::move(category));
  }
  return all;
}

class ModelFileReader {
 public:
  explicit ModelFileReader(const Source& source) : source_(source), document_(source) {}

  ModelFile read() {
    const Entry root = document_.root();
    const std::optional<Entry> model = root.find("model");
    if (!model || !model->node().is_table())
      source_.refuse(model ? model->key_place() : 0, "a model file needs a [model] table");
    for (const Entry& entry : root.entries()) {
      const std::string& key = entry.key();
      if (std::ranges::count(model_keys(), key) > 0) {
        source_.refuse(entry.key_place(), key, " belongs in [model], as ",
                       key == "boundary" ? "[model.boundary]" : key + " = ...");
      }
      if (key == "inputs" || key == "change" || key == "sweep")
        source_.refuse(entry.key_place(), key, " belongs in a run file that names this model file");
    }
    root.allow_keys({"model", "parameters", "presets", "fields", "observables"},
                    " (it stands above every heading)");
    read_model(*model);
    for (const Entry& entry : section("parameters", kMostParameters)) read_parameter(entry);
    file_.dx = spacing(*model, "dx", "The width of a cell");
    program_.dt = spacing(*model, "dt", "The time that a step takes");
    for (const Entry& entry : section("presets", kMostEntries)) read_preset(entry);
    for (const Entry& entry : section("fields", 2 * kMostFields)) read_field(entry);
    if (root.find("observables")) {
      auto& observables = file_.observables.emplace();
      for (const Entry& entry : section("observables", kMostEntries))
        observables.push_back(observable_of(entry));
    }
    return std::move(file_);
  }

 private:
  [[nodiscard]] std::vector<Entry> section(std::string_view name, std::size_t most) const {
    const std::optional<Entry> table = document_.root().find(name);
    if (!table) return {};
    std::vector<Entry> entries = table->entries();
    if (entries.size() > most)
      source_.refuse(entries[most].key_place(), "too many ", name, "; the limit is ", most);
    for (const Entry& entry : entries) {
      const std::string& key = entry.key();
      // TOML gives a key to the heading above it, however far that is.
      if (entry.node().is_string() && name != "observables" &&
          std::ranges::count(model_keys(), key) > 0 && key != "dx" && key != "dt")
        source_.refuse(entry.key_place(), key, " belongs in [model]; move it above [", name, "]");
      check_name(key, entry.key_place());
    }
    return entries;
  }

  void check_name(std::string_view name, Place place) const {
    if (is_plain_name(name)) return;
    source_.refuse(place, in_quotes(name), " cannot be a name: that is one line of 1 to ",
                   kMostNameBytes, " bytes, without / or =, and does not begin with . or -");
  }

  [[nodiscard]] std::string file_stem() const {
    std::string_view stem = source_.file();
    stem.remove_prefix(stem.rfind('/') + 1);
    stem = stem.substr(0, stem.rfind('.'));
    return stem.empty() ? "model" : std::string(stem);
  }

  void read_model(const Entry& model) {
    model.allow_keys(model_keys(), " (parameters go under [parameters])");
    program_.name = string_or(model, "name", file_stem());
    if (const auto name = model.find("name")) check_name(program_.name, name->place());
    program_.summary = string_or(model, "summary");
    if (program_.summary.empty()) program_.summary = program_.name;
    program_.about = string_or(model, "about");
    read_size(model);
    if (const auto steps = model.find("steps"))
      program_.steps = steps->integer(1, std::int64_t{1} << 43);
    if (const auto integrator = model.find("integrator"))
      file_.integrator = static_cast<Integrator>(integrator->choice({"euler", "heun", "rk4"}));
    if (const auto precision = model.find("precision"))
      program_.is_double = precision->choice({"single", "double"}) == 1;
    if (const auto boundary = model.find("boundary")) read_boundary(*boundary);

    const std::optional<Entry> equations = model.find("equations");
    if (!equations)
      source_.refuse(model.key_place(), "[model] needs equations, such as \"du/dt = lap(u)\"");
    file_.equations_place = equations->key_place();
    file_.equations = statements_of(*equations);
    if (const auto start = model.find("start")) file_.start = statements_of(*start);
  }

  /// One text, or a list of them.
  [[nodiscard]] std::vector<Statement> statements_of(const Entry& entry) const {
    if (!entry.node().is_array() && !entry.node().is_string())
      entry.refuse(entry.key(), " holds statements in quotes, as in start = \"u = 1\"");
    std::vector<Statement> all;
    for (const Entry& part : entry.node().is_array() ? entry.items() : std::vector{entry})
      std::ranges::move(parse_statements(part.snippet(), source_), std::back_inserter(all));
    return all;
  }

  [[nodiscard]] Expression expression_of(const Entry& entry) const {
    if (entry.node().is_number()) return {.place = entry.place(), .number = entry.number()};
    if (!entry.node().is_string())
      entry.refuse(in_quotes(entry.key()), " must be a number, or an expression in quotes");
    return parse_expression(entry.snippet(), source_);
  }

  void read_size(const Entry& model) {
    const std::optional<Entry> size = model.find("size");
    const bool listed = size && size->node().is_array();
    std::vector<Entry> sides = listed ? size->items() : std::vector<Entry>{};
    int& dimensions = program_.dimensions;
    if (listed) dimensions = std::clamp(static_cast<int>(sides.size()), 1, 3);
    if (const auto given = model.find("dimensions"))
      dimensions = static_cast<int>(given->integer(1, 3));
    if (size && !listed) sides.assign(dimensions, *size);
    if (size && std::ssize(sides) != dimensions)
      size->refuse("'size' must be one number, or a list of ", dimensions, ", one a dimension");
    for (int axis = 0; axis < dimensions; ++axis) {
      program_.size[axis] = size ? static_cast<int>(sides[axis].integer(1, kMostCellsAlongAxis))
                                 : kUsualSide[dimensions - 1];
    }
  }

  void read_boundary(const Entry& boundary) {
    const int sides = 2 * program_.dimensions;
    if (!boundary.node().is_table()) {
      for (int side = 0; side < sides; ++side) read_side(boundary, side);
      program_.boundary_is_parameter = program_.sides[0] != Edge::given;
      return;
    }
    program_.boundary_is_parameter = false;
    boundary.allow_keys({kSideNames.begin(), kSideNames.begin() + sides});
    for (int side = 0; side < sides; ++side) {
      if (const auto entry = boundary.find(kSideNames[side])) read_side(*entry, side);
    }
    for (int side = 0; side < sides; ++side) {
      const std::optional<Entry> entry = boundary.find(kSideNames[side]);
      if (entry && program_.sides[side] != Edge::periodic &&
          program_.sides[side ^ 1] == Edge::periodic) {
        source_.refuse(entry->key_place(), kSideNames[side], " is a wall, so ",
                       kSideNames[side ^ 1], " cannot be periodic; set ", kSideNames[side ^ 1],
                       " = \"no-flux\", or give it values");
      }
    }
  }

  void read_side(const Entry& entry, int side) {
    Edge& edge = program_.sides[side];
    if (entry.node().is_number())
      entry.refuse("say which field has that value, as in ", entry.key(), " = { u = 1 }");
    if (!entry.node().is_table()) {
      edge = static_cast<Edge>(entry.choice({"periodic", "no-flux", "closed"}));
      file_.sides[side].closed = edge == Edge::given;
      return;
    }
    edge = Edge::no_flux;
    for (const Entry& field : entry.entries()) {
      Condition& condition = file_.sides[side].conditions[field.key()];
      condition.place = field.key_place();
      const auto word = field.node().value<std::string_view>();
      if (word == "no-flux" || word == "no_flux") continue;
      edge = Edge::given;
      Entry amount = field;
      if (field.node().is_table()) {
        field.allow_keys({"value", "gradient"});
        if (field.entries().size() != 1) field.refuse("give either a value or a gradient");
        amount = field.entries()[0];
      }
      const bool is_gradient = field.node().is_table() && amount.key() == "gradient";
      condition.kind = is_gradient ? Condition::Kind::gradient : Condition::Kind::value;
      condition.amount = expression_of(amount);
    }
  }

  [[nodiscard]] int parameter_called(std::string_view name) const {
    const auto found = std::ranges::find(program_.parameters, spelt_out(name),
                                         [](const auto& each) { return spelt_out(each.name); });
    return found == program_.parameters.end()
               ? -1
               : static_cast<int>(found - program_.parameters.begin());
  }

  static double value_of(const Parameter& parameter, const Entry& entry) {
    if (parameter.kind == Parameter::Kind::boolean) return entry.truth() ? 1 : 0;
    if (entry.node().is_string()) {
      entry.refuse(in_quotes(parameter.name),
                   " must be a number, without quotes; a formula belongs in the equations");
    }
    const double value = parameter.kind == Parameter::Kind::integer
                             ? static_cast<double>(entry.integer(-INT32_MAX, INT32_MAX))
                             : entry.number();
    if (value < parameter.low || value > parameter.high) {
      entry.refuse(in_quotes(parameter.name), " is outside its range, ", parameter.low, " to ",
                   parameter.high);
    }
    if ((parameter.name == "dx" || parameter.name == "dt") && value <= 0)
      entry.refuse(parameter.name, " must be above 0");
    return value;
  }

  void read_parameter(const Entry& entry) {
    const std::string& name = entry.key();
    if (!is_name(name)) {
      source_.refuse(entry.key_place(), in_quotes(name),
                     " cannot be a parameter's name: use letters, digits and _");
    }
    if (is_reserved(name) || parameter_called(name) >= 0)
      source_.refuse(entry.key_place(), "the name ", in_quotes(name), " is taken; choose another");
    Parameter parameter{.name = name};
    const std::optional<Entry> value = entry.node().is_table() ? entry.find("value") : entry;
    if (entry.node().is_table()) read_options(entry, parameter);
    if (!value) entry.refuse(in_quotes(name), " needs a value");
    if (value->node().is_boolean() && name != "dx" && name != "dt")
      parameter = {name, parameter.help, "", Parameter::Kind::boolean};
    parameter.value = value_of(parameter, *value);
    file_.parameter_places[name] = entry.key_place();
    program_.parameters.push_back(std::move(parameter));
  }

  static void read_options(const Entry& entry, Parameter& parameter) {
    entry.allow_keys({"value", "range", "help", "unit", "type", "logarithmic"});
    parameter.help = string_or(entry, "help");
    parameter.unit = string_or(entry, "unit");
    if (const auto type = entry.find("type"))
      parameter.kind = static_cast<Parameter::Kind>(type->choice({"real", "integer"}));
    if (const auto range = entry.find("range")) {
      const auto [low, high] = range_of(*range);
      parameter.low = low;
      parameter.high = high;
      if (parameter.kind == Parameter::Kind::integer) {
        for (const Entry& end : range->items()) value_of(parameter, end);
      }
    }
    if (const auto logarithmic = entry.find("logarithmic")) {
      parameter.logarithmic = logarithmic->truth();
      if (parameter.logarithmic && parameter.low <= 0)
        logarithmic->refuse("a logarithmic slider needs a range that lies above 0");
    }
  }

  /// dx or dt, from [model] or [parameters].
  int spacing(const Entry& model, const char* name, const char* help) {
    const std::optional<Entry> entry = model.find(name);
    if (entry && parameter_called(name) >= 0)
      source_.refuse(entry->key_place(), name, " is also in [parameters]; keep one of them");
    if (entry) read_parameter(*entry);
    if (parameter_called(name) < 0) program_.parameters.push_back({.name = name, .value = 1});
    const int index = parameter_called(name);
    Parameter& parameter = program_.parameters[index];
    parameter.kind = Parameter::Kind::real;
    if (parameter.help.empty()) parameter.help = help;
    parameter.low = std::max(parameter.low, 0.0);
    return index;
  }

  void read_preset(const Entry& table) {
    Preset& preset = program_.presets.emplace_back(Preset{.name = table.key()});
    std::vector<std::string> known;
    for (const Parameter& parameter : program_.parameters) known.push_back(parameter.name);
    const char* const extents[] = {"size", "width", "height", "depth"};
    known.insert(known.end(), extents, extents + 1 + program_.dimensions);
    if (program_.boundary_is_parameter) known.emplace_back("boundary");

    for (const Entry& entry : table.entries()) {
      const std::string& key = entry.key();
      const int index = parameter_called(key);
      if (key == "help" && entry.node().is_string()) {
        preset.help = entry.string();
      } else if (index >= 0) {
        const Parameter& parameter = program_.parameters[index];
        const double value = value_of(parameter, entry);
        const bool is_truth = parameter.kind == Parameter::Kind::boolean;
        preset.values.emplace_back(parameter.name,
                                   is_truth ? (value != 0 ? "true" : "false") : as_typed(value));
      } else if (std::ranges::find(known, key) == known.end()) {
        source_.refuse(entry.key_place(), in_quotes(key), " is no parameter; ", advice(key, known));
      } else if (key == "boundary") {
        preset.values.emplace_back(
            key, entry.choice({"periodic", "no-flux"}) == 0 ? "periodic" : "no-flux");
      } else {
        preset.values.emplace_back(key, text(entry.integer(1, kMostCellsAlongAxis)));
      }
    }
  }

  void read_field(const Entry& table) {
    table.allow_keys({"palette", "range", "unit", "help", "shown", "categories", "type"});
    Field field{table.key(), string_or(table, "help"), string_or(table, "unit")};
    if (const auto palette = table.find("palette")) {
      const std::vector<std::string> names = {"viridis", "inferno", "magma",    "plasma",
                                              "cividis", "grey",    "coolwarm", "cyclic"};
      field.palette = palette->string() == "gray" ? "grey" : names[palette->choice(names)];
    }
    if (const auto range = table.find("range")) field.range = range_of(*range);
    if (const auto categories = table.find("categories"))
      field.categories = categories_of(*categories);
    field.is_integer = !field.categories.empty();
    if (const auto type = table.find("type")) {
      const bool is_integer = type->choice({"real", "integer"}) == 1;
      if (field.is_integer && !is_integer) type->refuse("a field with categories is an integer");
      field.is_integer = is_integer;
    }
    if (const auto shown = table.find("shown")) {
      field.shown = shown->truth();
      for (const FieldText& other : file_.fields) {
        if (field.shown && other.field.shown)
          shown->refuse("one field is shown at a time, and ", in_quotes(other.field.name), " is");
      }
    }
    file_.fields.push_back({table.key_place(), std::move(field)});
  }

  [[nodiscard]] ObservableText observable_of(const Entry& entry) const {
    if (entry.key() == "time" || entry.key() == "step")
      source_.refuse(entry.key_place(), "every run has a ", entry.key(), "; choose another name");
    if (!entry.node().is_table()) return {entry.key_place(), {entry.key()}, expression_of(entry)};
    entry.allow_keys({"value", "help", "unit"});
    const std::optional<Entry> value = entry.find("value");
    if (!value) entry.refuse(in_quotes(entry.key()), " needs a value");
    return {entry.key_place(),
            {entry.key(), string_or(entry, "help"), string_or(entry, "unit")},
            expression_of(*value)};
  }

  const Source& source_;
  Document document_;
  ModelFile file_;
  Program& program_ = file_.program;
};

}  // namespace

ModelFile read_model_file(const Source& source) { return ModelFileReader(source).read(); }

}  // namespace tessera::equations
