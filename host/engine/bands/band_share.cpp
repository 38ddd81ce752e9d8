#include "host/engine/bands/band_share.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "host/base/memory.hpp"
#include "host/engine/bands/resident_rows.hpp"
#include "host/engine/bands/sliced_rows.hpp"
#include "host/engine/cluster/assignment.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t relayed_piece_bytes = uint64_t{4} << 20;

// A view along the axis that bands divide: y, or in a volume z.
struct BandedView {
  BandedView(const InstanceInfo& info, const View& view)
      : cells(info.is_volume() ? RowRange{view.z, view.depth} : RowRange{view.y, view.height}),
        pixels(info.is_volume() ? view.pixels_z : view.pixels_y) {}

  // The rows of pixels whose first cells lie in `rows`.
  [[nodiscard]] RowRange pixel_rows(RowRange rows) const {
    const auto first_from = [&](uint64_t row) {
      const __uint128_t before = std::clamp(row, cells.first, cells.end()) - cells.first;
      return static_cast<uint64_t>((before * pixels + cells.count - 1) / cells.count);
    };
    return {first_from(rows.first), first_from(rows.end()) - first_from(rows.first)};
  }

  RowRange cells;
  uint64_t pixels;
};

std::string counted_rows(const InstanceInfo& info, uint64_t rows) {
  return counted(rows, info.is_volume() ? "plane" : "row");
}

std::string exact_bytes(uint64_t bytes) {
  return fmt::format("{} bytes{}", bytes, bytes < 1024 ? "" : " (" + format_bytes(bytes) + ")");
}

}  // namespace

tessera_band_layout band_layout(const Instance& instance) {
  tessera_band_layout layout{sizeof(tessera_band_layout)};
  instance.call(instance.require<tessera_ext_bands>("run in bands").layout, &layout);
  if (instance.info().is_network() || layout.row_bytes == 0 || layout.partial_bytes == 0) {
    throw failure(instance.model().descriptor().name + ": its bands are not rows of a lattice");
  }
  return layout;
}

BandShare::BandShare(std::unique_ptr<Instance> instance, const BandOptions& options)
    : instance_(std::move(instance)),
      calls_(instance_->require<tessera_ext_bands>("run in bands")),
      layout_(band_layout(*instance_)),
      ranks_(options.cluster != nullptr ? &options.cluster->communicator() : nullptr),
      place_(ranks_ != nullptr ? ranks_->place() : RankPlace{}) {
  const uint64_t height = instance_->info().shape[0];
  const uint64_t most_ranks = std::max<uint64_t>(1, height / ghost_rows(layout_, 1));
  if (static_cast<uint64_t>(place_.size) > most_ranks) {
    throw bad_input(fmt::format("{}: a grid of {} can be split over {} at most, not {}",
                                instance_->model().descriptor().name,
                                counted_rows(instance_->info(), height),
                                counted(most_ranks, "rank"), place_.size));
  }
  hold_rows(options);
  if (ranks_ == nullptr) return;
  above_ = rows_->allocate(ghost_rows(layout_, plan_.depth));
  below_ = rows_->allocate(ghost_rows(layout_, plan_.depth));
}

void BandShare::hold_rows(const BandOptions& options) {
  const RowRange rows = rows_of(place_.rank);
  const InstanceInfo& info = instance_->info();
  const BandNeeds needs{layout_, rows.count, instance_->setup().backend, options.lanes,
                        info.is_volume()};
  const uint64_t least = least_working_memory(needs);
  const uint64_t limit = options.memory_limit.value_or(std::numeric_limits<uint64_t>::max());
  const std::string& name = instance_->model().descriptor().name;
  const uint64_t unsliced = rows.count * layout_.working_bytes_per_row;
  if (rows.count < ghost_rows(layout_, 1) ||
      (ranks_ == nullptr && limit < unsliced && unsliced < least)) {
    throw PluginError(TESSERA_OUT_OF_MEMORY,
                      fmt::format("{}: a grid of {} is too {} to slice, and whole it needs {}",
                                  name, counted_rows(info, rows.count),
                                  info.is_volume() ? "thin" : "low", exact_bytes(unsliced)));
  }
  if (limit < least) {
    throw PluginError(
        TESSERA_OUT_OF_MEMORY,
        fmt::format(
            "--memory-limit is too small for {} at this width{}: the least that works is {}", name,
            info.is_volume() ? " and height" : "", exact_bytes(least)));
  }
  const uint64_t share = memory_share(instance_->setup(), place_);
  if (const auto resident = plan_resident_bands(needs, std::min(limit, share - share / 16))) {
    plan_ = *resident;
    rows_ = ResidentRows::make(*instance_, layout_, rows, plan_.depth);
    if (rows_) return;
  }
  plan_ = plan_bands(needs, std::clamp(share / 4 * 3, least, limit));
  rows_ = std::make_unique<SlicedRows>(*instance_, layout_, rows, plan_);
}

RowRange BandShare::rows_of(int rank) const {
  return RowRange{0, instance_->info().shape[0]}.part(rank, place_.size);
}

void BandShare::start() {
  rows_->start();
  if (ranks_ == nullptr) return;
  std::vector<BandPlan> plans(place_.size);
  ranks_->all_gather(std::as_bytes(std::span(&plan_, 1)), std::as_writable_bytes(std::span(plans)));
  for (const BandPlan& other : plans) plan_.depth = std::min(plan_.depth, other.depth);
}

