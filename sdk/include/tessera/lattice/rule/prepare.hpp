// What a rule's `prepare` is given, once, before the grid is made.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tessera/lattice/engine/geometry.hpp"
#include "tessera/lattice/engine/of_place.hpp"
#include "tessera/model/simulation.hpp"

namespace tessera {

struct Point {
  int x = 0;
  int y = 0;
  int z = 0;
};

/// A grid starts as `start` says; then come `fill`, the user's inputs, and `set`, in that order.
class Prepare {
 public:
  using ValueAt = lattice::OfPlace<double>;

  [[nodiscard]] virtual Setup& setup() = 0;
  [[nodiscard]] const Values& values() { return setup().values; }
  [[nodiscard]] const Host& host() { return setup().host; }
  [[nodiscard]] virtual const lattice::Geometry& geometry() const = 0;
  [[nodiscard]] int width() const { return geometry().width; }
  [[nodiscard]] int height() const { return geometry().height; }
  [[nodiscard]] int depth() const { return geometry().depth; }
  /// That of the left side, where the sides differ.
  [[nodiscard]] Boundary boundary() const { return geometry().sides.left; }

  /// Gives the grid the size of a file. Refused if the user or an input asked for another.
  virtual void resize(std::uint64_t width, std::uint64_t height, std::uint64_t depth,
                      const std::string& source) = 0;
  void resize(std::uint64_t width, std::uint64_t height, const std::string& source) {
    resize(width, height, 1, source);
  }
  /// Unless the user chose one.
  virtual void prefer(Boundary boundary) = 0;
  virtual void backdrop(Backdrop backdrop) = 0;

  /// The user's input for a field or layer, or null.
  [[nodiscard]] virtual const tessera_raster* input(std::string_view field) const = 0;
  /// The function is kept and called from many threads, so capture by value.
  virtual void fill(std::string_view field, ValueAt value) = 0;
  virtual void set(std::string_view field, Point cell, double value) = 0;
  /// What a field or layer starts as, before any `set`. Call the result inside `prepare` only.
  [[nodiscard]] virtual ValueAt starting(std::string_view field) const = 0;

  /// Works out each cell's Rule::Ground, which `update` reads as `cells.ground()`.
  template <class Of>
  void ground(const Of& of_cell) {
    const auto at = [&of_cell](int x, lattice::Line line) {
      if constexpr (std::invocable<Of, int, int>) {
        return of_cell(x, line.y);
      } else {
        return of_cell(x, line.y, line.z);
      }
    };
    using Ground = decltype(at(0, 0));
    static_assert(std::is_trivially_copyable_v<Ground>, "Tessera: Ground must be plain data");
    auto* const all = static_cast<Ground*>(allocate_ground(sizeof(Ground)));
    const int columns = width();
    host().parallel_for(geometry().rows(), [&](std::uint64_t row) {
      const lattice::Line line = geometry().line_of(static_cast<int>(row));
      for (int x = 0; x < columns; ++x) all[row * columns + x] = at(x, line);
    });
  }

  /// The cells that a text parameter names as "x,y" or "x,y; x,y" (in a volume, "x,y,z"), checked
  /// against the grid. `alternative` is mentioned in the message as something else that the
  /// parameter accepts.
  [[nodiscard]] std::vector<Point> points(const std::string& parameter,
                                          const std::string& alternative = "");

  /// The `count` cells with the smallest draws among those that `eligible` accepts, or all of them
  /// if there are fewer. The cost follows the cells looked at, not the grid.
  [[nodiscard]] std::vector<Point> pick(std::uint64_t count,
                                        const lattice::OfPlace<bool>& eligible);

 protected:
  ~Prepare() = default;

 private:
  virtual void* allocate_ground(std::size_t bytes_per_cell) = 0;
};

}  // namespace tessera
