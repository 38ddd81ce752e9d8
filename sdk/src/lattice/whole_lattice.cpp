// A lattice whose whole grid lies in one back end's memory.
#include <algorithm>

#include "src/lattice/busy_regions.hpp"
#include "src/lattice/lattice.hpp"
#include "tessera/model/device_fields.hpp"

namespace tessera::lattice {
namespace {

class WholeLattice final : public Lattice, public DeviceFields {
 public:
  WholeLattice(const RuleType& type, std::unique_ptr<AnyRule> rule, Setup& setup)
      : Lattice(type, std::move(rule), setup), grid_(make_grid()) {
    grid_.hold(all_rows());
    grid_.start(rule_->data());
    for (const RowRange rows : start_.changed_rows()) {
      grid_.visit(rows, Grid::Access::change, [this](const Pass& pass) {
        start_.overlay({rule_->data(), pass});
      });
    }
    measure();
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override {
    return grid_.memory_bytes() + start_.ground_bytes().size();
  }

  Outcome step(std::uint64_t steps, double* series) override {
    Outcome outcome = begin_steps();
    while (goes_on(outcome, steps)) {
      Grid::Trip trip =
          next_trip(min(steps - outcome.steps_done, trip_steps(1)), series != nullptr);
      const std::optional<Partials> sparse = busy_.advance(grid_, trip, *type_.plan, tally_);
      if (sparse || trip.steps < kFewestStepsTogether ||
          grid_.memory_bytes() > kMostBytesInRegisters || !can_join(*this)) {
        take_trip(sparse ? *sparse : grid_.advance(trip, all_rows()), trip.steps, series, outcome);
        continue;
      }
      // As a batch of one, a small grid takes all its passes in one kernel.
      Grid* const alone = &grid_;
      Grid::advance_together({&alone, 1}, {&trip, 1},
                             [&](std::size_t /*index*/, const Partials* partials) {
                               if (partials == nullptr) throw;
                               take_trip(*partials, trip.steps, series, outcome);
                             });
    }
    return outcome;
  }

  void step_together(std::span<BatchEntry> entries, std::uint64_t steps) override {
    std::vector<BatchEntry*> joined;
    for (BatchEntry& entry : entries) {
      auto* const other = dynamic_cast<WholeLattice*>(entry.simulation);
      if (other != nullptr && can_join(*other)) {
        other->busy_.forget();
        entry.outcome = other->begin_steps();
        joined.push_back(&entry);
      } else {
        Simulation::step_together({&entry, 1}, steps);
      }
    }
    const auto has_stopped = [steps](const BatchEntry* entry) {
      return entry->failure || !of(*entry).goes_on(entry->outcome, steps);
    };
    for (std::erase_if(joined, has_stopped); !joined.empty(); std::erase_if(joined, has_stopped)) {
      trip_together(joined, min(steps - joined[0]->outcome.steps_done, trip_steps(joined.size())));
    }
  }

  void set_live(const Values& values) override {
    Lattice::set_live(values);
    busy_.forget();
    tally_.forget();  // `measure` may use a parameter
  }

  void render(const tessera_view& view, void* pixels) override {
    draw(grid_.queue(), grid_.reading(), view, pixels);
  }

  [[nodiscard]] bool is_on_device(std::size_t field) const override {
    return !type_.plan->fields[field].layer;
  }

  void reduce(double* scalars, double* arrays) override {
    if (!tally_.knows_all() || (arrays != nullptr && !knows_histograms()) || doubts_rounding())
      measure();
    observe(scalars, arrays);
  }

  std::uint64_t hash() override { return grid_.measure(at_rest(), false, true)[kHashWord]; }

  void write(const tessera_patch& patch) override {
    const FieldPlan& field = type_.plan->fields[patch.field];
    check_patch(field, patch);
    tally_.forget();
    busy_.forget();
    grid_.visit(rows_of_box(geometry(), patch), Grid::Access::change, [&](const Pass& pass) {
      write_patch(field, {rule_->data(), pass}, patch, tally_.step());
    });
  }

  void save(const StateStream& stream) override {
    save_clock(stream);
    grid_.visit(all_rows(), Grid::Access::read, [&](const Pass& pass) {
      if (!is_compact())
        return stream.write(pass.source, pass.held.count() * geometry().row_bytes());
      std::vector<std::uint32_t> padded(lines_of(pass) * kSectorWords);
      copy_lines(pass, pass.source, geometry().pitch, padded.data(), kSectorWords);
      stream.write(padded.data(), padded.size() * sizeof(std::uint32_t));
    });
  }

  void load(const StateStream& stream) override {
    load_clock(stream);
    busy_.forget();
    try {
      grid_.visit(all_rows(), Grid::Access::write, [&](const Pass& pass) {
        if (!is_compact())
          return stream.read(pass.target, pass.held.count() * geometry().row_bytes());
        std::vector<std::uint32_t> padded(lines_of(pass) * kSectorWords);
        stream.read(padded.data(), padded.size() * sizeof(std::uint32_t));
        copy_lines(pass, padded.data(), kSectorWords, pass.target, geometry().pitch);
      });
    } catch (const Error& error) {
      throw failed(error.what());  // the grid is now neither the old one nor the new
    }
  }

 private:
  static constexpr int kFewestStepsTogether = 17;
  /// Of both copies of a grid that a large GPU's registers hold, with its halos.
  static constexpr std::uint64_t kMostBytesInRegisters = 19U << 20;

  static WholeLattice& of(const BatchEntry& entry) {
    return *static_cast<WholeLattice*>(entry.simulation);
  }

  [[nodiscard]] RowRange all_rows() const { return {0, geometry().rows()}; }

  // Saved rows are padded to whole sectors, even where those of the grid are not.
  [[nodiscard]] bool is_compact() const { return geometry().pitch < kSectorWords; }
  static std::size_t lines_of(const Pass& pass) {
    return static_cast<std::size_t>(pass.held.count()) * pass.geometry.planes;
  }
  static void copy_lines(const Pass& pass, const std::uint32_t* from, std::size_t from_pitch,
                         std::uint32_t* to, std::size_t to_pitch) {
    for (std::size_t line = 0; line < lines_of(pass); ++line)
      std::copy_n(from + line * from_pitch, pass.geometry.columns, to + line * to_pitch);
  }

  void measure() { take_measured(grid_.measure(at_rest(), true, false)); }

  Outcome begin_steps() {
    if (!tally_.knows_tallies()) measure();
    return {0, finished()};
  }

  [[nodiscard]] bool goes_on(const Outcome& outcome, std::uint64_t steps) const {
    return outcome.steps_done < steps && !outcome.finished && !setup_.host.cancelled();
  }

  /// Steps between looks at the totals and at cancellation: some tens of milliseconds' worth.
  [[nodiscard]] std::uint64_t trip_steps(std::size_t grids) const {
    constexpr std::uint64_t kWholePasses = 48;  // a multiple of every usual depth
    const std::uint64_t budget = std::uint64_t{1} << (grid_.queue().on_host() ? 29 : 36);
    const std::uint64_t words = geometry().row_words() * geometry().rows() * grids;
    // A trip runs on past the step at which a run finishes, so early ones are short.
    const std::uint64_t most =
        type_.can_finish ? clamp<std::uint64_t>(tally_.step() / 2 / kWholePasses, 4, 20) : 80;
    const std::uint64_t work = words * type_.stepping.radius * max(type_.stepping.row_reach, 1);
    return clamp<std::uint64_t>(budget / work / kWholePasses, 1, most) * kWholePasses;
  }

  void take_trip(const Partials& partials, int steps, double* series, Outcome& outcome) {
    if (series != nullptr) series += outcome.steps_done * type_.plan->observables.size();
    const Outcome taken = take(partials, steps, series);
    outcome = {outcome.steps_done + taken.steps_done, taken.finished};
    if (series != nullptr && doubts_rounding()) measure();
  }

  [[nodiscard]] bool can_join(WholeLattice& other) const {
    // A grid this large fills the GPU alone, with the fast kernel.
    constexpr std::uint64_t kSmallGridBytes = 32U << 20;
    return &other.type_ == &type_ && other.setup_.backend == setup_.backend &&
           other.setup_.device == setup_.device && !other.setup_.plain &&
           kernels().advance_together != nullptr && other.grid_.memory_bytes() < kSmallGridBytes &&
           !type_.stepping.reads_totals && other.grid_.is_fast(other.next_trip(1, false));
  }

  static void trip_together(std::span<BatchEntry* const> entries, std::uint64_t steps) {
    constexpr std::size_t kMostGrids = 4096;
    if (entries.size() > kMostGrids) {
      trip_together(entries.subspan(kMostGrids), steps);
      entries = entries.first(kMostGrids);
    }
    std::vector<Grid*> grids;
    std::vector<Grid::Trip> trips;
    for (const BatchEntry* entry : entries) {
      grids.push_back(&of(*entry).grid_);
      trips.push_back(of(*entry).next_trip(steps, entry->series != nullptr));
    }
    Grid::advance_together(grids, trips, [&](std::size_t index, const Partials* partials) {
      BatchEntry& entry = *entries[index];
      try {
        if (partials == nullptr) throw;
        of(entry).take_trip(*partials, static_cast<int>(steps), entry.series, entry.outcome);
      } catch (...) {
        entry.failure = std::current_exception();
      }
    });
  }

  Grid grid_;
  BusyRegions busy_;
};

}  // namespace

std::unique_ptr<Simulation> make_whole_lattice(const RuleType& type, std::unique_ptr<AnyRule> rule,
                                               Setup& setup) {
  return std::make_unique<WholeLattice>(type, std::move(rule), setup);
}

}  // namespace tessera::lattice
