// Interpreted models against plain references, written from their equations in double precision.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "tessera/lattice/rule/site.hpp"
#include "tests/plugins/equations/running/text_model.hpp"

namespace tessera::test {
namespace {

using Place = std::array<int, 3>;
using Cells = std::vector<double>;

struct ReferenceGrid {
  Box box;
  bool wraps = true;
  /// Of the side, the distance beyond it, and the mirror image with its place.
  std::function<double(int, int, double, const Place&)> beyond = nullptr;

  [[nodiscard]] double at(const Cells& cells, Place place, const Place& offset = {}) const {
    Place distances{};
    for (int axis = 0; axis < 3; ++axis) {
      const int size = box.size[axis];
      const int index = place[axis] + offset[axis];
      if (!wraps) distances[axis] = index < 0 ? index : std::max(index - size + 1, 0);
      const int folded = wrap(index, wraps ? size : 2 * size);
      place[axis] = folded < size ? folded : 2 * size - 1 - folded;
    }
    double value = cells[(place[2] * box.size[1] + place[1]) * box.size[0] + place[0]];
    for (int axis = 0; axis < 3 && beyond; ++axis) {
      if (distances[axis] == 0) continue;
      value =
          beyond(2 * axis + (distances[axis] > 0 ? 1 : 0), std::abs(distances[axis]), value, place);
    }
    return value;
  }

  [[nodiscard]] double laplacian(const Cells& cells, const Place& place) const {
    double sum = 0;
    for (int axis = 0; axis < box.dimensions; ++axis) {
      for (const int way : {-1, 1}) {
        Place offset{};
        offset[axis] = way;
        sum += at(cells, place, offset) - at(cells, place);
      }
    }
    return sum;
  }

