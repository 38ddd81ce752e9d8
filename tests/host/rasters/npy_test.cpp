#include "tests/host/rasters/samples.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string npy_file(const std::string& dtype, const std::string& shape, const std::string& data,
                     const std::string& fortran = "False", int version = 1) {
  const std::string header =
      "{'descr': " + dtype + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }  \n";
  return "\x93NUMPY" + bytes_of({version, 0}) + little_endian(header.size(), version == 1 ? 2 : 4) +
         header + data;
}

TEST(Npy, ReadsEveryNumericType) {
  struct Case {
    std::string dtype;
    std::uint64_t pattern;
    double value;
  };
  for (const Case& sample : std::vector<Case>{{"b1", 1, 1},
                                              {"u1", 0xFE, 254},
                                              {"i1", 0xFE, -2},
                                              {"u2", 0xFFFE, 65534},
                                              {"i2", 0xFFFE, -2},
                                              {"u4", 0xFFFFFFFE, 4294967294},
                                              {"i4", 0xFFFFFFFE, -2},
                                              {"u8", 1ULL << 63, 0x1p63},
                                              {"i8", ~1ULL, -2},
                                              {"f2", 0xC100, -2.5},
                                              {"f2", 0x0001, 0x1p-24},
                                              {"f4", 0xC0200000, -2.5},
                                              {"f8", 0xC004ULL << 48, -2.5}}) {
    const std::string little = little_endian(sample.pattern, sample.dtype[1] - '0');
    const std::string big(little.rbegin(), little.rend());
    EXPECT_THAT(raster_of(npy_file("'<" + sample.dtype + "'", "(1,)", little)).values,
                ElementsAre(sample.value));
    EXPECT_THAT(raster_of(npy_file("'>" + sample.dtype + "'", "(1,)", big)).values,
                ElementsAre(sample.value));
  }
}

TEST(Npy, ReadsEveryLayout) {
  const std::string rows = "\1\2\3\4\5\6";
  for (const std::string& file :
       {npy_file("'|u1'", "(2, 3)", rows), npy_file("'|u1'", "(2L, 3L)", rows, "False", 2),
        npy_file("'|u1'", "(2, 3)", "\1\4\2\5\3\6", "True", 3),
        npy_file("'|u1'", "(1, 2, 3)", rows),
        test::gzipped(npy_file("'|u1'", "(2, 3, 1)", rows))}) {
    const Raster raster = raster_of(file);
    EXPECT_EQ(raster.width, 3U);
    EXPECT_THAT(raster.values, ElementsAre(1, 2, 3, 4, 5, 6));
    expect_cuts_refused(file, raster_refusal);
  }
  EXPECT_EQ(raster_of(npy_file("'|u1'", "(6,)", rows)).width, 6U);
}

TEST(Npy, ReadsVolumesInEitherOrder) {
  const std::string planes = bytes_of({0,   1,   2,   3,   10,  11,  12,  13,  20,  21,  22,  23,
                                       100, 101, 102, 103, 110, 111, 112, 113, 120, 121, 122, 123});
  const std::string columns = bytes_of({0, 100, 10, 110, 20, 120, 1, 101, 11, 111, 21, 121,
                                        2, 102, 12, 112, 22, 122, 3, 103, 13, 113, 23, 123});
  for (const std::string& file :
       {npy_file("'|u1'", "(2, 3, 4)", planes), npy_file("'|u1'", "(2, 3, 4)", columns, "True"),
        npy_file("'|u1'", "(1, 2, 3, 4)", planes),
        npy_file("'|u1'", "(2, 3, 4, 1)", columns, "True")}) {
    const Raster volume = raster_of(file);
    EXPECT_THAT((std::vector{volume.width, volume.height, volume.depth}), ElementsAre(4, 3, 2));
    EXPECT_EQ(volume.values, std::vector<double>(planes.begin(), planes.end()));
    expect_cuts_refused(file, raster_refusal);
  }
  EXPECT_THAT(raster_refusal(npy_file("'|u1'", "(2000000000, 2000000000, 2000000000)", "x")),
              HasSubstr("at most 2^40"));
}

TEST(Npy, SaysWhatItCannotRead) {
  EXPECT_THAT(raster_refusal(npy_file("'|O'", "(1,)", "x")), HasSubstr("dtype '|O'"));
  EXPECT_THAT(raster_refusal(npy_file("'<c8'", "(1,)", "x")), HasSubstr("dtype '<c8'"));
  EXPECT_THAT(raster_refusal(npy_file("[('a', '<f4')]", "(1,)", "x")), HasSubstr("records"));
  EXPECT_THAT(raster_refusal(npy_file("'|u1'", "(2, 2, 2, 3)", "x")),
              HasSubstr("shape '(2, 2, 2, 3)'"));
  EXPECT_THAT(raster_refusal(npy_file("'|u1'", "(0, 3)", "")), HasSubstr("empty"));
  EXPECT_THAT(raster_refusal(npy_file("'|u1'", "(99999, 99999)", "x")),
              HasSubstr("more than the file holds"));
  EXPECT_THAT(raster_refusal(npy_file("'|u1'", "(4294967296, 4294967296)", "x")),
              HasSubstr("below 2^31"));
}

}  // namespace
}  // namespace tessera::host
