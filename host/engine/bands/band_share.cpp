#include "host/engine/bands/band_share.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/memory.hpp"
#include "host/engine/cluster/assignment.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t relayed_piece_bytes = uint64_t{4} << 20;

BandPlan plan_share(const Instance& instance, const tessera_band_layout& layout, RowRange rows,
                    const RankPlace& place, const BandOptions& options) {
  const std::string& model = instance.model().descriptor().name;
  const uint64_t height = instance.info().shape[0];
  const uint64_t most_ranks = height / std::max<uint64_t>(1, layout.reach);
  if (static_cast<uint64_t>(place.size) > most_ranks) {
    throw bad_input(fmt::format("{}: a grid of {} can be split over {} at most, not {}", model,
                                counted(height, "row"), counted(most_ranks, "rank"), place.size));
  }
  const BandNeeds needs{layout, rows.count, instance.setup().backend, options.lanes};
  const uint64_t least = least_working_memory(needs);
  if (options.memory_limit && *options.memory_limit < least) {
    throw PluginError(
        TESSERA_OUT_OF_MEMORY,
        fmt::format("--memory-limit is too small for {} at this width: the least that works is "
                    "{} bytes{}",
                    model, least, least < 1024 ? "" : " (" + format_bytes(least) + ")"));
  }
  const uint64_t available = std::max(least, memory_share(instance.setup(), place) / 4 * 3);
  return plan_bands(needs, std::min(available, options.memory_limit.value_or(available)));
}

// The rows of pixels whose first cells lie in `rows`.
RowRange pixel_rows(const View& view, RowRange rows) {
  const auto first_from = [&](uint64_t row) {
    const __uint128_t cells = std::clamp(row, view.y, view.y + view.height) - view.y;
    return static_cast<uint64_t>((cells * view.pixels_y + view.height - 1) / view.height);
  };
  return {first_from(rows.first), first_from(rows.end()) - first_from(rows.first)};
}

void split_into_pieces(uint64_t bytes, const std::function<void(uint64_t, uint64_t)>& visit) {
  for (uint64_t offset = 0; offset < bytes; offset += relayed_piece_bytes) {
    visit(offset, std::min(relayed_piece_bytes, bytes - offset));
  }
}

}  // namespace

tessera_band_layout band_layout(const Instance& instance) {
  tessera_band_layout layout{sizeof(tessera_band_layout)};
  instance.call(instance.require<tessera_ext_bands>("run in bands").layout, &layout);
  if (instance.info().shape.size() != 2 || layout.row_bytes == 0 || layout.partial_bytes == 0) {
    throw failure(instance.model().descriptor().name + ": its bands are not rows of a lattice");
  }
  return layout;
}

BandShare::BandShare(std::unique_ptr<Instance> instance, const BandOptions& options)
    : instance_(std::move(instance)),
      calls_(instance_->require<tessera_ext_bands>("run in bands")),
      layout_(band_layout(*instance_)),
      ranks_(options.cluster != nullptr ? &options.cluster->communicator() : nullptr),
      place_(ranks_ != nullptr ? ranks_->place() : RankPlace{}),
      plan_(plan_share(*instance_, layout_, rows_of(place_.rank), place_, options)),
      rows_(*instance_, layout_, rows_of(place_.rank), plan_) {
  if (ranks_ == nullptr) return;
  above_ = rows_.allocate(plan_.depth * layout_.reach);
  below_ = rows_.allocate(plan_.depth * layout_.reach);
}

RowRange BandShare::rows_of(int rank) const {
  return RowRange{0, instance_->info().shape[0]}.part(rank, place_.size);
}

void BandShare::start() {
  rows_.start();
  if (ranks_ == nullptr) return;
  std::vector<BandPlan> plans(place_.size);
  ranks_->all_gather(std::as_bytes(std::span(&plan_, 1)), std::as_writable_bytes(std::span(plans)));
  for (const BandPlan& other : plans) {
    plan_.depth = std::min(plan_.depth, other.depth);
    slices_of_ranks_.push_back(other.slices);
  }
}

