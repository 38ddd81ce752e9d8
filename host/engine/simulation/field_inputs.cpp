#include "host/engine/simulation/field_inputs.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using Triple = FieldInputs::Triple;

std::string text_of(Triple cells, bool with_third, const char* between) {
  std::string text = fmt::format("{}{}{}", cells[0], between, cells[1]);
  return with_third ? fmt::format("{}{}{}", text, between, cells[2]) : text;
}

/// X, Y and perhaps Z; none for the centre.
std::vector<uint64_t> stated_corner(const InputFile& input) {
  const std::string text = lower_case(trim(input.place));
  std::vector<uint64_t> corner;
  if (text.empty() || text == "centre" || text == "center") return corner;
  for (const std::string& part : option_parts(text))
    corner.push_back(parse_count(part).value_or(UINT64_MAX));
  if (corner.size() >= 2 && corner.size() <= 3 && std::ranges::max(corner) < uint64_t{1} << 40)
    return corner;
  throw input.bad_option("place", input.place,
                         "centre, or X,Y in whole numbers from 0, or X,Y,Z in a volume");
}

Triple corner_or_origin(const InputFile& input) {
  Triple corner{};
  std::ranges::copy(stated_corner(input), corner.begin());
  return corner;
}

double stated_surround(const InputFile& input) {
  if (input.surround.empty()) return 0;
  const auto value = parse_number(trim(input.surround));
  if (value && !std::isinf(*value)) return *value;
  throw input.bad_option("surround", input.surround, "a number");
}

bool asks_to_be_placed(const InputFile& input) {
  return !input.place.empty() || !input.surround.empty();
}

struct GridSides {
  Triple cells{1, 1, 1};
  std::array<bool, 3> given{};
};

/// As the parameters have them. A model without a height is a line.
std::optional<GridSides> sides_of(const ModelDescriptor& model, const Values& values,
                                  bool with_depth) {
  constexpr std::array names{"width", "height", "depth"};
  GridSides sides;
  for (size_t axis = 0; axis < (with_depth && model.has_depth ? 3U : 2U); ++axis) {
    auto index = index_of(model.parameters, names[axis]);
    if (!index) index = index_of(model.parameters, "size");
    if (index && model.parameters[*index].type == ParameterType::integer &&
        values[*index].integer > 0) {
      sides.cells[axis] = values[*index].integer;
      sides.given[axis] = values[*index].origin == Origin::given;
    } else if (axis == 0) {
      return std::nullopt;
    }
  }
  return sides;
}

bool holds(Triple grid, Triple part) {
  return std::ranges::equal(grid, part, std::greater_equal());
}

/// Pages that stay 0 take no memory, so a glider in a vast grid costs no more than in a small one.
std::shared_ptr<double> sparse_zeros(Triple size, const std::string& what) {
  const double bytes = static_cast<double>(size[0]) * size[1] * size[2] * sizeof(double);
  const auto length = static_cast<size_t>(std::min(bytes, 0x1p62));
  void* const memory = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    throw bad_input(fmt::format("{} needs {} of memory", what, format_bytes(length)));
  }
  return {static_cast<double*>(memory), [length](double* values) { munmap(values, length); }};
}

Triple corner_within(Triple grid, const InputFile& input, Triple size, bool is_volume) {
  const size_t stated = stated_corner(input).size();
  if (is_volume && stated == 2)
    throw input.bad_option("place", input.place, "centre or X,Y,Z, since it is a volume");
  const Triple corner = corner_or_origin(input);
  if (!holds(grid, {corner[0] + size[0], corner[1] + size[1], corner[2] + size[2]})) {
    throw bad_input(fmt::format("{} is {}, and does not fit{} in the grid of {}",
                                input.file.string(), text_of(size, is_volume, " x "),
                                stated > 0 ? " at " + text_of(corner, is_volume, ",") : "",
                                text_of(grid, is_volume, " x ")));
  }
  if (stated > 0) return corner;
  return {(grid[0] - size[0]) / 2, (grid[1] - size[1]) / 2, (grid[2] - size[2]) / 2};
}

}  // namespace

void check_input_options(const InputFile& input) {
  stated_corner(input);
  stated_surround(input);
  (void)Cut(input);
}

FieldInputs::FieldInputs(const ModelDescriptor& model, const Setup& setup, Offer offer)
    : model_(model), setup_(setup), inputs_(setup.inputs), offer_(offer) {
  std::erase_if(inputs_, [](const InputFile& input) { return input.file.empty(); });
}

