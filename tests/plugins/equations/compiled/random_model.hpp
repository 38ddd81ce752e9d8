#pragma once

#include <random>
#include <string>
#include <vector>

#include "tessera/error.hpp"

namespace tessera::test {

/// A model file whose fields stay bounded. Consecutive seeds go through the dimensions, precisions,
/// integrators and walls.
class RandomModel {
 public:
  explicit RandomModel(unsigned seed)
      : dimensions(std::array{2, 1, 2, 3}[seed % 4]), random_(seed) {
    const bool is_map = seed % 3 == 2;
    std::vector<std::string> leaves{"u", "v", "k", "a", "0.3", "sin(x)", "cos(t)", "step % 3"};
    leaves.push_back(dimensions == 1 ? "u[1]" : (dimensions == 2 ? "u[1, -1]" : "u[1, 0, -1]"));
    leaves.push_back(std::array{"sin(x)", "sin(y)", "sin(z)"}[dimensions - 1]);
    const std::string w = expression(leaves, 2);
    leaves.insert(leaves.end(), {"w", "d_dx(w)", "lap(v)", "uniform()", "normal()"});
    std::string u = expression(leaves, 2);
    if (seed % 5 == 3) u += " + mean(v) - max(u)";
    if (seed % 7 == 5) {
      least_side = dimensions == 3 ? 3 : 6;
      u += text(" + convolve(v, exp(-a * r), ", least_side, ")");
    }
    const std::string v = expression(leaves, 2);

    file =
        text("[model]\ndimensions = ", dimensions, "\ndt = 0.03\nprecision = '",
             seed % 5 % 3 == 1 ? "double" : "single", "'\nintegrator = '",
             is_map ? "euler" : std::array{"euler", "heun", "euler", "rk4", "euler"}[seed / 2 % 5],
             "'\nstart = '''\nu = uniform()\nv = normal()\nk = uniform() < 0.5\n'''\n",
             "equations = '''\nw = sin(", w, ")\n");
    file += is_map
                ? text("next(u) = sin(", u, ")\nnext(v) = atan(", v, ")\n",
                       "next(k) = (k + (uniform() < u)) % 3\n")
                : text("du/dt = lap(u) - u + sin(", u, ")\ndv/dt = lap(w) - v + atan(", v, ")\n");
    file += text("'''\n", walls(), "[fields.k]\ntype = 'integer'\n[parameters]\na = 0.7\n",
                 "[observables]\nrange = 'max(u) - min(v)'\nenergy = 'mean(v^2) + sum(k)'\n",
                 random_() % 2 == 0 ? "slope = 'mean(d_dx(u)^2 * x)'\n" : "");
  }

  const int dimensions;
  int least_side = 1;  ///< between given walls
  std::string file;

 private:
  std::string walls() {
    const auto kind = random_() % 3;
    if (kind < 2) return kind == 0 ? "" : "boundary = 'no-flux'\n";
    std::string table =
        "[model.boundary]\nleft = { u = 'sin(t)' }\nright = { v = { gradient = 'a' } }\n";
    if (dimensions > 1) table += "top = 'no-flux'\nbottom = { u = 'x / Lx', v = 0 }\n";
    if (dimensions > 2) table += "front = { v = 'y / Ly' }\nback = 'no-flux'\n";
    return table;
  }

  std::string expression(const std::vector<std::string>& leaves, int levels) {
    static constexpr const char* kForms[] = {"@ + @",
                                             "@ - @",
                                             "@ * @",
                                             "@ * @ + @",
                                             "-@",
                                             "@ / (2 + abs(@))",
                                             "@ % 0.7",
                                             "@^3",
                                             "if(@ < @, @, @)",
                                             "(@ <= @) - (@ == 1) + (@ != 0)",
                                             "min(@, @)",
                                             "max(@, @)",
                                             "sign(@) + floor(@)",
                                             "ceil(@) - round(@) + trunc(@)",
                                             "sqrt(abs(@))",
                                             "cbrt(@)",
                                             "exp(sin(@))",
                                             "expm1(cos(@))",
                                             "log(2 + abs(@))",
                                             "log1p(abs(@)) + log2(1 + abs(@))",
                                             "log10(1 + abs(@))",
                                             "tan(sin(@))",
                                             "asin(0.9 * cos(@))",
                                             "acos(0.9 * sin(@))",
                                             "tanh(@)",
                                             "sinh(sin(@)) - cosh(cos(@))",
                                             "asinh(@)",
                                             "acosh(2 + abs(@))",
                                             "atanh(0.9 * sin(@))",
                                             "fmod(@, 0.4)",
                                             "(1 + abs(@))^sin(@)",
                                             "atan2(@, @)",
                                             "hypot(@, @)"};
    if (levels == 0) return leaves[random_() % leaves.size()];
    std::string result;
    for (const char letter : std::string_view(kForms[random_() % std::size(kForms)]))
      result += letter == '@' ? text("(", expression(leaves, levels - 1), ")") : text(letter);
    return result;
  }

  std::mt19937 random_;
};

}  // namespace tessera::test
