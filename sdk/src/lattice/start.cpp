#include "src/lattice/start.hpp"

#include <algorithm>
#include <cmath>

#include "src/lattice/fields.hpp"

namespace tessera::lattice {

Start::Start(const RuleType& type, AnyRule& rule, Setup& setup)
    : type_(type), rule_(&rule), setup_(setup), sources_(type.plan->fields.size()) {
  read_geometry();
  for (std::size_t field = 0; field < sources_.size(); ++field) take_input(field);
  rule.prepare(*this);
  rule_ = nullptr;
  check_geometry();
  if (type.ground_bytes > 0 && ground_.size() == 0) {
    throw failed("the rule has a Ground, so its prepare() must call grid.ground()");
  }
  std::stable_sort(dots_.begin(), dots_.end(),
                   [](const Dot& a, const Dot& b) { return a.row < b.row; });
}

void Start::read_geometry() {
  const std::vector<Boundary>& offered = type_.plan->boundaries;
  const Values& values = setup_.values;
  Sides sides = type_.plan->sides
                    ? type_.plan->sides(rule_->data())
                    : Sides::all(offered.at(offered.size() > 1 ? values.integer("boundary") : 0));
  if (on_line()) sides.top = sides.bottom = Boundary::periodic;
  const bool volume = type_.plan->volume;
  if (!volume) sides.front = sides.back = Boundary::periodic;
  const auto side = [&](const char* name) { return static_cast<int>(values.integer(name)); };
  geometry_ = {side("width"), on_line() ? 1 : side("height"), type_.planes, type_.cells_per_word,
               sides,         volume ? side("depth") : 1,     volume};
  if (const double rows = static_cast<double>(geometry_.height) * geometry_.depth;
      rows > kLargestSide) {
    setup_.host.require_memory(2 * rows * static_cast<double>(geometry_.row_bytes()));
    throw invalid("height times depth can be at most ", kLargestSide);
  }
  if (!setup_.banded) geometry_ = geometry_.compact();
}

void Start::check_geometry() const {
  const Sides& sides = geometry_.sides;
  if (geometry_.wraps_x() != (sides.right == Boundary::periodic) ||
      geometry_.wraps_y() != (sides.bottom == Boundary::periodic) ||
      geometry_.wraps_z() != (sides.back == Boundary::periodic)) {
    throw invalid("one side is periodic, but not the opposite one");
  }
  if (sides.has(Boundary::given) && !type_.plan->gives_beyond) {
    throw failed("a boundary that is `given` needs the rule to have `features`, and `TESSERA_RULE ",
                 "Cell beyond(tessera::Wall wall, Cell inside) const`");
  }
  if (type_.plan->lattice == TESSERA_LATTICE_HEXAGONAL && geometry_.wraps_y() &&
      geometry_.height % 2 != 0)
    throw invalid("height is ", geometry_.height, ", but hexagons wrap round only if it is even");
  const int radius = type_.stepping.radius;
  const auto check = [&](const char* name, int size, Boundary low, Boundary high) {
    if (size >= radius || (low != Boundary::given && high != Boundary::given)) return;
    throw invalid(name, " is ", size, ", but between these walls it must be at least ", radius);
  };
  check("width", geometry_.width, sides.left, sides.right);
  check("height", geometry_.height, sides.top, sides.bottom);
  check("depth", geometry_.depth, sides.front, sides.back);
}

std::size_t Start::index_of(std::string_view field) const {
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const FieldPlan& plan = type_.plan->fields[index];
    if (plan.field->data().name == field && !plan.derived) return index;
  }
  throw failed("prepare() names a field '", field,
               "' that describe() does not, or that is derived");
}

