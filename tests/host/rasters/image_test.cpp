#include <png.h>
#include <zlib.h>

#include <cstdio>
#include <cstdlib>

// This needs <cstdio>.
#include <jpeglib.h>

#include "tests/host/rasters/samples.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;

std::string bmp_file(int width, int height, int bits, int compression, const std::string& table,
                     const std::string& pixels) {
  return "BM" + little_endian(0, 8) + little_endian(54 + table.size(), 4) + little_endian(40, 4) +
         little_endian(width, 4) + little_endian(height, 4) + little_endian(1, 2) +
         little_endian(bits, 2) + little_endian(compression, 4) + std::string(20, '\0') + table +
         pixels;
}

TEST(Bmp, EveryEncodingGivesTheSamePicture) {
  const std::string palette = bytes_of({0, 0, 255, 0, 255, 255, 0, 0});  // red, cyan
  const std::string masks_565 =
      little_endian(0xF800, 4) + little_endian(0x7E0, 4) + little_endian(0x1F, 4);
  const std::string os2 = "BM" + little_endian(0, 8) + little_endian(32, 4) +
                          bytes_of({12, 0, 0, 0, 3, 0, 2, 0, 1, 0, 1, 0, 0, 0, 255, 255, 255, 0}) +
                          bytes_of({0x20, 0, 0, 0, 0xA0});
  const std::vector<std::string> files{
      bmp_file(3, 2, 1, 0, palette, bytes_of({0x20, 0, 0, 0, 0xA0})),
      bmp_file(3, 2, 4, 0, palette, bytes_of({0x00, 0x10, 0, 0, 0x10, 0x10})),
      bmp_file(3, -2, 8, 0, palette, bytes_of({1, 0, 1, 0, 0, 0, 1})),
      bmp_file(3, 2, 8, 1, palette, bytes_of({0, 2, 2, 0, 1, 1, 0, 0, 0, 3, 1, 0, 1, 0, 0, 1})),
      bmp_file(3, 2, 4, 2, palette, bytes_of({0, 3, 0x00, 0x10, 0, 0, 3, 0x10, 0, 1})),
      bmp_file(3, 2, 16, 0, "",
               bytes_of({0, 0x7C, 0, 0x7C, 0xFF, 3, 0, 0, 0xFF, 3, 0, 0x7C, 0xFF, 3})),
      bmp_file(3, 2, 16, 3, masks_565,
               bytes_of({0, 0xF8, 0, 0xF8, 0xFF, 7, 0, 0, 0xFF, 7, 0, 0xF8, 0xFF, 7})),
      bmp_file(3, 2, 24, 0, "", bytes_of({0, 0,   255, 0, 0, 255, 255, 255, 0,   9, 9,
                                          9, 255, 255, 0, 0, 0,   255, 255, 255, 0})),
      os2};
  for (const std::string& file : files) {
    SCOPED_TRACE(&file - files.data());
    EXPECT_THAT(image_of(file).rgb, ElementsAreArray({0, 255, 255, 255, 0, 0, 0, 255, 255, 255, 0,
                                                      0, 255, 0, 0, 0, 255, 255}));
    expect_cuts_refused(file, image_refusal);
  }
}

TEST(Bmp, RefusesNonsense) {
  const std::string palette(4, '\0');
  EXPECT_THAT(image_refusal(bmp_file(60000, 60000, 24, 0, "", "abc")),
              HasSubstr("claims 60000 x 60000"));
  EXPECT_THAT(image_refusal(bmp_file(-1, 1, 24, 0, "", "abc")), HasSubstr("below 2^31"));
  EXPECT_THAT(image_refusal(bmp_file(1, 1, 8, 0, palette, "\7")), HasSubstr("not in its palette"));
  EXPECT_THAT(image_refusal(bmp_file(1, 1, 8, 1, palette, bytes_of({99, 0, 0, 1}))),
              HasSubstr("a run leaves"));
  EXPECT_THAT(image_refusal("GIF89a"), HasSubstr("map.gif: this is not a BMP, PNG, JPEG or TIFF"));
}

std::string png_chunk(const std::string& type_and_data) {
  const auto big_endian = [](std::uint64_t value) {
    const std::string bytes = little_endian(value, 4);
    return std::string(bytes.rbegin(), bytes.rend());
  };
  const auto* data = reinterpret_cast<const Bytef*>(type_and_data.data());
  return big_endian(type_and_data.size() - 4) + type_and_data +
         big_endian(crc32_z(0, data, type_and_data.size()));
}

