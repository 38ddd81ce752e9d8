#include <random>

#include "tests/host/rasters/samples.hpp"

namespace tessera::host {
namespace {

TEST(Rle, ReadsAGliderInItsUsualSpellings) {
  for (const std::string& text :
       {std::string("#N Glider\n#C A comment!\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!\n"),
        std::string(
            "\xEF\xBB\xBF#CXRLE Pos=-1,-1\r\n\r\nX=3,Y=3\r\nbo$2b\r\n#C midway\r\no$3o! by R. Guy"),
        std::string("x = 3, y = 3, rule = B3/S23:T20,20\n.A$2.A$3A!"),
        std::string("x = 0, y = 0,\nb o $ 2b x $ 3o $ !"), std::string("bo$2bo$3o!"),
        test::gzipped("x = 3, y = 3\nbo$2bo$3o!")}) {
    const Raster raster = raster_of(text);
    EXPECT_EQ(raster.width, 3) << text;
    EXPECT_THAT(raster.values, testing::ElementsAre(0, 1, 0, 0, 0, 1, 1, 1, 1)) << text;
    EXPECT_TRUE(raster.is_pattern);
  }
  EXPECT_THAT(raster_of("x = 1, y = 1, rule = B36/S23\no!").remarks.notes,
              testing::ElementsAre(testing::HasSubstr("B36/S23")));
}

TEST(Rle, ReadsBackRandomPatternsOfAnyStates) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 30; ++trial) {
    const std::size_t width = 1 + random() % 40;
    const std::size_t height = 1 + random() % 9;
    std::vector<double> cells;
    std::string text = "x = " + std::to_string(width) + ", y = " + std::to_string(height) + "\n";
    while (cells.size() < width * height) {
      const std::size_t length = 1 + random() % (width - cells.size() % width);
      const unsigned state = random() % 3 == 0 ? 0 : random() % 256;
      cells.insert(cells.end(), length, state);
      if (length > 1) text += std::to_string(length);
      if (state > 24) text += static_cast<char>('o' + (state - 1) / 24);
      text += state == 0 ? '.' : static_cast<char>('A' + (state - 1) % 24);
      if (cells.size() % width == 0) text += "$";
      if (random() % 4 == 0) text += "\n";
    }
    EXPECT_EQ(raster_of(text + "!").values, cells) << text;
  }
  EXPECT_THAT(raster_of("x = 1, y = 5\n$o2$o!").values, testing::ElementsAre(0, 1, 0, 1, 0));
}

TEST(Rle, NamesTheLineOfAMistake) {
  const std::pair<const char*, const char*> cases[]{
      {"#C\nx = 3\no!", "line 2: the header lacks 'y ='"},
      {"x = three, y = 3\no!", "line 1: x is 'three'"},
      {"x = 2, y = 2\no$\n3o!", "line 3: the cells reach to x = 3, beyond the header's 2"},
      {"x = 2, y = 2\n2$o!", "line 2: the cells reach to y = 3"},
      {"x = 2, y = 2\no*!", "line 2: expected b, o"},
      {"x = 2, y = 2\nyP!", "the state 256 is above 255"},
      {"x = 2, y = 2\n0o!", "the length 0"},
      {"x = 2, y = 2\no2!", "the count 2 has no cells"},
      {"x = 2, y = 2\n99999999999999999999o!", "longer than any grid"},
      {"x = 2000000000, y = 2000000000\no!", "at most 2^40"},
      {"x = 2, y = 2\no$o", "line 2: the pattern has no '!'"}};
  for (const auto& [text, reason] : cases)
    EXPECT_THAT(raster_refusal(text), testing::HasSubstr(reason));
}

}  // namespace
}  // namespace tessera::host
