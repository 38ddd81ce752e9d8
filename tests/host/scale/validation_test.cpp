// The examples of docs/validation.md, against the values that it quotes.
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

class SlowValidation : public ScaleTest {
 protected:
  void reproduce(const std::string& example) {
    const auto file = test::build_folder() / "examples/validation" / (example + ".toml");
    const ProcessResult result =
        run_process(command({"sweep", file, "--out", "out"}), Seconds(3000));
    ASSERT_EQ(result.exit_status, 0) << result.errors;
    summary_ = read_table(folder_ / "out/summary.csv");
  }

  /// A column of the summary, in the rows where `key` has this value.
  [[nodiscard]] std::vector<double> where(const std::string& key, double value,
                                          const std::string& column) const {
    const std::vector<double> keys = column_of(summary_, key);
    const std::vector<double> all = column_of(summary_, column);
    std::vector<double> chosen;
    for (size_t row = 0; row < keys.size(); ++row) {
      if (keys[row] == value) chosen.push_back(all[row]);
    }
    EXPECT_FALSE(chosen.empty()) << key << " is never " << value;
    return chosen;
  }

  void expect_spanning(const std::string& name, double p, double correction) const {
    const std::vector<double> sizes = where("p", p, "size");
    for (size_t index = 0; index < sizes.size(); ++index) {
      EXPECT_NEAR(where("p", p, name + "_mean")[index], 0.5 + correction / sizes[index],
                  4 * where("p", p, name + "_stderr")[index] + 1 / (sizes[index] * sizes[index]));
    }
    EXPECT_LT(where("size", 128, name + "_mean").front(),
              where("size", 16, name + "_mean").front());
    EXPECT_GT(where("size", 128, name + "_mean").back(), where("size", 16, name + "_mean").back());
  }

  Table summary_;
};

TEST_F(SlowValidation, SquareSpanningCurvesCrossAtTheThreshold) {
  reproduce("percolation-square");
  expect_spanning("r_avg", 0.5927460508, 0.320);
}

TEST_F(SlowValidation, TriangularSpanningCurvesCrossAtOneHalf) {
  reproduce("percolation-triangular");
  expect_spanning("r_right", 0.5, 0);
}

TEST_F(SlowValidation, TheSirFinalSizeSolvesItsEquation) {
  reproduce("sir-final-size");
  for (size_t row = 0; row < summary_.lines.size(); ++row) {
    const double b = column_of(summary_, "p_infect")[row];
    const double g = column_of(summary_, "p_recover")[row];
    double z = 1;
    for (int round = 0; round < 10000; ++round)
      z = 1 - 0.99 * std::exp(-10 * b / (b + g - b * g) * z);
    // Eight replicas estimate their own error roughly: Student's t passes 6 once in 2,000.
    EXPECT_NEAR(column_of(summary_, "r_mean")[row], 1e5 * z,
                6 * column_of(summary_, "r_stderr")[row] + 5);
  }
}

// The first x at which y passes `level`, between neighbouring points.
double crossing(const std::vector<double>& x, const std::vector<double>& y, double level) {
  for (size_t next = 1; next < y.size(); ++next) {
    if (y[next] < level) continue;
    return std::lerp(x[next - 1], x[next], (level - y[next - 1]) / (y[next] - y[next - 1]));
  }
  return NAN;
}

TEST_F(SlowValidation, CubicSpanningCurvesCrossAtTheThreshold) {
  reproduce("percolation-cubic");
  std::vector<double> lead = where("size", 64, "r_avg_mean");
  std::ranges::transform(lead, where("size", 32, "r_avg_mean"), lead.begin(), std::minus());
  // The lead has an error of 0.007, and grows by that much in 0.0002 of p.
  EXPECT_NEAR(crossing(where("size", 64, "p"), lead, 0), 0.311608, 0.001);
}

TEST_F(SlowValidation, BindersCumulantsOfTheCubicIsingModelCrossAtItsCriticalPoint) {
  reproduce("ising-3d");
  const auto cumulants = [&](double size) {
    std::vector<double> values = where("size", size, "m2_variance_mean");
    std::ranges::transform(
        values, where("size", size, "m2_average_mean"), values.begin(),
        [](double variance, double mean) { return 1 - (1 + variance / (mean * mean)) / 3; });
    return values;
  };
  std::vector<double> lag = cumulants(6);
  std::ranges::transform(lag, cumulants(12), lag.begin(), std::minus());
  // The lag has an error of 0.007, which is 0.008 in T.
  EXPECT_NEAR(crossing(where("size", 6, "t"), lag, 0), 4.5115, 0.03);
}

TEST_F(SlowValidation, TheFireCrossesTheForestAtThePercolationThreshold) {
  reproduce("fire-transition");
  const std::vector<double> burned = where("size", 512, "burned_fraction_mean");
  // The transition is 512^(-3/4) = 0.009 wide.
  EXPECT_NEAR(crossing(where("size", 512, "density"), burned, 0.5), 0.5927, 0.005);
  EXPECT_LT(burned.front(), where("size", 128, "burned_fraction_mean").front() / 2);
  EXPECT_GT(burned.back(), 0.9);
}

TEST_F(SlowValidation, TheLaserDoublesItsNoiseAtTheThreshold) {
  reproduce("laser-threshold");
  const auto threshold = [&](double life) {
    return crossing(where("electron_life", life, "pump"),
                    where("electron_life", life, "photons_average_mean"),
                    2 * 3.4375e-3 * 400 * 400);
  };
  EXPECT_NEAR(threshold(30), 0.017, 0.0005);
  EXPECT_NEAR(threshold(180), 0.0044, 0.0002);
}

TEST_F(SlowValidation, TheLaserSpikes) {
  reproduce("laser-spiking");
  constexpr double cells = 400 * 400;
  const std::vector<double> photons =
      column_of(read_table(folder_ / "out/series.csv"), "photons_mean");
  const auto peak_near = [&](int step) {
    return std::max_element(photons.begin() + step - 60, photons.begin() + step + 60) -
           photons.begin();
  };
  EXPECT_NEAR(peak_near(120), 119, 2);
  EXPECT_NEAR(photons[peak_near(120)] / cells, 0.244, 0.005);
  EXPECT_NEAR((peak_near(840) - peak_near(120)) / 6.0, 120, 1);
  EXPECT_NEAR(column_of(summary_, "photons_average_mean")[0] / cells, 0.0802, 0.0003);
  EXPECT_NEAR(column_of(summary_, "excited_average_mean")[0] / cells, 0.379, 0.004);
}

TEST_F(SlowValidation, GrayScottHasPatternsOnlyNearTheSaddleNodeLine) {
  reproduce("gray-scott-map");
  int patterned = 0;
  for (size_t row = 0; row < summary_.lines.size(); ++row) {
    const auto value = [&](const char* name) { return column_of(summary_, name)[row]; };
    const double feed = value("feed");
    const double loss = feed + value("kill");
    const double beyond_line = loss - std::sqrt(feed) / 2;
    if (value("max_v_mean") - value("min_v_mean") > 0.05) {
      ++patterned;
      EXPECT_NEAR(beyond_line, 0, 0.012) << "row " << row;
    } else if (beyond_line < -0.005 && value("mean_v_mean") > 0.01) {
      EXPECT_NEAR(value("mean_v_mean"),
                  (feed + std::sqrt(feed * feed - 4 * feed * loss * loss)) / (2 * loss), 1e-3);
    }
  }
  EXPECT_GT(patterned, 50);
}

}  // namespace
}  // namespace tessera::host
