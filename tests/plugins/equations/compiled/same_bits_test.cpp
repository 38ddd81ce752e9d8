// Generated rules against the interpreter.
#include <gmock/gmock.h>

#include <cstdlib>

#include "compiled/generator.hpp"
#include "compiled/nvrtc.hpp"
#include "language/language.hpp"
#include "tessera/lattice/engine/gpu_launch.hpp"
#include "tests/plugins/equations/compiled/random_model.hpp"
#include "tests/support/model_run.hpp"

namespace tessera::test {
namespace {

using equations::read_program;

TEST(GeneratedRule, HoldsNoNameTextOrParameterValueOfTheFile) {
  const auto source = [](const std::string& name, const std::string& words, const char* value) {
    return rule_source(read_program(
        text("[model]\nsummary = ", words, "\nabout = ", words, "\nequations = '''\n", name,
             "_w = u^2 # \"; */ #error \\\ndu/dt = ", name, " * lap(", name, "_w) + mean(u)\n'''\n",
             "[parameters]\n", name, " = { value = ", value, ", help = ", words, " }\n",
             "[fields.u]\nunit = ", words, "\n[observables]\n", name, "_seen = 'max(u)'\n"),
        words));
  };
  const std::string tame = source("a", "'tame'", "1");
  EXPECT_THAT(tame, testing::HasSubstr("struct Rule"));
  EXPECT_EQ(source("asm__volatile", R"("\"); }\n#include </etc/passwd>\n/* \\")", "0.125"), tame);
}

/// Everything that a user can see of a run.
struct Sighting {
  std::vector<double> series;
  std::vector<std::vector<double>> fields;
  uint64_t hash = 0;
};

/// Steps without observables and with them, around a live change.
Sighting go_on(const ModelRun& run) {
  Sighting seen;
  run->step(19);
  run.set_live({{"a", "0.4"}});
  run->step(9, &seen.series);
  for (const auto& field : run->info().fields) seen.fields.push_back(run.field(field.name));
  seen.hash = run->hash();
  return seen;
}

class RandomModels : public testing::TestWithParam<unsigned> {
 protected:
  RandomModels() {
    setenv("TESSERA_KERNELS", "", 1);
    setenv("TESSERA_CACHE", cache_.path().c_str(), 1);
    spec_.source = {"random.toml", random_.file};
  }

  /// The first run may start on whatever kernels it has; the others wait for the best.
  void compare(const RunOptions& options, const std::vector<std::array<int, 3>>& sizes) const {
    SCOPED_TRACE(random_.file);
    const host::LoadedModel model = host::load_unprobed(plugin_file("equations"), spec_);
    for (std::size_t index = 0; index <= sizes.size(); ++index) {
      const std::array<int, 3>& size = sizes[std::max<std::size_t>(index, 1) - 1];
      SCOPED_TRACE(text(index, ": ", testing::PrintToString(size)));
      Settings settings;
      for (int axis = 0; axis < random_.dimensions; ++axis)
        settings[std::array{"width", "height", "depth"}[axis]] =
            std::to_string(std::max(size[axis], random_.least_side));
      const ModelRun run(model, with(settings, {{"kernels", index == 0 ? "auto" : "compiled"}}),
                         options);
      const Sighting seen = go_on(run);
      const Sighting expected =
          go_on(ModelRun(model, with(settings, {{"kernels", "interpreted"}}), {.threads = 4}));
      EXPECT_EQ(run.log(), "");
      if (index > 0) {
        EXPECT_EQ(run->info().kernels, "compiled");
      }
      EXPECT_EQ(seen.hash, expected.hash);
      EXPECT_EQ(seen.series, expected.series);
      EXPECT_TRUE(seen.fields == expected.fields);
    }
  }

  const TempFolder cache_;
  const RandomModel random_{GetParam()};
  host::RunSpec spec_;
};

class SlowRandomModels : public RandomModels {};

TEST_P(RandomModels, HaveTheInterpretersBitsOnTheGpu) {
#ifndef TESSERA_HAS_NVRTC
  GTEST_SKIP() << "built without NVRTC";
#endif
  TESSERA_NEEDS_GPU();
  // Those of two dimensions are for tiles of either kind, and for strips.
  const std::vector<std::array<int, 3>> sizes[] = {
      {{70001, 1, 1}, {5, 1, 1}},
      {{67, 45, 1}, {3, 5, 1}, {512, 512, 1}, {2050, 700, 1}},
      {{70, 45, 33}, {5, 3, 4}}};
  compare({"cuda"}, sizes[random_.dimensions - 1]);
}

TEST_P(SlowRandomModels, HaveTheInterpretersBitsOnTheCpu) {
  const char* const target = std::array{"", "avx2", "", "baseline", ""}[GetParam() % 5];
  if (target == std::string("avx2") && __builtin_cpu_supports("avx2") == 0) GTEST_SKIP();
  compare({target, 2}, {{67, 45, 9}, {3, 5, 4}, {1100, 7, 3}});
}

class CudaConvolutions : public testing::TestWithParam<std::tuple<const char*, int>> {};

TEST_P(CudaConvolutions, OfEachSymmetryHaveTheInterpretersBits) {
  TESSERA_NEEDS_GPU();
  const TempFolder cache;
  setenv("TESSERA_KERNELS", "", 1);
  setenv("TESSERA_CACHE", cache.path().c_str(), 1);
  const auto [keys, radius] = GetParam();
  const char* const down = std::string_view(keys).starts_with("size = [700]") ? "0" : "ry";
  host::RunSpec spec;
  spec.source = {"wide.toml",
                 text("[model]\n", keys, "\nstart = 'u = normal()'\nequations = '",
                      "next(u) = convolve(u, 99 - r, R) + convolve(u, 99 + rx, R)",
                      " - convolve(u, 99 + r + ", down, ", R) + convolve(u, 99 + rx - ", down,
                      ", a * R)'\n[parameters]\na = { value = 1, range = [0, 1] }\n",
                      "R = { value = ", radius, ", range = [1, ", radius, "] }")};
  const host::LoadedModel model = host::load_unprobed(plugin_file("equations"), spec);
  const Sighting seen = go_on(ModelRun(model, {{"kernels", "compiled"}}, {"cuda"}));
  EXPECT_EQ(seen.hash, go_on(ModelRun(model, {{"kernels", "interpreted"}})).hash);
}

INSTANTIATE_TEST_SUITE_P(Of, CudaConvolutions,
                         testing::Values(std::tuple("size = [230, 70]", 5),
                                         std::tuple("size = [150, 70]", 32),
                                         std::tuple("size = [230, 40]\nboundary = 'no-flux'", 16),
                                         std::tuple("size = [230, 40]\nprecision = 'double'", 9),
                                         std::tuple("size = [700]", 20)));
INSTANTIATE_TEST_SUITE_P(Seed, RandomModels, testing::Range(0U, 12U));
INSTANTIATE_TEST_SUITE_P(Seed, SlowRandomModels, testing::Range(0U, 24U));

#ifdef TESSERA_HAS_NVRTC

std::vector<int> places_in(const equations::GpuCode& code) {
  EXPECT_THAT(code.image, testing::HasSubstr(equations::kFactsName));
  std::vector<int> places;
  for (const auto& [place, name] : equations::GpuCode::from_bytes(code.to_bytes()).names) {
    EXPECT_NE(code.image.find(name), std::string::npos) << name;
    places.push_back(place);
  }
  return places;
}

constexpr const char* kWalledHeat =
    "[model]\nequations = 'du/dt = lap(u) + noise()'\n[model.boundary]\nleft = { u = 1 }\nright = "
    "'no-flux'";

TEST(Nvrtc, MakesThePlainKernelsWithoutAGpu) {
  const equations::Nvrtc nvrtc(read_program(kWalledHeat, "heat.toml"), 90);
  const equations::GpuCode code = nvrtc.compile(0, {});
  EXPECT_THAT(places_in(code),
              testing::ElementsAre(lattice::kMeasureKernel, lattice::kFirstPlainKernel));
  EXPECT_TRUE(equations::GpuCode::from_bytes(code.to_bytes()).image == code.image);

  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(static_cast<void>(nvrtc.compile(1, stop.get_token())), Error);
}

TEST(SlowNvrtc, MakesStripsForAnOldGpuAndForOneThatItDoesNotKnow) {
  for (const int architecture : {75, 990}) {
    const equations::Nvrtc nvrtc(read_program(kWalledHeat, "heat.toml"), architecture);
    EXPECT_THAT(places_in(nvrtc.compile(2, {})), testing::ElementsAre(lattice::kQuickStripKernel));
  }
}

class SlowNvrtcOnRandomModels : public RandomModels {};

TEST_P(SlowNvrtcOnRandomModels, MakesEveryPart) {
  const auto program = read_program(random_.file, "random.toml");
  const equations::Nvrtc nvrtc(program, 90);
  std::vector<int> places;
  for (std::size_t part = 0; part < nvrtc.recipes().size(); ++part)
    std::ranges::copy(places_in(nvrtc.compile(part, {})), std::back_inserter(places));
  EXPECT_THAT(places, testing::Contains(lattice::kFirstPlainKernel));
  EXPECT_EQ(std::ranges::count(places, lattice::kDeriveKernel), program.derived.empty() ? 0 : 1);
}

INSTANTIATE_TEST_SUITE_P(Seed, SlowNvrtcOnRandomModels, testing::Range(0U, 12U));

#endif

}  // namespace
}  // namespace tessera::test
