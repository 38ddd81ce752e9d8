#pragma once

#include <map>

#include "ui/state/camera.hpp"
#include "ui/state/colorist.hpp"
#include "ui/state/session.hpp"

namespace tessera::ui {

struct Brush {
  size_t field = 0;
  double value = 1;
  double radius = 4;  ///< in cells
};

/// What the left button does on the map.
enum class Tool { hand, brush, probe, ruler };
enum class VolumeStyle { slices, surface, cloud };
enum class VectorStyle { none, arrows, streamlines };

/// A straight line between two places of the grid, along which the shown field is plotted.
struct Ruler {
  Point from;
  Point to;
};

/// How the user looks at a run and paints on it. Choices last while the fields stay the same.
class MapState {
 public:
  explicit MapState(std::function<void()> wake) : colorist_(std::move(wake)) {}

  /// Catches up with the session, which may be null. True if there is a new picture.
  bool follow(const Session* session);
  /// The latest picture; for a moment after a restart it is of the run before.
  [[nodiscard]] const std::shared_ptr<const ColoredFrame>& colored() const { return colored_; }
  [[nodiscard]] ColorJob job_for(const std::shared_ptr<const host::event::Frame>& frame) const;
  /// What to ask the worker for.
  [[nodiscard]] host::request::Look look(bool is_running) const;
  [[nodiscard]] bool shows_volume() const;
  [[nodiscard]] bool shows_network() const { return has_network_ && prefers_network; }
  [[nodiscard]] NetworkView network_view() const;
  [[nodiscard]] ColorChoice& choice() { return choices_.at(field); }
  [[nodiscard]] const ColorChoice& choice() const { return choices_.at(field); }
  [[nodiscard]] bool can_paint() const { return !paintable_.empty(); }
  [[nodiscard]] const std::vector<size_t>& paintable() const { return paintable_; }

  /// Each field at the probe, in the frames so far. A last column holds the time, or the step.
  [[nodiscard]] const SeriesStore& probed() const { return probed_; }
  [[nodiscard]] const host::request::Probe& probe() const { return probe_; }
  void place_probe(std::optional<host::request::Cell> cell);

  /// The one in hand is put down. A tool for the map turns a volume into slices.
  void toggle_tool(Tool wanted);
  void show_field(size_t index);
  /// Also picks a value that suits the field.
  void aim_brush(size_t index);
  /// A line's has rows for the steps so far, and twice as many whenever those are full.
  [[nodiscard]] host::CellLayout layout() const;
  /// Between two places of the grid. A line is painted as it is now, whatever their rows. A volume
  /// is painted with a ball whose centre is in the slice.
  [[nodiscard]] host::Stroke stroke(Point from, Point to) const;
  [[nodiscard]] host::request::Save save_request(host::request::Save::Kind kind,
                                                 const std::filesystem::path& file) const;

  Camera camera;
  size_t field = 0;
  host::Slice slice;
  Brush brush;
  Tool tool = Tool::hand;
  std::optional<Ruler> ruler;
  std::vector<size_t> overlays;
  VectorStyle vector_style = VectorStyle::arrows;
  VolumeStyle volume_style = VolumeStyle::surface;
  Orbit orbit;
  float level = 0.5F;  ///< of the surface, as a share of the colour range
  bool prefers_network = true;
  double scale = 1;  ///< of the window's controls
  /// What the map has drawn last. The numbers around it are of that step too.
  std::shared_ptr<const ColoredFrame> on_screen;
  bool outlines_cells = false;
  std::optional<size_t> picking_for;  ///< the colour parameter that the next click sets

 private:
  void adopt(const Session& session);
  void adopt_fields(const host::ModelDescriptor& model);
  void record_probe(const host::event::Frame& frame);
  [[nodiscard]] host::HexagonStyle hexagons_in(const host::View& view) const;

  Colorist colorist_;
  uint64_t step_ = 0;
  std::shared_ptr<const host::InstanceInfo> info_;
  std::vector<ColorChoice> choices_;
  std::vector<size_t> paintable_;
  std::shared_ptr<const ColoredFrame> colored_;
  std::string model_name_;
  bool has_network_ = false;
  std::shared_ptr<const PlacedNetwork> network_;
  host::request::Probe probe_;
  SeriesStore probed_;
};

/// The frame's field along the ruler: distances in cells, and values. NaN is out of view.
[[nodiscard]] std::vector<Point> profile_along(const ColoredFrame& colored, const Ruler& ruler);

/// As 0xRRGGBB: the backdrop's own colour at the cell if there is one, or else the picture's.
[[nodiscard]] std::optional<uint32_t> color_under(const ColoredFrame& colored,
                                                  host::request::Cell cell);

}  // namespace tessera::ui
