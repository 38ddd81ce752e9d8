#include "host/runs/sweep/mean_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/atomic_file.hpp"
#include "host/base/names.hpp"
#include "host/engine/simulation/fields_format.hpp"
#include "host/engine/simulation/pictures.hpp"
#include "host/formats/pictures/palette.hpp"
#include "host/formats/text/words.hpp"
#include "host/results/xdmf.hpp"
#include "host/runs/sweep/figures.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t mean_field_format = 1;
constexpr uint64_t shortest_mean_picture_side = 512;
constexpr uint64_t cells_in_a_chunk = uint64_t{1} << 17;

// Where a map has no data, the model has only made something up.
void blank_unmapped_cells(Raster& mean, const Simulation& simulation) {
  const Setup& setup = simulation.instance().setup();
  const std::vector<Field>& fields = simulation.model().fields;
  for (const InputFile& input : setup.inputs) {
    if (input.file.empty()) continue;
    const auto index = index_of(fields, input.field);
    if (index && fields[*index].has(TESSERA_FIELD_DISPLAY_ONLY)) continue;  // no part of the state
    const auto map =
        setup.cache->raster(input, simulation.model(), index ? fields[*index] : Field{input.field});
    if (!map->georeference || map->values.size() != mean.values.size()) continue;
    for (size_t cell = 0; cell < mean.values.size(); ++cell) {
      if (std::isnan(map->values[cell])) mean.values[cell] = NAN;
    }
  }
}

void write_mean_hdf5(const std::filesystem::path& path, const std::string& name, const Raster& mean,
                     const hdf5::Shape& shape, const std::string& point, uint64_t replicas) {
  AtomicFile target(path);
  hdf5::File file = hdf5::File::create(target.temporary_path(), path);
  file.set_attribute("format", mean_field_format);
  file.set_attribute("point", point);
  file.set_attribute("replicas", replicas);
  if (mean.georeference) write_georeference(file, *mean.georeference);
  hdf5::Shape chunk = shape;
  uint64_t room = cells_in_a_chunk;
  for (size_t axis = chunk.size(); axis-- > 0; room /= chunk[axis])
    chunk[axis] = std::min(chunk[axis], room);
  hdf5::Dataset values = file.create_dataset(name, TESSERA_ELEMENT_F64, shape, {chunk, true});
  values.write(hdf5::Shape(shape.size()), shape, TESSERA_ELEMENT_F64, mean.values.data());
  values.close();
  file.close();
  target.commit();
}

// Which cell or node each pixel shows; -1 for none.
std::vector<int64_t> shown_cells(Simulation& simulation, const View& view, const Slice& slice) {
  std::vector<int64_t> cells(view.pixels_x * view.pixels_y);
  if (view.mode == TESSERA_VIEW_PLACES) {
    simulation.render(view, cells.data());
    return cells;
  }
  const InstanceInfo& info = simulation.info();
  for (uint64_t pixel = 0; pixel < cells.size(); ++pixel) {
    const uint64_t row = pixel / view.pixels_x * view.height / view.pixels_y;
    const uint64_t column = pixel % view.pixels_x * view.width / view.pixels_x;
    const auto [x, y, z] = slice.by_axis(column, row, slice.index_in(info));
    cells[pixel] = static_cast<int64_t>((z * info.picture_height + y) * info.picture_width + x);
  }
  return cells;
}

ColorBar color_bar_of(const FieldQuery& query, const Field& field, const FieldStyle& style,
                      ColorRange shown) {
  std::vector<double> ramp(256);
  for (size_t index = 0; index < ramp.size(); ++index) {
    ramp[index] = std::lerp(shown.minimum, shown.maximum,
                            (static_cast<double>(index) + 0.5) / static_cast<double>(ramp.size()));
  }
  const std::string label =
      query.among.empty()
          ? "mean " + field.name + (field.unit.empty() ? "" : " (" + field.unit + ")")
          : fmt::format("share with {} {}", field.name, join(query.among, " or "));
  return {label, shown.minimum, shown.maximum,
          colorize({TESSERA_ELEMENT_F64, style.palette, style.range.value_or(shown)},
                   {ramp.data(), ramp.size(), 1})};
}