SlicedRows::Ghosts BandShare::gather_ghosts(uint64_t count) {
  const bool wraps = layout_.wraps != 0;
  const std::span<std::byte> top = rows_.top(count);
  const std::span<std::byte> bottom = rows_.bottom(count);
  if (ranks_ == nullptr) {
    return wraps ? SlicedRows::Ghosts{bottom.data(), top.data()} : SlicedRows::Ghosts{};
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
  const SlicedRows::Ghosts ghosts = gather_ghosts(steps * layout_.reach);
  return accept(rows_.advance(steps, every_step, ghosts), steps, series);
}

bool BandShare::measure() { return accept(rows_.measure(), 0, nullptr).finished; }

void BandShare::render(const View& view, void* pixels) {
  const uint64_t pixel_row_bytes =
      view.pixels_x * element_bytes(instance_->info().fields[view.field].element);
  Bytes own_pixels;
  if (pixels == nullptr) {
    if (pixel_rows(view, rows_of(place_.rank)).count == 0) return;
    own_pixels.resize(view.pixels_y * pixel_row_bytes);
    pixels = own_pixels.data();
  }
  const tessera_view abi_view = view.abi();
  rows_.for_each_band({view.y, view.height}, [&](const tessera_band& band) {
    instance_->call(calls_.render, &band, &abi_view, pixels);
  });
  const auto pixels_of = [&](int rank) {
    const RowRange rows = pixel_rows(view, rows_of(rank));
    return std::span(static_cast<std::byte*>(pixels) + rows.first * pixel_row_bytes,
                     rows.count * pixel_row_bytes);
  };
  if (place_.rank != 0) return ranks_->send(0, pixels_of(place_.rank));
  for (int rank = 1; rank < place_.size; ++rank) ranks_->receive(rank, pixels_of(rank));
}

void BandShare::write(const Patch& patch) {
  const tessera_patch abi_patch = patch.abi();
  rows_.for_each_band({patch.y, patch.height}, [&](const tessera_band& band) {
    instance_->call(calls_.write, &band, &abi_patch);
  });
}

void BandShare::for_each_piece(const std::function<void(std::span<std::byte>)>& visit) const {
  rows_.for_each_band(rows_of(place_.rank), [&](const tessera_band& band) {
    split_into_pieces(band.rows * layout_.row_bytes, [&](uint64_t offset, uint64_t bytes) {
      visit({static_cast<std::byte*>(band.data) + offset, bytes});
    });
  });
}

void BandShare::for_each_remote_piece(
    const std::function<void(int, std::span<std::byte>)>& visit) const {
  Bytes piece;
  for (int rank = 1; rank < place_.size; ++rank) {
    for (uint64_t slice = 0; slice < slices_of_ranks_[rank]; ++slice) {
      const RowRange rows = rows_of(rank).part(slice, slices_of_ranks_[rank]);
      split_into_pieces(rows.count * layout_.row_bytes, [&](uint64_t, uint64_t bytes) {
        piece.resize(bytes);
        visit(rank, piece);
      });
    }
  }
}

void BandShare::save_rows(const ByteSink& sink) {
  if (place_.rank != 0) {
    return for_each_piece([&](std::span<std::byte> piece) { ranks_->send(0, piece); });
  }
  for_each_piece(sink);
  for_each_remote_piece([&](int rank, std::span<std::byte> piece) {
    ranks_->receive(rank, piece);
    sink(piece);
  });
}

void BandShare::load_rows(const ByteSource& source) {
  if (place_.rank != 0) {
    return for_each_piece([&](std::span<std::byte> piece) { ranks_->receive(0, piece); });
  }
  for_each_piece(source);
  for_each_remote_piece([&](int rank, std::span<std::byte> piece) {
    source(piece);
    ranks_->send(rank, piece);
  });
}

}  // namespace tessera::host
