// The models that `tessera new` writes do what they say.
#include <cmath>
#include <numbers>

#include "host/tools/bench/workloads.hpp"
#include "tests/examples/example.hpp"

namespace tessera::test {
namespace {

class Template : public OnTarget {};

TEST_P(Template, AWaveOfHeatDecaysAtTheDiscreteRate) {
  constexpr int side = 48;
  constexpr double wavenumber = 2 * std::numbers::pi / side;
  std::vector<double> wave(size_t{side} * side);
  for (int cell = 0; cell < side * side; ++cell) wave[cell] = std::cos(wavenumber * cell);
  const ModelRun run(example_model("heat"), {{"size", std::to_string(side)}}, options());
  run.write("temperature", wave);
  run->step(100);
  const double left = std::pow(1 - 0.2 * (2 - 2 * std::cos(wavenumber)), 100);
  const std::vector<double> found = run.field("temperature");
  for (int cell = 0; cell < side * side; ++cell) ASSERT_NEAR(found[cell], left * wave[cell], 1e-5);
}

// Where all are joined to all, each node sees nearly the share of the whole.
TEST_P(Template, AFashionSpreadsOnlyFromAboveItsThreshold) {
  const Settings crowd = {{"nodes", "500"}, {"p_edge", "1"}, {"p_first", "0.3"}, {"p_follow", "1"}};
  const ModelRun spreads(example_model("fashion"), with(crowd, {{"threshold", "0.2"}}), options());
  const ModelRun stalls(example_model("fashion"), with(crowd, {{"threshold", "0.4"}}), options());
  const double at_start = stalls.observe("mean_adopted");
  spreads->step(1);
  stalls->step(5);
  EXPECT_EQ(spreads.observe("mean_adopted"), 1);
  EXPECT_EQ(stalls.observe("mean_adopted"), at_start);
}

TESSERA_ON_BOTH_BACKENDS(Template);

// Column x then holds the sum of x + 1 independent falls.
TEST(TemplateInC, GrainsPileUpDownwind) {
  const ModelRun run(example_model("grains"), {{"width", "40"}, {"height", "100"}});
  run->step(60);
  const double falls = 100.0 * 40 * 41 / 2;
  EXPECT_NEAR(run.observe("grains"), 0.1 * falls, 4.5 * std::sqrt(falls * 0.1 * 0.9));
}

TEST(DefaultWorkload, HasTheOnePassLimitOfWhatIsStored) {
  for (const auto& [name, bytes] : {std::pair{"heat", 8.0}, {"ising", 16.0}, {"life", 0.25}}) {
    for (const host::Workload& workload : workloads_of(example_model(name))) {
      EXPECT_EQ(workload.name, workload.backend == host::Backend::cuda ? "16384" : "4096");
      EXPECT_EQ(workload.bytes_per_update, bytes) << name;
    }
  }
}

}  // namespace
}  // namespace tessera::test
