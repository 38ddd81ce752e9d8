#include "host/formats/pictures/coloring.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "host/formats/pictures/palette.hpp"
#include "host/formats/rasters/image.hpp"
#include "tests/support/file_checks.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;

template <class Value>
std::vector<std::uint32_t> colors_of(const FieldStyle& style, const std::vector<Value>& row,
                                     const BackdropView& view = {}) {
  const Picture picture = colorize(style, {row.data(), row.size(), 1}, view);
  std::vector<std::uint32_t> colors(row.size());
  for (std::size_t i = 0; i < picture.rgb.size(); ++i)
    colors[i / 3] = colors[i / 3] << 8 | picture.rgb[i];
  return colors;
}

double luma(std::uint32_t color) {
  return 0.299 * (color >> 16) + 0.587 * (color >> 8 & 255) + 0.114 * (color & 255);
}

TEST(Palette, HasThePublishedEndsAndRisingLightness) {
  EXPECT_EQ(find_palette("viridis").colors.front(), 0x440154U);
  EXPECT_EQ(find_palette("viridis").colors.back(), 0xFDE725U);
  EXPECT_EQ(find_palette("Inferno").colors.back(), 0xFCFFA4U);
  EXPECT_EQ(find_palette("coolwarm").colors.front(), 0x3B4CC0U);
  EXPECT_EQ(find_palette("gray").name, "grey");
  EXPECT_EQ(find_palette("unheard of").name, "viridis");
  for (const Palette& palette : palettes()) {
    for (std::size_t i = 16; i < (palette.name == "coolwarm" ? 128 : 256) && !palette.is_cyclic;
         ++i) {
      ASSERT_GT(luma(palette.colors[i]), luma(palette.colors[i - 16])) << palette.name << i;
    }
  }
}

// In CIELAB, which is not the space that it was made in.
TEST(Palette, CyclicTakesEvenStepsAllTheWayRound) {
  const auto lab = [](std::uint32_t color) {
    const auto linear = [&](int shift) {
      return std::pow(((color >> shift & 255) / 255.0 + 0.055) / 1.055, 2.4);
    };
    const auto root = [&](double red, double green, double blue) {
      return std::cbrt((red * linear(16) + green * linear(8) + blue * linear(0)) /
                       (red + green + blue));
    };
    const double y = root(0.2126, 0.7152, 0.0722);
    return std::array{116 * y, 500 * (root(0.4124, 0.3576, 0.1805) - y),
                      200 * (y - root(0.0193, 0.1192, 0.9505))};
  };
  const auto& colors = find_palette("cyclic").colors;
  std::vector<double> steps;
  for (std::size_t level = 0; level < 256; ++level) {
    const auto from = lab(colors[level]);
    const auto to = lab(colors[(level + 16) % 256]);
    steps.push_back(std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]));
  }
  EXPECT_GT(std::ranges::min(steps), 10);
  EXPECT_LT(std::ranges::max(steps), 1.6 * std::ranges::min(steps));
  EXPECT_THAT(
      colors_of<double>({TESSERA_ELEMENT_F64, "cyclic", ColorRange{-1, 1}}, {-1, 1, 0, 2, -1.5}),
      ElementsAre(colors[0], colors[0], colors[128], colors[128], colors[192]));
}

TEST(Palette, LabelsDifferAndNegativeOnesAreBrighter) {
  std::set<std::uint32_t> seen;
  for (int label = 1; label <= 200; ++label) {
    seen.insert(label_color(label));
    EXPECT_LT(label_color(label) >> 16, 180U);
    EXPECT_EQ(label_color(-label) >> 16, 255U);
  }
  EXPECT_EQ(seen.size(), 200U);
}

TEST(Coloring, AFixedRangeClampsEveryElementType) {
  const auto check = []<class Value>(tessera_element element, Value) {
    const FieldStyle style{element, "grey", ColorRange{10, 20}};
    EXPECT_THAT(colors_of<Value>(style, {0, 10, 15, 20, 99}),
                ElementsAre(0, 0, 0x808080, 0xFFFFFF, 0xFFFFFF));
  };
  check(TESSERA_ELEMENT_U8, std::uint8_t{});
  check(TESSERA_ELEMENT_I32, std::int32_t{});
  check(TESSERA_ELEMENT_I64, std::int64_t{});
  check(TESSERA_ELEMENT_F32, float{});
  check(TESSERA_ELEMENT_F64, double{});
}

