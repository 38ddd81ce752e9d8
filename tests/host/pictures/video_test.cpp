#include "host/formats/pictures/video.hpp"

#include <random>

#include "tests/support/file_checks.hpp"

namespace tessera::host {
namespace {

using testing::HasSubstr;

Picture plain_picture(std::uint64_t width, std::uint64_t height,
                      const std::vector<std::uint8_t>& color) {
  Picture picture{width, height};
  for (std::uint64_t i = 0; i < width * height; ++i)
    picture.rgb.insert(picture.rgb.end(), color.begin(), color.end());
  return picture;
}

// The colour near the top left corner of each frame.
std::string decoded_corners(const std::filesystem::path& video) {
  return run_process(
             {{"ffmpeg", "-v", "error", "-i", "file:" + video.string(), "-vf",
               "format=rgb24,crop=1:1:0:0", "-vsync", "passthrough", "-f", "rawvideo", "-"}},
             Seconds(60))
      .output;
}

TEST(Video, KeepsFramesAndColoursAtAwkwardSizes) {
  struct Case {
    const char* name;
    std::uint64_t width, height;
  };
  const std::vector<std::uint8_t> colors{200, 40, 30, 20, 160, 220};
  for (const Case& sample :
       {Case{"-a $b %d:é.mp4", 1, 1}, Case{"a.MKV", 601, 33}, Case{"a.mov", 5001, 9},
        Case{"a.webm", 33, 3}, Case{"a.avi", 3, 33}, Case{"a.gif", 33, 3}}) {
    SCOPED_TRACE(sample.name);
    const test::TempFolder folder;
    VideoWriter video(folder / sample.name);
    video.add(plain_picture(sample.width, sample.height, {colors.begin(), colors.begin() + 3}));
    video.add(plain_picture(sample.width, sample.height, {colors.begin() + 3, colors.end()}));
    EXPECT_FALSE(exists(folder / sample.name));
    video.commit();
    EXPECT_EQ(test::count_files(folder), 1);
    const std::string corners = decoded_corners(folder / sample.name);
    ASSERT_EQ(corners.size(), colors.size());
    for (std::size_t i = 0; i < colors.size(); ++i)
      EXPECT_NEAR(static_cast<std::uint8_t>(corners[i]), colors[i], 8);
  }
}

TEST(Video, AnUnknownFormatIsRefusedAtOnce) {
  const test::TempFolder folder;
  EXPECT_THAT(test::error_message([&] { return VideoWriter(folder / "a.txt"); }),
              HasSubstr(".mp4"));
}

TEST(Video, AFullDiskLeavesTheOldOne) {
  const test::TempFolder folder;
  const auto path = folder.write("a.mp4", "old");
  Picture noise = plain_picture(64, 8, {0, 0, 0});
  std::mt19937 random(1);
  for (std::uint8_t& level : noise.rgb) level = static_cast<std::uint8_t>(random());
  const auto write = [&] {
    const test::FullDisk disk(2000);
    VideoWriter video(path);
    video.add(noise);
    video.commit();
  };
  EXPECT_THAT(test::error_message(write, Error::Kind::failure),
              HasSubstr("cannot write the video"));
  EXPECT_EQ(test::file_contents(path), "old");
  EXPECT_EQ(test::count_files(folder), 1);
}

}  // namespace
}  // namespace tessera::host
