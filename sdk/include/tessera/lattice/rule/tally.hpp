#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tessera/lattice/engine/geometry.hpp"
#include "tessera/model/state_stream.hpp"

namespace tessera {

/// The totals that a rule's `measure` names, over the whole grid. `finished` and the formulas of
/// observables read them. `finished` may read only tallies.
class Tally {
 public:
  Tally(std::span<const lattice::TotalLabel> labels, double cells);

  /// At this step.
  [[nodiscard]] double operator[](std::string_view name) const { return now(index_of(name)); }
  /// At step 0.
  [[nodiscard]] double at_start(std::string_view name) const;
  /// A tally, added up over all steps so far, with step 0 and whatever was painted.
  [[nodiscard]] double ever(std::string_view name) const;
  [[nodiscard]] double cells() const { return cells_; }
  [[nodiscard]] std::uint64_t step() const { return step_; }
  /// Physical time.
  [[nodiscard]] double time() const { return clock_.at(step_); }

  // For the engine.
  [[nodiscard]] double now(std::size_t total) const;
  /// Takes the partial sum that follows one more step.
  void stepped(const std::uint64_t* partial, bool complete);
  /// For steps of which nothing was measured, in a rule that has no tally.
  void skip(std::uint64_t steps);
  /// Takes a complete partial sum of the state as it is, which may have been written to.
  void measured(const std::uint64_t* partial);
  /// The state was written to.
  void forget() { known_ = Known::nothing; }
  [[nodiscard]] bool knows_tallies() const { return known_ != Known::nothing; }
  [[nodiscard]] bool knows_all() const { return known_ == Known::all; }
  /// Whether a sum in fixed point is so small that rounding may have spoilt it.
  [[nodiscard]] bool is_coarse(std::size_t total) const;
  /// Whether it has, going by a partial sum that `measured` was just given.
  [[nodiscard]] bool is_spoilt(std::size_t total, const std::uint64_t* partial) const;
  [[nodiscard]] const lattice::Clock& clock() const { return clock_; }
  /// Goes on from the time that `clock` shows now, with this step.
  void set_clock(const lattice::Clock& clock, double dt);
  void save(const StateStream& stream) const;
  void load(const StateStream& stream);

 private:
  using Sum = __int128_t;  ///< or a key, or the bits of a binned sum's value
  struct History {
    Sum now = 0;
    Sum at_start = 0;
    Sum ever = 0;
  };
  enum class Known { nothing, tallies, all };

  [[nodiscard]] std::size_t index_of(std::string_view name) const;
  [[nodiscard]] bool is_tally(std::size_t total) const;
  [[nodiscard]] double number(std::size_t total, Sum sum) const;
  [[nodiscard]] Sum sum_in(const std::uint64_t* partial, std::size_t total) const;

  std::span<const lattice::TotalLabel> labels_;
  double cells_;
  std::vector<History> totals_;
  std::uint64_t step_ = 0;
  lattice::Clock clock_;
  std::uint64_t faults_ = 0;
  bool started_ = false;
  Known known_ = Known::nothing;
};

}  // namespace tessera