// One row of two pixels. Interlacing puts each pixel in a pass of its own.
std::string png_file(int bits, int color_type, const std::string& rows,
                     const std::string& chunks = "", int interlace = 0, int height_exponent = 0) {
  std::string packed(1000, '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(rows.data()), rows.size());
  return "\x89PNG\r\n\x1A\n" +
         png_chunk("IHDR" + bytes_of({0, 0, 0, 2, height_exponent, 0, 0, 1, bits, color_type, 0, 0,
                                      interlace})) +
         chunks + png_chunk("IDAT" + packed.substr(0, size)) + png_chunk("IEND");
}

TEST(Png, IgnoresAlphaAndGammaAndScalesSixteenBits) {
  const std::string gamma = png_chunk("gAMA" + bytes_of({0, 1, 0x86, 0xA0}));
  const std::string palette =
      png_chunk("PLTE" + bytes_of({170, 170, 170, 85, 85, 85})) + png_chunk("tRNS" + bytes_of({0}));
  for (const std::string& file :
       {png_file(2, PNG_COLOR_TYPE_GRAY, bytes_of({0, 0x60}), gamma),
        png_file(8, PNG_COLOR_TYPE_GRAY, bytes_of({0, 85, 0, 170}), "", PNG_INTERLACE_ADAM7),
        png_file(16, PNG_COLOR_TYPE_GRAY, bytes_of({0, 0x54, 0xF0, 0xAB, 0x00}), gamma),
        png_file(8, PNG_COLOR_TYPE_GA, bytes_of({0, 85, 0, 170, 9})),
        png_file(8, PNG_COLOR_TYPE_RGBA, bytes_of({0, 85, 85, 85, 0, 170, 170, 170, 128})),
        png_file(1, PNG_COLOR_TYPE_PALETTE, bytes_of({0, 0x80}), palette)}) {
    EXPECT_THAT(image_of(file).rgb, ElementsAre(85, 85, 85, 170, 170, 170));
    expect_cuts_refused(file, image_refusal);
  }
}

TEST(Png, RefusesDamageAndAbsurdSizes) {
  std::string file = png_file(8, PNG_COLOR_TYPE_GRAY, bytes_of({0, 1, 2}));
  file[file.find("IDAT") + 7] ^= 4;
  EXPECT_THAT(image_refusal(file), HasSubstr("this PNG is damaged"));
  EXPECT_THAT(image_refusal(png_file(8, PNG_COLOR_TYPE_GRAY, "", "", 0, 0x70)),
              HasSubstr("more than the file holds"));
}

TEST(Png, BecomesARasterOfGreyLevels) {
  const Raster raster =
      raster_of(png_file(8, PNG_COLOR_TYPE_RGB, bytes_of({0, 255, 0, 0, 7, 7, 7})));
  EXPECT_THAT(raster.values, ElementsAre(76, 7));
  EXPECT_EQ(raster.white, 255);
  EXPECT_THAT(raster.remarks.notes, ElementsAre(HasSubstr("grey levels")));
}

TEST(Png, APaletteGivesItsIndicesOnRequest) {
  const std::string file = png_file(8, PNG_COLOR_TYPE_PALETTE, bytes_of({0, 1, 0}),
                                    png_chunk("PLTE" + bytes_of({255, 0, 0, 0, 0, 255})));
  EXPECT_THAT(raster_of(file).values, ElementsAre(29, 76));
  EXPECT_THAT(raster_of(file).remarks.warnings, ElementsAre(HasSubstr("palette")));
  EXPECT_THAT(raster_among({{"a.png", file}}, {.band = "1"}).values, ElementsAre(1, 0));
  EXPECT_THAT(raster_among({{"a.png", file}}, {.label = "1"}).values, ElementsAre(1, 0));
  EXPECT_THAT(raster_among({{"a.png", file}, {"a.pgw", world_file}}).values, ElementsAre(1, 0));
}

TEST(Png, AWorldFileMakesItAMapWhoseAlphaCounts) {
  const std::string file = png_file(8, PNG_COLOR_TYPE_GA, bytes_of({0, 85, 0, 170, 9}));
  const Raster map = raster_among({{"a.png", file}, {"a.PGW", world_file}});
  EXPECT_THAT(map.values, ElementsAre(testing::IsNan(), 170));
  EXPECT_EQ(map.abi().cell_width, 5);
  EXPECT_THAT(raster_of(file).remarks.warnings, ElementsAre(HasSubstr("1 transparent pixel")));
  EXPECT_THAT(raster_among({{"a.png", file}}, {.band = "alpha"}).values, ElementsAre(0, 9));
  EXPECT_THAT(raster_among({{"a.png", file}, {"a.png.aux.xml", "<PAMDataset/>"}}).values,
              ElementsAre(85, 170));
}

TEST(Png, ARasterKeepsSixteenBitsOfGrey) {
  const std::string transparent = png_chunk("tRNS" + bytes_of({0, 1}));
  for (const std::string& file :
       {png_file(16, PNG_COLOR_TYPE_GRAY, bytes_of({0, 0, 1, 0x0B, 0x81}), transparent),
        png_file(16, PNG_COLOR_TYPE_GRAY, bytes_of({0, 0, 1, 0, 0x0B, 0x81}), "",
                 PNG_INTERLACE_ADAM7),
        png_file(16, PNG_COLOR_TYPE_GA, bytes_of({0, 0, 1, 9, 9, 0x0B, 0x81, 0, 0}))}) {
    const Raster raster = raster_of(file);
    EXPECT_THAT(raster.values, ElementsAre(1, 2945));
    EXPECT_EQ(raster.white, 65535);
  }
}

// 32 x 16 pixels: `color` in the top left 16 x 8, and zeros elsewhere.
std::string jpeg_file(J_COLOR_SPACE space, const std::vector<JSAMPLE>& color, int orientation = 1,
                      bool progressive = false) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &memory, &size);
  jpeg.image_width = 32;
  jpeg.image_height = 16;
  jpeg.input_components = static_cast<int>(color.size());
  jpeg.in_color_space = space;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  if (progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  const std::string exif = "Exif" + bytes_of({0, 0,  'M', 'M', 0, 42, 0, 0, 0, 8,           0, 1,
                                              1, 18, 0,   3,   0, 0,  0, 1, 0, orientation, 0, 0});
  jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()),
                    exif.size());
  for (int y = 0; y < 16; ++y) {
    std::vector<JSAMPLE> row(32 * color.size());
    for (std::size_t i = 0; y < 8 && i < row.size() / 2; ++i) row[i] = color[i % color.size()];
    JSAMPROW samples = row.data();
    jpeg_write_scanlines(&jpeg, &samples, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string bytes(memory, memory + size);
  std::free(memory);
  return bytes;
}

TEST(Jpeg, ReadsColoursAndInks) {
  for (const std::string& file :
       {jpeg_file(JCS_RGB, {200, 100, 0}), jpeg_file(JCS_RGB, {200, 100, 0}, 1, true),
        jpeg_file(JCS_CMYK, {255, 128, 0, 200})}) {
    const Image image = image_of(file);
    for (int channel = 0; channel < 3; ++channel)
      EXPECT_NEAR(image.rgb[channel], 200 - 100 * channel, 3);
    expect_cuts_refused(file, image_refusal);
  }
}

TEST(Jpeg, IsTurnedUpright) {
  // Where EXIF puts the first stored pixel: 0 top left, 1 top right, 2 bottom left, 3 bottom right.
  const std::vector<int> corner_of{0, 1, 3, 2, 0, 1, 3, 2};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const Image image = image_of(jpeg_file(JCS_GRAYSCALE, {255}, orientation));
    EXPECT_EQ(image.width, orientation < 5 ? 32U : 16U);
    for (int corner = 0; corner < 4; ++corner) {
      const std::uint64_t pixel =
          corner / 2 * (image.height - 1) * image.width + corner % 2 * (image.width - 1);
      EXPECT_EQ(image.rgb[pixel * 3] > 128, corner == corner_of[orientation - 1]) << orientation;
    }
  }
}

TEST(Jpeg, RefusesMissingDataAndAbsurdSizes) {
  const std::string file = jpeg_file(JCS_RGB, {200, 100, 0});
  EXPECT_THAT(image_refusal(file.substr(0, file.size() - 20) + "\xFF\xD9"),
              HasSubstr("Corrupt JPEG data"));
  const std::size_t sizes = file.find("\xFF\xC0") + 5;
  EXPECT_THAT(image_refusal(std::string(file).replace(sizes, 4, "\xF0\xF0\xF0\xF0")),
              HasSubstr("more than the file holds"));
}

}  // namespace
}  // namespace tessera::host
