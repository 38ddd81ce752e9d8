#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "host/formats/rasters/sidecars.hpp"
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

// libtiff writes only the tags that it has been told of.
void add_map_tags(TIFF* tiff) {
  const auto field = [](std::uint32_t tag, TIFFDataType type) {
    const unsigned char has_count = type == TIFF_ASCII ? 0 : 1;
    return TIFFFieldInfo{tag, TIFF_VARIABLE, TIFF_VARIABLE,        type, FIELD_CUSTOM,
                         1,   has_count,     const_cast<char*>("")};
  };
  const std::array fields{
      field(pixel_scale_tag, TIFF_DOUBLE),      field(tie_point_tag, TIFF_DOUBLE),
      field(transform_tag, TIFF_DOUBLE),        field(geo_keys_tag, TIFF_SHORT),
      field(TIFFTAG_GDAL_METADATA, TIFF_ASCII), field(TIFFTAG_GDAL_NODATA, TIFF_ASCII)};
  TIFFMergeFieldInfo(tiff, fields.data(), fields.size());
}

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
    const std::unique_ptr<TIFF, void (*)(TIFF*)> file(
        TIFFOpen((folder / "a.tif").c_str(), spec.mode), TIFFClose);
    TIFF* tiff = file.get();
    add_map_tags(tiff);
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

void place_in(TIFF* tiff, std::uint16_t epsg_code, std::uint16_t raster_type = 1, double x = 500,
              double y = 8400000) {
  set_list<double>(tiff, pixel_scale_tag, {30, 20, 0});
  set_list<double>(tiff, tie_point_tag, {1, 1, 0, x + 30, y - 20, 0});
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

TEST(GeoTiff, HonoursNoDataAndScale) {
  const Raster raster = tagged_raster([](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, "0.1");
    TIFFSetField(
        tiff, TIFFTAG_GDAL_METADATA,
        R"(<GDALMetadata><Item name="SCALE" sample="0" role="scale">4</Item></GDALMetadata>)");
  });
  EXPECT_THAT(raster.values, ElementsAre(IsNan(), 8));
}

TEST(GeoTiff, TheLowestFloatIsNoDataHoweverItIsRounded) {
  for (const char* text : {"-3.402823e+38", "-3.40282e+38", "-3.4028234663852886e+38"}) {
    const auto tags = [=](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, text); };
    EXPECT_THAT(
        raster_of(tiff_file<float>({.width = 3, .more_tags = tags},
                                   {-3.402823e+38F, std::numeric_limits<float>::lowest(), 1}))
            .values,
        ElementsAre(IsNan(), IsNan(), 1));
  }
}

TEST(GeoTiff, MasksAndAlphaAreNoData) {
  const auto with_alpha = [](TIFF* tiff) {
    place_in(tiff, 32611);
    set_list<std::uint16_t>(tiff, TIFFTAG_EXTRASAMPLES, {EXTRASAMPLE_UNASSALPHA});
  };
  EXPECT_THAT(
      raster_of(tiff_file<float>({.bands = 2, .more_tags = with_alpha}, {5, 0, 6, 255})).values,
      ElementsAre(IsNan(), 6));
  EXPECT_THAT(raster_of(tiff_file<std::uint8_t>(
                            {.bands = 4, .photometric = PHOTOMETRIC_RGB, .more_tags = with_alpha},
                            {5, 5, 5, 0, 6, 6, 6, 1}))
                  .values,
              ElementsAre(IsNan(), 6));

  const std::string heights = tiff_file<float>({}, {5, 6});
  const auto as_sidecar = [](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_GDAL_METADATA,
                 R"(<GDALMetadata><Item name="INTERNAL_MASK_FLAGS_1">2</Item></GDALMetadata>)");
  };
  EXPECT_THAT(
      raster_among({{"a.tif", heights},
                    {"a.tif.msk", tiff_file<std::uint8_t>({.more_tags = as_sidecar}, {0, 255})}})
          .values,
      ElementsAre(IsNan(), 6));

  const test::TempFolder folder;
  const auto file = folder.write("a.tif", heights);
  TIFF* const tiff = TIFFOpen(file.c_str(), "a");
  for (const auto& [tag, value] : {std::pair{TIFFTAG_SUBFILETYPE, FILETYPE_MASK},
                                   {TIFFTAG_IMAGEWIDTH, 2},
                                   {TIFFTAG_IMAGELENGTH, 1},
                                   {TIFFTAG_BITSPERSAMPLE, 1},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MASK}})
    TIFFSetField(tiff, tag, value);
  std::uint8_t bits = 0x40;
  TIFFWriteScanline(tiff, &bits, 0, 0);
  TIFFClose(tiff);
  EXPECT_THAT(read_raster(file).values, ElementsAre(IsNan(), 6));
}

