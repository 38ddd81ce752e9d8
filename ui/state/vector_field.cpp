#include "ui/state/vector_field.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"

namespace tessera::ui {
namespace {

class Tracer {
 public:
  Tracer(const host::event::Vectors& vectors, host::Point size)
      : columns(std::ceil(size.x)),
        rows(std::ceil(size.y)),
        vectors_(vectors),
        size_(size),
        still_(1e-4 * longest_vector(vectors)),
        owners_(columns * rows) {}

  Streamline trace(host::Point seed) {
    ++number_;
    Streamline line;
    follow(seed, -1, line);
    std::ranges::reverse(line);
    if (!line.empty()) line.pop_back();
    follow(seed, 1, line);
    return line;
  }

  const size_t columns;
  const size_t rows;

 private:
  static constexpr double stride = 0.4;

  [[nodiscard]] host::Point moved(host::Point from, host::Point heading_at, double length) const {
    const host::Point flow = vector_at(vectors_, heading_at);
    const double speed = std::hypot(flow.x, flow.y);
    if (speed <= still_) return {-1, -1};
    return {from.x + length * flow.x / speed / size_.x, from.y + length * flow.y / speed / size_.y};
  }

  void follow(host::Point place, double direction, Streamline& line) {
    const host::Point seed = place;
    for (size_t steps = 0; steps < 8 * (columns + rows); ++steps) {
      if (!(place.x >= 0 && place.x < 1 && place.y >= 0 && place.y < 1)) return;
      size_t& owner = owners_[static_cast<size_t>(place.y * rows) * columns +
                              static_cast<size_t>(place.x * columns)];
      if (owner != 0 && owner != number_) return;
      owner = number_;
      line.push_back(place);
      const bool has_closed =
          std::hypot((place.x - seed.x) * size_.x, (place.y - seed.y) * size_.y) < stride / 2;
      const host::Point halfway = moved(place, place, direction * stride / 2);
      if ((has_closed && steps > 2) || halfway.x < 0) return;
      place = moved(place, halfway, direction * stride);
    }
  }

  const host::event::Vectors& vectors_;
  host::Point size_;
  double still_;
  std::vector<size_t> owners_;  ///< for each square, the line that passes it
  size_t number_ = 0;
};

}  // namespace

std::optional<VectorField> vector_in(const host::InstanceInfo& info, const host::Slice& slice) {
  if (info.is_network() || info.lattice != host::Lattice::square) return std::nullopt;
  const uint32_t across = info.is_volume() && slice.axis == 0 ? 1 : 0;
  const uint32_t down = info.is_volume() && slice.axis < 2 ? 2 : 1;
  const std::vector<host::Field>& fields = info.fields;
  std::optional<VectorField> by_name;
  for (size_t first = 0; first < fields.size(); ++first) {
    const host::Field& one = fields[first];
    for (size_t second = 0; !one.vector.empty() && second < fields.size(); ++second) {
      if (fields[second].vector == one.vector && one.axis == across && fields[second].axis == down)
        return VectorField{one.vector, first, second};
    }
    if (by_name || !one.name.ends_with("xyz"[across])) continue;
    const std::string other = one.name.substr(0, one.name.size() - 1) + "xyz"[down];
    if (const auto second = host::index_of(fields, other))
      by_name = {"(" + one.name + ", " + other + ")", first, *second};
  }
  return by_name;
}

host::Point vector_at(const host::event::Vectors& vectors, host::Point place) {
  const double x = std::clamp(place.x * vectors.columns - 0.5, 0.0, vectors.columns - 1.0);
  const double y = std::clamp(place.y * vectors.rows - 0.5, 0.0, vectors.rows - 1.0);
  const auto column = static_cast<size_t>(x);
  const auto row = static_cast<size_t>(y);
  const size_t right = column + 1 < vectors.columns ? 1 : 0;
  const size_t below = row + 1 < vectors.rows ? vectors.columns : 0;
  const auto blend = [&](const std::vector<float>& values) {
    const float* const near = &values[row * vectors.columns + column];
    const double value =
        std::lerp(std::lerp(near[0], near[right], x - column),
                  std::lerp(near[below], near[below + right], x - column), y - row);
    return std::isfinite(value) ? value : 0;
  };
  return {blend(vectors.across), blend(vectors.down)};
}

double longest_vector(const host::event::Vectors& vectors) {
  double longest = 0;
  for (size_t index = 0; index < vectors.across.size(); ++index) {
    const double across = vectors.across[index];
    const double down = vectors.down[index];
    if (std::isfinite(across + down)) longest = std::max(longest, across * across + down * down);
  }
  return std::sqrt(longest);
}

std::vector<Streamline> streamlines(const host::event::Vectors& vectors, host::Point size) {
  constexpr size_t fewest_points = 6;
  Tracer tracer(vectors, size);
  std::vector<Streamline> lines;
  for (size_t column = 0; column < tracer.columns; ++column) {
    for (size_t row = column % 2; row < tracer.rows; row += 2) {
      Streamline line = tracer.trace({(column + 0.5) / tracer.columns, (row + 0.5) / tracer.rows});
      if (line.size() >= fewest_points) lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace tessera::ui
