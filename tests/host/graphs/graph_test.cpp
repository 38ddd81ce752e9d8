#include <algorithm>
#include <map>
#include <random>

#include "tests/host/graphs/samples.hpp"

namespace tessera::host {
namespace {

TEST(Graph, OrdersIntegersOfAnySizeByValueAndOtherIdsByBytes) {
  EXPECT_EQ(arcs_of("100000000000000000000 4294967297\n99999999999999999999 9\n-10 -9\n010 10\n",
                    directed),
            "-10>-9|-9>|9>|010>10|10>|4294967297>|99999999999999999999>9|100000000000000000000>"
            "4294967297");
  EXPECT_EQ(arcs_of("9 10\né long_name_b\nlong_name_a 9\n", directed),
            "10>|9>10|long_name_a>9|long_name_b>|é>long_name_b");
}

TEST(Graph, CountsWhatItDrops) {
  const char* text = "1 2 1\n2 1 3\n1 2 3\n3 3 1\n";
  const Graph graph = graph_of(text, weighted);
  EXPECT_EQ(graph.edge_count, 1U);
  EXPECT_THAT(graph, has_note("dropped 2 duplicate edges and 1 self-loop"));
  EXPECT_THAT(graph, has_note("1 duplicate had another weight"));
  EXPECT_EQ(arcs_of(text, weighted), "1>2=3|2>1=3|3>");
  EXPECT_EQ(graph_of(text, directed).duplicates_dropped, 1U);
}

TEST(Graph, RepeatsCanAddUp) {
  const InputFile sum{.repeats = "sum"};
  EXPECT_EQ(arcs_of("1 2\n2 1\n1 2\n2 3\n", weighted, sum), "1>2=3|2>1=3,3|3>2");
  EXPECT_EQ(arcs_of("1 2 .5\n2 1 4\n1 2 2\n", weighted | directed, sum), "1>2=2.5|2>1=4");
  EXPECT_EQ(arcs_of("t i j\n20 1 2\n40 1 2\n", weighted, sum), "1>2=2|2>1=2");
  EXPECT_THAT(warnings_of("1 2\n1 2\n", 0, sum), testing::HasSubstr("`weighted` is off"));
  EXPECT_THAT(graph_refusal("1 2\n", 0, {.repeats = "mean"}), testing::HasSubstr("largest or sum"));
}

TEST(Graph, OneNameIsOneNode) {
  EXPECT_EQ(arcs_of("Ada,Ren\u00E9e\nRene\u0301e,Ben\n", directed), "Ada>Renée|Ben>|Renée>Ben");
  EXPECT_EQ(arcs_of("a,\uD55C\n\u1112\u1161\u11AB,b\n", directed), "a>한|b>|한>b");
  EXPECT_EQ(arcs_of("E\u0301mile,Fay\n", directed), "Émile>Fay|Fay>")
      << "in the order of its bytes";
  EXPECT_EQ(arcs_of("99999,1e+05\n100000,7\n", directed), "7>|99999>100000|100000>7");
  EXPECT_THAT(graph_of("Ada,Émile\nÉMILE,Cyd\n"), has_note("such as 'ÉMILE' and 'Émile'"));
  EXPECT_EQ(arcs_of("Zoë,Ann,x\nZoë,Bob,\xFF\n", directed), "Ann>|Bob>|Zoë>Ann,Bob");
  EXPECT_THAT(graph_refusal("Zoë,Ann\nZoë,Cyd\nZo\xEB,Bob\n"),
              testing::HasSubstr("an id is damaged; line 3"));
}

TEST(Graph, RefusesAGzipBomb) {
  const std::string member = test::gzipped("#" + std::string(1 << 20, 'x') + "\n");
  std::string bomb;
  for (int i = 0; i < 400; ++i) bomb += member;
  EXPECT_THAT(graph_refusal(bomb), testing::HasSubstr("larger than 128 MiB"));
}

TEST(Graph, EqualsAPlainReferenceInAnyLineOrder) {
  std::mt19937_64 random(4);
  for (std::uint32_t round = 0; round < 24; ++round) {
    const std::uint32_t flags = round % 4;
    const std::uint64_t spacing = std::vector<std::uint64_t>{1, 997, 1ULL << 40}[round % 3];
    std::map<std::uint64_t, std::map<std::uint64_t, std::uint64_t>> rows;
    std::vector<std::string> lines;
    for (int i = 0; i < 1500; ++i) {
      const std::uint64_t a = random() % 200 * spacing;
      const std::uint64_t b = random() % 200 * spacing;
      const std::uint64_t weight = 2 + random() % 5;
      lines.push_back(std::to_string(a) + " " + std::to_string(b) + " " + std::to_string(weight) +
                      "\n");
      rows.try_emplace(a);
      rows.try_emplace(b);
      if (a == b) continue;
      rows[a][b] = std::max(rows[a][b], weight);
      if ((flags & directed) == 0) rows[b][a] = rows[a][b];
    }
    std::string expected;
    for (const auto& [source, row] : rows) {
      expected += (expected.empty() ? "" : "|") + std::to_string(source) + ">";
      for (const auto& [target, weight] : row) {
        expected += (expected.back() == '>' ? "" : ",") + std::to_string(target);
        if ((flags & weighted) != 0) expected += "=" + std::to_string(weight);
      }
    }
    std::shuffle(lines.begin(), lines.end(), random);
    std::string text;
    for (const std::string& line : lines) text += line;
    ASSERT_EQ(arcs_of(text, flags), expected) << round;
  }
}

}  // namespace
}  // namespace tessera::host
