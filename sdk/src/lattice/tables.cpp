#include "src/lattice/tables.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "tessera/cpu/buffer.hpp"

namespace tessera::lattice {

Tables::Tables(const Plan& plan, AnyRule& rule, Queue* device) : device_(device) {
  for (const auto& fill : plan.tables) fill(rule.data(), *this);
}

TablePlace Tables::keep_bytes(const void* entries, std::size_t count, std::size_t size) {
  if (count == 0) return {};
  if (count > kLargestSide) throw invalid("a table can have at most ", kLargestSide, " entries");
  void* const on_host = blocks_.emplace_back(cpu::allocate(count * size), std::free).get();
  std::memcpy(on_host, entries, count * size);
  if (device_ == nullptr) return {on_host, nullptr, static_cast<int>(count)};
  void* const on_device = blocks_.emplace_back(device_->allocate(count * size)).get();
  device_->copy(on_device, on_host, count * size);
  device_->wait();
  return {on_host, on_device, static_cast<int>(count)};
}

/// The weights of all offsets within a radius.
template <class Real>
class WeightGrid {
 public:
  WeightGrid(const Weights<Real>& shape, bool volume, const OfPlace<double>& weight, double sum)
      : shape_(shape), volume_(volume) {
    std::vector<double> raw;
    for_each([&](int dx, int row) { raw.push_back(weight(dx, line(row).y, line(row).z)); });
    const double raw_sum = std::accumulate(raw.begin(), raw.end(), 0.0);
    if (!std::isfinite(raw_sum))
      throw invalid("a convolution has a weight that is infinite or NaN");
    if (sum != 0 && raw_sum == 0)
      throw invalid("a convolution's weights add up to 0, so they cannot be scaled to ", sum);
    for (const double each : raw)
      scaled_.push_back(static_cast<Real>(sum != 0 ? each / raw_sum * sum : each));
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int row = 0; row < shape_.rows(); ++row) {
      for (int dx = -shape_.radius; dx <= shape_.radius; ++dx) visit(dx, row);
    }
  }

  [[nodiscard]] Real at(int dx, int row) const {
    return scaled_[row * (2 * shape_.radius + 1) + shape_.radius + dx];
  }
  [[nodiscard]] Line line(int row) const {
    return volume_ ? shape_.offset_of(row - shape_.radius_y) : row - shape_.radius_y;
  }

 private:
  Weights<Real> shape_;
  bool volume_;
  std::vector<Real> scaled_;
};

template <class Real>
Weights<Real> tabulate_weights(const Plan& plan, TableStore& store, const OfPlace<double>& weight,
                               double sum) {
  Weights<Real> weights;
  weights.radius = plan.radius;
  weights.radius_y = plan.lattice == TESSERA_LATTICE_LINE ? 0 : plan.radius;
  if (plan.volume) weights.radius_y = 2 * plan.radius * (plan.radius + 1);
  const WeightGrid<Real> grid(weights, plan.volume, weight, sum);
  weights.mirrored_x = true;
  weights.mirrored_y = weights.rows() > 1;
  grid.for_each([&](int dx, int row) {
    weights.mirrored_x &= grid.at(dx, row) == grid.at(-dx, row);
    weights.mirrored_y &= grid.at(dx, row) == grid.at(dx, weights.rows() - 1 - row);
  });

  std::vector<Real> taps(weights.place_of(weights.rows(), true));
  std::vector<typename Weights<Real>::Span> spans(1);
  grid.for_each([&](int dx, int row) {
    const Real tap = grid.at(dx, row);
    if (tap == 0 || (weights.mirrored_y && row > weights.radius_y)) return;
    const bool is_own_opposite = weights.mirrored_y && row == weights.radius_y;
    taps[weights.place_of(row, dx > 0) + abs(dx)] = is_own_opposite ? tap / 2 : tap;
    spans.resize(max<std::size_t>(spans.size(), abs(dx) + 1));
    for (auto& span : std::span(spans).first(abs(dx) + 1))
      span = {span.end == 0 ? row : span.first, row + 1};
    weights.reach =
        std::max({weights.reach, abs(dx), abs(grid.line(row).y), abs(grid.line(row).z)});
  });
  weights.taps = store.keep(taps);
  weights.spans = store.keep(spans);
  return weights;
}

template Weights<float> tabulate_weights(const Plan&, TableStore&, const OfPlace<double>&, double);
template Weights<double> tabulate_weights(const Plan&, TableStore&, const OfPlace<double>&, double);

}  // namespace tessera::lattice
