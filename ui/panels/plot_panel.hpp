#pragma once

#include <vector>

#include "ui/panels/desk.hpp"
#include "ui/state/axis.hpp"
#include "ui/widgets/box.hpp"

namespace tessera::ui {

/// Observables over time, one against another, and histograms.
class PlotPanel {
 public:
  void draw(Desk& desk, Box box);

 private:
  void adopt(const host::InstanceInfo& info);
  void decide_on_apart(const SeriesStore& series);
  void draw_over_time(Desk& desk, float height);
  void draw_curves(const Desk& desk, const std::vector<size_t>& columns, float height,
                   bool labels_steps) const;
  /// A standard error is shown beside its observable, and not by itself.
  [[nodiscard]] std::vector<size_t> listed() const;
  [[nodiscard]] float legend_height() const;
  void draw_legend(const Desk& desk);
  void overlook_rounding(const Desk& desk, size_t column, Axis& axis) const;
  void draw_portrait(const Desk& desk, float height);

  std::vector<host::Observable> scalars_;
  std::optional<size_t> time_;  ///< the column that is the axis, in place of the step
  std::vector<ImU32> colors_;
  std::vector<size_t> plotted_;
  bool logarithmic_ = false;
  bool recent_only_ = false;
  bool apart_ = false;  ///< each curve has a plot of its own
  bool apart_is_chosen_ = false;
  bool counts_categories_ = false;  ///< the first curves are shares of one whole
  size_t portrait_x_ = 0;
  size_t portrait_y_ = 0;
  bool portrait_logarithmic_ = false;
  bool arrays_logarithmic_ = true;
  bool field_logarithmic_ = false;
};

}  // namespace tessera::ui