void write_mean_picture(const std::filesystem::path& path, Simulation& simulation,
                        const FieldQuery& query, const Raster& mean, const Slice& slice) {
  const InstanceInfo& info = simulation.info();
  const size_t field = index_of(info.fields, query.field).value_or(0);
  View view = thinned_view(info, slice.picture(info, field), longest_picture_side);
  if (info.lattice == Lattice::line)
    view.pixels_y = std::max<uint64_t>(1, view.pixels_x / 8);  // a band
  const Frame overlays = render_frame(simulation, view, slice);
  if (info.is_network()) view.mode = TESSERA_VIEW_PLACES;

  const bool is_share = !query.among.empty();
  FieldStyle style{TESSERA_ELEMENT_F64, is_share ? "inferno" : info.fields[field].palette};
  style.network = info.is_network();
  if (find_palette(style.palette).is_cyclic) style.range = style_of(info, field).range;
  if (is_share) style.range = ColorRange{0, 1};
  if (is_share && info.backdrop) {
    // The backdrop shows where nothing happened, and a rare event must not look like a black scar.
    style.missing = 0;
    style.range = ColorRange{-0.4, 1};
  }
  std::vector<double> pixels;
  for (const int64_t cell : shown_cells(simulation, view, slice)) {
    pixels.push_back(cell < 0 ? NAN : mean.values.at(cell));
  }
  const RenderedValues values{pixels.data(), view.pixels_x, view.pixels_y};
  const Picture picture =
      draw(info, overlays, style, values, hexagons_for(view, longest_picture_side));
  const uint64_t side = std::max(picture.width, picture.height);
  write_with_color_bar(path,
                       enlarged(picture, std::max<uint64_t>(1, shortest_mean_picture_side / side)),
                       color_bar_of(query, info.fields[field], style,
                                    is_share ? ColorRange{0, 1} : color_range(style, values)));
}

std::string mean_file_stem(const Sweep& sweep, const FieldQuery& query,
                           std::optional<uint64_t> point) {
  return "mean_" + query.name() +
         (point && sweep.grid().points() > 1 ? fmt::format("_{}", *point) : "");
}

bool lie_alike(const Simulation& first, const Simulation& second) {
  const auto place_of = [](const Simulation& simulation) {
    const auto& place = simulation.instance().provenance().georeference;
    return place ? std::vector{place->left, place->top, place->cell_width, place->cell_height}
                 : std::vector<double>();
  };
  return first.info().shape == second.info().shape && place_of(first) == place_of(second);
}

/// The mean fields of the good runs of some points.
struct FieldPool {
  /// The weight is shared among the point's runs; without one, each counts once. False, and nothing
  /// is added, if its cells are not those of the points before.
  bool add(const Sweep& sweep, const Journal& journal, uint64_t point, std::optional<double> weight,
           const RunMaker& make) {
    std::vector<uint64_t> good;
    for (uint64_t run = point * sweep.replicas(); run < (point + 1) * sweep.replicas(); ++run) {
      if (journal.is_done(run)) good.push_back(run);
    }
    if (good.empty()) return true;
    std::unique_ptr<Simulation> made = make(good.front());
    if (simulation && !lie_alike(*simulation, *made)) return false;
    if (made->instance().provenance().georeference) {
      gaps.values.resize(made->info().cell_count());
      blank_unmapped_cells(gaps, *made);
    }
    if (!simulation) simulation = std::move(made);
    means.resize(sweep.mean_fields().size());
    for (const uint64_t run : good) {
      const RunResult result = journal.read(run);
      for (size_t index = 0; index < means.size(); ++index)
        means[index].add(result.fields.at(index),
                         weight ? *weight / static_cast<double>(good.size()) : 1);
    }
    runs += good.size();
    ++points;
    return true;
  }

  std::vector<FieldMean> means;
  std::unique_ptr<Simulation> simulation;
  Raster gaps;  ///< NaN where a map has no data; empty without maps
  uint64_t runs = 0;
  uint64_t points = 0;
};