TEST(GeoTiff, FilesBesideItSayMore) {
  const std::string heights = tiff_file<std::int16_t>({}, {0, 7});
  const std::string more = R"(<PAMDataset><PAMRasterBand band="1"><NoDataValue>0</NoDataValue>
<UnitType>ft</UnitType></PAMRasterBand></PAMDataset>)";
  const Raster raster = raster_among({{"a.tif", heights},
                                      {"a.tif.aux.xml", more},
                                      {"a.tfw", world_file},
                                      {"a.prj", R"(LOCAL_CS["site",UNIT["yard",0.9144]])"}});
  EXPECT_THAT(raster.values, ElementsAre(IsNan(), 7));
  EXPECT_EQ(raster.metres_per_unit, 0.3048);
  EXPECT_EQ(std::pair(raster.georeference->left, raster.georeference->top),
            std::pair(100.0, 200.0));
  EXPECT_DOUBLE_EQ(raster.abi().cell_width, 5 * 0.9144);
  EXPECT_THAT(raster_among({{"a.tif", heights}}, {.nodata = "7"}).values, ElementsAre(0, IsNan()));
  for (const char* name : {"a.tif.aux.xml", "a.tfw", "a.tif.msk"}) {
    EXPECT_THAT(test::error_message([&] {
                  return raster_among({{"a.tif", heights}, {name, "<VRTDataset"}});
                }),
                HasSubstr(std::string(name) + ": "));
  }
}

TEST(GeoTiff, ACompoundSystemGivesTheUnitOfHeightsButNotToResults) {
  const auto with_key = [](std::uint16_t key, std::uint16_t value) {
    return tagged_raster([=](TIFF* tiff) {
      place_in(tiff, 26911);
      set_list<std::uint16_t>(tiff, geo_keys_tag,
                              {1, 1, 0, 3, 1024, 0, 1, 1, 3072, 0, 1, 26911, key, 0, 1, value});
    });
  };
  constexpr std::uint16_t vertical_system = 4096;
  constexpr std::uint16_t vertical_unit = 4099;
  EXPECT_NEAR(with_key(vertical_system, 6360).metres_per_unit, 1200.0 / 3937, 1e-12);
  EXPECT_EQ(with_key(vertical_unit, 9002).metres_per_unit, 0.3048);
  const test::TempFolder folder;
  write_geotiff(folder / "a.tif", with_key(vertical_system, 6360));
  EXPECT_EQ(read_raster(folder / "a.tif").unit, "");
  EXPECT_THAT(read_raster(folder / "a.tif").georeference->wkt, HasSubstr(R"(ID["EPSG",26911])"));
}

TEST(GeoTiff, KeysThatNameNoSystemGiveAtMostAUnit) {
  const auto width_with = [](const std::vector<std::uint16_t>& keys) {
    return tagged_raster([&](TIFF* tiff) {
             set_list<double>(tiff, pixel_scale_tag, {0.001, 0.001, 0});
             set_list<double>(tiff, tie_point_tag, {0, 0, 0, 10, 60.001, 0});
             set_list(tiff, geo_keys_tag, keys);
           })
        .abi()
        .cell_width;
  };
  EXPECT_NEAR(width_with({1, 1, 0, 1, 1025, 0, 1, 1}), 55.8, 0.001) << "it looks like degrees";
  EXPECT_DOUBLE_EQ(width_with({1, 1, 0, 3, 1024, 0, 1, 1, 3072, 0, 1, 32767, 3076, 0, 1, 9002}),
                   0.0003048);
}

