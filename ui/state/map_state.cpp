#include "ui/state/map_state.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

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
  if (session->info() != info_) {
    const auto before = std::exchange(info_, session->info());
    picking_for.reset();
    if (info_ && (!before || before->fields != info_->fields)) {
      adopt_fields(session->model());
      slice = session->first_slice();
    }
    if (info_ && slice.index >= slice.count_in(*info_)) slice.index.reset();
  }
  step_ = session->status().step;
  if (session->frame()) colorist_.submit(job_for(session->frame()));
  std::shared_ptr<const ColoredFrame> latest = info_ ? colorist_.latest() : nullptr;
  if (latest && latest->job.info != info_) latest = colored_;
  return std::exchange(colored_, latest) != latest;
}

ColorJob MapState::job_for(const std::shared_ptr<const host::Frame>& frame) const {
  if (!frame) return {};
  return {info_, frame, choices_[frame->view.field], hexagons_in(frame->view)};
}

host::CellLayout MapState::layout() const {
  constexpr uint64_t most_first_rows = 1024;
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
  colored_.reset();
  painting = false;
  camera.fit();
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
  const auto cell = [cells = layout()](Point place) {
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
  host::View cells = camera.view(field);
  if (info_->lattice == host::Lattice::line) {
    cells.height = std::clamp(step_ + 1, cells.y + 1, cells.y + cells.height) - cells.y;
  }
  return {kind, file, cells, choices_.at(field).palette, choices_.at(field).range, slice};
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
