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
                   [](const Dot& a, const Dot& b) { return a.cell.y < b.cell.y; });
}

void Start::read_geometry() {
  const std::vector<Boundary>& offered = type_.plan->boundaries;
  const Values& values = setup_.values;
  Sides sides = type_.plan->sides
                    ? type_.plan->sides(rule_->data())
                    : Sides::all(offered.at(offered.size() > 1 ? values.integer("boundary") : 0));
  if (on_line()) sides.top = sides.bottom = Boundary::periodic;
  geometry_ = {static_cast<int>(values.integer("width")),
               on_line() ? 1 : static_cast<int>(values.integer("height")), type_.planes,
               type_.cells_per_word, sides};
  if (!setup_.banded) geometry_ = geometry_.compact();
}

void Start::check_geometry() const {
  const Sides& sides = geometry_.sides;
  if (geometry_.wraps_x() != (sides.right == Boundary::periodic) ||
      geometry_.wraps_y() != (sides.bottom == Boundary::periodic)) {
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
  resize(raster->width, raster->height, text("the input for '", data.name, "'"));
  // Where the file has no data, a field takes its own word for that, if it has one.
  double no_data = std::nan("");
  if (!data.categories.empty()) no_data = 0;
  if ((data.flags & TESSERA_FIELD_HAS_MISSING) != 0) no_data = data.missing;
  sources_[field] = {raster, [raster, no_data](int x, int y) {
                       const double value = raster->values[y * raster->width + x];
                       return std::isnan(value) ? no_data : value;
                     }};
  if (plan.layer) return;
  for (int y = 0; y < geometry_.height; ++y) {
    for (int x = 0; x < geometry_.width; ++x) check_value(plan, sources_[field].value(x, y), x, y);
  }
}

void Start::resize(std::uint64_t width, std::uint64_t height, const std::string& source) {
  const std::string size = text(source, " is ", width, " x ", height);
  if (width == 0 || height == 0 || width > kLargestSide || height > kLargestSide) {
    throw invalid(size, ", but a side must be from 1 to ", kLargestSide);
  }
  if (on_line() && height != 1) throw invalid(size, ", but this lattice is a single row");
  const bool other_width = static_cast<int>(width) != geometry_.width;
  const bool other_height = static_cast<int>(height) != geometry_.height;
  const std::string grid = text(geometry_.width, " x ", geometry_.height);
  if (sized_by_ && (other_width || other_height))
    throw invalid(size, ", but ", *sized_by_, " is ", grid);
  if ((other_width && geometry_.width != type_.plan->default_width) ||
      (other_height && geometry_.height != type_.plan->default_height)) {
    throw invalid(size, ", but width and height ask for ", grid, "; leave them out");
  }
  sized_by_ = source;
  setup_.values.resolve_integer("width", static_cast<std::int64_t>(width));
  if (!on_line()) setup_.values.resolve_integer("height", static_cast<std::int64_t>(height));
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
  if (cell.x < 0 || cell.x >= geometry_.width || cell.y < 0 || cell.y >= geometry_.height) {
    throw invalid("the cell ", cell.x, ",", cell.y, " lies outside the grid");
  }
  if (type_.plan->fields[index].layer) throw failed("prepare() can fill a layer, but not set it");
  check_value(type_.plan->fields[index], value, cell.x, cell.y);
  dots_.push_back({cell, index, value});
}

Prepare::ValueAt Start::starting(std::string_view field) const {
  const std::size_t index = index_of(field);
  const FieldPlan& plan = type_.plan->fields[index];
  if (sources_[index].value) return sources_[index].value;
  if (plan.layer) return [](int /*x*/, int /*y*/) { return 0.0; };
  return [rule = rule_, layout = plan.layout, pass = Pass{geometry_, setup_.key()}](int x, int y) {
    thread_local std::vector<std::uint32_t> words;
    words.resize(pass.geometry.planes);
    rule->start(pass, x / pass.geometry.cells_per_word, y, words.data());
    return layout.number(layout.read(words.data(), 1, x % pass.geometry.cells_per_word));
  };
}

void* Start::allocate_ground(std::size_t bytes_per_cell) {
  if (bytes_per_cell != type_.ground_bytes)
    throw failed("grid.ground() must give the rule's Ground");
  setup_.host.require_memory(static_cast<double>(bytes_per_cell) * geometry_.width *
                             geometry_.height);
  ground_ = cpu::Buffer<std::byte>(bytes_per_cell * geometry_.width * geometry_.height);
  return ground_.data();
}

std::vector<RowRange> Start::changed_rows() const {
  for (std::size_t field = 0; field < sources_.size(); ++field) {
    if (sources_[field].value && !type_.plan->fields[field].layer) return {{0, geometry_.height}};
  }
  // Bringing over the rows of a short gap is quicker than another transfer.
  constexpr std::size_t kShortGapBytes = 1U << 20;
  std::vector<RowRange> ranges;
  for (const Dot& dot : dots_) {
    if (ranges.empty() ||
        RowRange{ranges.back().end, dot.cell.y}.count() * geometry_.row_bytes() > kShortGapBytes) {
      ranges.push_back({dot.cell.y, 0});
    }
    ranges.back().end = dot.cell.y + 1;
  }
  return ranges;
}

void Start::overlay(const Job& job) const {
  const Pass& pass = job.pass;
  for (std::size_t field = 0; field < sources_.size(); ++field) {
    const FieldPlan& plan = type_.plan->fields[field];
    if (!sources_[field].value || plan.layer) continue;
    setup_.host.parallel_for(pass.written.count(), [&](std::uint64_t index) {
      const int y = pass.written.first + static_cast<int>(index);
      for (int x = 0; x < geometry_.width; ++x) {
        write_value(plan, job.rule, CellWriter(pass.target_row(y), geometry_.pitch, x, 0),
                    sources_[field].value(x, y));
      }
    });
  }
  auto dot = std::partition_point(dots_.begin(), dots_.end(), [&](const Dot& candidate) {
    return candidate.cell.y < pass.written.first;
  });
  for (; dot != dots_.end() && dot->cell.y < pass.written.end; ++dot) {
    write_value(type_.plan->fields[dot->field], job.rule,
                CellWriter(pass.target_row(dot->cell.y), geometry_.pitch, dot->cell.x, 0),
                dot->value);
  }
}

}  // namespace tessera::lattice
