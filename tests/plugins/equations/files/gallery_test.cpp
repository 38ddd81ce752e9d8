// The gallery's files against exact values and theory. docs/validation.md lists the figures.
#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <cstdlib>
#include <numbers>
#include <numeric>

#include "tests/support/model_run.hpp"

namespace tessera::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr double kTurn = 2 * std::numbers::pi;

std::vector<std::filesystem::path> gallery_files() {
  return {std::filesystem::directory_iterator(build_folder() / "share/tessera/models"), {}};
}

/// Each first text is replaced by the second.
using Edits = std::vector<std::pair<std::string, std::string>>;
const Edits::value_type kInDouble = {"[model]", "[model]\nprecision = 'double'"};

host::LoadedModel gallery_model(const std::string& name, const Edits& edits = {},
                                const char* kernels = "interpreted") {
  setenv("TESSERA_KERNELS", kernels, 1);
  setenv("TESSERA_CACHE", (build_folder() / "test-cache/tessera").c_str(), 1);
  std::string file = file_contents(build_folder() / "share/tessera/models" / (name + ".toml"));
  for (const auto& [old, now] : edits) file.replace(file.find(old), old.size(), now);
  host::RunSpec spec;
  spec.source = {name + ".toml", file};
  return host::load_unprobed(plugin_file("equations"), spec);
}

/// `value(x, y, z)` at the centres of the cells, in shares of the grid's sides.
template <class Function>
std::vector<double> tabulated(const ModelRun& run, const Function& value) {
  const auto depth = static_cast<int>(run->info().depth());
  std::vector<double> all;
  for (int z = 0; z < depth; ++z) {
    for (int y = 0; y < run.height(); ++y) {
      for (int x = 0; x < run.width(); ++x)
        all.push_back(value((x + 0.5) / run.width(), (y + 0.5) / run.height(), (z + 0.5) / depth));
    }
  }
  return all;
}

/// level + amplitude cos(k x + phase), with that many waves across the grid.
std::vector<double> ripple(const ModelRun& run, int waves, double amplitude, double level = 0,
                           double phase = 0) {
  return tabulated(run, [&](double x, double /*y*/, double /*z*/) {
    return level + amplitude * std::cos(kTurn * waves * x + phase);
  });
}

/// What k² is to three points, for a wave that turns by `angle` from cell to cell.
double lattice_k2(double angle, double dx = 1) { return (2 - 2 * std::cos(angle)) / (dx * dx); }

/// Records a figure, and tests it.
void expect_figure(const std::string& name, double found, double known, double tolerance) {
  testing::Test::RecordProperty(name, testing::PrintToString(found));
  EXPECT_NEAR(found, known, tolerance) << name;
}

