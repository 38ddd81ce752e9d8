#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "host/formats/rasters/tiff_file.hpp"
#include "tests/host/rasters/samples.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

constexpr int pixel_scale_tag = 33550;
constexpr int tie_point_tag = 33922;
constexpr int transform_tag = 34264;
constexpr int geo_keys_tag = 34735;

struct TiffSpec {
  std::uint32_t width = 2;
  std::uint32_t height = 1;
  int bands = 1;
  int photometric = PHOTOMETRIC_MINISBLACK;
  int compression = COMPRESSION_NONE;
  bool tiled = false;
  const char* mode = "w";
  std::function<void(TIFF*)> more_tags = [](TIFF*) {};
};

template <class Sample>
void write_tiles(TIFF* tiff, const TiffSpec& spec, const std::vector<Sample>& samples) {
  constexpr std::uint32_t side = 16;
  TIFFSetField(tiff, TIFFTAG_TILEWIDTH, side);
  TIFFSetField(tiff, TIFFTAG_TILELENGTH, side);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
  for (int band = 0; band < spec.bands; ++band) {
    for (std::uint32_t top = 0; top < spec.height; top += side) {
      for (std::uint32_t left = 0; left < spec.width; left += side) {
        std::vector<Sample> tile(side * side);
        for (std::uint32_t i = 0; i < tile.size(); ++i) {
          const std::size_t pixel = (top + i / side) * spec.width + left + i % side;
          tile[i] = samples[(pixel * spec.bands + band) % samples.size()];
        }
        TIFFWriteTile(tiff, tile.data(), left, top, 0, static_cast<std::uint16_t>(band));
      }
    }
  }
}

template <class Sample>
std::string tiff_file(const TiffSpec& spec, std::vector<Sample> samples) {
  const test::TempFolder folder;
  {
    const TiffFile file(folder / "a.tif", spec.mode);
    TIFF* tiff = file.get();
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, spec.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, spec.height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, spec.bands);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(Sample)));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 std::is_floating_point_v<Sample> ? SAMPLEFORMAT_IEEEFP
                 : std::is_signed_v<Sample>       ? SAMPLEFORMAT_INT
                                                  : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, spec.photometric);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, spec.compression);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    spec.more_tags(tiff);
    if (spec.tiled) {
      write_tiles(tiff, spec, samples);
    } else {
      TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 8);
      for (std::uint32_t y = 0; y < spec.height; ++y) {
        TIFFWriteScanline(tiff, &samples[y * spec.width * spec.bands], y, 0);
      }
    }
  }
  return test::file_contents(folder / "a.tif");
}

template <class Value>
void set_list(TIFF* tiff, int tag, const std::vector<Value>& values) {
  TIFFSetField(tiff, tag, static_cast<int>(values.size()), values.data());
}

void place_in(TIFF* tiff, std::uint16_t epsg_code, std::uint16_t raster_type = 1) {
  set_list<double>(tiff, pixel_scale_tag, {30, 20, 0});
  set_list<double>(tiff, tie_point_tag, {1, 1, 0, 530, 8399980, 0});
  set_list<std::uint16_t>(
      tiff, geo_keys_tag,
      {1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, raster_type, 3072, 0, 1, epsg_code});
}

Raster tagged_raster(const std::function<void(TIFF*)>& tags) {
  return raster_of(tiff_file<float>({.width = 1, .height = 2, .more_tags = tags}, {0.1F, 2}));
}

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
    EXPECT_THAT(image_refusal(file.substr(0, file.size() / 4)), HasSubstr("this TIFF is cut off"));
    file.replace(40, 4, "\xFF\xD9\xFF\xFF");
    EXPECT_THAT(image_refusal(file), HasSubstr("damaged")) << compression;
  }
}

TEST(GeoTiff, HonoursNoDataAndScale) {
  const Raster raster = tagged_raster([](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, "0.1");
    TIFFSetField(tiff, TIFFTAG_GDAL_METADATA,
                 R"(<Item name="SCALE" sample="0" role="scale">4</Item>)");
  });
  EXPECT_THAT(raster.values, ElementsAre(IsNan(), 8));
}