void Start::take_input(std::size_t field) {
  const FieldPlan& plan = type_.plan->fields[field];
  const Field::Data& data = plan.field->data();
  if ((data.flags & TESSERA_FIELD_INPUT) == 0) return;
  const tessera_raster* const raster = setup_.host.raster(data.name);
  if (raster == nullptr) return;
  resize(raster->width, raster->height,
         TESSERA_HAS(tessera_raster, raster, depth) ? raster->depth : 1,
         text("the input for '", data.name, "'"));
  // Where the file has no data, a field takes its own word for that, if it has one.
  double no_data = std::nan("");
  if (!data.categories.empty()) no_data = 0;
  if ((data.flags & TESSERA_FIELD_HAS_MISSING) != 0) no_data = data.missing;
  sources_[field] = {raster, [raster, no_data](int x, int y, int z) {
                       const double value =
                           raster->values[(z * raster->height + y) * raster->width + x];
                       return std::isnan(value) ? no_data : value;
                     }};
  if (plan.layer) return;
  // A small input may lie in a vast grid, which must be refused before all its cells are read.
  try {
    setup_.host.require_memory(2.0 * geometry_.rows() * static_cast<double>(geometry_.row_bytes()));
  } catch (const Error&) {
    sources_[field].awaits_check = true;
    return;
  }
  check_input(field, {0, geometry_.rows()});
}

void Start::check_input(std::size_t field, RowRange rows) const {
  const FieldPlan& plan = type_.plan->fields[field];
  for (int row = rows.first; row < rows.end; ++row) {
    const auto [y, z] = geometry_.line_of(row);
    for (int x = 0; x < geometry_.width; ++x)
      check_value(plan, sources_[field].value(x, y, z), {x, y, z});
  }
}

void Start::resize(std::uint64_t width, std::uint64_t height, std::uint64_t depth,
                   const std::string& source) {
  const Plan& plan = *type_.plan;
  const auto as_text = [&](std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    return text(x, " x ", y, plan.volume || z != 1 ? text(" x ", z) : "");
  };
  const std::string size = text(source, " is ", as_text(width, height, depth));
  const std::uint64_t largest = plan.volume ? kLargestVolumeSide : kLargestSide;
  if (std::min({width, height, depth}) == 0 || std::max({width, height, depth}) > largest)
    throw invalid(size, ", but a side must be from 1 to ", largest);
  if (on_line() && height != 1) throw invalid(size, ", but this lattice is a single row");
  if (!plan.volume && depth != 1) throw invalid(size, ", but this lattice is flat");
  const bool other_width = static_cast<int>(width) != geometry_.width;
  const bool other_height = static_cast<int>(height) != geometry_.height;
  const bool other_depth = static_cast<int>(depth) != geometry_.depth;
  const std::string grid = as_text(geometry_.width, geometry_.height, geometry_.depth);
  if (sized_by_ && (other_width || other_height || other_depth))
    throw invalid(size, ", but ", *sized_by_, " is ", grid);
  if ((other_width && geometry_.width != plan.default_width) ||
      (other_height && geometry_.height != plan.default_height) ||
      (other_depth && geometry_.depth != plan.default_depth)) {
    throw invalid(size, ", but ", plan.volume ? "width, height and depth" : "width and height",
                  " ask for ", grid, "; leave them out");
  }
  sized_by_ = source;
  setup_.values.resolve_integer("width", static_cast<std::int64_t>(width));
  if (!on_line()) setup_.values.resolve_integer("height", static_cast<std::int64_t>(height));
  if (plan.volume) setup_.values.resolve_integer("depth", static_cast<std::int64_t>(depth));
  read_geometry();
}

void Start::prefer(Boundary boundary) {
  const std::vector<Boundary>& offered = type_.plan->boundaries;
  const auto found = std::find(offered.begin(), offered.end(), boundary);
  if (found == offered.end())
    throw failed("describe() does not offer the boundary ", name_of(boundary));
  if (offered.size() == 1 || setup_.values.given("boundary")) return;
  setup_.values.resolve_integer("boundary", found - offered.begin());
  read_geometry();
}

const tessera_raster* Start::input(std::string_view field) const {
  return sources_[index_of(field)].input;
}

