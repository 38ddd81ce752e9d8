#include "host/engine/loop/lockstep.hpp"

#include <algorithm>
#include <deque>

#include "host/engine/simulation/whole_simulation.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t longest_lockstep_call = 4096;

// One loop's part in one call.
class BatchSlot {
 public:
  BatchSlot(RunLoop& loop, uint64_t steps) : loop_(loop), steps_(steps) {
    // Triggers make single steps, whose rows would otherwise cost a call for each run.
    if (loop.next_row(loop.now() + 1) < loop.now() + std::max<uint64_t>(steps, 2)) {
      series_.resize(steps * loop.simulation().info().scalar_observables().size());
    }
    entry_ = {sizeof(tessera_batch_entry),
              TESSERA_OK,
              loop.simulation().instance().raw(),
              series_.empty() ? nullptr : series_.data(),
              &outcome_,
              &error_};
  }

  tessera_batch_entry* entry() { return &entry_; }

  void arrive() {
    auto& whole = dynamic_cast<WholeSimulation&>(loop_.simulation());
    loop_.arrive(whole.accept(steps_, entry_.status, outcome_, error_), series_);
  }

 private:
  RunLoop& loop_;
  uint64_t steps_;
  std::vector<double> series_;
  tessera_outcome outcome_{sizeof(tessera_outcome)};
  tessera_error error_ = blank_error();
  tessera_batch_entry entry_{};
};

}  // namespace

std::vector<std::exception_ptr> advance_in_lockstep(std::span<RunLoop* const> loops) {
  std::vector<std::exception_ptr> thrown(loops.size());
  const auto attempt = [&](size_t index, const auto& work) {
    try {
      if (!thrown[index]) work();
    } catch (...) {
      thrown[index] = std::current_exception();
    }
  };
  while (true) {
    std::vector<size_t> active;
    uint64_t steps = longest_lockstep_call;
    for (size_t index = 0; index < loops.size(); ++index) {
      attempt(index, [&] {
        const uint64_t room = loops[index]->room_until(loops[index]->plan().steps);
        if (room == 0) return;
        active.push_back(index);
        steps = std::min(steps, room);
      });
    }
    if (active.empty()) return thrown;

    std::deque<BatchSlot> slots;
    std::vector<tessera_batch_entry*> entries;
    entries.reserve(active.size());
    for (const size_t index : active)
      entries.push_back(slots.emplace_back(*loops[index], steps).entry());
    const Simulation& any = loops[0]->simulation();
    tessera_error error = blank_error();
    const tessera_status status = any.instance()
                                      .require<tessera_ext_batch>("run in batches")
                                      .step(entries.data(), entries.size(), steps, &error);
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      attempt(active[slot], [&] {
        check_status(status, error, any.model().name);
        slots[slot].arrive();
      });
    }
  }
}

}  // namespace tessera::host
