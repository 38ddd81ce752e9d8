// A lattice in bands, which the host holds or which are kept on the back end. The host's visit the
// back end only to be joined with ghost rows: all else is done where they lie, by the CPU's
// kernels, with the same bits.
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "src/lattice/lattice.hpp"

namespace tessera::lattice {
namespace {

class BandedLattice final : public Lattice, public Bands, public ResidentBands {
 public:
  BandedLattice(const RuleType& type, std::unique_ptr<AnyRule> rule, Setup& setup)
      : Lattice(type, std::move(rule), setup),
        host_queue_(setup.host),
        staging_queue_(kernels().make_queue(setup)) {}

  Bands& bands() override { return *this; }
  ResidentBands& resident_bands() override { return *this; }

  [[nodiscard]] std::uint64_t memory_bytes() const override {
    std::uint64_t bytes = start_.ground_bytes().size();
    for (const Grid& grid : idle_grids_) bytes += grid.memory_bytes();
    for (const KeptBand& kept : kept_) bytes += kept.grid.memory_bytes();
    return bytes;
  }

  Outcome step(std::uint64_t /*steps*/, double* /*series*/) override { throw holds_no_grid(); }
  void render(const tessera_view& /*view*/, void* /*pixels*/) override { throw holds_no_grid(); }
  void write(const tessera_patch& /*patch*/) override { throw holds_no_grid(); }
  void save(const StateStream& stream) override { save_clock(stream); }
  void load(const StateStream& stream) override { load_clock(stream); }

  void reduce(double* scalars, double* arrays) override {
    if (!tally_.knows_all() || (arrays != nullptr && !knows_histograms())) throw not_measured();
    observe(scalars, arrays);
  }

  std::uint64_t hash() override {
    if (!hash_) throw not_measured();
    return *hash_;
  }

  [[nodiscard]] tessera_band_layout layout() const override {
    return {sizeof(tessera_band_layout),
            geometry().wraps_slabs() ? 1U : 0U,
            bytes_of({0, slab_rows()}),
            static_cast<std::uint64_t>(reach()),
            partial_bytes(),
            working_bytes_per_row() * slab_rows(),
            static_cast<std::uint64_t>(type_.stepping.margin),
            type_.stepping.reads_totals ? 1U : 0U};
  }

  void* allocate(std::uint64_t bytes) override {
    setup_.host.require_memory(static_cast<double>(bytes));
    const std::shared_ptr<void> buffer =
        staging_queue_->allocate_staging(max<std::uint64_t>(bytes, 1));
    const std::scoped_lock lock(lending_);
    staging_[buffer.get()] = buffer;
    return buffer.get();
  }

  void release(void* buffer) override {
    const std::scoped_lock lock(lending_);
    staging_.erase(buffer);
  }

  void start(const tessera_band& band) override {
    if (band.data == nullptr) return start_kept(whole_kept(band));
    const Job job = job_on(band);
    if (geometry().pitch != geometry().columns)
      host_queue_.zero(band.data, bytes_of(job.pass.held));
    type_.cpu.start(host_queue_, job);
    start_.overlay(job);
  }

  void advance(const tessera_band_trip& trip) override {
    const RowRange own = rows_of(*trip.band);
    const RowRange held = with_ghosts(own, ghost_rows_for(trip.steps));
    if (trip.steps == 0) throw invalid("a trip takes at least one step");
    if (type_.stepping.reads_totals && !tally_.knows_all()) throw not_measured();
    if (trip.band->data == nullptr) {
      Grid& grid = whole_kept(*trip.band).grid;
      check_kept_ghosts(trip.steps);
      copy_ghosts(trip.above, trip.below, grid, own, held);
      return take_steps(trip, grid, own);
    }

    std::list<Grid> borrowed = borrow_grid();
    Grid& grid = borrowed.front();
    Queue& queue = grid.queue();
    grid.hold(held);
    copy_ghosts(trip.above, trip.below, grid, own, held);
    queue.copy(grid.row(own.first), trip.band->data, bytes_of(own));
    queue.wait();
    {
      // Bands that shared the GPU would all finish late, and leave the bus idle until then.
      std::unique_lock lock(computing_, std::defer_lock);
      if (!queue.on_host()) lock.lock();
      take_steps(trip, grid, own);
    }
    queue.copy(trip.result, grid.row(own.first), bytes_of(own));
    queue.wait();
    give_back(borrowed);
  }

