#include "host/engine/bands/sliced_rows.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "host/base/memory.hpp"

namespace tessera::host {

/// Hands out the slices of one trip in order, each with a buffer for its result. Since the earliest
/// unfinished slice always has or can get one, the lanes cannot lock.
class SlicedRows::Trip {
 public:
  explicit Trip(SlicedRows& rows)
      : rows_(rows), results_(rows.slices_.size()), done_(rows.slices_.size()) {}

  [[nodiscard]] std::optional<uint64_t> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return next_ == done_.size() || !rows_.spares_.empty(); });
    if (next_ == done_.size()) return std::nullopt;
    results_[next_] = std::move(rows_.spares_.back());
    rows_.spares_.pop_back();
    return next_++;
  }

  [[nodiscard]] std::byte* result(uint64_t slice) const { return results_[slice].get(); }

  void finish(uint64_t slice) {
    const std::lock_guard lock(mutex_);
    done_[slice] = true;
    for (const uint64_t near : {before(slice), slice, after(slice)}) {
      if (!results_[near] || !done_[before(near)] || !done_[near] || !done_[after(near)]) continue;
      rows_.spares_.push_back(std::exchange(rows_.slices_[near], std::move(results_[near])));
    }
    changed_.notify_all();
  }

  void abandon() {
    const std::lock_guard lock(mutex_);
    next_ = done_.size();
    changed_.notify_all();
  }

 private:
  [[nodiscard]] uint64_t before(uint64_t slice) const {
    return (slice + done_.size() - 1) % done_.size();
  }
  [[nodiscard]] uint64_t after(uint64_t slice) const { return (slice + 1) % done_.size(); }

  SlicedRows& rows_;
  std::vector<Buffer> results_;
  std::vector<bool> done_;
  uint64_t next_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

SlicedRows::SlicedRows(const Instance& instance, const tessera_band_layout& layout, RowRange rows,
                       const BandPlan& plan)
    : HeldRows(instance, layout, plan.lanes), rows_(rows) {
  const uint64_t longest = rows.part(0, plan.slices).count;
  require_memory((plan.slices + plan.spares) * longest * layout.row_bytes,
                 fmt::format("holding {} {} of the grid", rows.count,
                             instance.info().is_volume() ? "planes" : "rows"));
  while (slices_.size() < plan.slices) slices_.push_back(allocate(longest));
  while (spares_.size() < plan.spares) spares_.push_back(allocate(longest));
}

tessera_band SlicedRows::band(uint64_t slice) const {
  const RowRange rows = rows_.part(slice, slices_.size());
  return {sizeof(tessera_band), 0, rows.first, rows.count, slices_[slice].get()};
}

std::byte* SlicedRows::last_rows(uint64_t slice, uint64_t rows) const {
  return slices_[slice].get() + (band(slice).rows - rows) * layout_.row_bytes;
}

std::vector<HeldRows::Ghosts> SlicedRows::ghosts(uint64_t halo, const Exchange& exchange) const {
  const Ghosts outer = exchange({slices_.front().get(), halo * layout_.row_bytes},
                                {last_rows(slices_.size() - 1, halo), halo * layout_.row_bytes});
  std::vector<Ghosts> all(slices_.size(), outer);
  for (uint64_t lower = 1; lower < all.size(); ++lower) {
    all[lower].above = last_rows(lower - 1, halo);
    all[lower - 1].below = slices_[lower].get();
  }
  return all;
}

std::vector<HeldRows::Ghosts> SlicedRows::margins(const Exchange& exchange) {
  return ghosts(layout_.margin, exchange);
}

Bytes SlicedRows::advance(uint64_t steps, bool every_step, const Exchange& exchange) {
  const std::vector<Ghosts> around = ghosts(ghost_rows(layout_, steps), exchange);
  Trip trip(*this);
  const auto carry = [&](uint64_t slice, Bytes& partials) {
    const tessera_band rows = band(slice);
    const tessera_band_trip order{.struct_size = sizeof(tessera_band_trip),
                                  .every_step = every_step ? 1U : 0U,
                                  .band = &rows,
                                  .above = around[slice].above,
                                  .below = around[slice].below,
                                  .result = trip.result(slice),
                                  .steps = steps,
                                  .partials = partials.data()};
    instance_.call(calls_.advance, &order);
  };
  return on_lanes(steps, [&](Bytes& sums) {
    Bytes partials(sums.size());
    try {
      while (const std::optional<uint64_t> slice = trip.take()) {
        carry(*slice, partials);
        trip.finish(*slice);
        merge(sums, partials);
      }
    } catch (...) {
      trip.abandon();
      throw;
    }
  });
}

}  // namespace tessera::host
