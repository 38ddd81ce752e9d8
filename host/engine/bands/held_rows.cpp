#include "host/engine/bands/held_rows.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>

namespace tessera::host {

HeldRows::HeldRows(const Instance& instance, const tessera_band_layout& layout, unsigned lanes)
    : instance_(instance),
      calls_(instance.require<tessera_ext_bands>("run in bands")),
      resident_calls_(instance.model().extension<tessera_ext_resident>()),
      layout_(layout),
      lanes_(lanes) {}

HeldRows::Buffer HeldRows::allocate(uint64_t rows) const {
  void* buffer = nullptr;
  instance_.call(calls_.allocate, std::max<uint64_t>(1, rows * layout_.row_bytes), &buffer);
  return {static_cast<std::byte*>(buffer), [release = calls_.release, raw = instance_.raw()](
                                               std::byte* data) { release(raw, data); }};
}

void HeldRows::merge(Bytes& into, const Bytes& from) const {
  if (from.empty()) return;
  instance_.call(calls_.merge, into.data(), from.data(), from.size() / layout_.partial_bytes);
}

Bytes HeldRows::on_lanes(uint64_t count, const std::function<void(Bytes&)>& task) const {
  std::vector<Bytes> sums(lanes_, Bytes(count * layout_.partial_bytes));
  std::vector<std::future<void>> others;
  for (unsigned lane = 1; lane < lanes_; ++lane) {
    others.push_back(std::async(std::launch::async, task, std::ref(sums[lane])));
  }
  task(sums[0]);
  for (unsigned lane = 1; lane < lanes_; ++lane) {
    others[lane - 1].get();
    merge(sums[0], sums[lane]);
  }
  return sums[0];
}

void HeldRows::start() {
  std::atomic<uint64_t> next = 0;
  on_lanes(0, [&](Bytes&) {
    for (uint64_t index = next++; index < bands(); index = next++) {
      const tessera_band rows = band(index);
      instance_.call(calls_.start, &rows);
    }
  });
}

std::vector<tessera_band> HeldRows::bands_with_margins(const Exchange& exchange) {
  const std::vector<Ghosts> around =
      layout_.margin == 0 ? std::vector<Ghosts>(bands()) : margins(exchange);
  std::vector<tessera_band> all;
  for (const Ghosts& ghosts : around) {
    tessera_band& rows = all.emplace_back(band(all.size()));
    rows.above = ghosts.above;
    rows.below = ghosts.below;
  }
  return all;
}

Bytes HeldRows::measure(const Exchange& exchange) {
  const std::vector<tessera_band> all = bands_with_margins(exchange);
  std::atomic<uint64_t> next = 0;
  return on_lanes(1, [&](Bytes& sums) {
    Bytes partial(sums.size());
    for (uint64_t index = next++; index < bands(); index = next++) {
      instance_.call(calls_.measure, &all[index], partial.data());
      merge(sums, partial);
    }
  });
}

void HeldRows::for_each_band(RowRange rows,
                             const std::function<void(const tessera_band&)>& visit) const {
  for (uint64_t index = 0; index < bands(); ++index) {
    const tessera_band whole = band(index);
    const RowRange part = rows.overlap({whole.first_row, whole.rows});
    if (part.count == 0) continue;
    auto* data = static_cast<std::byte*>(whole.data);
    if (data != nullptr) data += (part.first - whole.first_row) * layout_.row_bytes;
    visit({sizeof(tessera_band), 0, part.first, part.count, data});
  }
}

void HeldRows::fetch(RowRange rows, std::byte* data) const {
  for_each_band(rows, [&](tessera_band part) {
    const uint64_t bytes = part.rows * layout_.row_bytes;
    const auto* const held = static_cast<const std::byte*>(std::exchange(part.data, data));
    held != nullptr ? (void)std::copy_n(held, bytes, data)
                    : instance_.call(resident_calls_->fetch, &part);
    data += bytes;
  });
}

void HeldRows::store(RowRange rows, std::byte* data) {
  for_each_band(rows, [&](tessera_band part) {
    const uint64_t bytes = part.rows * layout_.row_bytes;
    auto* const held = static_cast<std::byte*>(std::exchange(part.data, data));
    held != nullptr ? (void)std::copy_n(data, bytes, held)
                    : instance_.call(resident_calls_->store, &part);
    data += bytes;
  });
}

}  // namespace tessera::host
