// The examples of docs/studies.md, with fewer replicas.
#include <numeric>

#include "host/formats/hdf5/hdf5.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

class StudyExample : public ScaleTest {
 protected:
  void carry_out(const std::string& example, const std::string& options) const {
    const auto file = test::build_folder() / "examples/studies" / (example + ".toml");
    const ProcessResult result =
        tessera(Words{"sweep", file, "--out", "out", "--backend", "cpu"} + words_of(options));
    ASSERT_EQ(result.exit_status, 0) << result.errors;
  }
  [[nodiscard]] std::vector<double> column(const std::string& file, const std::string& name) const {
    return column_of(read_table(folder_ / "out" / file), name);
  }
};

TEST_F(StudyExample, EachReplicaLocksDownAtItsOwnFirstStepAbove500) {
  carry_out("lockdown", "--replicas 4 --keep-series");
  const std::vector<double> ill = column("run_series.csv", "i");
  const std::vector<double> fired = column("runs.csv", "trigger_1_step");
  ASSERT_EQ(ill.size(), 4 * 201);
  for (size_t replica = 0; replica < 4; ++replica) {
    const auto own = std::span(ill).subspan(replica * 201, 201);
    EXPECT_EQ(std::ranges::find_if(own, [](double count) { return count > 500; }) - own.begin(),
              fired.at(replica));
  }
  EXPECT_THAT(column("runs.csv", "peak"), testing::Each(testing::Lt(1500)));
}

TEST_F(StudyExample, DosesForTheHubsProtectMore) {
  carry_out("vaccination", "--replicas 8 --vary vaccinate=0,0.1");
  const std::vector<double> ill = column("summary.csv", "r_mean");
  const std::vector<double> error = column("summary.csv", "r_stderr");
  ASSERT_EQ(ill.size(), 4);
  EXPECT_EQ(ill[0], ill[2]);
  EXPECT_GT(ill[1] - ill[3], 6 * std::hypot(error[1], error[3]));
}

TEST_F(StudyExample, ThePooledMapAddsUpToTheWeightedMeanFire) {
  carry_out("burn-probability", "--replicas 2");
  const auto file = hdf5::File::open(folder_ / "out/mean_state_fire_ash.h5");
  const hdf5::Dataset map = file.dataset("state_fire_ash");
  std::vector<double> chances(size_t{120} * 72);
  map.read({0, 0}, map.shape(), TESSERA_ELEMENT_F64, chances.data());

  const std::vector<double> weights{0.2, 0.35, 0.25, 0.15, 0.05};
  const std::vector<double> hectares = column("summary.csv", "burned_hectares_mean");
  ASSERT_EQ(hectares.size(), weights.size());
  EXPECT_NEAR(0.09 * std::accumulate(chances.begin(), chances.end(), 0.0),
              std::inner_product(weights.begin(), weights.end(), hectares.begin(), 0.0), 1e-6);
}

}  // namespace
}  // namespace tessera::host
