#include <array>

#include "tests/host/rasters/samples.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct StackPage {
  std::string bytes;  ///< one row of 8-bit samples, and whatever follows it
  std::uint64_t width = 2;
  std::uint64_t photometric = 1;
  std::uint64_t subfile_type = 0;
};

// By hand, from the TIFF 6.0 specification: the description, then each directory and its samples.
std::string stack_file(const std::vector<StackPage>& pages, std::string description = "none") {
  description += '\0';
  std::string file = "II*" + bytes_of({0}) + little_endian(8 + description.size(), 4) + description;
  for (const StackPage& page : pages) {
    const std::uint64_t samples = file.size() + 2 + 8 * 12 + 4;
    file += little_endian(8, 2);
    for (const auto& [tag, type, count, value] :
         {std::array<std::uint64_t, 4>{254, 4, 1, page.subfile_type},
          {256, 4, 1, page.width},
          {257, 4, 1, 1},
          {258, 3, 1, 8},
          {262, 3, 1, page.photometric},
          {270, 2, description.size(), 8},
          {273, 4, 1, samples},
          {279, 4, 1, page.width}}) {
      file += little_endian(tag, 2) + little_endian(type, 2) + little_endian(count, 4) +
              little_endian(value, 4);
    }
    file += little_endian(&page == &pages.back() ? 0 : samples + page.bytes.size(), 4) + page.bytes;
  }
  return file;
}

TEST(TiffStack, PagesArePlanes) {
  const std::string imagej = "ImageJ=1.54f\nimages=3\nslices=3\n";
  for (const std::string& file :
       {stack_file({{"\1\2"}, {"\3\4"}, {"\5\6"}}),
        stack_file({{"\1\2"}, {"\3\4"}, {"\5\6"}}, imagej), stack_file({{"\1\2\3\4\5\6"}}, imagej),
        stack_file({{"\1\2"}, {"\3\4"}, {"\5\6"}}, R"({"shape": [1, 3, 1, 2]})"),
        stack_file({{"\1\2\3\4\5\6"}}, R"({"shape": [3, 1, 2], "truncated": true})"),
        stack_file({{"\1\2", 2, 0}, {"\3\4", 2, 0}, {"\5\6", 2, 0}})}) {
    const Raster volume = raster_of(file);
    EXPECT_THAT((std::vector{volume.width, volume.height, volume.depth}), ElementsAre(2, 1, 3));
    EXPECT_THAT(volume.values, ElementsAre(1, 2, 3, 4, 5, 6));
    expect_cuts_refused(file, raster_refusal);
  }
}

TEST(TiffStack, AnOverviewAMaskOrAThumbnailMakesNoVolume) {
  for (const StackPage& second : {StackPage{"\7", 1, 1, 1}, {"\7\7", 2, 4, 4}, {"\7", 1}})
    EXPECT_THAT(raster_of(stack_file({{"\1\2"}, second})).values, ElementsAre(1, 2));
  EXPECT_THAT(raster_of(stack_file({{"\1\2"}, {"\7", 1, 1, 1}, {"\3\4"}})).values,
              ElementsAre(1, 2, 3, 4));
}

TEST(TiffStack, ALoneAxisOfAnotherNameIsTakenAsZWithANote) {
  for (const auto& [axis, name] : {std::pair{"channels", "2 channels"}, {"frames", "2 times"}}) {
    const Raster volume = raster_of(
        stack_file({{"\1\2"}, {"\3\4"}}, std::string("ImageJ=1.11a\nimages=2\n") + axis + "=2\n"));
    EXPECT_EQ(volume.depth, 2);
    EXPECT_THAT(volume.remarks.notes, ElementsAre(HasSubstr(name)));
  }
}

TEST(TiffStack, TheFirstPageAloneNeedsNothingOfTheOthers) {
  const test::TempFolder folder;
  const auto first_page = [&](const std::string& file) {
    const Raster raster =
        read_raster(InputFile{.file = folder.write("stack.tif", file)}, Pages::first);
    EXPECT_THAT(raster.values, ElementsAre(1, 2));
    return raster.remarks.notes;
  };
  EXPECT_THAT(first_page(stack_file({{"\1\2"}, {"\3\4"}, {"\5", 1}})),
              ElementsAre(HasSubstr("only the first page")));
  EXPECT_THAT(first_page(stack_file({{"\1\2"}, {"\7", 1}})), testing::IsEmpty());
  const std::string whole = stack_file({{"\1\2"}, {"\3\4"}});
  first_page(whole.substr(0, whole.size() - 50));
}

TEST(TiffStack, WhatIsNoSingleVolumeIsRefused) {
  const std::vector<StackPage> four(4, {"\1\2"});
  EXPECT_THAT(raster_refusal(stack_file(four, "ImageJ=1.54f\nimages=4\nchannels=2\nslices=2\n")),
              HasSubstr("2 channels, 2 planes and 1 time"));
  EXPECT_THAT(raster_refusal(stack_file(four, R"(<Pixels SizeC="1" SizeT="2" SizeZ="2">)")),
              HasSubstr("2 planes and 2 times"));
  EXPECT_THAT(raster_refusal(stack_file(four, R"({"shape": [2, 2, 1, 2]})")),
              HasSubstr("an array of 4 axes"));
  EXPECT_THAT(raster_refusal(stack_file(four, "ImageJ=1.54f\nimages=5\n")),
              HasSubstr("only 4 of its 5 pages"));
  EXPECT_THAT(raster_refusal(stack_file({{"\1\2"}, {"\1\2"}, {"\1", 1}})),
              HasSubstr("page 3 of this stack is 1 x 1"));
}

}  // namespace
}  // namespace tessera::host
