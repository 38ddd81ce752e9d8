// Rows of a lattice in a back end's memory: the whole grid, or a band with its ghost rows.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "tessera/lattice/engine/rule_adapter.hpp"

namespace tessera::lattice {

/// One partial sum for each step of a trip. `first` is null if nothing was measured.
struct Partials {
  const std::uint64_t* first = nullptr;
  std::size_t words = 0;

  [[nodiscard]] const std::uint64_t* of_step(std::uint64_t step) const {
    return first + step * words;
  }
};

/// Throws if any of these faults stops a run. `step` is the one that has them, if that is known.
void check_faults(std::uint64_t faults, const Stepping& stepping, std::uint64_t step = 0,
                  const std::string& field = "");

class Grid {
 public:
  /// `pattern` gives what all passes share: geometry, key, ground and the form of partial sums.
  Grid(std::unique_ptr<Queue> queue, const Kernels& kernels, const Pass& pattern,
       const RuleType& type, bool plain);

  [[nodiscard]] Queue& queue() const { return *queue_; }
  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  [[nodiscard]] std::uint64_t memory_bytes() const { return 2 * (capacity_ + between_capacity_); }

  /// Makes room for these rows. Their contents are lost.
  void hold(RowRange rows);
  /// Until the next `hold`, `start` and `measure` leave out the rest, which are ghost rows.
  void own(RowRange rows) { pass_.written = pass_.counted = rows; }
  [[nodiscard]] std::uint32_t* row(int index) const;
  /// A pass that reads, and one that writes, the rows as they are now.
  [[nodiscard]] Pass reading() const { return pass_; }
  [[nodiscard]] Pass writing() const;

  /// Brings the rows to main memory a few at a time, as the written rows of a pass's target.
  enum class Access { read, write, change };
  void visit(RowRange rows, Access access, const std::function<void(const Pass&)>& visitor);

  struct Trip {
    const void* rule;
    std::uint64_t first_step;
    Clock clock;
    int steps = 0;
    bool record = false;
    /// For a rule that reads totals: the whole grid's partial sum before the first step.
    const std::uint64_t* before = nullptr;
    /// If there are any, only these are stepped, and the two buffers must agree everywhere else.
    std::span<const Patch> patches;
  };

  void start(const void* rule);
  /// The partial sum of all the rows with their histograms, which lives until the next call.
  const std::uint64_t* measure(const Trip& now, bool totals, bool hash);

  [[nodiscard]] int reach() const { return type_->stepping.row_reach; }
  [[nodiscard]] bool can_take_patches() const {
    return !plain_ && kernels_.census != nullptr && !type_->stepping.measures_around &&
           !type_->stepping.reads_totals && type_->stepping.row_reach > 0;
  }
  /// Whether this trip would go by the fast path.
  [[nodiscard]] bool is_fast(const Trip& trip);
  /// The partial sums are of the `own` rows. Rows beyond them are used up as ghost rows.
  Partials advance(const Trip& trip, RowRange own);

  /// The same for whole grids of one rule on one device, with the steps of the first trip. Calls
  /// done(i, &partials) for each; done(i, null) is called inside a catch block.
  static void advance_together(std::span<Grid* const> grids, std::span<const Trip> trips,
                               const std::function<void(std::size_t, const Partials*)>& done);

  struct Census {
    std::vector<std::uint64_t> partial;
    std::vector<Patch> busy;
  };
  /// See Kernels::census. The trip gives the patches.
  Census take_census(const Trip& now, int word);

 private:
  /// That many words of zeros, and then their values in main memory.
  std::uint64_t* fresh_words(std::size_t count);
  const std::uint64_t* fetch_words(std::size_t count);
  [[nodiscard]] Job job_for(const Trip& trip) const;
  /// Puts the trip's patches into the back end's memory.
  void bring_patches(const Trip& trip, Job& job);
  /// 0 for the plain path.
  int depth_of(const Job& job);
  void take_pass(Job& job, bool fast);
  /// Adds the totals of the pass's target to the partial sum of its last step.
  void measure_result(Job job);
  /// As check_faults, for a pass of one step, whose target tells which field has diverged.
  void check_step(std::uint64_t faults, const Pass& pass);
  /// Finds the very step of this pass that stopped the run, and throws.
  [[noreturn]] void explain(const Stop& stop, Job failed_pass);

  std::unique_ptr<Queue> queue_;  // first, since it outlives its memory
  Kernels kernels_;
  const RuleType* type_;
  bool plain_;
  Pass pass_;
  std::shared_ptr<void> buffers_[2];
  std::size_t capacity_ = 0;
  std::shared_ptr<void> between_[2];
  std::size_t between_capacity_ = 0;
  std::shared_ptr<void> words_;
  std::size_t words_capacity_ = 0;
  std::shared_ptr<void> patches_;
  std::size_t patches_capacity_ = 0;
  std::vector<std::uint64_t> fetched_;
};

}  // namespace tessera::lattice
