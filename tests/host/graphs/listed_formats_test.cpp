// The formats that list their nodes: Matrix Market, Pajek, GML and GraphML.
#include "tests/host/graphs/samples.hpp"

namespace tessera::host {
namespace {

using testing::HasSubstr;

const std::string matrix_banner = "%%MatrixMarket matrix coordinate ";
const std::string gml_nodes =
    "node [ id 3 ] node [ id 1 graphics [ id 9 x 1.5 ] ] node [ id 2 ] node [ id 4 ]\n";
const std::string gml_edges =
    "edge [ source 2 target 1 weight 0.5 ]\nedge [\n source 3\n target 2\n]\n";

const std::string pajek_project =
    "% c\n*Network x\n*vertices 4\n1 4 0.0 0.0 ellipse\n2 \"3\"\n3 2\n4 1\n"
    "*arcs\n*edges\n3 4 0.5\n*Edgeslist\n2 3\n*Partition p\n";

std::string gml_file(const std::string& ending) {
  return "Creator \"me\"\ngraph\n[\n" + gml_edges + gml_nodes + ending;
}

std::string graphml_file(const std::string& direction) {
  return R"(<?xml version='1.0' encoding='utf-8'?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d0" for="node" attr.name="weight"/><key id="d2" for="edge" attr.name="length"/>
<key id="d1" for="edge" attr.name="weight" attr.type="double"><default>1</default></key>
<graph edgedefault=")" +
         direction + R"(">
<edge source="2" target="1"><data key="d1"> 0.5 </data><data key="d2">9</data></edge>
<node id="3"><data key="d0"><y:node xmlns:y="y"/></data></node><node id="1"/><node id="2"/><node id="4"/>
<edge source="3" target="2"/></graph></graphml>)";
}

TEST(GraphFormats, AllGiveTheSameUndirectedGraph) {
  for (const std::string& text : std::vector<std::string>{
           "2 1 0.5\n1 2 0.5\n3 2\n2 3\n4 4\n",
           matrix_banner + "real symmetric\n% note\n\n4 4 2\n2 1 5e-1\n3 2 1\n",
           "%%matrixmarket MATRIX array real symmetric\r\n4 4\r\n0\n.5\n0\n0\n0\n1\n0\n0\n0\n0\n",
           "*Vertices 4\n*Edges\n2 1 0.5\n3 2 c Blue\n", pajek_project, gml_file("]\n"),
           graphml_file("undirected"), test::gzipped(graphml_file("undirected"))}) {
    EXPECT_EQ(arcs_of(text), "1>2|2>1,3|3>2|4>") << text;
    EXPECT_EQ(arcs_of(text, weighted), "1>2=0.5|2>1=0.5,3|3>2|4>") << text;
    EXPECT_EQ(arcs_of(text, directed | weighted), "1>2=0.5|2>1=0.5,3|3>2|4>") << text;
  }
}

TEST(GraphFormats, AllGiveTheSameDirectedGraph) {
  for (const std::string& text :
       std::vector<std::string>{matrix_banner + "real general\n4 4 2\n2 1 0.5\n3 2 1\n",
                                "*Vertices 4\n*Arcs\n2 1 0.5\n*Arcslist\n3 2\n",
                                "*Vertices 4\n*Matrix\n0 0 0 0\n0.5 0 0 0\n0 1 0 0\n0 0 0 0\n",
                                gml_file("directed 1 ]"), graphml_file("directed")}) {
    EXPECT_EQ(arcs_of(text, directed | weighted), "1>|2>1=0.5|3>2|4>") << text;
    EXPECT_EQ(arcs_of(text), "1>2|2>1,3|3>2|4>") << text;
  }
  EXPECT_THAT(graph_of(graphml_file("directed")), has_note("`directed` is off"));
}

TEST(GraphFormats, DistinctLabelsAreTheIds) {
  for (
      const char* text :
      {"*Vertices 2\n1 \"Zoë & co\"\n2 Ann\n*Edges\n1 2\n",
       R"(graph [ node [ id 0 label "Zo&#235; &amp; co" ] node [ id 1 label "Ann" ] edge [ source 0 target 1 ] ])",
       R"(<graphml><graph><node id="Zo&#235; &amp; co"/><node id="Ann"/><edge source="Ann" target="Zoë &amp; co"/></graph></graphml>)"}) {
    EXPECT_EQ(arcs_of(text), "Ann>Zoë & co|Zoë & co>Ann") << text;
  }
  const char* twins = "*Vertices 2\n1 a\n2 a\n*Edges\n1 2\n";
  EXPECT_EQ(arcs_of(twins), "1>2|2>1");
  EXPECT_THAT(graph_of(twins), has_note("two have the label 'a'"));
}

TEST(GraphFormats, PajekHasProjectsModesAndRelations) {
  EXPECT_EQ(
      arcs_of("*Partition p\n*Vertices 3\n1\n1\n2\n*Vector v\n*Vertices 3\n.1\n.2\n.3\n"
              "*Network n [1]\n*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n*Network m\n*Vertices 9\n"),
      "a>b|b>a");
  EXPECT_EQ(arcs_of("*Vertices 5 2\n*Matrix\n1 1 0\n0 2 0\n", weighted),
            "1>3,4|2>4=2|3>1|4>1,2=2|5>");
  EXPECT_EQ(arcs_of("*Vertices 2 1\n*Matrix\n0 1\n1 0\n"), "1>2|2>1");
  const char* relations =
      "*Vertices 3\n*Arcs :1 \"a\"\n*Arcs\n1: 1 2 4\n2: 2 3 [1-5]\n*Arcslist\n2: 3 1\n";
  EXPECT_EQ(arcs_of(relations, directed | weighted), "1>2=4|2>3|3>1");
  EXPECT_THAT(graph_of(relations), has_note("2 relations"));
}

std::string named_graphml(const std::string& id, const std::string& first = "Zoë") {
  return R"(<graphml><key id="k" for="node" attr.name="name"/><key id="d" attr.name="days"/>
<key id="w" for="node" attr.name="weight"><default>9</default></key><graph><node id=")" +
         id + R"(0"><data key="k">)" + first + R"(</data></node><node id=")" + id +
         R"(1"><data key="k">Ann</data></node><edge source=")" + id + R"(0" target=")" + id +
         R"(1"><data key="w">2</data><data key="d">3</data></edge><edge source=")" + id +
         R"(1" target=")" + id + R"(0"/></graph></graphml>)";
}

TEST(GraphFormats, NamesReplaceMadeUpIdsInTheSameOrder) {
  EXPECT_EQ(arcs_of(named_graphml("n"), directed | weighted), "Zoë>Ann=2|Ann>Zoë");
  EXPECT_EQ(graph_of(named_graphml("n")).other_naming, "id");
  EXPECT_EQ(arcs_of(named_graphml("n"), directed | weighted, {.columns = "id,days"}),
            "n0>n1=3|n1>n0");
  EXPECT_EQ(arcs_of(named_graphml("n", "Ann")), "n0>n1|n1>n0");
  EXPECT_EQ(arcs_of(named_graphml("p")), "p0>p1|p1>p0");
  EXPECT_EQ(graph_of(named_graphml("p")).other_naming, "name");
  EXPECT_EQ(arcs_of(named_graphml("p"), 0, {.columns = "Name"}), "Zoë>Ann|Ann>Zoë");
  EXPECT_THAT(graph_refusal(named_graphml("p"), 0, {.columns = "title"}),
              HasSubstr("no key 'title'"));
  EXPECT_EQ(arcs_of("graph [ directed 1 node [ id 1 label a t x ] node [ id 2 label b t y ] "
                    "edge [ source 1 target 2 d 3 ] ]",
                    directed | weighted, {.columns = "t,d"}),
            "x>y=3|y>");
}

TEST(GraphFormats, GraphmlTakesTheEncodingThatTheUserNames) {
  const std::string text =
      "<?xml version='1.0' encoding='windows-1251'?>" + named_graphml("n", "\xDF");
  EXPECT_THAT(graph_refusal(text), HasSubstr("--encoding graph=windows-1251"));
  EXPECT_EQ(arcs_of(text, 0, {.encoding = "windows-1251"}), "Я>Ann|Ann>Я");
}

TEST(GraphFormats, RefuseAbsurdHeaders) {
  EXPECT_THAT(graph_refusal(matrix_banner + "pattern general\n2000000000 2000000000 1\n1 2\n"),
              HasSubstr("line 2: the header claims 2000000000 nodes"));
  EXPECT_THAT(graph_refusal(matrix_banner + "pattern general\n3 3 999999999999\n1 2\n"),
              HasSubstr("claims 999999999999 entries"));
  EXPECT_THAT(graph_refusal("*Vertices 999999999999\n"), HasSubstr("claims 999999999999 nodes"));
  std::string lists = "graph [";
  std::string elements = "<graphml>";
  for (int i = 0; i < 100000; ++i) {
    lists += " a [";
    elements += "<a>";
  }
  EXPECT_THAT(graph_refusal(lists), HasSubstr("nested more than 100"));
  EXPECT_THAT(graph_refusal(elements), HasSubstr("nested more than 100"));
  EXPECT_THAT(graph_refusal("<!DOCTYPE a [<!ENTITY b 'c'>]><graphml/>"),
              HasSubstr("entity declarations"));
}

TEST(GraphFormats, NameTheBrokenLine) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {matrix_banner + "pattern general\n3 3 2\n1 2\n",
            "line 3: the file ends after 1 of its 2"},
           {matrix_banner + "pattern general\n3 3 1\n1 2\n2 3\n", "line 4: more entries"},
           {matrix_banner + "pattern general\n3 3 1\n0 2\n",
            "line 3: '0' is not a node's number from 1 to 3"},
           {matrix_banner + "real general\n3 3 1\n1 2\n",
            "line 3: expected a row, a column and a value"},
           {matrix_banner + "real general\n3 4 0\n", "line 2: the matrix is 3 x 4"},
           {matrix_banner + "complex general\n", "line 1: cannot read a graph"},
           {"*Vertices 2\n*Edges\n1 3\n", "line 3: '3' is not a node's number"},
           {"*Vertices 2\n*Edgs\n", "did you mean 'edges'"},
           {"*Vertices 2\n1 a\n1 b\n", "line 3: vertex 1 is listed twice"},
           {"*Vertices 2\n*Matrix\n0 1\n1\n", "ends after 3 of its 2 x 2"},
           {"graph [\nnode [ id 1 ]\nedge [ source 1 target 7 ]\n]",
            "line 3: an edge names the node '7'"},
           {"graph [\nnode [ id 1 ]\nnode [ id 1 ]\n]", "line 3: the node '1' is declared twice"},
           {"graph [\nnode [ id 1 ]\n", "a ] is missing"},
           {"graph [\nnode [ id 1 label \"a ]\n]\n", "line 2: a quote opens here"},
           {"<graphml><graph>\n<node id='a'/>\n<edge source='a'/>",
            "line 3: this edge needs a source and a target"},
           {"<graphml><graph>\n<node id='a'/>", "line 2: the XML is cut off or broken"},
           {"<?xml version='1.0'?><gexf/>", "'gexf' and not GraphML"}}) {
    EXPECT_THAT(graph_refusal(text), HasSubstr(message));
  }
}

}  // namespace
}  // namespace tessera::host
