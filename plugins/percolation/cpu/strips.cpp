#include "strips.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "ranks.hpp"

namespace percolation {
namespace {

/// In a root's weight: the cluster goes on in the next strip, at the run in the low bits.
constexpr std::uint64_t kCarried = std::uint64_t{1} << 63;

std::uint32_t layer_count(const Lattice& lattice) {
  return lattice.cubic() ? lattice.depth : lattice.height;
}

std::uint32_t layer_rows(const Lattice& lattice) { return lattice.cubic() ? lattice.height : 1; }
std::uint32_t layer_words(const Lattice& lattice) {
  return layer_rows(lattice) * lattice.row_words();
}
std::uint32_t layer_sites(const Lattice& lattice) { return layer_rows(lattice) * lattice.width; }

std::uint32_t strip_layers(const Lattice& lattice) {
  constexpr std::uint32_t kCachedWords = 1024;
  constexpr std::uint32_t kMostWords = 1U << 15;
  constexpr std::uint32_t kLayersWorthACarry = 16;
  const std::uint32_t layers = std::max(kCachedWords / layer_words(lattice), kLayersWorthACarry);
  return std::clamp(std::min(layers, kMostWords / layer_words(lattice)), 1U, layer_count(lattice));
}

std::size_t strip_words(const Lattice& lattice) {
  return (std::size_t{strip_layers(lattice)} + 1) * layer_words(lattice) + kListSlack;
}

std::size_t most_runs(const Lattice& lattice) {
  return strip_words(lattice) * (lattice.bonds ? kWordBits : kWordBits / 2 + 1);
}

std::uint64_t two_words(const std::uint32_t* words) {
  std::uint64_t both = 0;
  std::memcpy(&both, words, sizeof both);
  return both;
}

}  // namespace

Strips::Strips(const Lattice& lattice, tessera::cpu::Isa isa)
    : lattice_(lattice),
      isa_(isa),
      row_words_(lattice.row_words()),
      layer_words_(layer_words(lattice)),
      rim_(lattice) {
  for (Words* words : {&inside_, &has_left_, &has_up_, &has_third_, &occupied_, &left_, &up_,
                       &third_, &starts_, &needed_up_, &needed_third_, &runs_before_}) {
    words->resize(strip_words(lattice));
  }
  for (List* list : {&sites_before_, &parents_, &lower_runs_, &upper_runs_, &merges_, &roots_}) {
    *list = List(most_runs(lattice));
  }
  weights_ = Weights(most_runs(lattice));
  carried_parents_ = List(layer_sites(lattice));
  carried_weights_ = Weights(layer_sites(lattice));
  if (lattice.periodic) {
    rim_nodes_ = List(most_runs(lattice));
    carried_rim_nodes_ = List(layer_sites(lattice));
  }
  for (std::size_t word = 0; word < inside_.size(); ++word) {
    const auto column = static_cast<std::uint32_t>(word % row_words_);
    // As from the third layer on, which is like the first but has one before it.
    const auto row = static_cast<std::uint32_t>(word / row_words_);
    const std::uint32_t y = lattice.cubic() ? row % lattice.height : row + 2;
    inside_[word] = bits_before(lattice.width, column);
    has_left_[word] = lattice.with_neighbour(kLeft, column, y, 1);
    has_up_[word] = lattice.with_neighbour(kUp, column, y, 1);
    has_third_[word] = lattice.with_neighbour(kDiagonal, column, y, 1);
  }
}

std::uint64_t Strips::memory_bytes(const Lattice& lattice) {
  constexpr std::uint64_t kPerWord = 12 * sizeof(std::uint32_t);
  constexpr std::uint64_t kPerRun = 6 * sizeof(std::uint32_t) + sizeof(std::uint64_t);
  constexpr std::uint64_t kPerCarried = sizeof(std::uint32_t) + sizeof(std::uint64_t);
  const std::uint64_t for_rim = lattice.periodic ? sizeof(std::uint32_t) : 0;
  return strip_words(lattice) * kPerWord + most_runs(lattice) * (kPerRun + for_rim) +
         layer_sites(lattice) * (kPerCarried + for_rim) + RimClusters::memory_bytes(lattice);
}

bool Strips::is_last() const { return top_ + layers_ == layer_count(lattice_); }

template <tessera::cpu::Isa isa>
void Strips::draw(const Sampler& sampler, std::uint64_t sample) {
  using Vector = tessera::cpu::Words<isa>;
  Words* const targets[] = {lattice_.bonds ? &left_ : &occupied_, &up_, &third_};
  const Words* const masks[] = {lattice_.bonds ? &has_left_ : &inside_, &has_up_, &has_third_};
  const std::uint32_t first_between_layers = lattice_.cubic() ? kFront : kUp;
  const std::size_t first = top_ * layer_words_;
  const std::size_t count = layers_ * layer_words_;
  for (std::uint32_t plane = 0; plane < lattice_.planes(); ++plane) {
    std::uint32_t* const words = targets[plane]->data() + layer_words_;
    if (sampler.given != nullptr) {
      std::copy_n(sampler.given + plane * lattice_.plane_words() + first, count, words);
    } else {
      for (std::size_t word = 0; word < count; word += Vector::kLanes) {
        sampler.draw(sample, plane, Vector::counting_from(first + word)).store(words + word);
      }
    }
    const std::uint32_t* const mask = masks[plane]->data() + mask_offset();
    for (std::size_t word = 0; word < count; ++word) words[word] &= mask[word];
    if (top_ == 0 && plane >= first_between_layers) std::fill_n(words, layer_words_, 0);
  }
  if (lattice_.bonds) std::copy_n(inside_.data(), count, occupied_.data() + layer_words_);
}

void Strips::find_site_links() {
  const std::uint32_t* const here = occupied_.data() + layer_words_;
  const std::uint32_t* const before = here - 1;
  const std::uint32_t* const above = here - row_words_;
  const std::uint32_t* const has_up = has_up_.data() + mask_offset();
  const std::size_t count = layers_ * layer_words_;
  for (std::size_t word = 0; word < count; ++word) {
    left_[layer_words_ + word] =
        here[word] & (here[word] << 1 | before[word] >> 31) & has_left_[word];
  }
  for (std::size_t word = 0; word < count; ++word) {
    up_[layer_words_ + word] = here[word] & above[word] & has_up[word];
  }
  std::uint32_t* const third = third_.data() + layer_words_;
  if (lattice_.triangular()) {
    for (std::size_t word = 0; word < count; ++word) {
      third[word] = here[word] & (above[word] >> 1 | above[word + 1] << 31) & has_third_[word];
    }
  } else if (lattice_.cubic()) {
    for (std::size_t word = 0; word < count; ++word) third[word] = here[word] & occupied_[word];
  }
}

void Strips::find_runs() {
  const std::size_t end = end_word();
  const auto links = [this](std::size_t word) {
    return Links{left_[word], up_[word], third_[word]};
  };
  for (std::size_t word = 0; word < end; ++word) starts_[word] = occupied_[word] & ~left_[word];
  for (std::size_t word = layer_words_; word < end; ++word) {
    needed_up_[word] = links(word).needed_up(left_[word - row_words_]);
  }
  if (lattice_.triangular()) {
    for (std::size_t word = layer_words_; word < end; ++word) {
      needed_third_[word] = links(word).needed_diagonal(left_[word - row_words_]);
    }
  } else if (lattice_.cubic()) {
    for (std::size_t word = layer_words_; word < end; ++word) {
      needed_third_[word] =
          Links{left_[word], third_[word], 0}.needed_up(left_[word - layer_words_]);
    }
  }
  // The lists are made from two words at a time.
  occupied_[end] = starts_[end] = needed_up_[end] = needed_third_[end] = 0;
}

/// A run's length is the difference between its entry in `sites_before_` and the next.
template <class IsaTag>
void Strips::list_runs(IsaTag isa) {
  const std::size_t end = end_word();
  std::uint32_t runs = 0;
  std::uint32_t sites = 0;
  for (std::size_t word = 0; word < end; word += 2) {
    const std::uint64_t starts = two_words(&starts_[word]);
    const std::uint64_t occupied = two_words(&occupied_[word]);
    list_ranks(isa, starts, occupied, sites - 1, sites_before_.data() + runs);
    runs_before_[word] = runs;
    runs_before_[word + 1] = runs + std::popcount(tessera::low_word(starts));
    runs += std::popcount(starts);
    sites += std::popcount(occupied);
  }
  runs_before_[end] = runs_ = runs;
  sites_before_[runs] = sites;
}

/// Lists the runs at both ends of each link, whose upper end lies `words_before` and then `reach`
/// sites to the right.
template <class IsaTag>
void Strips::list_links(IsaTag isa, const Words& links, std::size_t words_before, int reach) {
  const std::size_t end = end_word();
  std::uint32_t count = 0;
  for (std::size_t word = layer_words_; word < end; word += 2) {
    const std::size_t above = word - words_before;
    const std::uint64_t starts = two_words(&starts_[word]);
    std::uint64_t starts_above = two_words(&starts_[above]);
    const std::uint32_t base = runs_before_[word] - 1;
    std::uint32_t base_above = runs_before_[above] - 1;
    if (reach != 0) {
      base_above += starts_above & 1U;
      starts_above = starts_above >> 1 | std::uint64_t{starts_[above + 2]} << 63;
    }
    const std::uint64_t bits = two_words(&links[word]);
    list_ranks(isa, bits, starts, base, lower_runs_.data() + count);
    list_ranks(isa, bits, starts_above, base_above, upper_runs_.data() + count);
    count += std::popcount(bits);
  }
  links_ = count;
}

void Strips::unite(std::uint32_t a, std::uint32_t b) {
  std::uint32_t* const parents = parents_.data();
  const std::uint32_t first_a = parents[a];
  const std::uint32_t first_b = parents[b];
  // Most roots are this close, and climbing past one costs less than a branch.
  a = parents[first_a];
  b = parents[first_b];
  while (((parents[a] ^ a) | (parents[b] ^ b)) != 0) {
    a = parents[a] = parents[parents[a]];
    b = parents[b] = parents[parents[b]];
  }
  parents[a] = parents[b] = parents[first_a] = parents[first_b] = std::min(a, b);
}

/// A run takes the parent of a run above it. Only one that touches several needs a union.
void Strips::join_runs() {
  std::uint32_t* const parents = parents_.data();
  const std::uint32_t* const lower = lower_runs_.data();
  const std::uint32_t* const upper = upper_runs_.data();
  std::uint32_t* const merges = merges_.data();
  const std::uint32_t carried = first_run(1);
  std::copy_n(carried_parents_.data(), carried, parents);
  std::iota(parents + carried, parents + runs_, carried);

  const std::size_t links = links_;
  std::size_t merge_count = 0;
  std::uint32_t previous = ~0U;
#pragma GCC unroll 4
  for (std::size_t link = 0; link < links; ++link) {
    const std::uint32_t run = lower[link];
    parents[run] = parents[upper[link]];
    merges[merge_count] = link;
    merge_count += run == previous ? 1 : 0;
    previous = run;
  }
  for (std::size_t merge = 0; merge < merge_count; ++merge) {
    unite(upper[merges[merge] - 1], upper[merges[merge]]);
  }
}

void Strips::join_other_links() {
  for (std::size_t link = 0; link < links_; ++link) unite(lower_runs_[link], upper_runs_[link]);
}

/// Parents come before their children, so one pass in order points every run at its root.
void Strips::find_roots() {
  std::uint32_t* const parents = parents_.data();
  std::uint32_t* const roots = roots_.data();
  std::uint64_t* const weights = weights_.data();
  const std::size_t runs = runs_;
  std::size_t count = 0;
#pragma GCC unroll 4
  for (std::size_t run = 0; run < runs; ++run) {
    const std::uint32_t parent = parents[run];
    parents[run] = parents[parent];
    roots[count] = run;
    count += parent == run ? 1 : 0;
  }
  for (std::size_t root = 0; root < count; ++root) weights[roots[root]] = 0;
  root_count_ = count;
}

void Strips::weigh_clusters() {
  const std::uint32_t* const parents = parents_.data();
  const std::uint32_t* const sites_before = sites_before_.data();
  std::uint64_t* const weights = weights_.data();
  const std::size_t carried = first_run(1);
  for (std::size_t run = 0; run < carried; ++run) {
    std::uint64_t& weight = weights[parents[run]];
    weight = (weight + size_of(carried_weights_[run])) | (carried_weights_[run] & ~kSizeMask);
  }
  const auto add = [&](std::size_t run) {
    weights[parents[run]] += sites_before[run + 1] - sites_before[run];
  };
  // Neighbouring runs often share a root, and would wait for one another's sums.
  constexpr std::size_t kStreams = 5;
  const std::size_t share = (runs_ - carried) / kStreams;
  for (std::size_t run = carried; run < carried + share; ++run) {
    TESSERA_UNROLL
    for (std::size_t stream = 0; stream < kStreams; ++stream) add(run + stream * share);
  }
  for (std::size_t run = carried + kStreams * share; run < runs_; ++run) add(run);
}

void Strips::mark_sides() {
  if (runs_ == 0) return;
  const auto mark = [this](std::uint32_t run, std::uint32_t sides) {
    weights_[parents_[std::min(run, runs_ - 1)]] |= weight_of(0, sides);
  };
  const auto mark_words = [&](std::size_t first, std::size_t count, Side side) {
    for (auto run = runs_before_[first]; run < runs_before_[first + count]; ++run) mark(run, side);
  };
  const bool cubic = lattice_.cubic();
  const std::size_t end = end_word();
  if (top_ == 0) mark_words(layer_words_, layer_words_, cubic ? kFrontSide : kTopSide);
  if (is_last()) mark_words(end - layer_words_, layer_words_, cubic ? kBackSide : kBottomSide);
  for (std::size_t word = layer_words_; cubic && word < end; word += layer_words_) {
    mark_words(word, row_words_, kTopSide);
    mark_words(word + layer_words_ - row_words_, row_words_, kBottomSide);
  }
  const std::uint32_t last_bit = (lattice_.width - 1) % kWordBits;
  for (std::size_t word = layer_words_; word < end; word += row_words_) {
    const std::size_t next = word + row_words_;
    mark(runs_before_[word], (occupied_[word] & 1U) * kLeftSide);
    mark(runs_before_[next] - 1, (occupied_[next - 1] >> last_bit & 1U) * kRightSide);
  }
}

/// Takes the place of mark_sides on a periodic lattice.
void Strips::connect_rim() {
  for (const std::uint32_t root : std::span(roots_.data(), root_count_))
    rim_nodes_[root] = Rim::kEmpty;
  for (std::uint32_t run = 0; run < first_run(1); ++run) {
    const std::uint32_t carried = carried_rim_nodes_[run];
    if (carried == Rim::kEmpty) continue;
    std::uint32_t& node = rim_nodes_[parents_[run]];
    if (node != Rim::kEmpty) rim_.nodes().unite(node, carried);
    node = carried;
  }
  const bool cubic = lattice_.cubic();
  const Site extent{lattice_.width, cubic ? lattice_.height : layers_, cubic ? layers_ : 1};
  rim_.rim().connect(0, cubic ? Site{0, 0, top_} : Site{0, top_, 0}, extent, 0, 1, [&](Site at) {
    const std::size_t word = (at.z + 1) * layer_words_ + at.y * row_words_ + at.x / kWordBits;
    const std::uint32_t bit = 1U << at.x % kWordBits;
    if ((occupied_[word] & bit) == 0) return Rim::kEmpty;
    std::uint32_t& node = rim_nodes_[parents_[runs_before_[word] + run_at(starts_[word], bit)]];
    if (node == Rim::kEmpty) node = rim_.add_node();
    return node;
  });
  for (std::uint32_t run = first_run(layers_); run < runs_; ++run) {
    carried_rim_nodes_[run - first_run(layers_)] = rim_nodes_[parents_[run]];
  }
}

/// Clusters that end in this strip, but have touched a side, are not whole yet.
void Strips::leave_to_rim() {
  for (const std::uint32_t root : std::span(roots_.data(), root_count_)) {
    if (rim_nodes_[root] == Rim::kEmpty || weights_[root] >= kCarried) continue;
    rim_.nodes().weights[rim_nodes_[root]] += weights_[root];
    weights_[root] = kCarried;
  }
}

/// The first run of each cluster in the last layer takes over its weight, as its root.
void Strips::carry_last_layer() {
  const std::uint32_t first = first_run(layers_);
  const std::uint32_t count = runs_ - first;
  for (std::uint32_t run = 0; run < count; ++run) {
    std::uint64_t& weight = weights_[parents_[first + run]];
    const std::uint64_t if_first = weight / kCarried - 1;
    carried_weights_[run] = weight & if_first;
    weight = (weight & ~if_first) | ((kCarried | run) & if_first);
    carried_parents_[run] = tessera::low_word(weight);
  }
  for (Words* words : {&occupied_, &left_}) {
    std::copy_n(words->data() + layers_ * layer_words_, layer_words_, words->data());
  }
}

void Strips::tally_clusters(Tally& tally, Histogram& histogram) {
  std::size_t whole = 0;
  for (const std::uint32_t root : std::span(roots_.data(), root_count_)) {
    roots_[whole] = root;
    whole += 1 - weights_[root] / kCarried;
  }
  Tally sum = tally;
  for (const std::uint32_t root : std::span(roots_.data(), whole)) {
    count_cluster(weights_[root], sum, histogram);
  }
  tally = sum;
}

std::optional<Tally> Strips::measure(const Sampler& sampler, std::uint64_t sample,
                                     Histogram& histogram, const std::function<bool()>& cancelled) {
  Tally tally;
  std::fill_n(occupied_.data(), layer_words_, 0);
  rim_.clear();
  for (top_ = 0; top_ < layer_count(lattice_); top_ += layers_) {
    if (top_ > 0 && cancelled()) return std::nullopt;
    layers_ = std::min(strip_layers(lattice_), layer_count(lattice_) - top_);
    const auto stage = [this](const auto& work) { tessera::cpu::dispatch(isa_, work); };
    stage([&](auto isa) { draw<isa()>(sampler, sample); });
    stage([&](auto isa) {
      if (!lattice_.bonds) find_site_links();
      find_runs();
      list_runs(isa);
      list_links(isa, lattice_.cubic() ? needed_third_ : needed_up_, layer_words_, 0);
    });
    stage([&](auto isa) {
      join_runs();
      if (lattice_.directions() == 2) return;
      list_links(isa, lattice_.cubic() ? needed_up_ : needed_third_, row_words_,
                 lattice_.triangular() ? 1 : 0);
      join_other_links();
    });
    stage([&](auto /*isa*/) {
      find_roots();
      weigh_clusters();
      if (!lattice_.periodic) mark_sides();
    });
    if (lattice_.periodic) connect_rim();
    if (!is_last()) stage([&](auto /*isa*/) { carry_last_layer(); });
    if (lattice_.periodic) leave_to_rim();
    stage([&](auto /*isa*/) { tally_clusters(tally, histogram); });
  }
  if (lattice_.periodic) rim_.close(sampler, sample, tally, histogram);
  return tally;
}

}  // namespace percolation
