#include "host/engine/simulation/field_inputs.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using CellPair = std::array<uint64_t, 2>;

Error bad_option(const InputFile& input, const char* option, const std::string& text,
                 const char* wanted) {
  return bad_input(fmt::format("the input '{}': {} is {}, but must be {}", input.field, option,
                               excerpt(text), wanted));
}

/// None for the centre.
std::optional<CellPair> stated_corner(const InputFile& input) {
  const std::string text = lower_case(trim(input.place));
  if (text.empty() || text == "centre" || text == "center") return std::nullopt;
  const size_t comma = text.find(',');
  const auto x = parse_count(trim(text.substr(0, comma)));
  const auto y =
      comma == std::string::npos ? std::nullopt : parse_count(trim(text.substr(comma + 1)));
  if (x && y && std::max(*x, *y) < uint64_t{1} << 40) return CellPair{*x, *y};
  throw bad_option(input, "place", input.place, "centre, or X,Y in whole numbers from 0");
}

double stated_surround(const InputFile& input) {
  if (input.surround.empty()) return 0;
  const auto value = parse_number(trim(input.surround));
  if (value && !std::isinf(*value)) return *value;
  throw bad_option(input, "surround", input.surround, "a number");
}

std::optional<bool> stated_white_is_one(const InputFile& input) {
  const std::string text = lower_case(trim(input.mask));
  if (text.empty()) return std::nullopt;
  if (text == "white" || text == "black") return text == "white";
  throw bad_option(input, "mask", input.mask, "black or white");
}

bool asks_to_be_placed(const InputFile& input) {
  return !input.place.empty() || !input.surround.empty();
}

struct GridSides {
  CellPair cells;
  std::array<bool, 2> given;
};

/// As the parameters have them. A model without a height is a line.
std::optional<GridSides> sides_of(const ModelDescriptor& model, const Values& values) {
  const auto side = [&](const char* name) -> const Value* {
    auto index = index_of(model.parameters, name);
    if (!index) index = index_of(model.parameters, "size");
    const bool usable = index && model.parameters[*index].type == ParameterType::integer &&
                        values[*index].integer > 0;
    return usable ? &values[*index] : nullptr;
  };
  const Value* const width = side("width");
  const Value* const height = side("height");
  if (width == nullptr) return std::nullopt;
  return GridSides{
      {static_cast<uint64_t>(width->integer),
       height != nullptr ? static_cast<uint64_t>(height->integer) : 1},
      {width->origin == Origin::given, height != nullptr && height->origin == Origin::given}};
}

/// Pages that stay 0 take no memory, so a glider in a vast grid costs no more than in a small one.
std::shared_ptr<double> sparse_zeros(CellPair size, const std::string& what) {
  const double bytes = static_cast<double>(size[0]) * size[1] * sizeof(double);
  const auto length = static_cast<size_t>(std::min(bytes, 0x1p62));
  void* const memory = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    throw bad_input(fmt::format("{} needs {} of memory", what, format_bytes(length)));
  }
  return {static_cast<double*>(memory), [length](double* values) { munmap(values, length); }};
}

CellPair corner_within(CellPair grid, const InputFile& input, const Raster& raster) {
  const std::optional<CellPair> stated = stated_corner(input);
  const CellPair corner = stated.value_or(CellPair{});
  if (corner[0] + raster.width > grid[0] || corner[1] + raster.height > grid[1]) {
    throw bad_input(fmt::format("{} is {} x {}, and does not fit{} in the grid of {} x {}",
                                input.file.string(), raster.width, raster.height,
                                stated ? fmt::format(" at {},{}", corner[0], corner[1]) : "",
                                grid[0], grid[1]));
  }
  return stated.value_or(CellPair{(grid[0] - raster.width) / 2, (grid[1] - raster.height) / 2});
}

}  // namespace

void check_input_options(const InputFile& input) {
  stated_corner(input);
  stated_surround(input);
  stated_white_is_one(input);
}

Field FieldInputs::field_named(const std::string& name) const {
  const auto index = index_of(model_.fields, name);
  return index ? model_.fields[*index] : Field{name};
}

std::shared_ptr<const Raster> FieldInputs::decoded(const InputFile& input) const {
  return setup_.cache->raster(input.file, field_named(input.field));
}

bool FieldInputs::may_fit() {
  could_be_fitted_ = true;
  return offer_ == Offer::fitted;
}

std::optional<FieldInputs::Pair> FieldInputs::grid_around(const InputFile& input,
                                                          const Raster& raster) {
  const std::optional<GridSides> sides = sides_of(model_, setup_.values);
  if (!sides && asks_to_be_placed(input)) {
    throw bad_input(fmt::format("{} has no width and height, so the input '{}' cannot be placed",
                                model_.name, input.field));
  }
  if (!sides) return std::nullopt;
  const bool stated = sides->given[0] || sides->given[1];
  const bool larger = stated && sides->cells != Pair{raster.width, raster.height} &&
                      sides->cells[0] >= raster.width && sides->cells[1] >= raster.height;
  if (!raster.is_pattern && !asks_to_be_placed(input)) {
    // A map of a real place that does not fill the grid is far more likely a mistake.
    const bool is_map = raster.georeference && !raster.georeference->wkt.empty();
    return larger && !is_map && may_fit() ? std::optional(sides->cells) : std::nullopt;
  }
  // A whole input sets the size. Otherwise a side that nobody gave grows to hold every pattern.
  Pair grid = sides->cells;
  for (const InputFile& other : setup_.inputs) {
    const auto map = decoded(other);
    const Pair size{map->width, map->height};
    if (!map->is_pattern && !asks_to_be_placed(other)) {
      return stated && size != sides->cells && may_fit() ? sides->cells : size;
    }
    const Pair corner = stated_corner(other).value_or(Pair{});
    for (const int axis : {0, 1}) {
      if (!sides->given[axis]) grid[axis] = std::max(grid[axis], corner[axis] + size[axis]);
    }
  }
  return grid;
}

