#include "host/formats/text/table.hpp"

#include <cmath>

#include "tests/support/file_checks.hpp"

namespace tessera::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

Table table_of(std::string_view text) {
  const test::TempFolder folder;
  return read_table(folder.write("fuel.csv", text));
}

TEST(Table, ReadsTheSameInEverySpelling) {
  for (const char* text :
       {"code,name,density\n1,Black spruce,0.5\n31,Grass,-0.25\n",
        " Code , NAME ,density\r\n1, \"Black spruce\" ,\"0,5\"\r\n,,\r\n31,Grass,-.25,\r\n",
        "code;name;density\n1;Black spruce;0,5\n31;Grass;-0,250\n",
        "sep=;\ncode;name;density\n1;Black spruce;0,5\n31;Grass;-0,25\n",
        "code\tname\tdensity\n1\tBlack spruce\t0.5\n31\tGrass\t-0.25",
        "code  name  density\n1  \"Black spruce\"  0.5\n31  Grass  -0.25\n",
        "Fuels, v2\nby,,\n\ncode,name,density\n1,Black spruce,.5\n# x\n31,Grass,-.25\nEnd\n",
        "# code,name,density\n1,Black spruce,0.5\n31,Grass,-0.25\n",
        "code,name,density\n1,Black spruce,0.5\ncode,name,density\n31,Grass,-0.25\n"}) {
    SCOPED_TRACE(text);
    const Table table = table_of(text);
    EXPECT_THAT(table.columns, ElementsAre("code", "name", "density"));
    ASSERT_THAT(table.numbers, ElementsAre(1, IsNan(), 0.5, 31, IsNan(), -0.25));
    EXPECT_EQ(table.cells[1], "Black spruce");
  }
}

TEST(Table, KeepsQuotedTextAndLineNumbers) {
  const Table table = table_of("Title\ncode,name\n1,\"a, \"\"b\"\"\nc\"\n\n2\n");
  const TableView view(table);
  ASSERT_EQ(view.abi().row_count, 2U);
  EXPECT_STREQ(view.abi().columns[1], "name");
  EXPECT_STREQ(view.abi().cells[1], "a, \"b\"\nc");
  EXPECT_STREQ(view.abi().cells[3], "");
  EXPECT_THAT(table.lines, ElementsAre(3, 6));
  EXPECT_THAT(table.remarks.notes, ElementsAre("skipped line 1 as a title: 'Title'"));
}

TEST(Table, DoesNotGuessAtThousands) {
  EXPECT_THAT(table_of("a,b\n1,\"1,234\"\n").numbers, ElementsAre(1, IsNan()));
  EXPECT_THAT(table_of("a;b\n1;1,234\n").numbers, ElementsAre(1, 1.234));
  EXPECT_THAT(table_of("a;b\n0.5;12.345\n").numbers, ElementsAre(0.5, 12.345));
  EXPECT_THAT(table_of("a;b\n0,5;0.345\n").numbers, ElementsAre(0.5, 0.345));
  EXPECT_THAT(test::error_message([] { return table_of("a;b\n1;0,5\n2;12.345\n"); }),
              HasSubstr("line 3: '12.345' is unclear in a file that also has '0,5'"));
}

TEST(Table, NamesTheBrokenLine) {
  for (const auto& [content, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "fuel.csv: the table is empty"},
           {"1,2\n3,4\n", "line 1: the table needs a header"},
           {"a,b\n1,2\n3,0,5\n", "line 3: 3 cells, but the header names 2"},
           {"a,b\n1,0,2\n3,0,5\n", "line 2: 3 cells, but the header names 2"},
           {"a,b\n1,\"x\n2,y\n", "line 2: a quote opens here"},
           {"a,A\n1,2\n", "line 1: two columns are named 'a'"}}) {
    const std::string& text = content;
    EXPECT_THAT(test::error_message([&] { return table_of(text); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace tessera::host
