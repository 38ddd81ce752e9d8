#include "src/lattice/tables.hpp"

#include <cstring>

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

template <class Real>
Weights<Real> tabulate_weights(const Plan& plan, TableStore& store, const OfPlace<double>& weight,
                               double sum) {
  Weights<Real> weights;
  weights.radius = plan.radius;
  weights.radius_y = plan.lattice == TESSERA_LATTICE_LINE ? 0 : plan.radius;
  if (plan.volume) weights.radius_y = 2 * plan.radius * (plan.radius + 1);
  const auto offset_of = [&](int row) -> Line {
    return plan.volume ? weights.offset_of(row - weights.radius_y) : row - weights.radius_y;
  };
  const int rows = 2 * weights.radius_y + 1;
  std::vector<double> raw(static_cast<std::size_t>(rows) * weights.pitch());
  double raw_sum = 0;
  for (int row = 0; row < rows; ++row) {
    for (int tap = 0; tap <= 2 * weights.radius; ++tap)
      raw_sum += raw[row * weights.pitch() + tap] =
          weight(tap - weights.radius, offset_of(row).y, offset_of(row).z);
  }
  if (!std::isfinite(raw_sum)) throw invalid("a convolution has a weight that is infinite or NaN");
  if (sum != 0 && raw_sum == 0)
    throw invalid("a convolution's weights add up to 0, so they cannot be scaled to ", sum);

  std::vector<Real> taps;
  std::vector<typename Weights<Real>::Span> spans(rows);
  for (const double each : raw) {
    const auto row = static_cast<int>(taps.size() / weights.pitch());
    const auto tap = static_cast<int>(taps.size() % weights.pitch());
    if (taps.emplace_back(static_cast<Real>(sum != 0 ? each / raw_sum * sum : each)) == 0) continue;
    spans[row] = {spans[row].end == 0 ? tap : spans[row].first, tap + 1};
    weights.reach = max(weights.reach, max(abs(tap - weights.radius),
                                           max(abs(offset_of(row).y), abs(offset_of(row).z))));
  }
  weights.taps = store.keep(taps);
  weights.spans = store.keep(spans);
  return weights;
}

template Weights<float> tabulate_weights(const Plan&, TableStore&, const OfPlace<double>&, double);
template Weights<double> tabulate_weights(const Plan&, TableStore&, const OfPlace<double>&, double);

}  // namespace tessera::lattice
