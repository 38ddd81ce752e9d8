// Rows of a lattice in a back end's memory: the whole grid, or a band with its ghost rows.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "tessera/lattice/engine/queue.hpp"

namespace tessera::lattice {

class Grid {
 public:
  /// `pattern` gives what all passes share: geometry, key, ground and the form of partial sums.
  Grid(std::unique_ptr<Queue> queue, const Kernels& kernels, const Pass& pattern, int radius,
       bool plain);

  [[nodiscard]] Queue& queue() const { return *queue_; }
  [[nodiscard]] std::uint64_t memory_bytes() const { return 2 * capacity_; }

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

  void start(const void* rule);
  /// The partial sum of all the rows, which lives until the next call.
  const std::uint64_t* measure(const void* rule, bool totals, bool hash);

  struct Trip {
    const void* rule;
    std::uint64_t first_step;
    int steps;
    bool record;
  };

  /// One partial sum of the `own` rows for each step. Rows beyond them are used up as ghost rows.
  const std::uint64_t* advance(const Trip& trip, RowRange own);

  /// The same for whole grids of one rule on one device, with the steps and `record` of the first
  /// trip. Calls done(i, partial sums) for each; done(i, null) is called inside a catch block.
  static void advance_together(std::span<Grid* const> grids, std::span<const Trip> trips,
                               const std::function<void(std::size_t, const std::uint64_t*)>& done);

 private:
  /// Room for `count` partial sums, all zero.
  std::uint64_t* fresh_partials(std::size_t count);
  const std::uint64_t* fetch_partials(std::size_t count);
  [[nodiscard]] Job job_for(const Trip& trip, std::uint64_t* partials) const;
  /// Throws if the steps made a NaN, after finding the very step. `passes` are as they were run.
  void check_for_nan(const Trip& trip, const std::uint64_t* partials, std::span<const Pass> passes);

  std::unique_ptr<Queue> queue_;  // first, since it outlives its memory
  Kernels kernels_;
  int radius_;
  bool plain_;
  Pass pass_;
  std::shared_ptr<void> buffers_[2];
  std::size_t capacity_ = 0;
  std::shared_ptr<void> partials_;
  std::size_t partials_capacity_ = 0;
  std::vector<std::uint64_t> fetched_;
};

}  // namespace tessera::lattice
