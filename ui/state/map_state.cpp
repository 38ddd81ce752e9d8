#include "ui/state/map_state.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/base/names.hpp"
#include "host/formats/pictures/palette.hpp"
#include "tessera/ext/write.h"

namespace tessera::ui {
namespace {

// Of the categories, the most vivid is likely the one that makes things happen.
size_t most_vivid(const std::vector<host::Category>& categories) {
  const auto vividness = [](const host::Category& category) {
    const auto [least, most] = std::minmax(
        {category.color >> 16 & 255U, category.color >> 8 & 255U, category.color & 255U});
    return most - least;
  };
  return std::max_element(
             categories.begin(), categories.end(),
             [&](const auto& a, const auto& b) { return vividness(a) < vividness(b); }) -
         categories.begin();
}

uint32_t packed_color(const uint8_t* rgb) { return rgb[0] << 16 | rgb[1] << 8 | rgb[2]; }

}  // namespace

bool MapState::follow(const Session* session) {
  if (session == nullptr) return false;
  if (session->info() != info_) adopt(*session);
  step_ = session->status().step;
  has_network_ = session->has_network();
  network_ = session->network();
  if (const ColorJob job = job_for(session->frame()); job.frame) {
    colorist_.submit(job);
    record_probe(*job.frame);
  }
  std::shared_ptr<const ColoredFrame> latest = info_ ? colorist_.latest() : nullptr;
  if (latest && latest->job.info != info_) latest = colored_;
  return std::exchange(colored_, latest) != latest;
}

void MapState::adopt(const Session& session) {
  const auto before = std::exchange(info_, session.info());
  picking_for.reset();
  if (!info_) return;
  const bool is_like_before = std::exchange(model_name_, session.model().name) == model_name_ &&
                              before && before->shape.size() == info_->shape.size();
  if (!is_like_before) {
    colored_ = on_screen = nullptr;
    tool = Tool::hand;
    camera.fit();
    slice = session.first_slice();
    volume_style = slice == host::Slice{} ? VolumeStyle::surface : VolumeStyle::slices;
    orbit = {};
    level = 0.5F;
  }
  if (!is_like_before || before->fields != info_->fields) {
    const std::string shown = is_like_before ? before->fields[field].name : "";
    adopt_fields(session.model());
    const bool was_chosen = is_like_before && shown != before->fields[before->shown_field()].name;
    if (const auto same = host::index_of(info_->fields, shown); same && was_chosen)
      show_field(*same);
    place_probe(probe_.cell);
  }
  if (!is_like_before || before->shape != info_->shape) {
    ruler.reset();
    place_probe(std::nullopt);
  }
  if (slice.index >= slice.count_in(*info_)) slice.index.reset();
}

ColorJob MapState::job_for(const std::shared_ptr<const host::event::Frame>& frame) const {
  constexpr double streamline_pixels = 15;
  if (!frame) return {};
  ColorJob job{info_, frame, choices_[frame->view.field], hexagons_in(frame->view)};
  if (vector_style == VectorStyle::streamlines) {
    // A frame may still be of a much wider view than the camera's.
    job.streamline_gap =
        std::max(streamline_pixels * scale / camera.zoom(), frame->view.width / 200.0);
  }
  if (!shows_network()) return job;
  job.network = network_view();
  return network_ && frame->view == slice.picture(*info_, frame->view.field) ? job : ColorJob{};
}

bool MapState::shows_volume() const {
  return info_ && info_->depth() > 1 && volume_style != VolumeStyle::slices;
}

NetworkView MapState::network_view() const {
  const Point corner = camera.to_grid({0, 0});
  return {network_,
          corner.x,
          corner.y,
          camera.zoom(),
          static_cast<uint64_t>(camera.viewport().x),
          static_cast<uint64_t>(camera.viewport().y),
          scale};
}

host::request::Look MapState::look(bool is_running) const {
  if (shows_volume()) {
    const uint64_t longest = std::ranges::max(info_->shape);
    const uint64_t stride = (longest - 1) / (is_running ? 128 : 256) + 1;
    const auto thinned = [stride](uint64_t cells) { return (cells - 1) / stride + 1; };
    host::View box = host::Slice{}.picture(*info_, field);
    box.depth = info_->depth();
    std::tie(box.pixels_x, box.pixels_y, box.pixels_z) =
        std::tuple(thinned(box.width), thinned(box.height), thinned(box.depth));
    return {.view = box, .pinned = probe_};
  }
  host::request::Look wish{shows_network() ? slice.picture(*info_, field) : camera.view(field),
                           slice};
  if (overlays != info_->overlays_on(info_->fields.size())) wish.overlays = overlays;
  const std::optional<VectorField> vector = vector_in(*info_, slice);
  if (vector && vector_style != VectorStyle::none) wish.vector = {vector->across, vector->down};
  wish.pinned = probe_;
  return wish;
}

void MapState::place_probe(std::optional<host::request::Cell> cell) {
  if (cell && info_->lattice == host::Lattice::line) cell->y = 0;
  probe_ = {cell, slice};
  probed_ = SeriesStore(info_->fields.size() + 1);
}

void MapState::record_probe(const host::event::Frame& frame) {
  if (frame.look.pinned != probe_ || frame.pinned.size() + 1 != probed_.columns()) return;
  std::vector<double> row = frame.pinned;
  const std::optional<size_t> time = info_->time_column();
  row.push_back(time ? frame.scalars[*time] : static_cast<double>(frame.step));
  probed_.forget_after(frame.step);
  probed_.add(frame.step, row);
}

void MapState::toggle_tool(Tool wanted) {
  tool = tool == wanted || (wanted == Tool::brush && !can_paint()) ? Tool::hand : wanted;
  if (tool == Tool::ruler && (info_->is_network() || info_->lattice == host::Lattice::line))
    tool = Tool::hand;
  if (tool != Tool::hand) volume_style = VolumeStyle::slices;
}

host::CellLayout MapState::layout() const {
  constexpr uint64_t most_first_rows = 1024;
  if (shows_network()) return {PlacedNetwork::side, PlacedNetwork::side};
  const host::View picture = slice.picture(*info_, 0);
  host::CellLayout layout{picture.width, picture.height, info_->lattice};
  if (layout.lattice != host::Lattice::line) return layout;
  layout.rows = std::min(layout.columns, most_first_rows);
  layout.rows *= std::bit_ceil(step_ / layout.rows + 1);
  return layout;
}

// At the screen's resolution, unless the frame is still of a much wider view than the camera's.
host::HexagonStyle MapState::hexagons_in(const host::View& view) const {
  if (info_->lattice != host::Lattice::hexagonal) return {};
  const Point size = layout().bounds(view).size();
  const double most = 2 * std::min(camera.viewport().x / size.x, camera.viewport().y / size.y);
  return {std::min(camera.zoom(), most), outlines_cells && camera.zoom() <= most};
}

void MapState::adopt_fields(const host::ModelDescriptor& model) {
  choices_.clear();
  paintable_.clear();
  for (size_t index = 0; index < info_->fields.size(); ++index) {
    const host::FieldStyle style = host::style_of(*info_, index);
    choices_.push_back({std::string(host::find_palette(style.palette).name), style.range});
    if (info_->fields[index].has(TESSERA_FIELD_WRITABLE) && model.offers(TESSERA_EXT_WRITE)) {
      paintable_.push_back(index);
    }
  }
  overlays = info_->overlays_on(info_->fields.size());
  if (tool == Tool::brush && !can_paint()) tool = Tool::hand;
  brush.radius = std::round(std::max(info_->picture_width, info_->picture_height) / 100.0);
  if (info_->is_volume()) brush.radius = std::max(brush.radius, 3.0);
  if (can_paint()) aim_brush(paintable_.front());
  show_field(info_->shown_field());
}

void MapState::show_field(size_t index) {
  field = index;
  const bool is_paintable = std::count(paintable_.begin(), paintable_.end(), index) > 0;
  if (is_paintable && brush.field != index) aim_brush(index);
}

void MapState::aim_brush(size_t index) {
  const host::Field& target = info_->fields[index];
  brush.field = index;
  if (!target.categories.empty()) {
    brush.value = static_cast<double>(most_vivid(target.categories));
  } else {
    brush.value = target.maximum > target.minimum ? target.maximum : 1;
  }
}

host::Stroke MapState::stroke(Point from, Point to) const {
  const auto cell = [cells =
                         shows_network() ? host::CellLayout::of(*info_) : layout()](Point place) {
    return cells.cell_at({place.x, cells.lattice == host::Lattice::line ? 0 : place.y});
  };
  const host::Field& target = info_->fields[brush.field];
  host::Stroke stroke{target.name, cell(from).x, cell(from).y,
                      cell(to).x,  cell(to).y,   brush.radius};
  if (info_->is_volume()) {
    const auto index = static_cast<int64_t>(slice.index_in(*info_));
    const auto [x, y, z] = slice.by_axis(stroke.x, stroke.y, index);
    const auto [to_x, to_y, to_z] = slice.by_axis(stroke.to_x, stroke.to_y, index);
    stroke = {target.name, x, y, to_x, to_y, brush.radius, 0, "", z, to_z};
  }
  if (target.categories.empty()) {
    stroke.value = brush.value;
  } else {
    stroke.category = target.categories.at(static_cast<size_t>(brush.value)).name;
  }
  return stroke;
}

host::request::Save MapState::save_request(host::request::Save::Kind kind,
                                           const std::filesystem::path& file) const {
  host::View cells =
      shows_network() || shows_volume() ? slice.picture(*info_, field) : camera.view(field);
  if (info_->lattice == host::Lattice::line) {
    cells.height = std::clamp(step_ + 1, cells.y + 1, cells.y + cells.height) - cells.y;
  }
  return {kind, file, cells, choices_.at(field).palette, choices_.at(field).range, slice};
}

std::vector<Point> profile_along(const ColoredFrame& colored, const Ruler& ruler) {
  constexpr double most_samples = 2000;
  const host::event::Frame& frame = *colored.job.frame;
  const host::View& view = frame.view;
  const host::InstanceInfo& info = *colored.job.info;
  const host::Field& field = info.fields[view.field];
  const host::CellLayout layout{
      .lattice = info.lattice == host::Lattice::hexagonal ? info.lattice : host::Lattice::square};
  const Point way{ruler.to.x - ruler.from.x, ruler.to.y - ruler.from.y};
  const int steps =
      std::clamp(std::round(std::max(std::abs(way.x), std::abs(way.y))), 1.0, most_samples);
  std::vector<Point> profile;
  for (int step = 0; step <= steps; ++step) {
    const double share = static_cast<double>(step) / steps;
    const host::GridPlace cell =
        layout.cell_at({ruler.from.x + share * way.x, ruler.from.y + share * way.y});
    const uint64_t x = cell.x - view.x;
    const uint64_t y = cell.y - view.y;
    double value = NAN;
    if (x < view.width && y < view.height) {
      value = host::element_at(
          field.element, frame.values.data(),
          y * view.pixels_y / view.height * view.pixels_x + x * view.pixels_x / view.width);
    }
    const bool is_missing = value == field.stored_missing();
    profile.push_back({share * std::hypot(way.x, way.y), is_missing ? NAN : value});
  }
  return profile;
}

std::optional<uint32_t> color_under(const ColoredFrame& colored, host::request::Cell cell) {
  const host::InstanceInfo& info = *colored.job.info;
  const host::View& view = colored.job.frame->view;
  if (cell.x - view.x >= view.width || cell.y - view.y >= view.height) return std::nullopt;
  if (const auto& backdrop = info.backdrop) {
    const uint64_t x = cell.x * backdrop->width / info.picture_width;
    const uint64_t y =
        std::min(cell.y, info.picture_height - 1) * backdrop->height / info.picture_height;
    return packed_color(&backdrop->pixels[4 * (y * backdrop->width + x)]);
  }
  const host::CellLayout layout = host::CellLayout::of(info);
  const host::Region region = layout.bounds(view);
  const Point centre = layout.centre({static_cast<int64_t>(cell.x), static_cast<int64_t>(cell.y)});
  const host::Picture& picture = colored.picture;
  const auto x = static_cast<uint64_t>((centre.x - region.min.x) / region.size().x * picture.width);
  const auto y =
      static_cast<uint64_t>((centre.y - region.min.y) / region.size().y * picture.height);
  return packed_color(&picture.rgb[3 * (y * picture.width + x)]);
}

}  // namespace tessera::ui