TEST(Coloring, AnAutomaticRangeLeavesOutWhatIsMissing) {
  const FieldStyle style{TESSERA_ELEMENT_F32, "grey", {}, -9999.9};
  const auto colors = colors_of<float>(style, {2, 4, INFINITY, -9999.9F, NAN});
  EXPECT_THAT(colors, ElementsAre(0, 0xFFFFFF, 0xFFFFFF, 0x3C3C42, 0x3C3C42));
  EXPECT_THAT(colors_of<float>(style, {0, 0}), ElementsAre(0, 0));
  EXPECT_THAT(colors_of<float>(style, {1, 1}), ElementsAre(0xFFFFFF, 0xFFFFFF));
}

TEST(Coloring, CategoriesLabelsAndPlacesWithoutANode) {
  FieldStyle style{.element = TESSERA_ELEMENT_U8, .categories = {{0x00AA00, 0}}};
  EXPECT_THAT(colors_of<std::uint8_t>(style, {0, 255}), ElementsAre(0x00AA00, 0xFF00FF));
  style.network = true;
  EXPECT_THAT(colors_of<std::uint8_t>(style, {0, 255}), ElementsAre(0x00AA00, 0x101014));

  const FieldStyle labels{.element = TESSERA_ELEMENT_I64, .labels = true};
  EXPECT_THAT(colors_of<std::int64_t>(labels, {0, 5, -1}),
              ElementsAre(0x101014, label_color(5), label_color(-1)));
}

TEST(Coloring, BlendsByOpacityAndCover) {
  const std::vector<std::uint8_t> pixels{200, 200, 200, 255, 100, 100, 100, 0};
  const tessera_backdrop backdrop{sizeof(tessera_backdrop), 0, 2, 1, pixels.data()};
  FieldStyle style{TESSERA_ELEMENT_U8};
  style.categories = {{0x00FF00, 0}, {0x000000, 51}, {0xFF0000, 255}};
  EXPECT_THAT(colors_of<std::uint8_t>(style, {0, 1, 2, 0, 1, 2}, {&backdrop, 6, 1}),
              ElementsAre(0xC8C8C8, 0xA0A0A0, 0xFF0000, 0x646464, 0x646464, 0xFF0000));
}

TEST(Coloring, ShowsTheBackdropUnderTheRegion) {
  std::vector<std::uint8_t> pixels(4 * 4 * 2);
  for (std::uint8_t i = 0; i < 8; ++i) pixels[4 * i + 2] = i;
  const tessera_backdrop backdrop{sizeof(tessera_backdrop), 0, 4, 2, pixels.data()};
  const FieldStyle style{TESSERA_ELEMENT_I32, "", {}, -1};
  constexpr std::uint64_t side = std::uint64_t{1} << 34;
  EXPECT_THAT(colors_of<std::int32_t>(style, {-1, -1, -1, -1},
                                      {&backdrop, side, side, side / 2, side / 2, side / 2, 1}),
              ElementsAre(6, 6, 7, 7));
}

TEST(Picture, EnlargesAndSurvivesPng) {
  const Picture picture = enlarged({2, 1, {1, 2, 3, 4, 5, 6}}, 2);
  EXPECT_THAT(picture.rgb, testing::ElementsAreArray({1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6,
                                                      1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6}));
  const test::TempFolder folder;
  write_png(folder / "a.png", picture);
  const Image image = read_image(folder / "a.png");
  EXPECT_EQ(image.width, 4U);
  EXPECT_EQ(image.rgb, picture.rgb);
}

TEST(Picture, APngOfManyPiecesReadsBackWhateverTheirOrder) {
  const ForEach backwards = [](uint64_t count, const auto& task) {
    while (count > 0) task(--count);
  };
  const test::TempFolder folder;
  std::mt19937 random(1);
  for (const auto& [width, height] :
       {std::pair{1U, 1U}, {701U, 1001U}, {400000U, 3U}, {1700U, 1700U}}) {
    Picture picture{width, height, std::vector<uint8_t>(size_t{3} * width * height)};
    // Noise, which does not compress, and then a plain colour.
    std::generate_n(picture.rgb.begin(), std::min<size_t>(picture.rgb.size(), 1500000),
                    std::ref(random));
    const std::string bytes = encode_png(picture, backwards);
    EXPECT_TRUE(bytes == encode_png(picture));
    EXPECT_TRUE(read_image(folder.write("a.png", bytes)).rgb == picture.rgb) << width;
  }
}

}  // namespace
}  // namespace tessera::host
