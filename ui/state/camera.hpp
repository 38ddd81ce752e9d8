#pragma once

#include <cstdint>
#include <optional>

#include "host/catalog/model/cell_layout.hpp"
#include "host/worker/protocol/protocol.hpp"

namespace tessera::ui {

using host::Point;

/// Which part of a grid a viewport shows. Pixels count from the viewport's top left corner, and
/// places in the grid are those of its layout.
class Camera {
 public:
  /// A grid of another size is shown whole. A line's steps are stretched to fill the viewport.
  void frame(const host::CellLayout& layout, Point viewport);
  void fit();
  /// The cell at `pixel` stays there, as far as the grid's edges allow.
  void zoom_by(double factor, Point pixel);
  void pan_by(Point pixels);

  [[nodiscard]] const host::CellLayout& layout() const { return layout_; }
  /// Pixels a cell.
  [[nodiscard]] double zoom() const { return zoom_; }
  [[nodiscard]] bool shows_all() const { return fitted_; }
  [[nodiscard]] Point viewport() const { return {viewport_.x, viewport_.y * stretch_}; }
  [[nodiscard]] Point to_grid(Point pixel) const;
  [[nodiscard]] Point to_pixel(Point place) const;
  [[nodiscard]] std::optional<host::request::Cell> cell_at(Point pixel) const;
  /// The visible cells, with no more pixels than the viewport has or than there are cells.
  [[nodiscard]] host::View view(size_t field) const;

 private:
  [[nodiscard]] double fitting_zoom() const;
  void keep_in_bounds();

  host::CellLayout layout_;
  Point grid_{1, 1};
  Point viewport_{1, 1};  ///< before it is stretched
  double stretch_ = 1;
  Point centre_;
  double zoom_ = 1;
  bool fitted_ = true;
};

}  // namespace tessera::ui
