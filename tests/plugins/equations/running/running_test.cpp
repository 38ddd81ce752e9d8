// What the engine gives a model file: the same bits on every path, inputs, changes and messages.
#include <gmock/gmock.h>

#include <chrono>
#include <thread>

#include "host/engine/bands/banded_simulation.hpp"
#include "tests/plugins/equations/running/text_model.hpp"

namespace tessera::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Between them they take every kind of instruction and of pass.
std::vector<host::LoadedModel> varied_models(const Box& box) {
  const std::string walls = "[model.boundary]\nleft = { u = 'sin(t)' }\nright = 'no-flux'\n";
  const std::string ends = box.dimensions == 3   ? "front = { u = 'x' }\nback = 'no-flux'\n"
                           : box.dimensions == 2 ? "top = { u = 'x' }\nbottom = 'no-flux'\n"
                                                 : "";
  const std::string start = "u = uniform()\n";
  return {text_model("w = d_dx(u)\ndu/dt = -lap(lap(u)) - u * w + 0.1 * noise()\n", start,
                     box.key() +
                         "dt = 0.002\nintegrator = 'heun'\n[observables]\n"
                         "slope = 'mean(w^2)'\nmoment = 'sum(x * u)'\n" +
                         walls + ends),
          text_model("next(u) = 0.5 * convolve(u, 3 - r, 2) + 0.25 * (mean(u) + s)\n"
                     "next(s) = (s + (uniform() < u) + step) % 3\n",
                     start, box.key() + "precision = 'double'\n[fields.s]\ntype = 'integer'"),
          text_model("du/dt = div(k * grad(u)) + tanh(u - 0.5)\n", start + "k = 1 + sin(x)\n",
                     box.key() + "dt = 0.05\nboundary = 'no-flux'\n[observables]\ntop = 'max(u)'")};
}

std::vector<double> all_results(host::Simulation& simulation, uint64_t steps) {
  std::vector<double> results;
  simulation.step(steps, &results);
  const host::InstanceInfo& info = simulation.info();
  for (size_t field = 0; field < info.fields.size(); ++field) {
    const host::View view{.field = field,
                          .width = info.picture_width,
                          .height = info.picture_height,
                          .depth = info.depth()};
    std::vector<std::uint32_t> bits(2 * view.pixel_count());
    simulation.render(view, bits.data());
    results.insert(results.end(), bits.begin(), bits.end());
  }
  return results;
}

TEST(TextModel, HasTheSameBitsPlainThreadedResumedAndOnEachInstructionSet) {
  for (const Box& box : kAwkwardBoxes) {
    for (const host::LoadedModel& model : varied_models(box)) {
      SCOPED_TRACE(testing::PrintToString(box.size) + model.descriptor().observables[0].name);
      const ModelRun plain(model, box.settings(), {.plain = true});
      plain->step(4);
      const std::string saved = plain.save();
      const std::vector<double> expected = all_results(plain.simulation(), 11);
      for (const RunOptions& options : {RunOptions{"baseline"}, RunOptions{"", 3}}) {
        const ModelRun fast(model, box.settings(), options);
        fast->step(4);
        EXPECT_EQ(fast.save(), saved);
        fast->step(1);
        fast.load(saved, 4);
        EXPECT_TRUE(all_results(fast.simulation(), 11) == expected);
      }
    }
  }
}

TEST(TextModel, HasTheSameBitsInSlices) {
  for (const Box& box : {Box{2, {21, 203, 1}}, Box{3, {9, 5, 203}}}) {
    for (const host::LoadedModel& model : varied_models(box)) {
      const ModelRun whole(model, box.settings());
      const host::Setup& setup = whole->instance().setup();
      host::BandedSimulation sliced(host::make_banded_instance(model, setup, nullptr), setup,
                                    {whole->info().memory_bytes / 2, nullptr, 1});
      ASSERT_GT(sliced.slices(), 2);
      EXPECT_TRUE(all_results(sliced, 13) == all_results(whole.simulation(), 13));
      EXPECT_EQ(sliced.hash(), whole->hash());
    }
  }
}

TEST(TextModel, LiveChangesReachCoefficientsAndTheClock) {
  const ModelRun run(text_model("du/dt = on * n * a^2\n", "",
                                "size = 4\ndt = 0.5\n[parameters]\na = 2\non = true\n"
                                "n = { value = 1, range = [0, 9] }\n[presets.slow]\na = 1"),
                     {}, {.preset = "slow"});
  run->step(2);
  run.set_live({{"a", "-300"}, {"dt", "0.25"}, {"n", "2"}});
  run->step(2);
  run.set_live({{"on", "false"}});
  run->step(2);
  EXPECT_EQ(run.observe("mean_u"), 1 + 0.5 * 2 * 300 * 300);
  EXPECT_EQ(run.observe("time"), 2);
  EXPECT_THAT(refusal([&] { run.set_live({{"n", "10"}}); }), HasSubstr("0 to 9"));
  EXPECT_THAT(refusal([&] { run.set_live({{"dt", "0"}}); }), HasSubstr("dt"));
  EXPECT_EQ(run->info().kernels, "interpreted");
}

