#include <sys/stat.h>

#include <bit>
#include <cmath>
#include <random>

#include "host/formats/text/file_hash.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"
#include "tests/support/file_checks.hpp"

namespace tessera::host {
namespace {

using test::error_message;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

std::string text_of(std::string_view bytes, std::uint64_t limit = small_text_limit) {
  const test::TempFolder folder;
  return read_text(folder.write("données 1.txt", bytes), limit);
}

TEST(TextFile, ReadsTheSameHoweverItWasSaved) {
  const std::string clean = "café €\n\nend\n";
  for (const std::string& bytes : std::vector<std::string>{
           clean, "café €\n\nend", "café €\r\n\r\nend\r\n", "café €\r\rend\r",
           "\xEF\xBB\xBF" + clean, "caf\xE9 \x80\n\nend\n", clean + "\x1A", test::gzipped(clean),
           test::gzipped("café €\n") + test::gzipped("\nend\n"),
           utf16_bytes(u"\uFEFFcafé €\r\n\r\nend", false),
           utf16_bytes(u"\uFEFFcafé €\n\nend", true), utf16_bytes(u"café €\n\nend", false),
           utf16_bytes(u"café €\n\nend", true)}) {
    EXPECT_EQ(text_of(bytes), clean) << testing::PrintToString(bytes);
  }
}

std::pair<std::string, Remarks> decoded(std::string_view bytes, const std::string& encoding = "") {
  const test::TempFolder folder;
  LineReader reader(
      InputFile{.field = "graph", .file = folder.write("a", bytes), .encoding = encoding});
  std::string text = reader.rest();
  return {text, reader.remarks()};
}

TEST(TextFile, NamesAnyEncodingButUtf8) {
  EXPECT_THAT(decoded("\xEF\xBB\xBFZoë\n").second.notes, IsEmpty());
  EXPECT_THAT(decoded(utf16_bytes(u"\uFEFFИван", true)).second.notes,
              ElementsAre("read it as UTF-16BE"));
  // Detectors take such names for Polish, Turkish or Chinese.
  const auto [text, remarks] = decoded(
      "a,b\nJo\xE3o,I\xF1"
      "aki\nS\xF8ren,\xDE\xF3r\nH\xE9l\xE8ne,O\x92Neil\n");
  EXPECT_EQ(text, "a,b\nJoão,Iñaki\nSøren,Þór\nHélène,O’Neil\n");
  EXPECT_THAT(remarks.notes, ElementsAre(HasSubstr("windows-1252, and line 2 is 'João,Iñaki'")));
  EXPECT_THAT(remarks.warnings, IsEmpty());
}

TEST(TextFile, TheUserNamesOtherCodePages) {
  const std::string ivan = "\xC8\xE2\xE0\xED\n";
  EXPECT_THAT(decoded(ivan).second.warnings,
              ElementsAre(HasSubstr("--encoding graph=windows-1251")));
  EXPECT_EQ(decoded(ivan, "cp1251").first, "Иван\n");
  EXPECT_THAT(decoded(ivan, "cp1251").second.notes, ElementsAre("read it as cp1251"));
  EXPECT_EQ(decoded("\x93\x63\x92\x86", "Shift_JIS").first, "田中\n");
  EXPECT_THAT(error_message([] { return decoded("a", "klingon"); }),
              HasSubstr("no encoding 'klingon'"));
}

TEST(TextFile, OneEncodingHoldsForTheWholeFile) {
  const auto [text, remarks] = decoded("Zoë,Ann\nZoë,Bob,\xA0\n");
  EXPECT_EQ(text, "Zoë,Ann\nZoë,Bob,\uFFFD\n");
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("line 2 has bytes that are not UTF-8")));
  // The first two bytes would be a letter in UTF-8.
  EXPECT_EQ(decoded("\xC9\x92\n\xE9 \xE8\n").first, "É’\né è\n");
  const std::string plain(200000, '\n');
  EXPECT_EQ(decoded(plain + "Zo\xEB\n").first, plain + "Zoë\n");
  EXPECT_THAT(decoded(utf16_bytes(u"\uFEFFab", false) + "c").second.warnings,
              ElementsAre(HasSubstr("not UTF-16")));
}