// `point` is none for a pool of all.
void write_pool(const Sweep& sweep, FieldPool pool, std::optional<uint64_t> point,
                const OutputFolder& folder, bool with_pictures) {
  if (pool.runs == 0) return;
  Simulation* const simulation = pool.simulation.get();
  const hdf5::Shape& shape = simulation->info().shape;
  // A sweep over sizes may have points that are too small for the index.
  Slice slice = Slice::parse(simulation->info().is_volume() ? sweep.spec().slice : "");
  if (slice.index) slice.index = std::min(*slice.index, slice.count_in(simulation->info()) - 1);
  for (size_t index = 0; index < pool.means.size(); ++index) {
    const FieldQuery& query = sweep.mean_fields()[index];
    Raster mean{shape.back(), shape.size() == 2 ? shape[0] : 1,
                std::move(pool.means[index]).means(),
                simulation->instance().provenance().georeference};
    const Field& field =
        simulation->info().fields[index_of(simulation->info().fields, query.field).value_or(0)];
    mean.needs_doubles = query.among.empty() && field.element == TESSERA_ELEMENT_F64;
    for (size_t cell = 0; cell < pool.gaps.values.size(); ++cell)
      mean.values[cell] += pool.gaps.values[cell];
    const std::string stem = mean_file_stem(sweep, query, point);
    write_mean_hdf5(folder.stage(stem + ".h5"), query.name(), mean, shape,
                    point ? sweep.grid().label(*point) : "pooled", pool.runs);
    if (!simulation->info().is_network())
      write_xdmf(folder.stage(stem + ".xdmf"), *simulation, stem + ".h5", query.name());
    if (with_pictures)
      write_mean_picture(folder.stage(stem + ".png"), *simulation, query, mean, slice);
    if (!mean.georeference || simulation->info().is_volume()) continue;
    if (can_write_geotiff()) write_geotiff(folder.stage(stem + ".tif"), mean);
    write_esri_ascii(folder.stage(stem + ".asc"), mean);
  }
}

bool write_pooled(const Sweep& sweep, const Journal& journal, const RunMaker& make,
                  const OutputFolder& folder, bool with_pictures) {
  FieldPool pool;
  uint64_t wanted = 0;
  for (uint64_t point = 0; point < sweep.grid().points(); ++point) {
    const double weight = sweep.grid().scenario(point).weight;
    if (weight == 0) continue;
    ++wanted;
    if (pool.add(sweep, journal, point, weight, make)) continue;
    warn(fmt::format(
        "the mean fields are not pooled, since the grid of {} has another size or place",
        sweep.grid().label(point)));
    return false;
  }
  if (pool.points < wanted)
    warn(fmt::format("the pooled fields lack {} whose runs all failed",
                     counted(wanted - pool.points, "point")));
  write_pool(sweep, std::move(pool), std::nullopt, folder, with_pictures);
  return true;
}

}  // namespace

void require_free_for_mean_fields(const Sweep& sweep, const OutputFolder& folder) {
  std::vector<const char*> extensions{".h5", ".xdmf", ".png"};
  if (!sweep.spec().inputs.empty() || !sweep.grid().scenario(0).inputs.empty())
    extensions.insert(extensions.end(), {".tif", ".asc", ".prj"});
  for (const FieldQuery& query : sweep.mean_fields()) {
    const bool pooled = sweep.spec().sweep.pool;
    for (uint64_t point = 0; point < (pooled ? 1 : sweep.grid().points()); ++point) {
      const std::string stem =
          mean_file_stem(sweep, query, pooled ? std::nullopt : std::optional(point));
      for (const char* extension : extensions) folder.require_free(stem + extension);
    }
  }
}

void write_mean_fields(const Sweep& sweep, const Journal& journal, const RunMaker& make,
                       const OutputFolder& folder, bool with_pictures) {
  if (sweep.spec().sweep.pool && write_pooled(sweep, journal, make, folder, with_pictures)) return;
  for (uint64_t point = 0; point < sweep.grid().points(); ++point) {
    FieldPool pool;
    pool.add(sweep, journal, point, std::nullopt, make);
    write_pool(sweep, std::move(pool), point, folder, with_pictures);
  }
}

}  // namespace tessera::host