  [[nodiscard]] Cells each(const std::function<double(const Place&)>& of) const {
    Cells cells;
    for (int z = 0; z < box.size[2]; ++z) {
      for (int y = 0; y < box.size[1]; ++y) {
        for (int x = 0; x < box.size[0]; ++x) cells.push_back(of({x, y, z}));
      }
    }
    return cells;
  }
};

double largest_difference(const Cells& first, const Cells& second) {
  if (first.size() != second.size() || first.empty()) return HUGE_VAL;
  double largest = 0;
  for (size_t cell = 0; cell < first.size(); ++cell) {
    const double difference = std::abs(first[cell] - second[cell]);
    largest = difference <= largest ? largest : (std::isnan(difference) ? HUGE_VAL : difference);
  }
  return largest;
}

double mean_of(const Cells& cells) {
  return std::accumulate(cells.begin(), cells.end(), 0.0) / static_cast<double>(cells.size());
}

class Interpreted : public OnTarget {
 protected:
  /// For each box and precision. The tolerance allows some hundred roundings of numbers near 1.
  static void for_each_case(
      const std::function<void(const Box&, const std::string& keys, double tolerance)>& check) {
    for (const Box& box : kAwkwardBoxes) {
      for (const bool is_double : {false, true}) {
        SCOPED_TRACE(testing::PrintToString(box.size) + (is_double ? " double" : " single"));
        check(box, box.key() + (is_double ? "precision = 'double'\n" : ""),
              is_double ? 4e-14 : 2e-5);
      }
    }
  }
};

TEST_P(Interpreted, ReactsAndDiffusesAsItsEquationsSay) {
  for_each_case([this](const Box& box, const std::string& keys, double tolerance) {
    const auto model = text_model(
        "du/dt = 0.03 * lap(u) - u * v^2 + f * (1 - u)\n"
        "dv/dt = 0.02 * lap(v) + u * v^2 - (f + 0.06) * v\n",
        "u = uniform()\nv = 0.5 * uniform()\n",
        keys + "dx = 0.5\ndt = 0.5\n[parameters]\nf = 0.04");
    for (const bool wraps : {true, false}) {
      const ModelRun run(
          model, with(box.settings(), {{"boundary", wraps ? "periodic" : "no-flux"}}), options());
      const ReferenceGrid grid{box, wraps};
      Cells u = run.field("u");
      Cells v = run.field("v");
      for (int step = 0; step < 11; ++step) {
        const auto reaction = [&](const Place& p) {
          return grid.at(u, p) * std::pow(grid.at(v, p), 2);
        };
        Cells next = grid.each([&](const Place& p) {
          return grid.at(u, p) +
                 0.5 * (0.12 * grid.laplacian(u, p) - reaction(p) + 0.04 * (1 - grid.at(u, p)));
        });
        v = grid.each([&](const Place& p) {
          return grid.at(v, p) +
                 0.5 * (0.08 * grid.laplacian(v, p) + reaction(p) - 0.1 * grid.at(v, p));
        });
        u.swap(next);
      }
      const auto series = run.record(11);
      EXPECT_LT(largest_difference(run.field("u"), u), tolerance);
      EXPECT_LT(largest_difference(run.field("v"), v), tolerance);
      EXPECT_NEAR(series.at("mean_v").back(), mean_of(v), tolerance);
      EXPECT_EQ(series.at("time").back(), 5.5);
    }
  });
}

TEST_P(Interpreted, RungeKuttaStagesSeeTheWallsAtTheirOwnTimes) {
  for_each_case([this](const Box& box, const std::string& keys, double tolerance) {
    std::string walls = "left = { u = 'sin(t)' }\nright = { u = { gradient = 0.3 } }\n";
    if (box.dimensions > 1) walls += "top = { u = 'x / Lx' }\nbottom = 'no-flux'\n";
    if (box.dimensions > 2) walls += "front = 'no-flux'\nback = { u = { gradient = 'y / Ly' } }\n";
    const ModelRun run(
        text_model("du/dt = lap(u) + cos(t)\n", "u = uniform()\n",
                   keys + "dt = 0.1\nintegrator = 'rk4'\n[model.boundary]\n" + walls),
        box.settings(), options());
    double time = 0;
    const ReferenceGrid grid{box, false,
                             [&](int side, int /*distance*/, double inside, const Place& p) {
                               const double outside[] = {2 * std::sin(time) - inside,
                                                         inside + 0.3,
                                                         2 * (p[0] + 0.5) / box.size[0] - inside,
                                                         inside,
                                                         inside,
                                                         inside + (p[1] + 0.5) / box.size[1]};
                               return outside[side];
                             }};
    Cells u = run.field("u");
    for (int step = 0; step < 5; ++step) {
      Cells rate(u.size());
      Cells next = u;
      for (const auto& [lead, weight] : {std::pair{0.0, 1}, {0.05, 2}, {0.05, 2}, {0.1, 1}}) {
        time = 0.1 * step + lead;
        Cells trial = u;
        for (size_t cell = 0; cell < u.size(); ++cell) trial[cell] += lead * rate[cell];
        rate = grid.each([&](const Place& p) { return grid.laplacian(trial, p) + std::cos(time); });
        for (size_t cell = 0; cell < u.size(); ++cell) next[cell] += 0.1 / 6 * weight * rate[cell];
      }
      u = next;
    }
    run->step(5);
    EXPECT_LT(largest_difference(run.field("u"), u), tolerance);
  });
}

TEST_P(Interpreted, NestsOperatorsReadsTotalsAndShowsDefinitions) {
  for_each_case([this](const Box& box, const std::string& keys, double tolerance) {
    const ModelRun run(
        text_model("mu = c^3 - c - 0.5 * lap(c)\n"
                   "dc/dt = lap(mu) + mean(c) - max(c) * c\n",
                   "c = uniform() - 0.5\n",
                   keys + "dt = 0.01\nboundary = 'no-flux'\n[observables]\n"
                          "spread = 'max(mu) - min(c)'\nenergy = 'sum(c^2) / sum(1 + 0 * c)'"),
        box.settings(), options());
    const ReferenceGrid grid{box, false};
    Cells c = run.field("c");
    const auto potential = [&] {
      return grid.each([&](const Place& p) {
        return std::pow(grid.at(c, p), 3) - grid.at(c, p) - 0.5 * grid.laplacian(c, p);
      });
    };
    for (int step = 0; step < 4; ++step) {
      const Cells mu = potential();
      const double mean = mean_of(c);
      const double most = std::ranges::max(c);
      c = grid.each([&](const Place& p) {
        return grid.at(c, p) + 0.01 * (grid.laplacian(mu, p) + mean - most * grid.at(c, p));
      });
    }
    run->step(4);
    EXPECT_LT(largest_difference(run.field("c"), c), tolerance);
    EXPECT_LT(largest_difference(run.field("mu"), potential()), tolerance);
    EXPECT_NEAR(run.observe("spread"), std::ranges::max(potential()) - std::ranges::min(c),
                tolerance);
    EXPECT_NEAR(run.observe("energy"),
                mean_of(grid.each([&](const Place& p) { return std::pow(grid.at(c, p), 2); })),
                tolerance);
  });
}

TEST_P(Interpreted, ConvolvesWithWeightsThatFollowALiveParameter) {
  for_each_case([this](const Box& box, const std::string& keys, double tolerance) {
    const ModelRun run(text_model("next(a) = convolve(a, exp(-r / reach), 2)\n", "a = uniform()\n",
                                  keys + "[parameters]\nreach = 1"),
                       box.settings(), options());
    const ReferenceGrid grid{box};
    const Cells before = run.field("a");
    run.set_live({{"reach", "3"}});
    run->step(1);
    const Cells expected = grid.each([&](const Place& p) {
      double sum = 0;
      double weights = 0;
      for (int tap = 0; tap < std::pow(5, box.dimensions); ++tap) {
        const Place offset{tap % 5 - 2, box.dimensions > 1 ? tap / 5 % 5 - 2 : 0,
                           box.dimensions > 2 ? tap / 25 - 2 : 0};
        const double distance = std::hypot(offset[0], offset[1], offset[2]);
        if (distance > 2) continue;
        weights += std::exp(-distance / 3);
        sum += std::exp(-distance / 3) * grid.at(before, p, offset);
      }
      return sum / weights;
    });
    EXPECT_LT(largest_difference(run.field("a"), expected), tolerance);
  });
}

TEST_P(Interpreted, ConvolvesWidelyWithEachSymmetry) {
  const Box box{2, {150, 9, 1}};
  const ReferenceGrid grid{box};
  for (const int radius : {5, 6, 8, 13, 32}) {
    for (const auto& [across, down] : {std::pair(0, 0), {1, 0}, {0, 1}, {1, 1}}) {
      const ModelRun run(text_model(text("next(a) = convolve(a, 99 - r + ", across, " * rx + ",
                                         down, " * ry, ", radius, ")\n"),
                                    "a = uniform()\n", "precision = 'double'"),
                         box.settings(), options());
      const Cells before = run.field("a");
      run->step(1);
      const int side = 2 * radius + 1;
      const Cells expected = grid.each([&, across = across, down = down](const Place& p) {
        double sum = 0;
        double weights = 0;
        for (int tap = 0; tap < side * side; ++tap) {
          const Place offset{tap % side - radius, tap / side - radius, 0};
          const double distance = std::sqrt(offset[0] * offset[0] + offset[1] * offset[1]);
          if (distance > radius) continue;
          const double weight = 99 - distance + across * offset[0] + down * offset[1];
          weights += weight;
          sum += weight * grid.at(before, p, offset);
        }
        return sum / weights;
      });
      EXPECT_LT(largest_difference(run.field("a"), expected), 1e-13) << radius << across << down;
    }
  }
}

TEST_P(Interpreted, PlaysLifeOnIntegersBesideReals) {
  for (const char* precision : {"single", "double"}) {
    const Box box{2, {150, 33, 1}};
    const ModelRun run(
        text_model(
            "n = sum8(s)\nnext(s) = n == 3 or s == 1 and n == 2\nnext(age) = if(s, age + 0.5, 0)\n",
            "s = uniform() < 0.4\n",
            text("precision = '", precision, "'\n[fields.s]\ntype = 'integer'")),
        box.settings(), options());
    const ReferenceGrid grid{box};
    Cells s = run.field("s");
    Cells age(s.size());
    for (int step = 0; step < 10; ++step) {
      age = grid.each([&](const Place& p) { return grid.at(s, p) * (grid.at(age, p) + 0.5); });
      s = grid.each([&](const Place& p) {
        double around = 0;
        for (int tap = 0; tap < 9; ++tap) around += grid.at(s, p, {tap % 3 - 1, tap / 3 - 1, 0});
        return around == 3 || around - grid.at(s, p) == 3 ? 1 : 0;
      });
    }
    run->step(10);
    EXPECT_GT(mean_of(s), 0.1);
    EXPECT_EQ(run.field("s"), s);
    EXPECT_EQ(run.field("age"), age);
  }
}

TEST_P(Interpreted, DrawsWhatARuleWouldDrawAtEachSite) {
  for_each_case([this](const Box& box, const std::string& keys, double /*tolerance*/) {
    // The second normal number takes a word from each of two blocks.
    const ModelRun run(text_model("next(a) = uniform()\nnext(b) = normal()\nnext(c) = normal()\n",
                                  "a = normal()\n", keys),
                       box.settings(), options({.seed = 7}));
    const auto drawn = [&](std::uint64_t step, int skipped, float (Random::*draw)()) {
      return ReferenceGrid{box}.each([&](const Place& p) {
        Random random({random_key(7, 0), static_cast<std::uint32_t>(p[0]),
                       static_cast<std::uint32_t>(p[2] * box.size[1] + p[1]), step, 0});
        for (int word = 0; word < skipped; ++word) random.bits();
        return (random.*draw)();
      });
    };
    EXPECT_EQ(run.field("a"), drawn(kStartStep, 0, &Random::normal));
    run->step(3);
    EXPECT_EQ(run.field("a"), drawn(2, 0, &Random::uniform));
    EXPECT_EQ(run.field("b"), drawn(2, 1, &Random::normal));
    EXPECT_EQ(run.field("c"), drawn(2, 3, &Random::normal));
  });
}

TEST_P(Interpreted, KnowsEachFunctionOfCellsAndOfTime) {
#define OF_ONE(name)                                   \
  {                                                    \
#name "(@)", [](double a) { return std::name(a); } \
  }
#define OF_TWO(name)                                             \
  {                                                              \
#name "(@, 0.3)", [](double a) { return std::name(a, 0.3); } \
  }
  const std::pair<std::string, double (*)(double)> functions[] = {
      OF_ONE(sqrt),
      OF_ONE(cbrt),
      OF_ONE(exp),
      OF_ONE(expm1),
      OF_ONE(log),
      OF_ONE(log1p),
      OF_ONE(log2),
      OF_ONE(log10),
      OF_ONE(sin),
      OF_ONE(cos),
      OF_ONE(tan),
      OF_ONE(asin),
      OF_ONE(acos),
      OF_ONE(atan),
      OF_ONE(sinh),
      OF_ONE(cosh),
      OF_ONE(tanh),
      OF_ONE(asinh),
      OF_ONE(atanh),
      OF_TWO(fmod),
      OF_TWO(pow),
      OF_TWO(atan2),
      OF_TWO(hypot),
      {"acosh(2 + @)", [](double a) { return std::acosh(2 + a); }},
      {"floor(-4 * @) + 2 * ceil(4 * @)",
       [](double a) { return std::floor(-4 * a) + 2 * std::ceil(4 * a); }},
      {"trunc(-4 * @) + 2 * round(4 * @)",
       [](double a) { return std::trunc(-4 * a) + 2 * std::round(4 * a); }},
      {"abs(@ - 0.5) + sign(@ - 0.5)",
       [](double a) { return std::abs(a - 0.5) + (a > 0.5) - (a < 0.5); }},
      {"min(@, 0.5) - max(@, 0.25)", [](double a) { return std::min(a, 0.5) - std::max(a, 0.25); }},
      {"-@ % 0.3", [](double a) { return 0.3 - std::fmod(a, 0.3); }},
      {"(@ <= 0.5) + 2 * (@ != 0.25) + 4 * (@ > 0.75)",
       [](double a) { return (a <= 0.5) + 2.0 * (a != 0.25) + 4 * (a > 0.75); }},
      {"1 / (2 - @) - (@ - 2) / (1 + @)",
       [](double a) { return 1 / (2 - a) - (a - 2) / (1 + a); }}};
#undef OF_ONE
#undef OF_TWO
  for (const auto& [formula, function] : functions) {
    const auto of = [pattern = formula](char name) {
      std::string result = pattern;
      std::ranges::replace(result, '@', name);
      return result;
    };
    for (const bool is_double : {false, true}) {
      SCOPED_TRACE(formula + (is_double ? " in double" : ""));
      const ModelRun run(text_model("next(u) = " + of('x') + "\nnext(v) = " + of('t') + "\n", "",
                                    text("dimensions = 1\nsize = 63\ndx = 0.015625\ndt = 0.125\n",
                                         is_double ? "precision = 'double'" : "")),
                         {}, options());
      run->step(4);
      const double tolerance = is_double ? 1e-14 : 2e-6;
      const Cells expected = ReferenceGrid{{1, {63, 1, 1}}}.each(
          [function = function](const Place& p) { return function((p[0] + 0.5) / 64); });
      EXPECT_LT(largest_difference(run.field("u"), expected), tolerance);
      EXPECT_NEAR(run.field("v")[5], function(0.375), tolerance);
    }
  }
}

TESSERA_INSTANTIATE_ON(Interpreted, "baseline", "avx2", "avx512");

}  // namespace
}  // namespace tessera::test
