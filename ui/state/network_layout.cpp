#include "ui/state/network_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

// Stress is lowered one pair of nodes at a time, in steps that shrink. The pairs are the edges, and
// each node with each of some pivots, which stand in for all that is far away.

namespace tessera::ui {
namespace {

using Links = std::vector<std::vector<uint32_t>>;

struct Spot {
  float x = 0;
  float y = 0;
};

struct Pivot {
  uint32_t node = 0;
  std::vector<float> hops;  ///< to each node; 0 where no path leads
};

Links links_both_ways(const host::event::Network& network) {
  Links links(network.places.size());
  for (uint32_t node = 0; node < links.size(); ++node) {
    for (const uint32_t other : network.neighbours(node)) {
      links[node].push_back(other);
      if (!std::ranges::binary_search(network.neighbours(other), node))
        links[other].push_back(node);
    }
  }
  return links;
}

Pivot pivot_at(uint32_t node, const Links& links) {
  Pivot pivot{node, std::vector<float>(links.size())};
  std::vector<uint32_t> reached{node};
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const uint32_t other : links[reached[next]]) {
      if (other == node || pivot.hops[other] > 0) continue;
      pivot.hops[other] = pivot.hops[reached[next]] + 1;
      reached.push_back(other);
    }
  }
  return pivot;
}

/// By which `spot` must move to lie at `distance` from `other`, times `share`.
Spot pull(Spot spot, Spot other, float distance, float share) {
  const Spot apart{spot.x - other.x, spot.y - other.y};
  const float now = std::sqrt(apart.x * apart.x + apart.y * apart.y) + 1e-6F;
  const float factor = share * (distance - now) / now;
  return {apart.x * factor, apart.y * factor};
}

void move_both(Spot& first, Spot& second, float distance, float share) {
  const Spot move = pull(first, second, distance, share / 2);
  first = {first.x + move.x, first.y + move.y};
  second = {second.x - move.x, second.y - move.y};
}

std::vector<Spot> relaxed(const Links& links) {
  constexpr int rounds = 30;
  const size_t nodes = links.size();
  std::mt19937 random(1);
  std::vector<uint32_t> order(nodes);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  std::vector<Pivot> pivots;
  float longest = 1;
  while (pivots.size() < std::min(nodes, std::max<size_t>(60, 600'000 / nodes))) {
    pivots.push_back(pivot_at(order[pivots.size()], links));
    longest = std::max(longest, std::ranges::max(pivots.back().hops));
  }
  std::uniform_real_distribution<float> anywhere(0, longest);
  std::vector<Spot> spots(nodes);
  for (Spot& spot : spots) spot = {anywhere(random), anywhere(random)};

  const float stands_for = static_cast<float>(nodes) / pivots.size();
  const float unjoined = 0.6F * longest + 1;
  const float first_step = longest * longest / stands_for + 1;
  const float last_step = 0.05F / stands_for;
  for (int round = 0; round < rounds; ++round) {
    const float step = first_step * std::pow(last_step / first_step, round / (rounds - 1.0F));
    std::ranges::shuffle(pivots, random);
    for (const Pivot& pivot : pivots) {
      const Spot anchor = spots[pivot.node];
      for (size_t node = 0; node < nodes; ++node) {
        const float hops = pivot.hops[node] > 0 ? pivot.hops[node] : unjoined;
        const float share =
            std::min(1.0F, step * std::min(stands_for, hops * hops) / (hops * hops));
        const Spot move = pull(spots[node], anchor, hops, share);
        spots[node] = {spots[node].x + move.x, spots[node].y + move.y};
      }
    }
    std::ranges::shuffle(order, random);
    for (const uint32_t node : order) {
      for (const uint32_t other : links[node])
        move_both(spots[node], spots[other], 1,
                  std::min(0.5F, step + 0.5F / links[node].size()) / 2);
    }
  }
  return spots;
}

// Into the square from 0 to `side`, with its longer extent filling that.
void fit_into(std::vector<Spot>& spots, float side, float margin) {
  const auto [left, right] = std::ranges::minmax(spots, {}, &Spot::x);
  const auto [top, bottom] = std::ranges::minmax(spots, {}, &Spot::y);
  const float scale = (side - 2 * margin) / std::max({right.x - left.x, bottom.y - top.y, 1e-6F});
  for (Spot& spot : spots) {
    spot = {side / 2 + (spot.x - (left.x + right.x) / 2) * scale,
            side / 2 + (spot.y - (top.y + bottom.y) / 2) * scale};
  }
}

// Nodes with the same neighbours land on one another.
void part_neighbours(std::vector<Spot>& spots) {
  constexpr int passes = 12;
  constexpr size_t most_met = 24;
  const int side = 2 + static_cast<int>(2.2 * std::sqrt(spots.size()));
  fit_into(spots, side, 0.5F);
  for (size_t node = 0; node < spots.size(); ++node) {
    const float angle = node * std::numbers::phi_v<float> * 2 * std::numbers::pi_v<float>;
    spots[node] = {spots[node].x + 0.02F * std::cos(angle),
                   spots[node].y + 0.02F * std::sin(angle)};
  }
  const auto index = [side](float place) {
    return std::clamp(static_cast<int>(place), 0, side - 1);
  };
  for (int pass = 0; pass < passes; ++pass) {
    Links cells(side * side);
    for (uint32_t node = 0; node < spots.size(); ++node) {
      Spot& spot = spots[node];
      for (int near = 0; near < 9; ++near) {
        const int down = near / 3 - 1;
        const auto& met = cells[index(spot.y + down) * side + index(spot.x + near % 3 - 1)];
        for (const uint32_t other : std::span(met).last(std::min(met.size(), most_met))) {
          if (std::hypot(spot.x - spots[other].x, spot.y - spots[other].y) < 1)
            move_both(spot, spots[other], 1, 0.7F);
        }
      }
      cells[index(spot.y) * side + index(spot.x)].push_back(node);
    }
  }
}

}  // namespace

std::optional<uint32_t> PlacedNetwork::nearest(host::Point place, double reach) const {
  std::optional<uint32_t> best;
  double least = reach * reach;
  for (uint32_t node = 0; node < spots.size(); ++node) {
    const host::Point apart{spots[node].x - place.x, spots[node].y - place.y};
    if (const double squared = apart.x * apart.x + apart.y * apart.y; squared <= least) {
      least = squared;
      best = node;
    }
  }
  return best;
}

PlacedNetwork lay_out(host::event::Network network) {
  std::vector<Spot> spots = relaxed(links_both_ways(network));
  part_neighbours(spots);
  fit_into(spots, PlacedNetwork::side, 0.035F * PlacedNetwork::side);
  PlacedNetwork placed{std::move(network)};
  for (const Spot spot : spots) placed.spots.push_back({spot.x, spot.y});
  return placed;
}

}  // namespace tessera::ui