TEST(GeoTiff, ACellHasItsSizeOnTheGround) {
  const auto size_in = [](std::uint16_t code, double x, double y) {
    const tessera_raster cells =
        tagged_raster([=](TIFF* tiff) { place_in(tiff, code, 1, x, y); }).abi();
    return std::vector{cells.cell_width, cells.cell_height};
  };
  const auto near = [](double width, double height) {
    return ElementsAre(testing::DoubleNear(width, 0.002), testing::DoubleNear(height, 0.002));
  };
  // World Mercator's scale at 55 degrees is sqrt(1 - e^2 sin^2) / cos = 1.73953.
  EXPECT_THAT(size_in(3395, 0, 7326857.7), near(30 / 1.73953, 20 / 1.73953));
  // At the pole, that of the sea ice grid is 0.969858.
  EXPECT_THAT(size_in(3413, -15, 20), near(30 / 0.969858, 20 / 0.969858));
  // An equal-area cylinder that is true at 30 degrees is 1 / 0.866751 too narrow at the equator.
  EXPECT_THAT(size_in(6933, 0, 20), near(30 / 0.866751, 20 * 0.866751));
  EXPECT_THAT(size_in(5070, -2e6, 2e6), ElementsAre(30, 20)) << "a country's grid keeps its size";
}

TEST(Maps, OnlyTheAllowedFormatsAreRead) {
  const Raster raw = raster_among(
      {{"a.bil", bytes_of({1, 2})},
       {"a.hdr", "NROWS 1\nNCOLS 2\nNBITS 8\nULXMAP 5\nULYMAP 5\nXDIM 10\nYDIM 10\nNODATA 2\n"}});
  EXPECT_THAT(raw.values, ElementsAre(1, IsNan()));
  EXPECT_EQ(raw.abi().cell_width, 10);
  const std::string virtual_map =
      R"(<VRTDataset rasterXSize="1" rasterYSize="1"><VRTRasterBand band="1"/></VRTDataset>)";
  for (const char* name : {"a.vrt", "a.tif", "a.lcp"})
    EXPECT_THAT(test::error_message([&] {
                  return raster_among({{name, virtual_map}});
                }),
                HasSubstr(std::string(name) + ": this"));
}

TEST(Maps, SidecarsAreKnownByTheirNames) {
  const test::TempFolder folder;
  const auto file = folder.write("a.b.tif", "II*" + bytes_of({0}));
  std::vector<std::filesystem::path> expected;
  for (const char* name : {"a.b.TFW", "a.b.prj", "a.b.tif.aux.xml", "a.b.tif.msk"}) {
    expected.push_back(folder.write(name, ""));
    EXPECT_TRUE(is_sidecar_of(expected.back(), file)) << name;
  }
  for (const char* name : {"a.b.tif.ovr", "c.tfw"})
    EXPECT_FALSE(is_sidecar_of(folder.write(name, ""), file));
  EXPECT_EQ(sidecars_of(file), expected);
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
  EXPECT_NEAR(tagged_raster([](TIFF* tiff) { place_in(tiff, 2227, 1, 6e6, 2e6); }).abi().cell_width,
              30 * 1200.0 / 3937, 1e-9);
  // Web Mercator doubles distances at 60 degrees north.
  EXPECT_NEAR(tagged_raster([](TIFF* tiff) { place_in(tiff, 3857); }).abi().cell_width, 15, 0.001);
}

TEST(GeoTiff, SaysWhenItCannotLookUpACode) {
  EXPECT_THAT(tagged_raster([](TIFF* tiff) { place_in(tiff, 19999); }).remarks.warnings,
              testing::Contains(HasSubstr("is not in PROJ's database")));

  const test::TempFolder folder;
  write_geotiff(folder / "feet.tif", tagged_raster([](TIFF* tiff) { place_in(tiff, 2227); }));
  Command command =
      test::tessera_command({"run", "wildfire", "--input", "elevation=feet.tif"}, folder.path());
  for (const std::string variable : {"PROJ_DATA=", "PROJ_LIB="})
    command.environment.push_back(variable + folder.path().string());
  const ProcessResult result = run_process(command, Seconds(120));
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.errors, HasSubstr("proj.db was not found"));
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
    EXPECT_THAT(test::file_contents(folder / "a.tif"), HasSubstr("-9999"));
    EXPECT_EQ(test::count_files(folder), 1);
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
