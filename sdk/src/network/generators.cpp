// Each generator lists every edge once, in the back half of the array that will hold the arcs.
// The list then unfolds in place, so that building takes hardly more memory than the result.
#include "src/network/generators.hpp"

#include <numeric>
#include <utility>

#include "src/network/erdos_renyi.hpp"

namespace tessera::network {
namespace {

constexpr std::uint64_t kRowsATask = 8192;

/// Each edge at just one of its ends, which owns it.
class OwnedEdges {
 public:
  /// count(node) says how many edges a node owns.
  template <class Count>
  OwnedEdges(const Host& host, std::uint32_t nodes, const Count& count)
      : host_(host), nodes_(nodes), owned_(nodes) {
    rows_.offsets = cpu::Buffer<std::uint64_t>(nodes + std::size_t{1});
    for_each_node([&](std::uint32_t node) { owned_[node] = count(node); });
    for (std::uint32_t node = 0; node < nodes; ++node) {
      rows_.offsets[node] = edges_;
      edges_ += owned_[node];
    }
    rows_.targets = cpu::Buffer<std::uint32_t>(2 * edges_);
  }

  /// The far ends of the node's own edges, for the generator to fill.
  [[nodiscard]] std::span<std::uint32_t> of(std::uint32_t node) const {
    return {rows_.targets.data() + edges_ + rows_.offsets[node], owned_[node]};
  }

  template <class Visit>
  void for_each_node(const Visit& visit) const {
    for_each_range(host_, nodes_, kRowsATask, [&](std::uint64_t first, std::uint64_t end) {
      host_.stop_if_cancelled();
      for (std::uint64_t node = first; node < end; ++node) visit(static_cast<std::uint32_t>(node));
    });
  }

  /// Gives each edge an arc at both ends.
  Rows unfold() && {
    cpu::Buffer<std::uint32_t> arrivals(nodes_);
    std::fill_n(arrivals.data(), nodes_, 0);
    const std::uint32_t* const far_ends = rows_.targets.data() + edges_;
    for (std::uint64_t edge = 0; edge < edges_; ++edge) ++arrivals[far_ends[edge]];
    move_to_row_ends(arrivals);
    add_return_arcs(arrivals);
    for_each_node([&](std::uint32_t node) {
      std::uint32_t* const first = rows_.targets.data() + rows_.offsets[node];
      std::uint32_t* const end = rows_.targets.data() + rows_.offsets[node + 1];
      if (!std::is_sorted(first, end)) std::sort(first, end);
    });
    return std::move(rows_);
  }

 private:
  /// No row's place lies behind its place in the list, so nothing unread is overwritten.
  void move_to_row_ends(const cpu::Buffer<std::uint32_t>& arrivals) {
    std::uint64_t arc = 0;
    for (std::uint32_t node = 0; node < nodes_; ++node) {
      const std::span<const std::uint32_t> own = of(node);
      rows_.offsets[node] = arc;
      arc += arrivals[node];
      std::memmove(rows_.targets.data() + arc, own.data(), own.size_bytes());
      arc += own.size();
    }
    rows_.offsets[nodes_] = arc;
  }

  /// Each task fills the rows of a range of nodes, back to front, and so needs no atomics.
  void add_return_arcs(const cpu::Buffer<std::uint32_t>& unfilled) const {
    constexpr std::uint64_t kMostTasks = 8;
    const std::uint64_t tasks = std::min<std::uint64_t>(host_.threads(), kMostTasks);
    const std::uint64_t range = std::max(kRowsATask, divide_up<std::uint64_t>(nodes_, tasks));
    for_each_range(host_, nodes_, range, [&](std::uint64_t first, std::uint64_t end) {
      for (std::uint32_t node = nodes_; node-- > 0;) {
        const std::uint64_t row_end = rows_.offsets[node + 1];
        for (std::uint64_t arc = row_end - owned_[node]; arc < row_end; ++arc) {
          const std::uint32_t far = rows_.targets[arc];
          if (far >= first && far < end) rows_.targets[rows_.offsets[far] + --unfilled[far]] = node;
        }
      }
    });
  }

  const Host& host_;
  std::uint32_t nodes_;
  std::uint64_t edges_ = 0;
  cpu::Buffer<std::uint32_t> owned_;
  Rows rows_;
};

/// The draws of one node, with no limit on their number.
class NodeDraws {
 public:
  NodeDraws(RandomKey key, std::uint32_t node) : source_{key, node, 0, 0, kGraphPurpose} {}

  std::uint32_t bits() {
    if (drawn_ % 4 == 0) {
      source_.step = drawn_ / 4;
      block_ = source_.block(0);
    }
    return block_.word[drawn_++ % 4];
  }

  /// From 64 bits, so that even billions of choices are equally likely.
  std::uint64_t below(std::uint64_t count) {
    const std::uint64_t high = bits();
    return (high << 32 | bits()) % count;
  }

