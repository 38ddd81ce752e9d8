#include "tests/host/graphs/samples.hpp"

namespace tessera::host {
namespace {

using testing::HasSubstr;

TEST(EdgeList, NumbersReadTheSameInEverySpelling) {
  for (const std::string& text :
       std::vector<std::string>{"1 2\n2 10\n",
                                "10\t2\r\n2\t1\r\n",
                                "1 2\r2 10\r",
                                "\uFEFF1,2\n2,10",
                                "1; 2\n\n;\n2; 10\n",
                                "1|2\n2|10\n",
                                "  1   2 \n2\t10\n",
                                "1,2\n2 10\n",
                                "# a, b\n% c\n1 2 # first\n// d\n2 10\n",
                                "https://example.org/graph.html\n# Nodes: 3\n1\t2\n2\t10\n",
                                "My network\n1 2\n2 10\n",
                                "2024 survey of contacts, part 1\nfrom to\n1 2\n2 10\n",
                                "Contacts,\nu,v\n1,2\n2,10\n",
                                "sep=;\n\"Source\";\"Target\"\n\"1\";\"2\"\n\"2\";\"10\"\n",
                                ",source,target\n0,1,2\n1,2,10\n",
                                "\"\",\"V1\",\"V2\"\n\"1\",1,2\n\"2\",2,10\n",
                                "id,Target,Source,note\n7,1,2,\"two\nlines\"\n8,2,10,\n",
                                "1 2 0.5 1700000000\n2 10 -1 1700000001\n",
                                "1 2 {}\n2 10 {'weight': 3, 'kind': 'a, b'}\n",
                                "1,2,{}\n2,10,{'a': 1, 'b': 2}\n",
                                "1.000000e+00 2.000000e+00\n2.000000e+00 1.000000e+01\n",
                                "1,2.0\n2,10.0\n",
                                "source,target\n1,2\nsource,target\n2,10\n",
                                test::gzipped("1 2\n2 10\n")}) {
    EXPECT_EQ(arcs_of(text), "1>2|2>1,10|10>2") << text;
    EXPECT_EQ(warnings_of(text), "") << text;
  }
}

TEST(EdgeList, NamesReadTheSameInEverySpelling) {
  for (const char* text :
       {"Ann Lee,Zoë\nZoë,Bob\n", "Ann Lee\tZoë\nZoë\tBob\n", "\"Ann Lee\" Zoë\nZoë Bob\n",
        "Ann Lee;Zo\xEB\nZo\xEB;Bob\n", "Ann\u00A0Lee , Zoë\n\"Zoë\",\"Bob\"\n",
        "My friends\nSource,Target\nAnn Lee,Zoë\nZoë,Bob\n",
        "Friends, 2024\nfrom,to\nAnn Lee,Zoë\nZoë,Bob\n",
        "person_a,person_b\nAnn Lee,Zoë\nZoë,Bob\n", "who,whom,days\nAnn Lee,Zoë,3\nZoë,Bob,4\n",
        "person,friend\nAnn Lee,Zoë\nZoë,Bob\n", "Index case;Contact\nAnn Lee;Zoë\nZoë;Bob\n",
        "who met whom last year\n\"Ann Lee\" Zoë\nZoë Bob\n"}) {
    EXPECT_EQ(arcs_of(text), "Ann Lee>Zoë|Bob>Zoë|Zoë>Ann Lee,Bob") << text;
  }
}

TEST(EdgeList, AFirstEdgeIsNotTakenForAHeader) {
  EXPECT_EQ(arcs_of("a b\n", directed), "a>b|b>");
  EXPECT_EQ(arcs_of("node1 node2\nnode3 node4\n", directed),
            "node1>node2|node2>|node3>node4|node4>");
  EXPECT_EQ(arcs_of("parent child\nchild toy\n", directed), "child>toy|parent>child|toy>");
  EXPECT_EQ(arcs_of("hub 1\n1 2\n2 3\n", directed), "1>2|2>3|3>|hub>1");
  EXPECT_EQ(arcs_of("a b\nb 1\n1 2\n2 3\n", directed), "1>2|2>3|3>|a>b|b>1");
  EXPECT_EQ(arcs_of("a,b\n1,2\n2,3\n3,a\n", directed), "1>2|2>3|3>a|a>b|b>");
  EXPECT_EQ(arcs_of("a,b\n007,c\nc,d\n", directed), "007>c|a>b|b>|c>d|d>");
  EXPECT_EQ(arcs_of("a b\nc d 2\n", directed | weighted), "a>b|b>|c>d=2|d>");
}

TEST(EdgeList, KeepsUnusualIds) {
  EXPECT_EQ(arcs_of("(0, 0) (0, 1) {}\n", directed), "(0, 0)>(0, 1)|(0, 1)>");
  EXPECT_EQ(arcs_of("\"Lee, \"\"A\"\"\",Room #2\n", directed), "Lee, \"A\">Room #2|Room #2>");
  EXPECT_EQ(arcs_of("007,7\n1e5,=A1\n", directed), "007>7|1e5>=A1|7>|=A1>");
}

TEST(EdgeList, FindsTheWeights) {
  for (const char* text :
       {"1 2 0.5\n2 3 1\n", "1 2 .5\n2 3\n", "1;2;0,5\n2;3;1\n", "1 2 0,5\n2 3 1,0\n",
        "Source,Target,Type,Id,Weight\n1,2,Directed,7,0.5\n2,3,Directed,8,1\n",
        "a,b,hours\n1,2,0.5\n2,3,1\n", "1 2 {'kind': 'x', 'weight': 0.5}\n2 3 {}\n",
        "1,2,\"{'weight': np.float64(0.5), 'a': 1}\"\n2,3,{}\n"}) {
    EXPECT_EQ(arcs_of(text, directed | weighted), "1>2=0.5|2>3|3>") << text;
  }
}

TEST(EdgeList, DropsNothingSilently) {
  EXPECT_THAT(graph_of("Title\n1 2\n"), has_note("skipped line 1 as a title: 'Title'"));
  EXPECT_THAT(graph_of("from,to\n1,2\n"), has_note("took line 1 as the header"));
  EXPECT_THAT(graph_of("#tag1 #tag2\na b\n"), has_note("skipped 1 comment"));
  EXPECT_THAT(graph_of("1 2 5\n2 3 6\n"), has_note("further columns or attributes on 2 lines"));
  EXPECT_THAT(graph_of("1 2 {'weight': 2}\n"), has_note("`weighted` is off"));
  EXPECT_THAT(graph_of("1 2\n", weighted), has_note("took weight 1 for 1 edge"));
  EXPECT_THAT(graph_of("pilot,wingman\nAnn,Bob\n"), has_note("took line 1 as an edge"));
  EXPECT_THAT(graph_of("# Nodes: 5 Edges: 1\n1 2\n"),
              has_note("5 nodes, but the edges name only 2"));
  std::string path;
  for (int i = 0; i < 20; ++i) path += std::to_string(i) + " " + std::to_string(i + 1) + "\n";
  EXPECT_THAT(graph_of(path + "3 1O\n"), has_note("line 21 has the id '1O' among integers"));
  EXPECT_THAT(graph_of(path + "3 1e+05\n"), testing::Not(has_note("among integers")));
}

TEST(EdgeList, NamesTheBrokenLine) {
  EXPECT_THAT(graph_refusal("# c\n1 2\r\n3\r\n4 5\n"),
              HasSubstr("network, line 3: an edge needs two ids"));
  EXPECT_THAT(graph_refusal("7\n1 2\n4 5\n"), HasSubstr("line 1: an edge needs two ids"));
  EXPECT_THAT(graph_refusal("a,b\n,c\n"), HasSubstr("line 2: a node's id is empty"));
  EXPECT_THAT(graph_refusal("1 2\n2 3\nthis is broken\n"),
              HasSubstr("line 3: 'this is broken' has 3 words"));
  EXPECT_THAT(graph_refusal("a,b\nb,\"c\nc,d\n"), HasSubstr("line 2: a quote opens here"));
  EXPECT_THAT(graph_refusal("1 2 1\n2 3 -1\n", weighted), HasSubstr("line 2: the weight '-1'"));
  EXPECT_THAT(graph_refusal("1 2 nan\n", weighted), HasSubstr("line 1: the weight 'nan'"));
  EXPECT_THAT(graph_refusal("1\t2\t1,234\n", weighted), HasSubstr("'1,234' is unclear"));
  EXPECT_THAT(graph_refusal("1;2;12.345\n2;3;0,5\n", weighted),
              HasSubstr("line 2: the weight '12.345' is unclear"));
  EXPECT_THAT(graph_refusal("from,to,weight\n1,2,0,5\n", weighted), HasSubstr("line 2: 4 cells"));
  EXPECT_THAT(graph_refusal("1 " + std::string(5000, 'x')), HasSubstr("longer than 4096"));
  EXPECT_THAT(graph_refusal("# nothing\n"), HasSubstr("no edges"));
  EXPECT_THAT(graph_refusal("digraph G {\n a -> b\n}\n"), HasSubstr("DOT is not read"));
}

}  // namespace
}  // namespace tessera::host
