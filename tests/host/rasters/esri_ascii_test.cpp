#include "tests/host/rasters/samples.hpp"

namespace tessera::host {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

const std::string ascii_header = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\n";
const std::string wgs84_wkt =
    R"(GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],)"
    R"(PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]])";

std::string utm_wkt(int zone, const std::string& unit = R"("Meter",1.0)") {
  return R"(PROJCS["WGS_1984_UTM_Zone_)" + std::to_string(zone) + R"(N",)" + wgs84_wkt +
         R"(,PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],)"
         R"(PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",)" +
         std::to_string(6 * zone - 183) +
         R"(],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT[)" + unit +
         "]]";
}

Raster raster_with_prj(const std::string& prj,
                       const std::string& grid = ascii_header + "1 2.5 nan 4 5 6") {
  const test::TempFolder folder;
  folder.write("grid.prj", prj);
  return read_raster(folder.write("grid.asc", grid));
}

TEST(EsriAscii, ReadsTheSameInEverySpelling) {
  const std::string centred_header =
      "\uFEFFNROWS  2\r\nNCOLS\t3\r\nXLLCENTER 105\r\nYllCentre 205.0\r\ndx 10\r\nDY 10\r\n";
  for (const std::string& text : std::vector<std::string>{
           ascii_header + "NODATA_value -1\n1 2.5 -1\n4 5 6\n", ascii_header + "1 2.5 -9999\n4 5 6",
           ascii_header + "nodata_value nan\n 1 2,5 NaN 4\n\n5\t6 \n",
           ascii_header + "NODATA_value -3.4028234663852886e+38\n1 2.5 -3.402823e+38\n4 5 +6e0\n",
           centred_header + "1 2.5 -1.#QNAN\r\n4 5 6\r\n",
           test::gzipped("# made by us\n" + ascii_header + "1 2.5 nan\r4 5 6\r")}) {
    SCOPED_TRACE(text);
    const Raster raster = raster_of(text);
    EXPECT_THAT(raster.values, ElementsAre(1, 2.5, IsNan(), 4, 5, 6));
    EXPECT_EQ(raster.width, 3U);
    EXPECT_EQ(raster.georeference->left, 100);
    EXPECT_EQ(raster.georeference->top, 220);
    EXPECT_EQ(raster.abi().cell_height, 10);
  }
}

TEST(EsriAscii, NamesTheLineAndTheCause) {
  EXPECT_THAT(raster_refusal(ascii_header + "1 2 3\n4 x 6\n"),
              HasSubstr("line 7: 'x' is not a number"));
  EXPECT_THAT(raster_refusal(ascii_header + "1 2\n4 5 6\n"), HasSubstr("(line 6 has 2 values)"));
  EXPECT_THAT(raster_refusal(ascii_header + "1 2 3\n4 5 6\n7\n"),
              HasSubstr("line 8: too many values"));
  EXPECT_THAT(raster_refusal("ncols 3\nnrow 2\n"),
              AllOf(HasSubstr("line 2"), HasSubstr("'nrows'")));
  EXPECT_THAT(raster_refusal("ncols 3\nnrows 1\n1 2 3\n"), HasSubstr("no cellsize"));
  EXPECT_THAT(raster_refusal("ncols 2.5\nnrows 1\n"), HasSubstr("whole number"));
  EXPECT_THAT(raster_refusal("ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 0\n1"),
              HasSubstr("positive"));
  EXPECT_THAT(raster_refusal("ncols 999999\nnrows 999999\nxllcorner 0\nyllcorner 0\ncellsize 1\n1"),
              HasSubstr("more than the file holds"));
  EXPECT_THAT(raster_refusal("1,2\n3,4\n"), HasSubstr("not a .npy file, an image"));
  EXPECT_THAT(test::error_message([] { return raster_with_prj("junk"); }), HasSubstr("grid.prj"));
}

