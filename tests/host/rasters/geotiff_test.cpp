#include <cmath>

#include "host/formats/rasters/sidecars.hpp"
#include "tests/host/rasters/tiff_samples.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

Raster tagged_raster(const std::function<void(TIFF*)>& tags) {
  return raster_of(tiff_file<float>({.width = 1, .height = 2, .more_tags = tags}, {0.1F, 2}));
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
