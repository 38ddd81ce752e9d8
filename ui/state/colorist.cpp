#include "ui/state/colorist.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tessera::ui {
namespace {

constexpr size_t most_bins = 48;
constexpr size_t most_counted_pixels = 100'000;

std::vector<double> bin_edges(const host::Field& field, host::ColorRange range) {
  double width = (range.maximum - range.minimum) / most_bins;
  size_t bins = most_bins;
  if (!field.is_real()) {
    const double values = std::max(1.0, std::floor(range.maximum) - std::ceil(range.minimum) + 1);
    width = std::ceil(values / most_bins);
    bins = static_cast<size_t>(std::ceil(values / width));
    range.minimum = std::ceil(range.minimum) - 0.5;
  }
  if (!std::isfinite(width) || width <= 0) return {};
  std::vector<double> edges;
  for (size_t edge = 0; edge <= bins; ++edge) edges.push_back(range.minimum + edge * width);
  return edges;
}

void count_values(const host::FieldStyle& style, ColoredFrame& colored) {
  const host::event::Frame& frame = *colored.job.frame;
  const host::Field& field = colored.job.info->fields[frame.view.field];
  if (style.labels) return;
  if (field.categories.empty()) colored.edges = bin_edges(field, colored.range);
  const std::vector<double>& edges = colored.edges;
  std::vector<double>& counts = colored.histogram;
  counts.resize(edges.empty() ? field.categories.size() : edges.size() - 1);

  const double no_node = field.element == TESSERA_ELEMENT_U8 ? 255 : -1;
  const size_t pixels = frame.view.pixel_count();
  for (size_t pixel = 0; pixel < pixels; pixel += (pixels / most_counted_pixels) | 1) {
    const double value = host::element_at(field.element, frame.values.data(), pixel);
    if (value == style.missing || (style.network && !field.is_real() && value == no_node)) continue;
    double bin = edges.empty() ? value : (value - edges[0]) / (edges[1] - edges[0]);
    if (field.is_real() && value == colored.range.maximum) bin = counts.size() - 1.0;
    if (bin >= 0 && bin < counts.size()) ++counts[static_cast<size_t>(bin)];
  }
  const double total = std::max(1.0, std::accumulate(counts.begin(), counts.end(), 0.0));
  for (double& count : counts) count /= total;
}

ColoredFrame color(const ColorJob& job, NetworkPainter& painter) {
  const host::event::Frame& frame = *job.frame;
  const host::View& view = frame.view;
  host::FieldStyle style =
      host::chosen_style(*job.info, view.field, job.choice.palette, job.choice.range);
  style.range =
      host::color_range(style, {frame.values.data(), view.pixels_x, view.pixels_y * view.pixels_z});
  ColoredFrame colored{job, {}, *style.range};
  count_values(style, colored);
  if (colored.is_volume()) {
    colored.voxels = voxels_of(frame, style);
    return colored;
  }
  colored.picture = host::draw(
      frame.look.overlays ? host::with_overlays(*job.info, *frame.look.overlays) : *job.info, frame,
      style, frame.shown(), job.hexagons);
  if (job.network.network) colored.picture = painter.paint(job.network, colored.picture);
  if (job.streamline_gap > 0 && !frame.vectors.across.empty()) {
    colored.streamlines = streamlines(
        frame.vectors, {view.width / job.streamline_gap, view.height / job.streamline_gap});
  }
  return colored;
}

}  // namespace

bool operator==(const ColorJob& a, const ColorJob& b) {
  const auto ends = [](const std::optional<host::ColorRange>& range) {
    return range ? std::optional(std::pair(range->minimum, range->maximum)) : std::nullopt;
  };
  return a.frame == b.frame && a.hexagons == b.hexagons && a.network == b.network &&
         a.streamline_gap == b.streamline_gap && a.choice.palette == b.choice.palette &&
         ends(a.choice.range) == ends(b.choice.range);
}

Colorist::Colorist(std::function<void()> wake)
    : wake_(std::move(wake)), thread_([this] { work(); }) {}

Colorist::~Colorist() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Colorist::submit(const ColorJob& job) {
  const std::lock_guard lock(mutex_);
  if (job == job_) return;
  job_ = job;
  job_waits_ = true;
  changed_.notify_all();
}

std::shared_ptr<const ColoredFrame> Colorist::latest() {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void Colorist::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closed_ || job_waits_; });
    if (closed_) return;
    job_waits_ = false;
    const ColorJob job = job_;
    lock.unlock();
    auto colored = std::make_shared<const ColoredFrame>(color(job, painter_));
    lock.lock();
    latest_ = std::move(colored);
    wake_();
  }
}

}  // namespace tessera::ui