TEST(TextModel, AFixedFieldIsAnInputThatLaterLinesSeeAndCanBePainted) {
  const TempFolder folder;
  const auto model = text_model("du/dt = k\n", "k = 9\nu = 10 * k + Lx\n",
                                "[observables]\nprobe = 'at(u, 2.5, 0.5)'");
  const auto file = folder.write(
      "k.asc", "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n4 5 6\n");
  const ModelRun run(model, {}, {.inputs = {{"k", file}}});
  EXPECT_THAT(run.field("u"), ElementsAre(13, 23, 33, 43, 53, 63));
  run->step(1);
  run.write("k", {0, 0, 100, 0, 0, 0});
  EXPECT_THAT(run.record(2).at("probe"), ElementsAre(136, 236));
  EXPECT_THAT(run.field("u"), ElementsAre(14, 25, 236, 47, 58, 69));
}

TEST(TextModel, WarnsOfAnUnstableStepOnceAndAgainAfterAChange) {
  const auto model = text_model("du/dt = lap(u)\n", "", "size = 8\ndt = 0.2");
  const ModelRun run(model, {});
  EXPECT_EQ(run.log(), "");
  run.set_live({{"dt", "0.3"}});
  EXPECT_THAT(run.log(), HasSubstr("0.25"));
  EXPECT_EQ(ModelRun(model, {{"dt", "0.3"}}).log(), run.log());
}

TEST(TextModel, ADivergenceNamesItsFieldAndStep) {
  // 2^(2^7) is the first that no float holds, and 2^(2^10) that no double does.
  for (const auto& [precision, step] : {std::pair{"single", 7}, {"double", 10}}) {
    for (const char* calm : {"u", "mean(u)"}) {
      for (const bool plain : {false, true}) {
        const ModelRun run(
            text_model(text("next(u) = ", calm, "\nnext(v) = v^2\n"), "v = if(x == 7.5, 2, 0)\n",
                       text("size = 40\nprecision = '", precision, "'")),
            {}, {.plain = plain});
        EXPECT_THAT(refusal([&] { run->step(30); }),
                    AllOf(HasSubstr(text("at step ", step, ":")), HasSubstr("field 'v'")));
      }
    }
  }
}

TEST(TextModel, TakesAnExpressionOfManyTermsAndLevels) {
  std::string equations = "a0 = u\n";
  double expected = 1;
  for (int level = 1; level <= 60; ++level) {
    equations +=
        text("a", level, " = ", level, " - (a", level - 1, " + abs(u + ", level, ")) / 2\n");
    expected = level - (expected + 1 + level) / 2;
  }
  const ModelRun run(text_model(equations + "next(u) = a60\n", "u = 1\n", "size = [140, 2]"), {});
  run->step(1);
  EXPECT_NEAR(run.observe("mean_u"), expected, 1e-5);
}

TEST(TextModel, RefusesAnUnknownChoiceOfKernels) {
  const auto model = text_model("du/dt = 1\n", "");
  setenv("TESSERA_KERNELS", "fast", 1);
  EXPECT_THAT(refusal([&] { ModelRun(model, {}); }), HasSubstr("TESSERA_KERNELS is 'fast'"));
}

TEST(TextModel, GoesOnInterpretedAndSaysWhyOnceIfCompilingFails) {
  const TempFolder cache;
  const auto model = text_model("du/dt = 2\n", "", "size = 8");
  setenv("TESSERA_KERNELS", "", 1);
  setenv("TESSERA_CACHE", cache.path().c_str(), 1);
  setenv("TESSERA_CXX", (cache / "no-compiler").c_str(), 1);
  const ModelRun run(model, {{"kernels", "compiled"}});
  run->step(20);
  EXPECT_EQ(run.observe("mean_u"), 40);
  EXPECT_EQ(run->info().kernels, "interpreted");
  EXPECT_THAT(run.log(), AllOf(HasSubstr("stays interpreted"), HasSubstr("no-compiler")));
  EXPECT_EQ(ModelRun(model, {{"kernels", "compiled"}}).log(), "");
  unsetenv("TESSERA_CXX");
}

TEST(SlowTextModel, ChangesOverToCompiledKernelsWithTheSameBits) {
  const TempFolder cache;
  const Box box{2, {70, 45, 1}};
  const auto model = varied_models(box)[0];
  const ModelRun interpreted(model, box.settings());
  setenv("TESSERA_KERNELS", "", 1);
  setenv("TESSERA_CACHE", cache.path().c_str(), 1);
  const ModelRun changing(model, box.settings());
  EXPECT_EQ(changing->info().kernels, "interpreted");
  for (int compiled_rounds = 0; compiled_rounds < 5;) {
    for (const ModelRun* run : {&interpreted, &changing})
      run->set_live({{"dt", compiled_rounds < 3 ? "0.002" : "0.001"}});
    ASSERT_TRUE(all_results(changing.simulation(), 9) == all_results(interpreted.simulation(), 9));
    ASSERT_EQ(changing.log(), "");
    if (changing->info().kernels == "compiled") ++compiled_rounds;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace
}  // namespace tessera::test