HeldRows::Ghosts BandShare::exchange(std::span<const std::byte> top,
                                     std::span<const std::byte> bottom) {
  const bool wraps = layout_.wraps != 0;
  if (ranks_ == nullptr) {
    return wraps ? HeldRows::Ghosts{bottom.data(), top.data()} : HeldRows::Ghosts{};
  }
  const auto neighbour = [&](int rank) {
    const bool inside = rank >= 0 && rank < place_.size;
    return inside || wraps ? (rank + place_.size) % place_.size : Communicator::nobody;
  };
  const int up = neighbour(place_.rank - 1);
  const int down = neighbour(place_.rank + 1);
  ranks_->shift(down, bottom, up, {above_.get(), bottom.size()});
  ranks_->shift(up, top, down, {below_.get(), top.size()});
  return {up == Communicator::nobody ? nullptr : above_.get(),
          down == Communicator::nobody ? nullptr : below_.get()};
}

StepOutcome BandShare::accept(Bytes partials, uint64_t steps, double* series) {
  if (ranks_ != nullptr) {
    Bytes all(partials.size() * place_.size);
    ranks_->all_gather(partials, all);
    for (int rank = 0; rank < place_.size; ++rank) {
      if (rank == place_.rank) continue;
      instance_->call(calls_.merge, partials.data(), &all[rank * partials.size()],
                      partials.size() / layout_.partial_bytes);
    }
  }
  tessera_outcome outcome{sizeof(tessera_outcome)};
  instance_->call(calls_.accept, partials.data(), steps, series, &outcome);
  return {outcome.steps_done, outcome.finished != 0};
}

StepOutcome BandShare::trip(uint64_t steps, bool every_step, double* series) {
  return accept(rows_->advance(steps, every_step, std::bind_front(&BandShare::exchange, this)),
                steps, series);
}

bool BandShare::measure() {
  return accept(rows_->measure(std::bind_front(&BandShare::exchange, this)), 0, nullptr).finished;
}

void BandShare::render(const View& view, void* pixels) {
  const BandedView banded(instance_->info(), view);
  const uint64_t pixel_row_bytes = view.pixel_count() / banded.pixels *
                                   element_bytes(instance_->info().fields[view.field].element);
  const auto bands = rows_->bands_with_margins(std::bind_front(&BandShare::exchange, this));
  Bytes own_pixels;
  if (pixels == nullptr) {
    if (banded.pixel_rows(rows_of(place_.rank)).count == 0) return;
    own_pixels.resize(banded.pixels * pixel_row_bytes);
    pixels = own_pixels.data();
  }
  const tessera_view abi_view = view.abi();
  for (const tessera_band& band : bands) {
    if (banded.pixel_rows({band.first_row, band.rows}).count > 0)
      instance_->call(calls_.render, &band, &abi_view, pixels);
  }
  const auto pixels_of = [&](int rank) {
    const RowRange rows = banded.pixel_rows(rows_of(rank));
    return std::span(static_cast<std::byte*>(pixels) + rows.first * pixel_row_bytes,
                     rows.count * pixel_row_bytes);
  };
  if (place_.rank != 0) return ranks_->send(0, pixels_of(place_.rank));
  for (int rank = 1; rank < place_.size; ++rank) ranks_->receive(rank, pixels_of(rank));
}

void BandShare::write(const Patch& patch) {
  const tessera_patch abi_patch = patch.abi();
  const RowRange rows = instance_->info().is_volume() ? RowRange{patch.z, patch.depth}
                                                      : RowRange{patch.y, patch.height};
  rows_->for_each_band(
      rows, [&](const tessera_band& band) { instance_->call(calls_.write, &band, &abi_patch); });
}

void BandShare::for_each_piece(
    const std::function<void(int, RowRange, std::span<std::byte>)>& visit) const {
  const uint64_t most = std::max<uint64_t>(1, relayed_piece_bytes / layout_.row_bytes);
  const HeldRows::Buffer room = rows_->allocate(std::min(most, rows_of(0).count));
  const int end = place_.rank == 0 ? place_.size : place_.rank + 1;
  for (int rank = place_.rank; rank < end; ++rank) {
    const RowRange all = rows_of(rank);
    for (uint64_t first = all.first; first < all.end(); first += most) {
      const RowRange rows = all.overlap({first, most});
      visit(rank, rows, {room.get(), rows.count * layout_.row_bytes});
    }
  }
}

void BandShare::save_rows(const ByteSink& sink) {
  for_each_piece([&](int rank, RowRange rows, std::span<std::byte> piece) {
    rank == place_.rank ? rows_->fetch(rows, piece.data()) : ranks_->receive(rank, piece);
    place_.rank == 0 ? sink(piece) : ranks_->send(0, piece);
  });
}

void BandShare::load_rows(const ByteSource& source) {
  for_each_piece([&](int rank, RowRange rows, std::span<std::byte> piece) {
    place_.rank == 0 ? source(piece) : ranks_->receive(0, piece);
    rank == place_.rank ? rows_->store(rows, piece.data()) : ranks_->send(rank, piece);
  });
}

}  // namespace tessera::host
