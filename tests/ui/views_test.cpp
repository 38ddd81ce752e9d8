#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "ui/state/axis.hpp"
#include "ui/state/map_state.hpp"
#include "ui/state/network_layout.hpp"
#include "ui/state/vector_field.hpp"

namespace tessera::ui {
namespace {

double apart(host::Point one, host::Point other) {
  return std::hypot(one.x - other.x, one.y - other.y);
}

TEST(NetworkLayout, ARingBecomesACircleAndALoneNodeStaysClearOfIt) {
  constexpr uint32_t nodes = 60;
  host::event::Network ring{.offsets = {0}};
  for (uint32_t node = 0; node < nodes; ++node) {
    ring.targets.insert(ring.targets.end(), {(node + 1) % nodes, (node + nodes - 1) % nodes});
    ring.offsets.push_back(ring.targets.size());
  }
  ring.offsets.push_back(ring.targets.size());
  ring.places.resize(nodes + 1);
  const PlacedNetwork placed = lay_out(ring);
  const double diameter = apart(placed.spots[0], placed.spots[nodes / 2]);
  EXPECT_GT(diameter, PlacedNetwork::side / 2);
  for (uint32_t node = 0; node < nodes; ++node) {
    const host::Point spot = placed.spots[node];
    EXPECT_NEAR(apart(spot, placed.spots[(node + nodes / 2) % nodes]), diameter, diameter / 10);
    EXPECT_LT(apart(spot, placed.spots[(node + 1) % nodes]), diameter / 10);
    EXPECT_GT(apart(spot, placed.spots[nodes]), 10);
    EXPECT_EQ(placed.nearest({spot.x + 1, spot.y}, 5), node);
  }
}

TEST(Streamlines, FollowTheCirclesOfAVortexInItsSense) {
  constexpr uint64_t side = 32;
  host::event::Vectors vortex{side, side};
  for (uint64_t row = 0; row < side; ++row) {
    for (uint64_t column = 0; column < side; ++column) {
      vortex.across.push_back(0.5F - (row + 0.5F) / side);
      vortex.down.push_back((column + 0.5F) / side - 0.5F);
    }
  }
  const std::vector<Streamline> lines = streamlines(vortex, {20, 20});
  EXPECT_GE(lines.size(), 4);
  for (const Streamline& line : lines) {
    for (size_t index = 1; index < line.size(); ++index) {
      const host::Point from = line[index - 1];
      const host::Point to = line[index];
      EXPECT_NEAR(apart(to, {0.5, 0.5}), apart(line.front(), {0.5, 0.5}), 0.01);
      EXPECT_GT((from.x - 0.5) * (to.y - from.y) - (from.y - 0.5) * (to.x - from.x), 0);
    }
  }
}

TEST(Profile, HasAGapWhereAFloatIsMissingThoughItRoundsThatValue) {
  const auto info = std::make_shared<host::InstanceInfo>();
  info->fields = {{.name = "u", .missing = -999.9, .flags = TESSERA_FIELD_HAS_MISSING}};
  const float cells[] = {-999.9F, 2};
  const auto frame = std::make_shared<host::event::Frame>();
  frame->view = {0, 0, 0, 2, 1};
  frame->values.resize(sizeof cells);
  std::memcpy(frame->values.data(), cells, sizeof cells);
  const std::vector<Point> profile = profile_along({{info, frame}}, {{0.5, 0.5}, {1.5, 0.5}});
  ASSERT_EQ(profile.size(), 2);
  EXPECT_THAT(profile[0].y, testing::IsNan());
  EXPECT_EQ(profile[1].y, 2);
  EXPECT_EQ(host::style_of(*info, 0).missing, cells[0]);
}

TEST(Axis, RoundingLooksFlatAndASmallRealChangeDoesNot) {
  const auto rise = [](double from, double to, double term_size) {
    Axis axis;
    axis.include(from);
    axis.include(to);
    axis.overlook_rounding(term_size);
    axis.finish(0);
    return axis.fraction(to) - axis.fraction(from);
  };
  EXPECT_LT(rise(0.3, 0.3 + 1e-8, 0), 0.01);
  EXPECT_LT(rise(0, 1e-8, 1), 0.01);
  EXPECT_GT(rise(0.3, 0.301, 1), 0.99);
  EXPECT_GT(rise(0, 1e-8, 1e-7), 0.99);
}

}  // namespace
}  // namespace tessera::ui
