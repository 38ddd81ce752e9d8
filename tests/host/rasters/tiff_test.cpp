#include <fmt/format.h>

#include <numeric>

#include "tests/host/rasters/tiff_samples.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <class Sample>
void expect_every_layout_read() {
  std::vector<Sample> samples(19 * 21);
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = static_cast<Sample>(static_cast<int>(i * 7) - 300);
  for (const TiffSpec& spec :
       {TiffSpec{19, 21},
        TiffSpec{.width = 19, .height = 21, .compression = COMPRESSION_LZW, .mode = "wb"},
        TiffSpec{.width = 19,
        .height = 21,
        .compression = COMPRESSION_ADOBE_DEFLATE,
        .tiled = true,
        .mode = "w8"}}) {
    EXPECT_EQ(raster_of(tiff_file(spec, samples)).values,
              std::vector<double>(samples.begin(), samples.end()));
  }
}

TEST(Tiff, ReadsEverySampleTypeInStripsAndTiles) {
  expect_every_layout_read<std::uint8_t>();
  expect_every_layout_read<std::int8_t>();
  expect_every_layout_read<std::uint16_t>();
  expect_every_layout_read<std::int16_t>();
  expect_every_layout_read<std::uint32_t>();
  expect_every_layout_read<std::int64_t>();
  expect_every_layout_read<float>();
  expect_every_layout_read<double>();
}

TEST(Tiff, ReadsColours) {
  const auto with_alpha = [](TIFF* tiff) {
    set_list<std::uint16_t>(tiff, TIFFTAG_EXTRASAMPLES, {EXTRASAMPLE_UNASSALPHA});
  };
  const auto with_palette = [](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    const std::vector<std::uint16_t> maps{0, 65535, 0, 51 * 257, 65535, 0};
    TIFFSetField(tiff, TIFFTAG_COLORMAP, maps.data(), &maps[2], &maps[4]);
  };
  for (const std::string& file :
       {tiff_file<std::uint8_t>(
            {.bands = 4, .photometric = PHOTOMETRIC_RGB, .more_tags = with_alpha},
            {255, 51, 0, 0, 0, 0, 255, 9}),
        tiff_file<std::uint16_t>({.bands = 3, .photometric = PHOTOMETRIC_RGB, .tiled = true},
                                 {65535, 13000, 0, 0, 100, 65535}),
        tiff_file<std::uint8_t>({.bands = 4, .photometric = PHOTOMETRIC_SEPARATED},
                                {0, 204, 255, 0, 255, 255, 0, 0}),
        tiff_file<std::uint8_t>({.photometric = PHOTOMETRIC_PALETTE, .more_tags = with_palette},
                                {0x80})}) {
    EXPECT_THAT(image_of(file).rgb, ElementsAre(255, 51, 0, 0, 0, 255));
    EXPECT_THAT(raster_of(file).values, ElementsAre(106, 29));
  }
  EXPECT_THAT(
      raster_of(tiff_file<std::uint8_t>({.photometric = PHOTOMETRIC_MINISWHITE}, {0, 55})).values,
      ElementsAre(255, 200));
}

TEST(Tiff, APaletteKeepsItsLevelsAndAPictureIsTurnedUpright) {
  const auto tags = [](TIFF* tiff) {
    std::vector<std::uint16_t> map(256);
    for (std::size_t index = 0; index < map.size(); ++index) map[index] = index * 256;
    TIFFSetField(tiff, TIFFTAG_COLORMAP, map.data(), map.data(), map.data());
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPRIGHT);
  };
  for (const char* mode : {"w", "w8b"}) {
    EXPECT_THAT(raster_of(tiff_file<std::uint8_t>(
                              {.photometric = PHOTOMETRIC_PALETTE, .mode = mode, .more_tags = tags},
                              {7, 255}))
                    .values,
                ElementsAre(255, 7));
  }
}