TEST(Gallery, EachFileIsDescribedAndRunsStablyWithEachPreset) {
  ASSERT_GE(gallery_files().size(), 20);
  for (const std::filesystem::path& file : gallery_files()) {
    SCOPED_TRACE(file.filename());
    EXPECT_THAT(file_contents(file), HasSubstr("\nThings to try: "));
    EXPECT_THAT(file_contents(file), testing::ContainsRegex(R"(\([12][0-9]{3}\)\.""")"));
    const host::LoadedModel model = gallery_model(file.stem());
    std::vector<std::string> presets = {""};
    for (const host::Preset& preset : model.descriptor().presets) presets.push_back(preset.name);
    EXPECT_GT(presets.size(), 1);
    for (const std::string& preset : presets) {
      const ModelRun run(model, {{"size", "16"}}, {.preset = preset});
      for (const auto& [name, series] : run.record(10)) EXPECT_TRUE(std::isfinite(series.at(9)));
      EXPECT_EQ(run.log(), "") << preset;
    }
  }
}

TEST(SlowGallery, EachFilePassesTheCheck) {
  for (const std::filesystem::path& file : gallery_files()) {
    host::Command check = tessera_command({"check", file});
    check.environment.emplace_back("TESSERA_KERNELS=interpreted");
    const host::ProcessResult result = run_process(check, host::Seconds(900));
    EXPECT_EQ(result.exit_status, 0) << result.output << result.errors;
  }
}

TEST(Gallery, TheIntegratorsHaveTheirOrders) {
  // A uniform Ginzburg-Landau field with c = 1, at t = 1.
  const double spread = 1 + 0.25 * std::expm1(2);
  const std::complex exact =
      std::polar(0.5 * std::exp(1) / std::sqrt(spread), -std::log(spread) / 2);
  for (const auto& [integrator, order] : {std::pair("euler", 1), {"heun", 2}, {"rk4", 4}}) {
    const auto model = gallery_model("ginzburg-landau", {kInDouble, {"rk4", integrator}});
    const auto error_with = [&](int steps) {
      const ModelRun run(model, {{"size", "1"}, {"dt", std::to_string(1.0 / steps)}});
      run.write("u", {0.5});
      run.write("v", {0});
      run->step(steps);
      return std::abs(std::complex(run.field("u")[0], run.field("v")[0]) - exact);
    };
    expect_figure(integrator, std::log2(error_with(100) / error_with(200)), order, 0.02);
  }
}

TEST(Gallery, HeatDecaysSettlesAndIsKeptInEachDimension) {
  for (const int dimensions : {1, 2, 3}) {
    SCOPED_TRACE(dimensions);
    Edits edits = {kInDouble, {"[model]", "[model]\ndimensions = " + std::to_string(dimensions)}};
    const Settings small = {{"size", "8"}, {"dt", "0.125"}, {"hot", "0"}};
    const ModelRun run(gallery_model("heat", edits), small);
    const auto mode = [&](double amplitude) {
      return tabulated(run, [&](double x, double y, double z) {
        return amplitude * std::sin(kTurn * x / 2) * std::cos(kTurn * y) * std::cos(kTurn * z);
      });
    };
    run.write("u", mode(1));
    run->step(20);
    const double rate = lattice_k2(kTurn / 16) + (dimensions - 1) * lattice_k2(kTurn / 8);
    EXPECT_THAT(run.field("u"), Pointwise(DoubleNear(1e-14), mode(std::pow(1 - rate / 8, 20))));

    run.set_live({{"hot", "1"}});
    run->step(1500);
    const auto line = tabulated(run, [](double x, double /*y*/, double /*z*/) { return 1 - x; });
    EXPECT_THAT(run.field("u"), Pointwise(DoubleNear(1e-11), line));

    edits.emplace_back("left = { u = \"hot * cos(omega * t)\" }\nright = { u = 0 }\n", "");
    edits.emplace_back("[model.boundary]", "boundary = 'no-flux'");
    const ModelRun closed(gallery_model("heat", edits), small);
    closed.write("u", tabulated(run, [](double x, double y, double z) { return x + y + z; }));
    closed->step(1500);
    EXPECT_THAT(closed.field("u"), testing::Each(DoubleNear(1.5, 1e-11)));
  }
}

TEST(Gallery, FishersFrontTendsToItsSpeed) {
  const ModelRun run(gallery_model("fisher-kpp"),
                     {{"width", "2000"},
                      {"height", "1"},
                      {"dx", "0.25"},
                      {"dt", "0.0025"},
                      {"r", "2"},
                      {"D", "1.125"}},
                     {.preset = "strip"});
  const auto front_after = [&](int steps) {
    run->step(steps);
    return run.observe("mean_u") * 250;
  };
  const double early = front_after(12000);
  const double late = front_after(12000);
  // By Bramson, the front lags behind 2 sqrt(r D) t by 3/2 sqrt(D / r) log t.
  expect_figure("speed", (late - early) / 30 / 3, 1 - 1.125 * std::log(2) / 30 / 3, 0.003);
}

TEST(Gallery, TheBrusselatorsModesGrowAsInLinearTheory) {
  const auto model = gallery_model("brusselator", {kInDouble});
  for (const int waves : {2, 3, 5, 8, 12}) {
    const ModelRun run(model, {{"width", "64"}, {"height", "1"}, {"dt", "0.0002"}});
    const double k2 = lattice_k2(kTurn * waves / 64, 0.5);
    // The Jacobian is [uu, 9; -9, vv] for a = 3 and b = 9.
    const double uu = 8 - 2 * k2;
    const double vv = -9 - 22 * k2;
    const double rate = (uu + vv) / 2 + std::sqrt((uu - vv) * (uu - vv) / 4 - 81);
    run.write("u", ripple(run, waves, 1e-7, 3));
    run.write("v", ripple(run, waves, 1e-7 * (rate - uu) / 9, 3));
    const double before = run.observe("contrast");
    run->step(1000);
    expect_figure("waves_" + std::to_string(waves),
                  std::log(run.observe("contrast") / before) / 0.2 / rate, 1, 1e-3);
  }
}

TEST(Gallery, SwiftHohenbergsModesGrowAsInLinearTheory) {
  const auto model = gallery_model("swift-hohenberg", {kInDouble});
  for (const int waves : {2, 6, 8, 9, 12}) {
    const ModelRun run(model, {{"width", "64"}, {"height", "1"}, {"dt", "0.001"}});
    run.write("u", ripple(run, waves, 1e-6));
    const double before = run.observe("amplitude");
    run->step(1000);
    const double rate = 0.3 - std::pow(1 - lattice_k2(kTurn * waves / 64, 0.8), 2);
    expect_figure("waves_" + std::to_string(waves),
                  std::log(run.observe("amplitude") / before) / rate, 1, 1e-3);
  }
}

TEST(Gallery, CahnHilliardKeepsItsMassAndLosesFreeEnergy) {
  const ModelRun run(gallery_model("cahn-hilliard", {kInDouble}), {{"size", "32"}},
                     {.preset = "droplets"});
  const double mass = run.observe("mass");
  auto series = run.record(4000);
  EXPECT_THAT(series["mass"], testing::Each(DoubleNear(mass, 1e-12)));
  EXPECT_TRUE(std::ranges::is_sorted(series["free_energy"], std::greater()));
  EXPECT_LT(series["free_energy"].back(), 0.8 * series["free_energy"].front());
}

TEST(SlowGallery, CahnHilliardsDomainsGrowAsTheCubeRootOfTime) {
  // The free energy lies in the walls, whose length is the inverse of the domains' size.
  const ModelRun run(gallery_model("cahn-hilliard", {}, "compiled"), {});
  run->step(20000);
  const double early = run.observe("free_energy");
  run->step(140000);
  // One run of this size scatters by about 0.015, and early times grow a little more slowly.
  expect_figure("exponent", std::log(early / run.observe("free_energy")) / std::log(8), 1 / 3.0,
                0.05);
}

TEST(Gallery, ASolitonTravelsAtTwiceItsHeight) {
  const auto model = gallery_model("kdv");
  for (const double speed : {1.0, 2.0}) {
    const ModelRun run(
        model, {{"fast", std::to_string(speed)}, {"width", "600"}, {"dx", "0.1"}, {"dt", "0.001"}},
        {.preset = "single"});
    run->step(8000);
    double moment = 0;
    double weight = 0;
    double x = -0.05;
    for (const double u : run.field("u")) {
      moment += u * u * (x += 0.1);
      weight += u * u;
    }
    expect_figure("speed_" + testing::PrintToString(speed), (moment / weight - 12) / 8 / speed, 1,
                  0.005);
    EXPECT_NEAR(run.observe("peak") / (speed / 2), 1, 0.005);
  }
}

TEST(Gallery, AGinzburgLandauWaveTakesItsAmplitude) {
  const auto model = gallery_model("ginzburg-landau");
  for (const int waves : {1, 2}) {
    const ModelRun run(model, {{"width", "128"}, {"height", "1"}, {"dx", "0.25"}, {"dt", "0.02"}});
    run.write("u", ripple(run, waves, 0.1));
    run.write("v", ripple(run, waves, 0.1, 0, kTurn / 4));
    run->step(700);
    expect_figure("waves_" + std::to_string(waves), run.observe("mean_amplitude"),
                  std::sqrt(1 - std::pow(kTurn * waves / 32, 2)), 1e-4);
  }
}

TEST(SlowGallery, EdwardsWilkinsonRoughensAsTheFourthRootOfTimeOnAnyGrid) {
  const auto model = gallery_model("kpz");
  constexpr double kLength = 65536;
  int grid = 0;
  for (const auto& [dx, dt] : {std::pair(1.0, 0.025), {1.0, 0.1}, {0.5, 0.05}}) {
    const ModelRun run(model,
                       {{"width", std::to_string(std::lround(kLength / dx))},
                        {"dx", std::to_string(dx)},
                        {"dt", std::to_string(dt)}},
                       {.seed = 1U + grid, .preset = "edwards-wilkinson"});
    run->step(std::lround(10 / dt));
    const double early = run.observe("roughness");
    run->step(std::lround(150 / dt));
    const double late = run.observe("roughness");
    // The width is sqrt(D) (2 t / pi nu)^(1/4). At t = 160, heights are alike over some 40 units of
    // length, so it has an error of sqrt(20 / kLength) = 1.7%.
    const std::string name = std::to_string(++grid);
    expect_figure("width_" + name, late / std::pow(0.25 * 320 / std::numbers::pi, 0.25), 1, 0.05);
    expect_figure("exponent_" + name, std::log(late / early) / std::log(16), 0.25, 0.02);
  }
}

TEST(Gallery, LatticeBoltzmannGivesPoiseuillesParabola) {
  const ModelRun run(gallery_model("lattice-boltzmann", {kInDouble}), {{"width", "1"}},
                     {.preset = "poiseuille"});
  run->step(10000);
  const std::vector<double> speeds = run.field("ux");
  const auto parabola = [](double from_wall) { return 1e-5 / 0.2 * from_wall * (32 - from_wall); };
  double worst = 0;
  for (int row = 1; row <= 32; ++row)
    worst = std::max(worst, std::abs(speeds[row] - parabola(row - 0.5)));
  expect_figure("error", worst / parabola(16), 0, 0.002);
}

TEST(Gallery, TaylorGreenVorticesDecayAtTheViscousRate) {
  const ModelRun run(gallery_model("lattice-boltzmann"), {{"size", "48"}, {"viscosity", "0.05"}});
  const std::tuple<const char*, int, int> ways[] = {{"e", 1, 0},   {"w", -1, 0}, {"s", 0, 1},
                                                    {"n", 0, -1},  {"se", 1, 1}, {"nw", -1, -1},
                                                    {"ne", 1, -1}, {"sw", -1, 1}};
  for (const auto& way : ways) {
    run.write(std::get<0>(way), tabulated(run, [&way](double x, double y, double /*z*/) {
                const auto [name, right, down] = way;
                const double along = right * std::cos(kTurn * x) * std::sin(kTurn * y) -
                                     down * std::sin(kTurn * x) * std::cos(kTurn * y);
                return (1 + 3 * 0.005 * along) / (right * down == 0 ? 9 : 36);
              }));
  }
  run->step(100);
  const double early = run.observe("energy");
  run->step(400);
  const double theory = 4 * 0.05 * std::pow(kTurn / 48, 2);
  expect_figure("rate", std::log(early / run.observe("energy")) / 400 / theory, 1, 0.005);
}

TEST(SlowGallery, ACylinderShedsVorticesAtStrouhalsRate) {
  const ModelRun run(gallery_model("lattice-boltzmann", {}, "compiled"), {{"height", "300"}},
                     {.preset = "wake"});
  run->step(9000);
  std::vector<double> crossings;
  double before = run.observe("across");
  for (int step = 0; step < 4000; step += 10) {
    run->step(10);
    const double now = run.observe("across");
    if (before < 0 && now >= 0) crossings.push_back(step + 10 * before / (before - now));
    before = now;
  }
  ASSERT_GE(crossings.size(), 5);
  const double period = (crossings[4] - crossings[0]) / 4;
  expect_figure("strouhal", 12 / (0.1 * period), 0.165, 0.005);
}

using Spectrum = std::vector<std::complex<double>>;

/// Of a square, by rows and then by columns; `sign` is that of the exponent.
Spectrum fourier_transform(Spectrum values, int side, int sign) {
  for (int pass = 0; pass < 2; ++pass) {
    Spectrum turned(values.size());
    for (int k = 0; k < side; ++k) {
      for (int x = 0; x < side; ++x) {
        const std::complex factor = std::polar(1.0, sign * kTurn * k * x / side);
        for (int y = 0; y < side; ++y) turned[k * side + y] += factor * values[y * side + x];
      }
    }
    values = turned;
  }
  return values;
}

TEST(Gallery, LeniaEqualsAConvolutionByFourierTransform) {
  constexpr int kSide = 65;
  const ModelRun run(gallery_model("lenia"), {}, {.preset = "alone"});
  run->step(100);
  const std::vector<double> cells = run.field("a");
  EXPECT_NEAR(std::reduce(cells.begin(), cells.end()), 74, 4) << "Orbium has not formed";
  Spectrum ring;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    const double r =
        std::hypot(std::remainder(cell % kSide, kSide), std::remainder(cell / kSide, kSide)) / 13;
    ring.emplace_back(r > 0 && r < 1 ? std::exp(4 - 1 / (r * (1 - r))) : 0);
  }
  ring = fourier_transform(ring, kSide, -1);
  Spectrum sums = fourier_transform({cells.begin(), cells.end()}, kSide, -1);
  for (int cell = 0; cell < kSide * kSide; ++cell) sums[cell] *= ring[cell] / ring[0];
  sums = fourier_transform(sums, kSide, 1);

  run->step(1);
  const std::vector<double> after = run.field("a");
  double worst = 0;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    const double off = (sums[cell].real() / (kSide * kSide) - 0.15) / 0.016;
    const double next = cells[cell] + 0.1 * (2 * std::exp(-off * off / 2) - 1);
    worst = std::max(worst, std::abs(after[cell] - std::clamp(next, 0.0, 1.0)));
  }
  expect_figure("error", worst, 0, 5e-6);
}