Field FieldInputs::field_named(const std::string& name) const {
  const auto index = index_of(model_.fields, name);
  return index ? model_.fields[*index] : Field{name};
}

std::shared_ptr<const Raster> FieldInputs::decoded(const InputFile& input) const {
  return setup_.cache->raster(input, model_, field_named(input.field));
}

bool FieldInputs::may_fit() {
  could_be_fitted_ = true;
  return offer_ == Offer::fitted;
}

FieldInputs::Extent FieldInputs::extent_of(const InputFile& input) const {
  const std::shared_ptr<const Raster> raster = decoded(input);
  const bool has_z = stated_corner(input).size() == 3;
  if (raster->may_be_one_cell_wide && model_.has_depth) {
    const std::optional<GridSides> sides = sides_of(model_, setup_.values, true);
    if (has_z || (sides && sides->cells[0] == 1)) return {{1, raster->width, raster->height}, true};
  }
  const bool is_volume = raster->depth > 1 || (raster->is_volume && model_.has_depth);
  return {{raster->width, raster->height, raster->depth}, is_volume || has_z};
}

std::optional<Triple> FieldInputs::grid_around(const InputFile& input, const Raster& raster) {
  const Extent own = extent_of(input);
  const std::optional<GridSides> sides = sides_of(model_, setup_.values, own.is_volume);
  if (!sides && asks_to_be_placed(input)) {
    throw bad_input(fmt::format("{} has no width and height, so the input '{}' cannot be placed",
                                model_.name, input.field));
  }
  if (!sides) return std::nullopt;
  const bool stated = std::ranges::count(sides->given, true) > 0;
  const bool larger = stated && sides->cells != own.cells && holds(sides->cells, own.cells);
  if (!raster.is_pattern && !asks_to_be_placed(input)) {
    // A map of a real place that does not fill the grid is far more likely a mistake.
    const bool is_map = raster.georeference && !raster.georeference->wkt.empty();
    return larger && !is_map && may_fit() ? std::optional(sides->cells) : std::nullopt;
  }
  // A whole input sets the size. Otherwise a side that nobody gave grows to hold every pattern.
  Triple grid = sides->cells;
  for (const InputFile& other : inputs_) {
    const Triple size = extent_of(other).cells;
    if (!decoded(other)->is_pattern && !asks_to_be_placed(other)) {
      return stated && size != sides->cells && may_fit() ? sides->cells : size;
    }
    const Triple corner = corner_or_origin(other);
    for (const int axis : {0, 1, 2}) {
      if (!sides->given[axis]) grid[axis] = std::max(grid[axis], corner[axis] + size[axis]);
    }
  }
  return grid;
}

std::optional<Cut> FieldInputs::cut_of(const InputFile& input, const Raster& raster) {
  Remarks& remarks = remarks_.emplace_back(input.file.filename(), Remarks{}).second;
  Cut cut(input);
  if (cut.is_by_value()) remarks = cut.remarks_on(raster);
  if (cut.is_by_value() || !input.mask.empty()) {
    if (cut.fit_to(raster)) return cut;
    throw bad_input(fmt::format(
        "{} is not a picture, or an array of 0 and one other value, so it has no mask; give {} too",
        input.file.string(), input.flag("threshold", "VALUE")));
  }
  const Field field = field_named(input.field);
  // A picture whose levels are the codes themselves is left alone.
  if (raster.white == 0 || field.is_real() || field.categories.size() > 2 ||
      std::ranges::none_of(raster.values,
                           [&](double level) { return level >= raster.white / 2; })) {
    return std::nullopt;
  }
  const bool may_be_a_bit = field.element == TESSERA_ELEMENT_U8 && field.maximum <= 1;
  if (field.has(TESSERA_FIELD_OVERLAY) ||
      ((field.categories.size() == 2 || may_be_a_bit) && may_fit())) {
    remarks.notes.push_back(
        fmt::format("took white and light grey as 1{}, and the rest as 0; {} swaps them",
                    field.categories.size() == 2 ? " (" + field.categories[1].name + ")" : "",
                    input.flag("mask", "black")));
    cut.fit_to(raster);
    return cut;
  }
  const auto is_pure = [&](double level) { return level == 0 || level == raster.white; };
  if (field.categories.empty() && raster.white > 1 && std::ranges::all_of(raster.values, is_pure)) {
    remarks.notes.push_back(fmt::format("white is {} and black is 0; {} makes white 1",
                                        raster.white, input.flag("mask", "white")));
  }
  return std::nullopt;
}

