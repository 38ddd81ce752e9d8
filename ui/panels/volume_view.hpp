#pragma once

#include "ui/panels/desk.hpp"
#include "ui/platform/volume_renderer.hpp"
#include "ui/widgets/box.hpp"

namespace tessera::ui {

/// A volume that turns under the mouse. Where rays are slow, as in software, a picture is spread
/// over many frames, and is coarse while it turns.
class VolumeView {
 public:
  void draw(Desk& desk, Box box);

 private:
  void render(Desk& desk, const VolumeLook& look);
  void begin_picture(const std::shared_ptr<const ColoredFrame>& colored, const VolumeLook& look,
                     float coarseness);
  /// At which a picture takes this long; at least 1.
  [[nodiscard]] float coarseness_for(const VolumeLook& look, double seconds) const;

  std::unique_ptr<VolumeRenderer> renderer_;
  std::shared_ptr<const ColoredFrame> uploaded_;
  VolumeLook look_;  ///< this and the next two are of the latest picture that was begun
  float coarseness_ = 1;
  double seconds_spent_ = 0;
  bool is_unfinished_ = false;
  double moved_at_ = 0;  ///< the pointer
  double pixels_per_second_ = 1e6;
};

}  // namespace tessera::ui
