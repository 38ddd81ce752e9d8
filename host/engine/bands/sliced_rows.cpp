#include "host/engine/bands/sliced_rows.hpp"

#include <fmt/core.h>

#include <atomic>
#include <condition_variable>
#include <future>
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
    : instance_(instance),
      calls_(instance.require<tessera_ext_bands>("run in bands")),
      layout_(layout),
      rows_(rows),
      lanes_(plan.lanes) {
  const uint64_t longest = rows.part(0, plan.slices).count;
  require_memory((plan.slices + plan.spares) * longest * layout.row_bytes,
                 fmt::format("holding {} rows of the grid", rows.count));
  while (slices_.size() < plan.slices) slices_.push_back(allocate(longest));
  while (spares_.size() < plan.spares) spares_.push_back(allocate(longest));
}

SlicedRows::Buffer SlicedRows::allocate(uint64_t rows) const {
  void* buffer = nullptr;
  instance_.call(calls_.allocate, std::max<uint64_t>(1, rows * layout_.row_bytes), &buffer);
  return {static_cast<std::byte*>(buffer), [release = calls_.release, raw = instance_.raw()](
                                               std::byte* data) { release(raw, data); }};
}

tessera_band SlicedRows::band(uint64_t slice) const {
  const RowRange rows = rows_.part(slice, slices_.size());
  return {sizeof(tessera_band), 0, rows.first, rows.count, slices_[slice].get()};
}

std::byte* SlicedRows::last_rows(uint64_t slice, uint64_t rows) const {
  return slices_[slice].get() + (band(slice).rows - rows) * layout_.row_bytes;
}

std::span<std::byte> SlicedRows::top(uint64_t rows) const {
  return {slices_.front().get(), rows * layout_.row_bytes};
}

std::span<std::byte> SlicedRows::bottom(uint64_t rows) const {
  return {last_rows(slices_.size() - 1, rows), rows * layout_.row_bytes};
}

void SlicedRows::merge(Bytes& into, const Bytes& from) const {
  if (from.empty()) return;
  instance_.call(calls_.merge, into.data(), from.data(), from.size() / layout_.partial_bytes);
}

Bytes SlicedRows::on_lanes(uint64_t count, const std::function<void(Bytes&)>& task) const {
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

void SlicedRows::start() {
  std::atomic<uint64_t> next = 0;
  on_lanes(0, [&](Bytes&) {
    for (uint64_t slice = next++; slice < slices_.size(); slice = next++) {
      const tessera_band rows = band(slice);
      instance_.call(calls_.start, &rows);
    }
  });
}

Bytes SlicedRows::measure() {
  std::atomic<uint64_t> next = 0;
  return on_lanes(1, [&](Bytes& sums) {
    Bytes partial(sums.size());
    for (uint64_t slice = next++; slice < slices_.size(); slice = next++) {
      const tessera_band rows = band(slice);
      instance_.call(calls_.measure, &rows, partial.data());
      merge(sums, partial);
    }
  });
}

Bytes SlicedRows::advance(uint64_t steps, bool every_step, const Ghosts& outer) {
  Trip trip(*this);
  const auto carry = [&](uint64_t slice, Bytes& partials) {
    const tessera_band rows = band(slice);
    const tessera_band_trip order{
        .struct_size = sizeof(tessera_band_trip),
        .every_step = every_step ? 1U : 0U,
        .band = &rows,
        .above = slice == 0 ? outer.above : last_rows(slice - 1, steps * layout_.reach),
        .below = slice + 1 == slices_.size() ? outer.below : slices_[slice + 1].get(),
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

void SlicedRows::for_each_band(RowRange rows,
                               const std::function<void(const tessera_band&)>& visit) const {
  for (uint64_t slice = 0; slice < slices_.size(); ++slice) {
    const tessera_band whole = band(slice);
    const RowRange part = rows.overlap({whole.first_row, whole.rows});
    if (part.count == 0) continue;
    visit({sizeof(tessera_band), 0, part.first, part.count,
           slices_[slice].get() + (part.first - whole.first_row) * layout_.row_bytes});
  }
}

}  // namespace tessera::host
