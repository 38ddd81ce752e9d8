// The fast path of the CPU: union-find over runs of sites, one cache-sized strip of layers at a
// time. A layer is a row of a flat lattice, or all the rows at one z of a volume.
//
// Mispredicted branches are what labelling usually costs, so each stage turns bits into a flat list
// or walks one, with next to no branches. Only the clusters that reach a strip's last layer are
// carried into the next; the others are tallied and forgotten.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "rim_clusters.hpp"
#include "tessera/cpu/buffer.hpp"
#include "tessera/cpu/dispatch.hpp"

namespace percolation {

class alignas(64) Strips {  // threads write to theirs, so no two share a cache line
 public:
  Strips(const Lattice& lattice, tessera::cpu::Isa isa);

  static std::uint64_t memory_bytes(const Lattice& lattice);

  /// None if `cancelled`, which is asked between strips, says so.
  std::optional<Tally> measure(const Sampler& sampler, std::uint64_t sample, Histogram& histogram,
                               const std::function<bool()>& cancelled);

 private:
  using Words = std::vector<std::uint32_t>;
  using List = tessera::cpu::Buffer<std::uint32_t>;
  using Weights = tessera::cpu::Buffer<std::uint64_t>;

  template <tessera::cpu::Isa isa>
  void draw(const Sampler& sampler, std::uint64_t sample);
  void find_site_links();
  void find_runs();
  template <class IsaTag>
  void list_runs(IsaTag isa);
  template <class IsaTag>
  void list_links(IsaTag isa, const Words& links, std::size_t words_before, int reach);
  void join_runs();
  void join_other_links();
  void unite(std::uint32_t a, std::uint32_t b);
  void find_roots();
  void weigh_clusters();
  void mark_sides();
  void connect_rim();
  void carry_last_layer();
  void leave_to_rim();
  void tally_clusters(Tally& tally, Histogram& histogram);

  [[nodiscard]] bool is_last() const;
  /// The masks begin with an even layer, and the honeycomb's odd ones differ.
  [[nodiscard]] std::size_t mask_offset() const {
    return lattice_.honeycomb() ? top_ % 2 * layer_words_ : 0;
  }
  [[nodiscard]] std::size_t end_word() const { return (std::size_t{layers_} + 1) * layer_words_; }
  [[nodiscard]] std::uint32_t first_run(std::size_t layer) const {
    return runs_before_[layer * layer_words_];
  }

  Lattice lattice_;
  tessera::cpu::Isa isa_;
  std::size_t row_words_;
  std::size_t layer_words_;
  std::uint32_t top_ = 0;     ///< the strip's first layer in the lattice
  std::uint32_t layers_ = 0;  ///< without layer 0 of the arrays, which is the one before the strip

  // A word for every 32 sites. The third direction is the diagonal or the front.
  Words inside_, has_left_, has_up_, has_third_;
  Words occupied_, left_, up_, third_;
  Words starts_, needed_up_, needed_third_, runs_before_;

  // An element for each run, link or cluster.
  List sites_before_, parents_, lower_runs_, upper_runs_, merges_, roots_, carried_parents_;
  Weights weights_, carried_weights_;
  std::uint32_t runs_ = 0;
  std::uint32_t links_ = 0;
  std::uint32_t root_count_ = 0;

  // On a periodic lattice.
  RimClusters rim_;
  List rim_nodes_, carried_rim_nodes_;  ///< of each root and each carried run, or Rim::kEmpty
};

}  // namespace percolation