std::optional<bool> FieldInputs::white_is_one(const InputFile& input, const Raster& raster) {
  if (const std::optional<bool> stated = stated_white_is_one(input)) {
    if (raster.white > 0) return stated;
    throw bad_input(fmt::format("{} is not a picture, so it has no mask", input.file.string()));
  }
  const Field field = field_named(input.field);
  // A picture whose levels are the codes themselves is left alone.
  if (raster.white == 0 || field.is_real() || field.categories.size() > 2 ||
      std::ranges::max(raster.values) < raster.white / 2) {
    return std::nullopt;
  }
  const bool may_be_a_bit = field.element == TESSERA_ELEMENT_U8 && field.maximum <= 1;
  if (field.has(TESSERA_FIELD_OVERLAY) ||
      ((field.categories.size() == 2 || may_be_a_bit) && may_fit())) {
    return true;
  }
  const auto is_pure = [&](double level) { return level == 0 || level == raster.white; };
  if (field.categories.empty() && raster.white > 1 && std::ranges::all_of(raster.values, is_pure)) {
    notes_.push_back(fmt::format("{}: white is {} and black is 0; --mask {}=white makes white 1",
                                 input.file.filename().string(), raster.white, field.name));
  }
  return std::nullopt;
}

const tessera_raster* FieldInputs::raster(const std::string& field) {
  const auto input = std::ranges::find(setup_.inputs, field, &InputFile::field);
  if (input == setup_.inputs.end()) return nullptr;
  if (was_read(field)) return &served_.at(field).abi;
  const std::shared_ptr<const Raster> source = decoded(*input);
  const std::optional<bool> white = white_is_one(*input, *source);
  const Pair own_size{source->width, source->height};
  const Pair size = grid_around(*input, *source).value_or(own_size);
  const Pair corner = corner_within(size, *input, *source);

  Raster grid{size[0], size[1], {}, source->georeference};
  if (grid.georeference) {
    grid.georeference->left -= corner[0] * grid.georeference->cell_width;
    grid.georeference->top += corner[1] * grid.georeference->cell_height;
  }
  for (const auto& [name, earlier] : grids_) require_same_grid(earlier, name, grid, input->file);
  if (!georeference_) georeference_ = grid.georeference;
  Served& served = served_[field] = {grids_.emplace_back(input->file, grid).second.abi()};
  served.abi.values = source->values.data();
  if (!white && size == own_size) return &served.abi;

  const std::string name = input->file.filename().string();
  const double surround = stated_surround(*input);
  served.values = sparse_zeros(size, name + " in its grid");
  served.abi.values = served.values.get();
  if (surround != 0) {
    require_memory(size[0] * size[1] * sizeof(double), name + " in its grid");
    std::fill_n(served.values.get(), size[0] * size[1], surround);
  }
  for (uint64_t y = 0; y < source->height; ++y) {
    const double* const row = &source->values[y * source->width];
    std::transform(row, row + source->width,
                   served.values.get() + (corner[1] + y) * size[0] + corner[0],
                   [&](double value) -> double {
                     return white ? (value >= source->white / 2) == *white : value;
                   });
  }
  if (white && input->mask.empty()) {
    const std::vector<Category> categories = field_named(field).categories;
    notes_.push_back(fmt::format(
        "{}: took white and light grey as 1{}, and the rest as 0; --mask {}=black swaps them", name,
        categories.size() == 2 ? " (" + categories[1].name + ")" : "", field));
  }
  if (size != own_size) {
    notes_.push_back(fmt::format(
        "{}: placed its {} x {} cells at {},{} in the grid of {} x {}, with {} around them", name,
        source->width, source->height, corner[0], corner[1], size[0], size[1],
        format_number(surround)));
  }
  return &served.abi;
}

void FieldInputs::tell(const InstanceInfo& info) const {
  for (const std::string& sentence : notes_) setup_.cache->note_once(sentence);
  const std::optional<GridSides> sides = sides_of(model_, setup_.values);
  if (served_.empty() || !sides || info.is_network() || !sides->given[0] ||
      sides->cells[0] <= info.picture_width || sides->cells[1] < info.picture_height) {
    return;
  }
  setup_.cache->note_once(fmt::format(
      "the grid takes its input's size, {} x {}; --place {}=centre puts that in {} x {} instead",
      info.picture_width, info.picture_height, served_.begin()->first, sides->cells[0],
      sides->cells[1]));
}

}  // namespace tessera::host