TEST(Tiff, AnArrayOfBoolKeepsItsTruth) {
  const auto bits_by = [](const char* software) {
    const auto tags = [=](TIFF* tiff) {
      TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 1);
      TIFFSetField(tiff, TIFFTAG_SOFTWARE, software);
    };
    return tiff_file<std::uint8_t>({.photometric = PHOTOMETRIC_MINISWHITE, .more_tags = tags},
                                   {0x80});
  };
  EXPECT_THAT(raster_of(bits_by("tifffile.py")).values, ElementsAre(1, 0));
  const Raster scan = raster_of(bits_by("a scanner"));
  EXPECT_THAT(scan.values, ElementsAre(0, 255));
  EXPECT_THAT(scan.remarks.warnings, ElementsAre(HasSubstr("its 0 is white")));
  EXPECT_THAT(raster_among({{"a.tif", bits_by("a scanner")}}, {.band = "1"}).values,
              ElementsAre(1, 0));
}

// Three bands of two cells, with an item of GDAL's metadata for each.
std::string three_bands(const std::string& role, const std::array<std::string, 3>& items) {
  std::string metadata = "<GDALMetadata>";
  for (const int band : {0, 1, 2})
    metadata +=
        fmt::format(R"(<Item name="X" sample="{}" role="{}">{}</Item>)", band, role, items[band]);
  metadata += "</GDALMetadata>";
  const auto tags = [&](TIFF* tiff) {
    set_list<std::uint16_t>(tiff, TIFFTAG_EXTRASAMPLES, {0, 0});
    TIFFSetField(tiff, TIFFTAG_GDAL_METADATA, metadata.c_str());
  };
  return tiff_file<std::uint8_t>({.bands = 3, .more_tags = tags}, {1, 2, 3, 4, 5, 6});
}

TEST(Tiff, ABandIsChosenByNumberOrName) {
  const NamedFiles file{{"a.tif", three_bands("description", {"ELEV", "slope", "Fuel models"})}};
  EXPECT_THAT(raster_among(file, {.band = "2"}).values, ElementsAre(2, 5));
  EXPECT_THAT(raster_among(file, {.band = "Slope"}).values, ElementsAre(2, 5));
  EXPECT_THAT(raster_among(file, {.field = "fuel"}).values, ElementsAre(3, 6));
  EXPECT_THAT(raster_among(file, {.field = "elevation"}).remarks.warnings, testing::IsEmpty());
  const Raster first = raster_among(file, {.field = "state"});
  EXPECT_THAT(first.values, ElementsAre(1, 4));
  EXPECT_THAT(first.remarks.warnings, ElementsAre(HasSubstr("3 'Fuel models'); --band state=N")));
  EXPECT_THAT(test::error_message([&] { return raster_among(file, {.band = "0"}); }),
              HasSubstr("it has 3 bands"));
}

TEST(Tiff, AnImageTakesTheBandsThatAreCalledColours) {
  const test::TempFolder folder;
  const auto file = folder.write("a.tif", three_bands("colorinterp", {"blue", "green", "red"}));
  EXPECT_THAT(read_image(file).rgb, ElementsAre(3, 2, 1, 6, 5, 4));
  EXPECT_THAT(read_image(InputFile{.file = file, .band = "2,1,red"}).rgb,
              ElementsAre(2, 1, 3, 5, 4, 6));
}

TEST(Tiff, OnlyAPictureHasALevelOfWhite) {
  EXPECT_EQ(raster_of(tiff_file<std::uint16_t>({}, {1, 2})).white, 65535);
  EXPECT_EQ(raster_of(tiff_file<float>({}, {1, 2})).white, 0);
  EXPECT_EQ(raster_of(tiff_file<std::uint16_t>(
                          {.more_tags = [](TIFF* tiff) { place_in(tiff, 32611); }}, {1, 2}))
                .white,
            0);
}

TEST(Tiff, RefusesDamage) {
  std::vector<std::uint8_t> samples(64 * 8);
  std::iota(samples.begin(), samples.end(), 0);
  for (const int compression : {COMPRESSION_ADOBE_DEFLATE, COMPRESSION_LZW, COMPRESSION_JPEG}) {
    std::string file = tiff_file({.width = 64, .height = 8, .compression = compression}, samples);
    EXPECT_THAT(image_refusal(file.substr(0, file.size() / 4)), HasSubstr("is cut off"));
    file.replace(40, 4, "\xFF\xD9\xFF\xFF");
    EXPECT_THAT(image_refusal(file), HasSubstr("damaged")) << compression;
  }
}

}  // namespace
}  // namespace tessera::host
