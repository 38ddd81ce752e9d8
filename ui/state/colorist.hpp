#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "ui/state/network_picture.hpp"
#include "ui/state/vector_field.hpp"
#include "ui/state/voxels.hpp"

namespace tessera::ui {

struct ColorChoice {
  std::string palette;
  std::optional<host::ColorRange> range;  ///< none: that of the values in view
};

struct ColorJob {
  std::shared_ptr<const host::InstanceInfo> info;
  std::shared_ptr<const host::event::Frame> frame;
  ColorChoice choice;
  host::HexagonStyle hexagons;
  NetworkView network;
  double streamline_gap = 0;  ///< in cells; 0 for none
};

[[nodiscard]] bool operator==(const ColorJob& a, const ColorJob& b);

struct ColoredFrame {
  ColorJob job;
  host::Picture picture;
  host::ColorRange range;
  /// Shares of the pixels in view: one for each category, or for each bin between `edges`.
  std::vector<double> histogram;
  std::vector<double> edges;
  Voxels voxels;  ///< in place of the picture, if the frame is a volume
  std::vector<Streamline> streamlines;

  [[nodiscard]] bool is_volume() const { return job.frame->view.depth > 1; }
};

/// Colours frames on a thread of its own. A job that has not begun gives way to a newer one.
class Colorist {
 public:
  explicit Colorist(std::function<void()> wake);
  Colorist(const Colorist&) = delete;
  Colorist& operator=(const Colorist&) = delete;
  ~Colorist();

  /// Does nothing if the job is the same as the last.
  void submit(const ColorJob& job);
  /// Null before the first is done.
  [[nodiscard]] std::shared_ptr<const ColoredFrame> latest();

 private:
  void work();

  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable changed_;
  ColorJob job_;
  bool job_waits_ = false;
  bool closed_ = false;
  std::shared_ptr<const ColoredFrame> latest_;
  NetworkPainter painter_;
  std::thread thread_;
};

}  // namespace tessera::ui