  void measure(const tessera_band& band, void* partial) override {
    if (band.data == nullptr || type_.stepping.measures_around) {
      return with_margins(band, rows_of(band), [&](Grid& grid) {
        std::memcpy(partial, grid.measure(at_rest(), true, true), partial_bytes());
      });
    }
    Job job = job_on(band);
    job.pass.partials = static_cast<std::uint64_t*>(std::memset(partial, 0, partial_bytes()));
    type_.cpu.measure(host_queue_, job);
    host_queue_.hash(job.pass);
  }

  void merge(void* into, const void* from, std::uint64_t count) const override {
    merge_partials(static_cast<std::uint64_t*>(into), static_cast<const std::uint64_t*>(from),
                   count, type_.plan->format);
  }

  Outcome accept(const void* partials, std::uint64_t steps, double* series) override {
    const auto* const words = static_cast<const std::uint64_t*>(partials);
    hash_.reset();
    if (steps == 0) {
      take_measured(words);
      hash_ = words[kHashWord];
    }
    if (!tally_.knows_tallies()) throw not_measured();
    return take({words, partial_bytes() / sizeof(std::uint64_t)}, steps, series);
  }

  void render(const tessera_band& band, const tessera_view& view, void* pixels) override {
    if (type_.plan->fields[view.field].derived) {
      const RowRange shown = rows_of(band).within(slabs_of(view));
      if (shown.count() == 0) return;
      return with_margins(band, shown,
                          [&](Grid& grid) { draw(grid.queue(), grid.reading(), view, pixels); });
    }
    if (band.data != nullptr) return draw(host_queue_, job_on(band).pass, view, pixels);
    const Grid& grid = kept_with(band).grid;
    Pass pass = grid.reading();
    pass.counted = rows_of(band);
    draw(grid.queue(), pass, view, pixels);
  }

  void write(const tessera_band& band, const tessera_patch& patch) override {
    const FieldPlan& field = type_.plan->fields[patch.field];
    check_patch(field, patch);
    if (band.data != nullptr) return write_patch(field, job_on(band), patch, tally_.step());
    kept_with(band).grid.visit(rows_of(band), Grid::Access::change, [&](const Pass& pass) {
      write_patch(field, {rule_->data(), pass}, patch, tally_.step());
    });
  }

  void keep(std::span<const tessera_band* const> bands, std::uint64_t ghost_rows) override {
    std::vector<KeptBand> made;
    for (const tessera_band* band : bands) {
      const RowRange own = rows_of(*band);
      if (band->rows < ghost_rows || (!made.empty() && made.back().own.end != own.first)) {
        throw invalid("kept bands must follow one another, and be as high as their ghost rows");
      }
      Grid& grid = made.emplace_back(KeptBand{own, make_grid()}).grid;
      grid.hold(with_ghosts(own, static_cast<int>(ghost_rows) * slab_rows()));
      grid.own(own);
      grid.queue().wait();
    }
    kept_ = std::move(made);
    kept_ghost_rows_ = static_cast<int>(ghost_rows) * slab_rows();
  }

  void share_ghosts(std::uint64_t steps) override {
    check_kept_ghosts(steps);
    const int count = ghost_rows_for(steps);
    Queue& queue = *staging_queue_;
    for (std::size_t lower = 1; lower < kept_.size(); ++lower) {
      const Grid& above = kept_[lower - 1].grid;
      const Grid& below = kept_[lower].grid;
      const int seam = kept_[lower].own.first;
      queue.copy(below.row(seam - count), above.row(seam - count), bytes_of({0, count}));
      queue.copy(above.row(seam), below.row(seam), bytes_of({0, count}));
    }
    queue.wait();
  }

