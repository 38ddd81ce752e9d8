// What the keys, statements and functions of a model file mean.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "language/language.hpp"
#include "tests/plugins/equations/files/model_text.hpp"
#include "tests/plugins/equations/running/text_model.hpp"

namespace tessera::test {
namespace {

using equations::Program;
using equations::read_program;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

template <class Named>
std::string names_in(const std::vector<Named>& all) {
  std::string names;
  for (const Named& each : all) names += (names.empty() ? "" : " ") + each.name;
  return names;
}

TEST(Language, HasADefaultForAllButTheEquations) {
  const Program program = read_program(file_with("du/dt = v\nnext(v) = u"), "some/where.toml");
  EXPECT_EQ(program.name, "where");
  EXPECT_EQ(program.summary, "where");
  EXPECT_THAT(program.size, ElementsAre(256, 256, 1));
  EXPECT_EQ(program.steps, 1000);
  EXPECT_FALSE(program.is_double);
  EXPECT_EQ(program.stages.size(), 1);
  EXPECT_THAT(program.sides, testing::Each(equations::Edge::periodic));
  EXPECT_EQ(names_in(program.parameters), "dx dt");
  EXPECT_THAT(default_setting(program).parameters, ElementsAre(1, 1));
  EXPECT_EQ(names_in(program.observables), "mean_u mean_v");
}

TEST(Language, ReadsEveryKey) {
  const Program program =
      read_program(file_with("du/dt = w\nw = a * u\n_v = u\nnext(s) = s", R"toml(
name = "all"
summary = "Short"
about = "Long"
start = ["u = 1", "_half = 0.5; mask = _half"]
size = [5, 6, 7]
dx = 0.5
dt = { value = 0.25, range = [0.1, 1], unit = "s" }
steps = 1e4
integrator = "RK4"
precision = "double"
boundary = "no_flux"
[parameters]
a = −1.5e−1
n = { value = 2, range = [1, 9], type = "integer", help = "Count", logarithmic = true }
on = true
α = 3
[presets.p]
help = "Why"
alpha = 0.1
on = false
depth = 9
boundary = "periodic"
[fields]
w = { palette = "magma", range = [-1, 2], unit = "m", help = "Push", shown = true }
s = { categories = ["off", ["on", "#102030"]] }
[observables]
top = { value = "max(w)", help = "Largest", unit = "m" }
twice = "2 * top"
)toml"),
                   "file.toml");
  EXPECT_EQ(program.name + program.summary + program.about, "allShortLong");
  EXPECT_EQ(program.dimensions, 3);
  EXPECT_THAT(program.size, ElementsAre(5, 6, 7));
  EXPECT_EQ(program.steps, 10000);
  EXPECT_TRUE(program.is_double);
  EXPECT_EQ(program.stages.size(), 4);
  EXPECT_THAT(program.sides, testing::Each(equations::Edge::no_flux));
  EXPECT_EQ(names_in(program.parameters), "a n on α dx dt");
  EXPECT_THAT(default_setting(program).parameters, ElementsAre(-0.15, 2, 1, 3, 0.5, 0.25));
  const equations::Parameter& n = program.parameters[1];
  EXPECT_TRUE(n.kind == equations::Parameter::Kind::integer && n.low == 1 && n.high == 9 &&
              n.help == "Count" && n.logarithmic);
  EXPECT_EQ(program.presets.at(0).help, "Why");
  EXPECT_THAT(program.presets[0].values,
              ElementsAre(Pair("α", "0.1"), Pair("on", "false"), Pair("depth", "9"),
                          Pair("boundary", "periodic")));
  EXPECT_EQ(names_in(program.fields), "u s mask");
  EXPECT_TRUE(program.fields[1].is_integer);
  EXPECT_EQ(program.fields[1].categories.at(1).color, 0x102030);
  ASSERT_EQ(names_in(program.derived), "w");
  const equations::Field& w = program.derived[0];
  EXPECT_EQ(w.palette + w.unit + w.help, "magmamPush");
  EXPECT_TRUE(w.shown && w.range == (std::array{-1.0, 2.0}));
  EXPECT_EQ(observe(program.observables.at(1), coefficients_of(program, default_setting(program)),
                    std::array{21.0}, 0, 0),
            42);
}

struct Sum {
  const char* expression;
  double value;
};

// clang-format off
const Sum kSums[] = {
    {"1/2", 0.5}, {"-a^2", -9}, {"a**2", 9}, {"2^a^2", 512}, {"2^-1", 0.5}, {"(-2)^a", -8},
    {"a^0.5", std::sqrt(3)}, {"a^-2", 1 / 9.0}, {"a^b", std::sqrt(3)}, {"1 - a - 1", -3},
    {"12 / a / 2", 2}, {"1 + a * 2", 7}, {"2 * a % 4", 2}, {"-a % 4", 1}, {"a - -1", 4},
    {".5 + 1.e1 + 2E-1", 10.7}, {"a > 2", 1}, {"a <= 2", 0}, {"a >= 3", 1}, {"a != 3", 0},
    {"a + 1 == 4", 1}, {"1 < a < 2", 0}, {"a and b", 1}, {"0 or a", 1}, {"not a", 0},
    {"not a > 4", 1}, {"1 or a and 0", 1}, {"a && !0 || 0", 1}, {"if(a > 4, 1, b)", 0.5},
    {"true + true + false", 2}, {"pi", std::numbers::pi}, {"Lx + 100 * Ly", 602},
    {"width * height", 48}, {"t + step", 7.5}, {"exp(b)", std::exp(0.5)}, {"log(a)", std::log(3)},
    {"sqrt(a)", std::sqrt(3)}, {"sin(a)", std::sin(3)}, {"cos(a)", std::cos(3)},
    {"tan(a)", std::tan(3)}, {"tanh(b)", std::tanh(0.5)}, {"atan(a)", std::atan(3)},
    {"atan2(b, -a)", std::atan2(0.5, -3)}, {"sech(b)", 1 / std::cosh(0.5)}, {"abs(-a)", 3},
    {"sign(-a)", -1}, {"floor(-b)", -1}, {"round(a - b)", 3}, {"clamp(a, 0, 2)", 2},
    {"clamp(-a, 0, 2)", 0}, {"min(a, b)", 0.5}, {"max(b, 1, a, 2)", 3}, {"pow(a, 2)", 9},
    {"−a² · 2", -18}, {"a⁻¹ × 6 ÷ 2", 1}, {"√(a) * √a", 3}, {"a ≥ 3 and a ≠ 4 and b ≤ 1", 1},
    {"π / pi", 1}, {"α₁ + alpha1", 14}, {"a\u00A0+\u20091", 4}, {"a # three\n + 1", 4}};
// clang-format on

TEST(Language, ReadsExpressionsAsMathematicsDoes) {
  for (const auto& [expression, value] : kSums) {
    const Program program = read_program(
        file_with("du/dt = 0", std::string("size = [4, 12]\ndx = 0.5\n[parameters]\na = 3\n") +
                                   "b = 0.5\nα1 = 7\n[observables]\nit = '''" + expression + "'''"),
        "");
    EXPECT_NEAR(observe(program.observables[0], coefficients_of(program, default_setting(program)),
                        {}, 2.5, 5),
                value, 1e-13)
        << expression;
  }
}

struct Identity {
  int dimensions;
  const char* expression;
  const char* exact;
};

// Differences are exact on low powers: u = x² y + z, k = 1 + x, and v = x² in any dimension.
// clang-format off
constexpr Identity kIdentities[] = {
    {1, "lap(v)", "2"}, {1, "v[-2]", "(x - 1)^2"}, {1, "sum2(v)", "2 * x^2 + 0.5"},
    {1, "advect(v, 3)", "3 * (2 * x - 0.5)"}, {1, "advect(v, -3)", "-3 * (2 * x + 0.5)"},
    {1, "lap(lap(v^2))", "24"}, {1, "convolve(v, 2 - r, 1)", "x^2 + 0.125"},
    {1, "x", "(column + 0.5) / 2"}, {1, "lap(x^2)", "2"},
    {2, "lap(u)", "2 * y"}, {2, "lap9(u)", "2 * y"}, {2, "∇²u", "2 * y"}, {2, "d_dx(u)", "2 * x * y"},
    {2, "d_dy(u)", "x^2"}, {2, "d_dx(d_dy(u))", "2 * x"}, {2, "d2_dx2(u) + d2_dy2(u)", "2 * y"},
    {2, "lap9(v * y^2) - lap(v * y^2)", "1 / 6"}, {2, "u[1, -1]", "(x + 0.5)^2 * (y - 0.5)"},
    {2, "(u * k)[0, 1]", "x^2 * (y + 0.5) * (1 + x)"}, {2, "sum4(v)", "4 * x^2 + 0.5"},
    {2, "sum8(v)", "8 * x^2 + 1.5"}, {2, "div(k * grad(v))", "2 + 4 * x"},
    {2, "∇·(grad(u) / 2 - k * ∇v)", "y - 2 - 4 * x"}, {2, "grad(u)^2", "4 * x^2 * y^2 + x^4"},
    {2, "dot(grad(u), grad(k))", "2 * x * y"}, {2, "abs(grad(3 * x + 4 * y))", "5"},
    {2, "advect(u, 0, k)", "(1 + x) * x^2"}, {2, "convolve(k + y, 1, 2.5)", "1 + x + y"},
    {2, "convolve(k, rx == 1 and ry == 0, 1)", "1.5 + x"}, {2, "y", "(row + 0.5) / 2"},
    {3, "lap(u + z^2)", "2 * y + 2"}, {3, "lap27(u + z^2)", "2 * y + 2"}, {3, "d_dz(u)", "1"},
    {3, "u[0, 0, 2] - u", "1"}, {3, "sum6(1) + sum18(k) / k + sum26(k) / k", "50"},
    {3, "z", "(layer + 0.5) / 2"}};
// clang-format on

TEST(Language, OperatorsAreExactOnPolynomials) {
  constexpr const char* kStarts[] = {"u = 0", "u = x^2 * y", "u = x^2 * y + z"};
  for (const auto& [dimensions, expression, exact] : kIdentities) {
    const std::string centre = std::string(", 2.2, 1.7, 2.7").substr(0, 5 * dimensions);
    const ModelRun run(
        text_model(std::string("next(error) = (") + expression + ") - (" + exact + ")",
                   std::string(kStarts[dimensions - 1]) + "; k = 1 + x; v = x^2",
                   "dimensions = " + std::to_string(dimensions) +
                       "\nsize = 9\ndx = 0.5\nprecision = 'double'\n[observables]\nit = 'at(error" +
                       centre + ")'"),
        {});
    run->step(1);
    EXPECT_NEAR(run.observe("it"), 0, 1e-11) << expression;
  }
}

TEST(Language, DefinitionsComeInAnyOrderAndAllRightSidesSeeTheOldState) {
  const ModelRun run(text_model("next(a) = later; next(b) = a\n∂c/∂t = a +\n  b\n  + step\n"
                                "later = 2 * last\nlast = b",
                                "a = 1; b = a + 1; a = a + 2", "size = 1"),
                     {});
  run->step(2);
  EXPECT_EQ(run.observe("mean_a"), 6);
  EXPECT_EQ(run.observe("mean_b"), 4);
  EXPECT_EQ(run.observe("mean_c"), 5 + 7 + 1);
}

TEST(Language, TakesTotalsOverTheGrid) {
  const ModelRun run(
      text_model("next(u) = u - mean(u)", "u = 1000 + column",
                 "size = [4, 2]\n[observables]\nsum = 'sum(u)'\nspan = 'max(u) - min(u)'\n"
                 "spread = 'mean((u - mean(u))^2)'\nstd = 'std(u)'\nfar = 'at(u, 99, -1)'"),
      {});
  EXPECT_EQ(run.observe("sum"), 8012);
  EXPECT_EQ(run.observe("span"), 3);
  EXPECT_NEAR(run.observe("spread"), 1.25, 1e-5);
  EXPECT_NEAR(run.observe("std"), std::sqrt(1.25), 1e-5);
  EXPECT_EQ(run.observe("far"), 1003);
  run->step(1);
  EXPECT_THAT(run.field("u"), ElementsAre(-1.5, -0.5, 0.5, 1.5, -1.5, -0.5, 0.5, 1.5));
}

TEST(Language, EachUseDrawsAfreshAndADefinitionDrawsOnce) {
  const ModelRun run(
      text_model("once = uniform()\nnext(a) = once - once\nnext(b) = uniform() - uniform()\n"
                 "next(c) = normal()\ndw/dt = noise()",
                 "",
                 "size = 128\ndx = 0.5\ndt = 0.1\nintegrator = 'heun'\n[observables]\n"
                 "a = 'std(a)'\nb = 'variance(b)'\nc = 'variance(c)'\nw = 'variance(w)'"),
      {});
  run->step(5);
  constexpr double kFiveErrors = 5 * std::numbers::sqrt2 / 128;
  EXPECT_EQ(run.observe("a"), 0);
  EXPECT_NEAR(run.observe("b") * 6, 1, kFiveErrors);
  EXPECT_NEAR(run.observe("c"), 1, kFiveErrors);
  EXPECT_NEAR(run.observe("w") / (5 * 0.1 / 0.25), 1, kFiveErrors);
}

TEST(Language, KnowsEachFormOfBoundary) {
  // What lies one and two cells beyond the left end of u = 1, 2, 3, 4, and one beyond the right.
  const std::pair<const char*, std::vector<double>> kinds[] = {
      {"boundary = 'periodic'", {4, 3, 1}},
      {"boundary = 'no-flux'", {1, 2, 4}},
      {"boundary = 'closed'", {0, 0, 0}},
      {"boundary = { left = { u = 5 }, right = 'no-flux' }", {9, 8, 4}},
      {"boundary = { left = { near = 5 }, right = { u = { value = 'x' } } }", {1, 2, 0}},
      {"boundary = { left = { u = { gradient = 2 } }, right = { u = { gradient = '-2' } } }",
       {2, 5, 3}}};
  for (const auto& [boundary, beyond] : kinds) {
    const ModelRun run(
        text_model("next(near) = u[-1]; next(far) = u[-2]; next(right) = u[1]", "u = column + 1",
                   std::string("size = [4]\ndx = 0.5\n") + boundary),
        {});
    run->step(1);
    EXPECT_EQ((std::vector{run.field("near")[0], run.field("far")[0], run.field("right")[3]}),
              beyond)
        << boundary;
  }
}

TEST(Language, ADefinitionWithoutFluxKeepsTheTotalAtAWall) {
  const ModelRun run(text_model("mu = c + x^2\ndc/dt = lap(mu)", "",
                                "size = [8]\ndt = 0.25\nprecision = 'double'\nboundary = "
                                "{ left = { mu = 'no-flux' }, right = { mu = 'no-flux' } }"),
                     {});
  run->step(1000);
  EXPECT_NEAR(run.observe("mean_c"), 0, 1e-9);
  EXPECT_THAT(run.field("mu"), testing::Each(DoubleNear(21.25, 1e-9)));
}

TEST(Language, AnIntegerFieldRoundsToTheNearest) {
  const ModelRun run(text_model("next(s) = s * 1e9", "s = 0.4 * column - 1",
                                "size = [6]\n[fields.s]\ntype = 'integer'"),
                     {});
  EXPECT_THAT(run.field("s"), ElementsAre(-1, -1, 0, 0, 1, 1));
  run->step(1);
  EXPECT_THAT(run.field("s"), ElementsAre(-0x1p24, -0x1p24, 0, 0, 0x1p24, 0x1p24));
}

struct Limit {
  const char* equations;
  const char* keys;
  double dt;
};

TEST(Language, TheLimitOfDtIsWhereARunStartsToBlowUp) {
  const Limit limits[] = {
      {"du/dt = lap(u)", "size = [8]", 0.5},
      {"du/dt = 3 * lap(u)", "size = 8\ndx = 2", 0.3333},
      {"du/dt = lap(u)", "size = [4, 4, 4]", 0.1666},
      {"du/dt = lap9(u)", "size = 8\nintegrator = 'heun'", 0.375},
      {"du/dt = div(grad(u) / 2)", "size = 8\nintegrator = 'rk4'", 0.6963},
      {"w = -lap(u)\ndv/dt = 0\ndu/dt = lap(w)", "size = 8\nboundary = 'periodic'", 0.03125}};
  for (const auto& [equations, keys, dt] : limits) {
    SCOPED_TRACE(equations);
    const auto model = text_model(equations, "u = uniform()",
                                  keys + std::string("\n[observables]\ntop = 'max(u)'"));
    const ModelRun stable(model, {{"dt", std::to_string(dt)}});
    const ModelRun unstable(model, {{"dt", std::to_string(1.02 * dt)}});
    stable->step(200);
    unstable->step(200);
    EXPECT_LT(stable.observe("top"), 2);
    EXPECT_GT(unstable.observe("top"), 2);
    EXPECT_EQ(stable.log(), "");
    EXPECT_THAT(unstable.log(), HasSubstr("of u needs dt <= " + testing::PrintToString(dt) + "."));
  }
}

}  // namespace
}  // namespace tessera::test