const tessera_raster* FieldInputs::raster(const std::string& field) {
  const auto input = std::ranges::find(inputs_, field, &InputFile::field);
  if (input == inputs_.end()) return nullptr;
  if (was_read(field)) return &served_.at(field).abi;
  const std::shared_ptr<const Raster> source = decoded(*input);
  const std::optional<Cut> cut = cut_of(*input, *source);
  const auto [own_size, is_volume] = extent_of(*input);
  const Triple size = grid_around(*input, *source).value_or(own_size);
  const Triple corner = corner_within(size, *input, own_size, is_volume);

  Raster grid{
      .width = size[0], .height = size[1], .georeference = source->georeference, .depth = size[2]};
  if (grid.georeference) {
    grid.georeference->left -= corner[0] * grid.georeference->cell_width;
    grid.georeference->top += corner[1] * grid.georeference->cell_height;
  }
  for (const auto& [name, earlier] : grids_) require_same_grid(earlier, name, grid, input->file);
  if (!georeference_) georeference_ = grid.georeference;
  Served& served = served_[field] = {grids_.emplace_back(input->file, grid).second.abi()};
  served.abi.values = source->values.data();
  if (!cut && size == own_size) return &served.abi;

  const std::string name = input->file.filename().string();
  const double surround = stated_surround(*input);
  served.values = sparse_zeros(size, name + " in its grid");
  served.abi.values = served.values.get();
  const uint64_t written = surround != 0 ? grid.cell_count() : source->cell_count();
  require_memory(written * sizeof(double), name + " in its grid");
  if (surround != 0) std::fill_n(served.values.get(), grid.cell_count(), surround);
  for (uint64_t index = 0; index < own_size[1] * own_size[2]; ++index) {
    const double* const row = &source->values[index * own_size[0]];
    const uint64_t y = corner[1] + index % own_size[1];
    const uint64_t z = corner[2] + index / own_size[1];
    std::transform(row, row + own_size[0],
                   served.values.get() + (z * size[1] + y) * size[0] + corner[0],
                   [&](double value) { return cut ? (*cut)(value) : value; });
  }
  if (size != own_size) {
    remarks_.back().second.notes.push_back(
        fmt::format("placed its {} cells at {} in the grid of {}, with {} around them",
                    text_of(own_size, is_volume, " x "), text_of(corner, is_volume, ","),
                    text_of(size, is_volume, " x "), format_number(surround)));
  }
  return &served.abi;
}

void FieldInputs::check_dimensions(const InstanceInfo& info) const {
  const std::optional<GridSides> sides = sides_of(model_, setup_.values, true);
  for (const InputFile& input : inputs_) {
    const auto [size, is_volume] = extent_of(input);
    if (!info.is_volume() && served_.at(input.field).abi.depth > 1) {
      const std::string what =
          size[2] > 1 ? "a volume of " + text_of(size, true, " x ") : "given a z";
      throw bad_input(fmt::format("{} is {}, but {} is not 3D{}", input.file.string(), what,
                                  model_.name, model_.has_depth ? " with these settings" : ""));
    }
    if (!is_volume && info.is_volume() && info.depth() == 1 && sides && sides->cells[2] > 1)
      throw bad_input(flat_input_advice(input));
  }
}

std::string FieldInputs::flat_input_advice(const InputFile& input) const {
  return fmt::format(
      "{} is 2D, but {} is 3D: give a volume, or put this in one plane with --place {}=X,Y,Z{}",
      input.file.string(), model_.name, input.field,
      decoded(input)->may_be_one_cell_wide ? "; --set width=1 takes its last axis as x" : "");
}

void FieldInputs::tell(const InstanceInfo& info) const {
  for (const auto& [file, remarks] : remarks_) setup_.cache->tell_once(file, remarks);
  const std::optional<GridSides> sides = sides_of(model_, setup_.values, info.is_volume());
  if (served_.empty() || !sides || info.is_network() || !sides->given[0] ||
      !holds(sides->cells, {info.picture_width + 1, info.picture_height, info.depth()})) {
    return;
  }
  setup_.cache->tell_once(
      LogLevel::note,
      fmt::format(
          "the grid takes its input's size, {}; --place {}=centre puts that in {} instead",
          text_of({info.picture_width, info.picture_height, info.depth()}, info.is_volume(), " x "),
          served_.begin()->first, text_of(sides->cells, info.is_volume(), " x ")));
}

}  // namespace tessera::host
