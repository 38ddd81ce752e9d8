#include <cmath>

#include "host/base/atomic_file.hpp"
#include "host/formats/text/csv_writer.hpp"
#include "tests/support/file_checks.hpp"

namespace tessera::host {
namespace {

using test::error_message;
using test::file_contents;
using testing::HasSubstr;

TEST(AtomicFile, AppearsOnlyWhenCommitted) {
  const test::TempFolder folder;
  const auto path = folder.write("result.csv", "old");
  const std::string large(200000, 'x');
  AtomicFile(path).write(large);
  EXPECT_EQ(test::count_files(folder), 1);

  AtomicFile file(path);
  file.write("<");
  file.write(large);
  file.write(">");
  EXPECT_EQ(file.temporary_path().extension(), ".csv");
  EXPECT_EQ(file_contents(path), "old");
  file.commit();
  EXPECT_EQ(file_contents(path), "<" + large + ">");
  EXPECT_EQ(test::count_files(folder), 1);
}

TEST(AtomicFile, AFullDiskIsReportedAndDamagesNothing) {
  const test::TempFolder folder;
  const auto path = folder.write("result.csv", "old");
  {
    AtomicFile file(path);
    std::string message;
    {
      const test::FullDisk disk(1000);
      message = error_message([&] { file.write(std::string(100000, 'x')); }, Error::Kind::failure);
    }
    EXPECT_THAT(message, HasSubstr("cannot write " + path.string()));
    EXPECT_THROW(file.commit(), Error);
  }
  EXPECT_EQ(file_contents(path), "old");
  EXPECT_EQ(test::count_files(folder), 1);
}

TEST(AtomicFile, AWrongPlaceIsBadInput) {
  const test::TempFolder folder;
  EXPECT_THAT(error_message([&] { write_file(folder / "no" / "a", ""); }),
              HasSubstr("folder does not exist"));
  EXPECT_THAT(error_message([&] { write_file(folder.path(), ""); }), HasSubstr("has that name"));
}

TEST(CsvText, GuardsWhatASpreadsheetWouldChange) {
  for (const std::string text :
       {"=1+1", "+x", "-x", "@SUM(A1)", "007", "1e5", "1.50", "1-2", "3/4", "12:30", "5%", "(1)",
        "12345678901234567890", "MARCH1", "2-Sep", "TRUE", "'quoted", "-0"}) {
    EXPECT_EQ(csv_text(text), "'" + text);
  }
  EXPECT_EQ(csv_text(" =1"), "\"' =1\"");
  EXPECT_EQ(csv_text("\tx"), "\"'\tx\"");
  EXPECT_EQ(csv_text("450,250"), "\"'450,250\"");
}

TEST(CsvText, LeavesOrdinaryTextAlone) {
  for (const std::string text : {"", "0", "3466", "-5", "4294967297", "Zoë", "n12", "E1", "I2",
                                 "3rd street", "#414b41", "May"}) {
    EXPECT_EQ(csv_text(text), text);
  }
  EXPECT_EQ(csv_text("a;=b"), "\"a;=b\"");
  EXPECT_EQ(csv_text("say \"hi\""), "\"say \"\"hi\"\"\"");
}

TEST(CsvWriter, WritesRows) {
  const test::TempFolder folder;
  CsvWriter csv(folder / "a.csv", true);
  csv.text("id").text("a,b").end_row();
  csv.integer(-7).number(0.25).number(std::nan("")).end_row();
  csv.commit();
  EXPECT_EQ(file_contents(folder / "a.csv"), "\xEF\xBB\xBFid,\"a,b\"\n-7,0.25,nan\n");
}

}  // namespace
}  // namespace tessera::host