TEST(SlowGallery, TheRPentominoSettlesAtGeneration1103) {
  const ModelRun run(gallery_model("life"), {}, {.preset = "r-pentomino"});
  run->step(1102);
  EXPECT_NE(run.observe("population"), 116);
  EXPECT_THAT(run.record(30)["population"], testing::Each(116));
}

TEST(SlowGallery, IsingHasBindersCumulantAtTheCriticalPoint) {
  constexpr int kBlocks = 20;
  const ModelRun run(gallery_model("ising"), {{"size", "16"}});
  run->step(5000);
  double sum = 0;
  double squares = 0;
  for (int block = 0; block < kBlocks; ++block) {
    double second = 0;
    double fourth = 0;
    const std::vector<double> series = run.record(100'000)["magnetisation"];
    for (const double m : series) {
      second += m * m;
      fourth += m * m * m * m;
    }
    const double cumulant = 1 - fourth * series.size() / (3 * second * second);
    sum += cumulant;
    squares += cumulant * cumulant;
  }
  const double error = std::sqrt((squares - sum * sum / kBlocks) / (kBlocks - 1) / kBlocks);
  expect_figure("error", error, 0, 0.001);
  // A side of 16 lies up to 0.001 from the limit.
  expect_figure("cumulant", sum / kBlocks, 0.6107, 0.001 + 4 * error);
}

}  // namespace
}  // namespace tessera::test