  void fetch(const tessera_band& band) override {
    const Grid& grid = kept_with(band).grid;
    grid.queue().copy(band.data, grid.row(rows_of(band).first), bytes_of(rows_of(band)));
    grid.queue().wait();
  }

  void store(const tessera_band& band) override {
    const Grid& grid = kept_with(band).grid;
    grid.queue().copy(grid.row(rows_of(band).first), band.data, bytes_of(rows_of(band)));
    grid.queue().wait();
  }

 private:
  struct KeptBand {
    RowRange own;
    Grid grid;
  };

  static Error holds_no_grid() { return {TESSERA_UNSUPPORTED, "a banded instance holds no grid"}; }
  static Error not_measured() { return invalid("the bands must be measured and accepted first"); }

  [[nodiscard]] std::size_t bytes_of(RowRange rows) const {
    return rows.count() * geometry().row_bytes();
  }

  [[nodiscard]] std::size_t partial_bytes() const {
    return (type_.plan->format.words + type_.plan->format.bins) * sizeof(std::uint64_t);
  }

  [[nodiscard]] std::size_t working_bytes_per_row() const {
    const bool by_stages =
        setup_.plain || kernels().advance == nullptr || kernels().advances_by_stages;
    const int planes = geometry().planes + (by_stages ? type_.stepping.between_planes : 0);
    return 2 * geometry().row_bytes() / geometry().planes * planes;
  }

  /// The host's rows are slabs.
  [[nodiscard]] int slab_rows() const { return geometry().slab_rows(); }

  [[nodiscard]] RowRange slabs_of(const tessera_view& view) const {
    const RowRange rows = rows_of_box(geometry(), view);
    return {rows.first - rows.first % slab_rows(), round_up(rows.end, slab_rows())};
  }

  /// The slabs that a step uses up on each side.
  [[nodiscard]] int reach() const { return max(type_.stepping.row_reach, 1); }

  [[nodiscard]] int ghost_rows_for(std::uint64_t steps) const {
    constexpr std::uint64_t kMostGhostRows = 1U << 28;
    if (steps > (type_.stepping.reads_totals ? 1 : kMostGhostRows / reach() / slab_rows())) {
      throw invalid("a band cannot take ", steps, " steps in one trip");
    }
    return (static_cast<int>(steps) * reach() + type_.stepping.margin) * slab_rows();
  }

  void check_kept_ghosts(std::uint64_t steps) const {
    if (ghost_rows_for(steps) <= kept_ghost_rows_) return;
    throw invalid("the kept bands have too few ghost rows for ", steps, " steps");
  }

  [[nodiscard]] RowRange with_ghosts(RowRange own, int ghost_rows) const {
    const RowRange held = own.widened(ghost_rows);
    return geometry().wraps_slabs() ? held : held.within({0, geometry().rows()});
  }

  [[nodiscard]] RowRange rows_of(const tessera_band& band) const {
    const auto height = static_cast<std::uint64_t>(geometry().rows() / slab_rows());
    if (band.rows == 0 || band.first_row >= height || band.rows > height - band.first_row) {
      throw invalid(band.rows, " rows from row ", band.first_row, " are no band of ", height,
                    " rows");
    }
    return {static_cast<int>(band.first_row) * slab_rows(),
            static_cast<int>(band.first_row + band.rows) * slab_rows()};
  }

  [[nodiscard]] Job job_on(const tessera_band& band) const {
    Job job{rule_->data(), host_pass()};
    job.pass.step = tally_.step();
    job.pass.clock = tally_.clock();
    job.pass.format = type_.plan->format;
    job.pass.source = job.pass.target = static_cast<std::uint32_t*>(band.data);
    job.pass.held = job.pass.written = job.pass.counted = rows_of(band);
    return job;
  }

  KeptBand& kept_with(const tessera_band& part) {
    const RowRange rows = rows_of(part);
    for (KeptBand& kept : kept_) {
      if (kept.own.holds(rows.first) && rows.end <= kept.own.end) return kept;
    }
    throw invalid("no kept band holds ", part.rows, " rows from row ", part.first_row);
  }