TEST(EsriAscii, CellSizesBecomeMetres) {
  EXPECT_DOUBLE_EQ(raster_with_prj(utm_wkt(11, R"("Foot",0.3048)")).abi().cell_width, 3.048);
  EXPECT_NEAR(raster_with_prj("Projection STATEPLANE\nUnits FEET\n").abi().cell_width, 3.048, 1e-4);
  // At 60 degrees, a degree of longitude is 55,800 m and one of latitude 111,412 m.
  const std::string degrees =
      "ncols 1\nnrows 2\nxllcorner 10\nyllcorner 59.999\ncellsize 0.001\n1 2";
  for (const Raster& raster : {raster_with_prj(wgs84_wkt, degrees), raster_of(degrees)}) {
    EXPECT_NEAR(raster.abi().cell_width, 55.800, 0.001);
    EXPECT_NEAR(raster.abi().cell_height, 111.412, 0.001);
    EXPECT_THAT(raster.remarks.notes, ElementsAre(HasSubstr("55.8 x 111.4 m")));
  }
  EXPECT_THAT(test::error_message([] { return raster_with_prj(wgs84_wkt); }),
              HasSubstr("no latitude"));
}

TEST(EsriAscii, APrjGivesTheUnitOfHeights) {
  const std::string heights =
      R"(,VERTCS["NAVD_1988",VDATUM["North_American_Vertical_Datum_1988"],)"
      R"(PARAMETER["Vertical_Shift",0.0],PARAMETER["Direction",1.0],UNIT["Foot",0.3048]])";
  EXPECT_DOUBLE_EQ(raster_with_prj(utm_wkt(11) + heights).metres_per_unit, 0.3048);
  EXPECT_DOUBLE_EQ(
      raster_with_prj("Projection UTM\nZone 11\nZunits FEET\nUnits METERS\n").metres_per_unit,
      0.3048);
}

TEST(EsriAscii, WritesWhatGisToolsRead) {
  const test::TempFolder folder;
  Raster raster = raster_with_prj(utm_wkt(11));
  write_esri_ascii(folder / "a.asc", raster);
  EXPECT_EQ(test::file_contents(folder / "a.asc"),
            "ncols        3\nnrows        2\nxllcorner    100\nyllcorner    200\ncellsize     10\n"
            "NODATA_value -9999\n1 2.5 -9999\n4 5 6\n");
  EXPECT_THAT(test::file_contents(folder / "a.prj"), HasSubstr("UTM_Zone_11N"));
  raster.georeference.reset();
  write_esri_ascii(folder / "a.asc", raster);
  EXPECT_EQ(test::count_files(folder), 1);
}

TEST(EsriAscii, ItsCoordinateSystemReachesAGeoTiff) {
  const test::TempFolder folder;
  write_geotiff(folder / "a.tif", raster_with_prj(utm_wkt(11)));
  EXPECT_THAT(read_raster(folder / "a.tif").georeference->wkt, HasSubstr(R"(ID["EPSG",32611])"));
  write_geotiff(folder / "a.tif", raster_with_prj(utm_wkt(11, R"("Foot",0.3048)")));
  EXPECT_DOUBLE_EQ(read_raster(folder / "a.tif").abi().cell_width, 3.048);
}

TEST(SameGrid, GivesBothGridsWhenTheyDiffer) {
  const Raster fuel = raster_with_prj(utm_wkt(11));
  const auto verdict = [&](const Raster& other) {
    return test::error_message([&] { require_same_grid(fuel, "fuel", other, "elevation"); });
  };
  Raster other = fuel;
  other.georeference->left += 0.01;
  other.georeference->wkt.clear();
  EXPECT_EQ(verdict(other), "(no error)");
  other.georeference->left = 105;
  EXPECT_THAT(verdict(other),
              AllOf(HasSubstr("position"), HasSubstr("(100, 200)"), HasSubstr("(105, 200)")));
  other = fuel;
  other.georeference->cell_width = 11;
  EXPECT_THAT(verdict(other), HasSubstr("of 11 x 10"));
  EXPECT_THAT(verdict(Raster{2, 3}),
              AllOf(HasSubstr("fuel has 3 x 2"), HasSubstr("elevation has 2 x 3")));
  EXPECT_EQ(verdict(Raster{3, 2}), "(no error)");
  EXPECT_THAT(verdict(raster_with_prj(utm_wkt(12))), AllOf(HasSubstr("11N"), HasSubstr("12N")));
}

}  // namespace
}  // namespace tessera::host