TEST(GeoTiff, ThePaletteOfAMapOnlyDecoratesItsCodes) {
  const auto tags = [](TIFF* tiff) {
    const std::vector<std::uint16_t> map(256, 40000);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, map.data(), map.data(), map.data());
    place_in(tiff, 32611);
  };
  EXPECT_THAT(raster_of(tiff_file<std::uint8_t>(
                            {.photometric = PHOTOMETRIC_PALETTE, .more_tags = tags}, {31, 101}))
                  .values,
              ElementsAre(31, 101));
}

TEST(GeoTiff, FindsTheCornerAndTheCellSize) {
  const Georeference area = *tagged_raster([](TIFF* tiff) { place_in(tiff, 32611); }).georeference;
  EXPECT_EQ(std::tuple(area.left, area.top, area.cell_width_metres, area.cell_height_metres),
            std::tuple(500, 8400000, 30, 20));
  const Georeference point =
      *tagged_raster([](TIFF* tiff) { place_in(tiff, 32611, 2); }).georeference;
  EXPECT_EQ(std::tuple(point.left, point.top), std::tuple(485, 8400010));
  EXPECT_NEAR(tagged_raster([](TIFF* tiff) { place_in(tiff, 2227); }).abi().cell_width,
              30 * 1200.0 / 3937, 1e-9);
  // Web Mercator doubles distances at 60 degrees north.
  EXPECT_NEAR(tagged_raster([](TIFF* tiff) { place_in(tiff, 3857); }).abi().cell_width, 15, 0.001);
}

TEST(GeoTiff, SaysWhenItCannotLookUpACode) {
  EXPECT_THAT(tagged_raster([](TIFF* tiff) { place_in(tiff, 19999); }).notes,
              testing::Contains(HasSubstr("EPSG:19999 is not in PROJ's database")));

  const test::TempFolder folder;
  write_geotiff(folder / "feet.tif", tagged_raster([](TIFF* tiff) { place_in(tiff, 2227); }));
  Command command =
      test::tessera_command({"run", "wildfire", "--input", "elevation=feet.tif"}, folder.path());
  for (const std::string variable : {"PROJ_DATA=", "PROJ_LIB="})
    command.environment.push_back(variable + folder.path().string());
  const ProcessResult result = run_process(command, Seconds(120));
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("EPSG:2227"), HasSubstr("proj.db was not found")));
}

TEST(GeoTiff, PutsNorthUpOrRefuses) {
  const auto transformed = [](double shear) {
    return tagged_raster([=](TIFF* tiff) {
      set_list<double>(tiff, transform_tag,
                       {30, shear, 0, 500, shear, 20, 0, 900, 0, 0, 0, 0, 0, 0, 0, 1});
    });
  };
  const Raster raster = transformed(0);
  EXPECT_THAT(raster.values, ElementsAre(2, 0.1F));
  EXPECT_EQ(raster.georeference->top, 940);
  EXPECT_THAT(test::error_message([&] { return transformed(3); }), HasSubstr("rotated"));
}

TEST(GeoTiff, AResultLiesWhereItsInputDoes) {
  const test::TempFolder folder;
  Raster raster = tagged_raster([](TIFF* tiff) { place_in(tiff, 32611, 2); });
  for (const double value : {0.25, 16777217.0}) {
    raster.values = {std::nan(""), value};
    write_geotiff(folder / "a.tif", raster);
    const Raster result = read_raster(folder / "a.tif");
    EXPECT_THAT(result.values, ElementsAre(IsNan(), value));
    EXPECT_EQ(result.georeference->left, 485);
    EXPECT_EQ(result.georeference->top, 8400010);
    EXPECT_THAT(result.georeference->wkt, HasSubstr("UTM zone 11N"));
    EXPECT_EQ(TiffFile(folder / "a.tif", "r").text_tag(TIFFTAG_GDAL_NODATA), "-9999");
  }
}

TEST(GeoTiff, AFullDiskLeavesTheOldOne) {
  const test::TempFolder folder;
  const auto path = folder.write("a.tif", "old");
  const auto write = [&] {
    const test::FullDisk disk(60);
    write_geotiff(path, {2, 1, {1, 2}});
  };
  EXPECT_THAT(test::error_message(write, Error::Kind::failure), HasSubstr("cannot write"));
  EXPECT_EQ(test::file_contents(path), "old");
}

}  // namespace
}  // namespace tessera::host
