#include "host/formats/pictures/figure.hpp"

#include <algorithm>
#include <cmath>

#include "host/formats/pictures/scale.hpp"
#include "host/formats/pictures/thinned_series.hpp"
#include "host/formats/rasters/image.hpp"
#include "tests/support/file_checks.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;

constexpr std::uint32_t first_curve_color = 0x0072B2;

template <class Figure>
Image drawn(const Figure& figure) {
  const test::TempFolder folder;
  write_figure(folder / "it's `a` $figure.png", figure);
  EXPECT_EQ(test::count_files(folder), 1);
  return read_image(folder / "it's `a` $figure.png");
}

std::size_t pixels_colored(const Image& image, std::uint32_t color) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < image.rgb.size(); i += 3) {
    count += static_cast<std::uint32_t>(image.rgb[i] << 16 | image.rgb[i + 1] << 8 |
                                        image.rgb[i + 2]) == color;
  }
  return count;
}

std::vector<std::string> labels_for(double low, double high) {
  Extent extent;
  extent.include(low);
  extent.include(high);
  std::vector<std::string> labels;
  for (const Tick& tick : numeric_scale(extent, 2, 0).ticks) labels.push_back(tick.label);
  return labels;
}

TEST(Scale, LabelsAreRoundAndDistinct) {
  EXPECT_THAT(labels_for(-0.1, 0.1), ElementsAre("−0.1", "0.0", "0.1"));
  EXPECT_THAT(labels_for(0, 1), ElementsAre("0", "1"));
  EXPECT_THAT(labels_for(0, 4e7), ElementsAre("0", "2×10^{7}", "4×10^{7}"));
  EXPECT_THAT(labels_for(5, 5), ElementsAre("4", "5", "6"));
  EXPECT_THAT(labels_for(1e6, 1e6 + 1), ElementsAre("1.000000×10^{6}", "1.000001×10^{6}"));
}

TEST(ThinnedSeries, KeepsAShortSeriesWhole) {
  ThinnedSeries series;
  for (const double value : {3.0, 1.0, std::nan(""), 2.0}) series.add(value, 10 * value);
  EXPECT_THAT(series.curve().y, ElementsAre(30, 10, 20));
}

TEST(ThinnedSeries, KeepsSpikesAndEndsOfALongOne) {
  ThinnedSeries series;
  for (int i = 0; i <= 1000000; ++i)
    series.add(i, i % 9973 == 5 ? 7 : i % 9973 == 6 ? -7 : std::sin(i));
  const Curve curve = series.curve();
  EXPECT_LE(curve.x.size(), 2 * ThinnedSeries::most_stretches + 2);
  EXPECT_TRUE(std::is_sorted(curve.x.begin(), curve.x.end()));
  EXPECT_EQ(curve.x.front(), 0);
  EXPECT_EQ(curve.x.back(), 1000000);
  EXPECT_EQ(std::count(curve.y.begin(), curve.y.end(), 7), 101);
  EXPECT_EQ(std::count(curve.y.begin(), curve.y.end(), -7), 101);
}

TEST(Figure, DrawsAwkwardCurves) {
  const std::vector<Curve> curves{{"", {0}, {5}},
                                  {"", {0, 1}, {0, 0}},
                                  {"", {0, 1, 2}, {1, NAN, 2}, {0.5, 0, NAN}, {1.5, 0, 3}},
                                  {"", {0, 1}, {-1e299, 1e299}},
                                  {"", {0, 1}, {1e-300, 2e-300}}};
  for (const bool markers : {false, true}) {
    for (const Curve& curve : curves) {
      EXPECT_GT(pixels_colored(drawn(CurveFigure{"", "x", {{"y", {curve}}}, {}, markers}),
                               first_curve_color),
                20U);
    }
  }
  EXPECT_EQ(pixels_colored(drawn(CurveFigure{}), first_curve_color), 0U);
}

TEST(Figure, TextIsNeverACommand) {
  const test::TempFolder folder;
  const std::string touch = "touch " + (folder / "ran").string();
  for (const std::string& text : {"`" + touch + "`", "\"; system \"" + touch,
                                  "'\nsystem '" + touch + "'\n#", std::string("%s%n @a \\")}) {
    const Curve curve{text, {0, 1}, {1, 2}};
    EXPECT_GT(pixels_colored(drawn(CurveFigure{text, text, {{text, {curve}}}, {text, text}, true}),
                             first_curve_color),
              20U);
    EXPECT_GT(drawn(HeatmapFigure{text, {text, {text}}, {text, {text}}, {{text, {1}}}}).width, 0U);
  }
  EXPECT_EQ(test::count_files(folder), 0);
}

TEST(Figure, HeatmapCellsHaveTheirShareOfTheArea) {
  const Image image =
      drawn(HeatmapFigure{"", {"x", {"1", "2", "3", "4"}}, {"y", {"a"}}, {{"z", {0, 0, NAN, 1}}}});
  const auto lowest = static_cast<double>(pixels_colored(image, 0x440154));
  const auto highest = static_cast<double>(pixels_colored(image, 0xFDE725));
  EXPECT_GT(highest, 1e5);
  EXPECT_NEAR(lowest / highest, 2, 0.05);
}

}  // namespace
}  // namespace tessera::host
