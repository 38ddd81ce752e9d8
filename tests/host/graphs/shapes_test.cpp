// Tables whose first two columns are not simply the ends of the edges.
#include <random>

#include "tests/host/graphs/samples.hpp"

namespace tessera::host {
namespace {

using testing::HasSubstr;

// Each line is a time, and two of 40 people.
std::string contact_list(int first_time, int time_step, const char* more = "") {
  std::mt19937 random(1);
  std::string text;
  for (int line = 0; line < 300; ++line) {
    text += std::to_string(first_time + line / 3 * time_step) + " " +
            std::to_string(random() % 40) + " " + std::to_string(random() % 40) + more + "\n";
  }
  return text;
}

TEST(TableShape, AHeaderSaysWhereTheEndsAre) {
  for (const char* text :
       {"t\ti\tj\n20\t1\t2\n40\t2\t3\n", ",contact_time,day,id1,id2\n0,20,1,1,2\n1,40,1,2,3\n",
        "# timestamp,source,target\n20,1,2\n40,2,3\n", "% time, node_a, node_b\n20 1 2\n40 2 3\n",
        "date;gene1;gene2\n2020-01-01;1;2\n2020-01-02;2;3\n", ",0,1\n0,1,2\n1,2,3\n2,1,2\n",
        "\"from\" \"to\"\n\"5\" 1 2\n\"9\" 2 3\n",
        "\"V1\",\"V2\"\n\"1\",\"1\",\"2\"\n\"2\",\"2\",\"3\"\n",
        "person,friend,id1,id2\n1,2,8,9\n2,3,9,7\n", "source target\n1 2 0.5\n2 3 0.7\n"}) {
    EXPECT_EQ(arcs_of(text, directed), "1>2|2>3|3>") << text;
  }
  EXPECT_EQ(arcs_of("from to\n1 Ann Bob\n2 Bob Cyd\n", directed), "Ann>Bob|Bob>Cyd|Cyd>");
}

TEST(TableShape, TheUserSaysWhereTheEndsAre) {
  EXPECT_EQ(arcs_of("20 1 2 7\n40 2 3 1\n", directed | weighted, {.columns = "2, 3"}),
            "1>2|2>3|3>");
  EXPECT_EQ(arcs_of("20 1 2 7\n40 2 3 1\n", directed | weighted, {.columns = "3,2,4"}),
            "1>|2>1=7|3>2");
  EXPECT_EQ(arcs_of("base,Pilot,wingman\nx,Ann,Bob\n", directed, {.columns = "pilot,wingman"}),
            "Ann>Bob|Bob>");
  EXPECT_EQ(arcs_of("9 9\n1 2\n", directed, {.skip = "1"}), "1>2|2>");
  EXPECT_THAT(graph_refusal("1 2\n", 0, {.columns = "2,3"}), HasSubstr("numbered from 1 to 2"));
  EXPECT_THAT(graph_refusal("from,to\n1,2\n", 0, {.columns = "form,to"}),
              HasSubstr("no column 'form'"));
  EXPECT_THAT(graph_refusal("1 2\n", 0, {.columns = "1,1"}), HasSubstr("all different"));
  EXPECT_THAT(graph_refusal("1 2\n", 0, {.format = "dot"}), HasSubstr("one of edge-list"));
  EXPECT_THAT(graph_refusal("*Vertices 1\n", 0, {.columns = "1,2"}), HasSubstr("no columns"));
}

TEST(TableShape, AContactListGetsAWarningUntilItsColumnsAreNamed) {
  for (const std::string& text :
       {contact_list(28840, 20), contact_list(0, 1), contact_list(28840, 20, " 3B 3B"),
        "when a b\n" + contact_list(0, 20)}) {
    EXPECT_THAT(warnings_of(text), HasSubstr("--columns graph=2,3"));
    EXPECT_EQ(warnings_of(text, 0, {.columns = "2,3"}), "");
    EXPECT_EQ(graph_of(text, 0, {.columns = "2,3"}).node_count(), 40);
    EXPECT_EQ(warnings_of(text, 0, {.format = "edge-list"}), "");
  }
}

TEST(TableShape, OrdinaryFurtherColumnsGetNoWarning) {
  std::mt19937 random(2);
  std::string weights;
  std::string times;
  for (int line = 0; line < 300; ++line) {
    const std::string ends = std::to_string(line / 6) + " " + std::to_string(random() % 60) + " ";
    weights += ends + std::to_string(1 + random() % 9) + "\n";
    times +=
        ends + std::to_string(1 + random() % 5) + " " + std::to_string(1700000000 + line) + "\n";
  }
  for (const std::string& text :
       {weights, times, std::string("0 1 1\n1 2 1\n2 3 2\n3 4 1\n"),
        std::string("1 2 3\n2 3 1.5\n3 1 2\n"), std::string("1 2\n2 3\n3 1\n")})
    EXPECT_EQ(warnings_of(text, weighted), "") << text;
}

TEST(TableShape, OtherShapesAreDoubtedAndReadOnRequest) {
  const std::string square = "a>b,c,d|b>a,c|c>a,b|d>a";
  for (const auto& [text, format, hint] : std::vector<std::array<std::string, 3>>{
           {"a;b;c;d\nb;a;c\nc;a;b\nd;a\n", "adjacency-list", "--format graph=adjacency-list"},
           {"a\tpp\tb\nb\tpp\tc\nc\tpd\ta\na\tpp\td\n", "sif", "SIF"}}) {
    EXPECT_THAT(warnings_of(text), HasSubstr(hint));
    EXPECT_EQ(arcs_of(text, 0, {.format = format}), square);
  }
  EXPECT_EQ(arcs_of("# networkx\na b c d\nb c\nc\nd\n", 0, {.format = "adjacency-list"}), square);
  EXPECT_EQ(arcs_of("a pp b c d\nb pp c\nd\n", 0, {.format = "sif"}), square);
  EXPECT_THAT(graph_refusal("1 2\n2 3\n3 4\n4 1 2 3\n"),
              HasSubstr("--format graph=adjacency-list"));
}

TEST(TableShape, AFirstLineOfCountsGetsAWarning) {
  for (const char* text : {"4 3\n0 1\n1 2\n2 3\n", "% c\n4 4 3\n1 2\n2 3\n3 4\n",
                           "4 3\n0 1 .5\n1 2 1\n2 3 1\n", "0,1\nAnn,Bob\nBob,Cyd\n"})
    EXPECT_THAT(warnings_of(text), HasSubstr("--skip graph=")) << text;
}

TEST(TableShape, AMatrixWithNamesIsPlain) {
  for (const char* text :
       {";a;b;c\na;0;0,5;0\nb;0;0;1\nc;0;0;0\n", "Ties\nid,a,b,c\na,,0.5,\nb,,,1\nc,NA,,\n",
        "\"a\" \"b\" \"c\"\n\"a\" 0 0.5 0\n\"b\" 0 0 1\n\"c\" 0 0 0\n"})
    EXPECT_EQ(arcs_of(text, directed | weighted), "a>b=0.5|b>c|c>") << text;
  EXPECT_EQ(arcs_of(",0,1,2\n0,0,1,0\n1,0,0,1\n2,0,0,0\n", directed), "0>1|1>2|2>");
}

TEST(TableShape, OtherMatricesNeedTheirFormat) {
  const InputFile matrix{.format = "matrix"};
  const char* bits = "0,1,0\n0,0,1\n0,0,0\n";
  EXPECT_THAT(graph_refusal(bits), HasSubstr("--format graph=matrix"));
  EXPECT_THAT(graph_refusal(",a,b,c,note\na,0,1,0,x\nb,0,0,1,y\nc,1,0,0,z\n"),
              HasSubstr("--format graph=matrix"));
  EXPECT_THAT(warnings_of("0 2 3\n2 0 4\n3 4 0\n"), HasSubstr("--format graph=matrix"));
  for (const char* text : {bits, "0,1,\n,,1\nnan,0,0\n"})
    EXPECT_EQ(arcs_of(text, directed, matrix), "1>2|2>3|3>");
  for (const char* text :
       {"a,b,c\n0,1,0\n0,0,1\n0,0,0\n", "a 0 1 0\nb 0 0 1\nc 0 0 0\n",
        ",a,b,c\nc,0,0,0\na,0,1,0\nb,0,0,1\n", ",V1,V2,V3\na,0,1,0\nb,0,0,1\nc,0,0,0\n"})
    EXPECT_EQ(arcs_of(text, directed, matrix), "a>b|b>c|c>") << text;
  EXPECT_THAT(graph_refusal("0,1,0\n0,0,1\n", 0, matrix), HasSubstr("two-mode-matrix"));
  EXPECT_THAT(graph_refusal("0 1\n0\n", 0, matrix), HasSubstr("line 2: this row has 1 value"));
}

TEST(TableShape, TwoModesKeepTheirIdsApart) {
  const std::string apart = "1>right:1,right:2|2>right:1|right:1>1,2|right:2>1";
  EXPECT_EQ(arcs_of("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n"), apart);
  EXPECT_EQ(arcs_of("1 1\n1 2\n2 1\n", 0, {.format = "two-mode"}), apart);
  EXPECT_EQ(arcs_of("1 1\n1 0\n", 0, {.format = "two-mode-matrix"}), apart);
  EXPECT_EQ(arcs_of("% bip unweighted\n1 3\n2 3\n"), "1>3|2>3|3>1,2");
  EXPECT_EQ(arcs_of("person,gym,pub\n7,1,0\n8,1,0\n", 0, {.format = "two-mode-matrix"}),
            "7>gym|8>gym|gym>7,8|pub>");
}

TEST(TableShape, TheFileSaysWhichEdgesGoBothWays) {
  EXPECT_EQ(arcs_of("Source,Target,Type\na,b,Directed\nc,b,Undirected\n", directed | weighted),
            "a>b|b>c|c>b");
  EXPECT_EQ(arcs_of("% sym unweighted\n1 2\n", directed), "1>2|2>1");
}

TEST(TableShape, WeightsComeFromTheColumnThatIsMeant) {
  EXPECT_EQ(arcs_of("# source, target, layer, weight\n1,2,7,3\n", directed | weighted), "1>2=3|2>");
  const char* durations = "source,target,duration,day\n1,2,3,7\n";
  EXPECT_EQ(arcs_of(durations, directed | weighted), "1>2=3|2>");
  EXPECT_THAT(warnings_of(durations, weighted),
              HasSubstr("the column 'duration'; --columns graph=1,2,COLUMN"));
  EXPECT_THAT(warnings_of("time,i,j,duration\n5,1,2,3\n", weighted),
              HasSubstr("every weight is 1"));
}

TEST(TableShape, IdsMayBeginWithAHash) {
  EXPECT_EQ(arcs_of("Source,Target\n#a,#b\n# note\nc,#a\n#b,c\n", directed), "#a>#b|#b>c|c>#a");
  EXPECT_EQ(arcs_of("Source,Target\n#a,#b\n", directed), "#a>#b|#b>");
  const char* left_out = "Source,Target\na,b\n#a,c\n";
  EXPECT_EQ(arcs_of(left_out, directed), "a>b|b>");
  EXPECT_THAT(warnings_of(left_out), HasSubstr("skipped line 3"));
}

}  // namespace
}  // namespace tessera::host
