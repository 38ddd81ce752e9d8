#include "ui/state/camera.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::ui {
namespace {

constexpr double fewest_cells_across = 6;

struct VisibleCells {
  uint64_t first;
  uint64_t count;
  uint64_t pixels;
};

VisibleCells visible_cells(double from, double to, double grid, double zoom) {
  const double first = std::clamp(std::floor(from), 0.0, grid - 1);
  const double count = std::clamp(std::ceil(to), first + 1, grid) - first;
  const double pixels = std::clamp(std::round(count * zoom), 1.0, count);
  return {static_cast<uint64_t>(first), static_cast<uint64_t>(count),
          static_cast<uint64_t>(pixels)};
}

}  // namespace

void Camera::frame(const host::CellLayout& layout, Point viewport) {
  const bool other_rows = layout.rows != layout_.rows && layout.lattice != host::Lattice::line;
  fitted_ |= layout.columns != layout_.columns || other_rows || layout.lattice != layout_.lattice;
  layout_ = layout;
  grid_ = layout.size();
  viewport_ = {std::max(1.0, viewport.x), std::max(1.0, viewport.y)};
  stretch_ = layout.lattice == host::Lattice::line ? viewport_.y / viewport_.x : 1;
  viewport_.y /= stretch_;
  keep_in_bounds();
}

void Camera::fit() {
  fitted_ = true;
  keep_in_bounds();
}

void Camera::zoom_by(double factor, Point pixel) {
  const Point held = to_grid(pixel);
  zoom_ = std::min(zoom_ * factor, std::min(viewport_.x, viewport_.y) / fewest_cells_across);
  centre_ = {held.x - (pixel.x - viewport_.x / 2) / zoom_,
             held.y - (pixel.y / stretch_ - viewport_.y / 2) / zoom_};
  fitted_ = false;
  keep_in_bounds();
}

void Camera::pan_by(Point pixels) {
  centre_ = {centre_.x - pixels.x / zoom_, centre_.y - pixels.y / stretch_ / zoom_};
  keep_in_bounds();
}

double Camera::fitting_zoom() const {
  return std::min(viewport_.x / grid_.x, viewport_.y / grid_.y);
}

void Camera::keep_in_bounds() {
  fitted_ |= zoom_ <= fitting_zoom() * (1 + 1e-9);
  if (fitted_) zoom_ = fitting_zoom();
  const auto confine = [this](double centre, double grid, double viewport) {
    const double half = std::min(grid, viewport / zoom_) / 2;
    return std::clamp(centre, half, grid - half);
  };
  centre_ = {confine(centre_.x, grid_.x, viewport_.x), confine(centre_.y, grid_.y, viewport_.y)};
}

Point Camera::to_grid(Point pixel) const {
  return {centre_.x + (pixel.x - viewport_.x / 2) / zoom_,
          centre_.y + (pixel.y / stretch_ - viewport_.y / 2) / zoom_};
}

Point Camera::to_pixel(Point place) const {
  return {(place.x - centre_.x) * zoom_ + viewport_.x / 2,
          ((place.y - centre_.y) * zoom_ + viewport_.y / 2) * stretch_};
}

std::optional<host::request::Cell> Camera::cell_at(Point pixel) const {
  const host::GridPlace place = layout_.cell_at(to_grid(pixel));
  const host::request::Cell cell{static_cast<uint64_t>(place.x), static_cast<uint64_t>(place.y)};
  return cell.x < layout_.columns && cell.y < layout_.rows ? std::optional(cell) : std::nullopt;
}

host::View Camera::view(size_t field) const {
  const Point from = to_grid({0, 0});
  const Point to = to_grid(viewport());
  // Hexagons reach into the next column and the next row.
  const double overlap = layout_.lattice == host::Lattice::hexagonal ? 0.5 : 0;
  const double row = layout_.row_height();
  const VisibleCells columns = visible_cells(from.x - overlap, to.x, layout_.columns, zoom_);
  const VisibleCells rows =
      visible_cells(from.y / row - overlap, to.y / row, layout_.rows, zoom_ * row * stretch_);
  return {field, columns.first, rows.first, columns.count, rows.count, columns.pixels, rows.pixels};
}

}  // namespace tessera::ui