  KeptBand& whole_kept(const tessera_band& band) {
    KeptBand& kept = kept_with(band);
    if (kept.own.count() != rows_of(band).count())
      throw invalid("this call needs a whole kept band");
    return kept;
  }

  void start_kept(KeptBand& kept) {
    kept.grid.start(rule_->data());
    for (const RowRange changed : start_.changed_rows()) {
      const RowRange rows = changed.within(kept.own);
      if (rows.count() == 0) continue;
      kept.grid.visit(rows, Grid::Access::change, [this](const Pass& pass) {
        start_.overlay({rule_->data(), pass});
      });
    }
    kept.grid.queue().wait();
  }

  /// Of the rows that lie at `data`, those that the grid holds.
  void copy_in(const void* data, RowRange rows, const Grid& grid) const {
    const RowRange part = rows.within(grid.reading().held);
    if (data == nullptr || part.count() == 0) return;
    grid.queue().copy(grid.row(part.first),
                      static_cast<const std::byte*>(data) + bytes_of({rows.first, part.first}),
                      bytes_of(part));
  }

  void copy_ghosts(const void* above, const void* below, const Grid& grid, RowRange own,
                   RowRange held) const {
    copy_in(above, {held.first, own.first}, grid);
    copy_in(below, {own.end, held.end}, grid);
  }

  /// Lends a grid that holds these rows of the band, or all of a kept one, and their margins.
  void with_margins(const tessera_band& band, RowRange rows,
                    const std::function<void(Grid&)>& use) {
    const RowRange own = rows_of(band);
    const int margin = type_.stepping.margin * slab_rows();
    std::list<Grid> borrowed = band.data != nullptr ? borrow_grid() : std::list<Grid>();
    Grid& grid = band.data != nullptr ? borrowed.front() : whole_kept(band).grid;
    if (band.data != nullptr) {
      grid.hold(with_ghosts(rows, margin));
      grid.own(rows);
      copy_in(band.data, own, grid);
    }
    if (margin > 0) copy_ghosts(band.above, band.below, grid, own, with_ghosts(own, margin));
    use(grid);
    give_back(borrowed);
  }

  void take_steps(const tessera_band_trip& trip, Grid& grid, RowRange own) const {
    const Partials partials = grid.advance(next_trip(trip.steps, trip.every_step != 0), own);
    auto* const sums =
        static_cast<std::byte*>(std::memset(trip.partials, 0, trip.steps * partial_bytes()));
    for (std::uint64_t step = 0; partials.first != nullptr && step < trip.steps; ++step)
      std::memcpy(sums + step * partial_bytes(), partials.of_step(step),
                  partials.words * sizeof(std::uint64_t));
  }

  /// A list of one grid that no other call is using.
  std::list<Grid> borrow_grid() {
    std::list<Grid> borrowed;
    const std::scoped_lock lock(lending_);
    if (idle_grids_.empty()) idle_grids_.push_back(make_grid());
    borrowed.splice(borrowed.begin(), idle_grids_, idle_grids_.begin());
    return borrowed;
  }

  void give_back(std::list<Grid>& borrowed) {
    const std::scoped_lock lock(lending_);
    idle_grids_.splice(idle_grids_.begin(), borrowed);
  }

  CpuQueue host_queue_;
  std::unique_ptr<Queue> staging_queue_;
  std::mutex lending_;
  std::mutex computing_;
  std::map<void*, std::shared_ptr<void>> staging_;
  std::list<Grid> idle_grids_;
  std::vector<KeptBand> kept_;
  int kept_ghost_rows_ = 0;
  std::optional<std::uint64_t> hash_;
};

}  // namespace

std::unique_ptr<Simulation> make_banded_lattice(const RuleType& type, std::unique_ptr<AnyRule> rule,
                                                Setup& setup) {
  return std::make_unique<BandedLattice>(type, std::move(rule), setup);
}

}  // namespace tessera::lattice
