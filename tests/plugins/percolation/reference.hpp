// A plain flood fill, and lattices that are hard to label.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace percolation::test {

struct Kind {
  bool triangular = false;
  bool bonds = false;
  bool cubic = false;
  bool honeycomb = false;
  bool periodic = false;

  [[nodiscard]] double threshold() const {
    if (cubic) return bonds ? 0.24881182 : 0.3116077;
    if (honeycomb) return bonds ? 0.6527036447 : 0.69704;
    if (bonds) return triangular ? 0.3472963553 : 0.5;
    return triangular ? 0.5 : 0.5927460508;
  }
  [[nodiscard]] std::string lattice() const {
    if (cubic) return "cubic";
    if (honeycomb) return "honeycomb";
    return triangular ? "triangular" : "square";
  }
  [[nodiscard]] std::string name() const { return bonds ? "bond" : "site"; }
  [[nodiscard]] std::string boundary() const { return periodic ? "periodic" : "open"; }
  [[nodiscard]] Kind wrapping() const { return {triangular, bonds, cubic, honeycomb, true}; }
};

inline constexpr Kind kKinds[] = {{false, false}, {true, false}, {false, true}, {true, true}};
inline constexpr Kind kHoneycombKinds[] = {{false, false, false, true}, {false, true, false, true}};
inline constexpr Kind kCubicKinds[] = {{false, false, true}, {false, true, true}};

struct Point {
  int x, y, z;
};

/// Every lattice, of sites and of bonds, with open sides.
inline std::vector<Kind> all_kinds() {
  std::vector<Kind> kinds(std::begin(kKinds), std::end(kKinds));
  kinds.insert(kinds.end(), std::begin(kHoneycombKinds), std::end(kHoneycombKinds));
  kinds.insert(kinds.end(), std::begin(kCubicKinds), std::end(kCubicKinds));
  return kinds;
}

/// The nearest size that a lattice of this kind can have.
inline Point fitted(Kind kind, Point size) {
  if (kind.honeycomb && kind.periodic) return {size.x + size.x % 2, size.y + size.y % 2, 1};
  return {size.x, size.y, kind.cubic ? size.z : 1};
}

/// To the neighbours whose bonds a site owns, in the order of their bits.
inline std::vector<Point> own_steps(Kind kind) {
  std::vector<Point> steps = {{-1, 0, 0}, {0, -1, 0}};
  if (kind.triangular) steps.push_back({1, -1, 0});
  if (kind.cubic) steps.push_back({0, 0, -1});
  return steps;
}

/// Cells as the field `sites` or `bonds` has them.
struct Picture {
  Kind kind;
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> cells;
  std::string shape;
  int depth = 1;

  [[nodiscard]] int sites() const { return width * height * depth; }
  [[nodiscard]] int index(Point at) const { return (at.z * height + at.y) * width + at.x; }
  [[nodiscard]] Point point(int site) const {
    return {site % width, site / width % height, site / width / height};
  }

  [[nodiscard]] Point wrapped(Point at) const {
    if (!kind.periodic) return at;
    const auto wrap = [](int along, int side) { return (along % side + side) % side; };
    return {wrap(at.x, width), wrap(at.y, height), wrap(at.z, depth)};
  }

  [[nodiscard]] bool occupied(Point at) const {
    return at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < width && at.y < height && at.z < depth &&
           (kind.bonds || cells[index(at)] != 0);
  }

  [[nodiscard]] std::string name() const {
    return shape + " " + std::to_string(width) + "x" + std::to_string(height) + "x" +
           std::to_string(depth) + " " + kind.lattice() + " " + kind.name() + " " + kind.boundary();
  }
};

struct Clusters {
  std::vector<double> labels;
  std::vector<double> signed_labels;  ///< negative where the cluster spans
  std::vector<std::uint64_t> sizes;   ///< in rising order
  bool right = false;
  bool down = false;
  bool back = false;

  [[nodiscard]] std::uint64_t largest() const { return sizes.empty() ? 0 : sizes.back(); }

  [[nodiscard]] double mean_size() const {
    double squares = 0;
    double sites = 0;
    for (std::size_t index = 0; index + 1 < sizes.size(); ++index) {
      squares += static_cast<double>(sizes[index] * sizes[index]);
      sites += static_cast<double>(sizes[index]);
    }
    return sites > 0 ? squares / sites : 0;
  }

  [[nodiscard]] std::vector<double> histogram() const {
    std::vector<double> bins(std::bit_width(labels.size()));
    for (const std::uint64_t size : sizes) bins[std::bit_width(size) - 1] += 1;
    return bins;
  }
};

/// Whether something holds along each axis.
struct Along {
  bool right = false, down = false, back = false;
};

/// The clusters of a picture, one by one. On a periodic lattice a flood goes on past the sides, and
/// has wrapped if it comes to a site again at other coordinates.
class Flood {
 public:
  Flood(const Picture& picture, std::vector<double>& labels)
      : picture_(picture), labels_(labels), reached_at_(labels.size()) {}