void Start::fill(std::string_view field, ValueAt value) {
  Source& source = sources_[index_of(field)];
  if (source.input == nullptr) source.value = std::move(value);
}

void Start::set(std::string_view field, Point cell, double value) {
  const std::size_t index = index_of(field);
  if (cell.x < 0 || cell.x >= geometry_.width || cell.y < 0 || cell.y >= geometry_.height ||
      cell.z < 0 || cell.z >= geometry_.depth) {
    throw invalid("the cell ", cell.x, ",", cell.y, cell.z != 0 ? text(",", cell.z) : "",
                  " lies outside the grid");
  }
  if (type_.plan->fields[index].layer) throw failed("prepare() can fill a layer, but not set it");
  check_value(type_.plan->fields[index], value, cell);
  dots_.push_back({cell.x, cell.z * geometry_.height + cell.y, index, value});
}

Prepare::ValueAt Start::starting(std::string_view field) const {
  const std::size_t index = index_of(field);
  const FieldPlan& plan = type_.plan->fields[index];
  if (sources_[index].value) return sources_[index].value;
  if (plan.layer) return [](int /*x*/, int /*y*/) { return 0.0; };
  return [rule = rule_, layout = plan.layout, pass = Pass{geometry_, setup_.key()}](int x, int y,
                                                                                    int z) {
    thread_local std::vector<std::uint32_t> words;
    words.resize(pass.geometry.planes);
    rule->start(pass, x / pass.geometry.cells_per_word, z * pass.geometry.height + y, words.data());
    return layout.number(layout.read(words.data(), 1, x % pass.geometry.cells_per_word));
  };
}

void* Start::allocate_ground(std::size_t bytes_per_cell) {
  if (bytes_per_cell != type_.ground_bytes)
    throw failed("grid.ground() must give the rule's Ground");
  setup_.host.require_memory(static_cast<double>(bytes_per_cell) * geometry_.width *
                             geometry_.rows());
  ground_ = cpu::Buffer<std::byte>(bytes_per_cell * geometry_.width * geometry_.rows());
  return ground_.data();
}

std::vector<RowRange> Start::changed_rows() const {
  for (std::size_t field = 0; field < sources_.size(); ++field) {
    if (sources_[field].value && !type_.plan->fields[field].layer) return {{0, geometry_.rows()}};
  }
  // Bringing over the rows of a short gap is quicker than another transfer.
  constexpr std::size_t kShortGapBytes = 1U << 20;
  std::vector<RowRange> ranges;
  for (const Dot& dot : dots_) {
    if (ranges.empty() ||
        RowRange{ranges.back().end, dot.row}.count() * geometry_.row_bytes() > kShortGapBytes) {
      ranges.push_back({dot.row, 0});
    }
    ranges.back().end = dot.row + 1;
  }
  return ranges;
}

void Start::overlay(const Job& job) const {
  const Pass& pass = job.pass;
  for (std::size_t field = 0; field < sources_.size(); ++field) {
    const FieldPlan& plan = type_.plan->fields[field];
    if (!sources_[field].value || plan.layer) continue;
    if (sources_[field].awaits_check) check_input(field, pass.written);
    setup_.host.parallel_for(pass.written.count(), [&](std::uint64_t index) {
      const int row = pass.written.first + static_cast<int>(index);
      const auto [y, z] = geometry_.line_of(row);
      for (int x = 0; x < geometry_.width; ++x) {
        write_value(plan, job.rule, CellWriter(pass.target_row(row), geometry_.pitch, x, 0),
                    sources_[field].value(x, y, z));
      }
    });
  }
  auto dot = std::partition_point(dots_.begin(), dots_.end(), [&](const Dot& candidate) {
    return candidate.row < pass.written.first;
  });
  for (; dot != dots_.end() && dot->row < pass.written.end; ++dot) {
    write_value(type_.plan->fields[dot->field], job.rule,
                CellWriter(pass.target_row(dot->row), geometry_.pitch, dot->x, 0), dot->value);
  }
}

}  // namespace tessera::lattice