 private:
  RandomSource<std::uint32_t> source_;
  RandomBlock<std::uint32_t> block_{};
  std::uint64_t drawn_ = 0;
};

Rows sparse_erdos_renyi(const Host& host, const Plan& plan) {
  const SparseEdges drawn(plan);
  OwnedEdges edges(host, plan.nodes, [&](std::uint32_t node) {
    std::uint32_t count = 0;
    drawn.for_each_later(node, [&](std::uint32_t /*later*/) { ++count; });
    return count;
  });
  edges.for_each_node([&](std::uint32_t node) {
    std::uint32_t* next = edges.of(node).data();
    drawn.for_each_later(node, [&](std::uint32_t later) { *next++ = later; });
  });
  return std::move(edges).unfold();
}

Rows dense_erdos_renyi(const Host& host, const Plan& plan) {
  Adjacency matrix{Layout::matrix, plan.nodes};
  Rows rows{cpu::Buffer<std::uint64_t>(plan.nodes + std::size_t{1}),
            cpu::Buffer<std::uint32_t>(plan.nodes * matrix.row_words())};
  matrix.targets = rows.targets.data();
  const auto run = [&host](std::uint64_t count, std::uint64_t range, const auto& job) {
    for_each_range(host, count, range, [&](std::uint64_t first, std::uint64_t end) {
      host.stop_if_cancelled();
      for (std::uint64_t index = first; index < end; ++index) job(index);
    });
  };
  const DenseTiles tiles(plan, rows.targets.data());
  run(tiles.count(), kRowsATask, tiles);
  run(plan.nodes, kRowsATask / 32, CountMatrixRow{matrix, rows.offsets.data() + 1});
  rows.offsets[0] = 0;
  std::partial_sum(rows.offsets.data(), rows.offsets.data() + rows.offsets.size(),
                   rows.offsets.data());
  return rows;
}

/// The first links + 1 nodes are all joined. Each later one picks `links` different earlier ones,
/// by drawing an end of an earlier edge, which favours each node by its degree.
Rows barabasi_albert(const Host& host, const Plan& plan) {
  const std::uint32_t links = plan.links;
  OwnedEdges edges(host, plan.nodes, [&](std::uint32_t node) { return std::min(node, links); });
  const std::uint32_t* const far_ends = edges.of(0).data();
  const std::uint64_t founding_ends = std::uint64_t{links} * (links + 1);
  std::vector<std::uint32_t> last_picked_by(plan.nodes, 0);
  for (std::uint32_t node = 0; node < plan.nodes; ++node) {
    if (node % 1024 == 0) host.stop_if_cancelled();
    const std::span<std::uint32_t> own = edges.of(node);
    if (node <= links) {
      std::iota(own.begin(), own.end(), 0);
      continue;
    }
    NodeDraws draws(plan.key, node);
    const auto pick = [&]() -> std::uint32_t {
      const std::uint64_t end = draws.below(2 * static_cast<std::uint64_t>(own.data() - far_ends));
      if (end < founding_ends) return end / links;
      return end % 2 == 0 ? far_ends[end / 2] : links + 1 + (end - founding_ends) / 2 / links;
    };
    for (std::uint32_t& far : own) {
      far = pick();
      while (last_picked_by[far] == node) far = pick();
      last_picked_by[far] = node;
    }
  }
  last_picked_by = std::vector<std::uint32_t>();
  return std::move(edges).unfold();
}

/// A ring on which each node owns the edges to the next `links`. Each far end moves, with chance
/// p_rewire, to a node that is not yet a neighbour.
Rows watts_strogatz(const Host& host, const Plan& plan) {
  constexpr int kMostTries = 64;  // a node may be joined to all others already
  OwnedEdges edges(host, plan.nodes, [&](std::uint32_t /*node*/) { return plan.links; });
  edges.for_each_node([&](std::uint32_t node) {
    std::uint64_t next = node;
    for (std::uint32_t& far : edges.of(node)) far = ++next % plan.nodes;
  });
  // An earlier node's far ends are final and sorted; a later one's are still those of the ring.
  const auto owns = [&](std::uint32_t other, std::uint32_t node) {
    if (other > node) return std::uint64_t{node} + plan.nodes - other <= plan.links;
    return std::ranges::binary_search(edges.of(other), node);
  };
  const Chance moves(plan.p_rewire);
  std::vector<bool> is_far_end(plan.nodes);  // of the node in hand
  for (std::uint32_t node = 0; node < plan.nodes; ++node) {
    if (node % 1024 == 0) host.stop_if_cancelled();
    NodeDraws draws(plan.key, node);
    const std::span<std::uint32_t> own = edges.of(node);
    bool marked = false;
    for (std::uint32_t& far : own) {
      if (!moves.hit(draws.bits())) continue;
      if (!std::exchange(marked, true)) {
        for (const std::uint32_t each : own) is_far_end[each] = true;
      }
      for (int tries = 0; tries < kMostTries; ++tries) {
        const auto other = static_cast<std::uint32_t>(draws.below(plan.nodes));
        if (other == node || is_far_end[other] || owns(other, node)) continue;
        is_far_end[std::exchange(far, other)] = false;
        is_far_end[other] = true;
        break;
      }
    }
    if (!marked && node < plan.nodes - plan.links) continue;
    for (const std::uint32_t each : own) is_far_end[each] = false;
    std::sort(own.begin(), own.end());
  }
  return std::move(edges).unfold();
}

}  // namespace

Rows generate_rows(const Host& host, const Plan& plan) {
  if (plan.kind == Kind::barabasi_albert) return barabasi_albert(host, plan);
  if (plan.kind == Kind::watts_strogatz) return watts_strogatz(host, plan);
  if (plan.layout == Layout::matrix) return dense_erdos_renyi(host, plan);
  return sparse_erdos_renyi(host, plan);
}

Facts complete_facts(std::uint32_t nodes) {
  const std::uint64_t arcs = std::uint64_t{nodes} * (nodes - 1);
  return {arcs / 2, arcs, nodes - 1, nodes - 1};
}

}  // namespace tessera::network
