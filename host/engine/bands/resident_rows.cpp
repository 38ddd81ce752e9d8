#include "host/engine/bands/resident_rows.hpp"

#include <future>

namespace tessera::host {

std::unique_ptr<HeldRows> ResidentRows::make(const Instance& instance,
                                             const tessera_band_layout& layout, RowRange rows,
                                             uint64_t depth) {
  if (instance.model().extension<tessera_ext_resident>() == nullptr) return nullptr;
  try {
    return std::make_unique<ResidentRows>(instance, layout, rows, depth);
  } catch (const PluginError& error) {
    if (error.status() != TESSERA_OUT_OF_MEMORY && error.status() != TESSERA_UNSUPPORTED) throw;
  }
  return nullptr;
}

ResidentRows::ResidentRows(const Instance& instance, const tessera_band_layout& layout,
                           RowRange rows, uint64_t depth)
    : HeldRows(instance, layout, 1) {
  const uint64_t halo = ghost_rows(layout, depth);
  top_ = allocate(halo);
  bottom_ = allocate(halo);
  bands_ = {{{sizeof(tessera_band), 0, rows.first, halo},
             {sizeof(tessera_band), 0, rows.first + halo, rows.count - 2 * halo},
             {sizeof(tessera_band), 0, rows.end() - halo, halo}}};
  const std::array<const tessera_band*, 3> list{bands_.data(), &bands_[1], &bands_[2]};
  instance_.call(resident_calls_->keep, list.data(), uint64_t{list.size()}, halo);
}

HeldRows::Ghosts ResidentRows::outer_ghosts(uint64_t halo, const Exchange& exchange) {
  fetch({bands_.front().first_row, halo}, top_.get());
  fetch({bands_.back().first_row + bands_.back().rows - halo, halo}, bottom_.get());
  return exchange({top_.get(), halo * layout_.row_bytes},
                  {bottom_.get(), halo * layout_.row_bytes});
}

std::vector<HeldRows::Ghosts> ResidentRows::margins(const Exchange& exchange) {
  instance_.call(resident_calls_->share_ghosts, uint64_t{0});
  const Ghosts outer = outer_ghosts(layout_.margin, exchange);
  return {{.above = outer.above}, {}, {.below = outer.below}};
}

Bytes ResidentRows::advance(uint64_t steps, bool every_step, const Exchange& exchange) {
  const auto take_steps = [&](const tessera_band& band, Ghosts ghosts) {
    Bytes partials(steps * layout_.partial_bytes);
    const tessera_band_trip trip{.struct_size = sizeof(tessera_band_trip),
                                 .every_step = every_step ? 1U : 0U,
                                 .band = &band,
                                 .above = ghosts.above,
                                 .below = ghosts.below,
                                 .steps = steps,
                                 .partials = partials.data()};
    instance_.call(calls_.advance, &trip);
    return partials;
  };
  // On the CPU, each band already keeps all of the rank's threads busy.
  const std::launch when =
      instance_.setup().backend == Backend::cuda ? std::launch::async : std::launch::deferred;
  const auto& [first, middle, last] = bands_;

  instance_.call(resident_calls_->share_ghosts, steps);
  auto of_middle = std::async(when, take_steps, middle, Ghosts{});
  const Ghosts outer = outer_ghosts(ghost_rows(layout_, steps), exchange);
  auto of_last = std::async(when, take_steps, last, Ghosts{.below = outer.below});
  Bytes sums = take_steps(first, {.above = outer.above});
  merge(sums, of_last.get());
  merge(sums, of_middle.get());
  return sums;
}

}  // namespace tessera::host