  /// Labels the cluster of the site `first`, and gives its sites.
  const std::vector<int>& from(int first) {
    sites_.assign(1, first);
    wraps_ = {};
    labels_[first] = first + 1;
    reached_at_[first] = picture_.point(first);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (std::size_t next = 0; next < sites_.size(); ++next) {
      for (std::size_t bond = 0; bond < steps_.size(); ++bond) {
        for (const int sign : {1, -1}) follow(sites_[next], bond, sign);
      }
    }
    return sites_;
  }

  /// Of the latest cluster.
  [[nodiscard]] Along spans() const {
    if (picture_.kind.periodic) return wraps_;
    const auto along = [&](int Point::*axis, int length) {
      const auto [low, high] =
          std::ranges::minmax(sites_, {}, [&](int site) { return reached_at_[site].*axis; });
      return reached_at_[high].*axis - reached_at_[low].*axis == length - 1;
    };
    return {along(&Point::x, picture_.width), along(&Point::y, picture_.height),
            picture_.kind.cubic && along(&Point::z, picture_.depth)};
  }

 private:
  void follow(int site, std::size_t bond, int sign) {
    const Point from = reached_at_[site];
    const Point step = steps_[bond];
    const Point target{from.x + sign * step.x, from.y + sign * step.y, from.z + sign * step.z};
    const Point inside = picture_.wrapped(target);
    if (!picture_.occupied(inside)) return;
    const int to = picture_.index(inside);
    const Point owner = sign > 0 ? from : target;
    if (picture_.kind.honeycomb && step.y != 0 && (owner.x + owner.y) % 2 != 0) return;
    if (picture_.kind.bonds && (picture_.cells[sign > 0 ? site : to] >> bond & 1) == 0) return;
    if (labels_[to] == 0) {
      labels_[to] = labels_[site];
      reached_at_[to] = target;
      sites_.push_back(to);
    }
    wraps_.right = wraps_.right || reached_at_[to].x != target.x;
    wraps_.down = wraps_.down || reached_at_[to].y != target.y;
    wraps_.back = wraps_.back || reached_at_[to].z != target.z;
  }

  const Picture& picture_;
  std::vector<double>& labels_;
  std::vector<Point> steps_ = own_steps(picture_.kind);
  std::vector<Point> reached_at_;
  std::vector<int> sites_;
  Along wraps_;
};

inline Clusters flood_fill(const Picture& picture) {
  Clusters found;
  found.labels.resize(picture.cells.size());
  found.signed_labels.resize(picture.cells.size());
  Flood flood(picture, found.labels);
  for (int first = 0; first < picture.sites(); ++first) {
    if (found.labels[first] != 0 || !picture.occupied(picture.point(first))) continue;
    const std::vector<int>& sites = flood.from(first);
    const auto [right, down, back] = flood.spans();
    for (const int site : sites) {
      found.signed_labels[site] = right || down || back ? -(first + 1) : first + 1;
    }
    found.right = found.right || right;
    found.down = found.down || down;
    found.back = found.back || back;
    found.sizes.push_back(sites.size());
  }
  std::sort(found.sizes.begin(), found.sizes.end());
  return found;
}

/// For bonds, those between the shape's sites are open.
inline Picture volume_of(Kind kind, Point size, const std::string& shape,
                         const std::function<bool(int, int, int)>& covers) {
  Picture sites{kind, size.x, size.y, {}, shape, size.z};
  sites.kind.bonds = false;
  for (int site = 0; site < sites.sites(); ++site) {
    const auto [x, y, z] = sites.point(site);
    sites.cells.push_back(covers(x, y, z) ? 1 : 0);
  }
  if (!kind.bonds) return sites;
  Picture bonds{kind, size.x, size.y, std::vector<std::uint8_t>(sites.sites()), shape, size.z};
  int bit = 1;
  for (const Point step : own_steps(kind)) {
    for (int site = 0; site < sites.sites(); ++site) {
      const auto [x, y, z] = sites.point(site);
      if (sites.occupied(sites.wrapped({x + step.x, y + step.y, z + step.z})))
        bonds.cells[site] += bit * sites.cells[site];
    }
    bit *= 2;
  }
  return bonds;
}

inline Picture picture_of(Kind kind, int width, int height, const std::string& shape,
                          const std::function<bool(int, int)>& covers) {
  return volume_of(kind, {width, height, 1}, shape,
                   [&](int x, int y, int) { return covers(x, y); });
}

inline Picture random_picture(Kind kind, Point size, double p, std::mt19937& random) {
  Picture picture{kind, size.x, size.y, {}, "random at " + std::to_string(p), size.z};
  const std::size_t bits = kind.bonds ? own_steps(kind).size() : 1;
  for (int site = 0; site < picture.sites(); ++site) {
    int cell = 0;
    for (std::size_t bit = 0; bit < bits; ++bit) {
      if (static_cast<double>(random()) < p * 0x1p32) cell += 1 << bit;
    }
    picture.cells.push_back(cell);
  }
  return picture;
}