TEST(TextFile, LineEndsAndCharactersMayStraddleChunks) {
  for (std::size_t padding = 65530; padding < 65538; ++padding) {
    const std::string line(padding, 'x');
    EXPECT_EQ(text_of(line + "\r\né\r\n"), line + "\né\n");
    EXPECT_EQ(text_of(utf16_bytes(std::u16string(padding, u'x') + u"😀\r\n", false)), line + "😀\n");
  }
}

TEST(TextFile, OnlyTheLineReaderTurnsNoBreakSpacesIntoSpaces) {
  const test::TempFolder folder;
  const auto file = folder.write("a", "a\u00A0b\u00A0\n");
  LineReader reader(file);
  std::string_view line;
  ASSERT_TRUE(reader.next(line));
  EXPECT_EQ(line, "a b ");
  EXPECT_EQ(read_text(file), "a\u00A0b\u00A0\n");
}

TEST(TextFile, SaysWhyAFileIsNoText) {
  const std::string packed = test::gzipped("one\ntwo\nthree\n");
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  const auto refusal = [](std::string_view bytes) {
    return error_message([&] { return text_of(bytes); });
  };
  EXPECT_THAT(refusal(packed.substr(0, packed.size() - 3)), HasSubstr("gzip data is cut off"));
  EXPECT_THAT(refusal(damaged), HasSubstr("gzip data is damaged"));
  EXPECT_THAT(refusal(std::string_view("hello\0", 6)),
              HasSubstr("données 1.txt: this is not a text"));
  EXPECT_THAT(refusal("PK\3\4sheet"), HasSubstr("save the sheet as CSV"));
}

TEST(TextFile, TheLimitCountsUnpackedBytes) {
  const std::string large(3 << 20, '\n');
  for (const std::string& bytes : {large, test::gzipped(large)}) {
    EXPECT_THAT(error_message([&] { return text_of(bytes, 1 << 20); }),
                HasSubstr("larger than 1 MiB"));
  }
}

TEST(TextFile, RefusesWhatIsNoFileWithoutWaiting) {
  const test::TempFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(error_message([&] { return read_text(folder / "pipe"); }), HasSubstr("a pipe"));
  EXPECT_THAT(error_message([&] { return read_text(folder.path()); }), HasSubstr("a folder"));
  EXPECT_THAT(error_message([&] { return read_text(folder / "x"); }), HasSubstr("x: no such file"));
}

TEST(Numbers, ParseWholeTextsOnly) {
  EXPECT_EQ(parse_number("+.5"), 0.5);
  EXPECT_EQ(parse_number("−1E-3"), -0.001);
  EXPECT_EQ(parse_number("2,5", DecimalMark::point_or_comma), 2.5);
  EXPECT_TRUE(std::isnan(*parse_number("-NaN")));
  for (const char* text : {"", "+", "+-1", "2,5", "1 ", "0x10", "1e", "1e999"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_count("18446744073709551615"), ~std::uint64_t{0});
  EXPECT_EQ(parse_count("18446744073709551616"), std::nullopt);
}

TEST(Numbers, ReadBackExactly) {
  EXPECT_EQ(format_number(1e6), "1000000");
  EXPECT_EQ(format_number(0.1), "0.1");
  std::mt19937_64 random(1);
  for (int i = 0; i < 10000; ++i) {
    const auto value = std::bit_cast<double>(random());
    if (std::isnan(value)) continue;
    ASSERT_EQ(parse_number(format_number(value)), value);
  }
}

TEST(Excerpt, EndsBetweenCharactersAndHidesControls) {
  EXPECT_EQ(excerpt("a\033b"), "'a b'");
  EXPECT_EQ(excerpt(std::string(59, 'x') + "é"), "'" + std::string(59, 'x') + "...'");
}

TEST(FileHash, MatchesThePublishedVectors) {
  const test::TempFolder folder;
  EXPECT_EQ(file_sha256(folder.write("a", "abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(file_sha256(folder.write("b", std::string(1000000, 'a'))),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

}  // namespace
}  // namespace tessera::host
