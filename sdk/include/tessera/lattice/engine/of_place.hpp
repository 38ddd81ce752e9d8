#pragma once

#include <concepts>
#include <functional>

namespace tessera::lattice {

/// A function of (x, y, z). One of (x, y) is the same at every z.
template <class Result>
class OfPlace {
 public:
  OfPlace() = default;
  template <std::invocable<int, int> Function>
  requires(!std::is_same_v<Function, OfPlace>)
      OfPlace(Function flat)  // NOLINT(google-explicit-constructor): as std::function
  {
    if (std::function<Result(int, int)> held = std::move(flat))
      function_ = [held = std::move(held)](int x, int y, int /*z*/) { return held(x, y); };
  }
  template <class Function>
  requires(!std::invocable<Function, int, int> &&
           std::is_constructible_v<std::function<Result(int, int, int)>, Function>)
      OfPlace(Function function)  // NOLINT(google-explicit-constructor)
      : function_(std::move(function)) {}

  Result operator()(int x, int y, int z = 0) const { return function_(x, y, z); }
  explicit operator bool() const { return static_cast<bool>(function_); }
  bool operator==(std::nullptr_t) const { return !function_; }

 private:
  std::function<Result(int x, int y, int z)> function_;
};

}  // namespace tessera::lattice