/// Rings two sites apart, each cut open and led into the next.
inline bool on_spiral(int x, int y, int width, int height) {
  const int ring = std::min({x, y, width - 1 - x, height - 1 - y});
  const bool at_gap = y == x + 1 && x == ring;
  return (ring % 2 == 0) != at_gap;
}

inline std::vector<Picture> hard_pictures(Kind kind, int width, int height) {
  const std::pair<const char*, std::function<bool(int, int)>> shapes[] = {
      {"empty", [](int, int) { return false; }},
      {"full", [](int, int) { return true; }},
      {"checkerboard", [](int x, int y) { return (x + y) % 2 == 0; }},
      {"other checkerboard", [](int x, int y) { return (x + y) % 2 == 1; }},
      {"spiral", [=](int x, int y) { return on_spiral(x, y, width, height); }},
      {"standing comb", [=](int x, int y) { return x % 2 == 0 || y == height - 1; }},
      {"hanging comb", [](int x, int y) { return x % 2 == 1 || y == 0; }},
      {"lying comb", [=](int x, int y) { return y % 2 == 0 || x == width - 1; }},
      {"snake", [=](int x, int y) { return x % 2 == 0 || y == (x % 4 == 1 ? height - 1 : 0); }},
      {"slants", [](int x, int y) { return (x + y) % 3 == 0; }}};
  std::vector<Picture> pictures;
  for (const auto& [name, covers] : shapes) {
    pictures.push_back(picture_of(kind, width, height, name, covers));
  }
  std::mt19937 random(width * 1000 + height);
  pictures.push_back(random_picture(kind, {width, height, 1}, kind.threshold(), random));
  return pictures;
}

/// Around the sizes of words, patches, tiles and strips.
inline constexpr std::pair<int, int> kAwkwardSizes[] = {{1, 1},    {1, 70},   {70, 1},  {2, 2},
                                                        {32, 4},   {33, 5},   {64, 64}, {31, 1100},
                                                        {4200, 3}, {257, 255}};

inline std::vector<Picture> hard_volumes(Kind kind, Point size) {
  const std::pair<const char*, std::function<bool(int, int, int)>> shapes[] = {
      {"empty", [](int, int, int) { return false; }},
      {"full", [](int, int, int) { return true; }},
      {"checkerboard", [](int x, int y, int z) { return (x + y + z) % 2 == 0; }},
      {"walls", [](int x, int, int) { return x % 2 == 1; }},
      {"bristles on the back",
       [=](int x, int y, int z) { return (x + y) % 2 == 0 || z == size.z - 1; }},
      {"bristles on the floor",
       [=](int x, int y, int z) { return (x + z) % 2 == 0 || y == size.y - 1; }},
      {"stacked spirals", [=](int x, int y, int z) {
         return z % 2 == 0 ? on_spiral(x, z, size.x, size.z) : on_spiral(x, y, size.x, size.y);
       }}};
  std::vector<Picture> volumes;
  for (const auto& [name, covers] : shapes) volumes.push_back(volume_of(kind, size, name, covers));
  std::mt19937 random(size.x + size.y + size.z);
  volumes.push_back(random_picture(kind, size, kind.threshold(), random));
  return volumes;
}

/// Around the sizes of words, bricks and strips.
inline constexpr Point kAwkwardVolumes[] = {{1, 1, 1},   {1, 1, 1100}, {1, 600, 1},  {70, 1, 1},
                                            {2, 2, 2},   {32, 16, 32}, {33, 17, 65}, {65, 47, 1},
                                            {97, 1, 40}, {31, 67, 18}};

/// Sides from 1 to 128, most of them short.
inline Point random_volume_size(std::mt19937& random) {
  const auto side = [&random] {
    const unsigned limit = 8U << random() % 5;
    return static_cast<int>(1 + random() % limit);
  };
  return {side(), side(), side()};
}

/// The honeycomb, and every periodic lattice.
inline std::vector<Kind> honeycomb_and_periodic_kinds() {
  std::vector<Kind> kinds(std::begin(kHoneycombKinds), std::end(kHoneycombKinds));
  for (const Kind kind : all_kinds()) kinds.push_back(kind.wrapping());
  return kinds;
}

/// Hard pictures of those, at a few sizes.
inline std::vector<Picture> hard_honeycombs_and_tori() {
  std::vector<Picture> all;
  for (const Kind kind : honeycomb_and_periodic_kinds()) {
    const Point large = kind.cubic ? Point{33, 18, 35} : Point{135, 230, 1};
    for (const Point wanted :
         {Point{1, 1, 1}, Point{2, 2, 2}, Point{1, 40, 3}, Point{64, 1, 2}, large}) {
      const Point size = fitted(kind, wanted);
      const auto some = kind.cubic ? hard_volumes(kind, size) : hard_pictures(kind, size.x, size.y);
      all.insert(all.end(), some.begin(), some.end());
    }
  }
  return all;
}

}  // namespace percolation::test
